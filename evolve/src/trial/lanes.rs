//! One thread's batch of lanes, kept full from the scheduler's queue.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use rayon::ScopeFifo;
use sphyl_physics::{Batch, Episode, Lane, Model, Next, State};

use super::Record;
use super::queue::{Place, QUANTUM, Stage};
use super::scheduler::{LaneJob, Scheduler, Tally, lock};

pub(super) struct Worker<'a, 'c, 's, 'w, K> {
    scheduler: &'s Scheduler<'a, 'c, K>,
    scope: &'w ScopeFifo<'s>,
    /// Its lanes that are in use.
    busy: Cell<usize>,
    /// Whether it is handing its trials to the other workers, whose lanes can hold them.
    is_leaving: Cell<bool>,
}

impl<'a, 'c, 's, 'w, K: Send> Worker<'a, 'c, 's, 'w, K> {
    pub(super) fn new(scheduler: &'s Scheduler<'a, 'c, K>, scope: &'w ScopeFifo<'s>) -> Self {
        Self { scheduler, scope, busy: Cell::new(0), is_leaving: Cell::new(false) }
    }

    pub(super) fn work(&self) {
        let Scheduler { tally, execution, backend, .. } = self.scheduler;
        lock(tally).started += 1;
        let mut batch = Batch::new(*backend);
        while !self.is_leaving.get() {
            batch.run(std::iter::from_fn(|| Some((0, self.take()?))), |_, ()| {});
            let mut tally = lock(tally);
            if tally.queue.len() == 0 || execution.stopped() {
                self.leave(&mut tally);
            }
        }
        *lock(&execution.usage) += batch.usage();
    }

    fn leave(&self, tally: &mut Tally<'a, K>) {
        if !self.is_leaving.replace(true) {
            (tally.workers, tally.started) = (tally.workers - 1, tally.started - 1);
        }
    }

    /// The next trial, unless it has its share of them.
    fn take(&self) -> Option<Turn<'a, 'c, 's, '_, K>> {
        let Scheduler { tally, waiting, execution, least_lanes, .. } = self.scheduler;
        while waiting.load(Ordering::Relaxed) > 0 && !self.is_leaving.get() && !execution.stopped()
        {
            let mut tally = lock(tally);
            if self.busy.get() >= tally.unfinished.div_ceil(tally.started).max(*least_lanes) {
                return None;
            }
            let (place, mut job) = tally.queue.pop()?;
            waiting.store(tally.queue.len(), Ordering::Relaxed);
            drop(tally);
            let (model, state, due) = match job.suspended.take() {
                Some(suspended) => suspended,
                None => match job.trial.plan.build(&job.trial.phenotype.body) {
                    Ok((model, state)) => (model, state, 0),
                    Err(_) => {
                        self.finish(job.key, Record::inviable());
                        continue;
                    }
                },
            };
            self.busy.set(self.busy.get() + 1);
            let start = Some((model, state, job.trial.plan.dt));
            return Some(Turn { worker: self, job: Some((place, job)), start, due, unchecked: 0 });
        }
        None
    }

    fn finish(&self, key: K, record: Record) {
        lock(&self.scheduler.tally).unfinished -= 1;
        self.scheduler.report(key, record, self.scope);
    }

    /// Whether a running trial should go back to the queue. If the other workers have room for all
    /// that are left, this one leaves, and all its trials do.
    fn should_suspend(&self, stage: Stage, steps_left: u64) -> bool {
        let mut tally = lock(&self.scheduler.tally);
        if tally.unfinished <= tally.started.saturating_sub(1) * self.scheduler.least_lanes {
            self.leave(&mut tally);
        }
        self.is_leaving.get() || tally.queue.preempts(stage, steps_left)
    }
}

/// A trial's time in one lane.
struct Turn<'a, 'c, 's, 'w, K> {
    worker: &'w Worker<'a, 'c, 's, 'w, K>,
    job: Option<(Place, LaneJob<'a, K>)>,
    start: Option<(Model, State, f64)>,
    /// The steps that it asked for before it was suspended.
    due: u32,
    /// The steps since it was last held against the queue.
    unchecked: u32,
}

impl<K: Send> Episode for Turn<'_, '_, '_, '_, K> {
    type Outcome = ();

    fn start(&mut self) -> (Model, State, f64) {
        self.start.take().expect("a turn starts once")
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<()> {
        if self.due > 0 {
            return Next::Steps(std::mem::take(&mut self.due));
        }
        let Worker { scheduler, scope, busy, is_leaving } = self.worker;
        let Some((place, job)) = self.job.as_mut().filter(|_| !scheduler.execution.stopped())
        else {
            return Next::Done(());
        };
        let next = job.trial.advance(lane);
        if let Next::Steps(steps) = next {
            self.unchecked = self.unchecked.saturating_add(steps);
            if self.unchecked < QUANTUM && !is_leaving.get() {
                return Next::Steps(steps);
            }
            self.unchecked = 0;
            if !self.worker.should_suspend(place.stage, job.trial.steps_left()) {
                return Next::Steps(steps);
            }
        }
        busy.set(busy.get() - 1);
        let (place, mut job) = self.job.take().expect("a turn ends once");
        match next {
            Next::Done(record) => self.worker.finish(job.key, record),
            Next::Steps(steps) => {
                job.suspended = Some((lane.model().clone(), lane.suspend(), steps));
                let mut tally = lock(&scheduler.tally);
                tally.queue.push(place, job.trial.steps_left(), job);
                scheduler.start_workers(&mut tally, scope);
            }
        }
        Next::Done(())
    }
}
