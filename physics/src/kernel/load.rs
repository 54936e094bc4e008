//! Puts a model and a state into a lane, and takes the state out again.

use glam::DMat3;

use super::rough::patches;
use super::slot::{Slot, TreeLanes, Wiring};
use super::{Kernel, Occupant, Pair};
use crate::collide::MAX_TOUCHES;
use crate::math::{Mask, Real};
use crate::model::{Articulation, Compiled, Segment, SolidSpec, Tree};
use crate::state::{DofState, SegmentState, TreeState};
use crate::{Model, State};

/// The most points at which one body's solids may touch each other in one step.
const MAX_PART_CONTACTS: usize = 256;

impl<R: Real> Kernel<R> {
    /// The state must be one of this model.
    pub(crate) fn load(&mut self, lane: usize, model: &Model, state: &State, step: f64) {
        self.load_to_read(lane, model, state, step);
        let most_contacts = (MAX_TOUCHES * model.0.pairs.len()).min(MAX_PART_CONTACTS);
        let with_springs = most_contacts + model.0.springs.len();
        self.coupling.reserve(with_springs, model.0.segments.len());
        if let Some(occupant) = &mut self.occupants[lane] {
            occupant.most_contacts = most_contacts;
            occupant.contacts.reserve(with_springs);
            occupant.grips.reserve(most_contacts);
        }
        self.list_pairs();
    }

    /// All of `load` but what only a step needs.
    pub(crate) fn load_to_read(&mut self, lane: usize, model: &Model, state: &State, step: f64) {
        let compiled = &*model.0;
        self.make_room(compiled);
        self.blank(lane);
        self.shared.set_ground(lane, compiled, step);
        self.relief.set(lane, compiled.world.terrain());
        let mut slots = Vec::with_capacity(compiled.segments.len());
        for ((lanes, tree), saved) in self.trees.iter_mut().zip(&compiled.trees).zip(&state.trees) {
            lanes.set(lane, Some(tree), saved);
            for (offset, index) in tree.segments.clone().enumerate() {
                let (slot, segment) =
                    (&mut self.slots[lanes.slots.start + offset], &compiled.segments[index]);
                slot.set(lane, segment, &state.segments[index], step);
                slot.set_surroundings(lane, segment, tree, compiled, step);
                slots.push(lanes.slots.start + offset);
            }
        }
        for tread in &state.treads {
            self.slots[slots[tread.segment]].treads.restore(lane, tread);
        }
        for motor in &compiled.motors {
            let dof = &compiled.segments[motor.segment].dofs[motor.dof];
            self.slots[slots[motor.segment]].dofs[motor.dof].set_motor(lane, motor, dof, step);
        }

        let shared = &mut self.shared;
        shared.running.set(lane, true);
        shared.motors_on.set(lane, state.motors_on);
        shared.friction_on.set(lane, state.friction_on);
        shared.step.set(lane, step);
        shared.inverse_step.set(lane, 1.0 / step);
        shared.lag.set(lane, state.lag);
        shared.gravity.set(lane, compiled.gravity);

        self.occupants[lane] = Some(Occupant {
            model: model.clone(),
            slots,
            parents: Vec::new(),
            steps: 0,
            max_self_penetration: 0.0,
            dropped_contacts: 0,
            contacts: Vec::new(),
            most_contacts: 0,
            grips: state.grips.clone(),
            first_poses: std::cell::OnceCell::new(),
        });
        self.rewire();
    }

    pub(crate) fn unload(&mut self, lane: usize) {
        self.blank(lane);
        self.rewire();
        self.list_pairs();
    }

    /// Leaves nothing in a lane that could reach its next occupant.
    fn blank(&mut self, lane: usize) {
        if let Some(occupant) = self.occupants[lane].take() {
            let (segment, state) = (Segment::default(), SegmentState::default());
            occupant
                .slots
                .iter()
                .for_each(|&slot| self.slots[slot].set(lane, &segment, &state, 1.0));
        }
        self.trees.iter_mut().for_each(|tree| tree.set(lane, None, &TreeState::default()));
        for slot in &mut self.slots {
            // Padding rides on its neighbours' parents, so a divergence reaches it too.
            slot.solve.change.angular.set(lane, glam::DVec3::ZERO);
            slot.solve.change.linear.set(lane, glam::DVec3::ZERO);
            slot.set_state(lane, &SegmentState::default());
        }
        let shared = &mut self.shared;
        shared.running.set(lane, false);
        shared.explicit.set(lane, false);
        for gauge in [
            &mut shared.max_speed_squared,
            &mut shared.max_penetration,
            &mut shared.max_effort,
            &mut shared.motor_work,
            &mut shared.motor_effort,
        ] {
            gauge.set(lane, 0.0);
        }
    }

