//! What a session of breeding remembers.

use serde::{Deserialize, Serialize};

use crate::population::Creature;
use crate::settings::Task;

/// How many candidates are shown at once.
pub const CANDIDATES: usize = 6;

/// A set of candidates that were shown together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Candidates {
    /// The set that it was made from, which undo returns to. Sets are numbered from 0.
    pub before: Option<usize>,
    /// How it was made.
    pub step: Step,
    /// How many picks lie between it and its founders.
    pub generation: u32,
    /// The number of mutations in a mutant, as last chosen.
    pub mutations: u32,
    /// [`CANDIDATES`] of them, parents first.
    pub members: Vec<Member>,
}

/// What a person did to get a set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Step {
    /// Began afresh.
    Start(Source),
    /// Picked the parent in this place, or the two to mate.
    Pick(Vec<usize>),
    /// Rewrote the genes of the candidate in this place.
    Edit(usize),
    /// Moved all to another task's world.
    Move(Task),
}

/// Where a line of breeding began.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// For people to read.
    pub label: String,
    /// The flags that asked for it, if any did, so that the same flags can mean "carry on".
    pub flags: Option<String>,
}

/// One candidate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Member {
    /// Why it is there.
    pub role: Role,
    /// Its genome and settings. It is scored only when it is saved.
    pub creature: Creature,
}

/// Why a candidate is in a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// It came from a file, a run or a preset.
    Founder,
    /// It has no ancestor.
    Random,
    /// It was picked, and is unchanged.
    Parent,
    /// It has one parent.
    Mutant,
    /// It has two.
    Child,
    /// A person rewrote its genes.
    Edited,
}

/// A candidate that was written to a creature file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Saved {
    /// The number of its set.
    #[serde(rename = "brood")]
    pub set: usize,
    /// Its place there.
    pub place: usize,
    /// The file's name, in the session's folder.
    pub file: String,
    /// The fitness recorded in the file.
    pub fitness: f64,
}

/// One line of the journal.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Entry {
    /// A new set, which is then the one on show.
    #[serde(rename = "brood")]
    Candidates(Candidates),
    /// A return to an earlier one.
    Show(usize),
    Saved(Saved),
}
