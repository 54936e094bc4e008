//! Taylor & Massey's genetic algorithm: an elite survives, and tournaments choose the parents.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_genome::Rng;

use super::ranking::{Ranking, rank};
use super::recipe::pick;
use super::{Recipe, Search};
use crate::population::Individual;
use crate::settings::Config;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tournament {
    ranked: Vec<Arc<Individual>>,
}

/// The fittest entrant wins with the set chance; failing that the next does, and so on.
fn winner<'a>(ranking: Ranking<'a>, config: &Config, rng: &mut Rng) -> &'a Arc<Individual> {
    let size = config.search.tournament as usize;
    let mut ranks: Vec<usize> = (0..size).map(|_| pick(ranking.ranked.len(), rng)).collect();
    ranks.sort_unstable();
    let place = (0..size - 1).find(|_| rng.random::<f64>() < config.search.fitter_wins);
    &ranking.ranked[ranks[place.unwrap_or(size - 1)]]
}

/// A child for each place that the elite leave.
pub(super) fn recipes(ranking: Ranking<'_>, config: &Config, rng: &mut Rng) -> Vec<Recipe> {
    let (elite, thresholds) = (ranking.elite(config), ranking.thresholds(config));
    let recipe = |_| {
        if elite.is_empty() {
            return Recipe::random();
        }
        let parent = winner(ranking, config, rng);
        let mate = &elite[pick(elite.len(), rng)];
        Recipe::draw(parent, mate, config, rng).held_to(thresholds)
    };
    (elite.len()..ranking.size).map(recipe).collect()
}

impl Search for Tournament {
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe> {
        recipes(Ranking::whole(&self.ranked, config), config, rng)
    }

    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>) {
        self.ranked = Ranking::whole(&self.ranked, config).next_generation(children, config);
    }

    fn population(&self) -> Vec<Arc<Individual>> {
        self.ranked.clone()
    }

    fn rerank(&mut self, _: &Config, population: Vec<Arc<Individual>>) {
        self.ranked = population;
        rank(&mut self.ranked);
    }

    fn survivors(&self, config: &Config) -> Vec<Arc<Individual>> {
        Ranking::whole(&self.ranked, config).elite(config)
    }

    fn keep(&mut self, _: &Config, survivors: Vec<Arc<Individual>>) {
        self.ranked = survivors;
    }
}
