//! From creatures to fitness: one trial for all, and further trials for those that do well.
//!
//! Evolution finds gaits that work only at one step size, from one start or for ten seconds. So a
//! creature that would join the best is tried again under other conditions, and its worst trial
//! counts.

use serde::{Deserialize, Serialize};
use sphyl_genome::Phenotype;

use crate::{Config, Control, Nudge, Record, Status, Trial, TrialPlan, run_trials};

/// What a newcomer is held to, given the generation before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bars {
    /// The distance that decides the second early stop: that of the least fit of the elite.
    pub distance: f64,
    /// A first trial that scores more than this is confirmed.
    pub fitness: f64,
}

/// A creature to be scored.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// Its body and brain.
    pub phenotype: &'a Phenotype,
    /// The settings to score it under.
    pub config: &'a Config,
    /// With `None`, it gets one whole trial: no early stop and no confirmation.
    pub bars: Option<Bars>,
}

/// A creature's fitness, and the trials behind it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Judgement {
    /// The score of its worst trial.
    pub fitness: f64,
    /// Its first trial.
    pub trial: Record,
    /// The trials that followed, if any.
    pub confirmations: Vec<Record>,
}

impl Judgement {
    /// The judgement of a creature that could not be tried.
    pub fn inviable() -> Self {
        Self { fitness: 0.0, trial: Record::inviable(), confirmations: Vec::new() }
    }

    /// All its trials.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        std::iter::once(&self.trial).chain(&self.confirmations)
    }

    /// `Ok` if every trial was.
    pub fn status(&self) -> Status {
        let mut statuses = self.records().map(|record| record.status);
        statuses.find(|&status| status != Status::Ok).unwrap_or(Status::Ok)
    }
}

/// Each makes the plan of one confirming trial, if the settings ask for it.
const CONFIRMATIONS: [fn(&Config) -> Option<TrialPlan>; 2] = [finer, longer];

fn finer(config: &Config) -> Option<TrialPlan> {
    let (plan, times) = (config.trial_plan(), config.confirm.finer);
    let dt = plan.dt / f64::from(times);
    (times > 1).then(|| TrialPlan { dt, nudge: Some(Nudge::slight(0xF19E)), ..plan })
}

fn longer(config: &Config) -> Option<TrialPlan> {
    let (plan, times) = (config.trial_plan(), config.confirm.longer);
    let duration = plan.duration * f64::from(times);
    (times > 1).then_some(TrialPlan { duration, ..plan })
}

impl<'a> Candidate<'a> {
    fn first_trial(&self) -> Trial<'a> {
        let bars = self.bars.filter(|_| self.config.trial.early_stops);
        let early_stop = bars.map(|bars| bars.distance);
        Trial::new(self.phenotype, TrialPlan { early_stop, ..self.config.trial_plan() })
    }

    fn fitness(&self, record: &Record) -> f64 {
        self.config.task.fitness(record, &self.config.fitness)
    }

    fn needs_confirming(&self, fitness: f64) -> bool {
        self.config.confirm.enabled && self.bars.is_some_and(|bars| fitness > bars.fitness)
    }
}

/// Scores the candidates, or gives `None` if `control` stopped the work. No candidate's judgement
/// depends on the others.
pub fn judge(candidates: &[Candidate<'_>], control: &Control) -> Option<Vec<Judgement>> {
    let records = run_trials(candidates.iter().map(Candidate::first_trial).collect(), control)?;
    let first_look = |(candidate, trial): (&Candidate<'_>, Record)| Judgement {
        fitness: candidate.fitness(&trial),
        trial,
        confirmations: Vec::new(),
    };
    let mut judgements: Vec<Judgement> = candidates.iter().zip(records).map(first_look).collect();

    // All in one round: they are few and long, and would leave lanes and threads idle in several.
    let (mut owners, mut trials) = (Vec::new(), Vec::new());
    for (index, candidate) in candidates.iter().enumerate() {
        if candidate.needs_confirming(judgements[index].fitness) {
            for plan in CONFIRMATIONS.iter().filter_map(|plan| plan(candidate.config)) {
                owners.push(index);
                trials.push(Trial::new(candidate.phenotype, plan));
            }
        }
    }
    for (index, record) in owners.into_iter().zip(run_trials(trials, control)?) {
        let judgement = &mut judgements[index];
        judgement.fitness = judgement.fitness.min(candidates[index].fitness(&record));
        judgement.confirmations.push(record);
    }
    Some(judgements)
}
