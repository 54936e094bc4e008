//! Taylor & Massey's genetic algorithm: an elite survives, and tournaments choose the parents.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_genome::{Rng, normal};

use super::{Parents, Recipe, Search};
use crate::{Bars, Config, Individual};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tournament {
    /// Fittest first; of equals, oldest first.
    ranked: Vec<Arc<Individual>>,
}

impl Tournament {
    /// The best `share` of the population: at least one, and never all.
    fn top(&self, share: f64, config: &Config) -> Vec<Arc<Individual>> {
        let count = ((share * f64::from(config.population)).round() as usize).max(1);
        let mut top = self.ranked.clone();
        if config.search.distinct_elite {
            top.dedup_by_key(|individual| individual.score.fitness);
        }
        top.truncate(count.min(config.population as usize - 1));
        top
    }

    /// The fittest entrant wins with the set chance; failing that the next does, and so on.
    fn winner(&self, config: &Config, rng: &mut Rng) -> Arc<Individual> {
        let size = config.search.tournament as usize;
        let mut ranks: Vec<usize> = (0..size).map(|_| pick(self.ranked.len(), rng)).collect();
        ranks.sort_unstable();
        let place = (0..size - 1).find(|_| rng.random::<f64>() < config.search.fitter_wins);
        self.ranked[ranks[place.unwrap_or(size - 1)]].clone()
    }

    fn recipe(&self, elite: &[Arc<Individual>], config: &Config, rng: &mut Rng) -> Recipe {
        let settings = &config.search;
        let parent = self.winner(config, rng);
        let mate = elite[pick(elite.len(), rng)].clone();
        let parents = match rng.random::<f64>() {
            draw if draw < settings.crossover => Parents::Crossover(parent, mate),
            draw if draw < settings.crossover + settings.graft => Parents::Graft(parent, mate),
            _ => Parents::Copy(parent),
        };
        let mutations = settings.mutations + settings.mutations_deviation * normal(rng);
        Recipe { parents, mutations: mutations.round().max(0.0) as u32 }
    }
}

fn pick(count: usize, rng: &mut Rng) -> usize {
    (rng.random::<f64>() * count as f64) as usize
}

impl Search for Tournament {
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe> {
        let elite = self.top(config.search.elite, config);
        let recipe = |_| match elite.as_slice() {
            [] => Recipe { parents: Parents::None, mutations: 0 },
            elite => self.recipe(elite, config, rng),
        };
        (elite.len()..config.population as usize).map(recipe).collect()
    }

    fn bars(&self, config: &Config) -> Bars {
        let last_of = |share| self.top(share, config).last().map(|last| last.score);
        Bars {
            distance: last_of(config.search.elite).map_or(0.0, |score| score.distance),
            fitness: last_of(config.confirm.share).map_or(0.0, |score| score.fitness),
        }
    }

    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>) {
        self.ranked = self.top(config.search.elite, config);
        self.ranked.extend(children);
        self.ranked.sort_by(|a, b| b.score.fitness.total_cmp(&a.score.fitness));
    }

    fn population(&self) -> &[Arc<Individual>] {
        &self.ranked
    }
}

#[cfg(test)]
mod tests {
    use sphyl_genome::{Encoding, stream};

    use super::*;
    use crate::encoding::AnyEncoding;
    use crate::{Operator, Origin, Score};

    /// Individual i has fitness i / `ties`, rounded down.
    fn told(config: &Config, ties: u64) -> Tournament {
        let genome = Arc::new(AnyEncoding::new(config).unwrap().random(&mut stream(1, &[])));
        let individual = |id: u64| {
            let fitness = (id / ties) as f64;
            let score = Score { fitness, distance: 2.0 * fitness, ..Score::default() };
            let origin =
                Origin { operator: Operator::Random, mutations: 0, parent: None, mate: None };
            Arc::new(Individual { id, generation: 0, genome: genome.clone(), score, origin })
        };
        let mut search = Tournament::default();
        search.tell(config, (0..config.population.into()).map(individual).collect());
        search
    }

    #[test]
    fn recipes_follow_the_papers_proportions() {
        let config = Config { population: 50_000, ..Config::taylor_massey() };
        let search = told(&config, 1);
        let recipes = search.ask(&config, &mut stream(2, &[]));
        assert_eq!((recipes.len(), search.bars(&config).distance), (40_000, 80_000.0));
        let assert_mean = |expected: f64, value: &dyn Fn(&Recipe) -> f64| {
            let mean = recipes.iter().map(value).sum::<f64>() / 40_000.0;
            assert!((mean - expected).abs() < 0.01, "{mean} for {expected}");
        };
        assert_mean(0.4, &|recipe| matches!(recipe.parents, Parents::Copy(_)).into());
        assert_mean(0.3, &|recipe| matches!(recipe.parents, Parents::Graft(..)).into());
        // N(2, 2) is under 0.5 with the chance Φ(−0.75).
        assert_mean(0.2266, &|recipe| (recipe.mutations == 0).into());
        // The greater of two uniform numbers has the mean 2/3, and the lesser 1/3.
        let rank = |recipe: &Recipe| recipe.parents.both()[0].unwrap().score.fitness / 50_000.0;
        assert_mean(0.9 * 2.0 / 3.0 + 0.1 / 3.0, &rank);
        let mut mates = recipes.iter().filter_map(|recipe| recipe.parents.both()[1]);
        assert!(mates.all(|mate| mate.score.fitness >= 40_000.0));
    }

    #[test]
    fn a_distinct_elite_keeps_the_oldest_of_equals() {
        let config = Config { population: 20, ..Config::default() };
        let mut search = told(&config, 3);
        search.tell(&config, Vec::new());
        let ids: Vec<u64> = search.population().iter().map(|individual| individual.id).collect();
        assert_eq!(ids, [18, 15, 12, 9]);
    }
}
