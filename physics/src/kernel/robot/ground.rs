//! Colliders against the ground's plane, and against scenery.

use glam::DVec3;

use super::RobotLanes;
use super::collider::{ColliderLanes, MAX_SUPPORTS, NearVertices, Support};
use super::external::External;
use super::loads::{ADHESION_SLACK, Adhered};
use super::soft_contact::SoftContact;
use super::softness::LawLanes;
use crate::kernel::contact::{
    ContactKinematics, ContactPoints, GROUND_SPECULATIVE_SPEED, GroundContact, surface_axes,
};
use crate::kernel::modes::{ModeCheck, Violations};
use crate::kernel::slot::Slot;
use crate::kernel::{Kernel, LaneBody, Shared};
use crate::math::{Force, Mask, Mat3, Motion, Real, Sym3, Vec3, lanes_of, vectorized};
use crate::model::Compiled;
use crate::model::robot::{Collider, GroundPair, Outline};

/// A compliant impulse may differ from its law by this share of the tree's weight over the step.
const SOFT_TOLERANCE: f64 = 0.03;

/// One point of a collider. Its arm and impulse are in `contact`, whichever law it has.
#[derive(Clone, Copy, Default)]
pub(super) struct GroundPoint<R: Real> {
    /// Whether it is within reach in some lane, and whether it presses in some.
    pub is_near: bool,
    presses: bool,
    pub lanes: R::Mask,
    pub key: R,
    /// z is the normal.
    pub axes: Mat3<R>,
    pub contact: GroundContact<R>,
    soft: SoftContact<R>,
}

/// The numbers of a [`GroundPair`].
#[derive(Clone, Default)]
pub(super) struct GroundLanes<R: Real> {
    /// If not, none of its points has an impulse.
    pub is_near: bool,
    pub points: Vec<GroundPoint<R>>,
    springs: ContactPoints<R>,
    soft_tolerance: R,
}

/// A plane in each of some lanes.
struct Plane<R: Real> {
    lanes: R::Mask,
    up: Vec3<R>,
    /// Along `up`, from the segment's anchor.
    floor: R,
}

impl<R: Real> GroundLanes<R> {
    pub(super) fn new(pair: &GroundPair, collider: &Collider) -> Self {
        let count = collider.outline.supports() + pair.samples.len();
        Self { points: vec![GroundPoint::default(); count], ..Self::default() }
    }

    pub(super) fn set(
        &mut self,
        lane: usize,
        friction: f64,
        collider: &Collider,
        model: &Compiled,
        step: f64,
    ) {
        let tree_mass = model.trees[model.tree_of(collider.segment)].mass;
        let link_mass = model.segments[collider.segment].mass;
        let corner_mass = link_mass / (1 + collider.outline.supports()) as f64;
        self.springs.set_springs(lane, model, tree_mass, corner_mass, step);
        self.springs.friction.set(lane, friction);
        self.soft_tolerance.set(lane, SOFT_TOLERANCE * tree_mass * 9.81 * step);
        for point in &mut self.points {
            point.contact.set_state(lane, &Default::default());
        }
    }

    #[inline(always)]
    fn release(&mut self) {
        if std::mem::take(&mut self.is_near) {
            for point in &mut self.points {
                point.is_near = false;
                (point.contact.impulse, point.contact.anchor) = Default::default();
            }
        }
    }

    /// Hands each vertex's impulse and friction anchor to the point that now has that vertex.
    #[inline(always)]
    fn follow_vertices(&mut self, supports: &[Support<R>; MAX_SUPPORTS]) {
        let mut last = [(R::zero(), Vec3::default(), [R::zero(); 2]); MAX_SUPPORTS];
        for (last, point) in last.iter_mut().zip(&self.points) {
            *last = (point.key, point.contact.impulse, point.contact.anchor);
        }
        for (GroundPoint { key, contact, .. }, support) in self.points.iter_mut().zip(supports) {
            (*key, contact.impulse, contact.anchor) =
                (support.key, Vec3::default(), [R::zero(); 2]);
            for (old_key, impulse, anchor) in &last {
                let same = (*old_key - *key).abs().lt(R::splat(0.5)) & impulse.z.gt(R::zero());
                contact.impulse.update(same & support.lanes, *impulse);
                contact.anchor[0].update(same & support.lanes, anchor[0]);
                contact.anchor[1].update(same & support.lanes, anchor[1]);
            }
        }
    }
}

