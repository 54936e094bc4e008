//! Other engines, given the same bodies: a second opinion on a gait, and a yardstick for speed.

#[cfg(feature = "rapier")]
mod rapier;

#[cfg(feature = "rapier")]
pub use rapier::{Rapier, RapierJoints};

/// The version of Rapier that is built in, if any.
pub const RAPIER_VERSION: Option<&str> = {
    #[cfg(feature = "rapier")]
    let version = Some(rapier3d::VERSION);
    #[cfg(not(feature = "rapier"))]
    let version = None;
    version
};

/// What to tell someone who asks for Rapier in a build without it.
pub const NO_RAPIER: &str = "this sphyl was built without its `rapier` feature";

/// Why an engine cannot take a body.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RivalError {
    /// No engine could.
    #[error(transparent)]
    Model(#[from] sphyl_physics::ModelError),
    /// It has something that this engine lacks.
    #[error("{0}")]
    Unsupported(String),
    /// The engine is not installed, or could not be run.
    #[error("{0}")]
    Unavailable(String),
}
