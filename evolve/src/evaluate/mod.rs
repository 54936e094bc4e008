//! From creatures to fitness: the task's trials, and further trials for those that do well.
//!
//! Evolution finds gaits that work only at one step size, from one start or for ten seconds. So a
//! creature that would join the best is tried again under other conditions, and its worst trial
//! counts.

mod apart;
mod assignment;
mod bouts;
mod dispatch;
mod held_out;
pub(crate) mod pairing;
mod reach;
mod request;
mod rounds;

use std::collections::BTreeMap;
use std::sync::Arc;

use sphyl_genome::{Inviable, Phenotype};
use sphyl_physics::PHYSICS_VERSION;

use crate::encoding::Genome;
use crate::population::{Creature, Thresholds, Totals};
use crate::settings::Config;
use crate::trial::{Execution, Kind, Measuring, Record, Status};
use assignment::Assignment;
pub(crate) use assignment::Purpose;
pub(crate) use bouts::{BoutRecords, Bouts};
pub(crate) use dispatch::{run_assignments, run_policies};
pub(crate) use held_out::FIRST_UNSEEN;
pub use reach::{ReachTest, Try};
pub use request::{Request, Tried};
pub use rounds::evaluate;
pub(crate) use rounds::evaluate_from_the_top;

/// What a niche asks of a child.
#[derive(Clone, Copy, Default)]
pub(crate) struct NicheThreshold {
    /// The fitness to beat to be confirmed.
    pub(crate) fitness: f64,
    /// Whether its parent must be of the same kind.
    pub(crate) is_closed: bool,
}

/// For each kind that has a niche.
pub(crate) type NicheThresholds = BTreeMap<Kind, NicheThreshold>;

/// A creature to be scored.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// Its body and brain.
    pub phenotype: &'a Phenotype,
    /// The settings to score it under.
    pub config: &'a Config,
    /// Its thresholds. With `None`, it gets the task's whole trials: no early stop and no confirmation.
    pub bars: Option<Thresholds>,
    rivals: &'a [Arc<Phenotype>],
    /// What it and its rivals grew from, if that is known.
    genomes: Option<(&'a Genome, &'a [Arc<Genome>])>,
    measuring: Measuring,
    /// Its first parent's kind.
    home: Option<Kind>,
    /// Whether it turned out to belong in the closed niche of another.
    pub(crate) is_stray: bool,
}

/// A creature's fitness, and the trials behind it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The task's trials combined, or less if a confirming trial went worse.
    pub fitness: f64,
    /// Its first trial.
    pub trial: Record,
    /// The other trials of a task that has several, as far as the creature got.
    pub further: Vec<Record>,
    /// The confirming trials, if any.
    pub confirmations: Vec<Record>,
}

impl Evaluation {
    /// The evaluation of a creature that could not be tried.
    pub fn inviable() -> Self {
        Self::of(Record::inviable(), 0.0)
    }

    /// The evaluation that rests on one trial.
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

impl<'a> Candidate<'a> {
    /// A creature to be scored under `config`, and held to `thresholds`.
    pub fn new(
        phenotype: &'a Phenotype,
        config: &'a Config,
        thresholds: Option<Thresholds>,
    ) -> Self {
        Self {
            phenotype,
            config,
            bars: thresholds,
            rivals: &[],
            genomes: None,
            measuring: Measuring::ALL,
            home: None,
            is_stray: false,
        }
    }

    /// The same, with a bout against each of these if its task has an arena. The first bout is
    /// the one that is confirmed.
    pub fn against(self, rivals: &'a [Arc<Phenotype>]) -> Self {
        Self { rivals: if self.config.task.is_relative() { rivals } else { &[] }, ..self }
    }

    /// The same, with the genomes from which a delegate can grow it and its rivals.
    #[doc(hidden)]
    pub fn grown_from(self, genome: &'a Genome, rivals: &'a [Arc<Genome>]) -> Self {
        Self { genomes: Some((genome, rivals)), ..self }
    }

    /// The same, with only those measures taken that a run reads.
    pub(crate) fn measuring_only_what_is_read(self) -> Self {
        Self { measuring: self.config.measuring(), ..self }
    }

    /// The same, as the child of a creature of this kind.
    pub(crate) fn born_of(self, kind: Option<Kind>) -> Self {
        Self { home: kind, ..self }
    }

    /// Holds it to the threshold of the kind that its first trial showed.
    fn enter_niche(&mut self, kind: Option<Kind>, niches: &NicheThresholds) {
        let niche = kind.and_then(|kind| niches.get(&kind).copied()).unwrap_or_default();
        self.is_stray = niche.is_closed && self.home.is_some() && self.home != kind;
        self.bars.iter_mut().for_each(|bars| bars.fitness = niche.fitness);
    }

    pub(crate) fn assignment(&self, purpose: Purpose) -> Assignment<'a> {
        let Self { config, phenotype, measuring, rivals, .. } = *self;
        let bout = if let Purpose::Task { index, .. } = purpose { index } else { 0 };
        let rival_genomes = self.genomes.map(|it| it.1).filter(|it| it.len() == rivals.len());
        let genomes =
            [self.genomes.map(|it| it.0), rival_genomes.and_then(|it| Some(&**it.get(bout)?))];
        Assignment { config, phenotype, rival: rivals.get(bout), genomes, purpose, measuring }
    }

