//! Triangle meshes: their files, their convex hulls and their mass.

mod collada;
mod file;
mod hull;
mod mass;
#[cfg(test)]
pub(crate) mod tests;

use glam::{DAffine3, DVec3};

pub(crate) use file::{Budget, Format, check_file, read_bytes};
pub(crate) use mass::MassRule;

/// No coordinate of a mesh, once it is scaled, is greater than this, in metres.
const FARTHEST: f64 = 1e6;

/// Triangles that share their vertices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// In metres.
    pub vertices: Vec<DVec3>,
    /// Anticlockwise, seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Checks that the triangles name only these vertices.
    pub(crate) fn new(vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Result<Self, String> {
        match triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
            Some(index) => Err(format!("a face names vertex {index}, of {}", vertices.len())),
            None => Ok(Self { vertices, triangles }),
        }
    }

    /// All of these as one.
    pub(crate) fn joined<'a>(meshes: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut whole = Self::default();
        for mesh in meshes {
            let first = whole.vertices.len() as u32;
            whole.vertices.extend(&mesh.vertices);
            whole.triangles.extend(mesh.triangles.iter().map(|it| it.map(|index| first + index)));
        }
        whole
    }

    /// Moved, scaled or mirrored, with its outside still out.
    pub(crate) fn transformed(mut self, transform: DAffine3) -> Result<Self, String> {
        self.vertices.iter_mut().for_each(|it| *it = transform.transform_point3(*it));
        if !self.vertices.iter().all(|it| it.abs().cmple(DVec3::splat(FARTHEST)).all()) {
            return Err(format!("a vertex is not finite, or is over {FARTHEST:e} m away"));
        }
        if transform.matrix3.determinant() < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(self)
    }

    /// The corners of each triangle.
    pub(crate) fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> + Clone + '_ {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index as usize]))
    }

    /// The corners of the axis-aligned box around it, when each vertex is moved to `place` of it.
    pub(crate) fn bounds(&self, place: impl Fn(DVec3) -> DVec3) -> (DVec3, DVec3) {
        let points = self.vertices.iter().map(|&vertex| place(vertex));
        points.map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }
}
