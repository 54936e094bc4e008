//! Finds the contacts between solids, and keeps their friction anchors from step to step.

use glam::DVec3;

use super::slot::{Slot, TreeLanes};
use super::{CONTACT_TIME, Faults, GROUND_STIFFNESS, Kernel, Pair, lanes_of};
use crate::collide::{Manifold, Solid};
use crate::math::{Mask, Real};
use crate::state::Grip;

/// Per kilogram of the whole body. Motors press parts together far harder than weight does.
const PART_STIFFNESS: f64 = 10.0 * GROUND_STIFFNESS;
/// A contact is left out of a kick that would have to change its speed by more than this, in m/s,
/// to close it.
const OUT_OF_REACH: f64 = 1.5;
/// Solids that overlap come apart no faster than this, in m/s.
const RECOVERY: f64 = 1.0;
/// A contact that was left out of a pass may close by this many metres more than its gap.
const TOLERANCE: f64 = 5e-4;
/// A contact carries on the last step's if it is within this many metres of it.
const SAME_PLACE: f64 = 0.05;

/// Which impulses a [`PartContact`] can give.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Law {
    /// A push, and friction within the cone of this coefficient.
    Coulomb(f64),
    /// Any.
    Spring,
}

/// A place where two segments touch, or may before the next kick. Its law is the ground's.
#[derive(Clone, Copy)]
pub(super) struct PartContact {
    pub grip: Grip,
    pub slots: [usize; 2],
    /// From each segment's anchor.
    pub arms: [DVec3; 2],
    pub law: Law,
    /// Times the step.
    pub damping: f64,
    /// The first segment's velocity against the second, less that at which the springs would
    /// leave it alone, if the kick changed nothing.
    pub slip: DVec3,
    /// Whether it is part of the solve.
    pub active: bool,
}

/// The damping of a contact between solids times the step, and its stiffness over its damping.
fn damping_and_rate(mass: f64, step: f64) -> (f64, f64) {
    let time = CONTACT_TIME.max(step);
    (PART_STIFFNESS * mass * time * step, 1.0 / time)
}

impl<R: Real> Kernel<R> {
    #[inline(always)]
    pub(super) fn find_part_contacts(&mut self) {
        for occupant in self.occupants.iter_mut().flatten() {
            occupant.contacts.clear();
        }
        if self.pairs.is_empty() {
            return;
        }
        self.sweep_solids();
        let (step, running) = (self.shared.step, self.shared.running.bits());
        let mut manifold = Manifold::default();
        for index in 0..self.pairs.len() {
            let pair = self.pairs[index];
            let (a, b) = (&self.slots[pair.later], &self.slots[pair.earlier]);
            let offset = b.sweep.centre - a.sweep.centre;
            let apart = a.sweep.radius + b.sweep.radius;
            if offset.length_squared().lt(apart * apart).bits() & pair.lanes == 0 {
                continue;
            }

            // The distance between the two cores' x axes, as in `collide::capsules`.
            let (u, v) = (a.frame.axes.x, b.frame.axes.x);
            let (a_reach, b_reach) = (a.build.core.x, b.build.core.x);
            let (cosine, along_a, along_b) = (u.dot(v), offset.dot(u), offset.dot(v));
            let s = (along_a - cosine * along_b) / (R::one() - cosine * cosine).max(R::splat(1e-6));
            let t = (s.clamp(-a_reach, a_reach) * cosine - along_b).clamp(-b_reach, b_reach);
            let s = (t * cosine + along_a).clamp(-a_reach, a_reach);
            let distance_squared = (offset + v * t - u * s).length_squared();

            let closing = (a.sweep.velocity - b.sweep.velocity).length_squared().sqrt();
            let margin = closing * step + a.sweep.swing + b.sweep.swing;
            let reach = a.build.bounding_radius + b.build.bounding_radius + margin;
            let near = distance_squared.lt(reach * reach).bits() & pair.lanes & running;
            for lane in lanes_of(near) {
                self.add_part_contacts(lane, pair, margin.get(lane), &mut manifold);
            }
        }
    }

