//! Forward dynamics against inverse dynamics that knows only where the links are.
//!
//! Each link's velocity and acceleration are differenced from its own poses along a path, and
//! d'Alembert's principle gives the forces. Nothing is shared with the articulated-body algorithm.

use rand::RngExt;
use sphyl_physics::glam::{DMat3, DQuat, DVec3};
use sphyl_physics::{Body, Geometry, Inertia, Joint, JointKind, Link, Model, Pose, Shape};

use crate::scenes::{Rng, gravity_only, rng, vector};

fn random_pose(rng: &mut Rng) -> Pose {
    Pose::new(vector(rng, 0.4), DQuat::from_scaled_axis(vector(rng, 2.0)))
}

fn random_joints(rng: &mut Rng) -> Vec<Joint> {
    let (anchor, choice) = (vector(rng, 0.2), rng.random_range(0..7));
    let kinds: &[u8] = [b"".as_slice(), b"h", b"hh", b"hhh", b"b", b"sh", b"sb"][choice];
    let joint = |kind: &u8| {
        let axis = vector(rng, 1.0).normalize();
        let mut joint = Joint::new(match kind {
            b'h' => JointKind::Hinge(axis),
            b's' => JointKind::Slide(axis),
            _ => JointKind::Ball,
        });
        joint.anchor = if rng.random_bool(0.7) { anchor } else { vector(rng, 0.2) };
        joint.armature = rng.random_range(0.01..0.05);
        joint
    };
    kinds.iter().map(joint).collect()
}

fn random_forest(rng: &mut Rng) -> Body {
    let link = |index: usize| {
        let parent = (index > 0 && rng.random_bool(0.9)).then(|| rng.random_range(0..index));
        let floats = parent.is_none() && rng.random_bool(0.6);
        let joints = if floats { vec![Joint::new(JointKind::Free)] } else { random_joints(rng) };
        let shapes = (0..rng.random_range(1..3)).map(|_| {
            let size = vector(rng, 0.15).abs() + 0.03;
            let geometry = match rng.random_range(0..3) {
                0 => Geometry::Sphere { radius: size.x },
                1 => Geometry::Capsule { radius: size.x, half_length: size.y },
                _ => Geometry::Box { half_size: size },
            };
            Shape::new(geometry, random_pose(rng))
        });
        let mut link = Link::new(parent, Pose::IDENTITY, joints, shapes.collect());
        link.pose = random_pose(rng);
        if rng.random_bool(0.2) {
            link.inertia = Some(Inertia {
                mass: 3.0,
                pose: random_pose(rng),
                moments: DVec3::new(0.2, 0.3, 0.4),
            });
        }
        link
    };
    Body::new((0..8).map(link).collect(), Vec::new())
}

/// A step of `shift` (one number for each degree of freedom) on from the coordinates `base`,
/// themselves a step from rest. Returns each link's pose, and `qpos`.
fn place(body: &Body, base: &[f64], shift: &[f64]) -> (Vec<Pose>, Vec<f64>) {
    let (mut poses, mut qpos, mut at): (Vec<Pose>, Vec<f64>, usize) = (Vec::new(), Vec::new(), 0);
    let turn = |at: usize| {
        DQuat::from_scaled_axis(DVec3::from_slice(&base[at..]))
            * DQuat::from_scaled_axis(DVec3::from_slice(&shift[at..]))
    };
    for link in &body.links {
        let mut pose = link.parent.map_or(link.pose, |parent| poses[parent] * link.pose);
        for joint in &link.joints {
            let about_anchor = |turn: DQuat| Pose::new(joint.anchor - turn * joint.anchor, turn);
            let moved = base[at] + shift[at];
            match joint.kind {
                JointKind::Free => {
                    pose = Pose::new(
                        DVec3::from_slice(&base[at..]) + DVec3::from_slice(&shift[at..]),
                        turn(at + 3),
                    );
                    qpos.extend(pose.position.to_array());
                }
                JointKind::Ball => pose = pose * about_anchor(turn(at)),
                JointKind::Hinge(axis) => {
                    pose = pose * about_anchor(DQuat::from_axis_angle(axis, moved))
                }
                JointKind::Slide(axis) => pose = pose * Pose::at(axis * moved),
                other => panic!("{other:?} is not tested"),
            }
            at += joint.kind.degrees_of_freedom();
            if joint.kind.degrees_of_freedom() == 1 {
                qpos.push(moved);
            } else {
                let q = turn(at - 3);
                qpos.extend([q.w, q.x, q.y, q.z]);
            }
        }
        poses.push(pose);
    }
    (poses, qpos)
}

