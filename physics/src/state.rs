//! All that changes as a body moves.

use glam::{DMat3, DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// A body at one instant, complete: loading it continues the motion bit for bit. Contacts are
/// reported again from the first step after that.
///
/// [`Model`](crate::Model) makes one, and reads coordinates and totals from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub(crate) trees: Vec<TreeState>,
    pub(crate) segments: Vec<SegmentState>,
    pub(crate) grips: Vec<Grip>,
    pub(crate) treads: Vec<TreadState>,
    /// The positions are those of the last kick, this many seconds ago.
    pub(crate) lag: f64,
    pub(crate) motors_on: bool,
    pub(crate) friction_on: bool,
}

/// In the ground's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TreeState {
    /// The centre of mass (or a fixed root), and what rounding has left out of it.
    pub position: DVec3,
    pub position_residue: DVec3,
    pub momentum: DVec3,
    /// About the centre of mass.
    pub angular_momentum: DVec3,
    /// Of the root segment.
    pub orientation: DQuat,
    pub spin: DVec3,
    /// What the links' speeds added up to after the last kick, about the centre of mass.
    pub kicked_angular_momentum: DVec3,
    pub kicked_energy: f64,
    /// The inertia about the centre of mass then, with every joint locked.
    pub kicked_inertia: DMat3,
    /// The kinetic energy that real forces have paid for.
    pub earned_energy: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SegmentState {
    /// Of a ball joint.
    pub rotation: DQuat,
    pub dofs: [DofState; 3],
    pub footings: [FootingState; 4],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct DofState {
    /// Of a hinge or slide, from the rest pose.
    pub position: f64,
    pub speed: f64,
    /// The torque that the control asks for at the rest pose.
    pub command: f64,
    /// What the motor gave in the last step.
    pub motor_impulse: f64,
}

/// One point of a solid against the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FootingState {
    /// Given in the last step.
    pub impulse: DVec3,
    /// The anchor spring's force, over the contact's damping.
    pub anchor: DVec2,
}

/// One patch of a solid against rough ground, in the surface's axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TreadState {
    pub segment: usize,
    pub patch: usize,
    pub footing: FootingState,
}

/// A contact between two segments that carried force in the last step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grip {
    /// The later segment, which feels the impulse, then the earlier.
    pub segments: [usize; 2],
    /// From the first segment's anchor to the contact.
    pub arm: DVec3,
    pub normal: DVec3,
    pub impulse: DVec3,
    /// The anchor spring's force, over the contact's damping.
    pub anchor: DVec3,
}
