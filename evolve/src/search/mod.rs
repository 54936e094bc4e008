//! Who lives and who breeds. A search is asked for recipes and told how the children did, so it
//! knows nothing of trials or threads. A new one is a file with a [`Search`], and a variant here.

mod tournament;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Rng;

use crate::{Bars, Config, Individual};
use tournament::Tournament;

/// How to make one child.
pub(crate) struct Recipe {
    pub(crate) parents: Parents,
    pub(crate) mutations: u32,
}

pub(crate) enum Parents {
    None,
    Copy(Arc<Individual>),
    Crossover(Arc<Individual>, Arc<Individual>),
    Graft(Arc<Individual>, Arc<Individual>),
}

impl Parents {
    /// The first parent and the mate.
    pub(crate) fn both(&self) -> [Option<&Arc<Individual>>; 2] {
        match self {
            Self::None => [None, None],
            Self::Copy(parent) => [Some(parent), None],
            Self::Crossover(parent, mate) | Self::Graft(parent, mate) => [Some(parent), Some(mate)],
        }
    }
}

pub(crate) trait Search {
    /// The next generation's children. Asking changes nothing, so a generation can be abandoned.
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe>;

    /// What those children are held to.
    fn bars(&self, config: &Config) -> Bars;

    /// Takes in the scored children, in the order of their recipes.
    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>);

    /// All who may yet be parents.
    fn population(&self) -> &[Arc<Individual>];
}

/// The state of the search that a config chooses.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum AnySearch {
    Tournament(Tournament),
}

impl AnySearch {
    pub(crate) fn new() -> Self {
        Self::Tournament(Tournament::default())
    }

    pub(crate) fn get(&self) -> &dyn Search {
        let Self::Tournament(search) = self;
        search
    }

    pub(crate) fn get_mut(&mut self) -> &mut dyn Search {
        let Self::Tournament(search) = self;
        search
    }
}
