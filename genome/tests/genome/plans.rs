//! Roles, rings and body plans.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use sphyl_genome::graph::*;
use sphyl_genome::{Encoding, stream};
use sphyl_physics::{Geometry, JointKind, JointType};

use crate::support::{drift, encoding, genome, node, pair, tip};

const PLANS: [BodyPlan; 6] = [
    BodyPlan::Legged,
    BodyPlan::Finned,
    BodyPlan::Fish,
    BodyPlan::Radial,
    BodyPlan::Segmented,
    BodyPlan::Worm,
];

fn of_plan(plan: BodyPlan, change: impl FnOnce(&mut GraphSettings)) -> GraphEncoding {
    let mut settings = GraphSettings::menagerie();
    settings.plans = vec![plan];
    change(&mut settings);
    GraphEncoding::new(settings).unwrap()
}

#[test]
fn one_body_mixes_capsules_and_fins_each_with_its_own_sizes_and_strength() {
    let fin = Node { role: Role::Fin, size: [0.4, 0.01, 9.0], ..node(1, Vec::new()) };
    let limb = Node { role: Role::Limb, size: [0.4, 0.1, 0.1], ..node(1, Vec::new()) };
    let genome = genome(vec![node(1, vec![tip(1), pair(2)]), fin, limb]);
    let encoding = encoding(|it| (it.fin_thickness, it.fin_width) = ([0.02, 0.03], [0.1, 0.3]));
    let body = encoding.grow(&genome).unwrap().body;
    let solids: Vec<_> = body.links.iter().map(|link| link.shapes[0].geometry).collect();
    assert!(matches!(solids[0], Geometry::Capsule { radius: 0.1, .. }));
    assert_eq!(solids[1], Geometry::Box { half_size: DVec3::new(0.2, 0.01, 0.15) });
    assert!(matches!(solids[2], Geometry::Capsule { radius: 0.05, .. }));
    let torque = body.actuators[0].force_range.unwrap()[1];
    assert!((torque - encoding.settings().limb_strength * 0.02 * 0.3).abs() < 1e-9);
}

#[test]
fn a_ring_is_its_own_image_under_a_turn_and_lags_from_copy_to_copy() {
    let ring = Connection { reflection: Reflection::Ring(5), mirror_lag: 0.2, ..pair(1) };
    let arm = Node { size: [0.5, 0.1, 0.1], ..node(2, vec![tip(1)]) };
    let mut genome = genome(vec![node(1, vec![ring]), arm]);
    genome.symmetry = Symmetry::Together;
    let grown = encoding(|it| it.max_parts = 11).grow(&genome).unwrap();
    let poses = grown.body.rest_poses();
    assert_eq!(poses.len(), 11);
    for (index, pose) in poses.iter().enumerate().skip(1) {
        let (copy, first) = (((index - 1) / 2) as f64, poses[1 + (index - 1) % 2]);
        let turn = DQuat::from_rotation_x(TAU * copy / 5.0);
        assert!(pose.position.distance(turn * first.position) < 1e-12);
        assert!(pose.orientation.dot(turn * first.orientation).abs() > 1.0 - 1e-12);
        let mut own = grown.brain.circuit().neurons.iter().filter(|it| it.link == Some(index));
        assert!((f64::from(own.next().unwrap().initial_state) + 0.2 * copy).abs() < 1e-6);
    }
    genome.nodes[0].connections[0].reflection = Reflection::Ring(2);
    let error = encoding(|_| {}).validate(&genome).unwrap_err();
    assert_eq!(error.place, "nodes[0].connections[0].reflection.ring");
}

#[test]
fn without_idle_joints_a_spine_grows_only_what_its_symmetry_drives() {
    let axes = |symmetry, idle_joints| {
        let mut genome =
            genome(vec![Node { joint: JointType::Spherical, ..node(3, vec![tip(0)]) }]);
        genome.symmetry = symmetry;
        let body = encoding(|it| it.idle_joints = idle_joints).grow(&genome).unwrap().body;
        let kinds: Vec<_> = body.links[1].joints.iter().map(|joint| joint.kind).collect();
        (kinds, body.actuators.len() / 2)
    };
    let [x, y, z] = DVec3::AXES.map(JointKind::Hinge);
    assert_eq!(axes(Symmetry::Together, false), (vec![y], 1));
    assert_eq!(axes(Symmetry::Alternating, false), (vec![x, z], 2));
    assert_eq!(axes(Symmetry::Free, false), (vec![JointKind::Ball], 3));
    assert_eq!(axes(Symmetry::Together, true), (vec![JointKind::Ball], 3));
}

#[test]
fn every_plan_gives_driven_bodies_of_many_shapes() {
    let mut most_parts = 0;
    for plan in PLANS {
        let (encoding, rng) = (of_plan(plan, |_| {}), &mut stream(3, &[]));
        let (mut masses, mut trees) = (BTreeSet::new(), BTreeSet::new());
        for _ in 0..100 {
            let genome = encoding.random(rng);
            let grown = encoding.grow(&genome).unwrap_or_else(|why| panic!("{plan:?}: {why}"));
            // Only a plan's nodes are coloured.
            assert!(grown.can_move() && grown.colours.is_some(), "{plan:?}");
            masses.insert(grown.body.mass().to_bits());
            trees.insert(grown.body.tree_shape());
            most_parts = most_parts.max(grown.body.links.len());
        }
        assert!(masses.len() == 100 && trees.len() >= 6, "{plan:?}: {}", trees.len());
    }
    assert!(most_parts >= 20);
}

#[test]
fn a_plan_with_no_room_gives_way_to_growth_at_random() {
    let encoding = of_plan(BodyPlan::Radial, |it| (it.min_parts, it.max_parts) = (2, 3));
    assert!(encoding.grow(&encoding.random(&mut stream(1, &[]))).is_ok());
}

#[test]
fn planned_genomes_stay_valid_and_read_back_under_any_variation() {
    let encoding = GraphEncoding::new(GraphSettings::menagerie()).unwrap();
    let mut grown = 0;
    drift(&encoding, 1000, |genome| {
        assert_eq!(&encoding.read_text(&encoding.write_text(genome)).unwrap(), genome);
        grown += usize::from(encoding.grow(genome).is_ok());
    });
    assert!(grown > 600, "{grown}");
}
