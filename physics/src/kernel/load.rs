//! Puts a model and a state into a lane, and takes the state out again.

use glam::DMat3;

use super::slot::{Slot, TreeLanes};
use super::{Input, Kernel, LaneBody};
use crate::math::{Mask, Real};
use crate::model::{Articulation, Compiled, Model, Motor, Segment, Tree};
use crate::state::{DofState, SegmentState, State, TreeState};
use crate::water::Water;

impl<R: Real> Kernel<R> {
    /// The state must be one of this model.
    pub(crate) fn load(&mut self, lane: usize, model: &Model, state: &State, step: f64) {
        self.load_to_read(lane, model, state, step);
        self.reserve_part_contacts(lane);
        self.attach_pairs(lane);
        self.load_robot(lane, &state.robot);
    }

    /// All of `load` but what only a step needs.
    pub(crate) fn load_to_read(&mut self, lane: usize, model: &Model, state: &State, step: f64) {
        let compiled = &*model.0;
        self.reserve_slots(compiled);
        self.clear_lane(lane);
        self.shared.set_ground(lane, compiled, step);
        self.shared.set_part_contacts(lane, compiled.mass, step);
        self.terrain.set(lane, compiled.world.terrain());
        let mut slots = Vec::with_capacity(compiled.segments.len());
        for ((lanes, tree), saved) in self.trees.iter_mut().zip(&compiled.trees).zip(&state.trees) {
            lanes.set(lane, Some(tree), saved);
            for (offset, index) in tree.segments.clone().enumerate() {
                let (slot, segment) =
                    (&mut self.slots[lanes.slots.start + offset], &compiled.segments[index]);
                slot.set(lane, segment, &state.segments[index], step);
                slot.set_surroundings(lane, segment, tree, compiled, step);
                let commands = self.commands[lanes.slots.start + offset].iter_mut();
                for (command, saved) in commands.zip(&state.segments[index].dofs) {
                    command.set(lane, saved.command);
                }
                slots.push(lanes.slots.start + offset);
            }
        }
        for patch in &state.patches {
            self.slots[slots[patch.segment]].patches.restore(lane, patch);
        }
        for water in &state.water {
            self.slots[slots[water.segment]].drag.added_mass.restore(lane, water);
        }
        for motor in &compiled.motors {
            let dof = &compiled.segments[motor.segment].dofs[motor.dof];
            self.slots[slots[motor.segment]].dofs[motor.dof].set_motor(lane, motor, dof, step);
            self.slots[slots[motor.segment]].set_back_emf(lane, motor, dof, step);
        }

        let shared = &mut self.shared;
        shared.running.set(lane, true);
        shared.motors_on.set(lane, state.motors_on);
        shared.friction_on.set(lane, state.friction_on);
        shared.step.set(lane, step);
        shared.inverse_step.set(lane, 1.0 / step);
        shared.lag.set(lane, state.lag);
        shared.gravity.set(lane, compiled.gravity);

        let totals = &state.diagnostics;
        shared.max_speed_squared.set(lane, totals.max_speed * totals.max_speed);
        shared.max_penetration.set(lane, totals.max_penetration);
        shared.max_self_penetration.set(lane, totals.max_self_penetration);
        shared.max_effort.set(lane, totals.max_effort);
        shared.motor_work.set(lane, totals.motor_work);
        shared.motor_effort.set(lane, totals.motor_effort);

        let input = |it: &Motor| Input {
            actuator: it.actuator,
            command: 3 * slots[it.segment] + it.dof,
            map: it.input,
        };
        self.bodies[lane] = Some(LaneBody {
            inputs: compiled.motors.iter().map(input).collect(),
            slots,
            step,
            steps: totals.steps,
            dropped_contacts: totals.dropped_contacts,
            friction_anchors: state.friction_anchors.clone(),
            ..LaneBody::new(model)
        });
        self.attach(lane);
        self.find_extent();
    }

    pub(crate) fn unload(&mut self, lane: usize) {
        self.clear_lane(lane);
        self.drop_unused_robots();
        self.find_extent();
    }

