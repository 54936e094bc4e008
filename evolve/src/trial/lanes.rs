//! Runs many trials at once: one creature to a SIMD lane, one batch of lanes to a thread.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use sphyl_physics::{Backend, Batch, Episode, Lane, Model, Next, State};

use super::{Execution, Precision, Record, Trial};

struct OnLane<'a> {
    trial: Trial<'a>,
    start: (Model, State),
    execution: &'a Execution,
}

impl Episode for OnLane<'_> {
    /// `None` if it was abandoned.
    type Outcome = Option<Record>;

    fn start(&mut self) -> (Model, State, f64) {
        (self.start.0.clone(), self.start.1.clone(), self.trial.plan.dt)
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<Self::Outcome> {
        if self.execution.stopped() {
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
        let records = run_trials(vec![self], &Execution::default());
        records.and_then(|mut records| records.pop()).expect("nothing can stop this trial")
    }
}

/// The trials' records, in order, or `None` if `execution` stopped them.
pub fn run_trials(trials: Vec<Trial<'_>>, execution: &Execution) -> Option<Vec<Record>> {
    // A body that the engine refuses keeps this record.
    let mut records = vec![Record::inviable(); trials.len()];
    let (on_lanes, alone): (Vec<_>, Vec<_>) =
        trials.into_iter().enumerate().partition(|(_, t)| t.phenotype.is_articulated());
    let run_alone = |(index, trial): (usize, Trial<'_>)| Some((index, trial.run_alone(execution)?));
    for (index, record) in
        alone.into_par_iter().with_max_len(1).map(run_alone).collect::<Option<Vec<_>>>()?
    {
        records[index] = record;
    }
    let (single, double) =
        on_lanes.into_iter().partition(|(_, t)| t.plan.precision == Precision::F32);
    for (precision, trials) in [(Precision::F32, single), (Precision::F64, double)] {
        for (index, record) in share_out(trials, execution.backend(precision), execution) {
            records[index] = record;
        }
    }
    (!execution.stopped()).then_some(records)
}

fn share_out<'a>(
    mut trials: Vec<(usize, Trial<'a>)>,
    backend: Backend,
    execution: &'a Execution,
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
        let taken = std::iter::from_fn(next).take_while(|_| !execution.stopped());
        let episodes = taken.filter_map(|(index, trial)| {
            let start = trial.plan.build(&trial.phenotype.body).ok()?;
            Some((index, OnLane { trial, start, execution }))
        });
        let mut finished = Vec::new();
        Batch::new(backend).run(episodes, |index, record: Option<Record>| {
            finished.extend(record.map(|record| (index, record)));
        });
        finished
    };
    (0..workers).into_par_iter().with_max_len(1).flat_map_iter(work).collect()
}
