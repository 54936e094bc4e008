//! Contacts between parts: the broad phase, and the warm start from the last step.

use glam::DVec3;

use super::CONTACT_TIME;
use crate::collide::{Manifold, Solid};
use crate::kernel::modes::Violations;
use crate::kernel::slot::{Slot, TreeLanes};
use crate::kernel::{Kernel, Pair, lanes_of};
use crate::math::{Mask, Real, Vec3};
use crate::model::GROUND_STIFFNESS;
use crate::state::FrictionAnchor;

/// Per kilogram of the whole body. Motors press parts together far harder than weight does.
const PART_STIFFNESS: f64 = 10.0 * GROUND_STIFFNESS;
/// A contact is left out of a velocity update that would have to change its speed by more than
/// this, in m/s, to close it.
const SPECULATIVE_SPEED: f64 = 1.5;
/// Solids that overlap come apart no faster than this, in m/s.
const MAX_DEPENETRATION_SPEED: f64 = 1.0;
/// A contact that was left out of a pass may close by this many metres more than its gap.
const TOLERANCE: f64 = 5e-4;
/// A contact carries on the last step's if it is within this many metres of it.
const WARM_START_DISTANCE: f64 = 0.05;

/// Which impulses a [`PartContact`] can give.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::kernel) enum Law {
    /// A push, and friction within the cone of this coefficient.
    Coulomb(f64),
    /// Any.
    Spring,
}

