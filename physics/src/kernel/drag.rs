//! Drag in still water.
//!
//! The sideways force is sampled at two Gauss points on the solid's long axis, which is exact for
//! a box, and for a capsule that does not turn about a point within itself.

use std::f64::consts::PI;

use super::slot::Slot;
use crate::math::{Force, Mat3, Motion, Real, SpatialInertia, Vec3};
use crate::model::SolidSpec;

/// Drag coefficients of a cylinder across the flow, and of a sphere, which a capsule's ends make.
const CYLINDER_DRAG: f64 = 1.0;
const SPHERE_DRAG: f64 = 0.47;
/// A box's linear drag equals the quadratic law's (with a coefficient of 1) at this speed, in m/s.
const LINEAR_DRAG_SPEED: f64 = 1.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Drag<R: Real> {
    /// Times the step: force per speed² at one Gauss point, and on the rounded ends.
    across: R,
    ends: R,
    /// Times the step: force per speed along each axis, and torque per spin that the Gauss points
    /// miss.
    faces: Vec3<R>,
    face_moments: Vec3<R>,
    /// From the centre to a Gauss point.
    gauss_offset: R,
    link_mass: R,

    /// The drag is `impulse` − `inertia` × the change of velocity, about the anchor.
    pub impulse: Force<R>,
    pub inertia: SpatialInertia<R>,
}

impl<R: Real> Drag<R> {
    pub(super) fn set(
        &mut self,
        lane: usize,
        solid: &SolidSpec,
        link_mass: f64,
        density: f64,
        step: f64,
    ) {
        let scale = if solid.moves { 0.5 * density * step } else { 0.0 };
        let (core, radius) = (solid.core, solid.radius);
        let faces = glam::DVec3::new(core.y * core.z, core.x * core.z, core.x * core.y)
            * (4.0 * scale * LINEAR_DRAG_SPEED);
        let spread = core * core / 3.0;
        let moments =
            [faces.y * spread.z + faces.z * spread.y, faces.x * spread.z, faces.x * spread.y];
        self.across.set(lane, scale * CYLINDER_DRAG * 2.0 * radius * core.x);
        self.ends.set(lane, scale * SPHERE_DRAG * PI * radius * radius);
        self.faces.set(lane, faces);
        self.face_moments.set(lane, moments.into());
        self.link_mass.set(lane, link_mass);
        self.gauss_offset.set(lane, spread.x.sqrt());
    }

    #[inline(always)]
    pub(super) fn delivered(&self, change: &Motion<R>) -> Force<R> {
        self.impulse - self.inertia.apply(change)
    }
}

impl<R: Real> Slot<R> {
    /// Takes the coefficients from the speeds before the velocity update, or half-way through the
    /// last pass.
    #[inline(always)]
    pub(super) fn find_drag(&mut self, tree_velocity: Vec3<R>, half_way: bool) {
        let Self { frame, drag, .. } = self;
        let before = Motion { linear: frame.velocity.linear + tree_velocity, ..frame.velocity };
        let motion = if half_way { before + self.solve.change * R::splat(0.5) } else { before };
        let to_local = frame.axes.transpose();
        let (velocity, spin) =
            (to_local.apply(motion.at(frame.arm)), to_local.apply(motion.angular));

        let (swing_y, swing_z) = (spin.z * drag.gauss_offset, -(spin.y * drag.gauss_offset));
        let (front_y, front_z) = (velocity.y + swing_y, velocity.z + swing_z);
        let (back_y, back_z) = (velocity.y - swing_y, velocity.z - swing_z);
        let front = drag.across * (front_y * front_y + front_z * front_z).sqrt();
        let back = drag.across * (back_y * back_y + back_z * back_z).sqrt();
        let ends = drag.ends * velocity.length_squared().sqrt();

        let sides = front + back + ends;
        let linear = drag.faces + Vec3::new(ends, sides, sides);
        let lever = drag.gauss_offset * drag.gauss_offset;
        let angular = drag.face_moments + Vec3::new(R::zero(), linear.z * lever, linear.y * lever);
        let asymmetry =
            Mat3::outer(frame.axes.z * ((front - back) * drag.gauss_offset), frame.axes.y);
        let mut resistance = SpatialInertia {
            angular: frame.axes.rotate_diagonal(angular),
            coupling: asymmetry - asymmetry.transpose(),
            linear: frame.axes.rotate_diagonal(linear),
        };
        resistance.shift(frame.arm);

        // Drag acts on the velocity half-way through the velocity update; later, if it is stiff for
        // the mass.
        let load = linear.y.max(linear.z);
        let share = R::splat(0.5) + load.times(0.5) / (load + drag.link_mass.times(6.0)).nonzero();
        drag.impulse = -resistance.apply(&before);
        drag.inertia = resistance * share;
    }
}
