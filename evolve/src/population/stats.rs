//! A run's statistics.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Inviable;

use super::Individual;

/// Counts since the run began. Each birth is one of `evaluations`, `reused` or `rejected`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Totals {
    /// Creatures that were simulated.
    pub evaluations: u64,
    /// Physics steps that they took, in all their trials.
    pub steps: u64,
    /// Those of them that blew up.
    pub unstable: u64,
    /// Those of them that were stopped early.
    pub stopped_early: u64,
    /// Trials beyond the first.
    pub confirmations: u64,
    /// Children that were the same creature as a parent.
    pub reused: u64,
    /// Children that were not worth a trial, by reason.
    pub rejected: BTreeMap<String, u64>,
}

impl Totals {
    pub(crate) const UNDRIVEN: &str = "no_driven_effector";

    pub(crate) fn reasons() -> impl Iterator<Item = &'static str> {
        std::iter::once(Self::UNDRIVEN).chain(Inviable::ALL.iter().map(|reason| reason.name()))
    }

    pub(crate) fn counts(&self) -> impl Iterator<Item = u64> {
        let Self { evaluations, steps, unstable, stopped_early, confirmations, reused, rejected } =
            self;
        let counts = [evaluations, steps, unstable, stopped_early, confirmations, reused];
        counts.into_iter().chain(rejected.values()).copied()
    }

    pub(crate) fn reject(&mut self, reason: &str) {
        *self.rejected.entry(reason.into()).or_default() += 1;
    }
}

/// How things stood at the end of a generation.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StatsRow {
    /// From 0.
    pub generation: u32,
    /// The champion's fitness.
    pub best: f64,
    /// The population's mean fitness, with the rejected as 0.
    pub mean: f64,
    /// The champion's parts.
    pub best_parts: u32,
    /// The mean parts of those that were not rejected.
    pub mean_parts: f64,
    /// The chance that two of them, drawn at random, have different body plans.
    pub diversity: f64,
    /// Counts since the run began.
    pub totals: Totals,
}

impl StatsRow {
    pub(crate) fn new(
        generation: u32,
        champion: &Individual,
        population: &[Arc<Individual>],
        totals: &Totals,
    ) -> Self {
        let scores = || population.iter().map(|individual| &individual.score);
        let mut plans = BTreeMap::<u32, f64>::new();
        for score in scores().filter(|score| score.parts > 0) {
            *plans.entry(score.body_plan).or_default() += 1.0;
        }
        let bodies = plans.values().sum::<f64>().max(1.0);
        let alike = plans.values().map(|count| count * count).sum::<f64>().max(1.0);
        Self {
            generation,
            best: champion.score.fitness,
            mean: scores().fold(0.0, |sum, score| sum + score.fitness)
                / population.len().max(1) as f64,
            best_parts: champion.score.parts,
            mean_parts: scores().fold(0.0, |sum, score| sum + f64::from(score.parts)) / bodies,
            diversity: 1.0 - alike / (bodies * bodies),
            totals: totals.clone(),
        }
    }
}

/// A stats.csv that has been read, whichever columns it has.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StatsTable {
    /// The names of the columns.
    pub columns: Vec<String>,
    /// A finite number for each column.
    pub rows: Vec<Vec<f64>>,
    /// Why a generation has no row, if one has none. A last line that is still being written
    /// is no damage.
    pub damage: Option<String>,
}

impl StatsTable {
    /// One column's value in each generation.
    pub fn column(&self, name: &str) -> Option<Vec<f64>> {
        let index = self.columns.iter().position(|column| column == name)?;
        Some(self.rows.iter().map(|row| row[index]).collect())
    }
}
