//! Added mass: the water that a solid sets moving.
//!
//! Its impulse is state, and in each step the solid receives exactly what that impulse loses. So
//! the body's momentum plus the water's impulse changes only by drag and other outside forces, and
//! Kirchhoff's equations follow.
//!
//! The new velocities belong to the end of the step, so the impulse is that of the pose there. With
//! the pose of the velocity update, half a step earlier, a tumbling plate would gain energy.

use glam::DVec3;

use crate::kernel::slot::{Slot, TreeLanes};
use crate::kernel::{Kernel, Shared};
use crate::math::{Force, Mask, Motion, Quat, Real, SpatialInertia, Vec3, vectorized};
use crate::state::WaterState;

#[derive(Clone, Copy, Default)]
pub(in crate::kernel) struct AddedMass<R: Real> {
    /// Those that have any.
    pub(super) lanes: u32,
    /// Along and about the solid's axes.
    masses: Vec3<R>,
    moments: Vec3<R>,
    /// After the last step, about where the tree's position then was.
    impulse: Force<R>,

    /// About the anchor, the impulse goes from `before` to `after` + `inertia` × the change of
    /// velocity.
    before: Force<R>,
    after: Force<R>,
    inertia: SpatialInertia<R>,
}

impl<R: Real> AddedMass<R> {
    pub(super) fn set(&mut self, lane: usize, added: Option<[DVec3; 2]>) {
        if added.is_some() || self.lanes >> lane & 1 == 1 {
            self.lanes = self.lanes & !(1 << lane) | u32::from(added.is_some()) << lane;
            let [masses, moments] = added.unwrap_or_default();
            self.masses.set(lane, masses);
            self.moments.set(lane, moments);
            self.restore(lane, &WaterState::default());
        }
    }

    pub(in crate::kernel) fn state(&self, lane: usize, segment: usize) -> Option<WaterState> {
        (self.lanes >> lane & 1 == 1).then(|| WaterState {
            segment,
            impulse: self.impulse.force.get(lane),
            moment: self.impulse.torque.get(lane),
        })
    }

    pub(in crate::kernel) fn restore(&mut self, lane: usize, state: &WaterState) {
        if self.lanes >> lane & 1 == 1 {
            self.impulse.force.set(lane, state.impulse);
            self.impulse.torque.set(lane, state.moment);
        }
    }

    /// Adds its part to a drag of `impulse` − `share` × `inertia` × the change of velocity.
    #[inline(always)]
    pub(super) fn add_to(&self, impulse: &mut Force<R>, inertia: &mut SpatialInertia<R>, share: R) {
        *impulse += self.before - self.after;
        *inertia = inertia.plus(self.inertia, R::one() / share);
    }
}

impl<R: Real> Slot<R> {
    /// The water's impulse about the anchor, `time` after the segment has this motion.
    #[inline(always)]
    fn water_impulse(&self, motion: &Motion<R>, tree: &TreeLanes<R>, time: R) -> Force<R> {
        let Self { frame, bias, .. } = self;
        let AddedMass { masses, moments, .. } = self.drag.added_mass;
        let velocity =
            motion.at(frame.arm).plus(bias.centre_acceleration - tree.mean_acceleration, time);
        let spin = motion.angular.plus(bias.acceleration.angular, time);
        let axes = (Quat::small_turn(spin * time) * frame.orientation).normalized().matrix();
        let torque = axes.rotate_diagonal(moments).apply(spin);
        let force = axes.rotate_diagonal(masses).apply(velocity);
        Force { torque, force }.seen_from(frame.arm.plus(velocity, time))
    }

    /// Linearises the new impulse about no change of velocity, or about the last pass's.
    #[inline(never)]
    pub(super) fn find_added_mass(&mut self, tree: &TreeLanes<R>, shared: &Shared<R>, again: bool) {
        vectorized!({
            let (frame, half_step) = (&self.frame, shared.step.times(0.5));
            let motion = Motion { linear: frame.velocity.linear + tree.velocity, ..frame.velocity };
            let lanes = R::Mask::from_bits(self.drag.added_mass.lanes);
            let change = self.solve.change.only(if again { lanes } else { R::Mask::default() });
            let ahead = self.water_impulse(&(motion + change), tree, half_step);
            if !again {
                let travel = tree.velocity * (shared.lag + half_step);
                let mut before = self.drag.added_mass.impulse.seen_from(-(frame.anchor + travel));
                // A state that has had no step has its water moving with it.
                let is_new = lanes & !shared.lag.gt(R::zero());
                if is_new.any() {
                    before.update(is_new, self.water_impulse(&motion, tree, -half_step));
                }
                let added = &mut self.drag.added_mass;
                added.before = before.only(lanes);
                added.inertia = SpatialInertia {
                    angular: frame.axes.rotate_diagonal(added.moments),
                    linear: frame.axes.rotate_diagonal(added.masses),
                    ..SpatialInertia::default()
                };
                added.inertia.shift(frame.arm);
            }
            let added = &mut self.drag.added_mass;
            added.after = ahead - added.inertia.apply(&change);
        });
    }
}

impl<R: Real> Kernel<R> {
    #[inline(never)]
    pub(in crate::kernel) fn commit_added_mass(&mut self) {
        vectorized!(for Slot { drag, solve, frame, .. } in &mut self.slots {
            let added = &mut drag.added_mass;
            if added.lanes != 0 {
                added.impulse =
                    (added.after + added.inertia.apply(&solve.change)).seen_from(frame.anchor);
            }
        });
    }
}
