//! founders-CHECKSUM.json: the earlier creatures that a run starts from.
//!
//! Users name creatures and runs. Those are read once, and their genomes become one file that is
//! named after its checksum. A run keeps a copy, and its config names only that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Encoding;
use sphyl_physics::read_text_file;

use super::{RunFolder, files};
use crate::encoding::{AnyEncoding, Genome, GenomeSettings};
use crate::error::Error;
use crate::population::Creature;
use crate::settings::{Config, FounderGenomes, Founders};

const FORMAT: &str = "sphyl-founders";
const FORMAT_VERSION: u32 = 1;
/// Enough for the largest population.
const MAX_FILE_SIZE: u64 = 2 << 30;

/// Finds the creature that a word stands for, or says why there is none.
pub type OpenCreature = fn(&Path) -> Result<Creature, String>;

/// What a founders file holds.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FoundersFile {
    format: String,
    version: u32,
    /// What the genomes grow under.
    pub(super) settings: GenomeSettings,
    /// The most wanted first.
    genomes: Vec<Arc<Genome>>,
}

pub(crate) fn is_founders_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let checksum = name.strip_prefix("founders-").and_then(|rest| rest.strip_suffix(".json"));
    checksum.is_some_and(|digits| digits.len() == 8 && u32::from_str_radix(digits, 16).is_ok())
}

impl FoundersFile {
    fn new(settings: GenomeSettings, genomes: Vec<Arc<Genome>>) -> Self {
        Self { format: FORMAT.into(), version: FORMAT_VERSION, settings, genomes }
    }

    /// A run's last population, a founders file, or one creature.
    pub(super) fn open(path: &Path, open_creature: Option<OpenCreature>) -> Result<Self, Error> {
        if path.is_dir() {
            return Self::of_run(&RunFolder::open(path)?);
        }
        if is_founders_file(path) {
            return Ok(Self::read(path)?.0);
        }
        Ok(Self::of_one(match open_creature {
            Some(open) => open(path).map_err(|cause| Error::at("founders", cause))?,
            None => Creature::open(path)?,
        }))
    }

    pub(super) fn of_one(Creature { settings, genome, .. }: Creature) -> Self {
        Self::new(settings.genome, vec![Arc::new(genome)])
    }

    /// Fittest first, and without those that were rejected.
    fn of_run(run: &RunFolder) -> Result<Self, Error> {
        let (config, mut living) = run.population()?;
        let mut seen = BTreeSet::new();
        living.retain(|one| one.score.parts > 0 && seen.insert(one.id));
        living.sort_by(|a, b| b.score.fitness.total_cmp(&a.score.fitness));
        if living.is_empty() {
            return Err(Error::in_file(run.path(), "has no living creature to start from"));
        }
        Ok(Self::new(config.genome, living.iter().map(|one| one.genome.clone()).collect()))
    }

    /// The file, and its text.
    fn read(path: &Path) -> Result<(Self, String), Error> {
        let text = read_text_file(path, MAX_FILE_SIZE)?;
        let file: Self = serde_json::from_str(&text)
            .map_err(|error| Error::in_file(path, format!("is not a founders file: {error}")))?;
        if (file.format.as_str(), file.version) != (FORMAT, FORMAT_VERSION) {
            let cause = format!("is not version {FORMAT_VERSION} of the format \"{FORMAT}\"");
            return Err(Error::in_file(path, cause));
        }
        Ok((file, text))
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("genomes have a JSON form") + "\n"
    }

    /// The error says why its creatures cannot live under `config`.
    pub(super) fn check(&self, config: &Config) -> Result<(), String> {
        let (theirs, ours) = (self.settings.encoding(), config.genome.encoding());
        if theirs != ours {
            return Err(format!("is of the {theirs} encoding, but the run's is {ours}"));
        }
        let encoding = AnyEncoding::new(config).map_err(|error| error.to_string())?;
        for (index, genome) in self.genomes.iter().enumerate() {
            encoding.validate(genome).map_err(|error| format!("genome {index}: {error}"))?;
        }
        let first = self.genomes.first().ok_or("holds no genome")?;
        match encoding.grow(first) {
            Err(reason) if self.genomes.iter().all(|genome| encoding.grow(genome).is_err()) => {
                Err(format!("does not grow under the run's `[genome]` settings: {reason}"))
            }
            _ => Ok(()),
        }
    }
}

fn file_name(text: &str) -> String {
    format!("founders-{:08x}.json", crc32fast::hash(text.as_bytes()))
}

impl Founders {
    /// Takes a genome from each file in turn, so that every one has its share of a small
    /// population.
    pub(super) fn merge(files: &[FoundersFile], settings: &GenomeSettings) -> Self {
        let longest = files.iter().map(|file| file.genomes.len()).max().unwrap_or(0);
        let turn = |index| files.iter().filter_map(move |file| file.genomes.get(index).cloned());
        let merged = FoundersFile::new(settings.clone(), (0..longest).flat_map(turn).collect());
        let text = merged.to_json();
        let names = vec![file_name(&text)];
        Self { names, read: Some(Arc::new(FounderGenomes { genomes: merged.genomes, text })) }
    }

    /// Their file in `folder`, once they have been merged into one.
    pub(crate) fn file_in(&self, folder: &Path) -> Option<PathBuf> {
        let name = Path::new(self.names.first()?.as_str());
        Some(folder.join(name.file_name()?))
    }

    pub(crate) fn save(&self, folder: &Path) -> Result<(), Error> {
        match self.file_in(folder).zip(self.read.as_ref()) {
            Some((path, read)) => files::replace_text(&path, &read.text),
            None => Ok(()),
        }
    }

    /// Reads what [`Founders::save`] wrote.
    pub(crate) fn load(&mut self, folder: &Path) -> Result<(), Error> {
        let Some(path) = self.file_in(folder).filter(|_| self.read.is_none()) else {
            return Ok(());
        };
        let (file, text) = FoundersFile::read(&path)?;
        // A file that an editor has only laid out anew still holds the same founders.
        if self.names != [file_name(&text)] && self.names != [file_name(&file.to_json())] {
            return Err(Error::in_file(&path, "has been changed: its name is not its checksum"));
        }
        self.read = Some(Arc::new(FounderGenomes { genomes: file.genomes, text }));
        Ok(())
    }
}
