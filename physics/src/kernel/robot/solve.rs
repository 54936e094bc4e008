//! Solves the rows together with the contacts between parts, by the same projected Gauss-Seidel.
//!
//! A row's unit impulse is carried to the root through the factors of the inward pass, which gives
//! Y = L⁻¹ Jᵀ. Its change of speed is Yᵀ y, and its impulse p adds D⁻¹ Y p to y.

use std::ops::Range;

use super::RobotLanes;
use super::rows::RowLanes;
use crate::kernel::Kernel;
use crate::kernel::contact::{SWEEPS, solver_tolerance};
use crate::kernel::slot::{Slot, TreeLanes};
use crate::math::{Force, Mask, Real, vectorized};
use crate::model::robot::RowLayout;

/// One number of Y, and of D⁻¹ Y.
struct Entry<R> {
    slot: usize,
    drive: usize,
    value: R,
    response: R,
}

/// A row that is part of this pass's solve.
struct Block<R> {
    robot: usize,
    row: usize,
    lanes: u32,
    entries: Range<usize>,
    /// A = Yᵀ D⁻¹ Y, and 1 / (1 + gain × A)
    own: R,
    relaxation: R,
}

/// Scratch space, sized when a lane is loaded.
#[derive(Default)]
pub(in crate::kernel) struct RowSolver<R: Real> {
    entries: Vec<Entry<R>>,
    blocks: Vec<Block<R>>,
    /// For each segment of a row's path.
    wrenches: Vec<Force<R>>,
}

impl<R: Real> RowSolver<R> {
    pub(super) fn reserve(&mut self, robots: &[RobotLanes<R>]) {
        let paths =
            || robots.iter().flat_map(|it| &it.layout.rows).map(|row| row.layout.path.len());
        self.entries.clear();
        self.entries.reserve(paths().map(|length| (3 * length + 12).min(64)).sum());
        self.blocks.clear();
        self.blocks.reserve(paths().count());
        self.wrenches.resize(paths().max().unwrap_or(0), Force::default());
    }

    /// Returns its part of A.
    #[inline(always)]
    fn add_entry(
        &mut self,
        (slot, drive): (usize, usize),
        value: R,
        inverse_pivot: R,
        lanes: R::Mask,
    ) -> R {
        let (value, response) = (value.only(lanes), (value * inverse_pivot).only(lanes));
        self.entries.push(Entry { slot, drive, value, response });
        value * response
    }

    /// Adds a row's entries, and returns its A.
    #[inline(always)]
    fn propagate(
        &mut self,
        (own, layout, lanes): (&RowLanes<R>, &RowLayout, R::Mask),
        (slots, trees, slot_of): (&[Slot<R>], &[TreeLanes<R>], &[usize]),
    ) -> R {
        let mut total = R::zero();
        self.wrenches[..layout.path.len()].fill(Force::default());
        for (place, &(segment, dofs, parent)) in layout.path.iter().enumerate() {
            let (index, mut wrench) = (slot_of[segment], self.wrenches[place]);
            let Slot { frame, solve, topology, .. } = &slots[index];
            for (&pushed, &applied) in layout.segments.iter().zip(&own.wrenches) {
                if pushed == segment {
                    wrench += applied;
                }
            }
            let Some(parent) = parent else {
                let factors = &trees[topology.tree].factors;
                let reduced = factors.reduce::<6>(wrench.to_array());
                for (drive, &value) in reduced.iter().enumerate().take(dofs) {
                    total +=
                        self.add_entry((index, drive), value, factors.inverse_pivots[drive], lanes);
                }
                continue;
            };
            let mut column = [R::zero(); 3];
            for j in 0..dofs.min(3) {
                column[j] = wrench.torque.dot(frame.turns[j]);
                if j == 0 && topology.any_slide {
                    column[0] += wrench.force.dot(frame.slide);
                }
                for (&term, &effort) in layout.dofs.iter().zip(&own.efforts) {
                    if term == (segment, j) {
                        column[j] += effort;
                    }
                }
                for k in 0..j {
                    column[j] = column[j].minus(solve.factors.lower[j][k], column[k]);
                }
            }
            for (j, &value) in column.iter().enumerate().take(dofs) {
                total += self.add_entry((index, j), value, solve.factors.inverse_pivots[j], lanes);
                wrench = wrench.minus(solve.columns[j], value * solve.factors.inverse_pivots[j]);
            }
            self.wrenches[parent] += wrench.seen_from(frame.offset);
        }
        total
    }