    /// The thresholds, if hopeless trials may be cut short.
    fn early_thresholds(&self) -> Option<Thresholds> {
        self.bars.filter(|_| self.config.stops_early())
    }

    pub(crate) fn trial(&self, index: usize) -> Assignment<'a> {
        let early_stop = self.early_thresholds().map(|it| it.distance);
        self.assignment(Purpose::Task { index, early_stop })
    }

    pub(crate) fn trials(&self) -> usize {
        (self.config.trials_of_task() * self.config.conditions()).max(self.rivals.len())
    }

    /// The task combines its own trials, and each condition counts alike.
    fn mean_of_conditions(&self, scores: &[f64]) -> f64 {
        let size =
            if self.config.conditions() > 1 { self.config.trials_of_task() } else { scores.len() };
        let each = scores.chunks(size).map(|it| self.config.task.definition().combine(it));
        each.sum::<f64>() / scores.len().div_ceil(size) as f64
    }

    /// A fitness is finite and not negative, whatever a program's own task says.
    fn combine(&self, scores: &[f64]) -> f64 {
        let fitness = self.mean_of_conditions(scores);
        if fitness.is_finite() && fitness > 0.0 { fitness } else { 0.0 }
    }

    fn fitness(&self, evaluation: &Evaluation) -> f64 {
        match evaluation.status() {
            Status::Ok => self.combine(&self.scores(evaluation)),
            _ => 0.0,
        }
    }

    /// Its evaluation before any confirmation, from trials that were run elsewhere.
    pub(crate) fn evaluation_of(&self, records: &[Record]) -> Evaluation {
        let Some((first, further)) = records.split_first() else { return Evaluation::inviable() };
        let evaluation =
            Evaluation { further: further.into(), ..Evaluation::of(first.clone(), 0.0) };
        Evaluation { fitness: self.fitness(&evaluation), ..evaluation }
    }

    fn score(&self, record: &Record) -> f64 {
        self.config.task.fitness(record, &self.config.fitness)
    }

    /// The score of each of the task's trials; 0 for one that it did not get.
    fn scores(&self, evaluation: &Evaluation) -> Vec<f64> {
        let records = std::iter::once(&evaluation.trial).chain(&evaluation.further);
        let scores = records.map(|record| self.score(record)).chain(std::iter::repeat(0.0));
        scores.take(self.trials()).collect()
    }

    /// Whether the trials before number `index` have earned it that one.
    fn is_due(&self, index: usize, evaluation: &Evaluation) -> bool {
        let task = self.config.task.definition();
        let keeps_up = |it: Thresholds| {
            let so_far = self.mean_of_conditions(&self.scores(evaluation)[..index]);
            so_far >= task.racing_share(self.config) * it.fitness
        };
        index < self.trials()
            && evaluation.status() == Status::Ok
            && self.early_thresholds().is_none_or(keeps_up)
    }

    fn needs_confirming(&self, fitness: f64) -> bool {
        self.config.confirm.enabled
            && !self.is_stray
            && self.bars.is_some_and(|it| !it.waived && fitness > it.fitness)
    }

    /// The most that it can score after a confirming trial.
    fn ceiling(&self, evaluation: &Evaluation, record: &Record, repeats_first: bool) -> f64 {
        if !repeats_first || record.status != Status::Ok {
            return self.score(record);
        }
        let mut scores = self.scores(evaluation);
        scores[0] = self.score(record);
        self.combine(&scores)
    }
}

impl Creature {
    /// Tries it as its run would have, and records the fitness.
    pub fn score(&mut self) -> Result<Evaluation, Inviable> {
        Ok(self.score_under(&Execution::default())?.expect("nothing can stop it"))
    }

    /// The same, or `None` if `execution` stopped the work.
    pub(crate) fn score_under(
        &mut self,
        execution: &Execution,
    ) -> Result<Option<Evaluation>, Inviable> {
        let (phenotype, rivals) = (self.grow()?, self.rivals());
        let candidate =
            Candidate::new(&phenotype, &self.settings, Some(self.bars)).against(&rivals);
        let evaluation = evaluate(&[candidate], execution).and_then(|mut all| all.pop());
        if let Some(evaluation) = &evaluation {
            (self.fitness, self.physics_version) = (evaluation.fitness, PHYSICS_VERSION);
        }
        Ok(evaluation)
    }
}

impl Totals {
    pub(crate) fn count(&mut self, evaluation: &Evaluation) {
        self.evaluations += 1;
        self.unstable += u64::from(evaluation.status() == Status::Unstable);
        self.stopped_early += u64::from(evaluation.trial.stopped_early);
        self.count_work(evaluation);
    }

    /// All that counts of a survivor that is scored again.
    pub(crate) fn count_work(&mut self, evaluation: &Evaluation) {
        self.steps += evaluation.records().map(|record| record.steps).sum::<u64>();
        self.confirmations += evaluation.confirmations.len() as u64;
    }
}
