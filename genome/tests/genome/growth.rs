//! What genomes grow into.

use std::f64::consts::PI;

use glam::DVec3;
use sphyl_genome::graph::*;
use sphyl_genome::{Encoding, Inviable, stream};
use sphyl_physics::Geometry;

use crate::support::*;

#[test]
fn a_recursive_node_grows_a_chain_with_limbs_on_each_segment_and_one_tail() {
    let tail = Connection { terminal_only: true, ..tip(2) };
    let nodes = vec![node(3, vec![pair(1), tip(0), tail]), node(1, vec![]), node(1, vec![])];
    let creature = encoding(|s| s.max_parts = 10).grow(&genome(nodes)).unwrap();
    assert_eq!(creature.genes, [0, 1, 1, 0, 1, 1, 0, 1, 1, 2]);
    let parents: Vec<_> = creature.body.links[1..].iter().map(|l| l.parent.unwrap()).collect();
    assert_eq!(parents, [0, 0, 0, 3, 3, 3, 6, 6, 6]);
    let poses = creature.body.rest_poses();
    assert!(poses[1].position.abs_diff_eq(DVec3::new(0.0, 0.1, 0.0), 1e-12));
    assert!(poses[2].position.abs_diff_eq(DVec3::new(0.0, -0.1, 0.0), 1e-12));
    assert!(poses[3].position.abs_diff_eq(DVec3::new(0.25, 0.0, 0.0), 1e-12));
}

#[test]
fn scales_multiply_down_to_the_least_size_and_strength_follows_the_thinner_part() {
    let encoding = encoding(|s| (s.thickness, s.strength) = ([0.1, 0.3], 3000.0));
    let chain = genome(vec![node(5, vec![Connection { scale: 0.8, ..tip(0) }])]);
    let body = encoding.grow(&chain).unwrap().body;
    for (index, radius) in [0.1, 0.08, 0.064, 0.0512, 0.05].into_iter().enumerate().skip(1) {
        assert!((body.links[index].shapes[0].geometry.core_and_radius().1 - radius).abs() < 1e-12);
        let strength = body.actuators[index - 1].force_range.unwrap()[1];
        assert!((strength - 3000.0 * PI * radius * radius).abs() < 1e-9);
    }
}

#[test]
fn each_rejection_has_its_reason() {
    let encoding = encoding(|s| (s.min_parts, s.max_parts, s.max_neurons) = (2, 256, 1));
    let reason = |nodes| encoding.grow(&genome(nodes)).unwrap_err();
    // 32²⁵⁵ parts, if it were grown.
    assert_eq!(reason(vec![node(256, vec![pair(0); 16])]), Inviable::TooManyParts);
    assert_eq!(reason(vec![node(1, vec![tip(0)])]), Inviable::TooFewParts);
    assert_eq!(reason(vec![node(2, vec![tip(0), tip(0)])]), Inviable::BuriedPart);
    assert_eq!(reason(vec![node(2, vec![tip(1)])]), Inviable::Malformed);
    let mut clever = node(2, vec![tip(0)]);
    clever.neurons.push(Neuron { id: 1, ..clever.neurons[0].clone() });
    assert_eq!(reason(vec![clever]), Inviable::TooManyNeurons);
}

#[test]
fn every_joint_is_on_its_parents_surface_and_every_part_points_outward() {
    let distance = |solid: Geometry, point: DVec3| {
        let (core, radius) = solid.core_and_radius();
        let outside = point.abs() - core;
        outside.max(DVec3::ZERO).length() + outside.max_element().min(0.0) - radius
    };
    for encoding in presets() {
        drift(&encoding, 300, |genome| {
            let Ok(creature) = encoding.grow(genome) else { return };
            for link in &creature.body.links[1..] {
                let base = &creature.body.links[link.parent.unwrap()].shapes[0];
                let joint = base.pose.inverse() * link.pose;
                assert!(distance(base.geometry, joint.position).abs() < 1e-9);
                assert!(distance(base.geometry, joint * (DVec3::X * 0.01)) > 0.0);
            }
        });
    }
}

#[test]
fn random_genomes_grow_move_and_come_in_every_size() {
    for encoding in presets() {
        let rng = &mut stream(3, &[]);
        let grown = (0..500).filter_map(|_| encoding.grow(&encoding.random(rng)).ok());
        let moving: Vec<_> = grown.filter(|creature| creature.brain.drives_an_effector()).collect();
        assert!(moving.len() > 450, "{} of 500", moving.len());
        for size in encoding.settings().min_parts..=encoding.settings().max_parts {
            let count = moving.iter().filter(|creature| creature.genes.len() == size).count();
            assert!(count >= 10, "{count} of {size} parts");
        }
    }
}
