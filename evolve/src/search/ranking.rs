//! A population in order of fitness: its elite, and the thresholds that it sets for children.

use std::sync::Arc;

use crate::population::{Individual, Thresholds};
use crate::settings::Config;

/// Fittest first. Equals keep their order.
pub(super) fn rank(individuals: &mut [Arc<Individual>]) {
    individuals.sort_by(|a, b| b.score.fitness.total_cmp(&a.score.fitness));
}

/// How many of `size` places are a `share` of them: at least one, and never all.
pub(super) fn places(share: f64, size: usize) -> usize {
    ((share * size as f64).round() as usize).max(1).min(size - 1)
}

#[derive(Clone, Copy)]
pub(super) struct Ranking<'a> {
    /// Fittest first; of equals, oldest first. Empty before the first generation.
    pub(super) ranked: &'a [Arc<Individual>],
    /// How many there are in a full generation.
    pub(super) size: usize,
}

impl<'a> Ranking<'a> {
    /// Of a run's whole population.
    pub(super) fn whole(ranked: &'a [Arc<Individual>], config: &Config) -> Self {
        Self { ranked, size: config.population as usize }
    }

    /// The best `share` of the population.
    pub(super) fn top(self, share: f64, config: &Config) -> Vec<Arc<Individual>> {
        let mut top = self.ranked.to_vec();
        if config.search.distinct_elite {
            top.dedup_by_key(|individual| individual.score.fitness);
        }
        top.truncate(places(share, self.size));
        top
    }

    pub(super) fn elite(self, config: &Config) -> Vec<Arc<Individual>> {
        self.top(config.search.elite, config)
    }

    pub(super) fn thresholds(self, config: &Config) -> Thresholds {
        let last_of = |share| self.top(share, config).last().map(|last| last.score);
        Thresholds {
            distance: last_of(config.search.elite).map_or(0.0, |score| score.distance),
            fitness: last_of(config.confirm.share).map_or(0.0, |score| score.fitness),
            ..Thresholds::default()
        }
    }

    /// The elite and the children, ranked.
    pub(super) fn next_generation(
        self,
        children: impl IntoIterator<Item = Arc<Individual>>,
        config: &Config,
    ) -> Vec<Arc<Individual>> {
        let mut next = self.elite(config);
        next.extend(children);
        rank(&mut next);
        next
    }
}
