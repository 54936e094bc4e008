//! Contacts between parts: finding them, their law, and the warm start from the last step.
//!
//! One [`PartContact`] is a point between the same two slots in any of the lanes. A lane's own
//! contacts are in the same order whatever the other lanes hold.

use super::CONTACT_TIME;
use super::ground::contact_target;
use super::seams::mend_ghost_contacts;
use crate::collide::{MAX_POINTS, ManifoldPoint, Solid};
use crate::kernel::slot::Slot;
use crate::kernel::{Kernel, LaneBody, Pair, Shared};
use crate::math::{Mask, Mat3, Real, Vec3, lanes_of, vectorized};
use crate::model::GROUND_STIFFNESS;
use crate::state::FrictionAnchor;

/// The most points at which one body's solids may touch each other in one step.
const MAX_CONTACTS: usize = 256;
/// Per kilogram of the whole body. Motors press parts together far harder than weight does.
const PART_STIFFNESS: f64 = 10.0 * GROUND_STIFFNESS;
/// A contact is left out of a velocity update that would have to change its speed by more than
/// this, in m/s, to close it.
pub(super) const SPECULATIVE_SPEED: f64 = 1.5;
/// Solids that overlap come apart no faster than this, in m/s.
const MAX_DEPENETRATION_SPEED: f64 = 1.0;
/// A contact that was left out of a pass may close by this many metres more than its gap.
const TOLERANCE: f64 = 5e-4;
/// A contact carries on the last step's if it is within this many metres of it.
const WARM_START_DISTANCE: f64 = 0.05;

/// A place where two segments touch, or may before the next velocity update. Its law is the
/// ground's. Only the numbers of `lanes` have a meaning.
#[derive(Clone, Copy, Default)]
pub(in crate::kernel) struct PartContact<R: Real> {
    /// The later, which feels the impulse, and the earlier.
    pub slots: [usize; 2],
    pub lanes: u32,
    /// The lanes in which it is part of the solve.
    pub active: u32,
    /// A spring gives any impulse; a contact, a push and friction within the cone.
    pub is_spring: bool,
    /// From each segment's anchor.
    pub arms: [Vec3<R>; 2],
    /// Two tangents and the normal. The vectors below are in these axes.
    pub axes: Mat3<R>,
    /// The first segment's velocity against the second, less that at which the springs would
    /// leave it alone, if the velocity update changed nothing.
    pub slip: Vec3<R>,
    pub impulse: Vec3<R>,
    /// The friction spring's force, over the damping.
    pub anchor: [R; 2],
    /// One over the damping times the step.
    pub compliance: R,
    pub friction: R,
}

impl<R: Real> PartContact<R> {
    /// By our own law, between solids that are rounded by `radii`. It has no lanes if it cannot
    /// close in this step.
    #[inline(always)]
    pub(in crate::kernel) fn stiff(
        (slots, [a, b]): ([usize; 2], [&Slot<R>; 2]),
        (arms, radii): ([Vec3<R>; 2], [R; 2]),
        &ManifoldPoint { lanes, normal, depth, .. }: &ManifoldPoint<R>,
        friction: R,
        shared: &mut Shared<R>,
    ) -> Self {
        let deepest = depth.only(R::Mask::from_bits(lanes));
        shared.max_self_penetration = deepest.max(shared.max_self_penetration);
        // Turning solids close a gap sooner than their speeds say, so they may only close part of
        // it.
        let turning = a.bias.spin.dot_onto(a.bias.spin, b.bias.spin.length_squared());
        let closing_rate = shared.inverse_step / R::one().plus(turning, shared.step * shared.step);
        let (target_speed, stiffening) =
            contact_target(depth, shared.part_recovery_rate, closing_rate, MAX_DEPENETRATION_SPEED);
        let velocity = a.surface_velocity(arms[0], arms[0].plus(normal, radii[0]))
            - b.surface_velocity(arms[1], arms[1].minus(normal, radii[1]));
        let opening = velocity.dot(normal) - target_speed;
        let lanes = lanes & opening.lt(R::splat(SPECULATIVE_SPEED)).bits();
        let axes = axes_around(normal);
        Self {
            slots,
            lanes,
            active: lanes & opening.lt(R::zero()).bits(),
            is_spring: false,
            arms,
            axes,
            slip: Vec3::new(velocity.dot(axes.x), velocity.dot(axes.y), opening),
            impulse: Vec3::default(),
            anchor: [R::zero(); 2],
            compliance: R::one() / (shared.part_damping * stiffening),
            friction: friction.only(shared.friction_on),
        }
    }
}

impl<R: Real> Shared<R> {
    pub(in crate::kernel) fn set_part_contacts(&mut self, lane: usize, mass: f64, step: f64) {
        let time = CONTACT_TIME.max(step);
        self.part_damping.set(lane, PART_STIFFNESS * mass * time * step);
        self.part_recovery_rate.set(lane, 1.0 / time);
    }
}

