//! The forms that robots are made of, beyond the step's own three solids.

use std::sync::Arc;

use glam::DVec3;

use crate::geometry::Geometry;
use crate::height_field::HeightField;
use crate::mesh::Mesh;
use crate::pose::Pose;

/// A form in its own frame. Sizes are in metres.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// A sphere, capsule or box.
    Solid(Geometry),
    /// Along the z axis.
    Cylinder {
        /// Its radius.
        radius: f64,
        /// Half its length.
        half_length: f64,
    },
    /// With these semi-axes.
    Ellipsoid(DVec3),
    /// Triangles.
    Mesh(Arc<Mesh>),
    /// Only on a link that is welded to the world.
    HeightField(Arc<HeightField>),
}

/// One part of a link's looks. It has no mass and touches nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Visual {
    /// Its form.
    pub form: Form,
    /// In the link's frame.
    pub pose: Pose,
    /// Red, green and blue from 0 to 1, as a screen shows them; `None` if the file gives none.
    pub colour: Option<[f32; 3]>,
}
