//! The stages of a step, in order.

use super::articulated::Refresh;
use super::modes::{ModeCheck, Stage, Violations};
use super::{Kernel, vectorized};
use crate::math::{Mask, Real};

impl<R: Real> Kernel<R> {
    /// Advances every lane by its own step.
    pub(crate) fn step(&mut self) {
        vectorized!({
            let interval = self.shared.lag + self.shared.step.times(0.5);
            self.forward_kinematics(Some(interval));
            self.project_momentum(self.shared.lag / interval.nonzero(), true);
        });
        self.inward_pass(Refresh::Everything);
        vectorized!(self.find_part_contacts());
        if self.any_spring {
            self.add_springs();
        }

        let mut unsettled = self.shared.running;
        let mut passes = 0;
        loop {
            vectorized!(self.solve_part_contacts(unsettled));
            passes += 1;
            let stage = Stage::after(passes);
            // Each arm compiles to only the work that it needs. The second pass is mostly the last.
            let newton = |choose| Some(ModeCheck { stage: Stage::Newton, choose });
            let mut violations = match passes {
                1 => vectorized!({
                    self.outward_pass(unsettled, newton(true), true);
                    Violations::default()
                }),
                2 => vectorized!(self.outward_pass(unsettled, newton(false), false)),
                _ => self.outward_pass_and_choose(unsettled, stage),
            };
            let go_on = vectorized!({
                self.check_part_contacts(unsettled, &mut violations);
                // The second pass is never skipped: it has the mid-step Coriolis forces and drag.
                if stage >= Stage::Weaken {
                    unsettled = unsettled & violations.forbidden;
                } else if passes > 1 {
                    unsettled = unsettled & (violations.forbidden | violations.inexact);
                }
                unsettled.any()
            });
            if !go_on {
                break;
            }
            if passes == 2 {
                self.outward_pass_and_choose(unsettled, stage);
            }
            self.inward_pass(if passes == 1 { Refresh::Drag } else { Refresh::Nothing });
        }
        if self.any_rough {
            self.commit_patches();
        }
        vectorized!(self.commit());
    }

    fn outward_pass_and_choose(&mut self, lanes: R::Mask, stage: Stage) -> Violations<R> {
        vectorized!(self.outward_pass(lanes, Some(ModeCheck { stage, choose: true }), false))
    }

    /// Brings the positions up to the present, with speeds that have exactly the stored momentum.
    pub(crate) fn synchronize(&mut self) {
        vectorized!({
            self.forward_kinematics(Some(self.shared.lag));
            self.project_momentum(R::one(), false);
            self.shared.lag = R::zero();
        });
    }
}
