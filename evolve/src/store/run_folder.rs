//! Reads a run folder, whether its run is finished, broken off or still going.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use sphyl_physics::read_text_file;

use super::checkpoint::{Checkpoint, State};
use super::files::holds;
use super::{Lock, ancestry, archive, gallery, study};
use crate::error::Error;
use crate::pond::Pond;
use crate::population::{Ancestry, Archive, Creature, Individual, StatsTable};
use crate::settings::{Config, Task};
use crate::trial::Kind;

pub(crate) const CONFIG: &str = "config.toml";
pub(crate) const STATS: &str = "stats.csv";
pub(crate) const BEST: &str = "best.json";
pub(crate) const ANCESTRY: &str = "ancestry.bin";
pub(crate) const CHECKPOINT: &str = "checkpoint.bin";
/// In the order of their removal: if that is cut short, what is left can be resumed.
pub(crate) const FILES: [&str; 5] = [BEST, STATS, ANCESTRY, CHECKPOINT, CONFIG];

/// Enough for the most generations that a run may have.
const MAX_STATS_SIZE: u64 = 2 << 30;
/// Enough for the most cells that a map may have.
const MAX_ARCHIVE_SIZE: u64 = 64 << 20;

/// A run folder, for reading. It takes no lock and writes nothing. Each method reads its own file
/// as that is now, so damage to one file leaves the others within reach.
#[derive(Clone, Debug)]
pub struct RunFolder(PathBuf);

impl RunFolder {
    /// Fails unless the folder holds at least one of a run's files.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if !fs::metadata(path).map_err(Error::reading(path))?.is_dir() {
            return Err(Error::in_file(path, "is a file, not a run folder"));
        }
        if study::is_in(path) {
            return Err(Error::in_file(path, "is a study; name one of the runs under its runs/"));
        } else if !FILES.iter().any(|name| holds(path, name)) {
            return Err(Error::in_file(path, format!("is not a run folder: it has no {CONFIG}")));
        }
        Ok(Self(path.to_owned()))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Whether a process is writing it now.
    pub fn is_running(&self) -> bool {
        Lock::is_held(&self.0)
    }

    /// Its settings.
    pub fn config(&self) -> Result<Config, Error> {
        Config::from_file(&self.0.join(CONFIG))
    }

    /// Its champion so far.
    pub fn champion(&self) -> Result<Creature, Error> {
        let path = self.0.join(BEST);
        if !path.is_file() {
            return Err(Error::in_file(&self.0, format!("has no champion yet: {BEST} is missing")));
        }
        Creature::open(&path)
    }

    /// A row for each generation that is complete.
    pub fn stats(&self) -> Result<StatsTable, Error> {
        let path = self.0.join(STATS);
        let text = read_text_file(&path, MAX_STATS_SIZE)?;
        StatsTable::parse(&text).map_err(|cause| Error::in_file(&path, cause))
    }

    /// The settings and the living, as of its last checkpoint.
    pub fn population(&self) -> Result<(Config, Vec<Arc<Individual>>), Error> {
        let Checkpoint { config, state, .. } = Checkpoint::read(&self.0.join(CHECKPOINT))?;
        Ok(match state {
            State::Evolution(state) => (config, state.species.population()),
            State::Pond(pond) => (config, pond.population()),
        })
    }

    /// Whether its settings can be read, and are a pond's.
    #[doc(hidden)]
    pub fn is_pond(&self) -> bool {
        self.config().is_ok_and(|config| config.task == Task::Pond)
    }

    /// When its checkpoint was written.
    #[doc(hidden)]
    pub fn checkpoint_time(&self) -> Option<SystemTime> {
        fs::metadata(self.0.join(CHECKPOINT)).and_then(|file| file.modified()).ok()
    }

    /// Its pond as of its last checkpoint. If that is later than `latest` seconds, the pond as it
    /// began, from which it would come to every time again. Its founders may be still to come.
    #[doc(hidden)]
    pub fn pond(&self, latest: f64) -> Result<Pond, Error> {
        let Checkpoint { mut config, state, .. } = Checkpoint::read(&self.0.join(CHECKPOINT))?;
        match state {
            State::Evolution(_) => Err(Error::in_file(&self.0, "is not a pond")),
            State::Pond(pond) if pond.has_begun() && pond.time() <= latest => Ok(pond),
            State::Pond(_) => config.founders.load(&self.0).and_then(|()| Pond::new(config)),
        }
    }

    /// Its map of elites as of its last checkpoint, if its search keeps one.
    pub fn archive(&self) -> Result<Option<Archive>, Error> {
        if !holds(&self.0, archive::TABLE) {
            return Ok(None);
        }
        let path = self.0.join(archive::TABLE);
        let text = read_text_file(&path, MAX_ARCHIVE_SIZE)?;
        Archive::parse(&text).map(Some).map_err(|cause| Error::in_file(&path, cause))
    }

    /// The file of the best of each kind as of its last checkpoint, fittest first. There are none
    /// unless its search keeps niches.
    pub fn gallery(&self) -> Result<Vec<(Kind, PathBuf)>, Error> {
        let has_niches = || self.config().is_ok_and(|config| config.search.has_niches());
        if !holds(&self.0, gallery::TABLE) || !has_niches() {
            return Ok(Vec::new());
        }
        let path = self.0.join(gallery::TABLE);
        let kinds = gallery::parse(&read_text_file(&path, MAX_ARCHIVE_SIZE)?);
        let kinds = kinds.map_err(|cause| Error::in_file(&path, cause))?;
        Ok(kinds.into_iter().map(|kind| (kind, self.0.join(gallery::file_of(kind)))).collect())
    }

    /// Where the picture of its gallery belongs.
    #[doc(hidden)]
    pub fn gallery_picture(&self) -> PathBuf {
        self.0.join(gallery::PICTURE)
    }

    /// Its champions and their ancestors. [`Creature::of`] makes a creature of any of them.
    pub fn ancestry(&self) -> Result<Ancestry, Error> {
        let path = self.0.join(ANCESTRY);
        if !path.exists() && self.is_pond() {
            return Ok(Ancestry::default());
        }
        let file = File::open(&path).map_err(Error::reading(&path))?;
        ancestry::read(BufReader::new(file)).map_err(|cause| Error::in_file(&path, cause))
    }
}
