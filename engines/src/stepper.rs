//! What every other engine has beyond a controller's view of it.

use sphyl_physics::{OpenLoop, Simulation, Totals};

/// As in our engine, parts that fly apart faster than this, in m/s, have blown up.
pub(crate) const BLOW_UP_SPEED: f64 = 200.0;

/// Positions and speeds, as MuJoCo has them: `qpos` and `qvel`.
pub(crate) type Coordinates = (Vec<f64>, Vec<f64>);

/// One body, running in another engine.
pub trait Stepper: Simulation {
    /// Takes this many steps, or stops where it diverges.
    fn advance(&mut self, steps: u32);

    /// Its state.
    fn coordinates(&self) -> Coordinates;

    /// Its mass, momentum and energy.
    fn totals(&self) -> Totals;

    /// The furthest that any joint has come apart, in metres.
    fn max_joint_gap(&self) -> f64 {
        0.0
    }

    /// Follows a schedule of controls to its end.
    fn run_open_loop(&mut self, mut schedule: OpenLoop) {
        while let Some(steps) = schedule.advance(self) {
            self.advance(steps);
        }
    }
}