impl<R: Real> Kernel<R> {
    /// Makes room for a lane's body. Only hundreds of contacts at once make a step allocate.
    pub(in crate::kernel) fn reserve_part_contacts(&mut self, lane: usize) {
        let most = |body: &LaneBody| (MAX_POINTS * body.model.0.pair_count()).min(MAX_CONTACTS);
        let bodies = self.bodies.iter().flatten();
        let contacts: usize = bodies.map(|body| most(body) + body.model.0.loop_count()).sum();
        self.contacts.clear();
        self.contacts.reserve(contacts.min(MAX_CONTACTS));
        self.solver.reserve(contacts.min(MAX_CONTACTS), self.slots.len());
        if let Some(body) = &mut self.bodies[lane] {
            body.friction_anchors.reserve(most(body));
        }
    }

    #[inline(always)]
    pub(in crate::kernel) fn find_part_contacts(&mut self) {
        let (step, running) = (self.shared.step, self.shared.running.bits());
        let mut index = 0;
        // The inner loop holds only the broad phase, so that it stays in registers.
        loop {
            let (bounds, mut found) = (&self.bounds[..], None);
            for &pair in &self.pairs[index..] {
                index += 1;
                let (a, b) = (&bounds[pair.later], &bounds[pair.earlier]);
                let lanes = a.spheres_overlap(b) & pair.lanes & running;
                if lanes != 0 {
                    let (near, margin) = a.capsules_overlap(b, step);
                    if near & lanes != 0 {
                        found = Some((Pair { lanes: near & lanes, ..pair }, margin));
                        break;
                    }
                }
            }
            let Some((pair, margin)) = found else { break };
            vectorized!(self.add_part_contacts(pair, margin));
        }
        if !self.robots.is_empty() {
            sort_by_slots(&mut self.contacts);
        }
        if !self.contacts.is_empty() {
            vectorized!(self.warm_start());
        }
    }

    #[inline(always)]
    fn add_part_contacts(&mut self, pair: Pair, margin: R) {
        let Self { slots, bounds, shared, manifold, contacts, bodies, .. } = self;
        let (a, b) = (&slots[pair.later], &slots[pair.earlier]);
        let centres = [bounds[pair.later].centre, bounds[pair.earlier].centre];
        let solids = [a.solid(centres[0]), b.solid(centres[1])];
        let points = manifold.find(&solids[0], &solids[1], margin, pair.lanes);
        if points.is_empty() {
            return;
        }
        let indices = [pair.later, pair.earlier];
        if pair.lanes & (a.topology.seams | b.topology.seams) != 0 {
            mend_ghost_contacts(points, bodies, &{ solids }, |body, side| {
                &body.model.0.segments[body.segments[indices[side]]].seams
            });
        }
        let radii = [a.constants.radius, b.constants.radius];
        let friction = a.constants.friction.max(b.constants.friction);
        for point in points {
            let at = point.position;
            let arms = [at - centres[0] + a.frame.arm, at - centres[1] + b.frame.arm];
            let contact =
                PartContact::stiff((indices, [a, b]), (arms, radii), point, friction, shared);
            push_contact(contact, contacts, bodies);
        }
    }

    /// Hands each of the last step's impulses and friction anchors to the nearest new contact.
    #[inline(always)]
    fn warm_start(&mut self) {
        for lane in lanes_of(self.shared.running.bits()) {
            let Some(body) = &self.bodies[lane] else { continue };
            for old in &body.friction_anchors {
                let slots = [body.slots[old.segments[0]], body.slots[old.segments[1]]];
                let first = self.contacts.partition_point(|contact| contact.slots < slots);
                let (mut nearest, mut least) = (None, WARM_START_DISTANCE * WARM_START_DISTANCE);
                for contact in self.contacts[first..].iter_mut().take_while(|it| it.slots == slots)
                {
                    if contact.lanes >> lane & 1 == 1 && contact.impulse.z.get(lane) == 0.0 {
                        let distance = contact.arms[0].get(lane).distance_squared(old.arm);
                        if distance < least {
                            (nearest, least) = (Some(contact), distance);
                        }
                    }
                }
                let Some(contact) = nearest else { continue };
                let to_contact = contact.axes.get(lane).transpose();
                let anchor = to_contact * old.anchor;
                contact.impulse.set(lane, to_contact * old.impulse);
                contact.anchor[0].set(lane, anchor.x);
                contact.anchor[1].set(lane, anchor.y);
                contact.active |= 1 << lane;
            }
        }
        for PartContact { slip, anchor, .. } in &mut self.contacts {
            (slip.x, slip.y) = (slip.x - anchor[0], slip.y - anchor[1]);
        }
    }

    /// Brings into the solve each contact that the last pass closed, and returns the lanes in
    /// which one closed by too much.
    #[inline(always)]
    pub(in crate::kernel) fn check_part_contacts(&mut self, lanes: u32) -> u32 {
        let mut missed = 0;
        for contact in &mut self.contacts {
            let open = contact.lanes & !contact.active & lanes;
            if open != 0 {
                let change = self.slots[contact.slots[0]].solve.change.at(contact.arms[0])
                    - self.slots[contact.slots[1]].solve.change.at(contact.arms[1]);
                let opening = change.dot_onto(contact.axes.z, contact.slip.z);
                contact.active |= open & opening.lt(R::zero()).bits();
                missed |= open & (opening * self.shared.step).lt(R::splat(-TOLERANCE)).bits();
            }
        }
        missed
    }

