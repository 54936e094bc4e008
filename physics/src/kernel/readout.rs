//! What a controller reads from a lane, and sets in it, between steps.

use glam::{DQuat, DVec3};

use super::slot::TreeLanes;
use super::{Kernel, Occupant};
use crate::batch::Engine;
use crate::math::{Mask, Real};
use crate::{ContactPoint, Faces, Gauges, Model, Pose, State};

impl<R: Real> Kernel<R> {
    fn occupant(&self, lane: usize) -> &Occupant {
        self.occupants[lane].as_ref().expect("`Batch::lane` only hands out loaded lanes")
    }

    /// A segment's frame in the ground's, at the last kick.
    pub(crate) fn kick_pose(&self, lane: usize, segment: usize) -> Pose {
        let slot = &self.slots[self.occupant(lane).slots[segment]];
        let tree = &self.trees[slot.wiring.tree];
        let offset = tree.position_residue.get(lane) + slot.frame.anchor.get(lane);
        Pose::new(tree.position.get(lane) + offset, slot.frame.orientation.get(lane))
    }

    /// A segment's angular velocity and the velocity of its anchor, in the ground's frame.
    pub(crate) fn velocity(&self, lane: usize, segment: usize) -> (DVec3, DVec3) {
        let slot = &self.slots[self.occupant(lane).slots[segment]];
        let (own, tree) = (&slot.frame.velocity, &self.trees[slot.wiring.tree]);
        (own.angular.get(lane), own.linear.get(lane) + tree.velocity.get(lane))
    }

    /// A floating tree's centre of mass in the ground's frame, now.
    fn floating_centre(&self, lane: usize, tree: &TreeLanes<R>, mass: f64) -> DVec3 {
        let travel = tree.momentum.get(lane) * (self.shared.lag.get(lane) / mass);
        tree.position.get(lane) + tree.position_residue.get(lane) + travel
    }

    /// A segment's frame in the ground's, now.
    fn pose(&self, lane: usize, segment: usize) -> Pose {
        let occupant = self.occupant(lane);
        if occupant.steps == 0 {
            return occupant
                .first_poses
                .get_or_init(|| occupant.model.segment_poses(&self.saved(lane)))[segment];
        }
        let (pose, lag) = (self.kick_pose(lane, segment), self.shared.lag.get(lane));
        let (spin, velocity) = self.velocity(lane, segment);
        let turn = DQuat::from_vec4((spin * (0.5 * lag)).extend(1.0));
        Pose::new(pose.position + velocity * lag, (turn * pose.orientation).normalize())
    }

    /// Calls `visit` with the segment, the other (if not the ground), the arm from the first's
    /// anchor, the normal and the impulse of each contact of the last step.
    fn each_contact(
        &self,
        lane: usize,
        segments: std::ops::Range<usize>,
        mut visit: impl FnMut(usize, Option<usize>, DVec3, DVec3, DVec3),
    ) {
        let occupant = self.occupant(lane);
        if occupant.steps == 0 {
            return;
        }
        for segment in segments {
            let slot = &self.slots[occupant.slots[segment]];
            for footing in slot.footings.iter().filter(|footing| footing.impulse.z.get(lane) > 0.0)
            {
                visit(segment, None, footing.arm.get(lane), DVec3::Z, footing.impulse.get(lane));
            }
            for tread in slot.treads.all.iter().filter(|it| it.footing.impulse.z.get(lane) > 0.0) {
                let (axes, footing) = (tread.axes.get(lane), &tread.footing);
                let impulse = axes * footing.impulse.get(lane);
                visit(segment, None, footing.arm.get(lane), axes.z_axis, impulse);
            }
        }
        for grip in &occupant.grips {
            visit(grip.segments[0], Some(grip.segments[1]), grip.arm, grip.normal, grip.impulse);
        }
    }
}

impl Kernel<f64> {
    /// Each segment's angular and anchor accelerations, and its joint's, under gravity and the given
    /// forces alone: a (force, torque about its anchor) on each segment, and one per degree of freedom.
    pub(crate) fn accelerations(
        &mut self,
        outer: &[(DVec3, DVec3)],
        inner: &[[f64; 3]],
    ) -> Vec<(DVec3, DVec3, [f64; 3])> {
        // With a step of 1 s, impulses are forces and changes of velocity are accelerations.
        self.shared.step = 1.0;
        self.any_water = true;
        self.find_bias(false);
        for ((slot, &(force, torque)), efforts) in self.slots.iter_mut().zip(outer).zip(inner) {
            // The place of the drag serves for any force from outside.
            slot.drag.impulse.force.set(0, force);
            slot.drag.impulse.torque.set(0, torque);
            slot.dofs.iter_mut().zip(efforts).for_each(|(dof, &effort)| dof.apply_only(effort));
        }
        self.eliminate();
        self.substitute(true, None);
        let read = |slot: &super::Slot<f64>| {
            let motion = slot.solve.change + slot.bias.acceleration;
            let linear = motion.linear - self.trees[slot.wiring.tree].mean_acceleration;
            (motion.angular.get(0), linear.get(0), slot.dofs.map(|dof| dof.change))
        };
        self.slots.iter().map(read).collect()
    }
}

impl<R: Real> Engine for Kernel<R> {
    fn lanes(&self) -> usize {
        R::LANES
    }

