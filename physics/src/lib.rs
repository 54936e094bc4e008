//! Articulated rigid bodies with implicit penalty contacts, one creature per SIMD lane.

mod batch;
mod body;
mod collide;
mod joint;
mod kernel;
mod math;
pub mod mjcf;
mod model;
mod open_loop;
mod pose;
mod shape;
mod simulation;
mod state;
mod text_file;
mod world;

pub use batch::{Backend, Batch, Episode, Lane, Next};
pub use body::{Actuator, Body, Drive, Link};
pub use glam;
pub use joint::{Joint, JointKind, JointType};

pub use model::{MAX_LINKS, MAX_PIECES, Model, ModelError, Totals};
pub use open_loop::{OpenLoop, OpenLoopEpisode, OpenLoopOutcome};
pub use pose::Pose;
pub use shape::{CollisionFilter, Geometry, Inertia, Shape};
pub use simulation::{ContactPoint, Faces, Gauges, Simulation};
pub use state::State;
pub use text_file::{TextFileError, TextProblem, read_text_file};
pub use world::{ContactModel, Ground, Water, World};

/// Rises whenever a change to the step alters any motion, so that a stored score can say which
/// physics gave it.
pub const PHYSICS_VERSION: u32 = 1;
