//! Studies: conditions times seeds, kept in one folder. docs/studies.md describes them for users.
//!
//! A [`Design`] says what to run, and a [`Study`] is the folder that designs add to. Each [`Slot`]
//! of it is an ordinary run folder, which any process on any machine may take up.

mod compare;
mod curves;
mod design;
mod forecast;
mod outcome;
mod results;
pub mod statistics;
mod sweep;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sphyl_physics::{PHYSICS_VERSION, read_text_file};

use crate::run::{CHECKPOINT, Lock, files, make_folder};
use crate::{Config, Error};
pub use compare::{Comparison, Group, Pair, Question};
pub use curves::CurvePoint;
pub use design::{Design, Factor, Level, parse_seeds};
pub use forecast::{Forecast, planned_births};
pub use outcome::{Audited, Outcome, State};
pub use results::{AUDITED, Results};
pub use sweep::{Event, Sweep};

const MANIFEST: &str = "study.json";
const RUNS: &str = "runs";
const FORMAT: &str = "sphyl-study";
const FORMAT_VERSION: u32 = 1;
const MAX_MANIFEST_SIZE: u64 = 256 << 20;
const MAX_RUNS: usize = 100_000;
const MAX_CONDITIONS: usize = 10_000;

/// One combination of levels, and the seeds that it is run with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Condition {
    /// One for each of the study's keys.
    pub levels: Vec<Level>,
    /// The name of the folder that holds its runs.
    folder: String,
    /// A run for each.
    pub seeds: BTreeSet<u64>,
    /// The settings of its runs, but for the seed.
    pub settings: Config,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    format: String,
    version: u32,
    physics_version: u32,
    keys: Vec<String>,
    /// Only ever added to, so that a queued job's numbers stay true.
    conditions: Vec<Condition>,
}

impl Manifest {
    fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        let Header { format, version } =
            serde_json::from_str(text).map_err(|error| format!("is not a study: {error}"))?;
        if format != FORMAT {
            return Err(format!("is not a study: it lacks \"format\": \"{FORMAT}\""));
        }
        if version != FORMAT_VERSION {
            return Err(crate::run::version::other_format(version.into(), FORMAT_VERSION));
        }
        let manifest: Self = serde_json::from_str(text).map_err(|error| error.to_string())?;
        manifest.check().map(|()| manifest)
    }

    fn check(&self) -> Result<(), String> {
        check_size(self.conditions.len(), self.conditions.iter().map(|one| one.seeds.len()).sum())?;
        let mut folders = BTreeSet::new();
        for (index, condition) in self.conditions.iter().enumerate() {
            let fault = |cause: &str| Err(format!("conditions[{index}]: {cause}"));
            if condition.levels.len() != self.keys.len() {
                return fault("there must be one level for each key");
            }
            if !design::is_safe_name(&condition.folder) || !folders.insert(&condition.folder) {
                return fault("`folder` must be a plain name that no other condition has");
            }
            if let Err(error) = condition.settings.check() {
                return fault(&error.to_string());
            }
        }
        Ok(())
    }
}

fn check_size(conditions: usize, runs: usize) -> Result<(), String> {
    if conditions > MAX_CONDITIONS || runs > MAX_RUNS {
        let limits = format!("{MAX_CONDITIONS} conditions and {MAX_RUNS} runs");
        return Err(format!("{conditions} conditions and {runs} runs; a study may have {limits}"));
    }
    Ok(())
}

/// One run of a study. Slots sort by seed first, so that a study in progress is balanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// Its seed.
    pub seed: u64,
    /// Its place in [`Study::conditions`].
    pub condition: usize,
}

/// A study folder, as it was when it was opened.
#[derive(Clone, Debug)]
pub struct Study {
    folder: PathBuf,
    manifest: Manifest,
}

