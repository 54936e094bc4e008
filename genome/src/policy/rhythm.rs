//! A rhythm for any body: a sine and a cosine of one frequency for each actuator.
//!
//! The limbs to either side share one ellipse for their tips, which each follows through the
//! pseudo-inverse of its Jacobian at rest. Neighbours are half a cycle apart, so a biped walks, a
//! quadruped trots, and a hexapod has two tripods.

use glam::{DMat3, DVec3};
use sphyl_physics::{Body, JointKind, Transmission};

/// A body of 1 m starts at this many hertz. As a pendulum's, it falls with the root of the length.
const FREQUENCY: f64 = 1.8;
/// The first ellipse's half stride and lift, in limb lengths.
const FIRST_STEP: [f64; 2] = [0.15, 0.08];
/// For each unit of a parameter: the ellipse's change in limb lengths, and the change in the action
/// of an actuator in a limb and of any other.
const GAINS: [f32; 3] = [0.8, 0.4, 3.0];
/// A mass that is less than this many body lengths to one side is in the middle.
const MIDDLE: f64 = 0.02;
/// Of the least squares, in limb lengths. It keeps a straight leg's answer finite.
const DAMPING: f64 = 0.1;

#[derive(Debug, PartialEq)]
pub(super) struct Rhythm {
    pub(super) frequency: f64,
    /// The ellipse's weights on the sine and on the cosine, before any training.
    first: [DVec3; 2],
    /// For each actuator in a limb, its action for each limb length that the tip is to move.
    shares: Vec<Option<DVec3>>,
}

impl Rhythm {
    /// `forward` is ±1 along x.
    pub(super) fn new(body: &Body, forward: f64) -> Self {
        let (low, high) = body.rest_bounds();
        let (mut shares, length) = (vec![None; body.actuators.len()], low.distance(high));
        let (poses, limbs) = (body.rest_poses(), limbs(body, MIDDLE * length));
        for side in [-1.0, 1.0] {
            let mut roots: Vec<usize> =
                (0..limbs.len()).filter(|&it| limbs[it] == Some((it, side))).collect();
            let place = |link: usize| poses[link].position.dot(DVec3::new(1.0, 0.0, 0.1));
            roots.sort_by(|&a, &b| place(a).total_cmp(&place(b)));
            for (rank, &root) in roots.iter().enumerate() {
                let is_in = |link: usize| limbs[link] == Some((root, side));
                let turn = side * if rank % 2 == 0 { 1.0 } else { -1.0 };
                for (actuator, share) in inverse_jacobian(body, root, is_in) {
                    shares[actuator] = Some(share * DVec3::new(1.0, side, 1.0) * turn);
                }
            }
        }
        let first = [DVec3::X * forward * FIRST_STEP[0], DVec3::Z * FIRST_STEP[1]];
        Self { frequency: FREQUENCY / length.max(0.01).sqrt(), first, shares }
    }

    /// Its parameters: the ellipse's six, and two for each actuator.
    pub(super) fn size(&self) -> usize {
        6 + 2 * self.shares.len()
    }

    /// Each actuator's weights on the sine and the cosine.
    pub(super) fn waves(&self, parameters: &[f32]) -> Vec<[f32; 2]> {
        let (ellipse, own) = parameters.split_at(6);
        let wave = |(share, own): (&Option<DVec3>, &[f32])| {
            [0, 1].map(|part| match share {
                Some(share) => {
                    let change = glam::Vec3::from_slice(&ellipse[3 * part..]) * GAINS[0];
                    share.dot(self.first[part] + change.as_dvec3()) as f32 + GAINS[1] * own[part]
                }
                None => GAINS[2] * own[part],
            })
        };
        self.shares.iter().zip(own.chunks(2)).map(wave).collect()
    }
}

/// For each link in a limb: that limb's first link, and its side, ±1 along y. A limb starts where
/// the mass that a link bears is off the middle.
fn limbs(body: &Body, middle: f64) -> Vec<Option<(usize, f64)>> {
    let poses = body.rest_poses();
    let mut borne = vec![(0.0, 0.0); poses.len()];
    for (index, link) in body.links.iter().enumerate().rev() {
        for piece in link.inertias() {
            borne[index].0 += piece.mass;
            borne[index].1 +=
                piece.mass * (poses[index] * piece.pose.position - poses[0].position).y;
        }
        if let Some(parent) = link.parent {
            borne[parent] = (borne[parent].0 + borne[index].0, borne[parent].1 + borne[index].1);
        }
    }
    let mut limbs = Vec::with_capacity(poses.len());
    for (index, (link, (mass, moment))) in body.links.iter().zip(borne).enumerate() {
        let starts =
            link.parent.is_some() && !link.joints.is_empty() && moment.abs() > middle * mass;
        limbs.push(
            link.parent.and_then(|it| limbs[it]).or(starts.then_some((index, moment.signum()))),
        );
    }
    limbs
}

/// Jᵀ (J Jᵀ + λ²)⁻¹ of the limb's tip, a row for each of its actuators.
fn inverse_jacobian(
    body: &Body,
    root: usize,
    is_in: impl Fn(usize) -> bool,
) -> Vec<(usize, DVec3)> {
    let poses = body.rest_poses();
    let links = body.links.iter().enumerate().filter(|&(index, _)| is_in(index));
    let solids =
        links.flat_map(|(index, link)| link.shapes.iter().map(move |it| (index, it.pose.position)));
    let reaches = solids.map(|(link, centre)| poses[link] * centre - poses[root].position);
    let Some(reach) = reaches.max_by(|a, b| a.length().total_cmp(&b.length())) else {
        return Vec::new();
    };
    let column = |(number, actuator): (usize, &sphyl_physics::Actuator)| {
        let axes = body.links[actuator.link].joints.iter().flat_map(|joint| match joint.kind {
            JointKind::Hinge(axis) => vec![Some((axis.normalize(), joint.anchor))],
            JointKind::Ball => DVec3::AXES.map(|axis| Some((axis, joint.anchor))).into(),
            _ => vec![None],
        });
        let (axis, anchor) = { axes }.nth(actuator.dof)??;
        let (pose, tip) = (poses[actuator.link], poses[root].position + reach);
        let column =
            (pose.orientation * axis).cross(tip - pose * anchor) / reach.length().max(1e-9);
        let is_direct = is_in(actuator.link) && actuator.transmission == Transmission::Joint;
        is_direct.then_some((number, column * actuator.gear.signum()))
    };
    let columns: Vec<_> = body.actuators.iter().enumerate().filter_map(column).collect();
    let outer = |&(_, it): &(usize, DVec3)| DMat3::from_cols(it * it.x, it * it.y, it * it.z);
    let inverse =
        (columns.iter().map(outer).sum::<DMat3>() + DMat3::IDENTITY * DAMPING * DAMPING).inverse();
    columns.into_iter().map(|(number, column)| (number, inverse * column)).collect()
}
