//! The kernel's storage: one segment, or one tree, of every lane.

use std::ops::Range;

use super::back_emf::BackEmf;
use super::contact::{ContactPoints, GroundContact, TerrainPatches};
use super::drag::Drag;
use super::joints::DofLanes;
use super::topology::Topology;
use crate::math::{Force, Ldl, Mat3, Motion, Quat, Real, SpatialInertia, Sym3, Vec3};

/// Reads a field of each lane's own parent.
macro_rules! from_parent {
    ($earlier:expr, $topology:expr, $type:ident, $($field:tt)+) => {{
        let mut value = $earlier[$topology.parents[0].0].$($field)+;
        for &(parent, lanes) in &$topology.parents[1..] {
            value = $type::select(lanes, $earlier[parent].$($field)+, value);
        }
        value
    }};
}
pub(super) use from_parent;

/// The constants of [`Segment`](crate::model::Segment).
#[derive(Clone, Copy, Default)]
pub(super) struct Constants<R: Real> {
    pub anchor_in_parent: Vec3<R>,
    pub rest: Quat<R>,
    pub ball: R::Mask,
    pub hinged: R::Mask,
    /// Of those, the ones that [`Kernel::aim_gimbals`](super::Kernel::aim_gimbals) moves.
    pub gimbal: R::Mask,
    pub slides: R::Mask,
    pub centre: Vec3<R>,
    pub mass: R,
    pub moments: Vec3<R>,
    pub core: Vec3<R>,
    pub radius: R,
    /// Against other solids.
    pub friction: R,
    /// Of the capsule along x that holds the solid.
    pub bounding_radius: R,
}

/// Where a segment is at the velocity update. Vectors are in the ground's axes.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame<R: Real> {
    pub orientation: Quat<R>,
    pub axes: Mat3<R>,
    /// From the tree's position to the joint's anchor, about which all else is given.
    pub anchor: Vec3<R>,
    /// From the parent's anchor.
    pub offset: Vec3<R>,
    /// To the centre of mass.
    pub arm: Vec3<R>,
    /// About the centre of mass.
    pub inertia: Sym3<R>,
    /// The motion subspace S: the axis that each degree of freedom turns about, or zero.
    pub turns: [Vec3<R>; 3],
    /// The axis that the first slides along, or zero.
    pub slide: Vec3<R>,
    /// Less the tree's velocity.
    pub velocity: Motion<R>,
}

/// What the segment would do if no generalised speed changed.
#[derive(Clone, Copy, Default)]
pub(super) struct Bias<R: Real> {
    /// The angular velocity that the rest is worked out from.
    pub spin: Vec3<R>,
    pub acceleration: Motion<R>,
    pub centre_acceleration: Vec3<R>,
    /// I α + ω × I ω, times the step.
    pub angular_impulse: Vec3<R>,
    /// The mean motion over the position update after the velocity update, in the ground's frame,
    /// before the velocity update's change.
    pub mean_velocity: Motion<R>,
    /// How long the acceleration counts for in that mean.
    pub bias_time: R,
}

/// The articulated-body solve.
#[derive(Clone, Copy, Default)]
pub(super) struct Solve<R: Real> {
    /// What the subtree adds to its parent: `inertia` × the parent's change = `impulse` + the rest.
    pub inertia: SpatialInertia<R>,
    pub impulse: Force<R>,
    /// Of the joint's D.
    pub factors: Ldl<R, 3>,
    /// U L⁻ᵀ
    pub columns: [Force<R>; 3],
    /// L⁻¹ u, over the pivots. Only a root has more than three.
    pub drives: [R; 6],
    /// The velocity update's change of velocity.
    pub change: Motion<R>,
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Slot<R: Real> {
    pub topology: Topology<R>,
    /// Whether a stop acts in some lane in this pass.
    pub any_stop_on: bool,
    pub constants: Constants<R>,
    /// A ball joint's turn.
    pub rotation: Quat<R>,
    pub dofs: [DofLanes<R>; 3],
    /// The first stop acts along this mix of the degrees of freedom: a ball's own axis of turn.
    pub stop_direction: Vec3<R>,
    /// That axis swings as the ball turns, so its stop is also a spring across it. This is the
    /// spring's gain per unit of the stop's impulse, and its gain in this pass.
    pub stop_curvature: R,
    pub stop_lateral_gain: R,
    pub frame: Frame<R>,
    pub bias: Bias<R>,
    pub solve: Solve<R>,
    pub points: ContactPoints<R>,
    pub ground_contacts: [GroundContact<R>; 4],
    pub drag: Drag<R>,
    pub patches: TerrainPatches<R>,
    pub back_emf: [BackEmf<R>; 3],
}

/// Sums over a tree's segments, about its position.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums<R: Real> {
    pub momentum: Force<R>,
    /// Twice the kinetic energy.
    pub double_energy: R,
}

/// The fields of [`TreeState`](crate::state::TreeState), and a tree's constants and scratch.
#[derive(Clone, Default)]
pub(super) struct TreeLanes<R: Real> {
    /// The slots in use; more may lie before the next tree's.
    pub slots: Range<usize>,
    pub floating: R::Mask,
    pub rigid: R::Mask,
    pub mass: R,
    /// Zero unless floating.
    pub inverse_mass: R,
    pub rigid_inverse_inertia: Sym3<R>,

    pub position: Vec3<R>,
    pub position_residue: Vec3<R>,
    pub momentum: Vec3<R>,
    pub angular_momentum: Vec3<R>,
    pub orientation: Quat<R>,
    pub spin: Vec3<R>,
    pub updated_angular_momentum: Vec3<R>,
    pub updated_energy: R,
    pub updated_inertia: Sym3<R>,
    pub energy_budget: R,

    pub sums: Sums<R>,
    pub mass_moment: Vec3<R>,
    pub locked_inertia: Sym3<R>,
    /// Of the centre of mass, and the kinetic energy about it, before the velocity update.
    pub velocity: Vec3<R>,
    pub energy: R,
    /// The centre of mass's share of the bias, which no segment feels.
    pub mean_acceleration: Vec3<R>,
    /// Of the root's articulated inertia.
    pub factors: Ldl<R, 6>,
}