impl Study {
    /// Whether the folder holds a study.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(MANIFEST).symlink_metadata().is_ok()
    }

    /// Reads and checks a study's description.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        fs::metadata(folder).map_err(Error::reading(folder))?;
        if !Self::is_in(folder) {
            let cause = format!("is not a study: it has no {MANIFEST}; `sphyl sweep` makes one");
            return Err(Error::in_file(folder, cause));
        }
        let path = folder.join(MANIFEST);
        let manifest = Manifest::parse(&read_text_file(&path, MAX_MANIFEST_SIZE)?);
        let manifest = manifest.map_err(|cause| Error::in_file(&path, cause))?;
        Ok(Self { folder: folder.to_owned(), manifest })
    }

    /// The study as it would be with `design` added, and the design's runs. Nothing is written.
    pub fn plan(folder: &Path, design: &Design) -> Result<(Self, Vec<Slot>), Error> {
        let mut study = if Self::is_in(folder) {
            Self::open(folder)?
        } else {
            refuse_other_work(folder)?;
            let manifest = Manifest {
                format: FORMAT.into(),
                version: FORMAT_VERSION,
                physics_version: PHYSICS_VERSION,
                keys: design.factors.iter().map(|factor| factor.key.clone()).collect(),
                conditions: Vec::new(),
            };
            Self { folder: folder.to_owned(), manifest }
        };
        study.check_physics()?;
        let slots = design.add_to(&mut study)?;
        study.manifest.check().map_err(|cause| Error::in_file(folder, cause))?;
        Ok((study, slots))
    }

    /// Makes or extends the study in `folder`, and gives the design's runs.
    pub fn extend(folder: &Path, design: &Design) -> Result<(Self, Vec<Slot>), Error> {
        // A design that is refused leaves nothing behind.
        Self::plan(folder, design)?;
        make_folder(folder)?;
        let _lock = Lock::wait_for(folder)?;
        let (study, slots) = Self::plan(folder, design)?;
        study.conditions().iter().try_for_each(|one| one.settings.founders.save(folder))?;
        let text = serde_json::to_string_pretty(&study.manifest).expect("it has a JSON form");
        files::replace_text(&folder.join(MANIFEST), &(text + "\n"))?;
        Ok((study, slots))
    }

    /// Fails if runs made now would not be comparable with those that it has.
    pub fn check_physics(&self) -> Result<(), Error> {
        match self.manifest.physics_version {
            PHYSICS_VERSION => Ok(()),
            version => Err(Error::in_file(
                &self.folder,
                format!("was begun with physics version {version}, and this is {PHYSICS_VERSION}"),
            )),
        }
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What is varied: settings, `preset`, or `condition` for named conditions.
    pub fn keys(&self) -> &[String] {
        &self.manifest.keys
    }

    /// In the order in which they were added.
    pub fn conditions(&self) -> &[Condition] {
        &self.manifest.conditions
    }

    /// All its runs, by condition and then by seed.
    pub fn slots(&self) -> Vec<Slot> {
        let conditions = self.conditions().iter().enumerate();
        conditions
            .flat_map(|(condition, one)| {
                one.seeds.iter().map(move |&seed| Slot { seed, condition })
            })
            .collect()
    }

    /// A run's settings, with any founders read from the study's own copy.
    pub fn config(&self, slot: Slot) -> Result<Config, Error> {
        let mut settings = self.conditions()[slot.condition].settings.clone();
        settings.founders.load(&self.folder)?;
        Ok(Config { seed: slot.seed, ..settings })
    }

    /// A run's folder, within the study's.
    pub fn run_name(&self, slot: Slot) -> String {
        format!("{RUNS}/{}/seed-{}", self.conditions()[slot.condition].folder, slot.seed)
    }

    /// A run's folder.
    pub fn run_folder(&self, slot: Slot) -> PathBuf {
        self.folder.join(self.run_name(slot))
    }

    /// A condition in words, such as `task=swim, population=100`.
    pub fn describe(&self, condition: usize) -> String {
        let levels = self.keys().iter().zip(&self.conditions()[condition].levels);
        let words: Vec<_> = levels.map(|(key, level)| format!("{key}={}", level.label)).collect();
        if words.is_empty() { "all runs".into() } else { words.join(", ") }
    }
}

/// A study must not be begun on top of a run, or of files that it would replace.
fn refuse_other_work(folder: &Path) -> Result<(), Error> {
    let names = [CHECKPOINT, results::TABLE, RUNS];
    // Another sweep may have begun the study since we looked.
    match names.iter().find(|name| folder.join(name).exists() && !Study::is_in(folder)) {
        Some(name) => Err(Error::in_file(
            folder,
            format!("holds {name} but no {MANIFEST}, so it is not a study; choose another folder"),
        )),
        None => Ok(()),
    }
}
