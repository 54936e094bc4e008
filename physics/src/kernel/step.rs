//! The stages of a step, in order.

use super::articulated::{Refresh, Then};
use super::modes::Stage;
use super::{Kernel, vectorized};
use crate::math::{Mask, Real};

impl<R: Real> Kernel<R> {
    /// Advances every lane by its own step.
    pub(crate) fn step(&mut self) {
        vectorized!({
            let interval = self.shared.lag + self.shared.step.times(0.5);
            self.integrate_positions(interval);
            self.forward_kinematics();
            self.project_momentum(self.shared.lag / interval.nonzero(), true);
        });
        self.find_drag_coefficients(false);
        self.inward_pass(Refresh::Everything);
        vectorized!(self.find_part_contacts());
        if self.any_spring {
            vectorized!(self.add_springs());
        }

        // The first pass predicts the modes, and the mid-step Coriolis forces and drag. Each pass
        // is compiled with only the work that it needs.
        let mut unsettled = vectorized!(self.shared.running.bits());
        self.solve_part_contacts(unsettled, true);
        vectorized!({
            self.outward_pass(!R::Mask::default(), Then::Predict);
            self.check_part_contacts(unsettled);
        });
        self.find_drag_coefficients(true);
        self.inward_pass(Refresh::Drag);
        for passes in 2.. {
            self.solve_part_contacts(unsettled, false);
            let stage = Stage::after(passes);
            let mut violations = if passes == 2 {
                vectorized!(self.outward_pass(!R::Mask::default(), Then::Check))
            } else {
                let then = if stage == Stage::Newton { Then::Check } else { Then::Nothing };
                vectorized!(self.outward_pass(R::Mask::from_bits(unsettled), then))
            };
            if stage != Stage::Newton {
                violations = self.choose_modes(stage, unsettled);
            }
            unsettled &= vectorized!({
                let inexact = violations.inexact.bits() | self.check_part_contacts(unsettled);
                violations.forbidden.bits() | if stage < Stage::Weaken { inexact } else { 0 }
            });
            if unsettled == 0 {
                break;
            }
            if stage == Stage::Newton {
                self.choose_modes(stage, unsettled);
            }
            vectorized!(self.solver.undo(&mut self.slots));
            self.inward_pass(Refresh::Modes);
        }
        if self.any_rough {
            self.commit_patches();
        }
        vectorized!(self.commit());
    }

    /// Brings the positions up to the present, with speeds that have exactly the stored momentum.
    pub(crate) fn synchronize(&mut self) {
        vectorized!({
            self.integrate_positions(self.shared.lag);
            self.forward_kinematics();
            self.project_momentum(R::one(), false);
            self.shared.lag = R::zero();
        });
    }
}
