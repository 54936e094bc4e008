//! The forms that are drawn as triangles: meshes, cylinders, ellipsoids and height fields.

mod forms;
mod normals;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use sphyl_physics::Form;
use sphyl_physics::glam::{DVec3, Vec3};

use crate::mesh::Mesh;

/// A form as triangles, in metres from the centre of the box around it. They may leave holes, and
/// face either way; each one's normals are on the side that it faces.
pub struct Skin {
    pub(crate) mesh: Mesh,
    /// Of that box, in the form's frame.
    pub(crate) centre: DVec3,
    pub(crate) half_size: DVec3,
    /// Its furthest points in 26 directions, whose hull nearly holds it.
    pub(crate) extremes: Vec<DVec3>,
    /// Whether it is a height field.
    pub(crate) is_terrain: bool,
}

/// Equal for forms that can share a skin.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Cylinder([u64; 2]),
    Ellipsoid([u64; 3]),
    Address(usize),
}

impl Identity {
    fn of(form: &Form) -> Option<Self> {
        Some(match form {
            Form::Solid(_) => return None,
            Form::Cylinder { radius, half_length } => {
                Self::Cylinder([radius.to_bits(), half_length.to_bits()])
            }
            Form::Ellipsoid(axes) => Self::Ellipsoid(axes.to_array().map(f64::to_bits)),
            Form::Mesh(mesh) => Self::Address(Arc::as_ptr(mesh).addr()),
            Form::HeightField(field) => Self::Address(Arc::as_ptr(field).addr()),
        })
    }
}

impl Skin {
    /// One for each form, unless it is a plain solid or has no area. Like forms share theirs.
    pub(crate) fn of_each(forms: &[&Form]) -> Vec<Option<Arc<Self>>> {
        let distinct: BTreeMap<_, _> =
            forms.iter().filter_map(|&form| Some((Identity::of(form)?, form))).collect();
        let skins: BTreeMap<_, _> = distinct
            .into_par_iter()
            .map(|(key, form)| (key, Self::of(form).map(Arc::new)))
            .collect();
        forms.iter().map(|form| skins[&Identity::of(form)?].clone()).collect()
    }

    pub(crate) fn of(form: &Form) -> Option<Self> {
        let (mut mesh, origin) = match form {
            Form::Solid(_) => return None,
            &Form::Cylinder { radius, half_length } => {
                (forms::cylinder(radius as f32, half_length as f32), DVec3::ZERO)
            }
            Form::Ellipsoid(axes) => (forms::ellipsoid(axes.as_vec3()), DVec3::ZERO),
            Form::Mesh(mesh) => {
                // A mesh may be far from its origin, where single precision would be too coarse.
                let origin = *mesh.vertices.first()?;
                let points: Vec<_> =
                    mesh.vertices.iter().map(|&at| (at - origin).as_vec3()).collect();
                (normals::smoothed(&points, &mesh.triangles), origin)
            }
            Form::HeightField(field) => (forms::terrain(field), DVec3::ZERO),
        };
        mesh.triangles.first()?;
        let boxes = mesh.vertices.iter().map(|&(point, _)| (point, point));
        let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let centre = low.midpoint(high);
        mesh.vertices.iter_mut().for_each(|(point, _)| *point -= centre);
        Some(Self {
            centre: origin + centre.as_dvec3(),
            half_size: (high - centre).max(centre - low).as_dvec3(),
            extremes: extremes(&mesh),
            is_terrain: matches!(form, Form::HeightField(_)),
            mesh,
        })
    }

    /// Each one's place and unit normal.
    pub fn vertices(&self) -> &[(Vec3, Vec3)] {
        &self.mesh.vertices
    }

    /// There is at least one.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.mesh.triangles
    }
}

fn extremes(mesh: &Mesh) -> Vec<DVec3> {
    let directions = (0..13).map(|code| [1, 3, 9].map(|digit| (code / digit % 3 - 1) as f32));
    let both_ends = |direction: [f32; 3]| {
        let mut ends = [(f32::INFINITY, Vec3::ZERO), (f32::NEG_INFINITY, Vec3::ZERO)];
        for &(point, _) in &mesh.vertices {
            let along = point.dot(direction.into());
            if along < ends[0].0 {
                ends[0] = (along, point);
            }
            if along > ends[1].0 {
                ends[1] = (along, point);
            }
        }
        ends.map(|(_, point)| point.as_dvec3())
    };
    directions.flat_map(both_ends).collect()
}
