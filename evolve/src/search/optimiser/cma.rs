//! CMA-ES, with the constants of Hansen's tutorial (2016). As in Krause, Arbonès & Igel (2016), the
//! Cholesky factor A of the covariance stands for its square root.

use serde::{Deserialize, Serialize};
use sphyl_genome::{Rng, normal};

use super::Optimiser;
use crate::settings::Config;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CmaEs {
    mean: Vec<f32>,
    sigma: f64,
    /// Its lower triangle, row by row.
    covariance: Vec<Vec<f64>>,
    /// The evolution paths of the covariance and of the step size.
    path: Vec<f64>,
    sigma_path: Vec<f64>,
}

/// So that weights stay finite, whatever the scores.
const MOST_SIGMA: f64 = 1e3;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl CmaEs {
    fn cholesky(&self) -> Vec<Vec<f64>> {
        let mut factor: Vec<Vec<f64>> = Vec::with_capacity(self.covariance.len());
        for covariances in &self.covariance {
            let mut row = solve(&factor, covariances);
            row.push((covariances[row.len()] - dot(&row, &row)).max(1e-20).sqrt());
            factor.push(row);
        }
        factor
    }
}

/// A⁻¹ y, by forward substitution.
fn solve(factor: &[Vec<f64>], y: &[f64]) -> Vec<f64> {
    let mut x = Vec::with_capacity(y.len());
    factor.iter().zip(y).for_each(|(row, y)| x.push((y - dot(row, &x)) / row[x.len()]));
    x
}

impl Optimiser for CmaEs {
    const ALIKE: usize = usize::MAX;

    fn new(mean: Vec<f32>, config: &Config) -> Self {
        let row = |i: usize| (0..=i).map(|j| f64::from(i == j)).collect();
        let (covariance, zeros) = ((0..mean.len()).map(row).collect(), vec![0.0; mean.len()]);
        Self {
            mean,
            sigma: config.search.optimiser.noise,
            covariance,
            path: zeros.clone(),
            sigma_path: zeros,
        }
    }

    fn mean(&self) -> &[f32] {
        &self.mean
    }

    fn is_whole(&self) -> bool {
        let rows = self.covariance.iter().map(Vec::len);
        rows.eq(1..=self.mean.len())
            && [self.path.len(), self.sigma_path.len()] == [self.mean.len(); 2]
    }

    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Vec<f32>> {
        let factor = self.cholesky();
        let sample = |_| {
            let z: Vec<f64> = self.mean.iter().map(|_| normal(rng)).collect();
            self.mean
                .iter()
                .zip(&factor)
                .map(|(mean, row)| mean + (self.sigma * dot(row, &z)) as f32)
                .collect()
        };
        (0..config.population).map(sample).collect()
    }

    fn tell(&mut self, config: &Config, tried: &[&[f32]], scores: &[f64]) {
        let mut order: Vec<usize> = (0..tried.len()).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        order
            .truncate(((config.search.optimiser.top * tried.len() as f64).round() as usize).max(1));
        let raw = (1..=order.len()).map(|rank| libm::log((order.len() as f64 + 0.5) / rank as f64));
        let total: f64 = raw.clone().sum();
        let weights: Vec<f64> = raw.map(|weight| weight / total).collect();
        let (n, effective) = (self.mean.len() as f64, 1.0 / dot(&weights, &weights));
        let c_sigma = (effective + 2.0) / (n + effective + 5.0);
        let damping = 1.0 + c_sigma + 2.0 * (((effective - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0);
        let c_path = (4.0 + effective / n) / (n + 4.0 + 2.0 * effective / n);
        let c_one = 2.0 / ((n + 1.3) * (n + 1.3) + effective);
        let c_rank = (2.0 * (effective - 2.0 + 1.0 / effective)
            / ((n + 2.0) * (n + 2.0) + effective))
            .min(1.0 - c_one);

        let step = |&at: &usize| {
            Vec::from_iter(
                tried[at].iter().zip(&self.mean).map(|(x, m)| f64::from(x - m) / self.sigma),
            )
        };
        let steps: Vec<Vec<f64>> = order.iter().map(step).collect();
        let weighted = |of: &dyn Fn(&[f64]) -> f64| {
            steps.iter().zip(&weights).map(|(y, w)| w * of(y)).sum::<f64>()
        };
        let shift: Vec<f64> = (0..self.mean.len()).map(|i| weighted(&|y| y[i])).collect();
        let follow = |path: &mut [f64], rate: f64, toward: &[f64]| {
            let gain = (rate * (2.0 - rate) * effective).sqrt();
            path.iter_mut()
                .zip(toward)
                .for_each(|(it, toward)| *it = (1.0 - rate) * *it + gain * toward);
        };
        let whitened = solve(&self.cholesky(), &shift);
        follow(&mut self.sigma_path, c_sigma, &whitened);
        follow(&mut self.path, c_path, &shift);
        for (i, row) in self.covariance.iter_mut().enumerate() {
            for (j, entry) in row.iter_mut().enumerate() {
                let learned =
                    c_one * self.path[i] * self.path[j] + c_rank * weighted(&|y| y[i] * y[j]);
                *entry = (1.0 - c_one - c_rank) * *entry + learned;
            }
        }
        self.mean
            .iter_mut()
            .zip(&shift)
            .for_each(|(mean, shift)| *mean += (self.sigma * shift) as f32);
        // The length that a path of random steps would have.
        let expected = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let excess = dot(&self.sigma_path, &self.sigma_path).sqrt() / expected - 1.0;
        self.sigma = (self.sigma * libm::exp((c_sigma / damping * excess).min(1.0)))
            .clamp(1e-12, MOST_SIGMA);
    }
}
