//! A bout that blows up takes both creatures with it. They are then tried apart, so that only the
//! one at fault pays.

use sphyl_genome::Phenotype;

use crate::trial::{Execution, Record, Status, Trial, TrialPlan, run_trials};

/// A creature, and the trial that it is to have.
pub(super) type Entry<'a> = (&'a Phenotype, TrialPlan);

/// As [`run_trials`]. Of a bout that blew up, each side's record is that of the side unopposed. It
/// meets its rival's distance from the same kind of trial, or nobody if the rival blew up alone.
pub(super) fn run_fairly(entries: Vec<Entry<'_>>, execution: &Execution) -> Option<Vec<Record>> {
    let mut bouts = Vec::new();
    for (index, (phenotype, plan)) in entries.iter().enumerate() {
        bouts.extend(plan.rival().map(|rival| (index, *phenotype, rival.clone(), plan.clone())));
    }
    let trials = entries.into_iter().map(|(phenotype, plan)| Trial::new(phenotype, plan));
    let mut records = run_trials(trials.collect(), execution)?;
    bouts.retain(|(index, ..)| records[*index].status != Status::Ok);

    let unopposed = bouts.iter().flat_map(|(_, own, rival, plan)| {
        [*own, &**rival].map(|side| Trial::new(side, plan.clone().against(side, None)))
    });
    let apart = run_trials(unopposed.collect(), execution)?;
    for ((index, ..), [own, rival]) in bouts.iter().zip(apart.as_chunks().0) {
        let mut record = own.clone();
        record.steps += records[*index].steps + rival.steps;
        if own.status == Status::Ok && rival.status == Status::Ok {
            record.measures.rival_distance = rival.measures.cube_distance;
        }
        records[*index] = record;
    }
    Some(records)
}
