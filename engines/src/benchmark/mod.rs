//! Gives every engine the same work, at several step sizes, and measures cost and error.
//!
//! ```
//! use sphyl_engines::benchmark::{Benchmark, Engine, Metric, Workload};
//!
//! let benchmark = Benchmark::new(vec![Engine::Sphyl], vec![1.0 / 60.0], 0.5);
//! let results = benchmark.run(&[vec![Workload::chain(4)?]], |_done, _total| ());
//! let (group, input, engine_and_step) = (0, 0, 0);
//! let measurement = &results[group][input][engine_and_step];
//! assert!(measurement.get(Metric::Drift).unwrap() < 1e-4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod measurement;
mod standing;
mod summary;
#[cfg(test)]
mod tests;
mod timing;
mod workload;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::Serialize;

pub use self::measurement::{Measurement, Metric};
pub use self::standing::{Question, Standing};
pub use self::summary::Summary;
use self::timing::Outcome;
pub use self::workload::Workload;
pub use crate::engine::Engine;
use crate::error::EngineError;

/// The longest run in vacuum, in seconds.
const VACUUM_DURATION: f64 = 2.0;
/// Beyond its sample, an engine is given only steps at least this long, in seconds.
const COARSE_STEP: f64 = 1.0 / 120.5;
/// An engine is given no longer chain once a step takes it this long, in seconds.
const SLOWEST_STEP: f64 = 1e-3;

/// What to run, and for how long.
#[non_exhaustive]
pub struct Benchmark {
    /// In the order of the results.
    pub engines: Vec<Engine>,
    /// The step sizes, in seconds.
    pub steps: Vec<f64>,
    /// Each engine's error is measured against its own motion at this step; `None` to leave it out.
    pub fine_step: Option<f64>,
    /// Simulated seconds.
    pub duration: f64,
    /// An engine listed here gets the whole benchmark for only so many workloads of each group.
    /// It runs the rest at steps of 1/120 s and longer, for time, blow-ups, depths and gaps.
    pub samples: Vec<(Engine, usize)>,
}

/// One engine's cost on a [`Workload::chain`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChainCost {
    /// The chain's length.
    pub links: usize,
    /// The engine.
    pub engine: Engine,
    /// CPU time; `None` if it blew up.
    pub seconds_per_step: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Test {
    /// The workload itself, at the step with this number.
    Driven(usize),
    Vacuum(usize),
    Coasting(usize),
    Fine,
}

/// Runs that are timed together.
struct Job {
    group: usize,
    inputs: Vec<usize>,
    engine: usize,
    test: Test,
}

/// By group, input, engine and test.
type Outcomes = HashMap<(usize, usize, usize, Test), Result<Outcome, EngineError>>;

impl Benchmark {
    /// The whole benchmark for every workload, with a fine step of 1/1920 s.
    pub fn new(engines: Vec<Engine>, steps: Vec<f64>, duration: f64) -> Self {
        let fine_step = Some(1.0 / 1920.0);
        Self { engines, steps, fine_step, duration, samples: Vec::new() }
    }

    /// For each workload of each group, a measurement per engine and step. A group shares our
    /// engine's lanes. `progress` is told how many jobs are done, out of how many.
    pub fn run(
        &self,
        groups: &[Vec<Workload>],
        progress: impl Fn(usize, usize) + Sync,
    ) -> Vec<Vec<Vec<Measurement>>> {
        let (jobs, done) = (self.jobs(groups), AtomicUsize::new(0));
        let outcomes: Outcomes = jobs
            .iter()
            .par_bridge()
            .flat_map_iter(|job| {
                let outcomes = self.carry_out(job, &groups[job.group]);
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
                outcomes
                    .into_iter()
                    .map(|(input, one)| ((job.group, input, job.engine, job.test), one))
            })
            .collect();
        let of_group = |(group, workloads): (usize, &Vec<Workload>)| {
            let of_input = |(input, workload)| self.measurements(&outcomes, group, input, workload);
            workloads.iter().enumerate().map(of_input).collect()
        };
        groups.iter().enumerate().map(of_group).collect()
    }

