//! Why an engine cannot run.

/// What to tell someone who asks for Rapier in a build without it.
pub const NO_RAPIER: &str = "this sphyl was built without its `rapier` feature";

/// Why an engine cannot take a body.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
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
