//! Triangle meshes.

use glam::DVec3;

/// Triangles that share their vertices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// In metres.
    pub vertices: Vec<DVec3>,
    /// Anticlockwise, seen from outside.
    pub triangles: Vec<[u32; 3]>,
}