/// The face of each lane's scenery that is nearest to `arm`, if that is within `reach` of it.
/// `origin` is the anchor's place.
#[inline(never)]
fn scenery_near<R: Real>(
    (bodies, pair): (&[Option<LaneBody>], usize),
    (origin, arm): (&Vec3<R>, &Vec3<R>),
    (reach, is_centre): (&R, bool),
    lanes: u32,
) -> (u32, Vec3<R>, R) {
    let (mut found, mut up, mut floor) = (0, Vec3::<R>::splat(DVec3::Z), R::zero());
    for lane in lanes_of(lanes) {
        let robot = bodies[lane].as_ref().and_then(|body| body.model.0.robot.as_ref());
        let scenery = robot.and_then(|robot| robot.collisions.ground_pairs[pair].scenery.as_ref());
        let Some(scenery) = scenery else { continue };
        let arm = arm.get(lane);
        let at = scenery.pose.inverse() * (origin.get(lane) + arm);
        if let Some((distance, normal)) = scenery.relief.near(at, reach.get(lane), is_centre) {
            let outward = scenery.pose.orientation * normal;
            found |= 1 << lane;
            up.set(lane, outward);
            floor.set(lane, arm.dot(outward) - distance);
        }
    }
    (found, up, floor)
}

/// All that the points of one pair have in common in this step.
struct Meeting<'a, R: Real> {
    slot: &'a Slot<R>,
    law: &'a LawLanes<R>,
    collider: &'a ColliderLanes<R>,
    motion: Motion<R>,
    /// The change of velocity that the tree's mean acceleration leaves out.
    drift: Vec3<R>,
    /// Along which a pyramid's first tangent lies, if not the ground's x axis.
    heading: Option<Vec3<R>>,
    is_compliant: bool,
    on_scenery: bool,
}

impl<R: Real> GroundPoint<R> {
    /// Returns the depth.
    #[inline(always)]
    fn prepare(
        &mut self,
        (support, rounding, plane): (&Support<R>, R, &Plane<R>),
        &Meeting { slot, law, collider, motion, drift, heading, is_compliant, on_scenery }: &Meeting<
            '_,
            R,
        >,
        (springs, shared): (&ContactPoints<R>, &mut Shared<R>),
    ) -> R {
        self.lanes = support.lanes & plane.lanes;
        let depth = plane.floor + rounding - support.point.dot(plane.up);
        let arm = support.point.minus(plane.up, rounding);
        self.axes = if on_scenery { surface_axes(plane.up) } else { Mat3::identity() };
        if !is_compliant {
            let velocity = self.axes.transpose().apply(slot.surface_velocity(arm, support.pivot));
            let kinematics = ContactKinematics { lanes: self.lanes, arm, depth, velocity };
            let presses = self.contact.prepare(kinematics, springs, shared);
            (self.is_near, self.presses) = (presses.is_some(), presses == Some(true));
            return depth;
        }

        shared.max_penetration = depth.only(self.lanes).max(shared.max_penetration);
        if let Some(heading) = heading {
            let along = heading.minus(plane.up, heading.dot(plane.up));
            let size = along.length_squared();
            self.axes.x.update(size.gt(R::splat(1e-8)), along * (R::one() / size.nonzero().sqrt()));
            self.axes.y = plane.up.cross(self.axes.x);
        }
        // Midway between the two surfaces, as in MuJoCo.
        self.contact.arm = arm.plus(plane.up, depth.times(0.5));
        self.contact.impulse = Vec3::default();
        let (velocity, to_contact) = (motion.at(self.contact.arm), self.axes.transpose());
        let motion = (depth, to_contact.apply(velocity), to_contact.apply(drift));
        let weight = R::one() / collider.inverse_weight.nonzero();
        let friction = law.friction.only(shared.friction_on);
        self.is_near = self.soft.prepare(motion, (law, friction, weight), self.lanes);
        self.presses = self.is_near;
        depth
    }
}