    /// Finds the blocks, and applies the impulses of the last pass. Returns the lanes that have any.
    #[inline(always)]
    fn start(
        &mut self,
        robots: &[RobotLanes<R>],
        slots: &mut [Slot<R>],
        trees: &[TreeLanes<R>],
        lanes: u32,
    ) -> u32 {
        self.entries.clear();
        self.blocks.clear();
        let mut all = 0;
        for (robot, set) in robots.iter().enumerate() {
            for (row, (own, spec)) in set.rows.iter().zip(&set.layout.rows).enumerate() {
                let (lanes, first) = (own.active & lanes, self.entries.len());
                if lanes != 0 {
                    let mask = R::Mask::from_bits(lanes);
                    let total =
                        self.propagate((own, &spec.layout, mask), (slots, trees, &set.slots));
                    let (entries, relaxation) =
                        (first..self.entries.len(), R::one() / R::one().plus(own.gain, total));
                    apply(&self.entries[entries.clone()], own.impulse.only(mask), slots);
                    self.blocks.push(Block { robot, row, lanes, entries, own: total, relaxation });
                    all |= lanes;
                }
            }
        }
        all
    }

    /// Returns the lanes in which some row's speed changed by more than the tolerance.
    #[inline(always)]
    fn sweep(
        &self,
        robots: &mut [RobotLanes<R>],
        slots: &mut [Slot<R>],
        unconverged: u32,
        tolerance: R,
    ) -> u32 {
        let mut moved = 0;
        for block in &self.blocks {
            let lanes = block.lanes & unconverged;
            if lanes == 0 {
                continue;
            }
            let (set, entries) = (&mut robots[block.robot], &self.entries[block.entries.clone()]);
            let mut change = R::zero();
            for entry in entries {
                change = change.plus(entry.value, slots[entry.slot].solve.drives[entry.drive]);
            }
            let row = &set.rows[block.row];
            let residual = (row.base - row.impulse).minus(row.gain, change);
            let mut impulse =
                row.impulse.plus(residual, block.relaxation).clamp(row.bounds[0], row.bounds[1]);
            if let Some(partners) = &set.layout.rows[block.row].layout.partners {
                let mut others = R::zero();
                for partner in partners.iter().map(|&partner| &set.rows[partner]) {
                    others = others.plus(partner.impulse, partner.gear);
                }
                let total = others.plus(impulse, row.gear);
                impulse +=
                    (total.clamp(row.shared_range[0], row.shared_range[1]) - total) / row.gear;
            }
            let mask = R::Mask::from_bits(lanes);
            let step = (impulse - row.impulse).only(mask);
            set.rows[block.row].impulse.update(mask, impulse);
            apply(entries, step, slots);
            moved |= lanes & (step * block.own).abs().gt(tolerance).bits();
        }
        moved
    }
}

/// y += D⁻¹ Y p
#[inline(always)]
fn apply<R: Real>(entries: &[Entry<R>], impulse: R, slots: &mut [Slot<R>]) {
    for entry in entries {
        let drive = &mut slots[entry.slot].solve.drives[entry.drive];
        *drive = drive.plus(entry.response, impulse);
    }
}

impl<R: Real> Kernel<R> {
    /// In place of [`Kernel::solve_part_contacts`], and the same for a lane with no robot.
    #[inline(never)]
    pub(in crate::kernel) fn solve_robots(&mut self, lanes: u32, is_first_pass: bool) {
        let mut unconverged = self.start_part_contacts(lanes);
        let Self { row_solver, solver, robots, contacts, slots, trees, shared, .. } = self;
        unconverged |= vectorized!(row_solver.start(robots, slots, trees, lanes));
        let tolerance = solver_tolerance(is_first_pass);
        for _ in 0..SWEEPS {
            if unconverged == 0 {
                break;
            }
            unconverged = vectorized!({
                let (scale, squared) = (shared.tolerance_scale, R::splat(tolerance * tolerance));
                row_solver.sweep(robots, slots, unconverged, scale.times(tolerance))
                    | solver.sweep(contacts, slots, unconverged, squared * scale * scale)
            });
        }
    }
}