    /// Leaves nothing in a lane that could reach its next body.
    fn clear_lane(&mut self, lane: usize) {
        if let Some(body) = self.bodies[lane].take() {
            self.detach(lane, &body.slots);
            let (segment, state) = (Segment::default(), SegmentState::default());
            body.slots.iter().for_each(|&slot| self.slots[slot].set(lane, &segment, &state, 1.0));
        }
        self.trees.iter_mut().for_each(|tree| tree.set(lane, None, &TreeState::default()));
        for slot in &mut self.slots {
            // Padding rides on its neighbours' parents, so a divergence reaches it too.
            slot.solve.change.angular.set(lane, glam::DVec3::ZERO);
            slot.solve.change.linear.set(lane, glam::DVec3::ZERO);
            slot.set_state(lane, &SegmentState::default());
        }
        self.commands.as_flattened_mut().iter_mut().for_each(|command| command.set(lane, 0.0));
        self.clear_robot(lane);
        let shared = &mut self.shared;
        shared.running.set(lane, false);
        shared.explicit.set(lane, false);
    }

    /// `None` for an empty lane.
    pub(crate) fn state(&self, lane: usize) -> Option<State> {
        let body = self.bodies[lane].as_ref()?;
        let trees = &self.trees[..body.model.0.trees.len()];
        Some(State {
            trees: trees.iter().map(|tree| tree.state(lane)).collect(),
            segments: body
                .slots
                .iter()
                .map(|&slot| self.slots[slot].state(lane, &self.commands[slot]))
                .collect(),
            friction_anchors: body.friction_anchors.clone(),
            patches: (body.slots.iter().enumerate())
                .flat_map(|(segment, &slot)| self.slots[slot].patches.state(lane, segment))
                .collect(),
            water: (body.slots.iter().enumerate())
                .filter_map(|(segment, &slot)| {
                    self.slots[slot].drag.added_mass.state(lane, segment)
                })
                .collect(),
            robot: self.robot_state(lane),
            lag: self.shared.lag.get(lane),
            motors_on: self.shared.motors_on.get(lane),
            friction_on: self.shared.friction_on.get(lane),
            diagnostics: Default::default(),
        })
    }
}

impl<R: Real> Slot<R> {
    /// Sets all but the ground's damping and the water's density, which stay at zero.
    pub(super) fn set(&mut self, lane: usize, segment: &Segment, state: &SegmentState, step: f64) {
        let (constants, solid) = (&mut self.constants, segment.solid.unwrap_or_default());
        constants.anchor_in_parent.set(lane, segment.pose.position);
        constants.rest.set(lane, segment.pose.orientation);
        constants.ball.set(lane, segment.articulation == Articulation::Ball);
        constants.hinged.set(lane, segment.articulation == Articulation::Hinges);
        constants.gimbal.set(lane, segment.can_lock());
        constants.slides.set(lane, segment.articulation == Articulation::Slide);
        constants.centre.set(lane, segment.centre);
        constants.mass.set(lane, segment.mass);
        constants.moments.set(lane, segment.moments);
        constants.core.set(lane, solid.core);
        constants.radius.set(lane, solid.radius);
        constants.friction.set(lane, solid.friction);
        constants.bounding_radius.set(lane, solid.core.with_x(0.0).length() + solid.radius);
        for (index, dof) in self.dofs.iter_mut().enumerate() {
            dof.set(lane, segment.dofs.get(index), step);
            if segment.articulation == Articulation::Hinges && segment.dofs.len() == 3 {
                dof.regularize_gimbal_lock(lane, &segment.dofs[index], step);
            }
        }
        for (index, uses) in self.points.uses.iter_mut().enumerate() {
            uses.set(lane, index < solid.ground_contacts());
        }
        self.points.friction.set(lane, solid.ground_friction.unwrap_or(0.0));
        self.points.clear_springs(lane);
        self.patches.set(lane, &solid, None);
        self.drag.set(lane, &solid, 0.0, &Water::new(0.0), step);
        self.clear_back_emf(lane);
        self.set_state(lane, state);
    }

