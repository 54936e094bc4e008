//! Taking a folder for a run of either kind: a new one, or one to resume.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use sphyl_physics::PHYSICS_VERSION;

use crate::error::Error;
use crate::evolution::EvolutionState;
use crate::experiment::Override;
use crate::pond::{Census, SavedPond, TURN};
use crate::population::StatsRow;
use crate::settings::{Config, Task};
use crate::store::checkpoint::{self, Checkpoint, State, whole};
use crate::store::files::{self, holds, make_folder};
use crate::store::run_folder::{CHECKPOINT, CONFIG, FILES};
use crate::store::{Lock, RunFolder, ancestry, archive, gallery, is_founders_file, study};

/// How far a run is to go in all.
#[derive(Clone, Copy, Debug)]
pub enum RunLength {
    /// Of an evolution.
    Generations(u32),
    /// Of a pond.
    Seconds(f64),
}

/// A folder that is locked, and its checkpoint with the settings to go on under.
pub(super) struct Taken {
    pub(super) folder: PathBuf,
    pub(super) lock: Lock,
    pub(super) checkpoint: Checkpoint,
    /// Whether those have another total than the file's.
    pub(super) has_new_total: bool,
}

impl Taken {
    /// As [`Run::create`](super::Run::create).
    pub(super) fn create(folder: &Path, config: Config, force: bool) -> Result<Self, Error> {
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
        let checkpoint = Checkpoint::read(&folder.join(CHECKPOINT))?;
        Ok(Self { folder: folder.to_owned(), lock, checkpoint, has_new_total: false })
    }

    /// As [`Run::create_under`](super::Run::create_under).
    pub(super) fn create_under(parent: &Path, config: Config) -> Result<Self, Error> {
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

    /// As [`Run::resume`](super::Run::resume).
    pub(super) fn resume(folder: &Path, total: Option<RunLength>) -> Result<Self, Error> {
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
        let config = settings_to_resume(folder, &checkpoint, total)?;
        let has_new_total = config != std::mem::replace(&mut checkpoint.config, config.clone());
        Ok(Self { folder: folder.to_owned(), lock, checkpoint, has_new_total })
    }
}

fn write_first_checkpoint(folder: &Path, config: &Config) -> Result<(), Error> {
    let path = folder.join(CHECKPOINT);
    if config.task == Task::Pond {
        let (state, header) = ((PHYSICS_VERSION, &SavedPond::default()), Census::csv_header());
        return checkpoint::write(&path, config, state, whole(header.as_bytes()), whole(&[]));
    }
    let (state, header) = ((PHYSICS_VERSION, &EvolutionState::new(config)), StatsRow::csv_header());
    checkpoint::write(&path, config, state, whole(header.as_bytes()), whole(&ancestry::header()))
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

/// The checkpoint's settings, with the wanted total. Other changes to config.toml are refused:
/// they could neither be honoured nor be overwritten in silence.
fn settings_to_resume(
    folder: &Path,
    checkpoint: &Checkpoint,
    total: Option<RunLength>,
) -> Result<Config, Error> {
    let (saved, path) = (&checkpoint.config, folder.join(CONFIG));
    let (own_key, done) = match &checkpoint.state {
        State::Evolution(state) => ("generations", state.generations.into()),
        State::Pond(pond) => ("pond.duration", pond.time()),
    };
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
        if let Some(((key, was), (_, is))) = pairs.find(|(a, b)| a != b && a.0 != own_key) {
            let remedy = "undo that or delete the file, and it will resume";
            let cause = format!("`{key}` is {is}, but the run was made with {was}; {remedy}");
            return Err(Error::in_file(&path, cause));
        }
    }
    let is_pond = saved.task == Task::Pond;
    let change = match total {
        None => None,
        Some(RunLength::Generations(total)) if !is_pond => {
            Some(("--generations", total.to_string()))
        }
        Some(RunLength::Seconds(total)) if is_pond => Some(("--duration", total.to_string())),
        Some(_) if is_pond => {
            return Err(Error::in_file(
                folder,
                "is a pond, which has no generations; give --duration",
            ));
        }
        Some(_) => return Err(Error::in_file(folder, "is not a pond; give --generations")),
    };
    if let Some((flag, total)) = change {
        config = config.with(&[Override::new(flag, own_key, &total)])?;
    }
    // A pond ends with a whole turn.
    let (total, unit) = match is_pond {
        true => ((config.pond.duration / TURN).ceil() * TURN, "seconds"),
        false => (config.generations.into(), "generations"),
    };
    if total < done {
        let cause = format!("already has {done} {unit}, so the total cannot be {total}");
        return Err(Error::in_file(folder, cause));
    }
    Ok(config)
}
