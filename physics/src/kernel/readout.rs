//! What a controller reads from a lane, and sets in it, between steps.

use glam::{DQuat, DVec3};

use super::articulated::{Refresh, Then};
use super::slot::TreeLanes;
use super::{AnyKernel, Kernel, LaneBody};
use crate::arrays::Arrays;
use crate::joint::JointKind;
use crate::math::{Mask, Real, Vec3};
use crate::model::Model;
use crate::pose::Pose;
use crate::simulation::{ContactPoint, Diagnostics, Faces};
use crate::state::State;
use crate::usage::LaneUsage;

impl<R: Real> Kernel<R> {
    pub(super) fn body(&self, lane: usize) -> &LaneBody {
        self.bodies[lane].as_ref().expect("`Batch::lane` only hands out loaded lanes")
    }

    /// A segment's frame in the ground's, at the last velocity update.
    #[inline(always)]
    pub(crate) fn midstep_pose(&self, lane: usize, segment: usize) -> Pose {
        let slot = &self.slots[self.body(lane).slots[segment]];
        let tree = &self.trees[slot.topology.tree];
        let offset = tree.position_residue.get(lane) + slot.frame.anchor.get(lane);
        Pose::new(tree.position.get(lane) + offset, slot.frame.orientation.get(lane))
    }

    /// A segment's angular velocity and the velocity of its anchor, in the ground's frame.
    #[inline(always)]
    pub(crate) fn velocity(&self, lane: usize, segment: usize) -> (DVec3, DVec3) {
        let slot = &self.slots[self.body(lane).slots[segment]];
        let (own, tree) = (&slot.frame.velocity, &self.trees[slot.topology.tree]);
        (own.angular.get(lane), own.linear.get(lane) + tree.velocity.get(lane))
    }

    /// A floating tree's centre of mass in the ground's frame, now.
    fn floating_centre(&self, lane: usize, tree: &TreeLanes<R>, mass: f64) -> DVec3 {
        let travel = tree.momentum.get(lane) * (self.shared.lag.get(lane) / mass);
        tree.position.get(lane) + tree.position_residue.get(lane) + travel
    }

    /// A segment's frame in the ground's, now.
    #[inline(always)]
    fn pose(&self, lane: usize, segment: usize) -> Pose {
        let body = self.body(lane);
        if !body.has_stepped {
            return body.first_poses.get_or_init(|| self.first_poses(lane))[segment].0;
        }
        let (pose, lag) = (self.midstep_pose(lane, segment), self.shared.lag.get(lane));
        let (spin, velocity) = self.velocity(lane, segment);
        let turn = DQuat::from_vec4((spin * (0.5 * lag)).extend(1.0));
        Pose::new(pose.position + velocity * lag, (turn * pose.orientation).normalize())
    }

    /// Each segment's frame and velocity, before the first step has found them.
    #[cold]
    fn first_poses(&self, lane: usize) -> Vec<(Pose, (DVec3, DVec3))> {
        let (body, mut exact) = (self.body(lane), Kernel::<f64>::new());
        exact.load_to_read(0, &body.model, &self.saved(lane), 1.0);
        exact.synchronize();
        (0..body.slots.len()).map(|it| (exact.midstep_pose(0, it), exact.velocity(0, it))).collect()
    }

    /// Calls `visit` with the segment, the other (if not the ground), the arm from the first's
    /// anchor, the normal and the impulse of each contact of the last step.
    fn each_contact(
        &self,
        lane: usize,
        segments: impl Iterator<Item = usize>,
        mut visit: impl FnMut(usize, Option<usize>, DVec3, DVec3, DVec3),
    ) {
        let body = self.body(lane);
        if !body.has_stepped {
            return;
        }
        for segment in segments {
            let slot = &self.slots[body.slots[segment]];
            for contact in
                slot.ground_contacts.iter().filter(|contact| contact.impulse.z.get(lane) > 0.0)
            {
                visit(segment, None, contact.arm.get(lane), DVec3::Z, contact.impulse.get(lane));
            }
            for patch in slot.patches.all.iter().filter(|it| it.contact.impulse.z.get(lane) > 0.0) {
                let (axes, contact) = (patch.axes.get(lane), &patch.contact);
                let impulse = axes * contact.impulse.get(lane);
                visit(segment, None, contact.arm.get(lane), axes.z_axis, impulse);
            }
        }
        if !self.robots.is_empty() {
            self.each_robot_contact(lane, &mut |segment, [arm, normal, impulse]| {
                visit(segment, None, arm, normal, impulse);
            });
        }
        for cached in &body.friction_anchors {
            visit(
                cached.segments[0],
                Some(cached.segments[1]),
                cached.arm,
                cached.normal,
                cached.impulse,
            );
        }
    }

