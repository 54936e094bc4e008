//! Keeps a run folder up to date from a thread of its own, so that evolution never waits on a disk.

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::checkpoint::{self, Logs};
use super::files::{self, Log};
use super::{ANCESTRY, BEST, CHECKPOINT, CONFIG, FILES, Lock, STATS, archive};
use crate::evolution::Progress;
use crate::{Config, Creature, Error, StatsRow};

/// The least time between checkpoints, and so about the most work that a crash can cost.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);
/// A checkpoint is followed by this many times as long as it took to write, if that is more.
const REST_PER_CHECKPOINT: u32 = 50;

/// What one generation adds to the folder.
pub(super) struct Update {
    pub(super) row: StatsRow,
    pub(super) ancestry: Vec<u8>,
    pub(super) progress: Progress,
}

pub(super) struct Writer {
    folder: PathBuf,
    lock: Lock,
    config: Config,
    stats: Log,
    ancestry: Log,
}

impl Writer {
    /// Puts every other file back as it was when a checkpoint was written.
    pub(super) fn restore(
        folder: PathBuf,
        lock: Lock,
        config: Config,
        progress: &Progress,
        mut logs: Logs,
    ) -> Result<Self, Error> {
        FILES.iter().try_for_each(|name| files::remove_draft(&folder.join(name)))?;
        files::replace_text(&folder.join(CONFIG), &config.to_toml())?;
        let stats = Log::restore(folder.join(STATS), logs.next_log()?)?;
        let ancestry = Log::restore(folder.join(ANCESTRY), logs.next_log()?)?;
        let writer = Self { folder, lock, config, stats, ancestry };
        writer.save_champion(progress)?;
        archive::save(&writer.folder, &writer.config, progress)?;
        Ok(writer)
    }

    fn save_champion(&self, progress: &Progress) -> Result<(), Error> {
        let path = self.folder.join(BEST);
        match &progress.champion {
            Some(best) => files::replace_text(&path, &Creature::of(best, &self.config).to_json()),
            None => files::remove(&path),
        }
    }

    pub(super) fn save_checkpoint(&self, progress: &Progress) -> Result<(), Error> {
        self.lock.check()?;
        let logs = [self.stats.contents()?, self.ancestry.contents()?];
        checkpoint::write(&self.folder.join(CHECKPOINT), &self.config, progress, logs)?;
        archive::save(&self.folder, &self.config, progress)
    }

    /// Writes each update, and a last checkpoint when they end.
    pub(super) fn follow(mut self, updates: Receiver<Update>) -> Result<(), Error> {
        let mut due = Instant::now();
        let mut unsaved = None;
        for Update { row, ancestry, progress } in updates {
            self.lock.check()?;
            // The row comes last: whoever sees it can rely on the other files.
            if progress.champion.as_ref().is_some_and(|best| best.crowned_in() == row.generation) {
                self.save_champion(&progress)?;
            }
            self.ancestry.append(&ancestry)?;
            self.stats.append(row.csv_line().as_bytes())?;

            let now = Instant::now();
            unsaved = Some(progress);
            if let Some(progress) = unsaved.take_if(|_| now >= due) {
                self.save_checkpoint(&progress)?;
                due = now + CHECKPOINT_INTERVAL.max(now.elapsed() * REST_PER_CHECKPOINT);
            }
        }
        if let Some(progress) = unsaved {
            self.save_checkpoint(&progress)?;
        }
        self.stats.sync()?;
        self.ancestry.sync()
    }
}
