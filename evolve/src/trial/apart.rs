//! A bout that blows up takes both creatures with it. They are then tried apart, so that only the
//! one at fault pays.

use super::{Control, Record, Status, Trial, run_trials};

/// As [`run_trials`], for trials that nobody observes. Of a bout that blew up, each side's record
/// is that of the side unopposed. It meets its rival's distance from the same kind of trial, or
/// nobody if the rival blew up alone.
pub(crate) fn run_fairly(trials: Vec<Trial<'_>>, control: &Control) -> Option<Vec<Record>> {
    let mut bouts = Vec::new();
    for (index, Trial { phenotype, plan, .. }) in trials.iter().enumerate() {
        bouts.extend(plan.rival().map(|rival| (index, *phenotype, rival.clone(), plan.clone())));
    }
    let mut records = run_trials(trials, control)?;
    bouts.retain(|(index, ..)| records[*index].status != Status::Ok);

    let unopposed = bouts.iter().flat_map(|(_, own, rival, plan)| {
        [*own, &**rival].map(|side| Trial::new(side, plan.clone().against(side, None)))
    });
    let apart = run_trials(unopposed.collect(), control)?;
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
