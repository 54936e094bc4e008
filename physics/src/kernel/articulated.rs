//! The articulated-body algorithm (Featherstone 2008, table 7.1), on impulses and changes of
//! velocity. Every implicit force has already been written as an impulse less an added inertia
//! times the change, so it needs no more than the usual passes.

#![allow(clippy::needless_range_loop, reason = "indices are the notation of the method")]

use super::contact::SweptBounds;
use super::modes::{ModeCheck, Stage, Violations};
use super::slot::{Slot, Solve, TreeLanes, from_parent};
use super::{Kernel, vectorized};
use crate::math::{Force, Ldl, Mat3, Motion, Real, Sym3, Vec3, end_phase, unrolled};

/// The force laws that an inward pass sets up first. It does so segment by segment, while their
/// numbers are in the cache.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Refresh {
    Everything,
    /// From the velocities half-way through the last pass.
    Drag,
    /// Only the modes have changed.
    Modes,
}

/// What an outward pass does with each segment, once it is solved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Then {
    /// Picks its modes, and finds its bias half-way through the update.
    Predict,
    /// Checks its forces, for Newton's method.
    Check,
    Nothing,
}

impl<R: Real> Kernel<R> {
    /// Pass 2, from the leaves inward: the articulated inertias and bias impulses.
    pub(super) fn inward_pass(&mut self, refresh: Refresh) {
        let Some(&TreeLanes { position: origin, position_residue: residue, .. }) =
            self.trees.first()
        else {
            return;
        };
        let any_robot = !self.robots.is_empty();
        if any_robot {
            self.assemble_robots();
        }
        vectorized!(for tree in &mut self.trees {
            let step = self.shared.step;
            let position = (tree.position - origin) + (tree.position_residue - residue);
            let pull = self.shared.gravity + tree.mean_acceleration;
            for index in tree.slots.clone().rev() {
                let (own, later) = self.slots.split_at_mut(index + 1);
                let slot = &mut own[index];
                if refresh == Refresh::Everything {
                    slot.find_mean_velocity(tree, step);
                    slot.prepare_joint(&self.shared, &self.commands[index]);
                    if self.any_back_emf {
                        slot.prepare_back_emf(self.shared.motors_on);
                    }
                    slot.prepare_plane_contacts(&mut self.shared, tree.position.z);
                    if slot.topology.any_pair {
                        self.bounds[index] = SweptBounds::of(slot, position, step);
                    }
                    if self.any_rough {
                        slot.prepare_patches(&mut self.shared, &mut self.terrain, &tree.position);
                    }
                }
                if self.any_water && refresh != Refresh::Modes {
                    slot.find_drag(tree.velocity);
                }
                if self.any_rough {
                    slot.patches.assemble(self.shared.any_explicit);
                }
                end_phase();
                slot.assemble(
                    Children { slots: later, first: index + 1 },
                    pull,
                    step,
                    self.any_water,
                );
                if self.any_rough {
                    slot.solve.inertia += slot.patches.inertia;
                    slot.solve.impulse += slot.patches.impulse;
                }
                if any_robot && self.externals[index].is_used {
                    slot.solve.inertia += self.externals[index].inertia;
                    slot.solve.impulse += self.externals[index].impulse;
                }
                end_phase();
                if index == tree.slots.start {
                    tree.free_root(&mut slot.solve);
                    continue;
                }
                match slot.topology.dofs {
                    0 => {}
                    1 => slot.eliminate_joint::<1>(),
                    2 => slot.eliminate_joint::<2>(),
                    _ => slot.eliminate_joint::<3>(),
                }
                let Slot { solve, frame, .. } = slot;
                solve.impulse = solve.impulse.seen_from(frame.offset);
                solve.inertia.shift(frame.offset);
            }
        });
    }

