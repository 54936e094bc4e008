//! Notices when Rapier's solver makes energy.
//!
//! Its impulse joints can shake a chain of long, thin parts that lies on the ground, and the more
//! so the finer the step. The body may be thrown over long before any joint opens.

/// Springs hold energy that is not counted. It is allowed for as the work of lifting the body, on
/// Earth, by this share of its length.
const ALLOWED_LIFT: f64 = 0.5;
const GRAVITY: f64 = 9.81;

/// The most energy that a body can have, given what it had before and its motors' effort since.
#[derive(Clone, Copy)]
pub(super) struct EnergyBound {
    allowance: f64,
    /// The least that its energy, less the effort until then, has been.
    lowest: f64,
}

impl EnergyBound {
    pub(super) fn new(mass: f64, body_length: f64) -> Self {
        Self { allowance: mass * GRAVITY * ALLOWED_LIFT * body_length, lowest: f64::INFINITY }
    }

    /// Both are in joules, and `effort` is a running total.
    pub(super) fn admits(&mut self, energy: f64, effort: f64) -> bool {
        self.lowest = self.lowest.min(energy - effort);
        energy - effort <= self.lowest + self.allowance
    }
}
