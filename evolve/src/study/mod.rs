//! Studies: conditions times seeds, kept in one folder. docs/studies.md describes them for users.
//!
//! A [`Design`] says what to run, and a [`Study`] is the folder that designs add to. Each [`Slot`]
//! of it is an ordinary run folder, which any process on any machine may take up.

mod compare;
mod curves;
mod design;
mod forecast;
mod head_to_head;
mod outcome;
mod results;
pub mod statistics;
mod sweep;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use sphyl_physics::PHYSICS_VERSION;

use crate::error::Error;
use crate::population::Creature;
use crate::settings::{Config, Task};
use crate::store::Lock;
use crate::store::files::make_folder;
use crate::store::run_folder::CHECKPOINT;
use crate::store::study::{self, MANIFEST, Manifest};
pub use crate::store::study::{Audited, Condition, Level, Outcome};
pub use compare::{Comparison, Group, HEAD_TO_HEAD, Pair, Question, TESTED};
pub use curves::CurvePoint;
pub use design::{Design, Factor, parse_seeds};
pub use forecast::{Forecast, planned_births};
pub use head_to_head::PANEL;
pub use outcome::State;
pub use results::{AUDITED, Results};
pub use sweep::{Event, Sweep};

const RUNS: &str = "runs";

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
        study::is_in(folder)
    }

    /// Reads and checks a study's description.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        fs::metadata(folder).map_err(Error::reading(folder))?;
        if !Self::is_in(folder) {
            let cause = format!("is not a study: it has no {MANIFEST}; `sphyl sweep` makes one");
            return Err(Error::in_file(folder, cause));
        }
        Ok(Self { folder: folder.to_owned(), manifest: Manifest::read(folder)? })
    }

    /// The study as it would be with `design` added, and the runs to carry out: the design's, and
    /// any that another physics scored. Nothing is written.
    pub fn plan(folder: &Path, design: &Design) -> Result<(Self, Vec<Slot>), Error> {
        let mut study = if Self::is_in(folder) {
            Self::open(folder)?
        } else {
            refuse_other_work(folder)?;
            let keys = design.factors.iter().map(|factor| factor.key.clone()).collect();
            Self { folder: folder.to_owned(), manifest: Manifest::new(keys) }
        };
        let mut slots = design.add_to(&mut study)?;
        if study.manifest.physics_version != PHYSICS_VERSION {
            // New runs could not be compared with those that another physics scored.
            let is_stale = |slot: &Slot| {
                Outcome::read(&study.run_folder(*slot)).is_some_and(|it| it.is_stale())
            };
            slots.extend(study.slots().into_iter().filter(is_stale));
            slots = BTreeSet::from_iter(slots).into_iter().collect();
        }
        study.manifest.check().map_err(|cause| Error::in_file(folder, cause))?;
        Ok((study, slots))
    }

    /// Makes or extends the study in `folder`, and gives the runs as [`Study::plan`] does.
    pub fn extend(folder: &Path, design: &Design) -> Result<(Self, Vec<Slot>), Error> {
        // A design that is refused leaves nothing behind.
        Self::plan(folder, design)?;
        make_folder(folder)?;
        let _lock = Lock::wait_for(folder)?;
        let (study, slots) = Self::plan(folder, design)?;
        study.manifest.write(folder)?;
        Ok((study, slots))
    }

    /// The rest of a sentence that warns of it, if it holds scores of another version of the physics.
    pub fn physics_warning(&self) -> Option<String> {
        let version = self.manifest.physics_version;
        let is_stale = |slot: Slot| match Outcome::read(&self.run_folder(slot)) {
            Some(outcome) => outcome.is_stale(),
            None => Creature::open(&self.run_folder(slot))
                .is_ok_and(|it| it.physics_warning().is_some()),
        };
        (version != PHYSICS_VERSION && self.slots().into_iter().any(is_stale)).then(|| {
            format!(
                "was begun with physics version {version}, and this is {PHYSICS_VERSION}; the \
                 champions and survivors from then are scored again"
            )
        })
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

    pub(crate) fn is_pond(&self, slot: Slot) -> bool {
        self.conditions()[slot.condition].settings.task == Task::Pond
    }

    /// The column of stats.csv that is compared unless another is asked for.
    pub fn usual_column(&self) -> &'static str {
        let are_ponds = self.conditions().iter().all(|it| it.settings.task == Task::Pond);
        if are_ponds { "mean_speed" } else { "best" }
    }

    /// The column of a run's stats.csv that says how much it has spent.
    pub fn cost_column(&self, slot: Slot) -> &'static str {
        if self.is_pond(slot) { "time" } else { "evaluations" }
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
