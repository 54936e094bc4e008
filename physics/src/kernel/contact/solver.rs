//! Solves the contacts between parts, and the springs that close loops.
//!
//! Such a contact ties two branches together, which the tree passes cannot hold. So its impulse is
//! found between the inward pass and the outward one, by projected Gauss-Seidel on the Delassus
//! operator J M⁻¹ Jᵀ = Yᵀ D⁻¹ Y, which is never assembled. Both solids feel opposite impulses.

#![allow(clippy::needless_range_loop, reason = "indices are the notation of the method")]

use std::ops::Range;

use super::jacobian::{Entry, Propagation};
use super::parts::PartContact;
use crate::kernel::Kernel;
use crate::kernel::slot::Slot;
use crate::math::{Mask, Real, Sym3, Vec3, vectorized};

/// The most sweeps over the contacts.
pub(in crate::kernel) const SWEEPS: usize = 24;
/// A lane stops sooner when none changes its speed by this many m/s: in the first pass, which only
/// predicts, and in the others.
const PREDICTED: f64 = 1e-2;
const CONVERGED: f64 = 2e-3;

pub(in crate::kernel) fn solver_tolerance(is_first_pass: bool) -> f64 {
    if is_first_pass { PREDICTED } else { CONVERGED }
}

/// An active contact, with its own block A of the Delassus matrix factored, the normal first.
struct Block<R: Real> {
    contact: usize,
    lanes: u32,
    entries: Range<usize>,
    /// A, with the compliance: what its own impulse does to its residual.
    own: Sym3<R>,
    /// 1 / Aₙₙ, and Aₜₙ / Aₙₙ
    normal_mass: R,
    lever: [R; 2],
    /// (Aₜₜ − Aₜₙ Aₙₜ / Aₙₙ)⁻¹ as xx, xy and yy
    tangent_mass: [R; 3],
    /// One over a bound on the eigenvalues of Aₜₜ.
    sliding_mass: R,
}

impl<R: Real> Block<R> {
    #[inline(always)]
    fn new(contact: usize, lanes: u32, entries: Range<usize>, own: Sym3<R>) -> Self {
        // A direction in which nothing can move must not be left to rounding. This changes only how
        // the solve gets to its answer.
        let floor = (own.xx + own.yy + own.zz).times(R::NOISE);
        let normal_mass = R::one() / (own.zz + floor);
        let lever = [own.xz * normal_mass, own.yz * normal_mass];
        let xx = own.xx.minus(lever[0], own.xz).max(floor);
        let (xy, yy) = (own.xy.minus(lever[0], own.yz), own.yy.minus(lever[1], own.yz));
        let first = R::one() / (xx + floor);
        let ratio = xy * first;
        let second = R::one() / (yy.minus(ratio, xy).max(floor) + floor);
        let tangent_mass = [first.plus(ratio * second, ratio), -(ratio * second), second];
        let sliding_mass = R::one() / (own.xx.max(own.yy) + floor + own.xy.abs());
        Self { contact, lanes, entries, own, normal_mass, lever, tangent_mass, sliding_mass }
    }

    /// A better impulse for this contact in these lanes, with the others as they are.
    #[inline(always)]
    fn project(&self, contact: &PartContact<R>, residual: Vec3<R>, lanes: u32) -> Vec3<R> {
        let (old, friction, [lever_x, lever_y]) = (contact.impulse, contact.friction, self.lever);
        // Solve the normal alone, and then for the impulse that leaves no residual at all.
        let normal = old.z.minus(residual.z, self.normal_mass);
        let slip_x = residual.x.minus(lever_x, residual.z);
        let slip_y = residual.y.minus(lever_y, residual.z);
        let [xx, xy, yy] = self.tangent_mass;
        let (x, y) = ((xx * slip_x).plus(xy, slip_y), (xy * slip_x).plus(yy, slip_y));
        let stuck = Vec3::new(old.x - x, old.y - y, normal.plus(lever_x, x).plus(lever_y, y));
        if contact.is_spring {
            return stuck;
        }
        let (pushes, limit) = (normal.gt(R::zero()), friction * stuck.z);
        let holds = (stuck.x * stuck.x).plus(stuck.y, stuck.y).lt(limit * limit.abs());
        if (pushes & !holds).bits() & lanes == 0 {
            return stuck.only(pushes);
        }

        // One step size for both tangents, so that friction ends up exactly against the slip.
        let (x, y) =
            (old.x.minus(slip_x, self.sliding_mass), old.y.minus(slip_y, self.sliding_mass));
        let size = (x * x).plus(y, y).sqrt();
        // On the cone, friction grows with the normal impulse, so the two are solved together;
        // unless friction would jam the contact (Painlevé's paradox).
        let frictionless = normal.plus(lever_x, old.x).plus(lever_y, old.y);
        let wedge = friction * (lever_x * x).plus(lever_y, y);
        let regular = frictionless.gt(R::zero()) & wedge.gt(size.times(-0.5));
        let scale = R::select(regular, frictionless, normal) / (size + wedge.only(regular));
        let on_cone = Vec3::new(x * friction, y * friction, size) * scale;
        let sliding = Vec3::select(size.gt(friction * normal), on_cone, Vec3::new(x, y, normal));
        Vec3::select(holds, stuck, sliding).only(pushes)
    }
}