    /// Each engine's cost on chains of 2, 4, 8 and so on up to `most` links, at the first step size.
    pub fn chains(
        &self,
        most: usize,
        progress: impl Fn(usize, usize),
    ) -> Result<Vec<ChainCost>, EngineError> {
        let mut costs = Vec::new();
        let Some(&dt) = self.steps.first() else { return Ok(costs) };
        for (number, &engine) in self.engines.iter().enumerate() {
            for links in (1..).map(|power| 1 << power).take_while(|&links| links <= most) {
                let chain = Workload::chain(links)?;
                let outcome = engine.run(&[&chain], dt, self.duration).remove(0)?;
                let seconds = outcome.seconds / outcome.steps as f64;
                costs.push(ChainCost {
                    links,
                    engine,
                    seconds_per_step: (!outcome.blew_up).then_some(seconds),
                });
                if seconds > SLOWEST_STEP {
                    break;
                }
            }
            progress(number + 1, self.engines.len());
        }
        Ok(costs)
    }

    /// How many workloads of each group get the whole benchmark in all of these engines.
    pub fn samples_of<'a>(&self, engines: impl IntoIterator<Item = &'a Engine>) -> usize {
        let sample = |engine: &Engine| self.samples.iter().rfind(|sample| sample.0 == *engine);
        engines.into_iter().filter_map(sample).map(|sample| sample.1).min().unwrap_or(usize::MAX)
    }

    /// Whether every workload is run at this step, and not only a sample.
    pub fn is_coarse(dt: f64) -> bool {
        dt > COARSE_STEP
    }

    /// The longest first, so that the threads end together.
    fn jobs(&self, groups: &[Vec<Workload>]) -> Vec<Job> {
        let at_each_step = (0..self.steps.len())
            .rev()
            .flat_map(|step| [Test::Driven(step), Test::Vacuum(step), Test::Coasting(step)]);
        let mut jobs = Vec::new();
        for test in self.fine_step.map(|_| Test::Fine).into_iter().chain(at_each_step) {
            let for_all = matches!(test, Test::Driven(step) if Self::is_coarse(self.steps[step]));
            for (group, workloads) in groups.iter().enumerate() {
                for (engine, &which) in self.engines.iter().enumerate() {
                    let count = self.samples_of((!for_all).then_some(&which)).min(workloads.len());
                    let inputs: Vec<usize> = (0..count).collect();
                    let together = inputs.chunks(if which.is_batched() { count.max(1) } else { 1 });
                    jobs.extend(together.map(|inputs| Job {
                        group,
                        inputs: inputs.to_vec(),
                        engine,
                        test,
                    }));
                }
            }
        }
        jobs
    }

    fn carry_out(
        &self,
        job: &Job,
        workloads: &[Workload],
    ) -> Vec<(usize, Result<Outcome, EngineError>)> {
        let (dt, duration) = match job.test {
            Test::Driven(step) => (self.steps[step], self.duration),
            Test::Vacuum(step) | Test::Coasting(step) => {
                (self.steps[step], self.duration.min(VACUUM_DURATION))
            }
            Test::Fine => (self.fine_step.expect("this test needs one"), self.duration),
        };
        let adapted = |&input: &usize| {
            let workload = match job.test {
                Test::Driven(_) | Test::Fine => workloads[input].clone(),
                Test::Vacuum(_) => workloads[input].in_vacuum()?,
                Test::Coasting(_) => workloads[input].coasting()?,
            };
            Some((input, workload))
        };
        let (inputs, workloads): (Vec<_>, Vec<_>) = job.inputs.iter().filter_map(adapted).unzip();
        let workloads: Vec<&Workload> = workloads.iter().collect();
        let outcomes = self.engines[job.engine].run(&workloads, dt, duration);
        inputs.into_iter().zip(outcomes).collect()
    }

    fn measurements(
        &self,
        outcomes: &Outcomes,
        group: usize,
        input: usize,
        workload: &Workload,
    ) -> Vec<Measurement> {
        let mut measurements = Vec::new();
        for (number, &engine) in self.engines.iter().enumerate() {
            let find = |test| outcomes.get(&(group, input, number, test));
            let ran = |test| find(test).and_then(|outcome| outcome.as_ref().ok());
            for (step, &dt) in self.steps.iter().enumerate() {
                measurements.extend(find(Test::Driven(step)).map(|driven| match driven {
                    Ok(driven) => {
                        let others =
                            [Test::Fine, Test::Vacuum(step), Test::Coasting(step)].map(ran);
                        Measurement::new(engine, dt, workload, driven, others)
                    }
                    Err(cause) => Measurement::refused(engine, dt, cause),
                }));
            }
        }
        measurements
    }
}
