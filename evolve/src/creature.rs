//! A creature file, such as a run's best.json: complete in itself.

mod spelling;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::{Encoding, Inviable, Phenotype};
use sphyl_physics::{PHYSICS_VERSION, read_text_file};

use crate::contest::MOST_RIVALS;
use crate::encoding::AnyEncoding;
use crate::run::version::{other_format, other_physics};
use crate::{
    Bars, Candidate, Config, Control, Error, Genome, Individual, Judgement, RunFolder, Task, Title,
    TrialPlan, judge,
};

const FORMAT: &str = "sphyl-creature";
const FORMAT_VERSION: u32 = 1;
const MAX_FILE_SIZE: u64 = 64 << 20;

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
    pub bars: Bars,
    /// The settings of its run.
    pub settings: Config,
    /// Its genes.
    pub genome: Genome,
    /// The rivals that its fitness was won against, if its task has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<Title>,
    /// A rival that [`Creature::facing`] put in their place.
    #[serde(skip)]
    guest: Option<Arc<Phenotype>>,
}

/// Read first, so that another format or version is named as such.
#[derive(Deserialize)]
#[serde(expecting = "a creature, which is a JSON object")]
struct Header {
    format: Option<String>,
    version: Option<u32>,
}

impl Creature {
    /// The most characters in a name.
    pub const MAX_NAME_LENGTH: usize = 200;

    /// A genome that has not been scored.
    pub fn new(genome: Genome, settings: Config) -> Self {
        Self {
            format: FORMAT.into(),
            version: FORMAT_VERSION,
            physics_version: PHYSICS_VERSION,
            name: None,
            fitness: 0.0,
            generation: 0,
            bars: Bars::default(),
            settings: Config { founders: settings.founders.unread(), ..settings },
            genome,
            title: None,
            guest: None,
        }
    }

    /// An individual of a run that had these settings.
    pub fn of(individual: &Individual, settings: &Config) -> Self {
        Self {
            fitness: individual.score.fitness,
            generation: individual.generation,
            bars: individual.score.bars,
            title: individual.title.clone(),
            ..Self::new(Genome::clone(&individual.genome), settings.clone())
        }
    }

    /// Reads a creature file, or a run folder's champion. Unlike [`Creature::from_json`], which
    /// must take any mutant, it refuses a genome that is too large to grow under any settings.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return RunFolder::open(path)?.champion();
        }
        let creature = Self::from_json(&read_text_file(path, MAX_FILE_SIZE)?, path)?;
        // Only a graph can describe a body that is far larger than itself.
        if let Genome::Graph(genome) = &creature.genome {
            genome
                .check_size()
                .map_err(|error| Error::in_file(path, format!("genome: {error}")))?;
        }
        Ok(creature)
    }

    /// Reads and checks a creature file's text. Messages will speak of `path`.
    pub fn from_json(text: &str, path: &Path) -> Result<Self, Error> {
        let parsed = Self::parse(text).or_else(|_| Self::parse(&spelling::tidy(text)));
        parsed.map_err(|cause| Error::in_file(path, cause))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let header: Header = serde_json::from_str(text).map_err(|error| {
            let hint = if error.is_eof() { "; is it cut short?" } else { "" };
            format!("is not a creature file: {error}{hint}")
        })?;
        if header.format.as_deref() != Some(FORMAT) {
            return Err(format!("is not a creature file: it lacks \"format\": \"{FORMAT}\""));
        }
        if let Some(version) = header.version.filter(|&version| version != FORMAT_VERSION) {
            return Err(other_format(version.into(), FORMAT_VERSION));
        }
        let creature: Self = serde_json::from_str(text).map_err(|error| error.to_string())?;
        creature.check().map(|()| creature)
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

    /// The rest of a sentence that warns of it, if another version of the physics scored it.
    pub fn physics_warning(&self) -> Option<String> {
        other_physics(self.physics_version).map(|cause| format!("{cause}; its score may differ"))
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a creature has a JSON form") + "\n"
    }

    /// Its genome as a person reads and edits it.
    pub fn genome_text(&self) -> String {
        let encoding = AnyEncoding::new(&self.settings);
        encoding.map(|encoding| encoding.write_text(&self.genome)).unwrap_or_default()
    }

    /// The generation in which a champion took the lead with its recorded fitness.
    pub fn crowned_in(&self) -> u32 {
        self.title.as_ref().map_or(self.generation, |title| title.generation)
    }

    /// The same creature with the task `compete`, whatever it evolved for. Fails if its encoding
    /// cannot compete.
    pub fn in_an_arena(mut self) -> Result<Self, Error> {
        if !self.settings.task.is_relative() {
            let Config { physics, genome, .. } = self.settings;
            self.settings = Config { task: Task::Compete, physics, genome, ..Config::default() };
            Task::Compete.rules().set_defaults(&mut self.settings);
        }
        self.settings.check().map(|()| self)
    }

    /// The same creature, with `rival` in place of its own. Its file does not keep that rival.
    pub fn facing(self, rival: Arc<Phenotype>) -> Self {
        Self { guest: Some(rival), ..self }
    }

    /// The bodies and brains of its rivals, in order: those that grow under its settings.
    pub fn rivals(&self) -> Vec<Arc<Phenotype>> {
        self.each_rival().collect()
    }

    fn each_rival(&self) -> impl Iterator<Item = Arc<Phenotype>> {
        let title = self.title.as_ref().filter(|_| self.guest.is_none());
        let encoding = title.and_then(|_| AnyEncoding::new(&self.settings).ok());
        let grow = move |genome: &Arc<Genome>| encoding.as_ref()?.grow(genome).ok().map(Arc::new);
        let recorded = title.into_iter().flat_map(|title| &title.rivals).filter_map(grow);
        self.guest.clone().into_iter().chain(recorded)
    }

    /// Its whole first trial, against its first rival if it has one. `phenotype` is what it grew.
    pub fn trial_plan(&self, phenotype: &Phenotype) -> TrialPlan {
        self.settings.trial_plan().against(phenotype, self.each_rival().next().as_ref())
    }

    /// Tries it as its run would have, and records the fitness.
    pub fn score(&mut self) -> Result<Judgement, Inviable> {
        let (phenotype, rivals) = (self.grow()?, self.rivals());
        let candidate =
            Candidate::new(&phenotype, &self.settings, Some(self.bars)).against(&rivals);
        let judgements = judge(&[candidate], &Control::default());
        let judgement = judgements.and_then(|mut all| all.pop()).expect("nothing can stop it");
        (self.fitness, self.physics_version) = (judgement.fitness, PHYSICS_VERSION);
        Ok(judgement)
    }

    /// Its body and brain.
    pub fn grow(&self) -> Result<Phenotype, Inviable> {
        AnyEncoding::new(&self.settings).map_err(|_| Inviable::Malformed)?.grow(&self.genome)
    }
}
