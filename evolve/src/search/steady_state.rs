//! GOLEM's search: it starts from nothing, parents are drawn in proportion to their fitness, and
//! each child takes the place of anyone at all.
//!
//! Children are born a population's worth at a time, so that they can be tried side by side.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_genome::{Rng, stream};

use super::ranking::{Ranking, rank};
use super::recipe::pick;
use super::{Recipe, Search};
use crate::population::Individual;
use crate::settings::Config;

/// The purpose of the random streams that choose whom a child replaces.
const REPLACEMENT: u64 = 0x57EAD;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SteadyState {
    ranked: Vec<Arc<Individual>>,
}

impl SteadyState {
    /// `totals` are the running sums of fitness. While nobody scores, anybody may breed.
    fn parent(&self, totals: &[f64], rng: &mut Rng) -> &Arc<Individual> {
        let total = totals[totals.len() - 1];
        if total == 0.0 {
            return &self.ranked[pick(totals.len(), rng)];
        }
        let draw = total * rng.random::<f64>();
        &self.ranked[totals.partition_point(|&sum| sum <= draw).min(totals.len() - 1)]
    }
}

impl Search for SteadyState {
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe> {
        let thresholds = Ranking::whole(&self.ranked, config).thresholds(config);
        let add = |sum: &mut f64, one: &Arc<Individual>| {
            *sum += one.score.fitness;
            Some(*sum)
        };
        let totals: Vec<f64> = self.ranked.iter().scan(0.0, add).collect();
        let recipe = |_| {
            if totals.is_empty() {
                return Recipe { simplest: true, ..Recipe::random() };
            }
            let [parent, mate] = [(); 2].map(|()| self.parent(&totals, rng));
            Recipe::draw(parent, mate, config, rng).held_to(thresholds)
        };
        (0..config.population).map(recipe).collect()
    }

    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>) {
        let size = config.population as usize;
        for child in children {
            if self.ranked.len() < size {
                self.ranked.push(child);
            } else {
                let place = pick(size, &mut stream(config.seed, &[REPLACEMENT, child.id]));
                self.ranked[place] = child;
            }
        }
        rank(&mut self.ranked);
    }

    fn rerank(&mut self, _: &Config, population: Vec<Arc<Individual>>) {
        self.ranked = population;
        rank(&mut self.ranked);
    }

    fn population(&self) -> Vec<Arc<Individual>> {
        self.ranked.clone()
    }
}
