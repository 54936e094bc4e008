//! Solves the contacts between solids.
//!
//! Such a contact ties two branches together, which the tree passes cannot hold. So a unit impulse
//! of each is carried to the root through the factors of pass 2. That gives the small matrix
//! J M⁻¹ Jᵀ of how the contacts move each other, the impulses are solved in it, and they are added
//! to what pass 3 starts from. Both solids feel exactly opposite impulses.

#![allow(clippy::needless_range_loop, reason = "indices are the notation of the method")]

use std::ops::Range;

use glam::{DMat3, DVec2, DVec3};

use super::parts::{PartContact, damping_and_rate};
use super::slot::{Slot, TreeLanes};
use super::{Kernel, lanes_of};
use crate::math::{Mask, Real};

/// The most sweeps over the contacts, and the change of speed, in m/s, at which they stop sooner.
const SWEEPS: usize = 24;
const CONVERGED: f64 = 2e-3;

/// A number for each of a contact's directions: two tangents and the normal. The fourth fills a
/// vector register.
type Rows = [f64; 4];

/// a + b × factor
#[inline(always)]
fn add_scaled(a: Rows, b: Rows, factor: f64) -> Rows {
    [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor, a[3] + b[3] * factor]
}

#[inline(always)]
fn vector(rows: Rows) -> DVec3 {
    DVec3::new(rows[0], rows[1], rows[2])
}

/// A contact's three unit impulses, as they reach a slot's anchor.
#[derive(Clone, Copy)]
struct Wrench {
    slot: usize,
    /// Force, then torque.
    parts: [Rows; 6],
}

impl Wrench {
    #[inline(always)]
    fn new(slot: usize, directions: &DMat3, arm: DVec3) -> Self {
        let mut parts = [[0.0; 4]; 6];
        for i in 0..3 {
            parts[i] = directions.row(i).extend(0.0).to_array();
        }
        let mut wrench = Self { slot, parts };
        wrench.shift(arm);
        wrench
    }

    /// torque += arm × force
    #[inline(always)]
    fn shift(&mut self, arm: DVec3) {
        let ([x, y, z, ..], p) = (self.parts, &mut self.parts);
        p[3] = add_scaled(add_scaled(p[3], z, arm.y), y, -arm.z);
        p[4] = add_scaled(add_scaled(p[4], x, arm.z), z, -arm.x);
        p[5] = add_scaled(add_scaled(p[5], y, arm.x), x, -arm.y);
    }

    /// Along `axis`, of the three parts from `first`.
    #[inline(always)]
    fn along(&self, first: usize, axis: DVec3) -> Rows {
        let x = add_scaled([0.0; 4], self.parts[first], axis.x);
        add_scaled(add_scaled(x, self.parts[first + 1], axis.y), self.parts[first + 2], axis.z)
    }
}

/// What a contact's unit impulses give one degree of freedom, times L⁻¹.
#[derive(Clone, Copy)]
struct Entry {
    /// Falls along the way to the root.
    key: usize,
    rows: Rows,
    inverse_pivot: f64,
}

/// Entries are keyed by slot, with room for a root's six degrees of freedom.
const KEYS_PER_SLOT: usize = 8;

/// An active contact, in its own axes.
struct Block {
    contact: usize,
    directions: DMat3,
    entries: Range<usize>,
    friction: f64,
    impulse: DVec3,
    /// Its slip with all the present impulses, plus its own over its damping: zero if it holds.
    residual: DVec3,
}

/// Scratch space, sized when a lane is loaded.
#[derive(Default)]
pub(super) struct Coupling {
    entries: Vec<Entry>,
    blocks: Vec<Block>,
    /// Row by row: the slip of one contact per impulse of another.
    mobility: Vec<DMat3>,
}

impl Coupling {
    pub(super) fn reserve(&mut self, contacts: usize, dofs: usize) {
        self.clear();
        self.entries.reserve(contacts * dofs);
        self.blocks.reserve(contacts);
        self.mobility.reserve(contacts * contacts);
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.blocks.clear();
        self.mobility.clear();
    }