    #[inline(always)]
    fn sweep_solids(&mut self) {
        let step = self.shared.step;
        let (origin, residue) = (self.trees[0].position, self.trees[0].position_residue);
        for tree in &self.trees {
            let position = (tree.position - origin) + (tree.position_residue - residue);
            for slot in &mut self.slots[tree.slots.clone()] {
                if slot.wiring.any_pair {
                    let Slot { frame, bias, build, sweep, .. } = slot;
                    sweep.centre = position + frame.anchor + frame.arm;
                    sweep.velocity = bias.drift.at(frame.arm);
                    let turning = (bias.spin.length_squared() * build.core.length_squared()).sqrt();
                    sweep.swing = (turning + R::splat(OUT_OF_REACH / 2.0)) * step;
                    let travel = sweep.swing.plus(sweep.velocity.length_squared().sqrt(), step);
                    // The extra covers rounding, so that no pair that is near is passed over.
                    sweep.radius = (build.core.x + build.bounding_radius + travel).times(1.01);
                }
            }
        }
    }

    #[inline(always)]
    fn add_part_contacts(&mut self, lane: usize, pair: Pair, margin: f64, manifold: &mut Manifold) {
        let Some(occupant) = &mut self.occupants[lane] else { return };
        let slots = [pair.later, pair.earlier];
        let (a, b) = (&self.slots[pair.later], &self.slots[pair.earlier]);
        let solids = [a.solid(lane), b.solid(lane)];
        let touches = manifold.find(&solids[0], &solids[1], margin);
        if touches.is_empty() {
            return;
        }

        let model = &occupant.model.0;
        let segments = slots.map(|slot| {
            let tree = self.slots[slot].wiring.tree;
            slot - self.trees[tree].slots.start + model.trees[tree].segments.start
        });
        let [friction_a, friction_b] =
            segments.map(|s| model.segments[s].solid.map_or(0.0, |solid| solid.friction));
        let friction =
            if self.shared.friction_on.get(lane) { friction_a.max(friction_b) } else { 0.0 };
        let step = self.shared.step.get(lane);
        let (damping, recovery_rate) = damping_and_rate(model.mass, step);
        let anchors =
            [solids[0].centre - a.frame.arm.get(lane), solids[1].centre - b.frame.arm.get(lane)];
        // Turning solids close a gap sooner than their speeds say, so they may only close part of it.
        let turning =
            a.bias.spin.get(lane).length_squared() + b.bias.spin.get(lane).length_squared();
        let caution = 1.0 / (1.0 + turning * step * step);
        for touch in touches {
            occupant.max_self_penetration = occupant.max_self_penetration.max(touch.depth);
            let (normal, arms) = (touch.normal, anchors.map(|anchor| touch.position - anchor));
            let (yielding, stiffening) =
                super::ground::yielding(touch.depth, recovery_rate, caution / step, RECOVERY);
            let slip = a.drift_at(lane, arms[0], normal * solids[0].radius)
                - b.drift_at(lane, arms[1], -normal * solids[1].radius)
                - normal * yielding;
            if slip.dot(normal) > OUT_OF_REACH {
                continue;
            } else if occupant.contacts.len() == occupant.most_contacts {
                occupant.dropped_contacts += 1;
                continue;
            }

            let mut grip =
                Grip { segments, arm: arms[0], normal, impulse: DVec3::ZERO, anchor: DVec3::ZERO };
            let distance = |old: &Grip| old.arm.distance_squared(arms[0]);
            let earlier = occupant.grips.iter_mut().filter(|old| old.segments == segments);
            let earlier = earlier.min_by(|p, q| distance(p).total_cmp(&distance(q)));
            if let Some(old) = earlier.filter(|old| distance(old) < SAME_PLACE * SAME_PLACE) {
                // Taken, so that no second contact inherits them too.
                grip.impulse = std::mem::take(&mut old.impulse);
                grip.anchor = std::mem::take(&mut old.anchor).reject_from_normalized(normal);
            }
            let active = grip.impulse != DVec3::ZERO || slip.dot(normal) < 0.0;
            occupant.contacts.push(PartContact {
                grip,
                slots,
                arms,
                law: Law::Coulomb(friction),
                damping: damping * stiffening,
                slip: slip - grip.anchor,
                active,
            });
        }
    }

