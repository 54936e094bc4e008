//! Who lives and who breeds. A search is asked for recipes and told how the children did, so it
//! knows nothing of trials or threads; [`Offspring`] makes and scores the children. A new one is a
//! file with a [`Search`], a line in the list at the end, and its name in settings/search.rs.

mod age_fitness;
mod body_or_brain;
mod coevolution;
mod islands;
mod learning;
mod map_elites;
mod niches;
mod offspring;
mod optimiser;
mod proportional;
mod ranking;
mod recipe;
mod rescoring;
mod species;
mod steady_state;
#[cfg(test)]
mod tests;
mod tournament;
mod training;

use std::mem::discriminant;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Rng;

use crate::evaluate::NicheThresholds;
use crate::population::{Archive, Individual, Totals};
use crate::settings::{Config, SearchMethod};
pub(crate) use coevolution::Champions;
pub(crate) use offspring::{Offspring, Outcome, fittest, reproduce};
pub(crate) use recipe::{Parents, Recipe, place_founders};
pub(crate) use species::Species;
use species::{BySpecies, settings_of_each};

pub(crate) trait Search {
    /// The next generation's children. Asking changes nothing, so a generation can be abandoned.
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe>;

    /// Takes in the scored children, in the order of their recipes. In a run that has used up its
    /// evaluations, the last of them are missing.
    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>);

    /// All who may yet be parents.
    fn population(&self) -> Vec<Arc<Individual>>;

    /// Whether a state that was read from a file holds all that the other methods rely on.
    fn fits(&self, _config: &Config) -> bool {
        true
    }

    /// Takes back its whole population, in the same order and with new scores, and ranks it anew.
    fn rerank(&mut self, config: &Config, population: Vec<Arc<Individual>>);

    /// Those who will live beside the next children, and are scored again together with them
    /// where fitness is relative. Only a search that is generational has any.
    fn survivors(&self, _config: &Config) -> Vec<Arc<Individual>> {
        Vec::new()
    }

    /// Takes back those survivors, in the same order and with new scores, just before `tell`.
    fn keep(&mut self, _config: &Config, _survivors: Vec<Arc<Individual>>) {}

    /// What each kind must beat to be confirmed, if it keeps niches.
    fn niche_thresholds(&self, _config: &Config) -> NicheThresholds {
        NicheThresholds::new()
    }

    /// A whole generation of a search that runs its own trials, and so is neither asked nor told. A
    /// score over `to_beat` is confirmed. `None` if the work was stopped, and then it is of no use.
    fn train(
        &mut self,
        _offspring: &Offspring<'_>,
        _to_beat: f64,
        _totals: &mut Totals,
    ) -> Option<()> {
        None
    }

    /// Its map of elites, if it keeps one.
    fn archive(&self, _config: &Config) -> Option<Archive> {
        None
    }
}

macro_rules! searches {
    ($($name:ident($state:ty),)*) => {
        /// The state of the search that a config chooses.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub(crate) enum AnySearch {
            $($name($state),)*
            Niches(niches::Niches),
        }

        impl AnySearch {
            pub(crate) fn new(config: &Config) -> Self {
                if config.search.has_niches() {
                    return Self::Niches(Default::default());
                }
                match config.search.method {
                    $(SearchMethod::$name => Self::$name(Default::default()),)*
                }
            }

            pub(crate) fn get(&self) -> &dyn Search {
                match self {
                    $(Self::$name(search) => search,)*
                    Self::Niches(search) => search,
                }
            }

            pub(crate) fn get_mut(&mut self) -> &mut dyn Search {
                match self {
                    $(Self::$name(search) => search,)*
                    Self::Niches(search) => search,
                }
            }
        }
    };
}

searches! {
    Tournament(tournament::Tournament),
    Islands(islands::Islands),
    AgeFitness(age_fitness::AgeFitness),
    MapElites(map_elites::MapElites),
    BodyOrBrain(body_or_brain::BodyOrBrain),
    Proportional(proportional::Proportional),
    SteadyState(steady_state::SteadyState),
    Ars(training::Training<optimiser::Ars>),
    CmaEs(training::Training<optimiser::CmaEs>),
}

impl AnySearch {
    /// Whether it is the search that `config` chooses, in a state that it could reach.
    fn fits(&self, config: &Config) -> bool {
        discriminant(self) == discriminant(&Self::new(config)) && self.get().fits(config)
    }
}
