//! Our engine's drag, lift and added mass, as forces from outside: no other engine has them.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};
use sphyl_physics::{BoxDrag, Geometry, Pose, Shape, Water};

const CYLINDER_DRAG: f64 = 1.0;
const SPHERE_DRAG: f64 = 0.47;
/// A box's linear drag equals the quadratic law's at this speed, in m/s.
const LINEAR_DRAG_SPEED: f64 = 1.0;
/// Where the pressure is sampled along each side of a face, and the weights.
const SAMPLES: [(f64, f64); 3] = [(-0.75, 8.0 / 27.0), (0.0, 11.0 / 27.0), (0.75, 8.0 / 27.0)];

/// The rigid body that a solid belongs to.
pub(crate) struct Carrier {
    pub mass: f64,
    pub centre: DVec3,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Carrier {
    fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.centre)
    }
}

/// The water around one solid.
pub(crate) struct Immersion {
    geometry: Geometry,
    water: Water,
    added: Option<AddedMass>,
}

impl Immersion {
    pub(crate) fn new(shape: &Shape, water: &Water) -> Self {
        Self { geometry: shape.geometry, water: water.clone(), added: AddedMass::new(shape, water) }
    }

    pub(crate) fn halt(&mut self) {
        self.added.iter_mut().for_each(|added| added.impulse = None);
    }

    /// As [`drag`], with the added mass, for the next `dt` seconds.
    pub(crate) fn step(&mut self, pose: Pose, part: &Carrier, dt: f64) -> [DVec3; 2] {
        let [force, torque] = drag(self.geometry, pose, part, &self.water, dt);
        let added = self.added.as_mut().map_or([DVec3::ZERO; 2], |it| it.step(pose, part, dt));
        [force + added[0], torque + added[1]]
    }
}

/// The force on a solid at `pose`, and its torque about the part's centre of mass.
///
/// The force is explicit, so it is capped at what would stop the part within `dt`.
fn drag(geometry: Geometry, pose: Pose, part: &Carrier, water: &Water, dt: f64) -> [DVec3; 2] {
    let (core, radius) = geometry.core_and_radius();
    let axes = DMat3::from_quat(pose.orientation);
    let velocity = axes.transpose() * part.velocity_at(pose.position);
    let spin = axes.transpose() * part.spin;

    let spread = core * core / 3.0;
    let areas = DVec3::new(core.y * core.z, core.x * core.z, core.x * core.y) * 4.0;
    let quadratic = water.box_drag == BoxDrag::Quadratic && radius == 0.0;
    let (normal, slopes) = water.lift_slopes(core);
    // The force per speed that is the same all over a face.
    let faces = areas * normal * (slopes * velocity).length()
        + if quadratic {
            (areas.element_sum() - areas) * (2.0 * Water::SKIN_FRICTION * velocity.length())
        } else {
            areas * LINEAR_DRAG_SPEED
        };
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
    for axis in (0..3).filter(|_| quadratic) {
        let [normal, one, other] = [0, 1, 2].map(|next| DVec3::AXES[(axis + next) % 3]);
        for ((s, a), (t, b)) in SAMPLES.into_iter().flat_map(|s| SAMPLES.map(|t| (s, t))) {
            let point = (one * s + other * t) * core;
            let flow = (velocity + spin.cross(point)) * normal;
            let coefficient = Water::FACE_DRAG * areas[axis] * a * b * flow.length();
            force -= coefficient * flow;
            torque -= point.cross(coefficient * flow);
            resistance += coefficient;
        }
    }
    let scale = (0.5 * water.density).min(part.mass / (resistance * dt));
    let force = axes * force * scale;
    [force, axes * torque * scale + (pose.position - part.centre).cross(force)]
}

/// The water that one solid carries along.
///
/// No other engine has a mass that depends on direction, and an explicit force of −mass × acceleration
/// blows up once the water outweighs the solid. So in each step the two collide without a bounce,
/// along and about each axis. That keeps their impulse, and the water lags by a few steps.
struct AddedMass {
    /// Each pair is linear, then angular.
    added: [DVec3; 2],
    /// The water's share of the difference in velocity that a collision takes up.
    shares: [DVec3; 2],
    impulse: Option<[DVec3; 2]>,
}

impl AddedMass {
    fn new(shape: &Shape, water: &Water) -> Option<Self> {
        let (core, radius) = shape.geometry.core_and_radius();
        let (added, own) = (water.added_inertia(core, radius)?, shape.inertia());
        let own = [DVec3::splat(own.mass), own.moments];
        let shares = [0, 1].map(|kind| own[kind] / (own[kind] + added[kind] + 1e-30));
        Some(Self { added, shares, impulse: None })
    }

    /// As [`drag`], for the next `dt` seconds.
    fn step(&mut self, pose: Pose, part: &Carrier, dt: f64) -> [DVec3; 2] {
        let (turn, motion) = (pose.orientation, [part.velocity_at(pose.position), part.spin]);
        let scaled = |factors: DVec3, vector: DVec3| turn * (factors * (turn.conjugate() * vector));
        let carried = [0, 1].map(|kind| scaled(self.added[kind], motion[kind]));
        let impulse = self.impulse.get_or_insert(carried);
        let [force, torque] = [0, 1].map(|kind| {
            let taken = scaled(self.shares[kind], carried[kind] - impulse[kind]);
            impulse[kind] += taken;
            -taken / dt
        });
        let arm = pose.position - part.centre;
        [force, torque - motion[0].cross(impulse[0]) + arm.cross(force)]
    }
}