    /// Σ y_a y_bᵀ / pivot, over the degrees of freedom that both contacts reach.
    #[inline(always)]
    fn find_mobility(&mut self, compliance: f64) {
        let count = self.blocks.len();
        self.mobility.resize(count * count, DMat3::ZERO);
        for a in 0..count {
            for b in 0..a + 1 {
                let mut others = &self.entries[self.blocks[b].entries.clone()];
                let mut columns = [[0.0; 4]; 3];
                for entry in &self.entries[self.blocks[a].entries.clone()] {
                    while others.first().is_some_and(|other| other.key > entry.key) {
                        others = &others[1..];
                    }
                    if let Some(other) = others.first().filter(|other| other.key == entry.key) {
                        for k in 0..3 {
                            columns[k] = add_scaled(
                                columns[k],
                                entry.rows,
                                other.rows[k] * entry.inverse_pivot,
                            );
                        }
                    }
                }
                let block =
                    DMat3::from_cols(vector(columns[0]), vector(columns[1]), vector(columns[2]));
                self.mobility[a * count + b] = block;
                self.mobility[b * count + a] = block.transpose();
            }
            self.mobility[a * count + a] += DMat3::IDENTITY * compliance;
        }
    }

    #[inline(always)]
    fn spread(&mut self, source: usize, impulse: DVec3) {
        let count = self.blocks.len();
        for (index, block) in self.blocks.iter_mut().enumerate() {
            block.residual += self.mobility[index * count + source] * impulse;
        }
    }

    /// Projected Gauss-Seidel, from the last pass's impulses.
    #[inline(always)]
    fn solve(&mut self) {
        let count = self.blocks.len();
        for index in 0..count {
            self.spread(index, self.blocks[index].impulse);
        }
        for _ in 0..SWEEPS {
            super::stat(14, count as u32);
            let mut largest = 0.0_f64;
            for index in 0..count {
                let own = &self.mobility[index * count + index];
                let block = &mut self.blocks[index];
                let change = block.relaxed(own) - block.impulse;
                if change != DVec3::ZERO {
                    block.impulse += change;
                    largest = largest.max((*own * change).length_squared());
                    self.spread(index, change);
                }
            }
            if largest < CONVERGED * CONVERGED {
                break;
            }
        }
    }
}

impl Block {
    /// A better impulse for this contact, with the others as they are.
    #[inline(always)]
    fn relaxed(&self, own: &DMat3) -> DVec3 {
        let normal = self.impulse.z - self.residual.z / own.z_axis.z;
        if normal <= 0.0 {
            return DVec3::ZERO;
        }
        let (grip, old) = (self.friction * normal, self.impulse.truncate());
        let slip = self.residual.truncate() + own.z_axis.truncate() * (normal - self.impulse.z);
        let (xx, xy, yy) = (own.x_axis.x, own.x_axis.y, own.y_axis.y);
        let stuck = old
            - DVec2::new(yy * slip.x - xy * slip.y, xx * slip.y - xy * slip.x)
                / (xx * yy - xy * xy);
        if stuck.length_squared() <= grip * grip {
            return stuck.extend(normal);
        }
        // One step size for both tangents, so that friction ends up exactly against the slip.
        (old - slip / (xx.max(yy) + xy.abs())).clamp_length_max(grip).extend(normal)
    }
}

impl<R: Real> Kernel<R> {
    #[inline(always)]
    pub(super) fn couple(&mut self, lanes: R::Mask) {
        for lane in lanes_of(lanes.bits()) {
            let Some(occupant) = &mut self.occupants[lane] else { continue };
            if !occupant.contacts.iter().any(|contact| contact.active) {
                continue;
            }
            let mut tree = Factors {
                slots: &mut self.slots,
                trees: &mut self.trees,
                parents: &occupant.parents,
                lane,
            };
            let coupling = &mut self.coupling;
            coupling.clear();
            for (index, contact) in occupant.contacts.iter().enumerate() {
                if contact.active {
                    super::stat(13, 1);
                    let block = tree.carry_to_root(index, contact, &mut coupling.entries);
                    coupling.blocks.push(block);
                }
            }
            let (damping, _) = damping_and_rate(occupant.model.0.mass, self.shared.step.get(lane));
            coupling.find_mobility(1.0 / damping);
            coupling.solve();
            for block in &coupling.blocks {
                occupant.contacts[block.contact].grip.impulse = block.directions * block.impulse;
                if block.impulse != DVec3::ZERO {
                    for entry in &coupling.entries[block.entries.clone()] {
                        let drive = tree.drive(entry.key);
                        drive.set(
                            lane,
                            drive.get(lane)
                                + vector(entry.rows).dot(block.impulse) * entry.inverse_pivot,
                        );
                    }
                }
            }
        }
    }
}

/// One lane of what pass 2 left.
struct Factors<'a, R: Real> {
    slots: &'a mut [Slot<R>],
    trees: &'a mut [TreeLanes<R>],
    /// For each slot, its parent in this lane and its degrees of freedom.
    parents: &'a [(Option<usize>, usize)],
    lane: usize,
}

