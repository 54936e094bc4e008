//! What a neuron makes of the weighted sum of any number of inputs.

use std::f32::consts::TAU;

use super::function::{SIGNAL_LIMIT, saturate, sine, wrap};
use super::snapshot::{Exchange, exchange_all};

/// A neuron's response to `u`, the weighted sum of its inputs. `s` is its state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Response {
    /// u
    Total,
    /// `high` if u > `threshold`, else `low`. Its output before the first tick is its state.
    Threshold {
        /// What u must pass.
        threshold: f32,
        /// The output if it does not.
        low: f32,
        /// The output if it does.
        high: f32,
    },
    /// Framsticks' standard neuron: v ← force (u − s) + inertia v, then s ← s + v. The output is
    /// the logistic function of steepness × s, stretched to run from `low` to 1.
    Inertial {
        /// How hard the state is pulled toward u.
        force: f32,
        /// The share of its speed that the state keeps in a tick.
        inertia: f32,
        /// The logistic function's scale.
        steepness: f32,
        /// The lowest output.
        low: f32,
    },
    /// s ← s + (step + u) / 2π; sin 2π s
    Sine {
        /// In radians a tick.
        step: f32,
    },
    /// u − the last u
    Change,
    /// Uniform from −1 to 1, in a sequence that its first state chooses.
    Noise,
}

/// What a [`Response`] keeps between ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Memory {
    state: f32,
    speed: f32,
    seed: u32,
}

impl Memory {
    pub(super) fn new(state: f32) -> Self {
        Self { state, speed: 0.0, seed: state.to_bits() }
    }

    pub(super) fn exchange(&mut self, with: Exchange<'_>) {
        exchange_all([&mut self.state, &mut self.speed], with);
        self.seed = with(self.seed);
    }
}

impl Response {
    /// GOLEM's neuron: 1 if u > `threshold`, else 0.
    pub const fn firing_above(threshold: f32) -> Self {
        Self::Threshold { threshold, low: 0.0, high: 1.0 }
    }

    /// Its name, without its parameters.
    pub fn name(self) -> &'static str {
        match self {
            Self::Total => "total",
            Self::Threshold { .. } => "threshold",
            Self::Inertial { .. } => "inertial",
            Self::Sine { .. } => "sine",
            Self::Change => "change",
            Self::Noise => "noise",
        }
    }

    /// Its parameters, by name.
    pub fn parameters(self) -> Vec<(&'static str, f32)> {
        match self {
            Self::Threshold { threshold, low, high } => {
                vec![("threshold", threshold), ("low", low), ("high", high)]
            }
            Self::Inertial { force, inertia, steepness, low } => {
                vec![("force", force), ("inertia", inertia), ("steepness", steepness), ("low", low)]
            }
            Self::Sine { step } => vec![("step", step)],
            Self::Total | Self::Change | Self::Noise => Vec::new(),
        }
    }

    /// The output before the first tick.
    pub(super) fn first_output(self, state: f32) -> f32 {
        let output = match self {
            Self::Threshold { .. } => state,
            Self::Inertial { steepness, low, .. } => logistic(steepness * state, low),
            _ => 0.0,
        };
        saturate(output, SIGNAL_LIMIT)
    }

    /// One tick. The output is finite and within [`SIGNAL_LIMIT`].
    #[inline(always)]
    pub(super) fn apply(self, u: f32, Memory { state, speed, seed }: &mut Memory) -> f32 {
        let output = match self {
            Self::Total => u,
            Self::Threshold { threshold, high, .. } if u > threshold => high,
            Self::Threshold { low, .. } => low,
            Self::Inertial { force, inertia, steepness, low } => {
                *speed = saturate(force * (u - *state) + inertia * *speed, f32::MAX);
                *state = saturate(*state + *speed, SIGNAL_LIMIT);
                logistic(steepness * *state, low)
            }
            Self::Sine { step } => {
                // Past 2²² turns, `wrap` no longer rounds.
                *state = wrap(*state + saturate((step + u) * (1.0 / TAU), 1e6));
                sine(*state)
            }
            Self::Change => u - std::mem::replace(state, u),
            Self::Noise => {
                // A Weyl sequence through MurmurHash3's finaliser.
                *seed = seed.wrapping_add(0x9e37_79b9);
                let z = (*seed ^ (*seed >> 16)).wrapping_mul(0x85eb_ca6b);
                let z = (z ^ (z >> 13)).wrapping_mul(0xc2b2_ae35);
                (z ^ (z >> 16)) as i32 as f32 / 2_147_483_648.0
            }
        };
        saturate(output, SIGNAL_LIMIT)
    }
}

/// From `low` to 1. Written with tanh, which keeps the small signals near 0 that gaits grow from.
#[inline(always)]
fn logistic(x: f32, low: f32) -> f32 {
    0.5 * (1.0 + low) + 0.5 * (1.0 - low) * libm::tanhf(0.5 * x)
}
