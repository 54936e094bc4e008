//! How a trial's measures become a fitness. docs/fitness.md describes it for users.

mod formula;
mod syntax;
mod vocabulary;

use serde::{Deserialize, Serialize};

pub use self::formula::Formula;
use crate::{Config, Measuring, Progress};

/// How a trial is scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FitnessSettings {
    /// What creatures are selected for. By default it is `score`, the task's own.
    pub formula: Formula,
    /// The `score` of a swimmer or walker is divided by the body's length to this power.
    pub length_exponent: f64,
    /// How far ahead `sustained_speed` looks, in seconds.
    pub horizon: f64,
    /// The direction that `heading_distance` is measured along.
    pub heading: [f64; 3],
}

impl Default for FitnessSettings {
    fn default() -> Self {
        let formula = Formula::default();
        Self { formula, length_exponent: 0.5, horizon: 50.0, heading: [1.0, 0.0, 0.0] }
    }
}

impl Config {
    /// What a trial must measure for a run to score and place a creature.
    pub(crate) fn measuring(&self) -> Measuring {
        let mut names = self.fitness.formula.measures();
        names.extend(self.search.measures().into_iter().flatten());
        names.extend(self.task.rules().measures());
        Measuring::only(&names)
    }

    /// Whether hopeless trials end early. The stops look at the task's progress, which says nothing
    /// of what another formula would give.
    pub(crate) fn stops_early(&self) -> bool {
        let formula = &self.fitness.formula;
        let is_travel = formula.is_travel() && self.task.progress() == Progress::Distance;
        self.trial.early_stops && (formula.is_score() || is_travel)
    }
}
