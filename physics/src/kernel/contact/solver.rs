//! Solves the contacts between solids, and the springs that close loops.
//!
//! Such a contact ties two branches together, which the tree passes cannot hold. So a unit impulse
//! of each is carried to the root through the factors of pass 2. That gives the small matrix
//! J M⁻¹ Jᵀ (the Delassus matrix), the impulses are solved in it, and they are added
//! to what pass 3 starts from. Both solids feel exactly opposite impulses.

#![allow(clippy::needless_range_loop, reason = "indices are the notation of the method")]

use std::ops::Range;

use glam::{DMat3, DVec2, DVec3};

use super::parts::{Law, PartContact};
use crate::kernel::slot::{Slot, TreeLanes};
use crate::kernel::{Kernel, lanes_of};
use crate::math::{Ldl, Mask, Real, Rows, Vec3, unrolled};

/// The most sweeps over the contacts, and the change of speed, in m/s, at which they stop sooner.
const SWEEPS: usize = 24;
const CONVERGED: f64 = 1e-3;

/// A contact's unit impulses along its two tangents and its normal, as they reach a slot's anchor.
#[derive(Clone, Copy)]
struct Wrench<R: Real> {
    slot: usize,
    /// Force, then torque.
    parts: [R::Rows; 6],
}

impl<R: Real> Wrench<R> {
    #[inline(always)]
    fn new(slot: usize, force: [R::Rows; 3], arm: DVec3) -> Self {
        let ([x, y, z], arm, zero) = (force, R::Rows::new(arm), R::Rows::new(DVec3::ZERO));
        let mut wrench = Self { slot, parts: [x, y, z, zero, zero, zero] };
        wrench.shift([arm.row(0), arm.row(1), arm.row(2)]);
        wrench
    }

    /// torque += arm × force
    #[inline(always)]
    fn shift(&mut self, arm: [R::Rows; 3]) {
        let ([x, y, z, ..], p) = (self.parts, &mut self.parts);
        p[3] = p[3].plus(arm[1], z).plus(-arm[2], y);
        p[4] = p[4].plus(arm[2], x).plus(-arm[0], z);
        p[5] = p[5].plus(arm[0], y).plus(-arm[1], x);
    }

    /// Along `axis`, of the three parts from `first`.
    #[inline(always)]
    fn along(&self, first: usize, axis: [R::Rows; 3]) -> R::Rows {
        (self.parts[first] * axis[0])
            .plus(self.parts[first + 1], axis[1])
            .plus(self.parts[first + 2], axis[2])
    }
}

#[inline(always)]
fn spread<R: Real>(vector: &Vec3<R>, lane: usize) -> [R::Rows; 3] {
    [
        R::Rows::spread(&vector.x, lane),
        R::Rows::spread(&vector.y, lane),
        R::Rows::spread(&vector.z, lane),
    ]
}

/// What a contact's unit impulses give three degrees of freedom of a slot, times L⁻¹.
#[derive(Clone, Copy)]
struct Entry<R: Real> {
    /// Twice the slot; one less for a root's last three. It falls on the way to the root.
    key: isize,
    rows: [R::Rows; 3],
    /// The same, over the pivots.
    response: [R::Rows; 3],
}

/// An active contact, in its own axes.
struct Block {
    contact: usize,
    directions: DMat3,
    entries: Range<usize>,
    law: Law,
    compliance: f64,
    impulse: DVec3,
    /// Its slip if no contact gave any impulse.
    slip: DVec3,
    /// What its own impulse does to its residual.
    own: DMat3,
}

/// Scratch space, sized when a lane is loaded.
#[derive(Default)]
pub(in crate::kernel) struct ContactSolver<R: Real> {
    entries: Vec<Entry<R>>,
    blocks: Vec<Block>,
    /// Each contact's slip with all the present impulses, plus its own over its damping: zero if it
    /// holds.
    residuals: Vec<[f64; 3]>,
    /// Column by column, so that a sweep is vector code: what one component of one contact's
    /// impulse does to every residual.
    delassus: Vec<[f64; 3]>,
}

impl<R: Real> ContactSolver<R> {
    pub(in crate::kernel) fn reserve(&mut self, contacts: usize, segments: usize) {
        self.clear();
        self.entries.reserve(contacts * (segments + 2));
        self.blocks.reserve(contacts);
        self.residuals.reserve(contacts);
        self.delassus.reserve(3 * contacts * contacts);
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.blocks.clear();
        self.residuals.clear();
        self.delassus.clear();
    }

