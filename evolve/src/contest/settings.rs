//! A config's `[compete]` table.

use serde::{Deserialize, Serialize};

use crate::Config;
use crate::config::{Fault, fault, within};
use crate::search::AnySearch;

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

impl CompeteSettings {
    pub(crate) fn find_fault(&self, config: &Config) -> Result<(), Fault> {
        within("compete.species", self.species, 1..=2)?;
        within("compete.past_champions", self.past_champions, 0..=32)?;
        within("compete.cube_size", self.cube_size, 0.05..=10.0)?;
        within("compete.cube_mass", self.cube_mass, 0.1..=1e4)?;
        within("compete.start", self.start, 0.05..=100.0)?;
        within("compete.embrace", self.embrace, 0.0..=0.9)?;
        if self.start < self.cube_size {
            let cause = "`compete.start` must be at least `compete.cube_size`, so that no creature \
                         starts on the cube";
            return fault(&["compete.start", "compete.cube_size"], cause.into());
        }
        if self.pairing == Pairing::Knockout && self.species > 1 {
            let cause = "a knockout needs one species, as two winners may be of the same one";
            return fault(&["compete.pairing", "compete.species"], cause.into());
        }
        if !config.task.is_relative() {
            return Ok(());
        }
        if !AnySearch::new(config).get().can_rescore() {
            let cause =
                "this `search.method` keeps old scores, and those won against a rival do not keep";
            return fault(&["search.method", "task"], cause.into());
        }
        if config.population < 2 * self.species {
            let cause = "`population` must be at least 2 for each of `compete.species`";
            return fault(&["population", "compete.species"], cause.into());
        }
        if self.pairing == Pairing::All && config.population > MOST_RIVALS {
            let cause = format!("all against all takes a `population` of at most {MOST_RIVALS}");
            return fault(&["population", "compete.pairing"], cause);
        }
        Ok(())
    }
}