impl<R: Real> RobotLanes<R> {
    #[inline(always)]
    pub(super) fn prepare_ground_pairs(&mut self, kernel: &mut Kernel<R>) {
        let running = self.members() & kernel.shared.running;
        let first = &kernel.trees[0];
        // The bounds have swept over the step, but for this much of the ground's own reach.
        let (height, slack) =
            (first.position.z, kernel.shared.step.times(GROUND_SPECULATIVE_SPEED));
        for index in 0..self.ground_pairs.len() {
            let pair = &self.layout.collisions.ground_pairs[index];
            let bounds = &self.colliders[pair.collider].bounds;
            let is_low = (height + bounds.centre.z).lt(bounds.radius + slack);
            let lanes = if pair.scenery.is_some() { running } else { running & is_low };
            if lanes.any() {
                vectorized!(self.prepare_ground_pair(index, lanes, kernel));
            } else {
                self.ground_pairs[index].release();
            }
        }
    }

    #[inline(always)]
    fn prepare_ground_pair(&mut self, index: usize, lanes: R::Mask, kernel: &mut Kernel<R>) {
        let Kernel { slots, trees, shared, bodies, .. } = kernel;
        let (layout, own) = (&*self.layout, &mut self.ground_pairs[index]);
        let pair = &layout.collisions.ground_pairs[index];
        let Collider { segment, link, outline, .. } = &layout.collisions.colliders[pair.collider];
        let (slot, collider) = (&slots[self.slots[*segment]], &self.colliders[pair.collider]);
        let (tree, law) = (&trees[slot.topology.tree], &self.laws[pair.law]);
        let (origin, placed) =
            (tree.position + slot.frame.anchor, collider.outline_pose.placed(&slot.frame));
        let reach = collider.bounds.radius.plus(shared.step, R::splat(GROUND_SPECULATIVE_SPEED));

        let on_scenery = pair.scenery.is_some();
        let mut plane = Plane { lanes, up: Vec3::splat(DVec3::Z), floor: -origin.z };
        if on_scenery {
            let (found, up, floor) = scenery_near(
                (bodies, index),
                (&origin, &placed.position),
                (&reach, true),
                lanes.bits(),
            );
            if found == 0 {
                return own.release();
            }
            plane = Plane { lanes: R::Mask::from_bits(found), up, floor };
        }
        let (lanes, mut supports) = (plane.lanes, [Support::default(); MAX_SUPPORTS]);
        let floor = plane.floor + if layout.is_compliant { law.margin } else { R::zero() };
        let scratch: (_, &mut NearVertices<R>) = (&mut supports, &mut self.near_vertices);
        let over = (plane.up, floor, reach - collider.reach);
        collider.find_supports((outline, &placed), over, lanes, scratch);
        if matches!(outline, Outline::Hull(_)) {
            if !supports[0].lanes.any() {
                return own.release();
            }
            own.follow_vertices(&supports);
        }

        let meeting = Meeting {
            slot,
            law,
            collider,
            motion: Motion {
                linear: slot.frame.velocity.linear + tree.velocity,
                ..slot.frame.velocity
            },
            drift: tree.mean_acceleration * -shared.step,
            heading: matches!(outline, Outline::Capsule).then_some(placed.axes.x),
            is_compliant: layout.is_compliant,
            on_scenery,
        };
        let adheres = layout.adhesion.iter().any(|adhesion| adhesion.link == *link);
        let lanes = supports[0].lanes;
        own.is_near = false;
        for (number, point) in own.points.iter_mut().enumerate() {
            let (support, rounding) = match number.checked_sub(outline.supports()) {
                None => (supports[number], collider.rounding(outline)),
                Some(sample) => {
                    let sample = Vec3::splat(pair.samples[sample]);
                    let at = slot
                        .frame
                        .axes
                        .apply(collider.pose.axes.apply_onto(sample, collider.pose.position));
                    (Support { lanes, point: at, pivot: at, key: R::zero() }, collider.radius)
                }
            };
            if on_scenery {
                let (found, up, floor) = scenery_near(
                    (bodies, index),
                    (&origin, &support.point),
                    (&reach, false),
                    support.lanes.bits(),
                );
                plane = Plane { lanes: R::Mask::from_bits(found), up, floor };
            }
            let depth =
                point.prepare((&support, rounding, &plane), &meeting, (&own.springs, shared));
            own.is_near |= point.is_near;
            if adheres {
                let reaches = (depth + law.adhesion_reach).gt(R::splat(-ADHESION_SLACK));
                let side = Some((*link, self.slots[*segment], point.contact.arm));
                let (lanes, normal) = (point.lanes & reaches, plane.up);
                self.adhered.push(Adhered::new([side, None], normal, lanes));
            }
        }
    }

