//! A run and its folder.
//!
//! The checkpoint is the truth. It is only ever replaced whole, and every other file can be made
//! again from it; so whenever a run dies, resuming it ends with the files of an unbroken run.
//! A folder of an earlier format is converted in the same way, a whole file at a time.

mod writer;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use crate::error::Error;
use crate::evolution::{Evolution, EvolutionState};
use crate::experiment::Override;
use crate::population::StatsRow;
use crate::settings::Config;
use crate::store::checkpoint::{self, Checkpoint};
use crate::store::files::{self, holds, make_folder};
use crate::store::run_folder::{CHECKPOINT, CONFIG, FILES};
use crate::store::version::other_physics;
use crate::store::{Lock, RunFolder, ancestry, archive, gallery, is_founders_file, study};
use crate::trial::Execution;
use writer::{Update, Writer};

/// How many generations evolution may get ahead of the disk.
const WRITE_QUEUE: usize = 8;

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
        let table = EvolutionState::new(&config).species.archive(&config).map(|_| archive::TABLE);
        let gallery = gallery::NAMES.into_iter().filter(|_| config.search.has_niches());
        let names = || table.into_iter().chain(gallery.clone()).chain(FILES);
        let refuse_a_run = || match names().rfind(|name| !force && holds(folder, name)) {
            Some(name) => {
                let choices = "`sphyl resume` continues a run, and --force replaces one";
                Err(Error::in_file(folder, format!("already holds {name}; {choices}")))
            }
            None => Ok(()),
        };
        config.check()?;
        config.founders.check_are_read()?;
        if study::is_in(folder) {
            return Err(Error::in_file(folder, "is a study; a run needs a folder of its own"));
        }
        refuse_a_run()?;
        make_folder(folder)?;
        let lock = Lock::take(folder)?;
        refuse_a_run()?;
        let old = Config::from_file(&folder.join(CONFIG)).ok();
        let had_gallery = old.as_ref().is_some_and(|old| old.search.has_niches());
        let old_founders =
            old.and_then(|old| old.founders.file_in(folder)).filter(|path| is_founders_file(path));
        if force {
            archive::remove(folder)?;
        }
        if had_gallery {
            gallery::remove(folder)?;
        }
        config.founders.save(folder)?;
        // The config is replaced rather than removed: it may be the only copy of these settings.
        FILES[..4].iter().try_for_each(|name| files::remove(&folder.join(name)))?;
        files::replace_text(&folder.join(CONFIG), &config.to_toml())?;
        if let Some(path) =
            old_founders.filter(|old| Some(old) != config.founders.file_in(folder).as_ref())
        {
            files::remove(&path)?;
        }
        write_first_checkpoint(folder, &config)?;
        Self::continue_from(folder, lock, Checkpoint::read(&folder.join(CHECKPOINT))?)
    }

    /// Starts a run in a new folder under `parent`, such as `walk-003`.
    pub fn create_under(parent: &Path, config: Config) -> Result<Self, Error> {
        config.check()?;
        make_folder(parent)?;
        let mut number = 0;
        loop {
            number += 1;
            let folder = parent.join(format!("{}-{number:03}", config.task));
            match fs::create_dir(&folder) {
                Ok(()) => return Self::create(&folder, config, false),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(Error::Write { path: folder, cause }),
            }
        }
    }

    /// Takes up the run in `folder` from its checkpoint, to go on to `generations` in all, or else
    /// to the number in its config.toml. If the run cannot be resumed, nothing is changed.
    pub fn resume(folder: &Path, generations: Option<u32>) -> Result<Self, Error> {
        let reader = RunFolder::open(folder)?;
        let path = folder.join(CHECKPOINT);
        let has_not_begun = || !holds(folder, CHECKPOINT) && died_before_first_checkpoint(&reader);
        if !has_not_begun() && !holds(folder, CHECKPOINT) {
            return Err(Error::in_file(&path, "is missing, so there is no run to resume"));
        }
        let lock = Lock::take(folder)?;
        if has_not_begun() {
            write_first_checkpoint(folder, &reader.config()?)?;
        }

        let mut checkpoint = Checkpoint::read(&path)?;
        let saved_goal = checkpoint.config.generations;
        checkpoint.config = settings_to_resume(folder, &checkpoint, generations)?;
        let new_goal = checkpoint.config.generations != saved_goal;
        let run = Self::continue_from(folder, lock, checkpoint)?;
        if new_goal {
            run.writer.save_checkpoint(run.evolution.state())?;
        }
        Ok(run)
    }

    fn continue_from(folder: &Path, lock: Lock, checkpoint: Checkpoint) -> Result<Self, Error> {
        let Checkpoint { mut config, state, logs, .. } = checkpoint;
        if state.generations == 0 {
            config.founders.load(folder)?;
        }
        let writer = Writer::restore(folder.to_owned(), lock, config.clone(), &state, logs)?;
        let evolution = Evolution::continuing(config, state)?;
        Ok(Self { folder: folder.to_owned(), evolution, writer })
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

fn write_first_checkpoint(folder: &Path, config: &Config) -> Result<(), Error> {
    let header = StatsRow::csv_header();
    let ancestry = ancestry::header();
    let logs = [header.as_bytes(), &ancestry].map(checkpoint::whole);
    checkpoint::write(&folder.join(CHECKPOINT), config, &EvolutionState::new(config), logs)
}

/// Whether the folder holds nothing of a run but a config.toml that we wrote.
fn died_before_first_checkpoint(reader: &RunFolder) -> bool {
    let folder = reader.path();
    // An earlier release wrote the same lines, but for the settings that it lacked.
    let is_ours = |config: Config| {
        let (found, ours) =
            (fs::read_to_string(folder.join(CONFIG)).unwrap_or_default(), config.to_toml());
        let mut ours = ours.lines();
        found.starts_with("version = ")
            && found.contains("\n[genome]\n")
            && found.lines().all(|line| ours.any(|our| our == line))
    };
    FILES[..4].iter().all(|name| !holds(folder, name)) && reader.config().is_ok_and(is_ours)
}

/// The checkpoint's settings, with the wanted number of generations. Other changes to config.toml
/// are refused: they could neither be honoured nor be overwritten in silence.
fn settings_to_resume(
    folder: &Path,
    checkpoint: &Checkpoint,
    generations: Option<u32>,
) -> Result<Config, Error> {
    let (saved, path) = (&checkpoint.config, folder.join(CONFIG));
    let mut config = saved.clone();
    if path.exists() {
        // What the file leaves out, as one that was cut short does, stays as it was.
        config = saved.with_file(&path).map_err(|error| match error {
            Error::BadInput { place, cause } => Error::at(
                place,
                format!("{cause}\nMend that or delete the file, and it will resume"),
            ),
            other => other,
        })?;
        let mut pairs = saved.entries().into_iter().zip(config.entries());
        if let Some(((key, was), (_, is))) = pairs.find(|(a, b)| a != b && a.0 != "generations") {
            let remedy = "undo that or delete the file, and it will resume";
            let cause = format!("`{key}` is {is}, but the run was made with {was}; {remedy}");
            return Err(Error::in_file(&path, cause));
        }
    }
    if let Some(total) = generations {
        config =
            config.with(&[Override::new("--generations", "generations", &total.to_string())])?;
    }
    let (goal, done) = (config.generations, checkpoint.state.generations);
    if goal < done {
        let cause = format!("already has {done} generations, so the total cannot be {goal}");
        return Err(Error::in_file(folder, cause));
    }
    Ok(config)
}
