//! Stored creatures, scored again under their own settings or others.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use sphyl_evolve::{
    Candidate, Config, Creature, Evaluation, Execution, Genome, Kind, Measures, Niching, Override,
    Status, Task, Thresholds, evaluate,
};
use sphyl_genome::Phenotype;

use crate::terminal::output;

/// A creature that is ready for its trials.
pub(crate) struct Subject {
    pub(crate) file: String,
    pub(crate) creature: Creature,
    pub(crate) as_recorded: bool,
    phenotype: Result<Phenotype, String>,
    rivals: Vec<Arc<Phenotype>>,
    rival_genomes: Vec<Arc<Genome>>,
}

impl Subject {
    pub(crate) fn new(
        path: &Path,
        mut creature: Creature,
        overrides: &[Override],
    ) -> anyhow::Result<Self> {
        // Niches have no part in a score, and some tasks refuse them.
        creature.settings.search.niches = Niching::None;
        let settings = creature.settings.with(overrides)?;
        let as_recorded = settings == creature.settings;
        if let Some(warning) = settings.world.warning().filter(|_| !as_recorded) {
            output::warn(format!("{}: {warning}", path.display()));
        }
        creature.settings = settings;
        let phenotype = creature.grow().map_err(|reason| reason.to_string());
        let (file, rivals) = (path.display().to_string(), creature.rivals());
        let rival_genomes = creature.rival_genomes();
        Ok(Self { file, creature, as_recorded, phenotype, rivals, rival_genomes })
    }

    /// The error is the reason why it gets no trial.
    pub(crate) fn candidate(&self) -> Result<Candidate<'_>, &str> {
        let phenotype = self.phenotype.as_ref().map_err(String::as_str)?;
        // Evolution gives such a body no trial, and so no thresholds. An imported one has had its trial.
        if !phenotype.can_move() && self.creature.bars == Thresholds::default() {
            return Err("its brain drives no effector");
        }
        let bars = self.as_recorded.then_some(self.creature.bars);
        Ok(Candidate::new(phenotype, &self.creature.settings, bars)
            .against(&self.rivals)
            .grown_from(&self.creature.genome, &self.rival_genomes))
    }
}

#[derive(Serialize)]
pub(crate) struct Outcome<'a> {
    pub(crate) file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    pub(crate) task: Task,
    pub(crate) status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<&'a str>,
    pub(crate) fitness: f64,
    /// In a Gymnasium task: the mean over starts that training never saw.
    #[serde(rename = "return", skip_serializing_if = "Option::is_none")]
    pub(crate) mean_return: Option<f64>,
    pub(crate) kind: Option<Kind>,
    #[serde(flatten)]
    pub(crate) measures: Measures,
    stopped_early: bool,
    /// The score of each trial, or of each bout, and then of those that confirm them.
    trials: Vec<f64>,
}

impl<'a> Outcome<'a> {
    fn new(subject: &'a Subject, mut evaluation: Evaluation, execution: &Execution) -> Self {
        // A body that got no trial still has its parts.
        if let Ok(phenotype) = &subject.phenotype {
            evaluation.trial.measures.parts = phenotype.body.links.len() as f64;
        }
        let Config { task, fitness, .. } = &subject.creature.settings;
        Self {
            file: &subject.file,
            name: subject.creature.name.as_deref(),
            task: *task,
            status: evaluation.status(),
            reason: subject.candidate().err(),
            fitness: evaluation.fitness,
            trials: evaluation.records().map(|record| task.fitness(record, fitness)).collect(),
            mean_return: subject.creature.mean_return(execution),
            kind: evaluation.trial.kind,
            stopped_early: evaluation.trial.stopped_early,
            measures: evaluation.trial.measures,
        }
    }
}

pub(crate) fn score<'a>(subjects: &'a [Subject], execution: &Execution) -> Vec<Outcome<'a>> {
    let needs_function = |one: &Subject| one.creature.settings.fitness.formula.needs_function();
    if let Some(one) = subjects.iter().find(|one| needs_function(one) && !execution.has_function())
    {
        let cause = "its fitness was a Python function; the task's own score stands in for that";
        output::warn(format!("{}: {cause}", one.file));
    }
    let candidates: Vec<_> = subjects.iter().filter_map(|one| one.candidate().ok()).collect();
    let mut evaluations = evaluate(&candidates, execution).into_iter().flatten();
    let outcome = |subject: &'a Subject| {
        let evaluation = subject.candidate().ok().and_then(|_| evaluations.next());
        Outcome::new(subject, evaluation.unwrap_or_else(Evaluation::inviable), execution)
    };
    subjects.iter().map(outcome).collect()
}
