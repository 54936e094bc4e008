//! Articulated rigid bodies with implicit penalty contacts, one creature per SIMD lane.
//!
//! A [`Body`] and a [`World`] compile into a [`Model`]. A [`Batch`] steps several models at once,
//! and a controller reads and drives each through [`Simulation`]. [`mjcf`] reads and writes
//! MuJoCo's files, and [`urdf`] reads those of ROS. Units are SI, and z is up.
//!
//! ```
//! use sphyl_physics::glam::DVec3;
//! use sphyl_physics::*;
//!
//! // A rod on a hinge, 2 m above the ground, let go from the horizontal.
//! let rod = Geometry::Capsule { radius: 0.02, half_length: 0.5 };
//! let shapes = vec![Shape::new(rod, Pose::at(DVec3::X * 0.5))];
//! let hinge = vec![Joint::new(JointKind::Hinge(DVec3::Y))];
//! let link = Link::new(None, Pose::at(DVec3::Z * 2.0), hinge, shapes);
//! let model = Model::new(&Body::new(vec![link], Vec::new()), &World::land())?;
//!
//! let mut batch = Batch::new(Backend::Widest);
//! batch.load(0, &model, &model.rest_state(), 1.0 / 120.0);
//! for _ in 0..58 {
//!     batch.step();
//! }
//! let angle = batch.lane(0).joint_position(0, 0);
//! assert!((angle.to_degrees() - 90.0).abs() < 3.0, "it is passing the bottom of its swing");
//! # Ok::<(), ModelError>(())
//! ```

mod actuator;
mod arrays;
mod batch;
mod body;
mod collide;
mod compat;
mod constraint;
mod coordinates;
mod extract;
mod fit;
mod form;
mod geometry;
mod height_field;
mod inertia;
mod joint;
mod kernel;
mod math;
mod mesh;
pub mod mjcf;
mod model;
mod open_loop;
mod pose;
mod shape;
mod simulation;
mod softness;
mod state;
mod terrain;
mod text_file;
pub mod urdf;
mod usage;
mod water;
mod world;

pub use actuator::{Actuator, Drive};
pub use arrays::Arrays;
pub use batch::{Backend, Batch, Episode, Lane, Next};
pub use body::{Body, Link, Spring};
pub use compat::Gauges;
pub use coordinates::Totals;
pub use geometry::Geometry;
pub use glam;
pub use inertia::Inertia;
pub use joint::{Joint, JointKind, JointType};
pub use model::{MAX_LINKS, MAX_PIECES, MAX_SPRINGS, Model, ModelError};
pub use pose::Pose;
pub use shape::{CollisionFilter, Shape};
pub use simulation::{ContactPoint, Diagnostics, Faces, Simulation};
pub use state::State;
pub use terrain::Terrain;
pub use usage::LaneUsage;
pub use water::{BoxDrag, Water};
pub use world::{ContactModel, Ground, World};

/// Rises whenever a change to the step alters any motion, so that a stored score can say which
/// physics gave it.
pub const PHYSICS_VERSION: u32 = 2;

// For the `sphyl` command and the crates beside this one. They may change in any release.
#[doc(hidden)]
pub mod swarm;
#[doc(hidden)]
pub mod truss;
#[doc(hidden)]
pub use {
    actuator::{Site, Transmission},
    constraint::{ContactPair, Coordinate, Equality, Tendon},
    form::{Form, Visual},
    height_field::HeightField,
    mesh::Mesh,
    open_loop::{OpenLoop, OpenLoopEpisode, OpenLoopOutcome},
    softness::{Cone, ContactLaw, Softness, Surface},
    terrain::{Block, Blocks, Lattice, RayHit, Ripple},
    text_file::{TextFileError, TextProblem, read_text_file},
    water::Fluid,
};
