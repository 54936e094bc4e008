//! Which slots the loaded bodies use, and what each slot must compute.

use super::slot::{Slot, TreeLanes};
use super::{Kernel, Pair};
use crate::math::{MAX_LANES, Mask, Real};
use crate::model::{Articulation, Compiled, Segment};
use crate::state::SegmentState;

/// What any lane of a slot needs, so that the rest can be skipped. Skipping only leaves out
/// exact zeros and identities, so a lane's result does not depend on its neighbours.
#[derive(Clone, Default)]
pub(super) struct Topology<R: Real> {
    pub tree: usize,
    /// Each slot that is the parent in some lane, with those lanes. Empty for a root.
    pub parents: Vec<(usize, R::Mask)>,
    /// Each slot that is a child in some lane, the last first, with 1 in those lanes and 0 in the
    /// rest.
    pub children: Vec<(usize, R)>,
    pub dofs: usize,
    /// How many of the degrees of freedom may have a stop.
    pub stops: usize,
    pub hinges: usize,
    pub ground_contacts: usize,
    pub any_ball: bool,
    pub any_box: bool,
    pub any_slide: bool,
    pub any_pair: bool,
    /// The lanes whose solid has a seam.
    pub seams: u32,
    /// What each lane needs, of which the fields above are the most.
    needs: Box<[Needs; MAX_LANES]>,
}

#[derive(Clone, Copy, Default)]
struct Needs {
    dofs: u8,
    stops: u8,
    hinges: u8,
    ground_contacts: u8,
    ball: bool,
    cuboid: bool,
    slide: bool,
    pair: bool,
    seam: bool,
}

impl Needs {
    fn of(segment: &Segment) -> Self {
        let dofs = segment.dofs.len() as u8;
        let last_stop = segment.dofs.iter().rposition(|dof| dof.stops.is_some());
        Self {
            dofs,
            stops: last_stop.map_or(0, |last| last as u8 + 1),
            hinges: if segment.articulation == Articulation::Hinges { dofs } else { 0 },
            ground_contacts: segment.solid.map_or(0, |solid| solid.ground_contacts() as u8),
            ball: segment.articulation == Articulation::Ball,
            cuboid: segment.solid.is_some_and(|solid| solid.radius == 0.0),
            slide: segment.articulation == Articulation::Slide,
            pair: segment.solid.is_some_and(|solid| solid.in_a_pair),
            seam: !segment.seams.is_empty(),
        }
    }
}

