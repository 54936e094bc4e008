//! Runs many trials at once: one creature to a SIMD lane, one batch of lanes to a thread.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use sphyl_physics::{Backend, Batch, Episode, Lane, Model, Next, State};

use super::{Record, Trial};
use crate::Precision;

/// How many creatures a thread steps at once. It never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lanes {
    /// As many as the processor can.
    #[default]
    Widest,
    /// Four. On x86 this is the path for processors without AVX2, and many times slower.
    Narrow,
}

/// How work is carried out, as opposed to what it computes. Threads are those of the current
/// rayon pool.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Control {
    /// How many creatures a thread steps at once.
    pub lanes: Lanes,
    /// Set it, from any thread or a signal handler, to abandon the work in hand.
    pub stop: Arc<AtomicBool>,
}

impl Control {
    /// Whether the work has been told to stop.
    pub fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn backend(&self, precision: Precision) -> Backend {
        match (precision, self.lanes) {
            (Precision::F64, _) => Backend::Reference,
            (Precision::F32, Lanes::Widest) => Backend::Widest,
            (Precision::F32, Lanes::Narrow) => Backend::Narrow,
        }
    }
}

struct OnLane<'a> {
    trial: Trial<'a>,
    start: (Model, State),
    control: &'a Control,
}

impl Episode for OnLane<'_> {
    /// `None` if it was abandoned.
    type Outcome = Option<Record>;

    fn start(&mut self) -> (Model, State, f64) {
        (self.start.0.clone(), self.start.1.clone(), self.trial.plan.dt)
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<Self::Outcome> {
        if self.control.stopped() {
            return Next::Done(None);
        }
        match self.trial.advance(lane) {
            Next::Steps(steps) => Next::Steps(steps),
            Next::Done(record) => Next::Done(Some(record)),
        }
    }
}

impl Trial<'_> {
    /// Runs this trial alone. [`run_trials`] gives the same record, and runs several for the price.
    pub fn run(self) -> Record {
        let records = run_trials(vec![self], &Control::default());
        records.and_then(|mut records| records.pop()).expect("nothing can stop this trial")
    }
}

/// The trials' records, in order, or `None` if `control` stopped them.
pub fn run_trials(trials: Vec<Trial<'_>>, control: &Control) -> Option<Vec<Record>> {
    // A body that the engine refuses keeps this record.
    let mut records = vec![Record::inviable(); trials.len()];
    let (on_lanes, alone): (Vec<_>, Vec<_>) =
        trials.into_iter().enumerate().partition(|(_, t)| t.phenotype.is_articulated());
    let run_alone = |(index, trial): (usize, Trial<'_>)| Some((index, trial.run_alone(control)?));
    for (index, record) in
        alone.into_par_iter().with_max_len(1).map(run_alone).collect::<Option<Vec<_>>>()?
    {
        records[index] = record;
    }
    let (single, double) =
        on_lanes.into_iter().partition(|(_, t)| t.plan.precision == Precision::F32);
    for (precision, trials) in [(Precision::F32, single), (Precision::F64, double)] {
        for (index, record) in share_out(trials, control.backend(precision), control) {
            records[index] = record;
        }
    }
    (!control.stopped()).then_some(records)
}

fn share_out<'a>(
    mut trials: Vec<(usize, Trial<'a>)>,
    backend: Backend,
    control: &'a Control,
) -> Vec<(usize, Record)> {
    if trials.is_empty() {
        return Vec::new();
    }
    // A batch costs what its largest body costs. Largest first also leaves the cheapest trials for
    // the end, when lanes and threads fall idle.
    trials.sort_by_cached_key(|(_, trial)| {
        let body = &trial.phenotype.body;
        (Reverse(body.links.len()), body.tree_shape())
    });
    let workers =
        rayon::current_num_threads().min(trials.len().div_ceil(Batch::new(backend).lanes()));
    let queue = Mutex::new(trials.into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();

    let work = |_| {
        let taken = std::iter::from_fn(next).take_while(|_| !control.stopped());
        let episodes = taken.filter_map(|(index, trial)| {
            let start = trial.plan.build(&trial.phenotype.body).ok()?;
            Some((index, OnLane { trial, start, control }))
        });
        let mut finished = Vec::new();
        Batch::new(backend).run(episodes, |index, record: Option<Record>| {
            finished.extend(record.map(|record| (index, record)));
        });
        finished
    };
    (0..workers).into_par_iter().with_max_len(1).flat_map_iter(work).collect()
}
