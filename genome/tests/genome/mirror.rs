//! A reflected subtree is a mirror image, in shape, in feeling and in motion.

use glam::{DMat3, DQuat, DVec3};
use sphyl_genome::graph::*;
use sphyl_genome::{Encoding, Phenotype, stream};
use sphyl_physics::{Backend, Batch, Body, JointKind, Model, Pose, Simulation, World};

use crate::support::*;

const MIRROR: DVec3 = DVec3::new(1.0, -1.0, 1.0);

fn are_mirror_images(a: Pose, b: Pose, tolerance: f64) -> bool {
    let mirror = DMat3::from_diagonal(MIRROR);
    let axes = mirror * DMat3::from_quat(a.orientation) * mirror;
    (a.position * MIRROR).abs_diff_eq(b.position, tolerance)
        && axes.abs_diff_eq(DMat3::from_quat(b.orientation), tolerance)
}

/// Puts every joint at its control, and lets each link feel the face that looks at the light.
fn act(creature: &mut Phenotype, puppet: &mut Puppet, light: DVec3) {
    let Body { links, actuators, .. } = &creature.body;
    let controls = creature.brain.think(puppet, &[light]);
    for (actuator, &control) in actuators.iter().zip(controls) {
        puppet.angles[actuator.link][actuator.dof] = control;
    }
    for (index, link) in links.iter().enumerate().skip(1) {
        let angles = puppet.angles[index].map(f64::from);
        let turns = link.joints.iter().zip(angles).map(|(joint, angle)| match joint.kind {
            JointKind::Hinge(axis) => DQuat::from_axis_angle(axis, angle),
            _ => DQuat::from_scaled_axis(angles.into()),
        });
        let turn = Pose::new(DVec3::ZERO, turns.product());
        puppet.poses[index] = puppet.poses[link.parent.unwrap()] * link.pose * turn;
        puppet.faces[index] = Default::default();
        puppet.faces[index].insert_facing(puppet.poses[index].inverse() * light);
    }
}

#[test]
fn a_reflected_subtree_moves_as_the_mirror_image_of_the_plain_one() {
    let light = DVec3::new(1.0, 2.0, 3.0);
    let mut compared = 0;
    for preset in presets() {
        let encoding = encoding(|settings| {
            *settings = preset.settings().clone();
            (settings.lights, settings.oscillator_bias) = (1, 0.3);
            (settings.effector, settings.self_collision) = (EffectorKind::Servo, false);
        });
        drift(&encoding, 200, |genome| {
            // The whole creature hangs from a new root.
            let hung = |reflection| {
                let mut hung = Genome { symmetry: Symmetry::Free, ..genome.clone() };
                let stalk = Connection { around: 0.4, along: 0.3, reflection, ..tip(0) };
                hung.nodes.insert(0, Node { neurons: vec![], ..node(1, vec![stalk]) });
                hung.nodes.iter_mut().flat_map(|n| &mut n.connections).for_each(|c| c.target += 1);
                for input in hung.central.iter_mut().flat_map(|neuron| &mut neuron.inputs) {
                    if let Source::Part { node, .. } = &mut input.source {
                        *node += 1;
                    }
                }
                // The stalk's own part is not mirrored, so its child may not feel through it.
                let top = &mut hung.nodes[1];
                let inputs = top.neurons.iter_mut().flat_map(|neuron| &mut neuron.inputs);
                for input in inputs.chain(&mut top.effectors) {
                    if let Source::Parent(Signal::Light { .. }) = input.source {
                        input.source = Source::Constant;
                    }
                }
                encoding.grow(&hung)
            };
            let (Ok(mut a), Ok(mut b)) = (hung(Reflection::Plain), hung(Reflection::Mirrored))
            else {
                return;
            };
            assert!(a.body.links.iter().zip(&b.body.links).all(|(a, b)| a.shapes == b.shapes));
            let (mut left, mut right) = (Puppet::at_rest(&a.body), Puppet::at_rest(&b.body));
            for tick in 0..40 {
                let mut poses = left.poses.iter().zip(&right.poses);
                assert!(poses.all(|(&a, &b)| are_mirror_images(a, b, 1e-6)), "{tick}: {genome:?}");
                act(&mut a, &mut left, light);
                act(&mut b, &mut right, light * MIRROR);
            }
            compared += 1;
        });
    }
    assert!(compared > 400, "{compared}");
}

#[test]
fn a_symmetric_genome_grows_a_symmetric_body() {
    for shape in [PartShape::Capsule, PartShape::Box] {
        let encoding = encoding(|s| (s.symmetry, s.shape) = (1.0, shape));
        drift(&encoding, 300, |genome| {
            let Ok(creature) = encoding.grow(genome) else { return };
            let poses = creature.body.rest_poses();
            for &pose in &poses {
                assert!(poses.iter().any(|&twin| are_mirror_images(pose, twin, 1e-9)));
            }
        });
    }
}

#[test]
fn alternating_sides_are_half_a_cycle_apart() {
    let nodes = vec![node(1, vec![pair(1)]), node(1, vec![])];
    // Twins turn about z in opposite senses, so equal controls mean opposite phases.
    for (symmetry, sign) in [(Symmetry::Together, -1.0), (Symmetry::Alternating, 1.0)] {
        let genome = Genome { symmetry, ..genome(nodes.clone()) };
        let mut creature = encoding(|_| {}).grow(&genome).unwrap();
        let puppet = Puppet::at_rest(&creature.body);
        for _ in 0..20 {
            let controls = creature.brain.think(&puppet, &[]);
            assert!(controls[0] > 0.0 && (controls[0] - sign * controls[1]).abs() < 1e-5);
        }
    }
}

#[test]
fn a_symmetric_swimmer_stays_its_own_mirror_image_in_the_physics() {
    for shape in [PartShape::Capsule, PartShape::Box] {
        let encoding = encoding(|s| {
            (s.shape, s.symmetry, s.oscillator_bias) = (shape, 1.0, 1.0);
            (s.joints, s.self_collision) = (GraphSettings::sims().joints, false);
            (s.joint_sensors, s.contact_sensors) = (false, false);
        });
        let (rng, mut batch) = (&mut stream(11, &[]), Batch::new(Backend::Reference));
        let mut turned = 0.0;
        for _ in 0..20 {
            let mut genome = Genome { symmetry: Symmetry::Together, ..encoding.random(rng) };
            // Reading one half of a pair is how a symmetric creature would steer.
            for input in genome.nodes.iter_mut().flat_map(|node| &mut node.effectors) {
                if matches!(input.source, Source::Child(..)) {
                    input.source = Source::Constant;
                }
            }
            let Phenotype { body, mut brain, .. } = encoding.grow(&genome).unwrap();
            let model = Model::new(&body, &World::sea()).unwrap();
            batch.load(0, &model, &model.rest_state(), 1.0 / 60.0);
            for _ in 0..30 {
                let lane = &mut batch.lane(0);
                let controls = brain.think(lane, &[]);
                lane.set_controls(controls);
                batch.step();
            }
            let lane = batch.lane(0);
            let poses: Vec<_> = (0..body.links.len()).map(|link| lane.link_pose(link)).collect();
            for &pose in &poses {
                assert!(
                    poses.iter().any(|&twin| are_mirror_images(pose, twin, 1e-6)),
                    "{genome:?}"
                );
            }
            let turns = poses.iter().zip(body.rest_poses());
            turned += turns.map(|(a, b)| a.orientation.angle_between(b.orientation)).sum::<f64>();
        }
        assert!(turned > 10.0, "the parts turned only {turned} rad in all");
    }
}
