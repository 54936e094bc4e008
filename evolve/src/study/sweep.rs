//! Carries out runs of a study on this machine, beside any other process that does the same.

use std::collections::VecDeque;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::design::difference;
use super::forecast::share_done;
use super::{Audited, Outcome, Slot, Study};
use crate::error::Error;
use crate::pond::Census;
use crate::population::StatsRow;
use crate::run::AnyRun;
use crate::store::run_folder::CONFIG;
use crate::store::{Lock, RunFolder, files};
use crate::trial::Execution;

/// The time between tries for a run that another process has.
const RETRY: Duration = Duration::from_millis(200);
/// The least time between updates of runs.csv.
const TABLE_INTERVAL: Duration = Duration::from_secs(2);
/// An update is followed by this many times as long as it took, if that is more.
const REST_PER_TABLE: u32 = 50;

/// What has happened to a run.
#[derive(Debug)]
pub enum Event {
    /// This share of it is now complete.
    Reached(f64),
    /// It is done.
    Finished,
    /// It cannot go on. The other runs do.
    Failed(String),
    /// Another process has it, so it goes to the back of the queue.
    Waiting,
    /// Another process has kept it, and it is left to that one.
    Yielded,
}

/// How to carry out runs. Nothing here changes a run's results.
#[derive(Clone, Debug, Default)]
pub struct Sweep {
    /// Lanes, and the flag that stops the work.
    pub execution: Execution,
    /// Whether each champion is audited.
    pub audit: bool,
    /// Whether to leave a run to another process once that has proved to be alive. Otherwise the
    /// sweep waits, and so ends only when every run has.
    pub yields: bool,
}

impl Sweep {
    /// Those of `slots` that have work left.
    pub fn pending(&self, study: &Study, slots: &[Slot]) -> Vec<Slot> {
        let is_done =
            |outcome: Outcome| !outcome.is_stale() && (outcome.audit.is_some() || !self.audit);
        let is_pending =
            |slot: &Slot| !Outcome::read(&study.run_folder(*slot)).is_some_and(is_done);
        slots.iter().copied().filter(is_pending).collect()
    }

    /// Carries out the runs, as many at once as rayon has threads, and keeps runs.csv up to date.
    /// They share those threads, so the last few runs still use them all.
    pub fn run(
        &self,
        study: &Study,
        slots: &[Slot],
        on_event: impl Fn(Slot, Event) + Sync,
    ) -> Result<(), Error> {
        let queue = Mutex::new(slots.iter().map(|&slot| (slot, None)).collect::<VecDeque<_>>());
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || if self.execution.stopped() { None } else { queue().pop_front() };
        let table_due = Mutex::new(Instant::now() + TABLE_INTERVAL);
        let work = || {
            while let Some((slot, waiting_since)) = next() {
                let is_patient = |since: Instant| since.elapsed() < Lock::LEASE + 25 * RETRY;
                match self.attempt(study, slot, &|share| on_event(slot, Event::Reached(share))) {
                    None => {}
                    Some(Event::Waiting)
                        if self.yields && !waiting_since.is_none_or(is_patient) =>
                    {
                        on_event(slot, Event::Yielded);
                    }
                    Some(Event::Waiting) => {
                        match waiting_since {
                            None => on_event(slot, Event::Waiting),
                            Some(_) => thread::sleep(RETRY),
                        }
                        queue().push_back((slot, waiting_since.or(Some(Instant::now()))));
                    }
                    Some(event) => on_event(slot, event),
                }
                let now = Instant::now();
                if let Some(mut due) = table_due.try_lock().ok().filter(|due| now >= **due)
                    && !queue().is_empty()
                {
                    // If it fails now it will fail again at the end, and be reported then.
                    let _ = study.update_table_if_free();
                    *due = now + TABLE_INTERVAL.max(now.elapsed() * REST_PER_TABLE);
                }
            }
        };
        thread::scope(|scope| {
            for _ in 1..rayon::current_num_threads().min(slots.len()) {
                scope.spawn(work);
            }
            work();
        });
        // A task that has been warned of its time limit has only seconds in which to requeue itself.
        if self.execution.stopped() { study.update_table_if_free() } else { study.update_table() }
    }

    /// `None` if the work was stopped.
    fn attempt(&self, study: &Study, slot: Slot, reached: &dyn Fn(f64)) -> Option<Event> {
        let note = study.failure_note(slot);
        let _ = files::remove(&note);
        let cause = match catch_unwind(AssertUnwindSafe(|| self.complete(study, slot, reached))) {
            Ok(Ok(finished)) => return finished.then_some(Event::Finished),
            Ok(Err(Error::Locked(_))) => return Some(Event::Waiting),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "sphyl itself failed; please report the message that it printed".into(),
        };
        let _ = fs::write(note, format!("{cause}\n"));
        Some(Event::Failed(cause))
    }

    /// Does whatever the run still lacks. False if the work was stopped.
    fn complete(&self, study: &Study, slot: Slot, reached: &dyn Fn(f64)) -> Result<bool, Error> {
        let (folder, execution) = (study.run_folder(slot), &self.execution);
        if Outcome::read(&folder).is_none() {
            let settings = &study.conditions()[slot.condition].settings;
            let is_finished = match take_up(study, slot)? {
                AnyRun::Evolution(run) => {
                    let report = |row: &StatsRow| {
                        let (generations, evaluations) =
                            (row.generation + 1, row.totals.evaluations);
                        reached(share_done(settings, generations.into(), evaluations as f64));
                    };
                    run.evolve(execution, report)?.is_finished()
                }
                AnyRun::Pond(run) => {
                    let report = |census: &Census| reached(census.time / settings.pond.duration);
                    run.live(execution, report)?.is_finished()
                }
            };
            if !is_finished {
                return Ok(false);
            }
        }
        let _lock = Lock::take(&folder)?;
        let mut outcome = Outcome::read(&folder);
        let was_audited = outcome.take_if(|it| it.is_stale()).is_some_and(|it| it.audit.is_some());
        if outcome.is_none() {
            outcome = Outcome::measure(&folder, execution)?;
            outcome.iter().try_for_each(|outcome| outcome.write(&folder))?;
        }
        let Some(mut outcome) = outcome else { return Ok(false) };
        if (self.audit || was_audited) && outcome.audit.is_none() {
            let Some(audit) = Audited::of(&folder, execution)? else { return Ok(false) };
            outcome.audit = Some(audit);
            outcome.write(&folder)?;
        }
        Ok(true)
    }
}

/// Begins the run, or resumes it.
fn take_up(study: &Study, slot: Slot) -> Result<AnyRun, Error> {
    let (folder, config) = (study.run_folder(slot), study.config(slot)?);
    if RunFolder::open(&folder).is_err() {
        match AnyRun::create(&folder, config.clone(), false) {
            // Another process began it first.
            Err(Error::BadInput { .. }) if folder.join(CONFIG).exists() => {}
            outcome => return outcome,
        }
    }
    let run = AnyRun::resume(&folder, None)?;
    match difference(&config, run.config()) {
        Some(change) => Err(Error::in_file(
            &folder,
            format!("{change}; move the folder away, and the run will be made again"),
        )),
        None => Ok(run),
    }
}
