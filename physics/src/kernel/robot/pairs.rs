//! Contacts between colliders, and `connect` equalities. Both join the contacts between parts.

use super::RobotLanes;
use super::collider::{MAX_SUPPORTS, Support};
use super::loads::{ADHESION_SLACK, Adhered};
use super::softness::{HARDEST, SoftnessLanes};
use crate::collide::{ManifoldPoint, Solid};
use crate::kernel::Kernel;
use crate::kernel::contact::{PartContact, mend_ghost_contacts, push_contact};
use crate::kernel::slot::Slot;
use crate::math::{Mask, Mat3, Real, Vec3, vectorized};
use crate::model::robot::{ColliderPair, Connection};

/// The numbers of a [`Connection`].
#[derive(Clone, Copy, Default)]
pub(super) struct ConnectionLanes<R: Real> {
    ends: [Vec3<R>; 2],
    inverse_weight: R,
    softness: SoftnessLanes<R>,
    /// Of the last step.
    pub impulse: Vec3<R>,
}

impl<R: Real> ConnectionLanes<R> {
    pub(super) fn set(&mut self, lane: usize, connection: &Connection, step: f64) {
        self.ends[0].set(lane, connection.ends[0]);
        self.ends[1].set(lane, connection.ends[1]);
        self.inverse_weight.set(lane, connection.inverse_weight);
        self.softness.set(lane, &connection.softness, step);
    }
}

/// How far a point is beyond the face of a box that it is furthest beyond, and that face's normal.
#[inline(always)]
fn nearest_face<R: Real>(block: &Solid<R>, point: Vec3<R>) -> (R, Vec3<R>) {
    let local = block.axes.transpose().apply(point - block.centre);
    let beyond = local.abs() - block.core;
    let (mut furthest, mut along, mut axis) = (beyond.x, local.x, block.axes.x);
    for (beyond, at, next) in [(beyond.y, local.y, block.axes.y), (beyond.z, local.z, block.axes.z)]
    {
        let further = beyond.gt(furthest);
        furthest.update(further, beyond);
        along.update(further, at);
        axis.update(further, next);
    }
    (furthest, Vec3::select(along.lt(R::zero()), -axis, axis))
}

impl<R: Real> RobotLanes<R> {
    #[inline(always)]
    pub(super) fn find_pair_contacts(&mut self, kernel: &mut Kernel<R>) {
        let (step, running) = (kernel.shared.step, self.lanes & kernel.shared.running.bits());
        let mut index = 0;
        // The inner loop holds only the broad phase, so that it stays in registers.
        loop {
            let mut found = None;
            for pair in &self.layout.collisions.pairs[index..] {
                index += 1;
                let [a, b] =
                    [&self.colliders[pair.colliders[0]], &self.colliders[pair.colliders[1]]];
                let lanes = a.bounds.spheres_overlap(&b.bounds) & running;
                if lanes != 0 {
                    let (near, margin) = a.bounds.capsules_overlap(&b.bounds, step);
                    let lanes = if pair.exact_side.is_some() { lanes } else { lanes & near };
                    if lanes != 0 {
                        found = Some((*pair, lanes, margin));
                        break;
                    }
                }
            }
            let Some((pair, lanes, margin)) = found else { break };
            vectorized!(self.add_pair_contacts(pair, lanes, margin, kernel));
        }
    }

