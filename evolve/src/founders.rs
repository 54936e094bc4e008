//! The earlier creatures that a run starts from.
//!
//! Users name creatures and runs. Those are read once, and their genomes become one file that is
//! named after its checksum. A run keeps a copy, and its config names only that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Encoding;
use sphyl_physics::read_text_file;

use crate::run::files;
use crate::search::{Parents, Recipe};
use crate::{AnyEncoding, Config, Creature, Error, Genome, GenomeSettings, RunFolder};

const FORMAT: &str = "sphyl-founders";
const FORMAT_VERSION: u32 = 1;
/// Enough for the largest population.
const MAX_FILE_SIZE: u64 = 2 << 30;

/// Finds the creature that a word stands for, or says why there is none.
pub type OpenCreature = fn(&Path) -> Result<Creature, String>;

/// The setting `founders`. With none, generation 0 is random.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Founders {
    /// What the user named; once those are read, the name of the one file that holds them all.
    pub(crate) names: Vec<String>,
    #[serde(skip)]
    stock: Option<Arc<Stock>>,
}

/// What a founders file holds.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stock {
    format: String,
    version: u32,
    /// What the genomes grow under.
    pub(crate) settings: GenomeSettings,
    /// The most wanted first.
    genomes: Vec<Arc<Genome>>,
}

pub(crate) fn is_founders_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let checksum = name.strip_prefix("founders-").and_then(|rest| rest.strip_suffix(".json"));
    checksum.is_some_and(|digits| digits.len() == 8 && u32::from_str_radix(digits, 16).is_ok())
}

impl Stock {
    fn new(settings: GenomeSettings, genomes: Vec<Arc<Genome>>) -> Self {
        Self { format: FORMAT.into(), version: FORMAT_VERSION, settings, genomes }
    }

    /// A run's last population, a founders file, or one creature.
    pub(crate) fn open(path: &Path, open_creature: Option<OpenCreature>) -> Result<Self, Error> {
        if path.is_dir() {
            return Self::of_run(&RunFolder::open(path)?);
        }
        if is_founders_file(path) {
            return Self::read(path);
        }
        let Creature { settings, genome, .. } = match open_creature {
            Some(open) => open(path).map_err(|cause| Error::at("founders", cause))?,
            None => Creature::open(path)?,
        };
        Ok(Self::new(settings.genome, vec![Arc::new(genome)]))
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

    fn read(path: &Path) -> Result<Self, Error> {
        let stock: Self = serde_json::from_str(&read_text_file(path, MAX_FILE_SIZE)?)
            .map_err(|error| Error::in_file(path, format!("is not a founders file: {error}")))?;
        if (stock.format.as_str(), stock.version) != (FORMAT, FORMAT_VERSION) {
            let cause = format!("is not version {FORMAT_VERSION} of the format \"{FORMAT}\"");
            return Err(Error::in_file(path, cause));
        }
        Ok(stock)
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("genomes have a JSON form") + "\n"
    }

    fn file_name(&self) -> String {
        format!("founders-{:08x}.json", crc32fast::hash(self.to_json().as_bytes()))
    }

    /// The error says why its creatures cannot live under `config`.
    pub(crate) fn check(&self, config: &Config) -> Result<(), String> {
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

impl Founders {
    /// Takes a genome from each stock in turn, so that every stock has its share of a small
    /// population.
    pub(crate) fn merge(stocks: &[Stock], settings: &GenomeSettings) -> Self {
        let longest = stocks.iter().map(|stock| stock.genomes.len()).max().unwrap_or(0);
        let turn = |index| stocks.iter().filter_map(move |stock| stock.genomes.get(index).cloned());
        let stock = Stock::new(settings.clone(), (0..longest).flat_map(turn).collect());
        Self { names: vec![stock.file_name()], stock: Some(Arc::new(stock)) }
    }

    /// Their genomes, the most wanted first. Only [`ConfigSources`](crate::ConfigSources) reads
    /// them; in settings from anywhere else there are none.
    pub fn genomes(&self) -> &[Arc<Genome>] {
        self.stock.as_ref().map_or(&[], |stock| &stock.genomes)
    }

    /// The setting alone, as a file has it.
    pub(crate) fn unread(&self) -> Self {
        Self { names: self.names.clone(), stock: None }
    }

    /// Fails if a run could not begin with these.
    pub(crate) fn check_are_read(&self) -> Result<(), Error> {
        if self.stock.is_some() || self.names.is_empty() {
            return Ok(());
        }
        Err(Error::at("founders", "have not been read; `ConfigSources::resolve` reads them"))
    }

    /// Their file in `folder`, once they have been merged into one.
    pub(crate) fn file_in(&self, folder: &Path) -> Option<PathBuf> {
        let name = Path::new(self.names.first()?.as_str());
        Some(folder.join(name.file_name()?))
    }

    pub(crate) fn save(&self, folder: &Path) -> Result<(), Error> {
        match self.file_in(folder).zip(self.stock.as_ref()) {
            Some((path, stock)) => files::replace_text(&path, &stock.to_json()),
            None => Ok(()),
        }
    }

    /// Reads what [`Founders::save`] wrote.
    pub(crate) fn load(&mut self, folder: &Path) -> Result<(), Error> {
        let Some(path) = self.file_in(folder).filter(|_| self.stock.is_none()) else {
            return Ok(());
        };
        let stock = Stock::read(&path)?;
        if self.names != [stock.file_name()] {
            return Err(Error::in_file(&path, "has been changed: its name is not its checksum"));
        }
        self.stock = Some(Arc::new(stock));
        Ok(())
    }

    /// Puts them in the places of generation 0's random creatures: each once as it is, and then
    /// mutants of them.
    pub(crate) fn settle(&self, recipes: &mut [Recipe], config: &Config) {
        let (genomes, mutations) = (self.genomes(), config.search.mutations.round().max(1.0));
        let vacant = recipes.iter_mut().filter(|recipe| matches!(recipe.parents, Parents::None));
        for (index, (recipe, genome)) in vacant.zip(genomes.iter().cycle()).enumerate() {
            recipe.parents = Parents::Founder(genome.clone());
            recipe.mutations = if index < genomes.len() { 0 } else { mutations as u32 };
        }
    }
}
