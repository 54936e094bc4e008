//! A bout that blows up takes both creatures with it. They are then tried apart, so that only the
//! one at fault pays.

use super::assignment::Assignment;
use super::dispatch::{Entry, run_entries};
use crate::trial::{Execution, Record, Status};

/// What has come of an entry so far.
enum SoFar<'a> {
    Nothing(Assignment<'a>),
    /// The bout blew up after so many steps. The rival's trial is still to come.
    BlewUp(u64, Assignment<'a>),
    /// And this is the creature's record unopposed.
    Unopposed(Box<Record>),
}

/// As [`run_entries`]. Of a bout that blew up, the record is that of the creature unopposed. It meets
/// its rival's distance from the same kind of trial, or nobody if the rival blew up alone.
pub(super) fn run_fairly<'a, K: Send>(
    entries: Vec<Entry<'a, K>>,
    execution: &Execution,
    mut on_record: impl FnMut(K, Record) -> Vec<Entry<'a, K>> + Send,
) -> Option<()> {
    let fresh = |entries: Vec<Entry<'a, K>>| {
        entries.into_iter().map(|(key, it)| ((key, SoFar::Nothing(it)), it)).collect()
    };
    run_entries(fresh(entries), execution, |(key, so_far), record| match so_far {
        SoFar::Nothing(bout) => {
            match (record.status != Status::Ok).then(|| bout.rival_unopposed()).flatten() {
                Some(rival) => vec![((key, SoFar::BlewUp(record.steps, rival)), bout.unopposed())],
                None => fresh(on_record(key, record)),
            }
        }
        SoFar::BlewUp(steps, rival) => {
            let own = Record { steps: record.steps + steps, ..record };
            vec![((key, SoFar::Unopposed(Box::new(own))), rival)]
        }
        SoFar::Unopposed(mut own) => {
            own.steps += record.steps;
            if own.status == Status::Ok && record.status == Status::Ok {
                own.measures.rival_distance = record.measures.cube_distance;
            }
            fresh(on_record(key, *own))
        }
    })
}