    /// Pass 3, from the roots outward, for the given lanes; those that have settled keep their
    /// answer.
    #[inline(always)]
    pub(super) fn outward_pass(&mut self, lanes: R::Mask, then: Then) -> Violations<R> {
        let mut violations = Violations::default();
        for tree in &mut self.trees {
            let mut mean = Vec3::default();
            for index in tree.slots.clone() {
                let (earlier, rest) = self.slots.split_at_mut(index);
                let slot = &mut rest[0];
                let change = if index == tree.slots.start {
                    let [x, y, z, a, b, c] = tree.factors.expand::<6>(slot.solve.drives);
                    Motion { angular: Vec3::new(a, b, c), linear: Vec3::new(x, y, z) }
                } else {
                    let carried = from_parent!(earlier, slot.topology, Motion, solve.change)
                        .shifted(slot.frame.offset);
                    match slot.topology.dofs {
                        0 => carried,
                        1 => slot.solve_joint::<1>(carried, lanes),
                        2 => slot.solve_joint::<2>(carried, lanes),
                        _ => slot.solve_joint::<3>(carried, lanes),
                    }
                };
                slot.solve.change.update(lanes, change);
                let check = |choose| ModeCheck { stage: Stage::Newton, lanes, choose };
                if then == Then::Predict {
                    slot.check_forces(&self.shared, check(true));
                    slot.find_bias(earlier, self.shared.step, true, &mut mean);
                } else if then == Then::Check {
                    violations.include(slot.check_forces(&self.shared, check(false)));
                }
            }
            if then == Then::Predict {
                tree.mean_acceleration = mean * tree.inverse_mass;
            }
        }
        violations
    }
}

impl<R: Real> TreeLanes<R> {
    /// A floating root is a joint with six freedoms; a fixed one has none.
    #[inline(always)]
    fn free_root(&mut self, root: &mut Solve<R>) {
        let Solve { inertia, impulse, drives, .. } = root;
        self.factors.factor::<6>(&inertia.only(self.floating).rows());
        let reduced = self.factors.reduce::<6>(impulse.only(self.floating).to_array());
        for i in 0..6 {
            self.factors.inverse_pivots[i] = self.factors.inverse_pivots[i].only(self.floating);
            drives[i] = reduced[i] * self.factors.inverse_pivots[i];
        }
    }
}

/// The slots after one, among which are its children.
#[derive(Clone, Copy)]
struct Children<'a, R: Real> {
    slots: &'a [Slot<R>],
    first: usize,
}

impl<R: Real> Slot<R> {
    /// Sums the segment's own inertia and impulse, the water's, the ground's and its children's. It
    /// goes block by block, so that the sums stay in registers.
    ///
    /// A child's weight of 0 can only meet a NaN in a lane that has diverged already.
    #[inline(always)]
    fn assemble(&mut self, later: Children<'_, R>, pull: Vec3<R>, step: R, water: bool) {
        let (mass, arm) = (self.constants.mass, self.frame.arm);
        let force = (pull - self.bias.centre_acceleration) * (mass * step);
        let mut impulse = Force { torque: -self.bias.angular_impulse, force }.seen_from(arm);
        let mut linear = Sym3 { xx: mass, yy: mass, zz: mass, ..Sym3::default() };
        if water {
            (linear, impulse) = (
                linear.plus(self.drag.inertia.linear, self.drag.share),
                impulse + self.drag.impulse,
            );
        }
        for contact in self.pressing() {
            contact.add_linear(&mut linear, &mut impulse);
        }
        for &(child, weight) in &self.topology.children {
            let child = &later.slots[child - later.first].solve;
            (linear, impulse) =
                (linear.plus(child.inertia.linear, weight), impulse.plus(child.impulse, weight));
        }
        (self.solve.inertia.linear, self.solve.impulse) = (linear, impulse);
        end_phase();

        let mut coupling = Mat3::skew(self.frame.arm * self.constants.mass);
        if water {
            coupling = coupling.plus(self.drag.inertia.coupling, self.drag.share);
        }
        for contact in self.pressing() {
            contact.add_coupling(&mut coupling);
        }
        for &(child, weight) in &self.topology.children {
            coupling =
                coupling.plus(later.slots[child - later.first].solve.inertia.coupling, weight);
        }
        self.solve.inertia.coupling = coupling;
        end_phase();

        let mut angular = self.frame.inertia.plus_point(self.constants.mass, self.frame.arm);
        if water {
            angular = angular.plus(self.drag.inertia.angular, self.drag.share);
        }
        for contact in self.pressing() {
            contact.add_angular(&mut angular);
        }
        for &(child, weight) in &self.topology.children {
            angular = angular.plus(later.slots[child - later.first].solve.inertia.angular, weight);
        }
        self.solve.inertia.angular = angular;
    }