    /// Moves the friction anchors of the lanes that `stepped`, and keeps them for the next step.
    #[inline(always)]
    pub(in crate::kernel) fn commit_part_contacts(&mut self, stepped: u32) {
        for lane in lanes_of(stepped) {
            self.bodies[lane].iter_mut().for_each(|body| body.friction_anchors.clear());
        }
        let rate = self.shared.part_recovery_rate * self.shared.step;
        for contact in self.contacts.iter().filter(|contact| contact.active != 0) {
            let &PartContact { axes, impulse, anchor: [x, y], compliance, .. } = contact;
            let pushes = if contact.is_spring { !0 } else { impulse.z.gt(R::zero()).bits() };
            let lanes = contact.active & pushes;
            // Stuck or sliding, the spring takes over the friction from its damper.
            let x = x.plus((-x).plus(impulse.x, compliance), rate);
            let y = y.plus((-y).plus(impulse.y, compliance), rate);
            let (anchor, impulse) = ((axes.x * x).plus(axes.y, y), axes.apply(impulse));

            let [a, b] = [&self.slots[contact.slots[0]], &self.slots[contact.slots[1]]];
            // Within one tree the two impulses cancel, and are left out so that they do so exactly.
            if a.topology.tree != b.topology.tree {
                for (slot, arm, impulse) in
                    [(a, contact.arms[0], impulse), (b, contact.arms[1], -impulse)]
                {
                    let tree = &mut self.trees[slot.topology.tree];
                    let receives = tree.floating & R::Mask::from_bits(lanes);
                    tree.momentum += impulse.only(receives);
                    tree.angular_momentum +=
                        (slot.frame.anchor + arm).cross(impulse).only(receives);
                }
            }
            for lane in lanes_of(if contact.is_spring { 0 } else { lanes }) {
                let Some(body) = &mut self.bodies[lane] else { continue };
                body.friction_anchors.push(FrictionAnchor {
                    segments: [body.segments[contact.slots[0]], body.segments[contact.slots[1]]],
                    arm: contact.arms[0].get(lane),
                    normal: axes.z.get(lane),
                    impulse: impulse.get(lane),
                    anchor: anchor.get(lane),
                });
            }
        }
    }
}

/// Adds a contact, in the lanes that have room for it.
#[inline(always)]
pub(in crate::kernel) fn push_contact<R: Real>(
    mut contact: PartContact<R>,
    contacts: &mut Vec<PartContact<R>>,
    bodies: &mut [Option<LaneBody>],
) {
    if contacts.len() >= MAX_CONTACTS {
        contact.lanes = without_full_lanes(contact.lanes, contacts, bodies);
        contact.active &= contact.lanes;
    }
    if contact.lanes != 0 {
        contacts.push(contact);
    }
}

/// Merges the robots' contacts with the rest. It is stable, and unlike the library's sort it never
/// allocates.
#[inline(never)]
fn sort_by_slots<R: Real>(contacts: &mut [PartContact<R>]) {
    for next in 1..contacts.len() {
        let place = contacts[..next].partition_point(|it| it.slots <= contacts[next].slots);
        contacts[place..=next].rotate_right(1);
    }
}

/// Leaves out the lanes that have all the contacts that they may, and counts that.
#[cold]
fn without_full_lanes<R: Real>(
    mut lanes: u32,
    contacts: &[PartContact<R>],
    bodies: &mut [Option<LaneBody>],
) -> u32 {
    for lane in lanes_of(lanes) {
        if contacts.iter().filter(|it| it.lanes >> lane & 1 == 1).count() == MAX_CONTACTS {
            bodies[lane].iter_mut().for_each(|body| body.dropped_contacts += 1);
            lanes &= !(1 << lane);
        }
    }
    lanes
}

/// The world's axes, turned the shortest way until z, or −z, is the normal.
#[inline(always)]
fn axes_around<R: Real>(normal: Vec3<R>) -> Mat3<R> {
    let Vec3 { x, y, z } = Vec3::select(normal.z.lt(R::zero()), -normal, normal);
    let share = R::one() / (R::one() + z);
    let tangent = Vec3::new(R::one().minus(x * share, x), -(x * share * y), -x);
    Mat3 { x: tangent, y: normal.cross(tangent), z: normal }
}

impl<R: Real> Slot<R> {
    #[inline(always)]
    fn solid(&self, centre: Vec3<R>) -> Solid<R> {
        let (core, radius) = (self.constants.core, self.constants.radius);
        Solid { centre, axes: self.frame.axes, core, radius }
    }

    /// The mean velocity of the surface at `arm` over the next position update. A round surface
    /// curves with its core, which is at `core`.
    #[inline(always)]
    pub(in crate::kernel) fn surface_velocity(&self, arm: Vec3<R>, core: Vec3<R>) -> Vec3<R> {
        let bias = &self.bias;
        bias.mean_velocity.at(arm).plus_cross(bias.spin * bias.bias_time, bias.spin.cross(core))
    }
}