    /// Gives each tree as many slots as the model's needs.
    fn make_room(&mut self, model: &Compiled) {
        for (index, tree) in model.trees.iter().enumerate() {
            if index == self.trees.len() {
                self.trees.push(TreeLanes {
                    slots: self.slots.len()..self.slots.len(),
                    ..TreeLanes::default()
                });
            }
            let end = self.trees.get(index + 1).map_or(self.slots.len(), |next| next.slots.start);
            let missing = tree.segments.len().saturating_sub(end - self.trees[index].slots.start);
            if missing > 0 {
                let mut padding = Slot::default();
                for lane in 0..R::LANES {
                    padding.set(lane, &Segment::default(), &SegmentState::default(), 1.0);
                }
                self.slots.splice(end..end, std::iter::repeat_n(padding, missing));
                self.trees[index + 1..].iter_mut().for_each(|later| later.slots.start += missing);
                let held =
                    self.occupants.iter_mut().flatten().flat_map(|occupant| &mut occupant.slots);
                held.filter(|slot| **slot >= end).for_each(|slot| *slot += missing);
            }
        }
    }

    /// Works out, from the occupants, which slots are in use and what each must do.
    fn rewire(&mut self) {
        for slot in &mut self.slots {
            let Wiring { mut parents, mut children, .. } = std::mem::take(&mut slot.wiring);
            parents.clear();
            children.clear();
            slot.wiring = Wiring { parents, children, ..Wiring::default() };
        }
        self.trees.iter_mut().for_each(|tree| tree.slots.end = tree.slots.start + 1);
        (self.any_water, self.any_spring) = (false, false);
        self.any_rough = self.slots.iter().any(|slot| !slot.treads.all.is_empty());
        self.shared.any_explicit = self.shared.explicit.any();

        for (lane, occupant) in self.occupants.iter_mut().enumerate() {
            let Some(Occupant { model, slots, parents, .. }) = occupant else { continue };
            let model = &*model.0;
            self.any_water |= model.world.water.is_some();
            self.any_spring |= !model.springs.is_empty();
            parents.resize(self.slots.len(), None);
            for (index, (lanes, tree)) in self.trees.iter_mut().zip(&model.trees).enumerate() {
                lanes.slots.end = lanes.slots.end.max(lanes.slots.start + tree.segments.len());
                for (segment, &slot) in model
                    .segments
                    .iter()
                    .zip(&*slots)
                    .take(tree.segments.end)
                    .skip(tree.segments.start)
                {
                    let parent = segment.parent.map(|parent| slots[parent]);
                    parents[slot] = parent;
                    self.slots[slot].wiring.include(lane, index, parent, segment);
                }
            }
        }

        for child in (0..self.slots.len()).rev() {
            let (earlier, rest) = self.slots.split_at_mut(child);
            for &(parent, lanes) in &rest[0].wiring.parents {
                let mut weight = R::default();
                super::lanes_of(lanes.bits()).for_each(|lane| weight.set(lane, 1.0));
                earlier[parent].wiring.children.push((child, weight));
            }
        }
    }

    fn list_pairs(&mut self) {
        self.pairs.clear();
        for (lane, occupant) in self.occupants.iter().enumerate() {
            let Some(Occupant { model, slots, .. }) = occupant else { continue };
            let pair = |&[a, b]: &[usize; 2]| Pair {
                earlier: slots[a],
                later: slots[b],
                lanes: 1 << lane,
            };
            self.pairs.extend(model.0.pairs.iter().map(pair));
        }
        // A stable sort merges the lanes' runs, which are each in this order already.
        self.pairs.sort_by_key(|pair| (pair.later, pair.earlier));
        self.pairs.dedup_by(|next, kept| {
            let same = (next.later, next.earlier) == (kept.later, kept.earlier);
            kept.lanes |= if same { next.lanes } else { 0 };
            same
        });
        for slot in self.pairs.iter().flat_map(|pair| [pair.earlier, pair.later]) {
            self.slots[slot].wiring.any_pair = true;
        }
    }

    /// `None` for an empty lane.
    pub(crate) fn state(&self, lane: usize) -> Option<State> {
        let occupant = self.occupants[lane].as_ref()?;
        let trees = &self.trees[..occupant.model.0.trees.len()];
        Some(State {
            trees: trees.iter().map(|tree| tree.state(lane)).collect(),
            segments: occupant.slots.iter().map(|&slot| self.slots[slot].state(lane)).collect(),
            grips: occupant.grips.clone(),
            treads: (occupant.slots.iter().enumerate())
                .flat_map(|(segment, &slot)| self.slots[slot].treads.state(lane, segment))
                .collect(),
            lag: self.shared.lag.get(lane),
            motors_on: self.shared.motors_on.get(lane),
            friction_on: self.shared.friction_on.get(lane),
        })
    }
}

impl SolidSpec {
    fn footings(&self) -> usize {
        match self {
            Self { ground_friction: None, .. } | Self { on_terrain: true, .. } => 0,
            Self { radius: 0.0, .. } => 4,
            Self { core, .. } => 1 + usize::from(core.x > 0.0),
        }
    }
}

