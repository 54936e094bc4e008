//! The state of every run of a study, and runs.csv.

use std::fs;

use rayon::prelude::*;

use super::{Audited, Outcome, Slot, State, Study};
use crate::error::Error;
use crate::store::version::other_physics;
use crate::store::{Lock, files, table};
use crate::trial::Execution;

pub(super) const TABLE: &str = "runs.csv";
/// The column of the audited fitness.
pub const AUDITED: &str = "audited";

/// A study's runs, as they were at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Results<'a> {
    /// Whose they are.
    pub study: &'a Study,
    /// By condition and then by seed.
    pub runs: Vec<(Slot, State)>,
}

/// Users' text as a cell. An apostrophe keeps a spreadsheet from taking it for a formula.
fn cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && text.parse::<f64>().is_err() { format!("'{text}") } else { text.into() }
}

impl Study {
    /// Looks at every run.
    pub fn results(&self) -> Results<'_> {
        let runs = self.slots().into_iter().map(|slot| (slot, self.state(slot))).collect();
        Results { study: self, runs }
    }

    /// Writes runs.csv for the study as it now is on disk, whoever has added to it. It waits its
    /// turn, and leaves the work to other processes if they keep the table for minutes.
    pub fn update_table(&self) -> Result<(), Error> {
        self.write_table(Lock::wait_for(&self.folder))
    }

    /// The same, but it does not wait. On a cluster, a thousand tasks may be in the queue.
    pub(super) fn update_table_if_free(&self) -> Result<(), Error> {
        self.write_table(Lock::take(&self.folder))
    }

    /// Looking and writing go together, or an older look could be written last.
    fn write_table(&self, lock: Result<Lock, Error>) -> Result<(), Error> {
        let _lock = match lock {
            Err(Error::Locked(_)) => return Ok(()),
            lock => lock?,
        };
        files::replace_text(&self.folder.join(TABLE), &Self::open(&self.folder)?.results().csv())
    }
}

impl Results<'_> {
    /// The runs that are done.
    pub fn done(&self) -> impl Iterator<Item = (Slot, &Outcome)> {
        self.runs.iter().filter_map(|(slot, state)| match state {
            State::Done(outcome) => Some((*slot, outcome)),
            _ => None,
        })
    }

    /// The columns of numbers that any finished run has, in order.
    pub(super) fn columns(&self) -> Vec<&str> {
        let mut columns = vec!["best"];
        for (name, _) in self.done().flat_map(|(_, outcome)| &outcome.columns) {
            if !columns.contains(&name.as_str()) && !self.study.keys().contains(name) {
                columns.push(name);
            }
        }
        columns
    }

    /// The text of runs.csv: a row for each finished run.
    fn csv(&self) -> String {
        let (study, columns) = (self.study, self.columns());
        let has_audits = self.done().any(|(_, outcome)| outcome.audit.is_some());
        let audit_columns = if has_audits { &[AUDITED, "verdict", "complete"][..] } else { &[] };
        let keys = study.keys().iter().map(String::as_str).chain(["seed"]);
        let header = keys.chain(columns.iter().chain(audit_columns).copied()).chain(["folder"]);
        let mut rows = vec![header.map(cell).collect()];
        let number = |value: Option<f64>| value.map_or_else(String::new, |value| value.to_string());
        for (slot, outcome) in self.done() {
            let levels = &study.conditions()[slot.condition].levels;
            let mut cells: Vec<String> = levels.iter().map(|level| cell(&level.label)).collect();
            cells.push(slot.seed.to_string());
            cells.extend(columns.iter().map(|column| number(outcome.get(column))));
            if has_audits {
                let audit = outcome.audit.as_ref();
                cells.push(number(audit.map(|audit| audit.fitness)));
                cells.push(cell(audit.map_or("", |audit| &audit.verdict)));
                cells.push(
                    audit.and_then(|it| it.complete).map_or_else(String::new, |it| it.to_string()),
                );
            }
            cells.push(study.run_name(slot));
            rows.push(cells);
        }
        table::write(rows)
    }

    /// Brings runs.csv up to date, if a sweep was killed before it could, or audits were added.
    pub fn mend_table(&self) -> Result<(), Error> {
        let folder = self.study.folder();
        let is_at_work = self.runs.iter().any(|(_, state)| *state == State::Running);
        let is_current = || fs::read_to_string(folder.join(TABLE)).is_ok_and(|t| t == self.csv());
        if is_at_work || is_current() { Ok(()) } else { self.study.update_table_if_free() }
    }

    /// The rest of a sentence that warns of it, if another version of the physics scored any of
    /// the finished runs.
    pub fn physics_warning(&self) -> Option<String> {
        let stale: Vec<&Outcome> =
            self.done().map(|(_, it)| it).filter(|it| it.is_stale()).collect();
        let cause = other_physics(stale.first()?.physics_version)?;
        let (stale, done) = (stale.len(), self.done().count());
        Some(format!(
            "in {stale} of {done} runs the champion {cause}; `sphyl sweep` on this folder scores them again"
        ))
    }

    /// How many finished runs have no audit yet.
    pub fn unaudited(&self) -> usize {
        self.done().filter(|(_, outcome)| outcome.audit.is_none()).count()
    }

    /// Audits the champions that lack an audit, and keeps each where the folder can be written.
    pub fn audit(&mut self, execution: &Execution, on_each: impl Fn() + Sync) -> Result<(), Error> {
        let study = self.study;
        self.runs.par_iter_mut().try_for_each(|(slot, state)| {
            if let State::Done(outcome @ Outcome { audit: None, .. }) = state {
                let folder = study.run_folder(*slot);
                if outcome.is_stale() {
                    let Some(fresh) = Outcome::measure(&folder, execution)? else { return Ok(()) };
                    *outcome = fresh;
                }
                outcome.audit = Audited::of(&folder, execution)?;
                let _ = Lock::take(&folder).and_then(|_lock| outcome.write(&folder));
                on_each();
            }
            Ok(())
        })
    }
}