    fn is_loaded(&self, lane: usize) -> bool {
        self.occupants[lane].is_some()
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
        &self.occupant(lane).model
    }

    fn saved(&self, lane: usize) -> State {
        self.state(lane).expect("`Batch::lane` only hands out loaded lanes")
    }

    fn set_controls(&mut self, lane: usize, controls: &[f32]) {
        let Some(occupant) = &self.occupants[lane] else { return };
        for (motor, &control) in occupant.model.0.motors.iter().zip(controls) {
            let command = &mut self.slots[occupant.slots[motor.segment]].dofs[motor.dof].command;
            command.set(lane, motor.command(control.into()));
        }
    }

    fn set_motors(&mut self, lane: usize, on: bool) {
        self.shared.motors_on.set(lane, on);
    }

    fn set_friction(&mut self, lane: usize, on: bool) {
        self.shared.friction_on.set(lane, on);
    }

    fn halt(&mut self, lane: usize) {
        let Some(occupant) = &mut self.occupants[lane] else { return };
        occupant.first_poses.take();
        for tree in &mut self.trees {
            let TreeLanes {
                momentum,
                angular_momentum,
                spin,
                kicked_angular_momentum,
                velocity,
                ..
            } = tree;
            for vector in [momentum, angular_momentum, spin, kicked_angular_momentum, velocity] {
                vector.set(lane, DVec3::ZERO);
            }
            tree.kicked_energy.set(lane, 0.0);
            tree.earned_energy.set(lane, 0.0);
        }
        for slot in &mut self.slots {
            slot.frame.velocity.angular.set(lane, DVec3::ZERO);
            slot.frame.velocity.linear.set(lane, DVec3::ZERO);
            slot.dofs.iter_mut().for_each(|dof| dof.speed.set(lane, 0.0));
        }
    }

    fn joint_position(&self, lane: usize, link: usize, dof: usize) -> f32 {
        let occupant = self.occupant(lane);
        let model = &*occupant.model.0;
        model.links[link].dofs.get(dof).map_or(0.0, |&(segment, dof)| {
            let lanes = &self.slots[occupant.slots[segment]].dofs[dof];
            let moved =
                lanes.position.get(lane) + lanes.speed.get(lane) * self.shared.lag.get(lane);
            (moved + model.segments[segment].dofs[dof].joint.reference) as f32
        })
    }

    fn touched_faces(&self, lane: usize, link: usize) -> Faces {
        let occupant = self.occupant(lane);
        let place = &occupant.model.0.links[link];
        let axes = &self.slots[occupant.slots[place.segments.start]].frame.axes;
        let mut faces = Faces::default();
        self.each_contact(lane, place.segments.clone(), |segment, other, _, normal, _| {
            let outward = match other {
                _ if place.segments.contains(&segment) => -normal,
                Some(other) if place.segments.contains(&other) => normal,
                _ => return,
            };
            let in_segment = axes.get(lane).transpose() * outward;
            faces.insert_facing(place.segment_from_link.orientation.conjugate() * in_segment);
        });
        faces
    }

    fn link_pose(&self, lane: usize, link: usize) -> Pose {
        let model = &*self.occupant(lane).model.0;
        let place = &model.links[link];
        model.world_from_ground * self.pose(lane, place.segments.start) * place.segment_from_link
    }

    fn centre_of_mass(&self, lane: usize) -> DVec3 {
        let model = &*self.occupant(lane).model.0;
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
        model.world_from_ground * centre
    }

    fn centre_of_tree(&self, lane: usize, link: usize) -> Option<DVec3> {
        let occupant = self.occupant(lane);
        let model = &*occupant.model.0;
        let index = self.slots[occupant.slots[model.links[link].segments.start]].wiring.tree;
        let tree = Some(&model.trees[index]).filter(|tree| tree.floating)?;
        Some(model.world_from_ground * self.floating_centre(lane, &self.trees[index], tree.mass))
    }

    fn contacts(&self, lane: usize) -> Vec<ContactPoint> {
        let model = &*self.occupant(lane).model.0;
        let mut points = Vec::new();
        self.each_contact(lane, 0..model.segments.len(), |segment, other, arm, _, impulse| {
            points.push(ContactPoint {
                link: model.segments[segment].link,
                other: other.map(|other| model.segments[other].link),
                position: model.world_from_ground * (self.kick_pose(lane, segment).position + arm),
                force: model.world_from_ground.orientation * impulse / self.shared.step.get(lane),
            });
        });
        points
    }

    fn gauges(&self, lane: usize) -> Gauges {
        let (occupant, shared) = (self.occupant(lane), &self.shared);
        // Adding zero turns −0 into 0: the sign of a zero is all that neighbours can change.
        Gauges {
            steps: occupant.steps,
            dropped_contacts: occupant.dropped_contacts,
            max_speed: shared.max_speed_squared.get(lane).sqrt() + 0.0,
            max_penetration: shared.max_penetration.get(lane) + 0.0,
            max_self_penetration: occupant.max_self_penetration + 0.0,
            max_effort: shared.max_effort.get(lane) + 0.0,
            motor_work: shared.motor_work.get(lane) + 0.0,
            motor_effort: shared.motor_effort.get(lane) + 0.0,
        }
    }
}
