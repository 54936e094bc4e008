//! From creatures to fitness: the task's trials, and further trials for those that do well.
//!
//! Evolution finds gaits that work only at one step size, from one start or for ten seconds. So a
//! creature that would join the best is tried again under other conditions, and its worst trial
//! counts.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Phenotype;

use crate::trial::run_fairly;
use crate::{Config, Control, Measuring, Nudge, Record, Status, Trial, TrialPlan};

/// What a newcomer is held to, given the generation before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Bars {
    /// The distance that decides the second early stop: that of the least fit of the elite.
    pub distance: f64,
    /// A creature that scores more than this is confirmed.
    pub fitness: f64,
    /// Whether it is spared that, because enough of its generation were confirmed to do better.
    #[serde(default)]
    pub waived: bool,
}

/// A creature to be scored.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// Its body and brain.
    pub phenotype: &'a Phenotype,
    /// The settings to score it under.
    pub config: &'a Config,
    /// With `None`, it gets the task's whole trials: no early stop and no confirmation.
    pub bars: Option<Bars>,
    rivals: &'a [Arc<Phenotype>],
    measuring: Measuring,
}

/// A creature's fitness, and the trials behind it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Judgement {
    /// The task's trials combined, or less if a confirming trial went worse.
    pub fitness: f64,
    /// Its first trial.
    pub trial: Record,
    /// The other trials of a task that has several, as far as the creature got.
    pub further: Vec<Record>,
    /// The confirming trials, if any.
    pub confirmations: Vec<Record>,
}

impl Judgement {
    /// The judgement of a creature that could not be tried.
    pub fn inviable() -> Self {
        Self::of(Record::inviable(), 0.0)
    }

    /// The judgement that rests on one trial.
    pub(crate) fn of(trial: Record, fitness: f64) -> Self {
        Self { fitness, trial, further: Vec::new(), confirmations: Vec::new() }
    }

    /// All its trials.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        std::iter::once(&self.trial).chain(&self.further).chain(&self.confirmations)
    }

    /// `Ok` if every trial was.
    pub fn status(&self) -> Status {
        let mut statuses = self.records().map(|record| record.status);
        statuses.find(|&status| status != Status::Ok).unwrap_or(Status::Ok)
    }
}

/// A trial that can only lower a fitness.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Confirmation {
    /// Its conditions.
    pub plan: TrialPlan,
    /// Whether its score is held against the first trial's, or against all the trials' together.
    pub repeats_first: bool,
}

impl Confirmation {
    /// A trial of this plan, whose score is held against all the task's trials together.
    pub fn new(plan: TrialPlan) -> Self {
        Self { plan, repeats_first: false }
    }

    /// At a finer step and from a moved start, if the settings ask for it.
    pub fn finer(config: &Config) -> Option<Self> {
        let (plan, times) = (config.trial_plan(), config.confirm.finer);
        let dt = plan.dt / f64::from(times);
        let plan = TrialPlan { dt, nudge: Some(Nudge::slight(0xF19E)), ..plan };
        (times > 1).then_some(Self { plan, repeats_first: true })
    }

    /// For longer, if the settings ask for it.
    pub fn longer(config: &Config) -> Option<Self> {
        let (plan, times) = (config.trial_plan(), config.confirm.longer);
        let plan =
            TrialPlan { duration: plan.duration * f64::from(times), stretches: times, ..plan };
        (times > 1).then_some(Self { plan, repeats_first: false })
    }
}

impl<'a> Candidate<'a> {
    /// A creature to be scored under `config`, and held to `bars`.
    pub fn new(phenotype: &'a Phenotype, config: &'a Config, bars: Option<Bars>) -> Self {
        Self { phenotype, config, bars, rivals: &[], measuring: Measuring::ALL }
    }

    /// The same, with a bout against each of these if its task has an arena. The first bout is
    /// the one that is confirmed.
    pub fn against(self, rivals: &'a [Arc<Phenotype>]) -> Self {
        Self { rivals: if self.config.task.is_relative() { rivals } else { &[] }, ..self }
    }

    /// The same, with only those measures taken that a run reads.
    pub(crate) fn sparing(self) -> Self {
        Self { measuring: self.config.measuring(), ..self }
    }

