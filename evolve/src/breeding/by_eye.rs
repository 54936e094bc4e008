//! The search that a person drives: whoever is told with a fitness above 0 has been picked.

use std::sync::Arc;

use sphyl_genome::Rng;

use crate::population::Individual;
use crate::search::{Parents, Recipe, Search};
use crate::settings::Config;

/// More children are asked for than can be shown, so that the dull ones can be passed over.
pub(super) const BATCH: usize = 16;

pub(super) struct ByEye {
    mutations: u32,
    picks: Vec<Arc<Individual>>,
}

impl ByEye {
    pub(super) fn new(mutations: u32) -> Self {
        Self { mutations, picks: Vec::new() }
    }
}

impl Search for ByEye {
    fn ask(&self, _: &Config, _: &mut Rng) -> Vec<Recipe> {
        let recipe = |index: usize| match self.picks.as_slice() {
            [] => Recipe::random(),
            [parent] => Recipe::new(Parents::Copy(parent.clone()), self.mutations),
            [.., a, b] => {
                let [a, b] = if index.is_multiple_of(2) { [a, b] } else { [b, a] }.map(Arc::clone);
                let mate = if index % 4 < 2 { Parents::Crossover } else { Parents::Graft };
                // Mutants come last: they are shown only if mating alone gives nothing new.
                Recipe::new(mate(a, b), u32::from(index >= 3 * BATCH / 4) * self.mutations)
            }
        };
        (0..BATCH).map(recipe).collect()
    }

    fn tell(&mut self, _: &Config, children: Vec<Arc<Individual>>) {
        self.picks = children.into_iter().filter(|child| child.score.fitness > 0.0).collect();
    }

    fn rerank(&mut self, config: &Config, population: Vec<Arc<Individual>>) {
        self.tell(config, population);
    }

    fn population(&self) -> Vec<Arc<Individual>> {
        self.picks.clone()
    }
}
