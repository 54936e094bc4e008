//! A creature that is complete in itself, such as a run's champion.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::{Encoding, Inviable, Phenotype};
use sphyl_physics::PHYSICS_VERSION;

use super::{Individual, Thresholds, Victory};
use crate::encoding::{AnyEncoding, Genome};
use crate::error::Error;
use crate::settings::{Config, MOST_RIVALS, Task};
use crate::task::Figure;
use crate::trial::{Trial, TrialPlan};

/// A genome, with the settings that it grows and was scored under.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Creature {
    format: String,
    version: u32,
    /// The [`PHYSICS_VERSION`] that gave `fitness`.
    pub physics_version: u32,
    /// What its owner calls it. It is users' text: escape it wherever it is shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its recorded fitness.
    pub fitness: f64,
    /// The generation that it was born in.
    pub generation: u32,
    /// What it was held to, which decided its early stops and its confirmation.
    pub bars: Thresholds,
    /// The settings of its run.
    pub settings: Config,
    /// Its genes.
    pub genome: Genome,
    /// The rivals that its fitness was won against, if its task has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<Victory>,
    /// A rival that [`Creature::facing`] put in their place.
    #[serde(skip)]
    substitute_rival: Option<Arc<Phenotype>>,
}

impl Creature {
    pub(crate) const FORMAT: &str = "sphyl-creature";
    pub(crate) const FORMAT_VERSION: u32 = 1;
    /// The most characters in a name.
    pub const MAX_NAME_LENGTH: usize = 200;

    /// A genome that has not been scored.
    pub fn new(genome: Genome, settings: Config) -> Self {
        Self {
            format: Self::FORMAT.into(),
            version: Self::FORMAT_VERSION,
            physics_version: PHYSICS_VERSION,
            name: None,
            fitness: 0.0,
            generation: 0,
            bars: Thresholds::default(),
            settings: Config { founders: settings.founders.unread(), ..settings },
            genome,
            title: None,
            substitute_rival: None,
        }
    }

    /// An individual of a run that had these settings.
    pub fn of(individual: &Individual, settings: &Config) -> Self {
        Self {
            physics_version: individual.score.physics_version,
            fitness: individual.score.fitness,
            generation: individual.generation,
            bars: individual.score.bars,
            title: individual.title.clone(),
            ..Self::new(Genome::clone(&individual.genome), settings.clone())
        }
    }

    pub(crate) fn is_of_this_format(&self) -> bool {
        self.format == Self::FORMAT && self.version == Self::FORMAT_VERSION
    }

    /// Checks what reading its fields does not.
    pub(crate) fn check(&self) -> Result<(), String> {
        if self.name.as_ref().is_some_and(|name| name.chars().count() > Self::MAX_NAME_LENGTH) {
            return Err(format!("name: is longer than {} characters", Self::MAX_NAME_LENGTH));
        }
        let encoding = AnyEncoding::new(&self.settings).map_err(|error| error.to_string())?;
        encoding.validate(&self.genome).map_err(|error| format!("genome: {error}"))?;
        let rivals = self.title.as_ref().map_or(&[][..], |title| &title.rivals);
        if rivals.len() > MOST_RIVALS as usize {
            return Err(format!("title.rivals: there are more than {MOST_RIVALS}"));
        }
        for (index, rival) in rivals.iter().enumerate() {
            let refuse = |cause: String| format!("title.rivals[{index}]: {cause}");
            encoding.validate(rival).map_err(|error| refuse(error.to_string()))?;
            encoding.grow(rival).map_err(|reason| refuse(format!("grows no body: {reason}")))?;
        }
        Ok(())
    }

    /// Its genome as a person reads and edits it.
    pub fn genome_text(&self) -> String {
        let encoding = AnyEncoding::new(&self.settings);
        encoding.map(|encoding| encoding.write_text(&self.genome)).unwrap_or_default()
    }

    /// The generation in which a champion took the lead with its recorded fitness.
    pub fn champion_since(&self) -> u32 {
        self.title.as_ref().map_or(self.generation, |title| title.generation)
    }

    /// The same creature with the task `compete`, whatever it evolved for. Fails if its encoding
    /// cannot compete.
    pub fn in_an_arena(mut self) -> Result<Self, Error> {
        if !self.settings.task.is_relative() {
            let Config { physics, genome, .. } = self.settings;
            self.settings = Config { task: Task::Compete, physics, genome, ..Config::default() };
            Task::Compete.definition().set_defaults(&mut self.settings);
        }
        self.settings.check().map(|()| self)
    }

    /// The same creature, with `rival` in place of its own. Its file does not keep that rival.
    pub fn facing(self, rival: Arc<Phenotype>) -> Self {
        Self { substitute_rival: Some(rival), ..self }
    }

    /// The bodies and brains of its rivals, in order: those that grow under its settings.
    pub fn rivals(&self) -> Vec<Arc<Phenotype>> {
        self.each_rival().collect()
    }

    /// What those of them that were recorded grew from.
    #[doc(hidden)]
    pub fn rival_genomes(&self) -> Vec<Arc<Genome>> {
        self.recorded_rivals().map(|(genome, _)| genome.clone()).collect()
    }

    fn each_rival(&self) -> impl Iterator<Item = Arc<Phenotype>> {
        let recorded = self.recorded_rivals().map(|(_, phenotype)| Arc::new(phenotype));
        self.substitute_rival.clone().into_iter().chain(recorded)
    }

    fn recorded_rivals(&self) -> impl Iterator<Item = (&Arc<Genome>, Phenotype)> {
        let title = self.title.as_ref().filter(|_| self.substitute_rival.is_none());
        let encoding = title.and_then(|_| AnyEncoding::new(&self.settings).ok());
        let genomes = title.into_iter().flat_map(|title| &title.rivals);
        genomes.filter_map(move |genome| Some((genome, encoding.as_ref()?.grow(genome).ok()?)))
    }

    /// Its whole first trial, against its first rival if it has one. `phenotype` is what it grew.
    pub fn trial_plan(&self, phenotype: &Phenotype) -> TrialPlan {
        self.settings.trial_plan().against(phenotype, self.each_rival().next().as_ref())
    }

    /// Runs that trial, and gives its task's most telling figure.
    pub fn headline(&self, phenotype: &Phenotype) -> Option<Figure> {
        let record = Trial::new(phenotype, self.trial_plan(phenotype)).run();
        self.settings.task.figures(&record.measures).into_iter().next()
    }

    /// Its body and brain.
    pub fn grow(&self) -> Result<Phenotype, Inviable> {
        AnyEncoding::new(&self.settings).map_err(|_| Inviable::Malformed)?.grow(&self.genome)
    }
}