/// A place where two segments touch, or may before the next velocity update. Its law is the
/// ground's.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct PartContact {
    pub cached: FrictionAnchor,
    pub slots: [usize; 2],
    /// From each segment's anchor.
    pub arms: [DVec3; 2],
    pub law: Law,
    /// Times the step.
    pub damping: f64,
    /// The first segment's velocity against the second, less that at which the springs would
    /// leave it alone, if the velocity update changed nothing.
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
    pub(in crate::kernel) fn find_part_contacts(&mut self) {
        for body in self.bodies.iter_mut().flatten() {
            body.contacts.clear();
        }
        if self.pairs.is_empty() {
            return;
        }
        let (step, running) = (self.shared.step, self.shared.running.bits());
        let mut manifold = Manifold::default();
        for index in 0..self.pairs.len() {
            let pair = self.pairs[index];
            let (a, b) = (&self.slots[pair.later], &self.slots[pair.earlier]);
            let offset = b.bounds.centre - a.bounds.centre;
            let apart = a.bounds.radius + b.bounds.radius;
            if offset.length_squared().lt(apart * apart).bits() & pair.lanes == 0 {
                continue;
            }

            // The distance between the two cores' x axes, as in `collide::capsules`.
            let (u, v) = (a.frame.axes.x, b.frame.axes.x);
            let (a_reach, b_reach) = (a.constants.core.x, b.constants.core.x);
            let (cosine, along_a, along_b) = (u.dot(v), offset.dot(u), offset.dot(v));
            let s = (along_a - cosine * along_b) / (R::one() - cosine * cosine).max(R::splat(1e-6));
            let t = (s.clamp(-a_reach, a_reach) * cosine - along_b).clamp(-b_reach, b_reach);
            let s = (t * cosine + along_a).clamp(-a_reach, a_reach);
            let distance_squared = (offset + v * t - u * s).length_squared();

            let closing = (a.bounds.velocity - b.bounds.velocity).length_squared().sqrt();
            let margin = closing * step + a.bounds.swing + b.bounds.swing;
            let reach = a.constants.bounding_radius + b.constants.bounding_radius + margin;
            let near = distance_squared.lt(reach * reach).bits() & pair.lanes & running;
            for lane in lanes_of(near) {
                self.add_part_contacts(lane, pair, margin.get(lane), &mut manifold);
            }
        }
    }

    #[inline(always)]
    fn add_part_contacts(&mut self, lane: usize, pair: Pair, margin: f64, manifold: &mut Manifold) {
        let Some(body) = &mut self.bodies[lane] else { return };
        let slots = [pair.later, pair.earlier];
        let (a, b) = (&self.slots[pair.later], &self.slots[pair.earlier]);
        let solids = [a.solid(lane), b.solid(lane)];
        let points = manifold.find(&solids[0], &solids[1], margin);
        if points.is_empty() {
            return;
        }

        let model = &body.model.0;
        let segments = slots.map(|slot| {
            let tree = self.slots[slot].topology.tree;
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
        // Turning solids close a gap sooner than their speeds say, so they may only close part of
        // it.
        let turning =
            a.bias.spin.get(lane).length_squared() + b.bias.spin.get(lane).length_squared();
        let closing_share = 1.0 / (1.0 + turning * step * step);
        for point in points {
            body.max_self_penetration = body.max_self_penetration.max(point.depth);
            let (normal, arms) = (point.normal, anchors.map(|anchor| point.position - anchor));
            let (target_speed, stiffening) = super::ground::contact_target(
                point.depth,
                recovery_rate,
                closing_share / step,
                MAX_DEPENETRATION_SPEED,
            );
            let slip = a.surface_velocity(lane, arms[0], normal * solids[0].radius)
                - b.surface_velocity(lane, arms[1], -normal * solids[1].radius)
                - normal * target_speed;
            if slip.dot(normal) > SPECULATIVE_SPEED {
                continue;
            } else if body.contacts.len() == body.most_contacts {
                body.dropped_contacts += 1;
                continue;
            }

            let mut cached = FrictionAnchor {
                segments,
                arm: arms[0],
                normal,
                impulse: DVec3::ZERO,
                anchor: DVec3::ZERO,
            };
            let distance = |old: &FrictionAnchor| old.arm.distance_squared(arms[0]);
            let earlier = body.friction_anchors.iter_mut().filter(|old| old.segments == segments);
            let earlier = earlier.min_by(|p, q| distance(p).total_cmp(&distance(q)));
            if let Some(old) =
                earlier.filter(|old| distance(old) < WARM_START_DISTANCE * WARM_START_DISTANCE)
            {
                // Taken, so that no second contact inherits them too.
                cached.impulse = std::mem::take(&mut old.impulse);
                cached.anchor = std::mem::take(&mut old.anchor).reject_from_normalized(normal);
            }
            let active = cached.impulse != DVec3::ZERO || slip.dot(normal) < 0.0;
            body.contacts.push(PartContact {
                cached,
                slots,
                arms,
                law: Law::Coulomb(friction),
                damping: damping * stiffening,
                slip: slip - cached.anchor,
                active,
            });
        }
    }

    /// Brings into the solve each contact that the last pass closed.
    #[inline(always)]
    pub(in crate::kernel) fn check_part_contacts(
        &mut self,
        lanes: R::Mask,
        violations: &mut Violations<R>,
    ) {
        let mut missed = 0;
        for lane in lanes_of(lanes.bits()) {
            let Some(body) = &mut self.bodies[lane] else { continue };
            for contact in body.contacts.iter_mut().filter(|contact| !contact.active) {
                let change = |side: usize| {
                    let change = &self.slots[contact.slots[side]].solve.change;
                    change.linear.get(lane) + change.angular.get(lane).cross(contact.arms[side])
                };
                let opening = (contact.slip + change(0) - change(1)).dot(contact.cached.normal);
                contact.active = opening < 0.0;
                missed |= u32::from(opening * self.shared.step.get(lane) < -TOLERANCE) << lane;
            }
        }
        violations.inexact = violations.inexact | R::Mask::from_bits(missed);
    }

    #[inline(always)]
    pub(in crate::kernel) fn commit_part_contacts(&mut self, lane: usize) {
        let Some(body) = &mut self.bodies[lane] else { return };
        body.friction_anchors.clear();
        for contact in body.contacts.iter().filter(|contact| contact.cached.impulse != DVec3::ZERO)
        {
            let step = self.shared.step.get(lane);
            let (_, recovery_rate) = damping_and_rate(body.model.0.mass, step);
            let mut cached = contact.cached;
            let friction = cached.impulse.reject_from_normalized(cached.normal);
            cached.anchor += (friction / contact.damping - cached.anchor) * (recovery_rate * step);
            if contact.law != Law::Spring {
                body.friction_anchors.push(cached);
            }

            // Within one tree the two impulses cancel, and are left out so that they do so exactly.
            let [a, b] = contact.slots.map(|slot| &self.slots[slot]);
            if a.topology.tree != b.topology.tree {
                for (slot, arm, sign) in [(a, contact.arms[0], 1.0), (b, contact.arms[1], -1.0)] {
                    let point = slot.frame.anchor.get(lane) + arm;
                    self.trees[slot.topology.tree].receive(lane, point, cached.impulse * sign);
                }
            }
        }
    }
}

impl<R: Real> Slot<R> {
    /// `position` is the tree's, from the first tree's.
    #[inline(always)]
    pub(in crate::kernel) fn find_swept_bounds(&mut self, position: Vec3<R>, step: R) {
        let Self { frame, bias, constants, bounds, .. } = self;
        bounds.centre = position + frame.anchor + frame.arm;
        bounds.velocity = bias.mean_velocity.at(frame.arm);
        let turning = (bias.spin.length_squared() * constants.core.length_squared()).sqrt();
        bounds.swing = (turning + R::splat(SPECULATIVE_SPEED / 2.0)) * step;
        let travel = bounds.swing.plus(bounds.velocity.length_squared().sqrt(), step);
        // The extra covers rounding, so that no pair that is near is passed over.
        bounds.radius = (constants.core.x + constants.bounding_radius + travel).times(1.01);
    }

    #[inline(always)]
    fn solid(&self, lane: usize) -> Solid {
        Solid {
            centre: self.bounds.centre.get(lane),
            axes: self.frame.axes.get(lane),
            core: self.constants.core.get(lane),
            radius: self.constants.radius.get(lane),
        }
    }

    /// The mean velocity of the surface at `arm` over the next position update. A round surface
    /// curves with its core, which lies `inward` of it.
    #[inline(always)]
    pub(in crate::kernel) fn surface_velocity(
        &self,
        lane: usize,
        arm: DVec3,
        inward: DVec3,
    ) -> DVec3 {
        let (mean_velocity, spin) = (&self.bias.mean_velocity, self.bias.spin.get(lane));
        mean_velocity.linear.get(lane)
            + mean_velocity.angular.get(lane).cross(arm)
            + spin.cross(spin.cross(arm + inward)) * self.bias.bias_time.get(lane)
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
