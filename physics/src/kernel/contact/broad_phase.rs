//! The broad phase: bounding spheres, then bounding capsules, swept over the coming step.

use super::parts::SPECULATIVE_SPEED;
use crate::collide::nearest_on_lines;
use crate::kernel::slot::Slot;
use crate::math::{Mask, Real, Vec3};

/// Where a solid is, from the first tree's position, and how far it can go in a step.
#[derive(Clone, Copy, Default)]
pub(in crate::kernel) struct SweptBounds<R: Real> {
    pub centre: Vec3<R>,
    /// Of a sphere about the centre that holds it for the step.
    pub radius: R,
    /// The capsule that holds it now.
    axis: Vec3<R>,
    half_length: R,
    capsule_radius: R,
    /// How far its turning, and a velocity update, can move its surface.
    swing: R,
    velocity: Vec3<R>,
}

impl<R: Real> SweptBounds<R> {
    /// `position` is the tree's, from the first tree's.
    #[inline(always)]
    pub(in crate::kernel) fn of(slot: &Slot<R>, position: Vec3<R>, step: R) -> Self {
        let Slot { frame, bias, constants, .. } = slot;
        let velocity = bias.mean_velocity.at(frame.arm);
        let turning = (bias.spin.length_squared() * constants.core.length_squared()).sqrt();
        let swing = (turning + R::splat(SPECULATIVE_SPEED / 2.0)) * step;
        let travel = swing.plus(velocity.length_squared().sqrt(), step);
        Self {
            centre: position + frame.anchor + frame.arm,
            // The extra covers rounding, so that no pair that is near is passed over.
            radius: (constants.core.x + constants.bounding_radius + travel).times(1.01),
            axis: frame.axes.x,
            half_length: constants.core.x,
            capsule_radius: constants.bounding_radius,
            swing,
            velocity,
        }
    }

    /// Of a solid at `arm` from the slot's anchor. No point of it that can touch is beyond `reach`,
    /// and its contacts act from `margin` away.
    #[inline(always)]
    pub(in crate::kernel) fn of_collider(
        slot: &Slot<R>,
        (position, arm, axis): (Vec3<R>, Vec3<R>, Vec3<R>),
        [half_length, capsule_radius, reach, margin]: [R; 4],
        step: R,
    ) -> Self {
        let velocity = slot.bias.mean_velocity.at(arm);
        let spin = slot.bias.spin.length_squared().sqrt();
        let swing = margin.plus(R::splat(SPECULATIVE_SPEED / 2.0).plus(spin, reach), step);
        let radius = (reach + swing).plus(velocity.length_squared().sqrt(), step).times(1.01);
        let centre = position + slot.frame.anchor + arm;
        Self { centre, radius, axis, half_length, capsule_radius, swing, velocity }
    }

    /// The lanes in which the spheres overlap.
    #[inline(always)]
    pub(in crate::kernel) fn spheres_overlap(&self, other: &Self) -> u32 {
        let apart = self.radius + other.radius;
        (other.centre - self.centre).length_squared().lt(apart * apart).bits()
    }

    /// The lanes in which the capsules may meet in this step, and the widest gap that could close.
    #[inline(always)]
    pub(in crate::kernel) fn capsules_overlap(&self, other: &Self, step: R) -> (u32, R) {
        let offset = other.centre - self.centre;
        let lines = ((self.axis, self.half_length), (other.axis, other.half_length));
        let (s, t) = nearest_on_lines(offset, lines.0, lines.1);
        let distance_squared = offset.plus(other.axis, t).minus(self.axis, s).length_squared();
        let closing = (self.velocity - other.velocity).length_squared().sqrt();
        let margin = (self.swing + other.swing).plus(closing, step);
        let reach = self.capsule_radius + other.capsule_radius + margin;
        (distance_squared.lt(reach * reach).bits(), margin)
    }
}