impl<R: Real> Kernel<R> {
    /// Gives each tree as many slots as the model's needs.
    pub(super) fn reserve_slots(&mut self, model: &Compiled) {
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
                padding.topology.tree = index;
                for lane in 0..R::LANES {
                    padding.set(lane, &Segment::default(), &SegmentState::default(), 1.0);
                }
                self.insert_slots(end, missing, padding);
                self.trees[index + 1..].iter_mut().for_each(|later| later.slots.start += missing);
            }
        }
    }

    fn insert_slots(&mut self, at: usize, count: usize, padding: Slot<R>) {
        let shift = |slot: &mut usize| *slot += if *slot >= at { count } else { 0 };
        for Slot { topology, .. } in &mut self.slots {
            topology.parents.iter_mut().for_each(|(parent, _)| shift(parent));
            topology.children.iter_mut().for_each(|(child, _)| shift(child));
        }
        self.pairs.iter_mut().flat_map(|it| [&mut it.earlier, &mut it.later]).for_each(shift);
        self.robots.iter_mut().flat_map(|robot| &mut robot.slots).for_each(shift);
        for body in self.bodies.iter_mut().flatten() {
            body.slots.iter_mut().for_each(shift);
            let moved = body.inputs.iter_mut().filter(|input| input.command >= 3 * at);
            moved.for_each(|input| input.command += 3 * count);
            let at = at.min(body.segments.len());
            body.segments.splice(at..at, std::iter::repeat_n(0, count));
        }
        self.commands.splice(at..at, std::iter::repeat_n(Default::default(), count));
        self.slots.splice(at..at, std::iter::repeat_n(padding, count));
        self.bounds.resize(self.slots.len(), Default::default());
    }

    /// Adds a lane's body to the slots that it uses. No other lane's is looked at.
    pub(super) fn attach(&mut self, lane: usize) {
        let Some(body) = &mut self.bodies[lane] else { return };
        body.segments.resize(self.slots.len(), 0);
        for (index, (segment, &slot)) in body.model.0.segments.iter().zip(&body.slots).enumerate() {
            body.segments[slot] = index;
            self.slots[slot].topology.set_needs(lane, Needs::of(segment));
            let Some(parent) = segment.parent.map(|parent| body.slots[parent]) else { continue };
            let parents = &mut self.slots[slot].topology.parents;
            entry(parents, parent).set(lane, true);
            entry(&mut self.slots[parent].topology.children, slot).set(lane, 1.0);
        }
    }

    /// The reverse of [`Self::attach`] and [`Self::attach_pairs`].
    pub(super) fn detach(&mut self, lane: usize, slots: &[usize]) {
        for &slot in slots {
            let topology = &mut self.slots[slot].topology;
            topology.set_needs(lane, Needs::default());
            topology.parents.retain_mut(|(_, lanes)| {
                lanes.set(lane, false);
                lanes.any()
            });
            topology.children.retain_mut(|(_, weight)| {
                weight.set(lane, 0.0);
                (0..R::LANES).any(|lane| weight.get(lane) > 0.0)
            });
        }
        self.pairs.retain_mut(|pair| {
            pair.lanes &= !(1 << lane);
            pair.lanes != 0
        });
    }

    pub(super) fn attach_pairs(&mut self, lane: usize) {
        let Some(body) = &self.bodies[lane] else { return };
        self.pairs.extend(body.model.0.pairs.iter().map(|&[a, b]| Pair {
            earlier: body.slots[a],
            later: body.slots[b],
            lanes: 1 << lane,
        }));
        // A stable sort merges the two runs, which are each in this order already.
        self.pairs.sort_by_key(|pair| (pair.later, pair.earlier));
        self.pairs.dedup_by(|next, kept| {
            let same = (next.later, next.earlier) == (kept.later, kept.earlier);
            kept.lanes |= if same { next.lanes } else { 0 };
            same
        });
    }

    /// Finds the slots and stages that some lane needs.
    pub(super) fn find_extent(&mut self) {
        for tree in &mut self.trees {
            tree.slots.end = tree.slots.start + 1;
        }
        (self.any_water, self.any_spring, self.any_rough) = (false, false, false);
        self.any_back_emf = false;
        for model in self.bodies.iter().flatten().map(|body| &*body.model.0) {
            self.any_water |= model.world.water.is_some();
            self.any_spring |= !model.springs.is_empty();
            self.any_rough |= model.world.terrain().is_some();
            self.any_back_emf |= model.any_back_emf;
            for (lanes, tree) in self.trees.iter_mut().zip(&model.trees) {
                lanes.slots.end = lanes.slots.end.max(lanes.slots.start + tree.segments.len());
            }
        }
        self.shared.any_explicit = self.shared.explicit.any();
    }
}

/// The value of a slot in a list that is kept with the last slot first.
fn entry<T: Default>(list: &mut Vec<(usize, T)>, slot: usize) -> &mut T {
    let at = list.partition_point(|&(other, _)| other > slot);
    if list.get(at).is_none_or(|&(other, _)| other != slot) {
        list.insert(at, (slot, T::default()));
    }
    &mut list[at].1
}

impl<R: Real> Topology<R> {
    fn set_needs(&mut self, lane: usize, needs: Needs) {
        self.needs[lane] = needs;
        self.seams = self.seams & !(1 << lane) | u32::from(needs.seam) << lane;
        let all = &self.needs[..R::LANES];
        let most = |need: fn(&Needs) -> u8| all.iter().map(need).max().unwrap_or(0).into();
        (self.dofs, self.stops) = (most(|it| it.dofs), most(|it| it.stops));
        (self.hinges, self.ground_contacts) = (most(|it| it.hinges), most(|it| it.ground_contacts));
        self.any_ball = all.iter().any(|it| it.ball);
        self.any_box = all.iter().any(|it| it.cuboid);
        self.any_slide = all.iter().any(|it| it.slide);
        self.any_pair = all.iter().any(|it| it.pair);
    }
}