    /// Σ y_a y_bᵀ / pivot, over the degrees of freedom that both contacts reach.
    #[inline(always)]
    fn assemble_delassus(&mut self) {
        let count = self.blocks.len();
        self.delassus.resize(3 * count * count, [0.0; 3]);
        for a in 0..count {
            for b in 0..a + 1 {
                let mut others = &self.entries[self.blocks[b].entries.clone()];
                let mut columns = [R::Rows::new(DVec3::ZERO); 3];
                for entry in &self.entries[self.blocks[a].entries.clone()] {
                    while others.first().is_some_and(|other| other.key > entry.key) {
                        others = &others[1..];
                    }
                    if let Some(other) = others.first().filter(|other| other.key == entry.key) {
                        for j in 0..3 {
                            for k in 0..3 {
                                columns[k] =
                                    columns[k].plus(entry.rows[j], other.response[j].row(k));
                            }
                        }
                    }
                }
                let block =
                    DMat3::from_cols(columns[0].vector(), columns[1].vector(), columns[2].vector());
                if a == b {
                    let own = block.transpose() + DMat3::IDENTITY * self.blocks[a].compliance;
                    self.blocks[a].own = own;
                    self.set_delassus(a, a, own);
                } else {
                    self.set_delassus(a, b, block);
                    self.set_delassus(b, a, block.transpose());
                }
            }
        }
    }

    #[inline(always)]
    fn set_delassus(&mut self, moved: usize, source: usize, block: DMat3) {
        for k in 0..3 {
            self.delassus[(3 * source + k) * self.blocks.len() + moved] = block.col(k).to_array();
        }
    }

    #[inline(always)]
    fn spread(&mut self, source: usize, impulse: DVec3) {
        let residuals = self.residuals.as_flattened_mut();
        let length = residuals.len();
        let columns = &self.delassus.as_flattened()[3 * source * length..];
        let (x, y, z) =
            (&columns[..length], &columns[length..][..length], &columns[2 * length..][..length]);
        for i in 0..length {
            residuals[i] += x[i] * impulse.x + y[i] * impulse.y + z[i] * impulse.z;
        }
    }

