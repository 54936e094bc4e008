//! Sims' genetic algorithm: a share survives, and each survivor has offspring in proportion to its
//! fitness.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_genome::Rng;

use super::ranking::{Ranking, places, rank};
use super::recipe::pick;
use super::{Parents, Recipe, Search};
use crate::population::Individual;
use crate::settings::Config;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Proportional {
    ranked: Vec<Arc<Individual>>,
}

/// The first parent of each of `count` children. They are drawn at even steps along the summed
/// fitness, so each survivor gets its exact share, rounded up or down.
fn parents(survivors: &[Arc<Individual>], count: usize, rng: &mut Rng) -> Vec<usize> {
    // As shares of the best, since a sum of huge scores could overflow.
    let share = |one: &Arc<Individual>| one.score.fitness / survivors[0].score.fitness;
    let mut total = 0.0;
    let add = |one| {
        total += share(one);
        total
    };
    let sums: Vec<f64> = survivors.iter().map(add).collect();
    let offset = rng.random::<f64>();
    let parent = |child: usize| {
        let mark = (child as f64 + offset) / count as f64 * total;
        sums.partition_point(|&sum| sum <= mark).min(survivors.len() - 1)
    };
    (0..count).map(parent).collect()
}

impl Search for Proportional {
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe> {
        let (size, survivors) = (config.population as usize, self.survivors(config));
        // A survivor's place that nobody has earned goes to a random creature.
        let quota = if survivors.is_empty() { size } else { places(config.search.elite, size) };
        let mut recipes: Vec<_> = (survivors.len()..quota).map(|_| Recipe::random()).collect();

        let thresholds = Ranking::whole(&self.ranked, config).thresholds(config);
        for parent in parents(&survivors, size - quota, rng) {
            let mate = (parent + 1 + pick(survivors.len() - 1, rng)) % survivors.len();
            let mut recipe = Recipe::draw(&survivors[parent], &survivors[mate], config, rng);
            // He mutates a mated child at a lower rate, and does not say how much lower.
            if !matches!(recipe.parents, Parents::Copy(_)) {
                recipe.mutations /= 2;
            }
            recipes.push(recipe.held_to(thresholds));
        }
        recipes
    }

    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>) {
        self.ranked = [self.survivors(config), children].concat();
        rank(&mut self.ranked);
    }

    fn population(&self) -> Vec<Arc<Individual>> {
        self.ranked.clone()
    }

    fn rerank(&mut self, _: &Config, population: Vec<Arc<Individual>>) {
        self.ranked = population;
        rank(&mut self.ranked);
    }

    fn survivors(&self, config: &Config) -> Vec<Arc<Individual>> {
        let mut elite = Ranking::whole(&self.ranked, config).elite(config);
        elite.retain(|one| one.score.fitness > 0.0);
        elite
    }

    fn keep(&mut self, _: &Config, survivors: Vec<Arc<Individual>>) {
        self.ranked = survivors;
    }
}