impl<R: Real> Factors<'_, R> {
    #[inline(always)]
    fn drive(&mut self, key: usize) -> &mut R {
        let (index, dof) = (key / KEYS_PER_SLOT, KEYS_PER_SLOT - 1 - key % KEYS_PER_SLOT);
        let slot = &mut self.slots[index];
        match self.parents[index].0 {
            Some(_) => &mut slot.solve.drives[dof],
            None => &mut self.trees[slot.wiring.tree].drives[dof],
        }
    }

    #[inline(always)]
    fn carry_to_root(
        &self,
        index: usize,
        contact: &PartContact,
        entries: &mut Vec<Entry>,
    ) -> Block {
        let normal = contact.grip.normal;
        let tangent =
            if normal.x.abs() < 0.7 { DVec3::X } else { DVec3::Y }.cross(normal).normalize();
        let directions = DMat3::from_cols(tangent, normal.cross(tangent), normal);
        let first = entries.len();
        let mut slip = [0.0; 4];

        // Always move the later of the two wrenches, so that they meet at their common ancestor.
        let mut later = Wrench::new(contact.slots[0], &directions, contact.arms[0]);
        let mut waiting = Some(Wrench::new(contact.slots[1], &-directions, contact.arms[1]));
        loop {
            let moved_on = self.pass_joint(&mut later, entries, &mut slip);
            match &mut waiting {
                None if moved_on => {}
                None => break,
                Some(other) if !moved_on => (later, waiting) = (*other, None),
                Some(other) if other.slot == later.slot => {
                    for i in 0..6 {
                        later.parts[i] = add_scaled(later.parts[i], other.parts[i], 1.0);
                    }
                    waiting = None;
                }
                Some(other) if other.slot > later.slot => std::mem::swap(other, &mut later),
                Some(_) => {}
            }
        }
        let to_own = directions.transpose();
        Block {
            contact: index,
            directions,
            entries: first..entries.len(),
            friction: contact.friction,
            impulse: to_own * contact.grip.impulse,
            residual: to_own * contact.slip + vector(slip),
        }
    }

    /// Gives a joint its share of the wrench and hands the rest to the parent, if there is one.
    #[inline(always)]
    fn pass_joint(&self, wrench: &mut Wrench, entries: &mut Vec<Entry>, slip: &mut Rows) -> bool {
        let (lane, slot) = (self.lane, &self.slots[wrench.slot]);
        let last_key = (wrench.slot + 1) * KEYS_PER_SLOT - 1;
        let (parent, dofs) = self.parents[wrench.slot];
        let Some(parent) = parent else {
            let tree = &self.trees[slot.wiring.tree];
            let mut rows = wrench.parts;
            for j in 0..6 {
                for k in 0..j {
                    rows[j] = add_scaled(rows[j], rows[k], -tree.factors.lower[j][k].get(lane));
                }
                *slip = add_scaled(*slip, rows[j], tree.drives[j].get(lane));
                let inverse_pivot = tree.factors.inverse_pivots[j].get(lane);
                entries.push(Entry { key: last_key - j, rows: rows[j], inverse_pivot });
            }
            return false;
        };

        let (solve, reaching) = (&slot.solve, *wrench);
        let mut rows = [[0.0; 4]; 3];
        for j in 0..3 {
            if j >= dofs {
                break;
            }
            rows[j] = reaching.along(3, slot.frame.turns[j].get(lane));
            if j == 0 && slot.wiring.any_slide {
                rows[j] = add_scaled(rows[j], reaching.along(0, slot.frame.slide.get(lane)), 1.0);
            }
            for k in 0..j {
                rows[j] = add_scaled(rows[j], rows[k], -solve.factors.lower[j][k].get(lane));
            }
            let (force, torque) = (solve.gains[j].force.get(lane), solve.gains[j].torque.get(lane));
            for i in 0..3 {
                wrench.parts[i] = add_scaled(wrench.parts[i], rows[j], -force[i]);
                wrench.parts[i + 3] = add_scaled(wrench.parts[i + 3], rows[j], -torque[i]);
            }
            *slip = add_scaled(*slip, rows[j], solve.drives[j].get(lane));
            let inverse_pivot = solve.factors.inverse_pivots[j].get(lane);
            entries.push(Entry { key: last_key - j, rows: rows[j], inverse_pivot });
        }
        wrench.shift(slot.frame.offset.get(lane));
        wrench.slot = parent;
        true
    }
}