    /// U = I S, D = Sᵀ U + the joint's own gains, u = τ + Sᵀ p; then I −= U D⁻¹ Uᵀ, p −= U D⁻¹ u.
    #[inline(always)]
    fn eliminate_joint<const N: usize>(&mut self) {
        let Self { frame, solve, dofs, .. } = self;
        let (mut d, mut u) = ([[R::zero(); 3]; 3], [R::zero(); 3]);
        unrolled!(j in [0, N] {
            u[j] = dofs[j].passive_impulse + dofs[j].motor.impulse;
            d[j][j] = dofs[j].passive_gain + dofs[j].motor.gain;
        });
        if self.any_stop_on {
            let (direction, first) = (self.stop_direction.to_array(), dofs[0].stop);
            unrolled!(j in [0, N] {
                u[j] = u[j].plus(direction[j], first.impulse);
                d[j][j] += self.stop_lateral_gain;
                unrolled!(k in [0, j + 1] {
                    d[j][k] = d[j][k].plus(direction[j] * first.gain, direction[k]);
                });
                if j > 0 {
                    u[j] += dofs[j].stop.impulse;
                    d[j][j] += dofs[j].stop.gain;
                }
            });
        }
        unrolled!(j in [0, N] {
            let torque = solve.inertia.angular.apply(frame.turns[j]);
            u[j] = frame.turns[j].dot_onto(solve.impulse.torque, u[j]);
            unrolled!(k in [0, j + 1] {
                d[j][k] = frame.turns[k].dot_onto(torque, d[j][k]);
            });
            solve.columns[j].torque = torque;
            end_phase();
        });
        if self.topology.any_slide {
            d[0][0] += frame.slide.dot(solve.inertia.linear.apply(frame.slide));
            u[0] += frame.slide.dot(solve.impulse.force);
        }
        solve.factors.factor::<N>(&d);
        let u = solve.factors.reduce::<N>(u);
        unrolled!(j in [0, N] {
            solve.drives[j] = u[j] * solve.factors.inverse_pivots[j];
        });
        end_phase();

        let coupling = solve.inertia.coupling.transpose();
        unrolled!(j in [0, N] {
            solve.columns[j].force = coupling.apply(frame.turns[j]);
        });
        if self.topology.any_slide {
            solve.columns[0] += solve.inertia.resist_shift(frame.slide);
        }
        end_phase();

        // With U times L⁻ᵀ, D is diagonal, and the update is one outer product for each column.
        let Solve { inertia, impulse, factors, columns, drives, .. } = solve;
        let mut forces = [columns[0].force, columns[1].force, columns[2].force];
        reduce_columns::<R, N>(&mut forces, factors);
        unrolled!(j in [0, N] {
            columns[j].force = forces[j];
            impulse.force = impulse.force.minus(forces[j], drives[j]);
        });
        end_phase();
        let mut linear = inertia.linear;
        unrolled!(j in [0, N] {
            linear = linear.plus_outer(-(columns[j].force * factors.inverse_pivots[j]), columns[j].force);
        });
        inertia.linear = linear;
        end_phase();

        let mut torques = [columns[0].torque, columns[1].torque, columns[2].torque];
        reduce_columns::<R, N>(&mut torques, factors);
        unrolled!(j in [0, N] {
            columns[j].torque = torques[j];
            impulse.torque = impulse.torque.minus(torques[j], drives[j]);
        });
        end_phase();
        let mut angular = inertia.angular;
        unrolled!(j in [0, N] {
            angular = angular.plus_outer(-(columns[j].torque * factors.inverse_pivots[j]), columns[j].torque);
        });
        inertia.angular = angular;
        end_phase();
        let mut coupling = inertia.coupling;
        unrolled!(j in [0, N] {
            coupling = coupling.plus_outer(-(columns[j].torque * factors.inverse_pivots[j]), columns[j].force);
            end_phase();
        });
        inertia.coupling = coupling;
        end_phase();
    }

    /// Δq̇ = D⁻¹ (u − Uᵀ Δv), where Δv is `carried` from the parent.
    #[inline(always)]
    fn solve_joint<const N: usize>(&mut self, carried: Motion<R>, lanes: R::Mask) -> Motion<R> {
        let mut drives = [self.solve.drives[0], self.solve.drives[1], self.solve.drives[2]];
        for j in 0..N {
            drives[j] = drives[j]
                .minus(carried.power(&self.solve.columns[j]), self.solve.factors.inverse_pivots[j]);
        }
        let speeds = self.solve.factors.expand::<N>(drives);
        let mut change = carried;
        for j in 0..N {
            change.angular = change.angular.plus(self.frame.turns[j], speeds[j]);
            self.dofs[j].change.update(lanes, speeds[j]);
        }
        if self.topology.any_slide {
            change.linear += self.frame.slide * speeds[0];
        }
        change
    }
}

#[inline(always)]
fn reduce_columns<R: Real, const N: usize>(columns: &mut [Vec3<R>; 3], factors: &Ldl<R, 3>) {
    unrolled!(j in [1, N] {
        unrolled!(k in [0, j] {
            columns[j] = columns[j].minus(columns[k], factors.lower[j][k]);
        });
    });
}
