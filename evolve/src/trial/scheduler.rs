//! Shares trials out among threads and their SIMD lanes.
//!
//! A trial's record may call for further trials, which join those still waiting, so that no lane
//! waits for a round to end. The order of the work varies from run to run, and no record does.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::ScopeFifo;
use sphyl_physics::{Backend, Batch, Model, State};

use super::lanes::Worker;
use super::queue::{Place, Queue, Stage};
use super::{Execution, Precision, Record, Trial};

/// Fewer lanes than this cost no less, so a thread is worth starting only for each so many trials.
const LEAST_LANES: usize = 8;

/// A trial, with the caller's key for its record.
pub(crate) struct Job<'a, K> {
    pub(crate) key: K,
    pub(crate) trial: Trial<'a>,
    pub(crate) stage: Stage,
}

impl Trial<'_> {
    /// Runs this trial alone. [`run_trials`] gives the same record, and runs several for the price.
    pub fn run(self) -> Record {
        let records = run_trials(vec![self], &Execution::default());
        records.and_then(|mut records| records.pop()).expect("nothing can stop this trial")
    }
}

/// The trials' records, in order, or `None` if `execution` stopped them.
pub fn run_trials(trials: Vec<Trial<'_>>, execution: &Execution) -> Option<Vec<Record>> {
    let mut records = vec![Record::inviable(); trials.len()];
    let jobs =
        trials.into_iter().enumerate().map(|(key, trial)| Job { key, trial, stage: Stage::Early });
    run_jobs(jobs.collect(), execution, |index, record| {
        records[index] = record;
        Vec::new()
    })?;
    Some(records)
}

/// Runs the jobs, and those that `on_record` gives as each ends. `None` if they were stopped.
pub(crate) fn run_jobs<'a, K: Send>(
    jobs: Vec<Job<'a, K>>,
    execution: &Execution,
    mut on_record: impl FnMut(K, Record) -> Vec<Job<'a, K>> + Send,
) -> Option<()> {
    let (backend, threads) = (execution.backend(Precision::F32), rayon::current_num_threads());
    let width = Batch::new(backend).lanes();
    let tally = Tally {
        queue: Queue::new(threads * width),
        arrivals: 0,
        unfinished: 0,
        workers: 0,
        started: 0,
    };
    let scheduler = Scheduler {
        tally: Mutex::new(tally),
        waiting: AtomicUsize::new(0),
        records: Mutex::new(Vec::new()),
        on_record: Mutex::new(&mut on_record),
        execution,
        backend,
        threads,
        least_lanes: width.min(LEAST_LANES),
    };
    rayon::scope_fifo(|scope| scheduler.submit(jobs, scope));
    (!execution.stopped()).then_some(())
}

/// A job for a lane.
pub(super) struct LaneJob<'a, K> {
    pub(super) key: K,
    pub(super) trial: Trial<'a>,
    /// Once it has been suspended: where it stands, and the steps that it had asked for.
    pub(super) suspended: Option<(Model, State, u32)>,
}

pub(super) struct Tally<'a, K> {
    pub(super) queue: Queue<LaneJob<'a, K>>,
    arrivals: usize,
    /// Jobs for lanes that wait or run.
    pub(super) unfinished: usize,
    /// Threads that take them.
    pub(super) workers: usize,
    /// Those of them that have begun. The pool may be busy with other runs.
    pub(super) started: usize,
}

type OnRecord<'a, 'c, K> = dyn FnMut(K, Record) -> Vec<Job<'a, K>> + Send + 'c;

pub(super) struct Scheduler<'a, 'c, K> {
    pub(super) tally: Mutex<Tally<'a, K>>,
    /// The queue's length, which a batch with a free lane asks for before every step.
    pub(super) waiting: AtomicUsize,
    /// Those that `on_record` has yet to take.
    records: Mutex<Vec<(K, Record)>>,
    on_record: Mutex<&'c mut OnRecord<'a, 'c, K>>,
    pub(super) execution: &'c Execution,
    pub(super) backend: Backend,
    threads: usize,
    pub(super) least_lanes: usize,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a, K: Send> Scheduler<'a, '_, K> {
    fn submit<'s>(&'s self, jobs: Vec<Job<'a, K>>, scope: &ScopeFifo<'s>) {
        let mut tally = lock(&self.tally);
        for Job { key, trial, stage } in jobs {
            if !trial.phenotype.is_articulated() || trial.plan.precision == Precision::F64 {
                scope.spawn_fifo(move |scope| {
                    if let Some(record) = trial.run_alone(self.execution) {
                        self.report(key, record, scope);
                    }
                });
                continue;
            }
            let body = &trial.phenotype.body;
            let links = body.links.len() + trial.plan.rival().map_or(0, |it| it.body.links.len());
            let place = Place {
                stage,
                links: Reverse(links),
                shape: body.tree_shape(),
                number: tally.arrivals,
            };
            (tally.arrivals, tally.unfinished) = (tally.arrivals + 1, tally.unfinished + 1);
            tally.queue.push(place, trial.steps_left(), LaneJob { key, trial, suspended: None });
        }
        self.start_workers(&mut tally, scope);
    }

    /// Call it whenever the queue has grown.
    pub(super) fn start_workers<'s>(&'s self, tally: &mut Tally<'a, K>, scope: &ScopeFifo<'s>) {
        self.waiting.store(tally.queue.len(), Ordering::Relaxed);
        let wanted = self.threads.min(tally.unfinished.div_ceil(self.least_lanes));
        while tally.queue.len() > 0 && tally.workers < wanted {
            tally.workers += 1;
            scope.spawn_fifo(|scope| Worker::new(self, scope).work());
        }
    }

    pub(super) fn report<'s>(&'s self, key: K, record: Record, scope: &ScopeFifo<'s>) {
        lock(&self.records).push((key, record));
        // No thread waits for `on_record`. A program's own task may use rayon within it, and this
        // very thread may then be made to run further trials.
        while let Ok(mut on_record) = self.on_record.try_lock() {
            let records = std::mem::take(&mut *lock(&self.records));
            let further: Vec<_> =
                records.into_iter().flat_map(|(key, it)| on_record(key, it)).collect();
            drop(on_record);
            if !further.is_empty() {
                self.submit(further, scope);
            }
            if lock(&self.records).is_empty() {
                break;
            }
        }
    }
}
