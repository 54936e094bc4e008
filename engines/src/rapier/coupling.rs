//! The geometry of a joint between two parts.
//!
//! Rapier's ball motors act about the parent's axes, its limits are per axis, and its joint with
//! two free axes is not two hinges. So before each step we turn a joint's two frames until they
//! coincide, with their axes along those that MJCF means, and give Rapier targets and limits that
//! count from there.

use std::f64::consts::TAU;

use glam::{DMat3, DQuat, DVec3};
use sphyl_physics::{Joint, JointKind, Pose};

use super::axis::Axis;
use super::parts::{Part, quaternion};

/// The free axes of a coupling, which are the first of its frames' x, y and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Slide,
    Hinge,
    /// A hinge about the parent's x, then one about the child's y.
    Universal,
    Ball,
}

impl Kind {
    pub(super) fn is_universal(joints: &[Joint]) -> bool {
        let [first, second] = joints else { return false };
        let (JointKind::Hinge(a), JointKind::Hinge(b)) = (first.kind, second.kind) else {
            return false;
        };
        first.anchor == second.anchor && a.normalize().dot(b.normalize()).abs() < 1e-9
    }
}

pub(super) struct Coupling {
    pub kind: Kind,
    /// The parent and the child.
    pub parts: [usize; 2],
    pub axes: Vec<Axis>,
    /// In each of the two parts: the frames that coincide at rest, and those that do now.
    rest_frames: [Pose; 2],
    pub frames: [Pose; 2],
    /// The frame in the world.
    pub placed: Pose,
    /// How far the joint has come apart, in metres.
    pub gap: f64,
}

impl Coupling {
    /// One joint, or the two of a universal, of a link whose frame in the world is `link`.
    pub(super) fn new(joints: &[Joint], link: Pose, parts: [usize; 2], at_rest: &[Part]) -> Self {
        let along = |axis: DVec3| DQuat::from_rotation_arc(DVec3::X, axis.normalize());
        let (kind, axes) = match (joints[0].kind, joints.get(1).map(|joint| joint.kind)) {
            (JointKind::Hinge(a), Some(JointKind::Hinge(b))) => {
                let (x, y) = (a.normalize(), b.normalize());
                (Kind::Universal, DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))))
            }
            (JointKind::Hinge(axis), _) => (Kind::Hinge, along(axis)),
            (JointKind::Slide(axis), _) => (Kind::Slide, along(axis)),
            _ => (Kind::Ball, DQuat::IDENTITY),
        };
        let placed = link * Pose::new(joints[0].anchor, axes);
        let frames = parts.map(|part| at_rest[part].pose.inverse() * placed);
        let each = |joint| vec![Axis::new(joint); joint.kind.degrees_of_freedom()];
        let axes = joints.iter().flat_map(each).collect();
        Self { kind, parts, axes, rest_frames: frames, frames, placed, gap: 0.0 }
    }

    /// A ball's rotation vector.
    pub(super) fn turned(&self) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| self.axes[axis].position))
    }

    /// The direction of an axis in the world.
    fn direction(&self, axis: usize) -> DVec3 {
        self.placed.orientation * DVec3::AXES[axis]
    }

    fn aim(&mut self, parent: &Part) {
        let first = self.axes[0].position;
        let turn = |orientation| Pose::new(DVec3::ZERO, orientation);
        let moved = match self.kind {
            Kind::Slide => Pose::at(DVec3::X * first),
            Kind::Hinge | Kind::Universal => turn(DQuat::from_rotation_x(first)),
            Kind::Ball => turn(DQuat::from_scaled_axis(self.turned())),
        };
        self.frames[0] = self.rest_frames[0] * moved;
        if self.kind == Kind::Universal {
            let back = DQuat::from_rotation_y(-self.axes[1].position);
            self.frames[1] = self.rest_frames[1] * turn(back);
        }
        self.placed = parent.pose * self.frames[0];
    }

    /// Sets its coordinates, and moves its child to where they put it.
    pub(super) fn place(&mut self, qpos: &[f64], qvel: &[f64], parts: &mut [Part]) {
        let turned = (self.kind == Kind::Ball).then(|| rotation_vector(quaternion(qpos)));
        for (number, axis) in self.axes.iter_mut().enumerate() {
            axis.position = turned.map_or(qpos[number] - axis.reference, |turned| turned[number]);
            axis.speed = qvel[number];
        }
        let parent = parts[self.parts[0]].clone();
        self.aim(&parent);
        let rate: DVec3 = (0..qvel.len()).map(|axis| self.direction(axis) * qvel[axis]).sum();
        let child = &mut parts[self.parts[1]];
        child.pose = self.placed * self.frames[1].inverse();
        (child.velocity, child.spin) = (parent.velocity_at(child.pose.position), parent.spin);
        if self.kind == Kind::Slide {
            child.velocity += rate;
        } else {
            child.velocity += rate.cross(child.pose.position - self.placed.position);
            child.spin += rate;
        }
    }

    /// Reads its coordinates from where its parts are, unless told how far it has `slid`.
    pub(super) fn measure(&mut self, parts: &[Part], slid: Option<f64>) {
        let [parent, child] = self.parts.map(|part| &parts[part]);
        let outer = child.pose * self.rest_frames[1];
        let moved = (parent.pose * self.rest_frames[0]).inverse() * outer;
        let (y, x) = (moved.orientation * DVec3::Y, moved.orientation.conjugate() * DVec3::X);
        let wound = |number: usize, angle: f64| {
            angle + TAU * ((self.axes[number].position - angle) / TAU).round()
        };
        let bend = || wound(0, libm::atan2(y.z, y.y));
        let positions = match self.kind {
            Kind::Slide => {
                DVec3::X * slid.map_or(moved.position.x, |slid| self.axes[0].position + slid)
            }
            Kind::Hinge => DVec3::X * bend(),
            Kind::Universal => DVec3::new(bend(), wound(1, libm::atan2(x.z, x.x)), 0.0),
            Kind::Ball => rotation_vector(moved.orientation),
        };
        for (axis, position) in self.axes.iter_mut().zip(positions.to_array()) {
            axis.move_to(position);
        }
        self.aim(parent);
        self.gap = self.placed.position.distance(outer.position);
        let rate = match self.kind {
            Kind::Slide => child.velocity_at(outer.position) - parent.velocity_at(outer.position),
            _ => child.spin - parent.spin,
        };
        let speeds = self.placed.orientation.conjugate() * rate;
        self.axes.iter_mut().zip(speeds.to_array()).for_each(|(axis, speed)| axis.speed = speed);
    }
}

/// The shorter way round.
fn rotation_vector(turn: DQuat) -> DVec3 {
    let turn = if turn.w < 0.0 { -turn } else { turn };
    turn.xyz().normalize_or_zero() * (2.0 * libm::atan2(turn.xyz().length(), turn.w))
}