    /// Projected Gauss-Seidel, from the last pass's impulses.
    #[inline(always)]
    fn solve(&mut self) {
        let count = self.blocks.len();
        self.residuals.extend(self.blocks.iter().map(|block| block.slip.to_array()));
        for index in 0..count {
            self.spread(index, self.blocks[index].impulse);
        }
        for _ in 0..SWEEPS {
            let mut largest = 0.0_f64;
            for index in 0..count {
                let block = &mut self.blocks[index];
                let change = block.projected_impulse(self.residuals[index].into()) - block.impulse;
                if change != DVec3::ZERO {
                    block.impulse += change;
                    largest = largest.max((block.own * change).length_squared());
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
    fn projected_impulse(&self, residual: DVec3) -> DVec3 {
        let own = &self.own;
        let Law::Coulomb(friction) = self.law else {
            return self.impulse - own.inverse() * residual;
        };
        let normal = self.impulse.z - residual.z / own.z_axis.z;
        if normal <= 0.0 {
            return DVec3::ZERO;
        }
        let (friction_limit, old) = (friction * normal, self.impulse.truncate());
        let slip = residual.truncate() + own.z_axis.truncate() * (normal - self.impulse.z);
        let (xx, xy, yy) = (own.x_axis.x, own.x_axis.y, own.y_axis.y);
        let stuck = old
            - DVec2::new(yy * slip.x - xy * slip.y, xx * slip.y - xy * slip.x)
                / (xx * yy - xy * xy);
        if stuck.length_squared() <= friction_limit * friction_limit {
            return stuck.extend(normal);
        }
        // One step size for both tangents, so that friction ends up exactly against the slip.
        let sliding = old - slip / (xx.max(yy) + xy.abs());
        // This is `clamp_length_max`, whose root would be a call that spills every register.
        let size = sliding.length_squared();
        if size > friction_limit * friction_limit {
            friction_limit * (sliding / size.sqrt())
        } else {
            sliding
        }
        .extend(normal)
    }
}

impl<R: Real> Kernel<R> {
    #[inline(always)]
    pub(in crate::kernel) fn solve_part_contacts(&mut self, lanes: R::Mask) {
        for lane in lanes_of(lanes.bits()) {
            let Some(body) = &mut self.bodies[lane] else { continue };
            if !body.contacts.iter().any(|contact| contact.active) {
                continue;
            }
            let tree =
                Factors { slots: &self.slots, trees: &self.trees, parents: &body.parents, lane };
            let solver = &mut self.solver;
            solver.clear();
            for (index, contact) in body.contacts.iter().enumerate() {
                if contact.active {
                    let block = tree.propagate_to_root(index, contact, &mut solver.entries);
                    solver.blocks.push(block);
                }
            }
            solver.assemble_delassus();
            solver.solve();
            for block in &solver.blocks {
                body.contacts[block.contact].cached.impulse = block.directions * block.impulse;
                if block.impulse != DVec3::ZERO {
                    let impulse = R::Rows::new(block.impulse);
                    for entry in &solver.entries[block.entries.clone()] {
                        let drives = &mut self.slots[((entry.key + 1) / 2) as usize].solve.drives;
                        let first = 3 * (entry.key & 1) as usize;
                        for j in 0..3 {
                            let push = (entry.response[j] * impulse).vector().element_sum();
                            drives[first + j].set(lane, drives[first + j].get(lane) + push);
                        }
                    }
                }
            }
        }
    }
}

/// One lane of what pass 2 left.
struct Factors<'a, R: Real> {
    slots: &'a [Slot<R>],
    trees: &'a [TreeLanes<R>],
    parents: &'a [Option<usize>],
    lane: usize,
}

impl<R: Real> Factors<'_, R> {
    #[inline(always)]
    fn propagate_to_root(
        &self,
        index: usize,
        contact: &PartContact,
        entries: &mut Vec<Entry<R>>,
    ) -> Block {
        let normal = contact.cached.normal;
        let across = if normal.x.abs() < 0.7 { DVec3::X } else { DVec3::Y }.cross(normal);
        let tangent = across * across.length_squared().sqrt().recip();
        let directions = DMat3::from_cols(tangent, normal.cross(tangent), normal);
        let first = entries.len();
        let mut slip = R::Rows::new(DVec3::ZERO);
        let [x, y, z] = [
            R::Rows::new(directions.row(0)),
            R::Rows::new(directions.row(1)),
            R::Rows::new(directions.row(2)),
        ];

        // Always move the later of the two wrenches, so that they meet at their common ancestor.
        let mut later = Wrench::<R>::new(contact.slots[0], [x, y, z], contact.arms[0]);
        let mut waiting = Some(Wrench::new(contact.slots[1], [-x, -y, -z], contact.arms[1]));
        loop {
            let moved_on = self.pass_joint(&mut later, entries, &mut slip);
            match &mut waiting {
                None if moved_on => {}
                None => break,
                Some(other) if !moved_on => (later, waiting) = (*other, None),
                Some(other) if other.slot == later.slot => {
                    for i in 0..6 {
                        later.parts[i] = later.parts[i] + other.parts[i];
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
            law: contact.law,
            compliance: 1.0 / contact.damping,
            impulse: to_own * contact.cached.impulse,
            slip: to_own * contact.slip + slip.vector(),
            own: DMat3::ZERO,
        }
    }

    /// Gives a joint its share of the wrench and hands the rest to the parent, if there is one.
    #[inline(always)]
    fn pass_joint(
        &self,
        wrench: &mut Wrench<R>,
        entries: &mut Vec<Entry<R>>,
        slip: &mut R::Rows,
    ) -> bool {
        let (lane, slot) = (self.lane, &self.slots[wrench.slot]);
        let (solve, key) = (&slot.solve, 2 * wrench.slot as isize);
        let Some(parent) = self.parents[wrench.slot] else {
            let factors = &self.trees[slot.topology.tree].factors;
            let ([a, b, c, d, e, f], [p, q, r, s, t, u]) =
                self.reduce(wrench.parts, factors, 6, &solve.drives, slip);
            entries.push(Entry { key, rows: [a, b, c], response: [p, q, r] });
            entries.push(Entry { key: key - 1, rows: [d, e, f], response: [s, t, u] });
            return false;
        };

        let dofs = slot.topology.dofs;
        if dofs > 0 {
            let mut rows = [R::Rows::new(DVec3::ZERO); 3];
            unrolled!(j in [0, dofs.min(3)] {
                rows[j] = wrench.along(3, spread(&slot.frame.turns[j], lane));
            });
            if slot.topology.any_slide {
                rows[0] = rows[0] + wrench.along(0, spread(&slot.frame.slide, lane));
            }
            let (rows, response) = self.reduce(rows, &solve.factors, dofs, &solve.drives, slip);
            unrolled!(j in [0, dofs.min(3)] {
                let (force, torque) = (spread(&solve.columns[j].force, lane), spread(&solve.columns[j].torque, lane));
                for i in 0..3 {
                    wrench.parts[i] = wrench.parts[i].plus(-response[j], force[i]);
                    wrench.parts[i + 3] = wrench.parts[i + 3].plus(-response[j], torque[i]);
                }
            });
            entries.push(Entry { key, rows, response });
        }
        wrench.shift(spread(&slot.frame.offset, lane));
        wrench.slot = parent;
        true
    }

    /// L⁻¹ `rows`, and the same over the pivots. Adds what the joint's drives do to the slip.
    #[inline(always)]
    fn reduce<const N: usize>(
        &self,
        mut rows: [R::Rows; N],
        factors: &Ldl<R, N>,
        dofs: usize,
        drives: &[R; 6],
        slip: &mut R::Rows,
    ) -> ([R::Rows; N], [R::Rows; N]) {
        let mut response = rows;
        unrolled!(j in [0, dofs.min(N)] {
            unrolled!(k in [0, j] {
                rows[j] = rows[j].plus(-rows[k], R::Rows::spread(&factors.lower[j][k], self.lane));
            });
            response[j] = rows[j] * R::Rows::spread(&factors.inverse_pivots[j], self.lane);
            *slip = slip.plus(rows[j], R::Rows::spread(&drives[j], self.lane));
        });
        (rows, response)
    }
}