    #[inline(always)]
    fn add_pair_contacts(
        &mut self,
        pair: ColliderPair,
        mut lanes: u32,
        margin: R,
        kernel: &mut Kernel<R>,
    ) {
        let specs = &self.layout.collisions.colliders;
        let [one, other] = pair.colliders;
        let (a, b) = (&self.colliders[one], &self.colliders[other]);
        let slots = [self.slots[specs[one].segment], self.slots[specs[other].segment]];
        let mut solids =
            [a.solid(&kernel.slots[slots[0]].frame), b.solid(&kernel.slots[slots[1]].frame)];
        // The capsule around a wide box, such as a floor, holds much that is nowhere near it.
        for (block, rest) in [(&solids[0], b), (&solids[1], a)] {
            let (distance, _) = nearest_face(block, rest.bounds.centre);
            lanes &= distance.lt(block.radius + rest.reach + margin).bits();
        }
        if lanes == 0 {
            return;
        }
        let anchors = [
            kernel.tree_position(&kernel.slots[slots[0]]) + kernel.slots[slots[0]].frame.anchor,
            kernel.tree_position(&kernel.slots[slots[1]]) + kernel.slots[slots[1]].frame.anchor,
        ];
        let mut points = [ManifoldPoint::default(); crate::collide::MAX_MANIFOLD + MAX_SUPPORTS];
        let mut count = 0;
        if let Some(side) = pair.exact_side {
            // The outline's lowest points over the face that it is in front of.
            let (collider, outline) =
                (&self.colliders[pair.colliders[side]], &specs[pair.colliders[side]].outline);
            let (block, anchor) = (&solids[1 - side], anchors[side]);
            let (distance, up) = nearest_face(block, collider.bounds.centre);
            let floor = (collider.bounds.centre - anchor).dot(up) - distance;
            let placed = collider.outline_pose.placed(&kernel.slots[slots[side]].frame);
            let mut supports = [Support::default(); MAX_SUPPORTS];
            let scratch = (&mut supports, &mut self.near_vertices);
            collider.find_supports(
                (outline, &placed),
                (up, floor, margin),
                R::Mask::from_bits(lanes),
                scratch,
            );
            let mut covered = 0;
            for (number, support) in supports[..outline.supports()].iter().enumerate() {
                let (at, depth) = (anchor + support.point, floor - support.point.dot(up));
                let (outside, _) = nearest_face(block, at.plus(up, depth));
                let is_over = (support.lanes & outside.lt(R::splat(1e-4))).bits();
                covered =
                    if number == 0 { is_over } else { covered & (is_over | !support.lanes.bits()) };
                points[count] = ManifoldPoint {
                    lanes: is_over & depth.gt(-margin).bits(),
                    position: at.plus(up, depth.times(0.5)),
                    normal: if side == 0 { up } else { -up },
                    depth,
                };
                count += 1;
            }
            // Over an edge, the fitted solid takes what the outline's points miss.
            lanes &= !covered;
        }
        if lanes != 0 {
            let found = kernel.manifold.find(&solids[0], &solids[1], margin, lanes);
            if !(found.is_empty() || specs[one].seams.is_empty() && specs[other].seams.is_empty()) {
                mend_ghost_contacts(found, &kernel.bodies, &{ solids }, |body, side| {
                    let robot = body.model.0.robot.as_ref();
                    robot.map_or(&[], |it| &it.collisions.colliders[pair.colliders[side]].seams)
                });
            }
            points[count..][..found.len()].copy_from_slice(found);
            count += found.len();
        }
        if let Some(side) = pair.exact_side {
            solids[side].radius = R::zero();
        }
        for point in points[..count].iter().filter(|point| point.lanes != 0) {
            let arms = [point.position - anchors[0], point.position - anchors[1]];
            self.add_pair_contact(
                pair,
                (slots, arms, [solids[0].radius, solids[1].radius]),
                point,
                kernel,
            );
        }
    }