impl<R: Real> Wiring<R> {
    fn include(&mut self, lane: usize, tree: usize, parent: Option<usize>, segment: &Segment) {
        self.tree = tree;
        if let Some(parent) = parent {
            let known = self.parents.iter().position(|&(slot, _)| slot == parent);
            let index = known.unwrap_or_else(|| {
                self.parents.push((parent, R::Mask::default()));
                self.parents.len() - 1
            });
            self.parents[index].1.set(lane, true);
        }
        self.dofs = self.dofs.max(segment.dofs.len());
        let last_stop = segment.dofs.iter().rposition(|dof| dof.stops.is_some());
        self.stops = self.stops.max(last_stop.map_or(0, |last| last + 1));
        self.footings = self.footings.max(segment.solid.map_or(0, |solid| solid.footings()));
        match segment.articulation {
            Articulation::Weld => {}
            Articulation::Hinges => self.hinges = self.hinges.max(segment.dofs.len()),
            Articulation::Ball => self.any_ball = true,
            Articulation::Slide => self.any_slide = true,
        }
    }
}

impl<R: Real> Slot<R> {
    /// Sets all but the ground's damping and the water's density, which stay at zero.
    fn set(&mut self, lane: usize, segment: &Segment, state: &SegmentState, step: f64) {
        let (build, solid) = (&mut self.build, segment.solid.unwrap_or_default());
        build.anchor_in_parent.set(lane, segment.pose.position);
        build.rest.set(lane, segment.pose.orientation);
        build.ball.set(lane, segment.articulation == Articulation::Ball);
        build.hinged.set(lane, segment.articulation == Articulation::Hinges);
        build.slides.set(lane, segment.articulation == Articulation::Slide);
        build.centre.set(lane, segment.centre);
        build.mass.set(lane, segment.mass);
        build.moments.set(lane, segment.moments);
        build.core.set(lane, solid.core);
        build.radius.set(lane, solid.radius);
        build.bounding_radius.set(lane, solid.core.with_x(0.0).length() + solid.radius);
        for (index, dof) in self.dofs.iter_mut().enumerate() {
            dof.set(lane, segment.dofs.get(index), step);
            if segment.articulation == Articulation::Hinges && segment.dofs.len() == 3 {
                dof.add_gimbal_ring(lane, &segment.dofs[index], step);
            }
        }
        for (index, uses) in self.sole.uses.iter_mut().enumerate() {
            uses.set(lane, index < solid.footings());
        }
        self.sole.friction.set(lane, solid.ground_friction.unwrap_or(0.0));
        self.sole.clear_springs(lane);
        self.treads.set(lane, &[]);
        self.drag.set(lane, &solid, 0.0, 0.0, step);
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
        let patches = terrain.map_or_else(Vec::new, |terrain| patches(solid, terrain));
        self.treads.set(lane, &patches);
        // About half of a solid's patches can touch at once.
        let corner_mass = link_mass / (1 + solid.footings() + patches.len().div_ceil(2)) as f64;
        self.sole.set_springs(lane, model, tree.mass, corner_mass, step);
        if let Some(water) = &model.world.water {
            self.drag.set(lane, solid, link_mass, water.density, step);
        }
    }

    fn set_state(&mut self, lane: usize, state: &SegmentState) {
        self.rotation.set(lane, state.rotation);
        for (dof, saved) in self.dofs.iter_mut().zip(&state.dofs) {
            dof.position.set(lane, saved.position);
            dof.speed.set(lane, saved.speed);
            dof.command.set(lane, saved.command);
            dof.motor_impulse.set(lane, saved.motor_impulse);
            dof.change.set(lane, 0.0);
        }
        for (footing, saved) in self.footings.iter_mut().zip(&state.footings) {
            footing.set_state(lane, saved);
        }
    }

    fn state(&self, lane: usize) -> SegmentState {
        SegmentState {
            rotation: self.rotation.get(lane),
            dofs: self.dofs.each_ref().map(|dof| DofState {
                position: dof.position.get(lane),
                speed: dof.speed.get(lane),
                command: dof.command.get(lane),
                motor_impulse: dof.motor_impulse.get(lane),
            }),
            footings: self.footings.each_ref().map(|footing| footing.state(lane)),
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
        self.kicked_angular_momentum.set(lane, state.kicked_angular_momentum);
        self.kicked_energy.set(lane, state.kicked_energy);
        self.kicked_inertia.set(lane, state.kicked_inertia);
        self.earned_energy.set(lane, state.earned_energy);
    }

    fn state(&self, lane: usize) -> TreeState {
        TreeState {
            position: self.position.get(lane),
            position_residue: self.position_residue.get(lane),
            momentum: self.momentum.get(lane),
            angular_momentum: self.angular_momentum.get(lane),
            orientation: self.orientation.get(lane),
            spin: self.spin.get(lane),
            kicked_angular_momentum: self.kicked_angular_momentum.get(lane),
            kicked_energy: self.kicked_energy.get(lane),
            kicked_inertia: self.kicked_inertia.get(lane),
            earned_energy: self.earned_energy.get(lane),
        }
    }
}
