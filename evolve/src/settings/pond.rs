//! A config's `[pond]` table. docs/pond.md describes it for users.

use serde::{Deserialize, Serialize};

use crate::formula::Formula;

/// The water, the food and the rules of life in the task `pond`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PondSettings {
    /// Simulated time, in seconds.
    pub duration: f64,
    /// Its length and its width, in metres. Each side joins the opposite one.
    pub size: f64,
    /// In metres.
    pub depth: f64,
    /// How many bits of food appear in a second.
    pub food: f64,
    /// The most bits that it holds. It starts with half as many.
    pub max_food: u32,
    /// Of one bit, in joules.
    pub food_energy: f64,
    /// No swimmer mates while there are this many.
    pub capacity: u32,
    /// How far a swimmer sees food and mates, in metres.
    pub sight: f64,
    /// Food this near its centre of mass is eaten, in metres. A mate may be twice as far.
    pub reach: f64,
    /// Under this many joules it seeks food, and otherwise a mate. A founder starts with as many.
    pub hunger: f64,
    /// What it spends besides its motors' work, in watts.
    pub metabolism: f64,
    /// The age from which it can mate, in seconds.
    pub maturity: f64,
    /// The age at which it dies, in seconds.
    pub lifespan: f64,
    /// Of the mates near it, it seeks the one for whose measures this is greatest.
    pub taste: Formula,
    /// If false, a child's genes come from two of the latest births, living or dead, at random.
    pub heredity: bool,
}

impl Default for PondSettings {
    fn default() -> Self {
        Self {
            duration: 1800.0,
            size: 60.0,
            depth: 8.0,
            food: 14.0,
            max_food: 2000,
            food_energy: 60_000.0,
            capacity: 2000,
            sight: 10.0,
            reach: 0.7,
            hunger: 150_000.0,
            metabolism: 1000.0,
            maturity: 15.0,
            lifespan: 300.0,
            taste: Formula::new("0"),
            heredity: true,
        }
    }
}
