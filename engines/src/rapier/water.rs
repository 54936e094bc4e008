//! Our engine's drag law, as a force from outside: Rapier has no water.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};
use sphyl_physics::{Geometry, Pose};

use super::parts::Part;

const CYLINDER_DRAG: f64 = 1.0;
const SPHERE_DRAG: f64 = 0.47;
/// A box's linear drag equals the quadratic law's at this speed, in m/s.
const LINEAR_DRAG_SPEED: f64 = 1.0;

/// The force on a solid at `pose`, and its torque about the part's centre of mass.
///
/// The force is explicit, so it is capped at what would stop the part within `dt`.
pub(super) fn drag(
    geometry: Geometry,
    pose: Pose,
    part: &Part,
    density: f64,
    dt: f64,
) -> [DVec3; 2] {
    let (core, radius) = geometry.core_and_radius();
    let axes = DMat3::from_quat(pose.orientation);
    let velocity = axes.transpose() * part.velocity_at(pose.position);
    let spin = axes.transpose() * part.spin;

    let spread = core * core / 3.0;
    let faces =
        DVec3::new(core.y * core.z, core.x * core.z, core.x * core.y) * (4.0 * LINEAR_DRAG_SPEED);
    let face_moments =
        DVec3::new(faces.y * spread.z + faces.z * spread.y, faces.x * spread.z, faces.x * spread.y);
    let ends = SPHERE_DRAG * PI * radius * radius * velocity.length();
    let (mut force, mut torque, mut resistance) = (DVec3::ZERO, -face_moments * spin, 0.0);
    // Two Gauss points on the x axis.
    for station in [-1.0, 1.0].map(|side| DVec3::X * (side * spread.x.sqrt())) {
        let flow = velocity + spin.cross(station);
        let across = CYLINDER_DRAG * 2.0 * radius * core.x * flow.with_x(0.0).length();
        let coefficients = (faces + ends) / 2.0 + DVec3::new(0.0, across, across);
        force -= coefficients * flow;
        torque -= station.cross(coefficients * flow);
        resistance += coefficients.max_element();
    }
    let scale = (0.5 * density).min(part.mass / (resistance * dt));
    let force = axes * force * scale;
    [force, axes * torque * scale + (pose.position - part.pose.position).cross(force)]
}