    /// Brings into the solve each contact that the last pass closed.
    #[inline(always)]
    pub(super) fn review_part_contacts(&mut self, lanes: R::Mask, faults: &mut Faults<R>) {
        let mut missed = 0;
        for lane in lanes_of(lanes.bits()) {
            let Some(occupant) = &mut self.occupants[lane] else { continue };
            for contact in occupant.contacts.iter_mut().filter(|contact| !contact.active) {
                let change = |side: usize| {
                    let change = &self.slots[contact.slots[side]].solve.change;
                    change.linear.get(lane) + change.angular.get(lane).cross(contact.arms[side])
                };
                let opening = (contact.slip + change(0) - change(1)).dot(contact.grip.normal);
                contact.active = opening < 0.0;
                missed |= u32::from(opening * self.shared.step.get(lane) < -TOLERANCE) << lane;
            }
        }
        faults.inexact = faults.inexact | R::Mask::from_bits(missed);
    }

    #[inline(always)]
    pub(super) fn commit_part_contacts(&mut self, lane: usize) {
        let Some(occupant) = &mut self.occupants[lane] else { return };
        occupant.grips.clear();
        for contact in
            occupant.contacts.iter().filter(|contact| contact.grip.impulse != DVec3::ZERO)
        {
            let step = self.shared.step.get(lane);
            let (_, recovery_rate) = damping_and_rate(occupant.model.0.mass, step);
            let mut grip = contact.grip;
            let friction = grip.impulse.reject_from_normalized(grip.normal);
            grip.anchor += (friction / contact.damping - grip.anchor) * (recovery_rate * step);
            if contact.law != Law::Spring {
                occupant.grips.push(grip);
            }

            // Within one tree the two impulses cancel, and are left out so that they do so exactly.
            let [a, b] = contact.slots.map(|slot| &self.slots[slot]);
            if a.wiring.tree != b.wiring.tree {
                for (slot, arm, sign) in [(a, contact.arms[0], 1.0), (b, contact.arms[1], -1.0)] {
                    let point = slot.frame.anchor.get(lane) + arm;
                    self.trees[slot.wiring.tree].receive(lane, point, grip.impulse * sign);
                }
            }
        }
    }
}

impl<R: Real> Slot<R> {
    #[inline(always)]
    fn solid(&self, lane: usize) -> Solid {
        Solid {
            centre: self.sweep.centre.get(lane),
            axes: self.frame.axes.get(lane),
            core: self.build.core.get(lane),
            radius: self.build.radius.get(lane),
        }
    }

    /// The mean velocity of the surface at `arm` over the next drift. A round surface curves with
    /// its core, which lies `inward` of it.
    #[inline(always)]
    pub(super) fn drift_at(&self, lane: usize, arm: DVec3, inward: DVec3) -> DVec3 {
        let (drift, spin) = (&self.bias.drift, self.bias.spin.get(lane));
        drift.linear.get(lane)
            + drift.angular.get(lane).cross(arm)
            + spin.cross(spin.cross(arm + inward)) * self.bias.curve_time.get(lane)
    }
}

impl<R: Real> TreeLanes<R> {
    fn receive(&mut self, lane: usize, point: DVec3, impulse: DVec3) {
        if self.floating.get(lane) {
            self.momentum.set(lane, self.momentum.get(lane) + impulse);
            self.angular_momentum.set(lane, self.angular_momentum.get(lane) + point.cross(impulse));
        }
    }
}
