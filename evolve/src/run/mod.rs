//! A run and its folder.
//!
//! The checkpoint is the truth. It is only ever replaced whole, and every other file can be made
//! again from it; so whenever a run dies, resuming it ends with the files of an unbroken run.
//! A folder of an earlier format is converted in the same way, a whole file at a time.

mod folder;
mod pond;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use crate::error::Error;
use crate::evolution::Evolution;
use crate::population::StatsRow;
use crate::settings::Config;
use crate::store::checkpoint::{Checkpoint, State};
use crate::store::version::other_physics;
use crate::trial::Execution;
pub use folder::RunLength;
use folder::Taken;
pub use pond::PondRun;
use writer::{Update, Writer};

/// How many generations evolution may get ahead of the disk.
const WRITE_QUEUE: usize = 8;

/// Whichever kind of run a config's task asks for. Its functions are as those of a [`Run`].
#[allow(clippy::large_enum_variant, reason = "a process has few")]
pub enum AnyRun {
    /// Generations, under a fitness.
    Evolution(Run),
    /// An ecology.
    Pond(PondRun),
}

#[doc(hidden)]
impl AnyRun {
    pub fn create(folder: &Path, config: Config, force: bool) -> Result<Self, Error> {
        Self::of(Taken::create(folder, config, force)?)
    }

    pub fn create_under(parent: &Path, config: Config) -> Result<Self, Error> {
        Self::of(Taken::create_under(parent, config)?)
    }

    pub fn resume(folder: &Path, total: Option<RunLength>) -> Result<Self, Error> {
        Self::of(Taken::resume(folder, total)?)
    }

    fn of(Taken { folder, lock, checkpoint, has_new_total }: Taken) -> Result<Self, Error> {
        let Checkpoint { mut config, physics_version, state, logs } = checkpoint;
        match state {
            State::Evolution(state) => {
                if state.generations == 0 {
                    config.founders.load(&folder)?;
                }
                let writer = Writer::restore(folder.clone(), lock, config.clone(), &state, logs)?;
                if has_new_total {
                    writer.save_checkpoint(&state)?;
                }
                let evolution = Evolution::continuing(config, state)?;
                Ok(Self::Evolution(Run { folder, evolution, writer }))
            }
            State::Pond(pond) => {
                if !pond.has_begun() {
                    config.founders.load(&folder)?;
                }
                PondRun::restore(folder, lock, pond.under(config), physics_version, logs)
                    .map(Self::Pond)
            }
        }
    }

    pub fn folder(&self) -> &Path {
        match self {
            Self::Evolution(run) => run.folder(),
            Self::Pond(run) => run.folder(),
        }
    }

    pub fn config(&self) -> &Config {
        match self {
            Self::Evolution(run) => run.evolution.config(),
            Self::Pond(run) => run.pond().config(),
        }
    }

    /// Fails for a pond.
    pub fn evolution(self) -> Result<Run, Error> {
        self.config().check_has_generations()?;
        let Self::Evolution(run) = self else { unreachable!("only a pond's task gives a pond") };
        Ok(run)
    }
}

/// An evolution that holds the right to write its folder.
pub struct Run {
    folder: PathBuf,
    evolution: Evolution,
    writer: Writer,
}

impl Run {
    /// Starts a run in `folder`. With `force`, it replaces the files of a run that is there;
    /// no other file is ever touched.
    pub fn create(folder: &Path, config: Config, force: bool) -> Result<Self, Error> {
        config.check_has_generations()?;
        AnyRun::create(folder, config, force)?.evolution()
    }

    /// Starts a run in a new folder under `parent`, such as `walk-003`.
    pub fn create_under(parent: &Path, config: Config) -> Result<Self, Error> {
        config.check_has_generations()?;
        AnyRun::create_under(parent, config)?.evolution()
    }

    /// Takes up the run in `folder` from its checkpoint, to go on to `generations` in all, or else
    /// to the number in its config.toml. If the run cannot be resumed, nothing is changed.
    pub fn resume(folder: &Path, generations: Option<u32>) -> Result<Self, Error> {
        let taken = Taken::resume(folder, generations.map(RunLength::Generations))?;
        taken.checkpoint.config.check_has_generations()?;
        AnyRun::of(taken)?.evolution()
    }

    /// Where it is kept.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The rest of a sentence that warns of it, if another version of the physics scored its
    /// population. Its next generation then begins by scoring them again.
    pub fn physics_warning(&self) -> Option<String> {
        let state = self.evolution.state();
        let cause = other_physics(state.physics_version).filter(|_| state.generations > 0)?;
        Some(match self.evolution.is_finished() {
            true => format!("{cause}; its scores may differ"),
            false => format!("{cause}; its survivors are scored again, so `best` may fall"),
        })
    }

    /// How far it has come.
    pub fn evolution(&self) -> &Evolution {
        &self.evolution
    }

    /// Evolves until the last generation, or until `execution` stops it, and saves what was done.
    pub fn evolve(
        self,
        execution: &Execution,
        mut on_generation: impl FnMut(&StatsRow),
    ) -> Result<Evolution, Error> {
        self.evolution.config().check_function(execution)?;
        let Self { mut evolution, writer, .. } = self;
        std::thread::scope(|scope| {
            let (sender, updates) = mpsc::sync_channel(WRITE_QUEUE);
            let writing = scope.spawn(|| writer.follow(updates));
            while !evolution.is_finished() {
                let mut ancestry = Vec::new();
                let Some(row) = evolution.advance_logging(execution, &mut ancestry) else { break };
                on_generation(&row);
                let state = evolution.state().clone();
                if sender.send(Update { row, ancestry, state }).is_err() {
                    break;
                }
            }
            drop(sender);
            writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        Ok(evolution)
    }
}
