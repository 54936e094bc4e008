//! Other physics engines, given the same bodies; the benchmark that compares them with ours; and a
//! search for the errors of each.
//!
//! Both stand behind [`Simulation`](sphyl_physics::Simulation): Rapier with the feature `rapier`,
//! and MuJoCo in a Python process.
//!
//! This crate serves the `sphyl` command and the crates beside it. It may change in any release.

#[doc(hidden)]
pub mod benchmark;
mod course;
mod engine;
mod error;
mod mujoco;
#[doc(hidden)]
pub mod probe;
#[cfg(feature = "rapier")]
mod rapier;
mod stepper;
mod water;

#[cfg(feature = "rapier")]
#[doc(hidden)]
pub use rapier::{Rapier, RapierJoints};
#[doc(hidden)]
pub use {
    course::{Course, Ending},
    engine::{Engine, Family},
    error::{EngineError, NO_RAPIER},
    mujoco::{Mujoco, MujocoSimulation, Settings as MujocoSettings},
    stepper::Stepper,
};
