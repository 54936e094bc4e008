//! Keeps a run folder up to date from a thread of its own, so that evolution never waits on a disk.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use crate::error::Error;
use crate::evolution::EvolutionState;
use crate::population::{Creature, LineageEntry, StatsRow};
use crate::settings::Config;
use crate::store::checkpoint::{self, Logs};
use crate::store::files::{self, Log};
use crate::store::run_folder::{ANCESTRY, BEST, CHECKPOINT, CONFIG, FILES, STATS};
use crate::store::{Lock, ancestry, archive, gallery, stats};

/// The least time between checkpoints, and so about the most work that a crash can cost.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);
/// A checkpoint is followed by this many times as long as it took to write, if that is more.
const REST_PER_CHECKPOINT: u32 = 50;

/// When the next is due, as one that was begun at this time ends.
pub(super) fn next_checkpoint(begun: Instant) -> Instant {
    begun + CHECKPOINT_INTERVAL.max(begun.elapsed() * REST_PER_CHECKPOINT)
}

/// Starts config.toml and stats.csv again from a checkpoint, and clears what a crash left.
pub(super) fn restore_stats(folder: &Path, config: &Config, logs: &mut Logs) -> Result<Log, Error> {
    let mut drafted = FILES.iter().chain(&[gallery::TABLE]);
    drafted.try_for_each(|name| files::remove_draft(&folder.join(name)))?;
    files::replace_text(&folder.join(CONFIG), &config.to_toml())?;
    Log::restore(folder.join(STATS), logs.next_log()?)
}

/// What one generation adds to the folder.
pub(super) struct Update {
    pub(super) row: StatsRow,
    pub(super) ancestry: Vec<LineageEntry>,
    pub(super) state: EvolutionState,
}

pub(super) struct Writer {
    folder: PathBuf,
    lock: Lock,
    config: Config,
    stats: Log,
    /// Those that stats.csv has.
    columns: Vec<String>,
    ancestry: Log,
}

impl Writer {
    /// Puts every other file back as it was when a checkpoint was written.
    pub(super) fn restore(
        folder: PathBuf,
        lock: Lock,
        config: Config,
        state: &EvolutionState,
        mut logs: Logs,
    ) -> Result<Self, Error> {
        let stats = restore_stats(&folder, &config, &mut logs)?;
        let columns = stats::columns_of(&stats)?;
        let ancestry = ancestry::restore(folder.join(ANCESTRY), logs.next_log()?)?;
        let writer = Self { folder, lock, config, stats, columns, ancestry };
        writer.save_champion(state)?;
        writer.save_elites(state)?;
        Ok(writer)
    }

    fn save_champion(&self, state: &EvolutionState) -> Result<(), Error> {
        let path = self.folder.join(BEST);
        match &state.champion {
            Some(best) => files::replace_text(&path, &Creature::of(best, &self.config).to_json()),
            None => files::remove(&path),
        }
    }

    pub(super) fn save_checkpoint(&self, state: &EvolutionState) -> Result<(), Error> {
        self.lock.check()?;
        let (stats, ancestry) = (self.stats.contents()?, self.ancestry.contents()?);
        let path = self.folder.join(CHECKPOINT);
        checkpoint::write(&path, &self.config, (state.physics_version, state), stats, ancestry)?;
        self.save_elites(state)
    }

    fn save_elites(&self, state: &EvolutionState) -> Result<(), Error> {
        archive::save(&self.folder, &self.config, state)?;
        gallery::save(&self.folder, &state.gallery(&self.config))
    }

    /// Writes each update, and a last checkpoint when they end.
    pub(super) fn follow(mut self, updates: Receiver<Update>) -> Result<(), Error> {
        let mut due = Instant::now();
        let mut unsaved = None;
        for Update { row, ancestry, state } in updates {
            self.lock.check()?;
            // The row comes last: whoever sees it can rely on the other files.
            if state.champion.as_ref().is_some_and(|best| best.champion_since() == row.generation) {
                self.save_champion(&state)?;
            }
            self.ancestry
                .append(&ancestry.into_iter().map(ancestry::encode).collect::<Vec<_>>().concat())?;
            self.stats.append(row.csv_line(&self.columns).as_bytes())?;

            let now = Instant::now();
            unsaved = Some(state);
            if let Some(state) = unsaved.take_if(|_| now >= due) {
                self.save_checkpoint(&state)?;
                due = next_checkpoint(now);
            }
        }
        if let Some(state) = unsaved {
            self.save_checkpoint(&state)?;
        }
        self.stats.sync()?;
        self.ancestry.sync()
    }
}
