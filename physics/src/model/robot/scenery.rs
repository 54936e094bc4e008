//! Fixed forms that points stand on as they do on the ground: height fields, hulls and cylinders.

use std::sync::Arc;

use glam::DVec3;

use crate::form::Form;
use crate::height_field::HeightField;
use crate::pose::Pose;

#[derive(Debug)]
pub(crate) enum Relief {
    /// A ball's centre is at most `secant` radii above the field when it touches.
    Heights {
        field: Arc<HeightField>,
        secant: f64,
    },
    /// Each face's normal and its distance along that, and the box around them.
    Faces {
        planes: Vec<(DVec3, f64)>,
        bounds: (DVec3, DVec3),
    },
    Cylinder {
        radius: f64,
        half_length: f64,
    },
}

/// Placed in the ground's frame.
#[derive(Clone, Debug)]
pub(crate) struct Scenery {
    pub relief: Arc<Relief>,
    pub pose: Pose,
}

impl Relief {
    /// `pose` is in the ground's frame. A face that lies on the ground holds nothing up, and near a
    /// ramp's toe it would be taken for the nearest.
    pub(super) fn of(form: &Form, pose: Pose) -> Option<Self> {
        Some(match *form {
            Form::HeightField(ref field) => {
                Self::Heights { field: field.clone(), secant: libm::hypot(1.0, field.steepest()) }
            }
            Form::Cylinder { radius, half_length } => Self::Cylinder { radius, half_length },
            Form::Mesh(ref hull) => {
                let plane = |[a, b, c]: [DVec3; 3]| {
                    let normal = (b - a).cross(c - a).try_normalize()?;
                    let is_buried =
                        (pose.orientation * normal).z < -0.999 && (pose * a).z.abs() < 1e-3;
                    (!is_buried).then_some((normal, normal.dot(a)))
                };
                let planes = hull.corners().filter_map(plane).collect();
                Self::Faces { planes, bounds: hull.bounds(|vertex| vertex) }
            }
            _ => return None,
        })
    }

    /// How far a point is above the nearest part of the surface, and that part's normal, if it is
    /// within `reach`. A solid's centre may lie that far beyond a field's rim too.
    pub(crate) fn near(&self, at: DVec3, reach: f64, is_centre: bool) -> Option<(f64, DVec3)> {
        let (distance, normal) = match *self {
            Self::Heights { ref field, secant } => {
                let inside =
                    at.truncate().clamp(-0.999_999 * field.half_size, 0.999_999 * field.half_size);
                let is_over = is_centre && inside.distance(at.truncate()) < reach;
                let (height, normal) =
                    field.surface(if is_over { inside } else { at.truncate() })?;
                let is_near = at.z - height < reach * secant && at.z > -field.base - reach;
                return is_near.then_some(((at.z - height) * normal.z, normal));
            }
            Self::Faces { ref planes, bounds: (low, high) } => {
                if at.distance_squared(at.clamp(low, high)) > reach * reach {
                    return None;
                }
                let beyond =
                    planes.iter().map(|&(normal, offset)| (normal.dot(at) - offset, normal));
                beyond.max_by(|a, b| a.0.total_cmp(&b.0))?
            }
            Self::Cylinder { radius, half_length } => {
                let side = (at.truncate().length() - radius, at.with_z(0.0).normalize_or(DVec3::X));
                let cap = (at.z.abs() - half_length, DVec3::Z * at.z.signum());
                if side.0 > cap.0 { side } else { cap }
            }
        };
        (distance < reach).then_some((distance, normal))
    }
}
