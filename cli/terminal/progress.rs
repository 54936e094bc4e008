//! A run's progress: a bar on a terminal, and plain lines anywhere else.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sphyl_evolve::{Config, StatsRow};

use crate::terminal::output;

/// Plain lines come at each tenth of the run, and also when there has been none for this long.
pub(crate) const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub(crate) struct Progress {
    bar: ProgressBar,
    /// When the pace began to be timed, and how many generations were done by then.
    timed_from: (Instant, u32),
    last_line: Instant,
    /// The generations that were done before this process began.
    first: u32,
    /// The most generations that the run may have.
    generations: u32,
    /// The evaluations at which it ends sooner, unless 0.
    evaluations: u64,
}

/// Such as `42 s`, `3 min 05 s` or `2 h 10 min`.
pub(crate) fn clock(time: Duration) -> String {
    match time.as_secs() {
        0..10 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ 10..60 => format!("{seconds} s"),
        seconds @ 60..3600 => format!("{} min {:02} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {:02} min", seconds / 3600, seconds / 60 % 60),
    }
}

impl Progress {
    pub(crate) fn new(first: u32, config: &Config) -> Self {
        let Config { generations, evaluations, .. } = *config;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}  {msg:44}");
        let bar = ProgressBar::new(generations.into())
            .with_style(style.expect("the template is valid"))
            .with_position(first.into())
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        let now = Instant::now();
        Self { bar, timed_from: (now, first), last_line: now, first, generations, evaluations }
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

    pub(crate) fn show(&mut self, row: &StatsRow) {
        let (done, total) = (row.generation + 1, self.expected_total(row));
        let mut message = format!("best {:.3}  mean {:.3}", row.best, row.mean);
        if row.generation == 0 {
            // It has no early stops and more confirming trials, so it costs more than the others.
            self.timed_from = (Instant::now(), done);
        } else {
            let (since, untimed) = self.timed_from;
            let left = since.elapsed() / (done - untimed) * (total - done);
            message += &format!("  {} left", clock(left));
        }
        let tenth = |count: u32| 10 * count / total;
        if !self.bar.is_hidden() {
            self.bar.set_length(total.into());
            self.bar.set_position(done.into());
            self.bar.set_message(message);
        } else if done <= self.first + 2
            || tenth(done) > tenth(done - 1)
            || self.last_line.elapsed() > LONGEST_SILENCE
        {
            output::note(format!("{done}/{total} generations  {message}"));
            self.last_line = Instant::now();
        }
    }
}
