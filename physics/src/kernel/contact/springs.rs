//! The springs that close loops.
//!
//! A spring is a contact between solids that pulls as well as pushes, in every direction, so it is
//! solved with them. Its impulse is −h (k x + c v), for the gap x and the velocity v that the
//! velocity update produces. It acts on both links at the middle of the gap, and so adds no net
//! torque.

use super::parts::PartContact;
use crate::kernel::Kernel;
use crate::math::{Mask, Mat3, Real, Vec3, lanes_of};
use crate::model::LoopSpring;

impl<R: Real> Kernel<R> {
    /// Adds each spring to this step's contacts. Lanes share one if it ties the same two slots.
    #[inline(always)]
    pub(in crate::kernel) fn add_springs(&mut self) {
        let running = self.shared.running.bits();
        let bodies = self.bodies.iter().flatten();
        for index in 0..bodies.map(|body| body.model.0.springs.len()).max().unwrap_or(0) {
            let mut left = running;
            while left != 0 {
                let mut lanes = SpringLanes::default();
                for lane in lanes_of(left) {
                    let Some(body) = &self.bodies[lane] else { continue };
                    if let Some(spring) = body.model.0.springs.get(index) {
                        let slots = spring.segments.map(|segment| body.slots[segment]);
                        if lanes.lanes != 0 && slots != lanes.slots {
                            continue;
                        }
                        lanes.include(lane, slots, spring);
                    }
                    left &= !(1 << lane);
                }
                if lanes.lanes != 0 {
                    self.contacts.push(self.spring_contact(&lanes));
                }
            }
        }
    }

    #[inline(always)]
    fn spring_contact(&self, spring: &SpringLanes<R>) -> PartContact<R> {
        let &SpringLanes { lanes, slots, ends, stiffness, damping } = spring;
        let (a, b) = (&self.slots[slots[0]], &self.slots[slots[1]]);
        let (tree_a, tree_b) = (&self.trees[a.topology.tree], &self.trees[b.topology.tree]);
        let between_anchors = (tree_a.position - tree_b.position)
            + (tree_a.position_residue - tree_b.position_residue)
            + (a.frame.anchor - b.frame.anchor);
        let (end_a, end_b) = (a.frame.axes.apply(ends[0]), b.frame.axes.apply(ends[1]));
        let gap = between_anchors + end_a - end_b;
        let arms = [end_a.minus(gap, R::splat(0.5)), end_b.plus(gap, R::splat(0.5))];
        let velocity = a.surface_velocity(arms[0], arms[0]) - b.surface_velocity(arms[1], arms[1]);

        // With c = k h this is backward Euler, which is stable however stiff the spring.
        let step = self.shared.step;
        let damping = damping.max(stiffness * step);
        PartContact {
            slots,
            lanes,
            active: lanes,
            is_spring: true,
            arms,
            axes: Mat3::identity(),
            slip: velocity.plus(gap, stiffness / damping),
            // The solve starts from the impulse at rest, so a spring keeps no state.
            impulse: gap * -(stiffness * step),
            compliance: R::one() / (damping * step),
            ..PartContact::default()
        }
    }
}

#[derive(Default)]
struct SpringLanes<R: Real> {
    lanes: u32,
    slots: [usize; 2],
    ends: [Vec3<R>; 2],
    stiffness: R,
    damping: R,
}

impl<R: Real> SpringLanes<R> {
    fn include(&mut self, lane: usize, slots: [usize; 2], spring: &LoopSpring) {
        (self.lanes, self.slots) = (self.lanes | 1 << lane, slots);
        self.ends[0].set(lane, spring.ends[0]);
        self.ends[1].set(lane, spring.ends[1]);
        self.stiffness.set(lane, spring.stiffness);
        self.damping.set(lane, spring.damping);
    }
}
