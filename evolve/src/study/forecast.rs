//! Forecasts a study's time and disk from the first generations of a few of its runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering;

use cpu_time::ProcessTime;

use super::{Audited, Outcome, Slot, Study, Sweep};
use crate::error::Error;
use crate::run::{AnyRun, Run};
use crate::settings::{Config, Task};
use crate::store::run_folder::{ANCESTRY, CHECKPOINT, STATS};
use crate::trial::Execution;

/// Further conditions are taken to cost what these do, for each step that they ask for.
const MOST_SAMPLES: usize = 12;
/// CPU seconds for all the samples, beyond what their least generations take.
const BUDGET: f64 = 8.0;
const LEAST_GENERATIONS: u32 = 3;
/// A sample is scaled down to these, and its cost scaled up again.
const MOST_CREATURES: u32 = 300;
const MOST_STEPS: f64 = 5000.0;
/// Files take whole blocks, of about this many bytes.
const BLOCK: u64 = 4096;

/// What some runs will cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    /// CPU seconds for all of them.
    pub seconds: f64,
    /// CPU seconds for the longest.
    pub longest: f64,
    /// What they add to the disk.
    pub bytes: f64,
}

/// The cost of one whole run.
#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    bytes: f64,
}

/// About how many creatures a run makes.
pub fn planned_births(config: &Config) -> u64 {
    let births = u64::from(config.population) * u64::from(config.generations);
    if config.evaluations > 0 { births.min(config.evaluations) } else { births }
}

/// The share of a run that so many generations and evaluations make.
pub(super) fn share_done(config: &Config, generations: f64, evaluations: f64) -> f64 {
    let spent = if config.evaluations > 0 { evaluations / config.evaluations as f64 } else { 0.0 };
    (generations / f64::from(config.generations)).max(spent).min(1.0)
}

fn steps_asked(config: &Config) -> f64 {
    let seconds = match config.task {
        Task::Pond => f64::from(config.population) * config.pond.duration,
        _ => planned_births(config) as f64 * config.trial.duration,
    };
    seconds / config.physics.dt
}

fn size_of_file(path: &Path) -> f64 {
    fs::metadata(path).map_or(0.0, |file| file.len() as f64)
}

/// Of a file, or of a folder and all that it holds.
fn size_on_disk(path: &Path) -> f64 {
    let own = fs::metadata(path).map_or(0, |file| file.len().next_multiple_of(BLOCK));
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    own as f64 + entries.map(|entry| size_on_disk(&entry.path())).sum::<f64>()
}

/// A pond is taken to stay as full as it begins.
fn sample_pond(config: &Config, budget: f64, sweep: &Sweep) -> Result<Cost, Error> {
    let scratch = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
    let AnyRun::Pond(run) = AnyRun::create(scratch.path(), config.clone(), false)? else {
        unreachable!("its task is `pond`")
    };
    let (started, execution) = (ProcessTime::now(), sweep.execution.unstoppable());
    // The CPU time at the first census, when the founders have come, and at the last.
    let (mut first, mut last) = (0.0, 0.0);
    let pond = run.live(&execution, |census| {
        last = started.elapsed().as_secs_f64();
        first = if census.time == 0.0 { last } else { first };
        execution.stop.store(census.time > 0.0 && last > budget, Ordering::Relaxed);
    })?;
    let to_come = if pond.is_finished() { 0.0 } else { config.pond.duration / pond.time() - 1.0 };
    Ok(Cost {
        seconds: started.elapsed().as_secs_f64() + (last - first) * to_come,
        bytes: size_on_disk(scratch.path())
            + 2.0 * size_of_file(&scratch.path().join(STATS)) * to_come,
    })
}

fn sample(config: &Config, budget: f64, sweep: &Sweep) -> Result<Cost, Error> {
    if config.task == Task::Pond {
        return sample_pond(config, budget, sweep);
    }
    let mut small = config.clone();
    small.population = config.population.min(MOST_CREATURES);
    small.trial.duration = config.trial.duration.min(MOST_STEPS * config.physics.dt);
    if small.check().is_err() {
        small = config.clone();
    }
    let crowd = f64::from(config.population) / f64::from(small.population);
    let stretch = config.trial.duration / small.trial.duration;
    small.evaluations = config.evaluations.min((config.evaluations as f64 / crowd).ceil() as u64);

    let started = ProcessTime::now();
    let scratch = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
    let run = Run::create_under(scratch.path(), small)?;
    let folder = run.folder().to_owned();
    let execution = Execution { lanes: sweep.execution.lanes, ..Execution::default() };
    // The time and the evaluations at the end of each generation.
    let mut marks = Vec::new();
    run.evolve(&execution, |row| {
        let seconds = started.elapsed().as_secs_f64();
        marks.push((seconds, row.totals.evaluations as f64 * crowd));
        if seconds > budget && row.generation + 1 >= LEAST_GENERATIONS {
            execution.stop.store(true, Ordering::Relaxed);
        }
    })?;
    if let Some(outcome) = Outcome::measure(&folder, &sweep.execution)? {
        outcome.write(&folder)?;
    }
    if sweep.audit {
        Audited::of(&folder, &sweep.execution)?;
    }
    let ended = started.elapsed().as_secs_f64();

    // The first generations are unlike the rest, so the pace is that of the later half.
    let (done, half) = (marks.len() as f64, marks.len().div_ceil(2));
    let (last, middle) = (marks[marks.len() - 1], marks[half - 1]);
    let pace = (last.0 - middle.0) / (done - half as f64).max(1.0);
    let to_come = done / share_done(config, done, last.1) - done;
    let logs = size_of_file(&folder.join(STATS)) + size_of_file(&folder.join(ANCESTRY));
    let living = size_of_file(&folder.join(CHECKPOINT)) - logs;
    Ok(Cost {
        seconds: stretch * (crowd * (last.0 + pace * to_come) + ended - last.0),
        // The checkpoint holds the logs a second time.
        bytes: size_on_disk(&folder) + (crowd - 1.0) * living + 2.0 * logs * to_come / done,
    })
}

impl Study {
    /// What is left of these runs. It works in the system's temporary folder, not in the study's.
    pub fn forecast(&self, slots: &[Slot], sweep: &Sweep) -> Result<Forecast, Error> {
        let firsts: BTreeMap<usize, Slot> =
            slots.iter().rev().map(|&slot| (slot.condition, slot)).collect();
        let firsts: Vec<Slot> = firsts.into_values().collect();
        let count = firsts.len().min(MOST_SAMPLES);
        let mut costs = BTreeMap::new();
        let mut typical = Cost { seconds: 0.0, bytes: 0.0 };
        for slot in (0..count).map(|k| firsts[k * firsts.len() / count]) {
            let config = self.config(slot)?;
            let cost = sample(&config, BUDGET / count as f64, sweep)?;
            typical.seconds += cost.seconds / steps_asked(&config) / count as f64;
            typical.bytes += cost.bytes / count as f64;
            costs.insert(slot.condition, cost);
        }
        let mut forecast = Forecast::default();
        for &slot in slots {
            let seconds =
                typical.seconds * steps_asked(&self.conditions()[slot.condition].settings);
            let cost = costs.get(&slot.condition).copied().unwrap_or(Cost { seconds, ..typical });
            let left = 1.0 - self.share_done(slot);
            forecast.seconds += left * cost.seconds;
            forecast.longest = forecast.longest.max(left * cost.seconds);
            forecast.bytes += left * cost.bytes;
        }
        Ok(forecast)
    }
}
