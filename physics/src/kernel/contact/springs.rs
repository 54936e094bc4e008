//! The springs that close loops.
//!
//! A spring is a contact between solids that pulls as well as pushes, in every direction, so it is
//! solved with them. Its impulse is −h (k x + c v), for the gap x and the velocity v that the
//! velocity update produces. It acts on both links at the middle of the gap, and so adds no net
//! torque.

use glam::DVec3;

use super::parts::{Law, PartContact};
use crate::kernel::{Kernel, lanes_of};
use crate::math::{Mask, Real};
use crate::state::FrictionAnchor;

impl<R: Real> Kernel<R> {
    /// Adds each spring to this step's contacts.
    pub(in crate::kernel) fn add_springs(&mut self) {
        for lane in lanes_of(self.shared.running.bits()) {
            let Some(body) = &mut self.bodies[lane] else { continue };
            let step = self.shared.step.get(lane);
            for spring in &body.model.0.springs {
                let slots = spring.segments.map(|segment| body.slots[segment]);
                let [a, b] = slots.map(|slot| &self.slots[slot]);
                let [tree_a, tree_b] = [a, b].map(|slot| &self.trees[slot.topology.tree]);
                let between_anchors = (tree_a.position.get(lane) - tree_b.position.get(lane))
                    + (tree_a.position_residue.get(lane) - tree_b.position_residue.get(lane))
                    + (a.frame.anchor.get(lane) - b.frame.anchor.get(lane));
                let end_a = a.frame.axes.get(lane) * spring.ends[0];
                let end_b = b.frame.axes.get(lane) * spring.ends[1];
                let gap = between_anchors + end_a - end_b;
                let arms = [end_a - gap / 2.0, end_b + gap / 2.0];
                let velocity = a.surface_velocity(lane, arms[0], DVec3::ZERO)
                    - b.surface_velocity(lane, arms[1], DVec3::ZERO);

                // With c = k h this is backward Euler, which is stable however stiff the spring.
                let damping = spring.damping.max(spring.stiffness * step);
                body.contacts.push(PartContact {
                    cached: FrictionAnchor {
                        segments: spring.segments,
                        arm: arms[0],
                        normal: DVec3::Z,
                        // The solve starts from the impulse at rest, so a spring keeps no state.
                        impulse: gap * (-spring.stiffness * step),
                        anchor: DVec3::ZERO,
                    },
                    slots,
                    arms,
                    law: Law::Spring,
                    damping: damping * step,
                    slip: velocity + gap * (spring.stiffness / damping),
                    active: true,
                });
            }
        }
    }
}