    #[inline(always)]
    fn add_pair_contact(
        &mut self,
        pair: ColliderPair,
        (slots, arms, radii): ([usize; 2], [Vec3<R>; 2], [R; 2]),
        point: &ManifoldPoint<R>,
        kernel: &mut Kernel<R>,
    ) {
        let (law, [one, other]) = (&self.laws[pair.law], pair.colliders);
        let sides = [&kernel.slots[slots[0]], &kernel.slots[slots[1]]];
        let mut contact = PartContact::stiff(
            (slots, sides),
            (arms, radii),
            point,
            law.friction,
            &mut kernel.shared,
        );
        if self.layout.is_compliant {
            // The round cone serves for a pyramid too, as hard along the normal as its edges are.
            let distance = -(point.depth + law.margin);
            contact.lanes = point.lanes & distance.lt(R::zero()).bits();
            contact.active = contact.lanes;
            let (hardness, stiffness) = law.softness.at(distance, contact.lanes);
            let edges = R::select(law.is_pyramid, R::splat(4.0) + law.further_edges, R::one());
            let inverse_weight =
                self.colliders[one].inverse_weight + self.colliders[other].inverse_weight;
            contact.compliance =
                inverse_weight / (hardness * law.edge_share * edges).min(R::splat(HARDEST));
            let velocity = sides[0].surface_velocity(arms[0], arms[0].plus(point.normal, radii[0]))
                - sides[1].surface_velocity(arms[1], arms[1].minus(point.normal, radii[1]));
            contact.slip = contact.axes.transpose().apply(velocity) * law.softness.damping;
            contact.slip.z = contact.slip.z.plus(stiffness, distance);
        }
        if contact.lanes != 0 {
            push_contact(contact, &mut kernel.contacts, &mut kernel.bodies);
        }
        let links = [
            self.layout.collisions.colliders[one].link,
            self.layout.collisions.colliders[other].link,
        ];
        if self.layout.adhesion.iter().any(|adhesion| links.contains(&adhesion.link)) {
            let reaches = (point.depth + law.adhesion_reach).gt(R::splat(-ADHESION_SLACK));
            let sides = [Some((links[0], slots[0], arms[0])), Some((links[1], slots[1], arms[1]))];
            self.adhered.push(Adhered::new(
                sides,
                point.normal,
                R::Mask::from_bits(point.lanes) & reaches,
            ));
        }
    }

    #[inline(always)]
    fn add_connections(&mut self, kernel: &mut Kernel<R>) {
        self.first_connection = kernel.contacts.len();
        let lanes = self.lanes & kernel.shared.running.bits();
        for (own, connection) in self.connections.iter().zip(&self.layout.connections) {
            let slots = [self.slots[connection.segments[0]], self.slots[connection.segments[1]]];
            let (a, b) = (&kernel.slots[slots[0]], &kernel.slots[slots[1]]);
            let (end_a, end_b) = (a.frame.axes.apply(own.ends[0]), b.frame.axes.apply(own.ends[1]));
            let gap = (kernel.tree_position(a) - kernel.tree_position(b))
                + (a.frame.anchor - b.frame.anchor)
                + (end_a - end_b);
            // In floating trees both ends act at the middle of the gap, and so add no net torque.
            let floats = |slot: &Slot<R>| kernel.trees[slot.topology.tree].floating;
            let half = R::splat(0.5).only(floats(a) & floats(b));
            let arms = [end_a.minus(gap, half), end_b.plus(gap, half)];
            let velocity = kernel.motion(a).at(end_a) - kernel.motion(b).at(end_b);
            let bias = kernel.bias_at(a, end_a) - kernel.bias_at(b, end_b);
            let (hardness, stiffness) = own.softness.at(gap.length_squared().sqrt(), lanes);
            kernel.contacts.push(PartContact {
                slots,
                lanes,
                active: lanes,
                is_spring: true,
                arms,
                axes: Mat3::identity(),
                slip: (bias * kernel.shared.step)
                    .plus(velocity, own.softness.damping)
                    .plus(gap, stiffness),
                impulse: own.impulse,
                compliance: own.inverse_weight / hardness,
                ..PartContact::default()
            });
        }
    }

    #[inline(always)]
    pub(super) fn commit_connections(&mut self, kernel: &Kernel<R>) {
        for (own, contact) in
            self.connections.iter_mut().zip(&kernel.contacts[self.first_connection..])
        {
            own.impulse = contact.impulse;
        }
    }
}

impl<R: Real> Kernel<R> {
    #[inline(never)]
    pub(in crate::kernel) fn add_robot_connections(&mut self) {
        let mut robots = std::mem::take(&mut self.robots);
        for robot in &mut robots {
            vectorized!(robot.add_connections(self));
        }
        self.robots = robots;
    }
}
