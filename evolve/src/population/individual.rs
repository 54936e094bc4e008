//! A member of a population: its genome, its score and where it came from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_physics::PHYSICS_VERSION;

use crate::encoding::Genome;
use crate::trial::Kind;

/// A creature that was born in a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Individual {
    /// Its place in the run's order of births, from 0.
    pub id: u64,
    /// The generation that it was born in.
    pub generation: u32,
    /// What it passes on.
    pub genome: Arc<Genome>,
    /// How it did.
    pub score: Score,
    /// How it was made.
    pub origin: Origin,
    /// When and against whom it took the lead, if that was with a new score.
    pub title: Option<Victory>,
}

impl Individual {
    /// What its children are made from.
    pub(crate) fn heritable(&self) -> &Arc<Genome> {
        self.origin.inborn.as_ref().unwrap_or(&self.genome)
    }

    /// The generation in which a champion took the lead with this score.
    pub fn champion_since(&self) -> u32 {
        self.title.as_ref().map_or(self.generation, |title| title.generation)
    }
}

/// An old individual may take the lead with a new score: in any generation where fitness is
/// relative, and when the physics has changed. This is when and against whom it won.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Victory {
    /// The generation that it led.
    pub generation: u32,
    /// Those that it met, in order. With none, it was unopposed.
    pub rivals: Vec<Arc<Genome>>,
}

/// What is kept of an individual's trials. All is 0 for one that could not be tried.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// What selection sees.
    pub fitness: f64,
    /// How far it went in its first trial, in metres.
    pub distance: f64,
    /// How many parts it has.
    pub parts: u32,
    /// Equal for bodies whose parts are joined in the same tree.
    pub body_plan: u32,
    /// Its values of the two axes that MAP-Elites maps; 0 under any other search. One
    /// that is not a number counts as 0.
    pub place: [f64; 2],
    /// What it was in its first trial, if the search keeps niches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// Whether its fitness has been through the confirming trials.
    pub confirmed: bool,
    /// What it was held to.
    pub bars: Thresholds,
    /// The [`PHYSICS_VERSION`] that gave it.
    #[serde(default = "first_physics_version")]
    pub physics_version: u32,
}

impl Default for Score {
    fn default() -> Self {
        Self {
            fitness: 0.0,
            distance: 0.0,
            parts: 0,
            body_plan: 0,
            place: [0.0; 2],
            kind: None,
            confirmed: false,
            bars: Thresholds::default(),
            physics_version: PHYSICS_VERSION,
        }
    }
}

/// Scores were first stored without their version.
pub(crate) fn first_physics_version() -> u32 {
    1
}

/// What a newcomer is held to, given the generation before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Thresholds {
    /// The distance that decides the second early stop: that of the least fit of the elite.
    pub distance: f64,
    /// A creature that scores more than this is confirmed.
    pub fitness: f64,
    /// Whether it is spared that, because enough of its generation were confirmed to do better.
    #[serde(default)]
    pub waived: bool,
}

/// How an individual was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// What was done to its parents' genomes.
    pub operator: Operator,
    /// How many mutations followed.
    pub mutations: u32,
    /// The first parent, which a random creature lacks.
    pub parent: Option<Parent>,
    /// The second parent of a crossover or a graft.
    pub mate: Option<Parent>,
    /// Whether its body differs in any way from its first parent's.
    pub new_shape: bool,
    /// Whether its parts are joined in another tree than its first parent's.
    pub new_plan: bool,
    /// The genome that it was born with and passes on, if it learned what is not inherited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inborn: Option<Arc<Genome>>,
}

impl Origin {
    /// With no parent and no mutation.
    pub(crate) fn new(operator: Operator) -> Self {
        Self {
            operator,
            mutations: 0,
            parent: None,
            mate: None,
            new_shape: true,
            new_plan: true,
            inborn: None,
        }
    }
}

/// A way to make a genome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Operator {
    /// From no parent.
    Random,
    /// From one parent.
    Copy,
    /// From some of the genes of each of two parents.
    Crossover,
    /// From one parent, with a piece of the other attached.
    Graft,
    /// From one of the creatures that the run started from.
    Founder,
}

impl std::fmt::Display for Operator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What a child remembers of a parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parent {
    /// Its [`Individual::id`].
    pub id: u64,
    /// Its fitness.
    pub fitness: f64,
    /// A mate's genome. A first parent has a record of its own in the [`Ancestry`](crate::Ancestry).
    pub genome: Option<Arc<Genome>>,
}
