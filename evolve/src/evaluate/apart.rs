//! A bout that blows up takes both creatures with it. They are then tried apart, so that only the
//! one at fault pays.

use sphyl_genome::Phenotype;

use crate::trial::{Execution, Job, Record, Stage, Status, Trial, TrialPlan, run_jobs};

/// A creature, and the trial that it is to have.
pub(super) struct Entry<'a, K> {
    pub(super) key: K,
    pub(super) phenotype: &'a Phenotype,
    pub(super) rival: Option<&'a Phenotype>,
    pub(super) plan: TrialPlan,
    pub(super) stage: Stage,
}

/// What has come of an entry so far.
enum SoFar {
    Nothing,
    /// The bout blew up after so many steps.
    BlewUp(u64),
    /// And this is the creature's record unopposed.
    Unopposed(Box<Record>),
}

fn job<'a, K>(entry: Entry<'a, K>, so_far: SoFar) -> Job<'a, (Entry<'a, K>, SoFar)> {
    let unopposed = |side| Trial::new(side, entry.plan.clone().against(side, None));
    let trial = match (&so_far, entry.rival) {
        (SoFar::BlewUp(_), _) => unopposed(entry.phenotype),
        (SoFar::Unopposed(_), Some(rival)) => unopposed(rival),
        _ => Trial::new(entry.phenotype, entry.plan.clone()),
    };
    Job { trial, stage: entry.stage, key: (entry, so_far) }
}

/// As [`run_jobs`]. Of a bout that blew up, the record is that of the creature unopposed. It meets
/// its rival's distance from the same kind of trial, or nobody if the rival blew up alone.
pub(super) fn run_fairly<'a, K: Send>(
    entries: Vec<Entry<'a, K>>,
    execution: &Execution,
    mut on_record: impl FnMut(K, Record) -> Vec<Entry<'a, K>> + Send,
) -> Option<()> {
    let jobs = |entries: Vec<_>| entries.into_iter().map(|it| job(it, SoFar::Nothing)).collect();
    run_jobs(jobs(entries), execution, |(entry, so_far), record| match so_far {
        SoFar::Nothing if entry.rival.is_some() && record.status != Status::Ok => {
            vec![job(entry, SoFar::BlewUp(record.steps))]
        }
        SoFar::Nothing => jobs(on_record(entry.key, record)),
        SoFar::BlewUp(steps) => {
            let own = Record { steps: record.steps + steps, ..record };
            vec![job(entry, SoFar::Unopposed(Box::new(own)))]
        }
        SoFar::Unopposed(mut own) => {
            own.steps += record.steps;
            if own.status == Status::Ok && record.status == Status::Ok {
                own.measures.rival_distance = record.measures.cube_distance;
            }
            jobs(on_record(entry.key, *own))
        }
    })
}
