//! Other physics engines, given the same bodies, and the benchmark that compares them with ours.
//!
//! Rapier stands behind [`Simulation`](sphyl_physics::Simulation), with the feature `rapier`.
//! MuJoCo runs in a Python process, and takes recorded controls.
//!
//! This crate serves the `sphyl` command and the crates beside it. It may change in any release.

#[doc(hidden)]
pub mod benchmark;
mod error;
#[cfg(feature = "rapier")]
mod rapier;

#[doc(hidden)]
pub use error::{EngineError, NO_RAPIER};
#[cfg(feature = "rapier")]
#[doc(hidden)]
pub use rapier::{Rapier, RapierJoints};

/// The version of Rapier that is built in, if any.
#[doc(hidden)]
pub const RAPIER_VERSION: Option<&str> = {
    #[cfg(feature = "rapier")]
    let version = Some(rapier3d::VERSION);
    #[cfg(not(feature = "rapier"))]
    let version = None;
    version
};
