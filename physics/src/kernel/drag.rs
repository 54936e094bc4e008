//! Drag in still water.
//!
//! The sideways force is sampled at two Gauss points on the solid's long axis, which is exact for
//! the linear law, and for a capsule that does not turn about a point within itself.

mod added_mass;
mod plate;

use std::f64::consts::PI;

use self::added_mass::AddedMass;
use self::plate::Plate;
use super::Kernel;
use super::slot::Slot;
use crate::math::{Force, Mat3, Motion, Real, SpatialInertia, Sym3, Vec3, end_phase, vectorized};
use crate::model::SolidSpec;
use crate::water::{BoxDrag, Water};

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

    /// The resistance in the solid's axes: to its velocity, to its spin, and between the two.
    linear: Vec3<R>,
    angular: Vec3<R>,
    asymmetry: R,

    /// The drag is `impulse` − `share` × `inertia` × the change of velocity, about the anchor.
    pub impulse: Force<R>,
    pub inertia: SpatialInertia<R>,
    pub share: R,
    plate: Plate<R>,
    pub added_mass: AddedMass<R>,
}

impl<R: Real> Drag<R> {
    pub(super) fn set(
        &mut self,
        lane: usize,
        solid: &SolidSpec,
        link_mass: f64,
        water: &Water,
        step: f64,
    ) {
        let scale = if solid.moves { 0.5 * water.density * step } else { 0.0 };
        let (core, radius) = (solid.core, solid.radius);
        let speed = if water.box_drag == BoxDrag::Linear { LINEAR_DRAG_SPEED } else { 0.0 };
        let faces = glam::DVec3::new(core.y * core.z, core.x * core.z, core.x * core.y)
            * (4.0 * scale * speed);
        let spread = core * core / 3.0;
        let moments =
            [faces.y * spread.z + faces.z * spread.y, faces.x * spread.z, faces.x * spread.y];
        self.across.set(lane, scale * CYLINDER_DRAG * 2.0 * radius * core.x);
        self.ends.set(lane, scale * SPHERE_DRAG * PI * radius * radius);
        self.faces.set(lane, faces);
        self.face_moments.set(lane, moments.into());
        self.link_mass.set(lane, link_mass);
        self.gauss_offset.set(lane, spread.x.sqrt());
        self.plate.set(lane, core, water, scale);
        self.added_mass.set(lane, water.added_inertia(core, radius).filter(|_| solid.moves));
    }

    #[inline(always)]
    pub(super) fn delivered(&self, change: &Motion<R>) -> Force<R> {
        self.impulse.minus(self.inertia.apply(change), self.share)
    }
}

impl<R: Real> Kernel<R> {
    pub(super) fn find_drag_coefficients(&mut self, half_way: bool) {
        if self.any_water {
            vectorized!(for tree in &self.trees {
                for slot in &mut self.slots[tree.slots.clone()] {
                    slot.find_drag_coefficients(tree.velocity, half_way);
                    if slot.drag.added_mass.lanes != 0 {
                        slot.find_added_mass(tree, &self.shared, half_way);
                    }
                }
            });
        }
    }
}

impl<R: Real> Slot<R> {
    /// Takes the coefficients from the speeds before the velocity update, or half-way through the
    /// last pass.
    #[inline(always)]
    fn find_drag_coefficients(&mut self, tree_velocity: Vec3<R>, half_way: bool) {
        let Self { frame, drag, .. } = self;
        let before = Motion { linear: frame.velocity.linear + tree_velocity, ..frame.velocity };
        let motion = if half_way { before.plus(self.solve.change, R::splat(0.5)) } else { before };
        let to_local = frame.axes.transpose();
        let velocity = to_local.apply(motion.at(frame.arm));
        let offset = drag.gauss_offset;
        let (swing_y, swing_z) =
            (frame.axes.z.dot(motion.angular), -frame.axes.y.dot(motion.angular));
        let (front_y, front_z) =
            (velocity.y.plus(swing_y, offset), velocity.z.plus(swing_z, offset));
        let (back_y, back_z) =
            (velocity.y.minus(swing_y, offset), velocity.z.minus(swing_z, offset));
        let front = drag.across * (front_y * front_y).plus(front_z, front_z).sqrt();
        let back = drag.across * (back_y * back_y).plus(back_z, back_z).sqrt();
        let ends = drag.ends * velocity.length_squared().sqrt();

        let sides = front + back + ends;
        let linear = drag.faces + Vec3::new(ends, sides, sides);
        let (lever, moments) = (offset * offset, drag.face_moments);
        let (about_y, about_z) = (moments.y.plus(linear.z, lever), moments.z.plus(linear.y, lever));
        (drag.linear, drag.angular) = (linear, Vec3::new(moments.x, about_y, about_z));
        drag.asymmetry = (front - back) * offset;
        if drag.plate.lanes != 0 {
            end_phase();
            drag.linear += drag.plate.find_coefficients(velocity, to_local.apply(motion.angular));
        }
    }

    /// Makes the coefficients an impulse and an added inertia.
    #[inline(always)]
    pub(super) fn find_drag(&mut self, tree_velocity: Vec3<R>) {
        let Self { frame, drag, topology, .. } = self;
        // Drag acts on the velocity half-way through the update; later, if it is stiff for the
        // mass.
        let load = drag.linear.y.max(drag.linear.z);
        let late = load / load.plus(drag.link_mass, R::splat(6.0)).nonzero();
        drag.share = R::splat(0.5).plus(late, R::splat(0.5));
        let (linear, angular, asymmetry) = (drag.linear, drag.angular, drag.asymmetry);
        drag.inertia.linear = in_world(&frame.axes, linear, topology.any_box);
        drag.inertia.angular = in_world(&frame.axes, angular, topology.any_box);
        drag.inertia.coupling = Mat3::skew(frame.axes.x * asymmetry);
        end_phase();
        if drag.plate.lanes != 0 {
            drag.plate.add_to(&mut drag.inertia, &frame.axes);
            end_phase();
        }
        drag.inertia.shift(frame.arm);
        end_phase();
        let before = Motion { linear: frame.velocity.linear + tree_velocity, ..frame.velocity };
        drag.impulse = drag.inertia.apply(&-before);
        if drag.added_mass.lanes != 0 {
            end_phase();
            drag.added_mass.add_to(&mut drag.impulse, &mut drag.inertia, drag.share);
        }
    }
}

/// R diag(d) Rᵀ = d_z 1 + (d_x − d_z) x xᵀ + (d_y − d_z) y yᵀ. Only a box has the last term.
#[inline(always)]
fn in_world<R: Real>(axes: &Mat3<R>, d: Vec3<R>, any_box: bool) -> Sym3<R> {
    let round = Sym3 { xx: d.z, yy: d.z, zz: d.z, ..Sym3::default() };
    let round = round.plus_outer(axes.x * (d.x - d.z), axes.x);
    if any_box { round.plus_outer(axes.y * (d.y - d.z), axes.y) } else { round }
}
