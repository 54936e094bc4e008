//! Islands on a ring. Each holds its own tournaments and sets its own thresholds, so that a design which
//! is slow to improve is not at once displaced by the best of the whole population.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Rng;

use super::ranking::{Ranking, rank};
use super::{Recipe, Search, tournament};
use crate::population::Individual;
use crate::settings::Config;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Islands {
    /// Island after island, each ranked.
    everyone: Vec<Arc<Individual>>,
    /// How many live on each island.
    headcounts: Vec<usize>,
    generations: u32,
}

impl Islands {
    fn rankings(&self, config: &Config) -> Vec<Ranking<'_>> {
        let population = config.population as usize;
        let count = (config.search.islands.count as usize).min(population / 2);
        let mut rest = self.everyone.as_slice();
        let island = |index: usize| {
            let ranked;
            (ranked, rest) = rest.split_at(self.headcounts.get(index).copied().unwrap_or(0));
            Ranking { ranked, size: (population + index) / count }
        };
        (0..count).map(island).collect()
    }
}

/// Copies of each island's fittest take the places of the least fit on the next. At most half of
/// an island is replaced.
fn migrate(islands: &mut [Vec<Arc<Individual>>], migrants: usize) {
    let mut emigrants: Vec<Vec<_>> =
        islands.iter().map(|island| island.iter().take(migrants).cloned().collect()).collect();
    emigrants.rotate_right(1);
    for (island, mut arrivals) in islands.iter_mut().zip(emigrants) {
        arrivals.retain(|migrant| island.iter().all(|native| native.id != migrant.id));
        arrivals.truncate(island.len() / 2);
        island.truncate(island.len() - arrivals.len());
        island.extend(arrivals);
        rank(island);
    }
}

impl Search for Islands {
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe> {
        let islands = self.rankings(config).into_iter();
        islands.flat_map(|island| tournament::recipes(island, config, rng)).collect()
    }

    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>) {
        let mut children = children.into_iter();
        let renew = |island: Ranking<'_>| {
            let vacancies = island.size - island.elite(config).len();
            island.next_generation(children.by_ref().take(vacancies), config)
        };
        let mut islands: Vec<_> = self.rankings(config).into_iter().map(renew).collect();

        let settings = &config.search.islands;
        self.generations += 1;
        if self.generations.is_multiple_of(settings.interval) {
            migrate(&mut islands, settings.migrants as usize);
        }
        self.headcounts = islands.iter().map(Vec::len).collect();
        self.everyone = islands.concat();
    }

    fn fits(&self, config: &Config) -> bool {
        let counted = self.headcounts.iter().fold(0_usize, |sum, &count| sum.saturating_add(count));
        counted == self.everyone.len() && self.generations <= config.generations
    }

    fn population(&self) -> Vec<Arc<Individual>> {
        self.everyone.clone()
    }

    fn rerank(&mut self, _: &Config, population: Vec<Arc<Individual>>) {
        self.everyone = population;
        let mut rest = self.everyone.as_mut_slice();
        for &count in &self.headcounts {
            rank(rest.split_off_mut(..count).unwrap_or_default());
        }
    }

    fn survivors(&self, config: &Config) -> Vec<Arc<Individual>> {
        self.rankings(config).into_iter().flat_map(|island| island.elite(config)).collect()
    }

    fn keep(&mut self, config: &Config, survivors: Vec<Arc<Individual>>) {
        self.headcounts = self.rankings(config).iter().map(|it| it.elite(config).len()).collect();
        self.everyone = survivors;
    }
}