    pub(crate) fn under(&self, plan: TrialPlan, rival: Option<&Arc<Phenotype>>) -> Trial<'a> {
        let plan = plan.against(self.phenotype, rival);
        Trial::new(self.phenotype, TrialPlan { measuring: self.measuring, ..plan })
    }

    /// The bars, if hopeless trials may be cut short.
    fn early_bars(&self) -> Option<Bars> {
        self.bars.filter(|_| self.config.stops_early())
    }

    fn trial(&self, index: usize) -> Trial<'a> {
        let early_stop = self.early_bars().map(|bars| bars.distance);
        self.under(self.config.plan_of_trial(index, early_stop), self.rivals.get(index))
    }

    fn trials(&self) -> usize {
        self.config.task.rules().trials(self.config).max(self.rivals.len()).max(1)
    }

    /// A fitness is finite and not negative, whatever a program's own task says.
    fn combine(&self, scores: &[f64]) -> f64 {
        let fitness = self.config.task.rules().combine(scores);
        if fitness.is_finite() && fitness > 0.0 { fitness } else { 0.0 }
    }

    fn fitness(&self, judgement: &Judgement) -> f64 {
        match judgement.status() {
            Status::Ok => self.combine(&self.scores(judgement)),
            _ => 0.0,
        }
    }

    /// Its judgement before any confirmation, from trials that were run elsewhere.
    pub(crate) fn judgement_of(&self, records: &[Record]) -> Judgement {
        let Some((first, further)) = records.split_first() else { return Judgement::inviable() };
        let judgement = Judgement { further: further.into(), ..Judgement::of(first.clone(), 0.0) };
        Judgement { fitness: self.fitness(&judgement), ..judgement }
    }

    fn score(&self, record: &Record) -> f64 {
        self.config.task.fitness(record, &self.config.fitness)
    }

    /// The score of each of the task's trials; 0 for one that it did not get.
    fn scores(&self, judgement: &Judgement) -> Vec<f64> {
        let records = std::iter::once(&judgement.trial).chain(&judgement.further);
        let scores = records.map(|record| self.score(record)).chain(std::iter::repeat(0.0));
        scores.take(self.trials()).collect()
    }

    /// Whether it has had just the trials before number `index`, and has earned that one.
    fn is_due(&self, index: usize, judgement: &Judgement) -> bool {
        let rules = self.config.task.rules();
        let keeps_up = |bars: Bars| {
            let so_far = rules.combine(&self.scores(judgement)[..index]);
            so_far >= rules.racing_share(self.config) * bars.fitness
        };
        index < self.trials()
            && judgement.further.len() + 1 == index
            && judgement.status() == Status::Ok
            && self.early_bars().is_none_or(keeps_up)
    }

    pub(crate) fn needs_confirming(&self, fitness: f64) -> bool {
        self.config.confirm.enabled
            && self.bars.is_some_and(|bars| !bars.waived && fitness > bars.fitness)
    }

    /// The most that it can score after a confirming trial.
    fn ceiling(&self, judgement: &Judgement, record: &Record, repeats_first: bool) -> f64 {
        if !repeats_first || record.status != Status::Ok {
            return self.score(record);
        }
        let mut scores = self.scores(judgement);
        scores[0] = self.score(record);
        self.combine(&scores)
    }
}

/// Scores the candidates, or gives `None` if `control` stopped the work. No candidate's judgement
/// depends on the others.
pub fn judge(candidates: &[Candidate<'_>], control: &Control) -> Option<Vec<Judgement>> {
    let records = run_fairly(candidates.iter().map(|one| one.trial(0)).collect(), control)?;
    let mut judgements: Vec<_> = records.into_iter().map(|it| Judgement::of(it, 0.0)).collect();
    for index in 1.. {
        let is_due = |&owner: &usize| candidates[owner].is_due(index, &judgements[owner]);
        let owners: Vec<usize> = (0..candidates.len()).filter(is_due).collect();
        if owners.is_empty() {
            break;
        }
        let trials = owners.iter().map(|&owner| candidates[owner].trial(index)).collect();
        for (owner, record) in owners.into_iter().zip(run_fairly(trials, control)?) {
            judgements[owner].further.push(record);
        }
    }
    for (candidate, judgement) in candidates.iter().zip(&mut judgements) {
        judgement.fitness = candidate.fitness(judgement);
    }
    confirm(candidates, &mut judgements, control)?;
    Some(judgements)
}

/// All in one round: they are few and long, and would leave lanes and threads idle in several.
pub(crate) fn confirm(
    candidates: &[Candidate<'_>],
    judgements: &mut [Judgement],
    control: &Control,
) -> Option<()> {
    let (mut owners, mut trials) = (Vec::new(), Vec::new());
    for (owner, candidate) in candidates.iter().enumerate() {
        if candidate.needs_confirming(judgements[owner].fitness) {
            for confirmation in candidate.config.task.rules().confirmations(candidate.config) {
                owners.push((owner, confirmation.repeats_first));
                trials.push(candidate.under(confirmation.plan, candidate.rivals.first()));
            }
        }
    }
    for ((owner, repeats_first), record) in owners.into_iter().zip(run_fairly(trials, control)?) {
        let judgement = &mut judgements[owner];
        let ceiling = candidates[owner].ceiling(judgement, &record, repeats_first);
        judgement.fitness = judgement.fitness.min(ceiling);
        judgement.confirmations.push(record);
    }
    Some(())
}
