//! Random numbers that repeat on every platform.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};

/// The generator behind every random choice. Its output is the same in every release of `rand`.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// A generator for one purpose, such as `[generation, child]`, unrelated to that for any other.
pub fn stream(seed: u64, purpose: &[u64]) -> Rng {
    Rng::seed_from_u64(purpose.iter().fold(scramble(seed), |hash, &word| scramble(hash ^ word)))
}

/// One step of SplitMix64 (Steele, Lea and Flood).
fn scramble(word: u64) -> u64 {
    let z = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A draw from the standard normal distribution, by Box and Muller's method.
pub fn normal(rng: &mut Rng) -> f64 {
    let (u, v) = (1.0 - rng.random::<f64>(), rng.random::<f64>());
    (-2.0 * libm::log(u)).sqrt() * libm::cos(TAU * v)
}

/// The simple draws that variation is written in.
pub(crate) trait Draw {
    /// True with this probability.
    fn chance(&mut self, probability: f64) -> bool;
    /// Uniform between two bounds.
    fn between(&mut self, range: [f64; 2]) -> f64;
    /// Uniform from 0 to `count` − 1.
    fn below(&mut self, count: usize) -> usize;

    /// +1 or −1.
    fn sign(&mut self) -> f64 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    /// One of the items, if there are any.
    fn pick<T>(&mut self, mut items: impl Iterator<Item = T> + Clone) -> Option<T> {
        let count = items.clone().count();
        items.nth(self.below(count.max(1)))
    }

    /// One of the choices, in proportion to its weight. There must be at least one.
    fn weighted<T: Copy>(&mut self, choices: &[(T, f64)]) -> T {
        let mut left = self.between([0.0, choices.iter().map(|choice| choice.1).sum()]);
        let chosen = choices.iter().find(|choice| {
            left -= choice.1;
            left < 0.0
        });
        chosen.unwrap_or(&choices[0]).0
    }
}

impl Draw for Rng {
    fn chance(&mut self, probability: f64) -> bool {
        self.random::<f64>() < probability
    }

    fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        (low + (high - low) * self.random::<f64>()).min(high)
    }

    // The top half of a 128-bit product, which does not depend on the width of `usize`.
    fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.random::<u64>()) * count as u128) >> 64) as usize
    }
}
