//! A study's study.json, and the result.json of each of its finished runs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sphyl_physics::{PHYSICS_VERSION, read_text_file};

use super::files;
use super::run_folder::{BEST, STATS};
use super::version::other_format;
use crate::error::Error;
use crate::population::first_physics_version;
use crate::settings::Config;

pub(crate) const MANIFEST: &str = "study.json";
const RESULT: &str = "result.json";
const FORMAT: &str = "sphyl-study";
const FORMAT_VERSION: u32 = 1;
const MAX_MANIFEST_SIZE: u64 = 256 << 20;
const MAX_RESULT_SIZE: u64 = 64 << 20;
pub(crate) const MAX_RUNS: usize = 100_000;
const MAX_CONDITIONS: usize = 10_000;

/// Whether the folder holds a study.
pub(crate) fn is_in(folder: &Path) -> bool {
    files::holds(folder, MANIFEST)
}

/// One value of a varied key, or one named condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Level {
    /// What tables call it. It is users' text: escape it wherever it is shown.
    pub label: String,
    /// The `KEY=VALUE`s that it stands for.
    pub sets: Vec<String>,
}

/// One combination of levels, and the seeds that it is run with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Condition {
    /// One for each of the study's keys.
    pub levels: Vec<Level>,
    /// The name of the folder that holds its runs.
    pub(crate) folder: String,
    /// A run for each.
    pub seeds: BTreeSet<u64>,
    /// The settings of its runs, but for the seed.
    pub settings: Config,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    format: String,
    version: u32,
    /// The one that it was begun with.
    pub(crate) physics_version: u32,
    pub(crate) keys: Vec<String>,
    /// Only ever added to, so that a queued job's numbers stay true.
    pub(crate) conditions: Vec<Condition>,
}

impl Manifest {
    pub(crate) fn new(keys: Vec<String>) -> Self {
        let (format, conditions) = (FORMAT.into(), Vec::new());
        Self { format, version: FORMAT_VERSION, physics_version: PHYSICS_VERSION, keys, conditions }
    }

    pub(crate) fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(MANIFEST);
        Self::parse(&read_text_file(&path, MAX_MANIFEST_SIZE)?)
            .map_err(|cause| Error::in_file(&path, cause))
    }

    /// The caller holds the study's lock.
    pub(crate) fn write(&self, folder: &Path) -> Result<(), Error> {
        self.conditions.iter().try_for_each(|one| one.settings.founders.save(folder))?;
        let text = serde_json::to_string_pretty(self).expect("it has a JSON form");
        files::replace_text(&folder.join(MANIFEST), &(text + "\n"))
    }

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
            return Err(other_format(version.into(), FORMAT_VERSION));
        }
        let manifest: Self = serde_json::from_str(text).map_err(|error| error.to_string())?;
        manifest.check().map(|()| manifest)
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        check_size(self.conditions.len(), self.conditions.iter().map(|one| one.seeds.len()).sum())?;
        let mut folders = BTreeSet::new();
        for (index, condition) in self.conditions.iter().enumerate() {
            let fault = |cause: &str| Err(format!("conditions[{index}]: {cause}"));
            if condition.levels.len() != self.keys.len() {
                return fault("there must be one level for each key");
            }
            if !is_safe_name(&condition.folder) || !folders.insert(&condition.folder) {
                return fault("`folder` must be a plain name that no other condition has");
            }
            if let Err(error) = condition.settings.check() {
                return fault(&error.to_string());
            }
        }
        Ok(())
    }
}

pub(crate) fn check_size(conditions: usize, runs: usize) -> Result<(), String> {
    if conditions > MAX_CONDITIONS || runs > MAX_RUNS {
        let limits = format!("{MAX_CONDITIONS} conditions and {MAX_RUNS} runs");
        return Err(format!("{conditions} conditions and {runs} runs; a study may have {limits}"));
    }
    Ok(())
}

/// Whether any file system takes it in a name.
pub(crate) fn is_safe_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._-=+".contains(letter)
}

fn is_safe_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(is_safe_letter)
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Ties it to the files that it was made from.
    pub(crate) seal: (u64, u32),
    /// The [`PHYSICS_VERSION`] that gave `best`, the measures and the audit.
    #[serde(default = "first_physics_version")]
    pub physics_version: u32,
    /// The last row of stats.csv, and then the measures of the champion in one whole trial.
    /// A number that is not finite is `None`.
    pub columns: Vec<(String, Option<f64>)>,
    /// There is none until it is asked for.
    pub audit: Option<Audited>,
}

/// What an audit leaves of a champion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Audited {
    /// 0 for an exploit; else the lesser of its recorded fitness and its score at 1/8 of the step.
    pub fitness: f64,
    /// `sound`, `fragile` or `exploit`.
    pub verdict: String,
    /// Whether every check that applies was made; `None` from a release that did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub complete: Option<bool>,
}

/// The length of stats.csv and the checksum of best.json.
pub(crate) fn seal(folder: &Path) -> Option<(u64, u32)> {
    let champion = read_text_file(&folder.join(BEST), MAX_RESULT_SIZE).ok()?;
    Some((fs::metadata(folder.join(STATS)).ok()?.len(), crc32fast::hash(champion.as_bytes())))
}

impl Outcome {
    /// The value in one of its columns.
    pub fn get(&self, column: &str) -> Option<f64> {
        self.columns.iter().find(|(name, _)| name == column)?.1
    }

    /// `None` unless the run is done, and unchanged since.
    pub(crate) fn read(folder: &Path) -> Option<Self> {
        let text = read_text_file(&folder.join(RESULT), MAX_RESULT_SIZE).ok()?;
        serde_json::from_str(&text).ok().filter(|outcome: &Self| Some(outcome.seal) == seal(folder))
    }

    /// The caller holds the run's lock.
    pub(crate) fn write(&self, folder: &Path) -> Result<(), Error> {
        let text = serde_json::to_string(self).expect("an outcome has a JSON form");
        files::replace_text(&folder.join(RESULT), &(text + "\n"))
    }
}
