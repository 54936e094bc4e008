//! A pond that keeps a folder up to date.

use std::path::{Path, PathBuf};
use std::time::Instant;

use sphyl_physics::PHYSICS_VERSION;

use super::writer::{next_checkpoint, restore_stats};
use crate::error::Error;
use crate::pond::{Census, Pond};
use crate::store::checkpoint::{self, Logs, whole};
use crate::store::files::{self, Log};
use crate::store::run_folder::{BEST, CHECKPOINT};
use crate::store::{Lock, stats};
use crate::trial::Execution;

/// A pond that holds the right to write its folder.
pub struct PondRun {
    folder: PathBuf,
    lock: Lock,
    pond: Pond,
    /// Under which it came to its checkpoint.
    physics_version: u32,
    stats: Log,
    /// Those that stats.csv has.
    columns: Vec<String>,
}

#[doc(hidden)]
impl PondRun {
    pub(super) fn restore(
        folder: PathBuf,
        lock: Lock,
        pond: Pond,
        physics_version: u32,
        mut logs: Logs,
    ) -> Result<Self, Error> {
        let stats = restore_stats(&folder, pond.config(), &mut logs)?;
        let columns = stats::columns_of(&stats)?;
        Ok(Self { folder, lock, pond, physics_version, stats, columns })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn pond(&self) -> &Pond {
        &self.pond
    }

    /// The rest of a sentence that warns of it, if it goes on under another version of the physics.
    pub fn physics_warning(&self) -> Option<String> {
        let found = self.physics_version;
        (found != PHYSICS_VERSION && self.pond.has_begun()).then(|| {
            format!("was run under physics version {found}, and goes on under {PHYSICS_VERSION}")
        })
    }

    /// Goes on until it is finished, or until `execution` stops it, and saves what was done.
    pub fn live(
        mut self,
        execution: &Execution,
        mut on_census: impl FnMut(&Census),
    ) -> Result<Pond, Error> {
        let mut due = Instant::now();
        while !self.pond.is_finished() && !execution.stopped() {
            if let Some(census) = self.pond.advance(execution) {
                if census.time == 0.0 && census.population == 0 {
                    let cause =
                        "no founder grows a body that can move; look at the `[genome]` settings";
                    return Err(Error::in_file(&self.folder, cause));
                }
                self.add_row(&census)?;
                on_census(&census);
            }
            let now = Instant::now();
            if now >= due {
                self.save(execution)?;
                due = next_checkpoint(now);
            }
        }
        self.save(execution)?;
        // This row is not in the checkpoint, so a pond that is taken further equals a longer one.
        if self.pond.is_finished() && !self.pond.has_reported() {
            self.add_row(&self.pond.census())?;
        }
        self.stats.sync()?;
        Ok(self.pond)
    }

    fn add_row(&mut self, census: &Census) -> Result<(), Error> {
        self.lock.check()?;
        self.stats.append(census.csv_line(&self.columns).as_bytes())
    }

    fn save(&self, execution: &Execution) -> Result<(), Error> {
        self.lock.check()?;
        let (path, state) = (self.folder.join(CHECKPOINT), (PHYSICS_VERSION, &self.pond.saved()));
        checkpoint::write(&path, self.pond.config(), state, self.stats.contents()?, whole(&[]))?;
        let Some(mut champion) = self.pond.champion() else { return Ok(()) };
        // It has lived, so it grows.
        let _ = champion.score_under(&execution.unstoppable());
        files::replace_text(&self.folder.join(BEST), &champion.to_json())
    }
}
