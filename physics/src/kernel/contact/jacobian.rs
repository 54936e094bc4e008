//! The Jacobian of a contact between parts, in the coordinates in which the mass matrix is
//! diagonal.
//!
//! The inward pass has factored the mass matrix as M = L D Lᵀ. Carrying a contact's unit impulses
//! to the root through those factors gives Y = L⁻¹ Jᵀ, which is zero off that path. The contact's
//! change of velocity is Yᵀ y, where y = D⁻¹ L⁻¹ u is what the outward pass starts from, and its
//! impulse p adds D⁻¹ Y p to y.

#![allow(clippy::needless_range_loop, reason = "indices are the notation of the method")]

use super::parts::PartContact;
use crate::kernel::slot::{Slot, TreeLanes};
use crate::math::{Force, MAX_LANES, Mask, Real, Sym3, Vec3, end_phase, unrolled};

/// Three rows of Y: the degrees of freedom of one joint, or half of a root's.
#[derive(Clone, Copy)]
pub(super) struct Entry<R: Real> {
    pub slot: usize,
    /// Whether it is a root's last three.
    pub is_second: bool,
    /// For each degree of freedom, over the contact's axes. Zero in lanes whose path is elsewhere.
    pub rows: [Vec3<R>; 3],
    pub inverse_pivots: [R; 3],
}

impl<R: Real> Entry<R> {
    /// Its part of y.
    #[inline(always)]
    pub(super) fn drives<'a>(&self, slots: &'a mut [Slot<R>]) -> &'a mut [R; 3] {
        &mut slots[self.slot].solve.drives.as_chunks_mut().0[usize::from(self.is_second)]
    }

    /// `sum` + Yᵀ D⁻¹ Y
    #[inline(always)]
    pub(super) fn add_response(&self, mut sum: Sym3<R>) -> Sym3<R> {
        for j in 0..3 {
            sum = sum.plus_outer(self.rows[j] * self.inverse_pivots[j], self.rows[j]);
        }
        sum
    }
}

/// Scratch space for carrying one contact to the root.
#[derive(Default)]
pub(super) struct Propagation<R: Real> {
    /// For each slot, the contact's three unit impulses as they reach its anchor.
    wrenches: Vec<[Force<R>; 3]>,
    /// The slots that they have reached and not left, in order, and in which lanes.
    waiting: Vec<(usize, u32)>,
}

impl<R: Real> Propagation<R> {
    pub(super) fn reserve(&mut self, slots: usize) {
        self.wrenches.resize(slots, Default::default());
        self.waiting.reserve(2 * MAX_LANES);
    }

    /// Adds the entries of a contact in these lanes. Always the latest slot is moved on, so that
    /// the two sides meet at their common ancestor.
    #[inline(always)]
    pub(super) fn propagate_to_root(
        &mut self,
        contact: &PartContact<R>,
        lanes: u32,
        (slots, trees): (&mut [Slot<R>], &[TreeLanes<R>]),
        entries: &mut Vec<Entry<R>>,
    ) {
        let mask = R::Mask::from_bits(lanes);
        for side in [1, 0] {
            let (slot, arm) = (contact.slots[side], contact.arms[side].only(mask));
            let axes = [contact.axes.x, contact.axes.y, contact.axes.z];
            for (wrench, axis) in self.wrenches[slot].iter_mut().zip(axes) {
                let force = if side == 0 { axis } else { -axis }.only(mask);
                *wrench = Force { torque: arm.cross(force), force };
            }
            self.waiting.push((slot, lanes));
        }
        while let Some((index, lanes)) = self.waiting.pop() {
            let (earlier, rest) = self.wrenches.split_at_mut(index);
            let (slot, wrenches) = (&mut slots[index], &mut rest[0]);
            if slot.topology.parents.is_empty() {
                add_root_entries(index, wrenches, &trees[slot.topology.tree], entries);
                continue;
            }
            match slot.topology.dofs {
                0 => {
                    for wrench in wrenches.iter_mut() {
                        *wrench = wrench.seen_from(slot.frame.offset);
                    }
                }
                1 => entries.push(slot.pass_joint::<1>(index, wrenches)),
                2 => entries.push(slot.pass_joint::<2>(index, wrenches)),
                _ => entries.push(slot.pass_joint::<3>(index, wrenches)),
            }
            for &(parent, mask) in &slot.topology.parents {
                let lanes = lanes & mask.bits();
                if lanes == 0 {
                    continue;
                }
                let (mut at, sums) = (self.waiting.len(), &mut earlier[parent]);
                while at > 0 && self.waiting[at - 1].0 > parent {
                    at -= 1;
                }
                if at > 0 && self.waiting[at - 1].0 == parent {
                    self.waiting[at - 1].1 |= lanes;
                    for axis in 0..3 {
                        sums[axis] += wrenches[axis].only(mask);
                    }
                } else {
                    // `insert` would be a call, which spills every register.
                    self.waiting.push((parent, lanes));
                    for later in (at + 1..self.waiting.len()).rev() {
                        self.waiting.swap(later - 1, later);
                    }
                    for axis in 0..3 {
                        sums[axis] = wrenches[axis].only(mask);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn add_root_entries<R: Real>(
    slot: usize,
    [x, y, z]: &[Force<R>; 3],
    tree: &TreeLanes<R>,
    entries: &mut Vec<Entry<R>>,
) {
    let factors = &tree.factors;
    let x = factors.reduce::<6>(x.to_array());
    let y = factors.reduce::<6>(y.to_array());
    let z = factors.reduce::<6>(z.to_array());
    unrolled!(half in [0, 2] {
        let [i, j, k] = [3 * half, 3 * half + 1, 3 * half + 2];
        let rows = [Vec3::new(x[i], y[i], z[i]), Vec3::new(x[j], y[j], z[j]), Vec3::new(x[k], y[k], z[k])];
        let inverse_pivots = factors.inverse_pivots.as_chunks().0[half];
        entries.push(Entry { slot, is_second: half == 1, rows, inverse_pivots });
    });
}

impl<R: Real> Slot<R> {
    /// Gives the joint its share of the wrenches, and leaves the rest about the parent's anchor.
    #[inline(always)]
    fn pass_joint<const N: usize>(
        &mut self,
        slot: usize,
        wrenches: &mut [Force<R>; 3],
    ) -> Entry<R> {
        let Self { frame, solve, topology, .. } = self;
        let (mut columns, mut inverse_pivots) = ([[R::zero(); 3]; 3], [R::zero(); 3]);
        inverse_pivots[..N].copy_from_slice(&solve.factors.inverse_pivots[..N]);
        // The solve reads all three.
        solve.drives[N..3].fill(R::zero());
        unrolled!(axis in [0, 3] {
            let (mut wrench, mut column) = (wrenches[axis], [R::zero(); 3]);
            unrolled!(j in [0, N] {
                column[j] = wrench.torque.dot(frame.turns[j]);
            });
            if topology.any_slide {
                column[0] += wrench.force.dot(frame.slide);
            }
            columns[axis] = solve.factors.reduce::<N>(column);
            unrolled!(j in [0, N] {
                wrench = wrench.minus(solve.columns[j], columns[axis][j] * inverse_pivots[j]);
            });
            wrenches[axis] = wrench.seen_from(frame.offset);
            end_phase();
        });
        let [x, y, z] = columns;
        let rows =
            [Vec3::new(x[0], y[0], z[0]), Vec3::new(x[1], y[1], z[1]), Vec3::new(x[2], y[2], z[2])];
        Entry { slot, is_second: false, rows, inverse_pivots }
    }
}