    fn set_surroundings(
        &mut self,
        lane: usize,
        segment: &Segment,
        tree: &Tree,
        model: &Compiled,
        step: f64,
    ) {
        let Some(solid) = &segment.solid else { return };
        let link = &model.segments[model.links[segment.link].segments.clone()];
        let link_mass: f64 = link.iter().map(|segment| segment.mass).sum();
        let terrain = model.world.terrain().filter(|_| solid.ground_friction.is_some());
        let patches = self.patches.set(lane, solid, terrain);
        // About half of a solid's patches can touch at once.
        let corner_mass = link_mass / (1 + solid.ground_contacts() + patches.div_ceil(2)) as f64;
        self.points.set_springs(lane, model, tree.mass, corner_mass, step);
        if let Some(water) = &model.world.water {
            self.drag.set(lane, solid, link_mass, water, step);
        }
    }

    fn set_state(&mut self, lane: usize, state: &SegmentState) {
        self.rotation.set(lane, state.rotation);
        for (dof, saved) in self.dofs.iter_mut().zip(&state.dofs) {
            dof.position.set(lane, saved.position);
            dof.speed.set(lane, saved.speed);
            dof.motor_impulse.set(lane, saved.motor_impulse);
            dof.change.set(lane, 0.0);
        }
        for (contact, saved) in self.ground_contacts.iter_mut().zip(&state.ground_contacts) {
            contact.set_state(lane, saved);
        }
    }

    fn state(&self, lane: usize, commands: &[R; 3]) -> SegmentState {
        SegmentState {
            rotation: self.rotation.get(lane),
            dofs: [0, 1, 2].map(|j| (&self.dofs[j], &commands[j])).map(|(dof, command)| DofState {
                position: dof.position.get(lane),
                speed: dof.speed.get(lane),
                command: command.get(lane),
                motor_impulse: dof.motor_impulse.get(lane),
            }),
            ground_contacts: self.ground_contacts.each_ref().map(|contact| contact.state(lane)),
        }
    }
}

impl<R: Real> TreeLanes<R> {
    fn set(&mut self, lane: usize, tree: Option<&Tree>, state: &TreeState) {
        let floating = tree.filter(|tree| tree.floating);
        let rigid_inverse_inertia = tree.and_then(|tree| tree.rigid_inverse_inertia);
        self.floating.set(lane, floating.is_some());
        self.rigid.set(lane, rigid_inverse_inertia.is_some());
        self.mass.set(lane, floating.map_or(0.0, |tree| tree.mass));
        self.inverse_mass.set(lane, floating.map_or(0.0, |tree| 1.0 / tree.mass));
        self.rigid_inverse_inertia.set(lane, rigid_inverse_inertia.unwrap_or(DMat3::ZERO));

        self.position.set(lane, state.position);
        self.position_residue
            .set(lane, state.position_residue + (state.position - self.position.get(lane)));
        self.momentum.set(lane, state.momentum);
        self.angular_momentum.set(lane, state.angular_momentum);
        self.orientation.set(lane, state.orientation);
        self.spin.set(lane, state.spin);
        self.updated_angular_momentum.set(lane, state.updated_angular_momentum);
        self.updated_energy.set(lane, state.updated_energy);
        self.updated_inertia.set(lane, state.updated_inertia);
        self.energy_budget.set(lane, state.energy_budget);
    }

    fn state(&self, lane: usize) -> TreeState {
        TreeState {
            position: self.position.get(lane),
            position_residue: self.position_residue.get(lane),
            momentum: self.momentum.get(lane),
            angular_momentum: self.angular_momentum.get(lane),
            orientation: self.orientation.get(lane),
            spin: self.spin.get(lane),
            updated_angular_momentum: self.updated_angular_momentum.get(lane),
            updated_energy: self.updated_energy.get(lane),
            updated_inertia: self.updated_inertia.get(lane),
            energy_budget: self.energy_budget.get(lane),
        }
    }
}
