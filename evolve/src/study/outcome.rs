//! What is known of one run of a study: how far it is, and once it is done, how it ended.
//!
//! A finished run has a result.json, so that a study's tables need no simulation and no long file.

use std::path::{Path, PathBuf};

use sphyl_physics::{PHYSICS_VERSION, read_text_file};

use super::forecast::share_done;
use super::{Audited, Outcome, Slot, Study};
use crate::audit::{Verdict, audit};
use crate::error::Error;
use crate::evaluate::{Candidate, Evaluation, evaluate};
use crate::population::{Creature, Thresholds};
use crate::settings::Config;
use crate::store::study::seal;
use crate::store::{Lock, RunFolder};
use crate::trial::Execution;

const MAX_NOTE_SIZE: u64 = 1 << 20;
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

/// One whole trial, or `None` if `execution` stopped it.
fn trial(candidate: Candidate<'_>, execution: &Execution) -> Option<Evaluation> {
    evaluate(&[candidate], execution)?.pop()
}

/// A run's champion, scored again if another physics scored it. `None` if the work was stopped.
fn champion_of(run: &RunFolder, execution: &Execution) -> Result<Option<Creature>, Error> {
    let mut champion = run.champion()?;
    if champion.physics_version != PHYSICS_VERSION {
        // Its thresholds were of the other physics too. If it no longer grows, it scores 0.
        (champion.bars, champion.fitness) = (Thresholds::default(), 0.0);
        if let Ok(None) = champion.score_under(execution) {
            return Ok(None);
        }
    }
    Ok(Some(champion))
}

impl Outcome {
    /// Whether another version of the physics gave it.
    pub(super) fn is_stale(&self) -> bool {
        self.physics_version != PHYSICS_VERSION
    }

    /// Of a finished run. `None` if `execution` stopped the work.
    pub(super) fn measure(folder: &Path, execution: &Execution) -> Result<Option<Self>, Error> {
        let run = RunFolder::open(folder)?;
        let stats = run.stats()?;
        let Some(champion) = champion_of(&run, execution)? else { return Ok(None) };
        let (Some(seal), Some(last)) = (seal(folder), stats.rows.last()) else {
            return Err(Error::in_file(folder, "has lost its files"));
        };
        let (phenotype, rivals) = (champion.grow().ok(), champion.rivals());
        let evaluation = match &phenotype {
            Some(phenotype) => trial(
                Candidate::new(phenotype, &champion.settings, None).against(&rivals),
                execution,
            ),
            None => Some(Evaluation::inviable()),
        };
        let Some(evaluation) = evaluation else { return Ok(None) };
        let measures = evaluation.trial.measures.named().map(|(name, value)| (name.into(), value));
        let is_extinct = stats.column("population").is_some_and(|it| it.last() == Some(&0.0));
        let column = |(name, &value): (&String, &f64)| match name.as_str() {
            "generation" => None,
            "best" => Some((name.clone(), champion.fitness)),
            // An extinct pond makes no headway, and has no other mean.
            "mean_speed" => Some((name.clone(), value)),
            _ if is_extinct && (name.starts_with("mean_") || name == "efficiency") => {
                Some((name.clone(), f64::NAN))
            }
            _ => Some((name.clone(), value)),
        };
        // A pond's statistics have no `best`.
        let best = stats.column("best").is_none().then(|| ("best".into(), champion.fitness));
        let columns = stats.columns.iter().zip(last).filter_map(column).chain(best);
        let finite = |(name, value): (String, f64)| (name, value.is_finite().then_some(value));
        let columns = columns.chain(measures).map(finite).collect();
        Ok(Some(Self { seal, physics_version: PHYSICS_VERSION, columns, audit: None }))
    }
}

impl Audited {
    /// Of a run's champion. `None` if `execution` stopped the work.
    pub(super) fn of(folder: &Path, execution: &Execution) -> Result<Option<Self>, Error> {
        let Some(champion) = champion_of(&RunFolder::open(folder)?, execution)? else {
            return Ok(None);
        };
        let Ok(phenotype) = &champion.grow() else {
            return Ok(Some(Self {
                fitness: 0.0,
                verdict: Verdict::Fragile.to_string(),
                complete: Some(false),
            }));
        };
        let mut finer: Config = champion.settings.clone();
        finer.physics.dt /= FINER;
        let audit = audit(phenotype, &champion.trial_plan(phenotype), execution);
        let fine =
            trial(Candidate::new(phenotype, &finer, None).against(&champion.rivals()), execution);
        Ok(audit.zip(fine).map(|(audit, fine)| {
            let kept = if audit.verdict == Verdict::Exploit { 0.0 } else { fine.fitness };
            Self {
                fitness: champion.fitness.min(kept),
                verdict: audit.verdict.to_string(),
                complete: Some(audit.complete),
            }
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
            None => match read_text_file(&self.failure_note(slot), MAX_NOTE_SIZE) {
                Ok(cause) => State::Failed(cause.trim_end().into()),
                Err(_) => State::Left,
            },
        }
    }

    /// The share of a run's generations, of its evaluations or of its time that is complete.
    pub fn share_done(&self, slot: Slot) -> f64 {
        let stats = RunFolder::open(&self.run_folder(slot)).and_then(|run| run.stats());
        let spent = stats.ok().and_then(|stats| stats.column(self.cost_column(slot)));
        let (spent, settings) =
            (spent.unwrap_or_default(), &self.conditions()[slot.condition].settings);
        let last = spent.last().copied().unwrap_or(0.0);
        match self.is_pond(slot) {
            true => (last / settings.pond.duration).min(1.0),
            false => share_done(settings, spent.len() as f64, last),
        }
    }

    /// It lies beside the run's folder, as the failure may be that there is none.
    pub(super) fn failure_note(&self, slot: Slot) -> PathBuf {
        self.run_folder(slot).with_extension("failed")
    }
}
