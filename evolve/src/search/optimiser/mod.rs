//! Optimisers of one vector. Each is asked for vectors to try and told their scores, and knows
//! nothing of bodies or trials.

mod ars;
mod cma;

use sphyl_genome::Rng;

pub(super) use self::ars::Ars;
pub(super) use self::cma::CmaEs;
use crate::settings::Config;

pub(crate) trait Optimiser: Clone {
    /// It compares so many vectors in a row, which should therefore be tried alike.
    const ALIKE: usize;

    fn new(mean: Vec<f32>, config: &Config) -> Self;

    /// Its best guess.
    fn mean(&self) -> &[f32];

    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Vec<f32>>;

    /// Takes what it asked for, in order, and a score for each. More is better.
    fn tell(&mut self, config: &Config, tried: &[&[f32]], scores: &[f64]);

    /// Whether a state that was read from a file has the sizes that it needs.
    fn is_whole(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use sphyl_genome::stream;

    use super::*;

    fn optimise<O: Optimiser>(updates: u32, cost: impl Fn(&[f32]) -> f32) -> Vec<f32> {
        let mut config = Config { population: 24, ..Config::default() };
        (config.search.optimiser.half_life, config.search.optimiser.step) = (20, 0.05);
        let (mut optimiser, rng) = (O::new(vec![0.0; 6], &config), &mut stream(1, &[]));
        for _ in 0..updates {
            let asked = optimiser.ask(&config, rng);
            let scores: Vec<f64> = asked.iter().map(|it| -f64::from(cost(it))).collect();
            optimiser.tell(&config, &Vec::from_iter(asked.iter().map(Vec::as_slice)), &scores);
        }
        optimiser.mean().into()
    }

    #[test]
    fn ars_finds_the_bottom_of_a_bowl() {
        let found = optimise::<Ars>(500, |x| x.iter().map(|it| (it - 1.0) * (it - 1.0)).sum());
        assert!(found.iter().all(|it| (it - 1.0).abs() < 0.01), "{found:?}");
    }

    /// Its curved valley takes a search that learns no covariance thousands of updates.
    #[test]
    fn cma_es_follows_rosenbrocks_valley() {
        let term = |x: &[f32]| {
            100.0 * (x[1] - x[0] * x[0]) * (x[1] - x[0] * x[0]) + (1.0 - x[0]) * (1.0 - x[0])
        };
        let found = optimise::<CmaEs>(300, |x| x.windows(2).map(term).sum());
        assert!(found.iter().all(|it| (it - 1.0).abs() < 1e-3), "{found:?}");
    }
}