/// Scratch space, sized when a lane is loaded.
#[derive(Default)]
pub(in crate::kernel) struct ContactSolver<R: Real> {
    propagation: Propagation<R>,
    entries: Vec<Entry<R>>,
    blocks: Vec<Block<R>>,
}

impl<R: Real> ContactSolver<R> {
    pub(super) fn reserve(&mut self, contacts: usize, slots: usize) {
        self.propagation.reserve(slots);
        self.entries.clear();
        self.entries.reserve(contacts * (slots + 2).min(8));
        self.blocks.clear();
        self.blocks.reserve(contacts);
    }

    /// Returns the lanes in which some contact's speed changed by more than the tolerance. A lane
    /// that has converged is left alone.
    #[inline(always)]
    pub(in crate::kernel) fn sweep(
        &self,
        contacts: &mut [PartContact<R>],
        slots: &mut [Slot<R>],
        unconverged: u32,
        tolerance_squared: R,
    ) -> u32 {
        let mut moved = 0;
        for block in &self.blocks {
            let lanes = block.lanes & unconverged;
            if lanes == 0 {
                continue;
            }
            let contact = &mut contacts[block.contact];
            let entries = &self.entries[block.entries.clone()];
            let mut sums = [contact.slip, contact.impulse * contact.compliance, Vec3::default()];
            for entry in entries {
                let drives = entry.drives(slots);
                for j in 0..3 {
                    sums[j] = sums[j].plus(entry.rows[j], drives[j]);
                }
            }
            let impulse = block.project(contact, sums[0] + sums[1] + sums[2], lanes);
            let mask = R::Mask::from_bits(lanes);
            let change = (impulse - contact.impulse).only(mask);
            contact.impulse.update(mask, impulse);
            apply(entries, change, slots);
            moved |= lanes & block.own.apply(change).length_squared().gt(tolerance_squared).bits();
        }
        moved
    }
}

/// y += D⁻¹ Y p
#[inline(always)]
fn apply<R: Real>(entries: &[Entry<R>], impulse: Vec3<R>, slots: &mut [Slot<R>]) {
    for entry in entries {
        let drives = entry.drives(slots);
        for j in 0..3 {
            drives[j] = drives[j].plus(entry.rows[j].dot(impulse), entry.inverse_pivots[j]);
        }
    }
}

impl<R: Real> Kernel<R> {
    pub(in crate::kernel) fn solve_part_contacts(&mut self, lanes: u32, is_first_pass: bool) {
        let mut unconverged = self.start_part_contacts(lanes);
        if unconverged == 0 {
            return;
        }
        let Self { solver, contacts, slots, .. } = self;
        let tolerance = solver_tolerance(is_first_pass);
        vectorized!(for _ in 0..SWEEPS {
            unconverged =
                solver.sweep(contacts, slots, unconverged, R::splat(tolerance * tolerance));
            if unconverged == 0 {
                break;
            }
        });
    }

    /// Finds the blocks, and applies the impulses of the last pass, or the last step. Returns the
    /// lanes that have any.
    pub(in crate::kernel) fn start_part_contacts(&mut self, lanes: u32) -> u32 {
        let Self { solver, contacts, slots, trees, .. } = self;
        solver.entries.clear();
        solver.blocks.clear();
        if contacts.iter().all(|contact| contact.active & lanes == 0) {
            return 0;
        }
        vectorized!({
            for (index, contact) in contacts.iter().enumerate() {
                let (lanes, first) = (contact.active & lanes, solver.entries.len());
                if lanes != 0 {
                    let entries = &mut solver.entries;
                    solver.propagation.propagate_to_root(contact, lanes, (slots, trees), entries);
                    let (xx, yy, zz) = (contact.compliance, contact.compliance, contact.compliance);
                    let mut own = Sym3 { xx, yy, zz, ..Sym3::default() };
                    for entry in &entries[first..] {
                        own = entry.add_response(own);
                    }
                    solver.blocks.push(Block::new(index, lanes, first..entries.len(), own));
                }
            }
            let mut all = 0;
            for block in &solver.blocks {
                let impulse = contacts[block.contact].impulse.only(R::Mask::from_bits(block.lanes));
                apply(&solver.entries[block.entries.clone()], impulse, slots);
                all |= block.lanes;
            }
            all
        })
    }
}