    fn each_contact_point(&self, lane: usize, mut visit: impl FnMut(ContactPoint)) {
        let model = &*self.body(lane).model.0;
        self.each_contact(lane, 0..model.segments.len(), |segment, other, arm, _, impulse| {
            let position = self.midstep_pose(lane, segment).position + arm;
            visit(ContactPoint {
                link: model.segments[segment].link,
                other: other.map(|other| model.segments[other].link),
                position: model.world_from_ground * position,
                force: model.world_from_ground.orientation * impulse / self.shared.step.get(lane),
            });
        });
    }
}

impl Kernel<f64> {
    /// Each segment's angular and anchor accelerations, and its joint's, under gravity and the
    /// given forces alone: a (force, torque about its anchor) on each segment, and one per degree
    /// of freedom.
    pub(crate) fn accelerations(
        &mut self,
        outer: &[(DVec3, DVec3)],
        inner: &[[f64; 3]],
    ) -> Vec<(DVec3, DVec3, [f64; 3])> {
        // With a step of 1 s, impulses are forces and changes of velocity are accelerations.
        self.shared.step = 1.0;
        self.any_water = true;
        self.slots.iter_mut().for_each(|slot| slot.constants.gimbal = false);
        for tree in &mut self.trees {
            let mut mean = Vec3::default();
            for index in tree.slots.clone() {
                let (earlier, rest) = self.slots.split_at_mut(index);
                rest[0].find_bias(earlier, 1.0, false, &mut mean);
            }
            tree.mean_acceleration = mean * tree.inverse_mass;
        }
        for ((slot, &(force, torque)), efforts) in self.slots.iter_mut().zip(outer).zip(inner) {
            // The place of the drag serves for any force from outside.
            slot.drag.impulse.force.set(0, force);
            slot.drag.impulse.torque.set(0, torque);
            slot.dofs.iter_mut().zip(efforts).for_each(|(dof, &effort)| dof.apply_only(effort));
        }
        self.inward_pass(Refresh::Modes);
        self.outward_pass(true, Then::Nothing);
        let read = |slot: &super::Slot<f64>| {
            let motion = slot.solve.change + slot.bias.acceleration;
            let linear = motion.linear - self.trees[slot.topology.tree].mean_acceleration;
            (motion.angular.get(0), linear.get(0), slot.dofs.map(|dof| dof.change))
        };
        self.slots.iter().map(read).collect()
    }
}

impl<R: Real> AnyKernel for Kernel<R> {
    fn lanes(&self) -> usize {
        R::LANES
    }

    fn usage(&self) -> LaneUsage {
        self.usage
    }

    fn step_size(&self, lane: usize) -> f64 {
        self.body(lane).step
    }

    fn is_loaded(&self, lane: usize) -> bool {
        self.bodies[lane].is_some()
    }

    fn running(&self) -> u32 {
        self.shared.running.bits()
    }

    fn load(&mut self, lane: usize, model: &Model, state: &State, step: f64) {
        Kernel::load(self, lane, model, state, step);
    }

    fn unload(&mut self, lane: usize) {
        Kernel::unload(self, lane);
    }

    fn step(&mut self) {
        Kernel::step(self);
    }

    fn model(&self, lane: usize) -> &Model {
        &self.body(lane).model
    }

    fn saved(&self, lane: usize) -> State {
        self.state(lane).expect("`Batch::lane` only hands out loaded lanes")
    }

    fn set_controls(&mut self, lane: usize, controls: &[f32]) {
        let Some(body) = &self.bodies[lane] else { return };
        let commands = self.commands.as_flattened_mut();
        for input in &body.inputs {
            if let Some(&control) = controls.get(input.actuator) {
                commands[input.command].set(lane, input.map.command(control.into()));
            }
        }
        if !self.robots.is_empty() {
            self.set_robot_controls(lane, controls);
        }
    }

    fn set_motors(&mut self, lane: usize, on: bool) {
        self.shared.motors_on.set(lane, on);
    }

    fn set_friction(&mut self, lane: usize, on: bool) {
        self.shared.friction_on.set(lane, on);
    }

