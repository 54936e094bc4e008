//! What `evolve`, `train`, `pond` and `resume` share: a run with its progress shown.

use std::time::Instant;

use anyhow::bail;
use sphyl_evolve::{AnyRun, Config, Execution, Run, StatsRow};

use crate::terminal::failure::stopped;
use crate::terminal::progress::{LONG_INTERVAL, Progress, clock};
use crate::terminal::shell::typed;
use crate::terminal::summary::summarise;
use crate::terminal::{output, pond};

pub(crate) fn run_to_end(run: AnyRun, execution: &Execution) -> anyhow::Result<()> {
    match run {
        AnyRun::Evolution(run) => evolve(run, execution),
        AnyRun::Pond(run) => pond::live(run, execution),
    }
}

fn evolve(run: Run, execution: &Execution) -> anyhow::Result<()> {
    let path = run.folder().to_owned();
    let folder = typed(&path);
    if let Some(warning) = run.physics_warning() {
        output::warn(format!("{folder}: {warning}"));
    }
    let (config, done) = (run.evolution().config(), run.evolution().generations());
    config.world.warning().into_iter().for_each(output::warn);
    let (task, population, total) = (config.task, config.population, config.generations);
    let goal = match config.evaluations {
        0 => output::count(total as usize, "generation"),
        limit => format!("{limit} evaluations or {total} generations"),
    };
    let origin = match config.founders.genomes().len().min(population as usize) {
        0 => String::new(),
        1 => ", from 1 founder,".into(),
        count => format!(", from {count} founders,"),
    };
    output::note(match done {
        0 if config.search.method.is_optimiser() => {
            format!("Training a controller for {goal} in {folder}")
        }
        0 => format!("Evolving {population} creatures to {task}{origin} for {goal} in {folder}"),
        _ if run.evolution().is_finished() => format!("{folder} already has its {goal}"),
        _ => format!("Resuming {folder} after {done} of {total} generations"),
    });

    let started = Instant::now();
    let mut progress = RunProgress::new(done, config);
    let outcome = run.evolve(execution, |row| progress.show(row));
    drop(progress);
    let evolution = outcome.map_err(|error| stopped(error, &folder))?;
    if !evolution.is_finished() {
        let done = evolution.generations();
        bail!(
            "interrupted; {done} of {total} generations are saved: `sphyl resume {folder}` continues"
        );
    }
    summarise(&evolution, &path, started.elapsed(), execution)
}

/// Plain lines come for the first two generations, and at each tenth of the run.
struct RunProgress {
    progress: Progress,
    /// When the pace began to be timed, and how many generations were done by then.
    timed_from: (Instant, u32),
    /// The generations that were done before this process began.
    first: u32,
    /// The most generations that the run may have.
    generations: u32,
    /// The evaluations at which it ends sooner, unless 0.
    evaluations: u64,
    /// What the column `mean` is called: in training, the population is the latest controller.
    other: &'static str,
}

impl RunProgress {
    fn new(first: u32, config: &Config) -> Self {
        let Config { generations, evaluations, .. } = *config;
        let other = if config.search.method.is_optimiser() { "latest" } else { "mean" };
        let progress = Progress::new("{msg:62}", LONG_INTERVAL);
        progress.show(
            first.into(),
            generations.into(),
            format!("{first}/{generations} generations"),
            false,
        );
        Self {
            progress,
            timed_from: (Instant::now(), first),
            first,
            generations,
            evaluations,
            other,
        }
    }

    /// How many generations the run will have, if the rest take as many evaluations as those so far.
    fn expected_total(&self, row: &StatsRow) -> u32 {
        if self.evaluations == 0 {
            return self.generations;
        }
        let share_done = row.totals.evaluations as f64 / self.evaluations as f64;
        let done = row.generation + 1;
        ((f64::from(done) / share_done).ceil() as u32).min(self.generations).max(done)
    }

    fn show(&mut self, row: &StatsRow) {
        let (done, total) = (row.generation + 1, self.expected_total(row));
        let mut message = format!(
            "{done}/{total} generations  best {:.3}  {} {:.3}",
            row.best, self.other, row.mean
        );
        if row.generation == 0 {
            // It has no early stops and more confirming trials, so it costs more than the others.
            self.timed_from = (Instant::now(), done);
        } else {
            let (since, untimed) = self.timed_from;
            let left = since.elapsed() / (done - untimed) * (total - done);
            message += &format!("  {} left", clock(left));
        }
        let tenth = |count: u32| 10 * count / total;
        let is_due = done <= self.first + 2 || tenth(done) > tenth(done - 1);
        self.progress.show(done.into(), total.into(), message, is_due);
    }
}
