//! The forms that robots are made of, beyond the step's own three solids.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DMat3, DVec3};

use crate::geometry::Geometry;
use crate::height_field::HeightField;
use crate::inertia::Inertia;
use crate::mesh::{MassRule, Mesh};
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

impl Form {
    /// At a density of 1, in its own frame. That of a `shell` is per unit of area, as MuJoCo's
    /// `shellinertia` has it. A height field and a flat mesh have none.
    pub(crate) fn inertia(&self, shell: bool) -> Inertia {
        // The mass, and the integrals of x², y² and z² over it.
        let (mass, spread) = match *self {
            Self::Solid(geometry) if !shell => {
                let mass = geometry.volume();
                let moments = mass * geometry.unit_moments();
                return Inertia { mass, pose: Pose::IDENTITY, moments };
            }
            Self::Solid(Geometry::Box { half_size: h }) => {
                let faces = 8.0 * DVec3::new(h.y * h.z, h.z * h.x, h.x * h.y);
                (faces.element_sum(), h * h * (faces + (faces.element_sum() - faces) / 3.0))
            }
            Self::Solid(round) => {
                let (DVec3 { x: l, .. }, r) = round.core_and_radius();
                let (ends, tube) = (4.0 * PI * r * r, 4.0 * PI * r * l);
                let along = ends * (r * r / 3.0 + l * r + l * l) + tube * l * l / 3.0;
                let across = r * r * (ends / 3.0 + tube / 2.0);
                (ends + tube, DVec3::new(along, across, across))
            }
            Self::Cylinder { radius: r, half_length: l } if shell => {
                let (ends, tube) = (2.0 * PI * r * r, 4.0 * PI * r * l);
                let across = r * r * (ends / 4.0 + tube / 2.0);
                (ends + tube, DVec3::new(across, across, l * l * (ends + tube / 3.0)))
            }
            Self::Cylinder { radius: r, half_length: l } => {
                let mass = 2.0 * PI * r * r * l;
                (mass, mass * DVec3::new(r * r / 4.0, r * r / 4.0, l * l / 3.0))
            }
            Self::Ellipsoid(semi) if shell => ellipsoid_shell(semi),
            Self::Ellipsoid(semi) => ellipsoid(semi),
            Self::Mesh(ref mesh) => {
                let rule = if shell { MassRule::Shell } else { MassRule::Exact };
                return mesh.inertia(rule).unwrap_or(Inertia::MASSLESS);
            }
            Self::HeightField(_) => return Inertia::MASSLESS,
        };
        let DVec3 { x, y, z } = spread;
        Inertia { mass, pose: Pose::IDENTITY, moments: DVec3::new(y + z, z + x, x + y) }
    }

    /// The corners of the axis-aligned box around it, when it is at `pose`.
    pub fn bounds(&self, pose: Pose) -> (DVec3, DVec3) {
        let axes = DMat3::from_quat(pose.orientation);
        let (centre, reach) = match *self {
            Self::Solid(geometry) => {
                let (core, radius) = geometry.core_and_radius();
                (pose.position, axes.abs() * core + radius)
            }
            Self::Cylinder { radius, half_length } => {
                let rim = (axes.x_axis * axes.x_axis + axes.y_axis * axes.y_axis).map(f64::sqrt);
                (pose.position, radius * rim + half_length * axes.z_axis.abs())
            }
            Self::Ellipsoid(semi) => {
                let [x, y, z] = [0, 1, 2].map(|axis| axes.col(axis) * semi[axis]);
                (pose.position, (x * x + y * y + z * z).map(f64::sqrt))
            }
            Self::Mesh(ref mesh) => return mesh.bounds(|vertex| pose.position + axes * vertex),
            Self::HeightField(ref field) => {
                let half = field.half_size.extend((field.highest() + field.base) / 2.0);
                (pose * (DVec3::Z * (half.z - field.base)), axes.abs() * half)
            }
        };
        (centre - reach, centre + reach)
    }
}

fn ellipsoid(semi: DVec3) -> (f64, DVec3) {
    let mass = 4.0 / 3.0 * PI * semi.element_product();
    (mass, mass * semi * semi / 5.0)
}

/// As in MuJoCo: Thomsen's area, spread as the layer between it and one a micrometre larger.
fn ellipsoid_shell(semi: DVec3) -> (f64, DVec3) {
    const POWER: f64 = 1.6075;
    let products = semi * DVec3::new(semi.y, semi.z, semi.x);
    let mean = products.map(|it| libm::pow(it, POWER)).element_sum() / 3.0;
    let area = 4.0 * PI * libm::pow(mean, 1.0 / POWER);
    let (inner, outer) = (ellipsoid(semi), ellipsoid(semi + 1e-6));
    (area, (outer.1 - inner.1) * area / (outer.0 - inner.0))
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
