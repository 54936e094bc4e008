//! A sweep's progress over all its runs. Plain lines come at each tenth.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use sphyl_evolve::study::{Event, Slot, Study, planned_births};

use crate::terminal::progress::{LONG_INTERVAL, Progress, clock};

/// What has become of the runs.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) done: usize,
    pub(super) failed: usize,
    /// Left to another process.
    pub(super) yielded: usize,
    /// Whether any run gained a generation or was finished.
    pub(super) has_advanced: bool,
}

/// Work is counted in creatures.
struct Work {
    tally: Tally,
    left_of: BTreeMap<Slot, u64>,
    left: u64,
    /// By this process.
    performed: u64,
    /// The tenths that were done when it was last shown.
    tenth: u64,
}

pub(super) struct SweepProgress<'a> {
    study: &'a Study,
    progress: Progress,
    runs: usize,
    total: u64,
    started: Instant,
    work: Mutex<Work>,
}

fn work_left(study: &Study, slot: Slot, share_done: f64) -> u64 {
    let births = planned_births(&study.conditions()[slot.condition].settings);
    (births as f64 * (1.0 - share_done)) as u64
}

impl<'a> SweepProgress<'a> {
    pub(super) fn new(study: &'a Study, pending: &[Slot], done: usize) -> Self {
        let left = |&slot: &Slot| (slot, work_left(study, slot, study.share_done(slot)));
        let left_of: BTreeMap<Slot, u64> = pending.iter().map(left).collect();
        let (left, started) = (left_of.values().sum::<u64>(), Instant::now());
        let progress = Progress::new("{msg:56}", LONG_INTERVAL);
        let tally = Tally { done, ..Tally::default() };
        let work = Mutex::new(Work { tally, left_of, left, performed: 0, tenth: 0 });
        Self { study, progress, runs: done + pending.len(), total: left.max(1), started, work }
    }

    pub(super) fn show(&self, slot: Slot, event: Event) {
        let work = &mut *self.work.lock().unwrap_or_else(PoisonError::into_inner);
        let name = || format!("{}, seed {}", self.study.describe(slot.condition), slot.seed);
        let say = |text: String| self.progress.note(text);
        let before = work.left_of.remove(&slot).unwrap_or(0);
        let mut after = 0;
        work.tally.has_advanced |= matches!(event, Event::Reached(_) | Event::Finished);
        match event {
            Event::Reached(share) => {
                after = work_left(self.study, slot, share).min(before);
                work.performed += before - after;
            }
            Event::Finished => work.tally.done += 1,
            Event::Failed(cause) => {
                work.tally.failed += 1;
                say(format!("error: {}: {cause}", name()));
            }
            Event::Waiting => {
                after = before;
                say(format!("{}: another process has it; waiting for that one", name()));
            }
            Event::Yielded => {
                work.tally.yielded += 1;
                say(format!("{}: left to the other process", name()));
            }
        }
        work.left_of.insert(slot, after);
        work.left -= before - after;
        self.draw(work);
    }

    fn draw(&self, work: &mut Work) {
        let (Tally { done, failed, .. }, position) = (work.tally, self.total - work.left);
        let mut message =
            format!("{:3}%  {done}/{} runs done", 100 * position / self.total, self.runs);
        if failed > 0 {
            message += &format!(", {failed} failed");
        }
        if work.performed > 0 && work.left > 0 {
            let left =
                self.started.elapsed().as_secs_f64() * work.left as f64 / work.performed as f64;
            let left = Duration::try_from_secs_f64(left).unwrap_or_default();
            message += &format!("  {} left", clock(left));
        }
        let tenth = 10 * position / self.total;
        self.progress.show(position, self.total, message, tenth > work.tenth && work.left > 0);
        work.tenth = tenth;
    }

    pub(super) fn finish(self) -> Tally {
        self.work.into_inner().unwrap_or_else(PoisonError::into_inner).tally
    }
}
