//! Runs a body with no brain: the common workload on which engines are compared.

use std::f64::consts::TAU;
use std::sync::{Arc, LazyLock};

use crate::batch::{Episode, Lane, Next};
use crate::mjcf::Control;
use crate::model::Model;
use crate::simulation::{Diagnostics, Simulation};
use crate::state::State;

/// How often the sine drive sets the controls, in Hz.
const RATE: usize = 30;
/// How far each control's phase leads the one before, in radians.
const PHASE_STEP: f64 = 2.4;
/// In ticks: a step that starts this little before a tick is taken to start on it.
const ROUNDING: f64 = 1e-6;

/// The sine and cosine of 2πt at each tick of one second.
static CLOCK: LazyLock<[(f64, f64); RATE]> =
    LazyLock::new(|| std::array::from_fn(|tick| libm::sincos(TAU * tick as f64 / RATE as f64)));

/// A control as mid + a sin 2πt + b cos 2πt.
#[derive(Clone, Copy, Debug)]
struct Wave {
    mid: f64,
    a: f64,
    b: f64,
}

/// A schedule of controls that drives any [`Simulation`] for a fixed time.
#[derive(Clone, Debug)]
pub struct OpenLoop {
    dt: f64,
    steps: u64,
    taken: u64,
    /// Empty if the controls are held.
    waves: Vec<Wave>,
    /// Times, and the controls that are set at each. Empty unless they are replayed.
    recording: Arc<[(f64, Vec<f32>)]>,
    controls: Vec<f32>,
}

impl OpenLoop {
    /// Holds these controls for `duration` seconds, rounded to at least one whole step of `dt`.
    pub fn hold(controls: &[f64], dt: f64, duration: f64) -> Self {
        let steps = ((duration / dt).round() as u64).max(1);
        let controls = controls.iter().map(|&control| control as f32).collect();
        Self { dt, steps, taken: 0, waves: Vec::new(), recording: Arc::default(), controls }
    }

    /// Sets control i to mid + half × sin(2πt + 2.4 i) over its range, 30 times a second, and
    /// holds it in between. A control with no range goes from −1 to 1.
    pub fn sine(controls: &[Control], dt: f64, duration: f64) -> Self {
        let wave = |control: &Control| {
            let [low, high] = control.range.unwrap_or([-1.0, 1.0]);
            let (sin, cos) = libm::sincos(PHASE_STEP * control.number as f64);
            let half = (high - low) / 2.0;
            Wave { mid: low + half, a: half * cos, b: half * sin }
        };
        let waves = controls.iter().map(wave).collect();
        Self { waves, ..Self::hold(&vec![0.0; controls.len()], dt, duration) }
    }

    /// Sets each row of controls at the step nearest its time, and holds it until the next. The
    /// times must rise.
    pub fn replaying(self, recording: Arc<[(f64, Vec<f32>)]>) -> Self {
        Self { recording, ..self }
    }

    /// The step, in seconds.
    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// How many steps the whole schedule has.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Sets the controls that are due, and says how many steps to take before calling again.
    /// `None` when the time is up or the motion has diverged.
    pub fn advance(&mut self, simulation: &mut (impl Simulation + ?Sized)) -> Option<u32> {
        if self.taken >= self.steps || simulation.diverged() {
            return None;
        }
        let steps = self.next_run();
        simulation.set_controls(&self.controls);
        Some(steps)
    }

    fn next_run(&mut self) -> u32 {
        let mut end = self.steps;
        if !self.waves.is_empty() {
            let ticks_per_step = self.dt * RATE as f64;
            let tick = (self.taken as f64 * ticks_per_step + ROUNDING) as u64;
            let (sin, cos) = CLOCK[(tick % RATE as u64) as usize];
            for (control, wave) in self.controls.iter_mut().zip(&self.waves) {
                *control = (wave.mid + wave.a * sin + wave.b * cos) as f32;
            }
            end = end.min((((tick + 1) as f64 - ROUNDING) / ticks_per_step).ceil() as u64);
        }
        let step_of = |time: f64| (time / self.dt).round() as u64;
        let due = self.recording.partition_point(|row| step_of(row.0) <= self.taken);
        if let Some((_, controls)) = self.recording[..due].last() {
            self.controls.clone_from(controls);
        }
        end = self.recording.get(due).map_or(end, |next| end.min(step_of(next.0)));
        let steps = end.saturating_sub(self.taken).clamp(1, u32::MAX.into());
        self.taken += steps;
        steps as u32
    }
}

/// An [`OpenLoop`] schedule on one model, for [`Batch::run`](crate::Batch::run).
#[derive(Clone)]
pub struct OpenLoopEpisode {
    model: Model,
    start: State,
    schedule: OpenLoop,
}

impl OpenLoopEpisode {
    /// An episode that begins in `start`.
    pub fn new(model: Model, start: State, schedule: OpenLoop) -> Self {
        Self { model, start, schedule }
    }
}

/// How an [`OpenLoopEpisode`] ended.
#[derive(Clone)]
#[non_exhaustive]
pub struct OpenLoopOutcome {
    /// The last state; `None` if the motion diverged.
    pub end: Option<State>,
    /// Totals and peaks over the episode.
    pub diagnostics: Diagnostics,
}

impl Episode for OpenLoopEpisode {
    type Outcome = OpenLoopOutcome;

    fn start(&mut self) -> (Model, State, f64) {
        (self.model.clone(), self.start.clone(), self.schedule.dt)
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<OpenLoopOutcome> {
        match self.schedule.advance(lane) {
            Some(steps) => Next::Steps(steps),
            None => {
                let end = (!lane.diverged()).then(|| lane.state());
                Next::Done(OpenLoopOutcome { end, diagnostics: lane.diagnostics() })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_step_has_the_control_of_the_last_tick() {
        let controls =
            [Control { number: 0, range: None }, Control { number: 3, range: Some([1.0, 5.0]) }];
        for rate in [20, 30, 100, 120, 500, 1920] {
            let mut schedule = OpenLoop::sine(&controls, 1.0 / f64::from(rate), 3.0);
            let mut step = 0;
            while schedule.taken < schedule.steps {
                for _ in 0..schedule.next_run() {
                    let angle = TAU * f64::from(step * 30 / rate) / 30.0;
                    let expected = [libm::sin(angle), 3.0 + 2.0 * libm::sin(angle + 7.2)];
                    for (&control, expected) in schedule.controls.iter().zip(expected) {
                        assert!(
                            (f64::from(control) - expected).abs() < 1e-6,
                            "{rate} Hz, step {step}"
                        );
                    }
                    step += 1;
                }
            }
            assert_eq!(step, 3 * rate);
        }
    }
}
