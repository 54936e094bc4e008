//! The articulated-body algorithm (Featherstone 2008, table 7.1), on impulses and changes of
//! velocity. Every implicit force has already been written as an impulse less an added inertia
//! times the change, so it needs no more than the usual passes.

#![allow(clippy::needless_range_loop, reason = "indices are the notation of the method")]

use super::slot::{Slot, from_parent};
use super::{Kernel, vectorized};
use crate::math::{Force, Motion, Real, SpatialInertia, Sym3, Vec3};

impl<R: Real> Kernel<R> {
    /// Pass 2, from the leaves inward: each joint's freedom is taken out of what its parent feels.
    pub(super) fn eliminate(&mut self) {
        vectorized!(for tree in &mut self.trees {
            let step = self.shared.step;
            let pull = self.shared.gravity + tree.mean_acceleration;
            for slot in &mut self.slots[tree.slots.clone()] {
                let (frame, mass) = (&slot.frame, slot.build.mass);
                let force = (pull - slot.bias.centre_acceleration) * (mass * step);
                slot.solve.impulse =
                    Force { torque: -slot.bias.angular_impulse, force }.seen_from(frame.arm);
                slot.solve.inertia = SpatialInertia::rigid(mass, frame.arm, frame.inertia);
                if self.any_water {
                    slot.solve.inertia += slot.drag.inertia;
                    slot.solve.impulse += slot.drag.impulse;
                }
                slot.add_footings();
            }

            for index in (tree.slots.start + 1..tree.slots.end).rev() {
                let (earlier, rest) = self.slots.split_at_mut(index);
                let slot = &mut rest[0];
                match slot.wiring.dofs {
                    0 => {}
                    1 => slot.free_joint::<1>(),
                    2 => slot.free_joint::<2>(),
                    _ => slot.free_joint::<3>(),
                }
                let inertia = slot.solve.inertia.seen_from(slot.frame.offset);
                let impulse = slot.solve.impulse.seen_from(slot.frame.offset);
                if let [(parent, _)] = slot.wiring.parents[..] {
                    earlier[parent].solve.inertia += inertia;
                    earlier[parent].solve.impulse += impulse;
                } else {
                    for &(parent, lanes) in &slot.wiring.parents {
                        earlier[parent].solve.inertia += inertia.only(lanes);
                        earlier[parent].solve.impulse += impulse.only(lanes);
                    }
                }
            }

            // A floating root is a joint with six freedoms; a fixed one has none.
            let root = &self.slots[tree.slots.start].solve;
            tree.factors.factor::<6>(&root.inertia.only(tree.floating).rows());
            let reduced = tree.factors.reduce::<6>(root.impulse.only(tree.floating).to_array());
            for i in 0..6 {
                tree.factors.inverse_pivots[i] = tree.factors.inverse_pivots[i].only(tree.floating);
                tree.drives[i] = reduced[i] * tree.factors.inverse_pivots[i];
            }
        });
    }

    /// Pass 3, from the roots outward. Lanes that have settled keep their answer.
    pub(super) fn substitute(&mut self, lanes: R::Mask) {
        vectorized!(for tree in &self.trees {
            let [x, y, z, a, b, c] = tree.factors.expand::<6>(tree.drives);
            let root = &mut self.slots[tree.slots.start].solve.change;
            let change = Motion { angular: Vec3::new(a, b, c), linear: Vec3::new(x, y, z) };
            *root = Motion::select(lanes, change, *root);

            for index in tree.slots.start + 1..tree.slots.end {
                let (earlier, rest) = self.slots.split_at_mut(index);
                let slot = &mut rest[0];
                let carried = from_parent!(earlier, slot.wiring, Motion, solve.change)
                    .shifted(slot.frame.offset);
                let change = match slot.wiring.dofs {
                    0 => carried,
                    1 => slot.solve_joint::<1>(carried, lanes),
                    2 => slot.solve_joint::<2>(carried, lanes),
                    _ => slot.solve_joint::<3>(carried, lanes),
                };
                slot.solve.change = Motion::select(lanes, change, slot.solve.change);
            }
        });
    }
}

impl<R: Real> Slot<R> {
    /// U = I S, D = Sᵀ U + the joint's own gains, u = τ + Sᵀ p; then I −= U D⁻¹ Uᵀ, p −= U D⁻¹ u.
    #[inline(always)]
    fn free_joint<const N: usize>(&mut self) {
        let Self { frame, solve, dofs, .. } = self;
        let direction = self.stop_direction;
        let mut d = Sym3::outer(direction * dofs[0].stop.gain, direction).rows();
        let mut u = (direction * dofs[0].stop.impulse).to_array();
        let mut columns = [Force::default(); 3];
        for j in 0..N {
            let dof = &dofs[j];
            columns[j] = solve.inertia.resist_turn(frame.turns[j]);
            u[j] +=
                frame.turns[j].dot(solve.impulse.torque) + dof.passive_impulse + dof.motor.impulse;
            d[j][j] += dof.passive_gain + dof.motor.gain;
            if j > 0 {
                u[j] += dof.stop.impulse;
                d[j][j] += dof.stop.gain;
            }
            for k in 0..j + 1 {
                d[j][k] += frame.turns[k].dot(columns[j].torque);
            }
        }
        if self.wiring.any_slide {
            let column = solve.inertia.resist_shift(frame.slide);
            columns[0] += column;
            d[0][0] += frame.slide.dot(column.force);
            u[0] += frame.slide.dot(solve.impulse.force);
        }

        solve.factors.factor::<N>(&d);
        let u = solve.factors.reduce::<N>(u);
        for j in 0..N {
            for k in 0..j {
                columns[j] -= columns[k] * solve.factors.lower[j][k];
            }
            let inverse = solve.factors.inverse_pivots[j];
            solve.gains[j] = columns[j] * inverse;
            solve.drives[j] = u[j] * inverse;
        }
        let (mut inertia, mut impulse) = (solve.inertia, solve.impulse);
        for j in 0..N {
            inertia -= SpatialInertia::outer(&solve.gains[j], &columns[j]);
            impulse -= solve.gains[j] * u[j];
        }
        (solve.inertia, solve.impulse) = (inertia, impulse);
    }

    /// Δq̇ = D⁻¹ (u − Uᵀ Δv), where Δv is `carried` from the parent.
    #[inline(always)]
    fn solve_joint<const N: usize>(&mut self, carried: Motion<R>, lanes: R::Mask) -> Motion<R> {
        let mut drives = self.solve.drives;
        for j in 0..N {
            drives[j] -= carried.power(&self.solve.gains[j]);
        }
        let speeds = self.solve.factors.expand::<N>(drives);
        let mut change = carried;
        for j in 0..N {
            change.angular += self.frame.turns[j] * speeds[j];
            self.dofs[j].change = R::select(lanes, speeds[j], self.dofs[j].change);
        }
        if self.wiring.any_slide {
            change.linear += self.frame.slide * speeds[0];
        }
        change
    }
}
