//! Age-fitness Pareto selection (Schmidt & Lipson), with protection for new bodies (Cheney,
//! Bongard, SunSpiral & Lipson).
//!
//! A creature loses only to one that is both as fit and as young. Its age is that of its body: a
//! change of body usually spoils the gait, and the reset gives the brain time to catch up.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Rng;

use super::ranking::{Ranking, places, rank};
use super::{Recipe, Search, body_or_brain};
use crate::population::{Individual, Thresholds};
use crate::settings::{Config, NewBody};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AgeFitness {
    /// Front after front, each ranked by fitness.
    sorted: Vec<Arc<Individual>>,
    /// In generations, by id.
    ages: BTreeMap<u64, u32>,
}

/// The front of each of a list of ages, which is in order of fitness, and of age among equals.
///
/// Only earlier entries can dominate a later one, and they do if they are no older. So an entry
/// joins the first front whose youngest is older than it; those ages rise from front to front.
pub(super) fn fronts(ages: impl Iterator<Item = u32>) -> Vec<usize> {
    let mut youngest: Vec<u32> = Vec::new();
    let place = |age: u32| {
        let front = youngest.partition_point(|&other| other <= age);
        match youngest.get_mut(front) {
            Some(other) => *other = age,
            None => youngest.push(age),
        }
        front
    };
    ages.map(place).collect()
}

impl AgeFitness {
    fn elite(&self, config: &Config) -> &[Arc<Individual>] {
        let count = places(config.search.elite, config.population as usize);
        &self.sorted[..count.min(self.sorted.len())]
    }

    /// Makes these, with their ages, the population.
    fn sort(&mut self, mut all: Vec<(Arc<Individual>, u32)>, config: &Config) {
        all.sort_by(|(a, age), (b, other)| {
            b.score.fitness.total_cmp(&a.score.fitness).then(age.cmp(other))
        });

        // Youth does not save one that scored nothing, or a clone.
        let is_worthless = |index: usize| {
            let fitness = all[index].0.score.fitness;
            let is_clone = index > 0 && all[index - 1].0.score.fitness == fitness;
            fitness <= 0.0 || config.search.distinct_elite && is_clone
        };
        let (worthless, rivals): (Vec<_>, Vec<_>) = (0..all.len()).partition(|&i| is_worthless(i));
        let fronts = fronts(rivals.iter().map(|&index| all[index].1));
        let mut order: Vec<(usize, usize)> = fronts.into_iter().zip(rivals).collect();
        order.sort_unstable();
        let order = order.into_iter().map(|(_, index)| index).chain(worthless);
        self.sorted = order.map(|index| all[index].0.clone()).collect();
        self.ages = all.iter().map(|(individual, age)| (individual.id, *age)).collect();
    }

    fn age_at_birth(&self, child: &Individual, config: &Config) -> u32 {
        let parent_id = child.origin.parent.as_ref().map(|parent| parent.id);
        let is_new = match config.search.age_fitness.new_body {
            NewBody::Shape => child.origin.new_shape,
            NewBody::Plan => child.origin.new_plan,
            NewBody::Never => false,
        };
        parent_id.and_then(|id| self.ages.get(&id)).filter(|_| !is_new).map_or(0, |age| age + 1)
    }
}

impl Search for AgeFitness {
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe> {
        let (settings, survivors) = (&config.search.age_fitness, self.elite(config));
        let mut ranked = survivors.to_vec();
        rank(&mut ranked);
        let thresholds = Ranking::whole(&ranked, config).thresholds(config);

        let vacancies = config.population as usize - survivors.len();
        let newcomers = (settings.newcomers as usize).min(vacancies / 2);
        let recipe = |index| match index < newcomers {
            true => Recipe::random().held_to(Thresholds { distance: 0.0, ..thresholds }),
            false => Recipe::among(survivors, config, rng).held_to(thresholds),
        };
        let mut recipes: Vec<Recipe> = (0..vacancies).map(recipe).collect();
        if settings.body_or_brain {
            body_or_brain::confine(&mut recipes, rng);
        }
        recipes
    }

    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>) {
        let older = self.elite(config).iter().map(|one| (one.clone(), self.ages[&one.id] + 1));
        let born = children.iter().map(|child| (child.clone(), self.age_at_birth(child, config)));
        let all = older.chain(born).collect();
        self.sort(all, config);
    }

    fn fits(&self, config: &Config) -> bool {
        self.sorted.iter().all(|one| self.ages.contains_key(&one.id))
            && self.ages.values().all(|&age| age <= config.generations)
    }

    fn population(&self) -> Vec<Arc<Individual>> {
        self.sorted.clone()
    }

    fn rerank(&mut self, config: &Config, population: Vec<Arc<Individual>>) {
        let aged = population.iter().map(|one| (one.clone(), self.ages[&one.id])).collect();
        self.sort(aged, config);
    }

    fn survivors(&self, config: &Config) -> Vec<Arc<Individual>> {
        self.elite(config).to_vec()
    }

    fn keep(&mut self, _: &Config, survivors: Vec<Arc<Individual>>) {
        self.sorted = survivors;
    }
}
