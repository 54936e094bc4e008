//! Energy, balanced against the work of the motors.

use sphyl_genome::BRAIN_RATE;
use sphyl_physics::{Body, Simulation};

use crate::trial::{Moment, STANDARD_GRAVITY, body_length};

/// The springs of the ground and of joint stops hold energy that is not counted. It is allowed for
/// as the work of lifting the body by this share of its length.
const ALLOWED_LIFT: f64 = 0.02;

/// The energy at one instant, in joules.
#[derive(Clone, Copy)]
struct Entry {
    /// Kinetic and gravitational energy, less the motors' net work. All else can only lower it.
    balance: f64,
    /// Σ |torque × turn|
    effort: f64,
}

/// Finds the most energy that a trial ever had from nowhere.
pub(super) struct EnergyBalance {
    allowance: f64,
    first_tick: u32,
    opening: Option<Entry>,
    /// As a share of the motors' effort until then, plus the allowance.
    pub(super) surplus: f64,
}

impl EnergyBalance {
    /// A model may start beyond its stops, so with `is_model` their springs first get half a second.
    pub(super) fn new(body: &Body, is_model: bool) -> Self {
        let allowance = body.mass() * STANDARD_GRAVITY * ALLOWED_LIFT * body_length(body);
        Self {
            allowance,
            first_tick: if is_model { BRAIN_RATE as u32 / 2 } else { 0 },
            opening: None,
            surplus: 0.0,
        }
    }

    pub(super) fn observe(&mut self, moment: Moment, simulation: &dyn Simulation) {
        if !moment.settling && moment.tick >= self.first_tick {
            let diagnostics = simulation.diagnostics();
            let balance = simulation.energy() - diagnostics.motor_work;
            self.enter(Entry { balance, effort: diagnostics.motor_effort });
        }
    }

    fn enter(&mut self, entry: Entry) {
        let opening = *self.opening.get_or_insert(entry);
        let turnover = entry.effort - opening.effort + self.allowance;
        self.surplus = self.surplus.max((entry.balance - opening.balance) / turnover);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn surplus(entries: &[(f64, f64)]) -> f64 {
        let mut account =
            EnergyBalance { allowance: 1.0, first_tick: 0, opening: None, surplus: 0.0 };
        entries.iter().for_each(|&(balance, effort)| account.enter(Entry { balance, effort }));
        account.surplus
    }

    #[test]
    fn losses_are_no_surplus_and_do_not_hide_an_earlier_one() {
        assert_eq!(surplus(&[(50.0, 0.0), (45.0, 9.0), (48.0, 19.0)]), 0.0);
        assert_eq!(surplus(&[(50.0, 0.0), (55.0, 9.0), (-900.0, 999.0)]), 0.5);
    }
}
