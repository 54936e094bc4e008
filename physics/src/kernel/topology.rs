//! Which slots the loaded bodies use, and what each slot must compute.

use super::slot::{Slot, TreeLanes};
use super::{Kernel, LaneBody, Pair};
use crate::math::{Mask, Real};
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
    pub any_slide: bool,
    pub any_pair: bool,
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
                for lane in 0..R::LANES {
                    padding.set(lane, &Segment::default(), &SegmentState::default(), 1.0);
                }
                self.slots.splice(end..end, std::iter::repeat_n(padding, missing));
                self.trees[index + 1..].iter_mut().for_each(|later| later.slots.start += missing);
                let held = self.bodies.iter_mut().flatten().flat_map(|body| &mut body.slots);
                held.filter(|slot| **slot >= end).for_each(|slot| *slot += missing);
            }
        }
    }

    /// Works out, from the bodies, which slots are in use and what each must do.
    pub(super) fn rebuild_topology(&mut self) {
        for slot in &mut self.slots {
            let Topology { mut parents, mut children, .. } = std::mem::take(&mut slot.topology);
            parents.clear();
            children.clear();
            slot.topology = Topology { parents, children, ..Topology::default() };
        }
        self.trees.iter_mut().for_each(|tree| tree.slots.end = tree.slots.start + 1);
        (self.any_water, self.any_spring) = (false, false);
        self.any_rough = self.slots.iter().any(|slot| !slot.patches.all.is_empty());
        self.shared.any_explicit = self.shared.explicit.any();

        for (lane, body) in self.bodies.iter_mut().enumerate() {
            let Some(LaneBody { model, slots, parents, .. }) = body else { continue };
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
                    self.slots[slot].topology.include(lane, index, parent, segment);
                }
            }
        }

        for child in (0..self.slots.len()).rev() {
            let (earlier, rest) = self.slots.split_at_mut(child);
            for &(parent, lanes) in &rest[0].topology.parents {
                let mut weight = R::default();
                super::lanes_of(lanes.bits()).for_each(|lane| weight.set(lane, 1.0));
                earlier[parent].topology.children.push((child, weight));
            }
        }
    }

    pub(super) fn list_pairs(&mut self) {
        self.pairs.clear();
        for (lane, body) in self.bodies.iter().enumerate() {
            let Some(LaneBody { model, slots, .. }) = body else { continue };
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
            self.slots[slot].topology.any_pair = true;
        }
    }
}

impl<R: Real> Topology<R> {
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
        self.ground_contacts =
            self.ground_contacts.max(segment.solid.map_or(0, |solid| solid.ground_contacts()));
        match segment.articulation {
            Articulation::Weld => {}
            Articulation::Hinges => self.hinges = self.hinges.max(segment.dofs.len()),
            Articulation::Ball => self.any_ball = true,
            Articulation::Slide => self.any_slide = true,
        }
    }
}
