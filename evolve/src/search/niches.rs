//! A niche for each kind of creature, with a search of its own and an equal share of the
//! population. A child competes only in the niche of the kind that it turns out to be, so that a
//! young paddler is not killed by a mature eel.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Rng;

use super::ranking::{Ranking, rank};
use super::{AnySearch, Recipe, Search};
use crate::evaluate::{NicheThreshold, NicheThresholds};
use crate::population::Individual;
use crate::settings::{Config, Niching};
use crate::trial::Kind;

/// The first generation is this many times as large. A closed niche is only as good as its
/// founders, and most random creatures fall over or go nowhere.
const FOUNDING: u32 = 4;
/// After this generation, a closed niche opens while its best has less than this share of the
/// run's best fitness. So another line can take it over from founders that led nowhere.
const GRACE: u32 = 30;
const FAILING: f64 = 0.45;

/// Only the kinds that have been seen have one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Niches(BTreeMap<Kind, AnySearch>);

/// The settings within one of `count` niches.
fn within_niche(config: &Config, count: usize) -> Config {
    let mut config = config.clone();
    config.population = (config.population / count.max(1) as u32).max(2);
    config.search.niches = Niching::None;
    config
}

impl Search for Niches {
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe> {
        if self.0.is_empty() {
            let mut config = within_niche(config, 1);
            config.population *= FOUNDING;
            return AnySearch::new(&config).get().ask(&config, rng);
        }
        let config = &within_niche(config, self.0.len());
        self.0.values().flat_map(|search| search.get().ask(config, rng)).collect()
    }

    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>) {
        let mut born: BTreeMap<Kind, Vec<_>> =
            self.0.keys().map(|&kind| (kind, Vec::new())).collect();
        for child in children {
            if let Some(kind) = child.score.kind.filter(|_| child.score.fitness > 0.0) {
                born.entry(kind).or_default().push(child);
            }
        }
        let config = &within_niche(config, born.len());
        for (kind, children) in born {
            let search = self.0.entry(kind).or_insert_with(|| AnySearch::new(config));
            search.get_mut().tell(config, children);
        }
    }

    fn population(&self) -> Vec<Arc<Individual>> {
        self.0.values().flat_map(|search| search.get().population()).collect()
    }

    fn fits(&self, config: &Config) -> bool {
        let config = &within_niche(config, self.0.len());
        self.0.values().all(|search| search.fits(config))
    }

    /// Under another physics, some are of another kind.
    fn rerank(&mut self, config: &Config, population: Vec<Arc<Individual>>) {
        self.0.clear();
        self.tell(config, population);
    }

    fn niche_thresholds(&self, config: &Config) -> NicheThresholds {
        let mut everyone = self.population();
        rank(&mut everyone);
        let is_young = everyone.iter().all(|one| one.generation < GRACE);
        let least = if is_young { 0.0 } else { FAILING * everyone[0].score.fitness };
        let within = &within_niche(config, self.0.len());
        let threshold = |(&kind, search): (&Kind, &AnySearch)| {
            let mut ranked = search.get().population();
            rank(&mut ranked);
            let thrives = ranked.first().is_some_and(|best| best.score.fitness >= least);
            let is_closed = thrives && config.search.niches == Niching::Closed;
            let fitness = Ranking::whole(&ranked, within).thresholds(within).fitness;
            (kind, NicheThreshold { fitness, is_closed })
        };
        self.0.iter().map(threshold).collect()
    }
}
