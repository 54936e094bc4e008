//! The numbers of stats.csv: computing them, writing them and reading them back.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Inviable;

use crate::{Individual, Judgement, Status};

/// Counts since the run began. Each birth is one of `evaluations`, `reused` or `rejected`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

    fn reasons() -> impl Iterator<Item = &'static str> {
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

    pub(crate) fn count(&mut self, judgement: &Judgement) {
        self.evaluations += 1;
        self.unstable += u64::from(judgement.status() == Status::Unstable);
        self.stopped_early += u64::from(judgement.trial.stopped_early);
        self.count_work(judgement);
    }

    /// All that counts of a survivor that is scored again.
    pub(crate) fn count_work(&mut self, judgement: &Judgement) {
        self.steps += judgement.records().map(|record| record.steps).sum::<u64>();
        self.confirmations += judgement.confirmations.len() as u64;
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

    fn cells(&self) -> impl Iterator<Item = (String, String)> {
        let totals = &self.totals;
        let cells = [
            ("generation", self.generation.to_string()),
            ("best", self.best.to_string()),
            ("mean", self.mean.to_string()),
            ("evaluations", totals.evaluations.to_string()),
            ("steps", totals.steps.to_string()),
            ("unstable", totals.unstable.to_string()),
            ("best_parts", self.best_parts.to_string()),
            ("mean_parts", format!("{:.3}", self.mean_parts)),
            ("diversity", format!("{:.4}", self.diversity)),
            ("stopped_early", totals.stopped_early.to_string()),
            ("confirmations", totals.confirmations.to_string()),
            ("reused", totals.reused.to_string()),
        ];
        let rejections = Totals::reasons().map(|reason| {
            (format!("rejected_{reason}"), totals.rejected.get(reason).unwrap_or(&0).to_string())
        });
        cells.into_iter().map(|(name, cell)| (name.into(), cell)).chain(rejections)
    }

    pub(crate) fn csv_header() -> String {
        Self::default().cells().map(|(name, _)| name).collect::<Vec<_>>().join(",") + "\n"
    }

    pub(crate) fn csv_line(&self) -> String {
        self.cells().map(|(_, cell)| cell).collect::<Vec<_>>().join(",") + "\n"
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
    /// Why the rows end before the file does, if they do. A last line that is still being written
    /// is no damage.
    pub damage: Option<String>,
}

impl StatsTable {
    /// The error says why it is no stats file at all.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
        let header = lines.next().filter(|header| header.starts_with("generation,best,"));
        let header = header.ok_or("line 1: expected the columns `generation,best,...`")?;
        let mut table =
            Self { columns: header.split(',').map(Into::into).collect(), ..Self::default() };
        for (index, line) in lines.enumerate() {
            let number = |cell: &str| cell.parse::<f64>().ok().filter(|value| value.is_finite());
            match line.split(',').map(number).collect::<Option<Vec<f64>>>() {
                Some(row) if row.len() == table.columns.len() => table.rows.push(row),
                _ => {
                    let wanted = table.columns.len();
                    table.damage = Some(format!("line {}: expected {wanted} numbers", index + 2));
                    break;
                }
            }
        }
        Ok(table)
    }

    /// One column's value in each generation.
    pub fn column(&self, name: &str) -> Option<Vec<f64>> {
        let index = self.columns.iter().position(|column| column == name)?;
        Some(self.rows.iter().map(|row| row[index]).collect())
    }
}
