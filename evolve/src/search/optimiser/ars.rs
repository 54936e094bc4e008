//! Augmented random search (Mania, Guy & Recht 2018): a gradient from the best of some mirrored
//! pairs of random directions, over the deviation of their scores.

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sphyl_genome::{Rng, normal, stream};

use super::Optimiser;
use crate::settings::{Config, OptimiserSettings};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ars {
    mean: Vec<f32>,
    updates: u32,
}

impl Ars {
    /// The share of its step and noise that is left.
    fn decay(&self, settings: &OptimiserSettings) -> f64 {
        let half_life = f64::from(settings.half_life) * f64::from(settings.updates);
        if half_life > 0.0 { libm::exp2(-f64::from(self.updates) / half_life) } else { 1.0 }
    }
}

impl Optimiser for Ars {
    const ALIKE: usize = 2;

    fn new(mean: Vec<f32>, _: &Config) -> Self {
        Self { mean, updates: 0 }
    }

    fn mean(&self) -> &[f32] {
        &self.mean
    }

    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Vec<f32>> {
        let settings = &config.search.optimiser;
        let (seed, noise): (u64, _) = (rng.random(), settings.noise * self.decay(settings));
        let pair = |direction: u32| {
            let rng = &mut stream(seed, &[direction.into()]);
            let either_way = |&mean: &f32| {
                let change = (noise * normal(rng)) as f32;
                (mean + change, mean - change)
            };
            let (plus, minus): (Vec<f32>, Vec<f32>) = self.mean.iter().map(either_way).unzip();
            [plus, minus]
        };
        (0..config.population / 2).into_par_iter().flat_map_iter(pair).collect()
    }

    fn tell(&mut self, config: &Config, tried: &[&[f32]], scores: &[f64]) {
        let settings = &config.search.optimiser;
        let mut pairs: Vec<_> = tried.as_chunks().0.iter().zip(scores.as_chunks().0).collect();
        pairs.sort_by(|(_, [a, b]), (_, [c, d])| c.max(*d).total_cmp(&a.max(*b)));
        pairs.truncate(((settings.top * pairs.len() as f64).round() as usize).max(1));
        let (kept, count) = (|| pairs.iter().flat_map(|pair| pair.1), pairs.len() as f64);
        let mean = kept().sum::<f64>() / (2.0 * count);
        let deviation =
            (kept().map(|it| (it - mean) * (it - mean)).sum::<f64>() / (2.0 * count)).sqrt();
        // θ += step / (count × deviation) × Σ (r₊ − r₋) δ, where θ₊ − θ₋ = 2 × noise × δ.
        for &([plus, minus], [better, worse]) in pairs.iter().filter(|_| deviation > 0.0) {
            let weight =
                settings.step * (better - worse) / (count * deviation * 2.0 * settings.noise);
            for (mean, (plus, minus)) in self.mean.iter_mut().zip(plus.iter().zip(*minus)) {
                *mean += weight as f32 * (plus - minus);
            }
        }
        self.updates += 1;
    }
}
