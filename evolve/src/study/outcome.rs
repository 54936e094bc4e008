//! What is known of one run of a study: how far it is, and once it is done, how it ended.
//!
//! A finished run has a result.json, so that a study's tables need no simulation and no long file.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sphyl_physics::read_text_file;

use super::forecast::share_done;
use super::{Slot, Study};
use crate::run::{BEST, Lock, STATS, files};
use crate::{Candidate, Config, Control, Error, Judgement, RunFolder, Verdict, audit, judge};

const RESULT: &str = "result.json";
const MAX_FILE_SIZE: u64 = 64 << 20;
/// The audited score is taken at a step this many times finer, as the audit's finest is.
const FINER: f64 = 8.0;

/// How far a run is.
#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// It has all its generations.
    Done(Outcome),
    /// A process is at work on it.
    Running,
    /// The last try ended in this error.
    Failed(String),
    /// It was never begun, or was broken off.
    Left,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Ties it to the files that it was made from.
    seal: (u64, u32),
    /// The last row of stats.csv, and then the measures of the champion in one whole trial.
    /// A number that is not finite is `None`.
    pub columns: Vec<(String, Option<f64>)>,
    /// There is none until it is asked for.
    pub audit: Option<Audited>,
}

/// What an audit leaves of a champion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Audited {
    /// 0 for an exploit; else the lesser of its recorded fitness and its score at 1/8 of the step.
    pub fitness: f64,
    /// `sound`, `fragile` or `exploit`.
    pub verdict: String,
}

/// The length of stats.csv and the checksum of best.json.
fn seal(folder: &Path) -> Option<(u64, u32)> {
    let champion = read_text_file(&folder.join(BEST), MAX_FILE_SIZE).ok()?;
    Some((fs::metadata(folder.join(STATS)).ok()?.len(), crc32fast::hash(champion.as_bytes())))
}

/// One whole trial, or `None` if `control` stopped it.
fn trial(candidate: Candidate<'_>, control: &Control) -> Option<Judgement> {
    judge(&[candidate], control)?.pop()
}

impl Outcome {
    /// The value in one of its columns.
    pub fn get(&self, column: &str) -> Option<f64> {
        self.columns.iter().find(|(name, _)| name == column)?.1
    }

    /// `None` unless the run is done, and unchanged since.
    pub(super) fn read(folder: &Path) -> Option<Self> {
        let text = read_text_file(&folder.join(RESULT), MAX_FILE_SIZE).ok()?;
        serde_json::from_str(&text).ok().filter(|outcome: &Self| Some(outcome.seal) == seal(folder))
    }

    /// The caller holds the run's lock.
    pub(super) fn write(&self, folder: &Path) -> Result<(), Error> {
        let text = serde_json::to_string(self).expect("an outcome has a JSON form");
        files::replace_text(&folder.join(RESULT), &(text + "\n"))
    }

    /// Of a finished run. `None` if `control` stopped the work.
    pub(super) fn measure(folder: &Path, control: &Control) -> Result<Option<Self>, Error> {
        let run = RunFolder::open(folder)?;
        let (stats, champion) = (run.stats()?, run.champion()?);
        let (Some(seal), Some(last)) = (seal(folder), stats.rows.last()) else {
            return Err(Error::in_file(folder, "has lost its files"));
        };
        let (phenotype, rivals) = (champion.grow().ok(), champion.rivals());
        let judgement = match &phenotype {
            Some(phenotype) => {
                trial(Candidate::new(phenotype, &champion.settings, None).against(&rivals), control)
            }
            None => Some(Judgement::inviable()),
        };
        let Some(judgement) = judgement else { return Ok(None) };
        let measures = judgement.trial.measures.named().map(|(name, value)| (name.into(), value));
        let columns = stats.columns.iter().cloned().zip(last.iter().copied()).skip(1);
        let finite = |(name, value): (String, f64)| (name, value.is_finite().then_some(value));
        let columns = columns.chain(measures).map(finite).collect();
        Ok(Some(Self { seal, columns, audit: None }))
    }
}

impl Audited {
    /// Of a run's champion. `None` if `control` stopped the work.
    pub(super) fn of(folder: &Path, control: &Control) -> Result<Option<Self>, Error> {
        let champion = RunFolder::open(folder)?.champion()?;
        let Ok(phenotype) = &champion.grow() else {
            return Ok(Some(Self { fitness: 0.0, verdict: Verdict::Fragile.to_string() }));
        };
        let mut finer: Config = champion.settings.clone();
        finer.physics.dt /= FINER;
        let audit = audit(phenotype, &champion.trial_plan(phenotype), control);
        let fine =
            trial(Candidate::new(phenotype, &finer, None).against(&champion.rivals()), control);
        Ok(audit.zip(fine).map(|(audit, fine)| {
            let kept = if audit.verdict == Verdict::Exploit { 0.0 } else { fine.fitness };
            Self { fitness: champion.fitness.min(kept), verdict: audit.verdict.to_string() }
        }))
    }
}

impl Study {
    /// How far a run is now.
    pub fn state(&self, slot: Slot) -> State {
        let folder = self.run_folder(slot);
        match Outcome::read(&folder) {
            Some(outcome) => State::Done(outcome),
            None if Lock::is_held(&folder) => State::Running,
            None => match read_text_file(&self.failure_note(slot), MAX_FILE_SIZE) {
                Ok(cause) => State::Failed(cause.trim_end().into()),
                Err(_) => State::Left,
            },
        }
    }

    /// The share of a run's generations, or of its evaluations, that is complete.
    pub fn share_done(&self, slot: Slot) -> f64 {
        let stats = RunFolder::open(&self.run_folder(slot)).and_then(|run| run.stats());
        let spent = stats.ok().and_then(|stats| stats.column("evaluations")).unwrap_or_default();
        let settings = &self.conditions()[slot.condition].settings;
        share_done(settings, spent.len() as f64, spent.last().copied().unwrap_or(0.0))
    }

    /// It lies beside the run's folder, as the failure may be that there is none.
    pub(super) fn failure_note(&self, slot: Slot) -> PathBuf {
        self.run_folder(slot).with_extension("failed")
    }
}
