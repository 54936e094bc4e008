//! A creature file, such as a run's best.json: complete in itself.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sphyl_genome::{Encoding, Inviable, Phenotype};
use sphyl_physics::{PHYSICS_VERSION, read_text_file};

use crate::encoding::AnyEncoding;
use crate::{Bars, Config, Error, Genome, Individual, RunFolder};

const FORMAT: &str = "sphyl-creature";
const FORMAT_VERSION: u32 = 1;
const MAX_FILE_SIZE: u64 = 16 << 20;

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
        }
    }

    /// An individual of a run that had these settings.
    pub fn of(individual: &Individual, settings: &Config) -> Self {
        Self {
            fitness: individual.score.fitness,
            generation: individual.generation,
            bars: individual.score.bars,
            ..Self::new(Genome::clone(&individual.genome), settings.clone())
        }
    }

    /// Reads a creature file, or a run folder's champion.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return RunFolder::open(path)?.champion();
        }
        Self::from_json(&read_text_file(path, MAX_FILE_SIZE)?, path)
    }

    /// Reads and checks a creature file's text. Messages will speak of `path`.
    pub fn from_json(text: &str, path: &Path) -> Result<Self, Error> {
        Self::parse(text).map_err(|cause| Error::in_file(path, cause))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let header: Header = serde_json::from_str(text)
            .map_err(|error| format!("is not a creature file: {error}"))?;
        if header.format.as_deref() != Some(FORMAT) {
            return Err(format!("is not a creature file: it lacks \"format\": \"{FORMAT}\""));
        }
        if let Some(version) = header.version.filter(|&version| version != FORMAT_VERSION) {
            return Err(format!("has format version {version}; this sphyl reads {FORMAT_VERSION}"));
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
        encoding.validate(&self.genome).map_err(|error| format!("genome: {error}"))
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

    /// Its body and brain.
    pub fn grow(&self) -> Result<Phenotype, Inviable> {
        AnyEncoding::new(&self.settings).map_err(|_| Inviable::Malformed)?.grow(&self.genome)
    }
}
