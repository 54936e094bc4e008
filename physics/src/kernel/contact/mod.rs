//! Implicit penalty contact with Coulomb friction: against the ground (a plane or a terrain), and
//! between parts.

mod blocks;
mod broad_phase;
mod ground;
mod jacobian;
mod parts;
mod plane;
mod seams;
mod solver;
mod springs;
mod terrain;

pub(super) use self::blocks::surface_axes;
pub(super) use self::broad_phase::SweptBounds;
pub(super) use self::ground::{
    ContactKinematics, ContactPoints, GroundContact, SPECULATIVE_SPEED as GROUND_SPECULATIVE_SPEED,
    contact_target,
};
pub(super) use self::parts::{PartContact, push_contact};
pub(super) use self::seams::mend_ghost_contacts;
pub(super) use self::solver::{ContactSolver, SWEEPS, solver_tolerance};
pub(super) use self::terrain::{TerrainLanes, TerrainPatches};

/// A contact's damping over its stiffness, in seconds.
const CONTACT_TIME: f64 = 0.01;