    #[inline(always)]
    pub(super) fn assemble_ground_pairs(&self, externals: &mut [External<R>], any_explicit: bool) {
        let collisions = &self.layout.collisions;
        for (own, pair) in self.ground_pairs.iter().zip(&collisions.ground_pairs) {
            if !own.is_near {
                continue;
            }
            let external = &mut externals[self.slots[collisions.colliders[pair.collider].segment]];
            for GroundPoint { is_near, presses, lanes, axes, contact, soft, .. } in &own.points {
                // An explicit contact has an impulse without pressing in the solve.
                if !(*is_near && (*presses || any_explicit)) {
                    continue;
                }
                let &GroundContact { base, xx, xy, yy, zz, .. } = contact;
                let (mut base, mut gain) = (base, Sym3 { xx, xy, yy, zz, ..Sym3::default() });
                if self.layout.is_compliant {
                    (base, gain) = (-soft.hessian.apply(soft.slip), soft.hessian);
                }
                if self.layout.is_compliant || pair.scenery.is_some() {
                    (base, gain) = (axes.apply(base), axes.rotate_symmetric(gain));
                }
                external.add_point(contact.arm, base, gain, *lanes);
            }
        }
    }

    #[inline(always)]
    pub(super) fn check_ground_pairs(
        &mut self,
        slots: &[Slot<R>],
        shared: &Shared<R>,
        check: ModeCheck<R>,
    ) -> Violations<R> {
        let (collisions, mut all) = (&self.layout.collisions, Violations::default());
        for (own, pair) in self.ground_pairs.iter_mut().zip(&collisions.ground_pairs) {
            if !own.is_near {
                continue;
            }
            let slot = &slots[self.slots[collisions.colliders[pair.collider].segment]];
            for point in own.points.iter_mut().filter(|point| point.is_near) {
                let change = point.axes.transpose().apply(slot.solve.change.at(point.contact.arm));
                let (change, mut found) = (change.only(point.lanes), Violations::default());
                if self.layout.is_compliant {
                    let law = (&self.laws[pair.law], own.soft_tolerance);
                    let gave = point.soft.check(change, law, check, &mut found);
                    point.contact.impulse.update(check.lanes, gave);
                } else {
                    point.presses =
                        point.contact.check(change, (&own.springs, shared), check, &mut found);
                }
                all.inexact = all.inexact | found.inexact & point.lanes;
                all.forbidden = all.forbidden | found.forbidden & point.lanes;
            }
        }
        all
    }

    #[inline(always)]
    pub(super) fn commit_ground_pairs(&mut self, kernel: &mut Kernel<R>) {
        let (collisions, members) = (&self.layout.collisions, self.members());
        let rate = kernel.shared.recovery_rate * kernel.shared.step;
        for (own, pair) in self.ground_pairs.iter_mut().zip(&collisions.ground_pairs) {
            if !own.is_near {
                continue;
            }
            let mut total = Force::default();
            for GroundPoint { is_near, lanes, axes, contact, .. } in &mut own.points {
                if *is_near {
                    contact.impulse = contact.impulse.only(*lanes);
                    total += Force::default()
                        .plus_at(contact.arm, axes.apply(contact.impulse))
                        .only(*lanes);
                    if !self.layout.is_compliant {
                        contact.move_anchor(rate);
                    }
                }
            }
            kernel.receive(self.slots[collisions.colliders[pair.collider].segment], total, members);
        }
    }
}
