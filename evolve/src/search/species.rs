//! Populations that never interbreed, each under a search of its own. Most runs have one.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Rng;

use super::{AnySearch, Offspring, Recipe};
use crate::evaluate::NicheThresholds;
use crate::population::{Archive, Individual, Totals};
use crate::settings::Config;

/// Individuals, species by species.
pub(crate) type BySpecies = Vec<Vec<Arc<Individual>>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Species(Vec<AnySearch>);

/// The settings that each species lives under: it has its share of the population.
pub(crate) fn settings_of_each(config: &Config) -> Vec<Config> {
    let count = if config.task.is_relative() { config.compete.species } else { 1 };
    let of =
        |species| Config { population: (config.population + species) / count, ..config.clone() };
    (0..count).map(of).collect()
}

impl Species {
    pub(crate) fn new(config: &Config) -> Self {
        Self(settings_of_each(config).iter().map(AnySearch::new).collect())
    }

    /// Whether these are the searches that `config` chooses, in states that they could reach.
    pub(crate) fn fits(&self, config: &Config) -> bool {
        let each = settings_of_each(config);
        self.0.len() == each.len()
            && self.0.iter().zip(&each).all(|(search, config)| search.fits(config))
    }

    /// The next generation's recipes, and which of them are each species'.
    pub(crate) fn ask(&self, config: &Config, rng: &mut Rng) -> (Vec<Recipe>, Vec<Range<usize>>) {
        let (mut recipes, mut by_species) = (Vec::new(), Vec::new());
        for (search, config) in self.0.iter().zip(settings_of_each(config)) {
            let first = recipes.len();
            recipes.extend(search.get().ask(&config, rng));
            by_species.push(first..recipes.len());
        }
        (recipes, by_species)
    }

    /// Those who will live beside the next children.
    pub(crate) fn survivors(&self, config: &Config) -> BySpecies {
        let each = self.0.iter().zip(settings_of_each(config));
        each.map(|(search, config)| search.get().survivors(&config)).collect()
    }

    /// Takes in the scored children, and the survivors too if they have been scored again.
    pub(crate) fn tell(&mut self, config: &Config, rescored: Option<BySpecies>, born: BySpecies) {
        let mut rescored = rescored.into_iter().flatten();
        for ((search, mut config), born) in
            self.0.iter_mut().zip(settings_of_each(config)).zip(born)
        {
            if let Some(survivors) = rescored.next() {
                search.get_mut().keep(&config, survivors);
                // They have survived already: a tie among their new scores must not thin them.
                config.search.distinct_elite = false;
            }
            search.get_mut().tell(&config, born);
        }
    }

    /// The same after one generation of training. `None` if the work was stopped.
    pub(crate) fn trained(
        &self,
        offspring: &Offspring<'_>,
        to_beat: f64,
        totals: &mut Totals,
    ) -> Option<Self> {
        let mut trained = self.clone();
        trained.0.first_mut()?.get_mut().train(offspring, to_beat, totals)?;
        Some(trained)
    }

    /// Takes back [`Species::population`], in the same order and with new scores.
    pub(crate) fn rerank(&mut self, config: &Config, population: Vec<Arc<Individual>>) {
        let mut population = population.into_iter();
        for (search, config) in self.0.iter_mut().zip(settings_of_each(config)) {
            let own = population.by_ref().take(search.get().population().len()).collect();
            search.get_mut().rerank(&config, own);
        }
    }

    pub(crate) fn population(&self) -> Vec<Arc<Individual>> {
        self.0.iter().flat_map(|search| search.get().population()).collect()
    }

    pub(crate) fn niche_thresholds(&self, config: &Config) -> NicheThresholds {
        self.0.iter().flat_map(|search| search.get().niche_thresholds(config)).collect()
    }

    pub(crate) fn archive(&self, config: &Config) -> Option<Archive> {
        self.0.first()?.get().archive(config)
    }
}
