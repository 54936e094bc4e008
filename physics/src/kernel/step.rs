//! The stages of a step, in order.

use super::articulated::{Refresh, Then};
use super::modes::{Stage, Violations};
use super::{Kernel, vectorized};
use crate::math::{Mask, Real};

impl<R: Real> Kernel<R> {
    /// Advances every lane by its own step.
    pub(crate) fn step(&mut self) {
        self.aim_gimbals(0.5);
        vectorized!({
            let interval = self.shared.lag + self.shared.step.times(0.5);
            self.integrate_positions(interval);
            self.forward_kinematics();
            self.project_momentum(self.shared.lag / interval.nonzero(), true);
        });
        self.find_drag_coefficients(false);
        self.contacts.clear();
        let any_robot = !self.robots.is_empty();
        if any_robot {
            self.prepare_robots();
        }
        self.inward_pass(Refresh::Everything);
        vectorized!(self.find_part_contacts());
        if self.any_spring {
            vectorized!(self.add_springs());
        }
        if any_robot {
            self.add_robot_connections();
        }

        let running = vectorized!(self.shared.running.bits());
        self.predict(running);
        self.correct(running);
        if self.any_rough {
            self.commit_patches();
        }
        if self.any_water {
            self.commit_added_mass();
        }
        if any_robot {
            self.commit_robots();
        }
        vectorized!(self.commit());
    }

    /// Finds the impulses that tie branches together.
    fn solve_constraints(&mut self, lanes: u32, is_first_pass: bool) {
        if self.robots.is_empty() {
            self.solve_part_contacts(lanes, is_first_pass);
        } else {
            self.solve_robots(lanes, is_first_pass);
        }
    }

    /// Ends the first pass, which gives the modes and the mid-step Coriolis forces and drag.
    fn predict(&mut self, running: u32) {
        self.solve_constraints(running, true);
        vectorized!({
            self.outward_pass(!R::Mask::default(), Then::Predict);
            self.check_part_contacts(running);
        });
        self.check_robots(Stage::Newton, running, true);
        self.find_drag_coefficients(true);
    }

    /// Takes the second pass, and more until every lane's forces obey their laws.
    fn correct(&mut self, mut unsettled: u32) {
        self.inward_pass(Refresh::Drag);
        for pass in 2.. {
            let stage = Stage::after(pass);
            self.solve_constraints(unsettled, false);
            let violations = self.outward_pass_and_check(pass, unsettled);
            let [inexact, forbidden] = self.check_robots(stage, unsettled, stage != Stage::Newton);
            unsettled &= vectorized!({
                let inexact =
                    inexact | violations.inexact.bits() | self.check_part_contacts(unsettled);
                forbidden
                    | violations.forbidden.bits()
                    | if stage < Stage::Weaken { inexact } else { 0 }
            });
            if unsettled == 0 {
                return;
            }
            if stage == Stage::Newton {
                self.choose_modes(stage, unsettled);
                self.check_robots(stage, unsettled, true);
            }
            self.inward_pass(Refresh::Modes);
        }
    }

    /// The stages after Newton's also pick their modes as they check.
    fn outward_pass_and_check(&mut self, pass: u32, lanes: u32) -> Violations<R> {
        if pass == 2 {
            // No lane has settled yet, so this one compiles to no masks. It is mostly the last.
            return vectorized!(self.outward_pass(!R::Mask::default(), Then::Check));
        }
        let stage = Stage::after(pass);
        let then = if stage == Stage::Newton { Then::Check } else { Then::Nothing };
        let violations = vectorized!(self.outward_pass(R::Mask::from_bits(lanes), then));
        if stage == Stage::Newton { violations } else { self.choose_modes(stage, lanes) }
    }

    /// Brings the positions up to the present, with speeds that have exactly the stored momentum.
    pub(crate) fn synchronize(&mut self) {
        self.aim_gimbals(0.0);
        vectorized!({
            self.integrate_positions(self.shared.lag);
            self.forward_kinematics();
            self.project_momentum(R::one(), false);
            self.shared.lag = R::zero();
        });
    }
}
