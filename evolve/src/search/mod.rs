//! Who lives and who breeds. A search is asked for recipes and told how the children did, so it
//! knows nothing of trials or threads. A new one is a file with a [`Search`], and a line in the
//! list at the end.

mod age_fitness;
mod archive;
mod body_or_brain;
mod islands;
mod map_elites;
mod proportional;
mod ranking;
mod recipe;
mod settings;
mod species;
mod steady_state;
#[cfg(test)]
mod tests;
mod tournament;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Rng;

use crate::{Config, Individual};
pub use age_fitness::{AgeFitnessSettings, NewBody};
pub use archive::{Archive, Elite};
pub use islands::IslandSettings;
pub use map_elites::MapSettings;
pub(crate) use recipe::{Parents, Recipe};
pub use settings::SearchSettings;
pub(crate) use species::{BySpecies, Species, settings_of_each};

pub(crate) trait Search {
    /// The next generation's children. Asking changes nothing, so a generation can be abandoned.
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe>;

    /// Takes in the scored children, in the order of their recipes. In a run that has used up its
    /// evaluations, the last of them are missing.
    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>);

    /// All who may yet be parents.
    fn population(&self) -> &[Arc<Individual>];

    /// Whether a state that was read from a file holds all that the other methods rely on.
    fn fits(&self, _config: &Config) -> bool {
        true
    }

    /// Whether it has the next two methods, without which it cannot be used where fitness is
    /// relative.
    fn can_rescore(&self) -> bool {
        false
    }

    /// Those who will live beside the next children, and are scored again together with them.
    fn survivors(&self, _config: &Config) -> Vec<Arc<Individual>> {
        Vec::new()
    }

    /// Takes back those survivors, in the same order and with new scores, just before `tell`.
    fn keep(&mut self, _config: &Config, _survivors: Vec<Arc<Individual>>) {}

    /// Its map of elites, if it keeps one.
    fn archive(&self, _config: &Config) -> Option<Archive> {
        None
    }
}

macro_rules! searches {
    ($($(#[$doc:meta])* $name:ident($state:ty),)*) => {
        /// A way to choose who lives and who breeds: the value of `search.method`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum SearchMethod {
            $($(#[$doc])* $name,)*
        }

        /// The state of the search that a config chooses.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub(crate) enum AnySearch {
            $($name($state),)*
        }

        impl AnySearch {
            pub(crate) fn new(config: &Config) -> Self {
                match config.search.method {
                    $(SearchMethod::$name => Self::$name(Default::default()),)*
                }
            }

            pub(crate) fn get(&self) -> &dyn Search {
                match self {
                    $(Self::$name(search) => search,)*
                }
            }

            pub(crate) fn get_mut(&mut self) -> &mut dyn Search {
                match self {
                    $(Self::$name(search) => search,)*
                }
            }
        }
    };
}

// Checkpoints store a search by its place in this list, so a new one goes at the end.
searches! {
    /// Taylor & Massey's: an elite survives, and tournaments choose the parents.
    Tournament(tournament::Tournament),
    /// Tournaments in several populations, which now and then exchange their best.
    Islands(islands::Islands),
    /// The young survive beside the fit, and a new body counts as young.
    AgeFitness(age_fitness::AgeFitness),
    /// The fittest creature survives in each cell of a grid over two measures.
    MapElites(map_elites::MapElites),
    /// Tournaments, with each child mutated in its body or in its brain, but not in both.
    BodyOrBrain(body_or_brain::BodyOrBrain),
    /// Sims': an elite survives, and has offspring in proportion to its fitness.
    Proportional(proportional::Proportional),
    /// GOLEM's: from nothing, with parents in proportion to fitness and random replacement.
    SteadyState(steady_state::SteadyState),
}
