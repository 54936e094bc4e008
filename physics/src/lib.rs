//! Articulated rigid bodies with implicit penalty contacts, one creature per SIMD lane.

mod body;
mod collide;
mod joint;
pub mod mjcf;
mod pose;
mod shape;
mod simulation;
mod text_file;
mod world;

pub use body::{Actuator, Body, Drive, Link};
pub use glam;
pub use joint::{Joint, JointKind, JointType};
pub use pose::Pose;
pub use shape::{CollisionFilter, Geometry, Inertia, Shape};
pub use simulation::{ContactPoint, Faces, Gauges, Simulation};
pub use text_file::{TextFileError, TextProblem, read_text_file};
pub use world::{ContactModel, Ground, Water, World};