/// The first and second derivatives at 0, by five-point differences.
fn derivatives(path: impl Fn(f64) -> DVec3) -> (DVec3, DVec3) {
    const H: f64 = 1e-3;
    let [a, b, c, d, e] = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|k| path(k * H));
    ((a - e + 8.0 * (d - b)) / (12.0 * H), (16.0 * (b + d) - a - e - 30.0 * c) / (12.0 * H * H))
}

fn inverse_dynamics(body: &Body, base: &[f64], qvel: &[f64], qacc: &[f64]) -> Vec<f64> {
    let joints = body.links.iter().flat_map(|link| &link.joints);
    let armatures = joints.flat_map(|joint| vec![joint.armature; joint.kind.degrees_of_freedom()]);
    let mut forces: Vec<f64> = armatures.zip(qacc).map(|(armature, a)| armature * a).collect();
    for (index, link) in body.links.iter().enumerate() {
        for piece in link.inertias() {
            let frame = |shift: Vec<f64>| place(body, base, &shift).0[index] * piece.pose;
            let here = frame(vec![0.0; base.len()]);
            let rates = |path: &dyn Fn(f64) -> Vec<f64>| {
                let turned =
                    |t| (frame(path(t)).orientation * here.orientation.conjugate()).xyz() * 2.0;
                (derivatives(|t| frame(path(t)).position), derivatives(turned))
            };
            let real =
                |t: f64| qvel.iter().zip(qacc).map(|(v, a)| v * t + a * t * t / 2.0).collect();
            let ((_, acceleration), (spin, spin_rate)) = rates(&real);
            let axes = DMat3::from_quat(here.orientation);
            let inertia = axes * DMat3::from_diagonal(piece.moments) * axes.transpose();
            let force = (acceleration - gravity_only().gravity) * piece.mass;
            let torque = inertia * spin_rate + spin.cross(inertia * spin);
            for (dof, total) in forces.iter_mut().enumerate() {
                let alone =
                    |t: f64| (0..base.len()).map(|i| if i == dof { t } else { 0.0 }).collect();
                let ((velocity, _), (turn, _)) = rates(&alone);
                *total += velocity.dot(force) + turn.dot(torque);
            }
        }
    }
    forces
}

#[test]
fn forward_dynamics_undoes_inverse_dynamics_on_random_trees() {
    for seed in 0..40 {
        let rng = &mut rng(seed);
        let body = random_forest(rng);
        let dofs = body
            .links
            .iter()
            .flat_map(|link| &link.joints)
            .map(|joint| joint.kind.degrees_of_freedom())
            .sum();
        let [base, qvel, qacc] = [1.0, 2.0, 5.0]
            .map(|size| (0..dofs).map(|_| rng.random_range(-size..size)).collect::<Vec<f64>>());
        let (poses, qpos) = place(&body, &base, &vec![0.0; dofs]);
        let model = Model::new(&body, &gravity_only()).unwrap();

        let state = model.state(&qpos, &qvel).unwrap();
        let close = |a: &[f64], b: &[f64], tolerance| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < tolerance)
        };
        assert!(
            close(&model.qpos(&state), &qpos, 1e-10) && close(&model.qvel(&state), &qvel, 1e-10),
            "seed {seed}"
        );
        for (ours, expected) in model.link_poses(&state).iter().zip(poses) {
            assert!(ours.position.distance(expected.position) < 1e-10, "seed {seed}");
        }

        let found = model
            .forward_dynamics(&qpos, &qvel, &inverse_dynamics(&body, &base, &qvel, &qacc))
            .unwrap();
        assert!(close(&found, &qacc, 1e-4), "seed {seed}: {found:?} instead of {qacc:?}");
    }
}
