//! All that changes as a body moves.

use glam::{DMat3, DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::simulation::Diagnostics;

/// A body at one instant, complete: loading it continues the motion bit for bit. Contacts are
/// reported again from the first step after that.
///
/// [`Model`](crate::Model) makes one, and reads coordinates and totals from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub(crate) trees: Vec<TreeState>,
    pub(crate) segments: Vec<SegmentState>,
    #[serde(rename = "grips")]
    pub(crate) friction_anchors: Vec<FrictionAnchor>,
    #[serde(rename = "treads")]
    pub(crate) patches: Vec<PatchState>,
    #[serde(default)]
    pub(crate) water: Vec<WaterState>,
    #[serde(default)]
    pub(crate) robot: RobotState,
    /// The positions are those of the last velocity update, this many seconds ago.
    pub(crate) lag: f64,
    pub(crate) motors_on: bool,
    pub(crate) friction_on: bool,
    /// Where they start from: zero, but in a suspended body.
    #[serde(skip)]
    pub(crate) diagnostics: Diagnostics,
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
    /// What the links' speeds added up to after the last velocity update, about the centre of mass.
    #[serde(rename = "kicked_angular_momentum")]
    pub updated_angular_momentum: DVec3,
    #[serde(rename = "kicked_energy")]
    pub updated_energy: f64,
    /// The inertia about the centre of mass then, with every joint locked.
    #[serde(rename = "kicked_inertia")]
    pub updated_inertia: DMat3,
    /// The kinetic energy that the work of real forces accounts for.
    #[serde(rename = "earned_energy")]
    pub energy_budget: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SegmentState {
    /// Of a ball joint.
    pub rotation: DQuat,
    pub dofs: [DofState; 3],
    #[serde(rename = "footings")]
    pub ground_contacts: [GroundContactState; 4],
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
pub(crate) struct GroundContactState {
    /// Given in the last step.
    pub impulse: DVec3,
    /// The anchor spring's force, over the contact's damping.
    pub anchor: DVec2,
}

/// One patch of a solid against rough ground, in the surface's axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PatchState {
    pub segment: usize,
    /// Its place among the solid's patches on bumps, or its key on a block.
    pub patch: usize,
    #[serde(rename = "footing")]
    pub contact: GroundContactState,
}

/// What only a robot has. Each list follows that of its [`Robot`](crate::model::robot::Robot).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RobotState {
    pub controls: Vec<f64>,
    /// The impulses of the last step.
    pub rows: Vec<f64>,
    pub connections: Vec<DVec3>,
    pub points: Vec<PointState>,
}

/// One point of a collider against the ground, in the surface's axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PointState {
    pub pair: usize,
    pub point: usize,
    /// Of a hull.
    pub vertex: f64,
    pub contact: GroundContactState,
}

/// The impulse of the water that one solid has set moving, and its moment about the tree's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct WaterState {
    pub segment: usize,
    pub impulse: DVec3,
    pub moment: DVec3,
}

/// A contact between two segments that carried force in the last step: its friction spring, and
/// the impulse that warm-starts the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FrictionAnchor {
    /// The later segment, which feels the impulse, then the earlier.
    pub segments: [usize; 2],
    /// From the first segment's anchor to the contact.
    pub arm: DVec3,
    pub normal: DVec3,
    pub impulse: DVec3,
    /// The anchor spring's force, over the contact's damping.
    pub anchor: DVec3,
}
