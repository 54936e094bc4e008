//! Gives assignments to this process's lanes, or to a [`Delegate`].

use std::cmp::Reverse;

use rayon::prelude::*;
use sphyl_genome::policy::Policy;

use super::assignment::Assignment;
use super::request::{self, Reply};
use crate::encoding::Genome;
use crate::trial::{Delegate, Execution, Job, Record, Stage, run_jobs, run_trials};

/// An assignment, with the caller's key for its record.
pub(super) type Entry<'a, K> = (K, Assignment<'a>);

/// Confirming trials are about this many times as long, so a request holds as many times fewer.
const LATE_LENGTH: usize = 4;

/// Runs the entries, and those that `on_record` gives as each ends. `None` if they were stopped.
pub(super) fn run_entries<'a, K: Send>(
    mut entries: Vec<Entry<'a, K>>,
    execution: &Execution,
    mut on_record: impl FnMut(K, Record) -> Vec<Entry<'a, K>> + Send,
) -> Option<()> {
    let can_travel = |(_, it): &Entry<'a, K>| {
        it.genomes[0].is_some() && it.genomes[1].is_some() == it.rival.is_some()
    };
    let Some(delegate) = execution.delegate.as_deref().filter(|_| entries.iter().all(can_travel))
    else {
        let job = |(key, it): Entry<'a, K>| Job { key, trial: it.trial(), stage: it.stage() };
        return run_jobs(entries.into_par_iter().map(job).collect(), execution, |key, record| {
            on_record(key, record).into_iter().map(job).collect()
        });
    };
    while !entries.is_empty() {
        // Like bodies share a request's lanes, and the costliest requests start first.
        entries
            .sort_by_key(|(_, it)| (Reverse(it.stage()), Reverse(it.phenotype.body.links.len())));
        let (keys, assignments): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let replies = keys.into_iter().zip(send(&assignments, delegate)?);
        entries = replies.flat_map(|(key, reply)| on_record(key, reply.record)).collect();
    }
    (!execution.stopped()).then_some(())
}

/// Their records, in order.
pub(crate) fn run_assignments(
    assignments: Vec<Assignment<'_>>,
    execution: &Execution,
) -> Option<Vec<Record>> {
    let mut records = vec![Record::inviable(); assignments.len()];
    run_entries(assignments.into_iter().enumerate().collect(), execution, |index, record| {
        records[index] = record;
        Vec::new()
    })?;
    Some(records)
}

/// The same, each under a fresh policy that is left with the moments of what it observed.
pub(crate) fn run_policies(
    assignments: Vec<Assignment<'_>>,
    policies: &mut [Policy],
    execution: &Execution,
) -> Option<Vec<Record>> {
    let Some(delegate) = execution.delegate.as_deref() else {
        let trials =
            assignments.iter().zip(policies).map(|(it, own)| it.trial().controlled_by(own));
        return run_trials(trials.collect(), execution);
    };
    let genomes = Vec::from_iter(policies.iter().map(|it| Genome::Policy(it.weights().clone())));
    let pairs = assignments.into_iter().zip(&genomes);
    let pairs = pairs.map(|(it, genome)| Assignment { genomes: [Some(genome), None], ..it });
    let replies = send(&Vec::from_iter(pairs), delegate)?.into_iter().zip(policies);
    let records = replies.map(|(Reply { record, moments }, policy)| {
        policy.moments = moments;
        record
    });
    Some(records.collect())
}

fn send(assignments: &[Assignment<'_>], delegate: &dyn Delegate) -> Option<Vec<Reply>> {
    let alike = assignments.chunk_by(|a, b| {
        (a.stage(), a.measuring) == (b.stage(), b.measuring)
            && (std::ptr::eq(a.config, b.config) || a.config == b.config)
    });
    let groups = Vec::from_iter(alike.flat_map(|alike| {
        let length = if alike[0].stage() == Stage::Late { LATE_LENGTH } else { 1 };
        alike.chunks(delegate.request_size().div_ceil(length).max(1))
    }));
    let replies = delegate.run(groups.par_iter().map(|group| request::encode(group)).collect())?;
    let replies = replies.iter().flat_map(|bytes| Reply::decode(bytes).unwrap_or_default());
    let replies = Vec::from_iter(replies);
    assert_eq!(replies.len(), assignments.len(), "a delegate must pass on every reply as it is");
    Some(replies)
}