    fn halt(&mut self, lane: usize) {
        let Some(body) = &mut self.bodies[lane] else { return };
        body.first_poses.take();
        for tree in &mut self.trees {
            let TreeLanes {
                momentum,
                angular_momentum,
                spin,
                updated_angular_momentum,
                velocity,
                ..
            } = tree;
            for vector in [momentum, angular_momentum, spin, updated_angular_momentum, velocity] {
                vector.set(lane, DVec3::ZERO);
            }
            tree.updated_energy.set(lane, 0.0);
            tree.energy_budget.set(lane, 0.0);
        }
        for slot in &mut self.slots {
            slot.frame.velocity.angular.set(lane, DVec3::ZERO);
            slot.frame.velocity.linear.set(lane, DVec3::ZERO);
            slot.dofs.iter_mut().for_each(|dof| dof.speed.set(lane, 0.0));
            slot.drag.added_mass.restore(lane, &Default::default());
        }
    }

    #[inline]
    fn joint_position(&self, lane: usize, link: usize, dof: usize) -> f32 {
        let body = self.body(lane);
        let model = &*body.model.0;
        model.links[link].dofs.get(dof).map_or(0.0, |&(segment, dof)| {
            let lanes = &self.slots[body.slots[segment]].dofs[dof];
            let moved =
                lanes.position.get(lane) + lanes.speed.get(lane) * self.shared.lag.get(lane);
            (moved + model.segments[segment].dofs[dof].joint.reference) as f32 + 0.0
        })
    }

    fn joint_speed(&self, lane: usize, link: usize, dof: usize) -> f32 {
        let body = self.body(lane);
        let speed = |&(segment, dof): &(usize, usize)| {
            self.slots[body.slots[segment]].dofs[dof].speed.get(lane) as f32 + 0.0
        };
        body.model.0.links[link].dofs.get(dof).map_or(0.0, speed)
    }

    fn link_velocity(&self, lane: usize, link: usize) -> (DVec3, DVec3) {
        let (body, model) = (self.body(lane), &*self.body(lane).model.0);
        let (place, segment) = (&model.links[link], model.links[link].segments.start);
        let (pose, (spin, velocity)) = match body.has_stepped {
            true => (self.midstep_pose(lane, segment), self.velocity(lane, segment)),
            false => body.first_poses.get_or_init(|| self.first_poses(lane))[segment],
        };
        let velocity = velocity + spin.cross(pose.orientation * place.segment_from_link.position);
        let to_world = model.world_from_ground.orientation;
        (to_world * spin + 0.0, to_world * velocity + 0.0)
    }

    fn push(&mut self, lane: usize, velocity: DVec3) {
        let model = self.body(lane).model.clone();
        let model = &*model.0;
        let velocity = model.world_from_ground.orientation.conjugate() * velocity;
        if let Some((tree, lanes)) =
            model.trees.iter().zip(&mut self.trees).find(|it| it.0.floating)
        {
            lanes.momentum.set(lane, lanes.momentum.get(lane) + velocity * tree.mass);
            lanes.velocity.set(lane, lanes.velocity.get(lane) + velocity);
        } else {
            for &(segment, dof) in &model.links[0].dofs {
                let (spec, slot) =
                    (&model.segments[segment].dofs[dof], self.body(lane).slots[segment]);
                if let JointKind::Slide(_) = spec.joint.kind {
                    let axis = self.pose(lane, segment).orientation * spec.axis;
                    let speed = &mut self.slots[slot].dofs[dof].speed;
                    speed.set(lane, speed.get(lane) + velocity.dot(axis));
                }
            }
        }
        if let Some(body) = &mut self.bodies[lane] {
            body.first_poses.take();
        }
    }

    fn link_pose(&self, lane: usize, link: usize) -> Pose {
        let model = &*self.body(lane).model.0;
        let place = &model.links[link];
        let pose = self.pose(lane, place.segments.start);
        model.to_world(if place.segment_from_link == Pose::IDENTITY {
            pose
        } else {
            pose * place.segment_from_link
        })
    }

    fn centre_of_mass(&self, lane: usize) -> DVec3 {
        let model = &*self.body(lane).model.0;
        let mut centre = DVec3::ZERO;
        for (tree, lanes) in model.trees.iter().zip(&self.trees) {
            if tree.floating {
                centre += self.floating_centre(lane, lanes, tree.mass) * (tree.mass / model.mass);
            } else if tree.mass > 0.0 {
                for index in tree.segments.clone() {
                    let segment = &model.segments[index];
                    centre += self.pose(lane, index) * segment.centre * (segment.mass / model.mass);
                }
            }
        }
        model.to_world(centre)
    }

