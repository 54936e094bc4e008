//! A config's `[compete]` table.

use serde::{Deserialize, Serialize};

/// The most creatures that one may meet. best.json holds each of its champion's rivals.
pub(crate) const MOST_RIVALS: u32 = 500;

/// Who meets whom in a generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pairing {
    /// Each meets every other.
    All,
    /// Each meets one, drawn at random.
    Random,
    /// Winners meet winners until one is left.
    Knockout,
    /// Each meets the best of the last generation.
    Best,
}

/// The arena of the task `compete`, and who meets whom in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CompeteSettings {
    /// Who meets whom.
    pub pairing: Pairing,
    /// 1, or 2 that share the population, never interbreed, and meet only each other.
    pub species: u32,
    /// With [`Pairing::Best`], each also meets this many earlier champions, drawn at random.
    pub past_champions: u32,
    /// The cube's edge, in metres.
    pub cube_size: f64,
    /// In kg.
    pub cube_mass: f64,
    /// From the cube's centre to each starting line, in metres.
    pub start: f64,
    /// The share of its distance that a creature loses by touching the cube's far side.
    pub embrace: f64,
}

impl Default for CompeteSettings {
    fn default() -> Self {
        Self {
            pairing: Pairing::Best,
            species: 1,
            past_champions: 0,
            cube_size: 0.3,
            cube_mass: 8.0,
            start: 3.0,
            embrace: 0.5,
        }
    }
}