    fn centre_of_tree(&self, lane: usize, link: usize) -> Option<DVec3> {
        let body = self.body(lane);
        let model = &*body.model.0;
        let index = self.slots[body.slots[model.links[link].segments.start]].topology.tree;
        let tree = Some(&model.trees[index]).filter(|tree| tree.floating)?;
        Some(model.to_world(self.floating_centre(lane, &self.trees[index], tree.mass)))
    }

    fn read_joint_positions(&self, lane: usize, dofs: &[(usize, usize)], positions: &mut [f32]) {
        for (position, &(link, dof)) in positions.iter_mut().zip(dofs) {
            *position = self.joint_position(lane, link, dof);
        }
    }

    fn read_touched_faces(&self, lane: usize, first: usize, faces: &mut [Faces]) {
        let (body, model) = (self.body(lane), &*self.body(lane).model.0);
        faces.fill(Faces::default());
        let Some(links) = Some(&model.links[first..][..faces.len()]).filter(|it| !it.is_empty())
        else {
            return;
        };
        let segments = links.iter().flat_map(|place| place.segments.clone());
        self.each_contact(lane, segments, |segment, other, _, normal, _| {
            for (segment, outward) in [(Some(segment), -normal), (other, normal)] {
                let index = segment.map(|it| model.segments[it].link.wrapping_sub(first));
                let Some((index, place)) = index.and_then(|it| Some((it, links.get(it)?))) else {
                    continue;
                };
                let axes = self.slots[body.slots[place.segments.start]].frame.axes.get(lane);
                let in_segment = axes.transpose() * outward;
                faces[index]
                    .insert_facing(place.segment_from_link.orientation.conjugate() * in_segment);
            }
        });
    }

    fn read_link_poses(&self, lane: usize, first: usize, poses: &mut [Pose]) {
        for (pose, link) in poses.iter_mut().zip(first..) {
            *pose = self.link_pose(lane, link);
        }
    }

    fn read_contacts(&self, lane: usize, points: &mut Vec<ContactPoint>) {
        points.clear();
        self.each_contact_point(lane, |point| points.push(point));
    }

    fn append_arrays(&mut self, arrays: &mut Arrays) {
        let mut now = self.synchronized.take().unwrap_or_else(|| Box::new(Self::new()));
        now.synchronize_from(self);
        for (lane, body) in self.bodies.iter().enumerate() {
            let Some(LaneBody { model: Model(model), .. }) = body else { continue };
            now.append_qpos(lane, &mut arrays.qpos);
            now.append_qvel(lane, &mut arrays.qvel);
            arrays.diverged.push(!self.shared.running.get(lane));

            let first = arrays.link_poses.len();
            arrays.link_poses.extend((0..model.links.len()).map(|link| now.link_frame(lane, link)));
            arrays.contact_forces.resize(arrays.link_poses.len(), DVec3::ZERO);
            arrays.contact_torques.resize(arrays.link_poses.len(), DVec3::ZERO);
            self.each_contact_point(lane, |ContactPoint { link, other, position, force }| {
                for (link, force) in [(Some(link), force), (other, -force)] {
                    let Some(link) = link.map(|link| first + link) else { continue };
                    let arm = position - arrays.link_poses[link].position;
                    arrays.contact_forces[link] += force;
                    arrays.contact_torques[link] += arm.cross(force);
                }
            });
        }
        self.synchronized = Some(now);
    }

    fn diagnostics(&self, lane: usize) -> Diagnostics {
        let (body, shared) = (self.body(lane), &self.shared);
        // Adding zero turns −0 into 0: the sign of a zero is all that neighbours can change.
        Diagnostics {
            steps: body.steps,
            dropped_contacts: body.dropped_contacts,
            max_speed: shared.max_speed_squared.get(lane).sqrt() + 0.0,
            max_penetration: shared.max_penetration.get(lane) + 0.0,
            max_self_penetration: shared.max_self_penetration.get(lane) + 0.0,
            max_effort: shared.max_effort.get(lane) + 0.0,
            motor_work: shared.motor_work.get(lane) + 0.0,
            motor_effort: shared.motor_effort.get(lane) + 0.0,
        }
    }
}
