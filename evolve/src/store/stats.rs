//! stats.csv: a row for each generation, or for each census of a pond.

use std::collections::BTreeMap;

use super::files::Log;
use super::table::{self, Table};
use crate::error::Error;
use crate::pond::Census;
use crate::population::{StatsRow, StatsTable, Totals};
use crate::trial::Kind;

const REQUIRED: [&str; 2] = ["generation", "best"];
const REQUIRED_OF_POND: [&str; 2] = ["time", "population"];

impl StatsRow {
    /// Each cell, with its column's name.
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

    /// The first line of a new run's file.
    pub(crate) fn csv_header() -> String {
        table::write([Self::default().cells().map(|(name, _)| name)])
    }

    /// Its line in a file with these columns: a run keeps those that it began with.
    pub(crate) fn csv_line(&self, columns: &[String]) -> String {
        line(self.cells(), columns)
    }
}

fn line(cells: impl Iterator<Item = (String, String)>, columns: &[String]) -> String {
    let cells: BTreeMap<String, String> = cells.collect();
    table::write([columns.iter().map(|name| cells.get(name).map_or("0", String::as_str))])
}

/// Each method is as a [`StatsRow`]'s.
impl Census {
    fn cells(&self) -> impl Iterator<Item = (String, String)> {
        let cells = [
            ("time", self.time.to_string()),
            ("population", self.population.to_string()),
            ("births", self.births.to_string()),
            ("food", self.food.to_string()),
            ("mean_speed", format!("{:.5}", self.mean_speed)),
            ("deaths", self.deaths.to_string()),
            ("stillbirths", self.stillbirths.to_string()),
            ("unstable", self.unstable.to_string()),
            ("meals", self.meals.to_string()),
            ("mean_generation", format!("{:.2}", self.mean_generation)),
            ("mean_power", format!("{:.1}", self.mean_power)),
            ("efficiency", format!("{:.4}", self.efficiency)),
            ("mean_length", format!("{:.3}", self.mean_length)),
            ("mean_mass", format!("{:.2}", self.mean_mass)),
            ("mean_parts", format!("{:.2}", self.mean_parts)),
            ("kinds", self.kinds.len().to_string()),
        ];
        let count =
            |kind| (format!("kind_{kind}"), self.kinds.get(&kind).unwrap_or(&0).to_string());
        cells.into_iter().map(|(name, cell)| (name.into(), cell)).chain(Kind::SWIMMERS.map(count))
    }

    pub(crate) fn csv_header() -> String {
        table::write([Self::default().cells().map(|(name, _)| name)])
    }

    pub(crate) fn csv_line(&self, columns: &[String]) -> String {
        line(self.cells(), columns)
    }
}

/// The columns of a run's own file.
pub(crate) fn columns_of(stats: &Log) -> Result<Vec<String>, Error> {
    let mut reader = csv::Reader::from_reader(stats.contents()?);
    Ok(reader.headers().into_iter().flatten().map(String::from).collect())
}

impl StatsTable {
    /// The error says why it is no stats file at all.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let of_pond = |cause| Table::find(text, &REQUIRED_OF_POND).map_err(|_| cause);
        let mut table = Table::find(text, &REQUIRED).or_else(of_pond)?;
        let (columns, generation) = (table.columns.clone(), table.place_of(REQUIRED[0]));
        let order = generation.or(table.place_of(REQUIRED_OF_POND[0])).unwrap_or(0);
        let (mut rows, mut damage) = (Vec::new(), None);
        let mut lines = table.rows().peekable();
        while let Some(row) = lines.next() {
            let numbers = columns.iter().enumerate().map(|(place, name)| row.number(place, name));
            let is_too_long = row.cells.iter().skip(columns.len()).any(|cell| !cell.is_empty());
            match numbers.collect::<Result<Vec<f64>, _>>() {
                Ok(numbers) if !is_too_long => rows.push(numbers),
                Ok(_) => {
                    damage = Some(format!("line {}: expected {} numbers", row.line, columns.len()))
                }
                // The last line may be half written.
                Err(_) if lines.peek().is_none() && !text.ends_with('\n') => {}
                Err(cause) => damage = Some(cause),
            }
            if damage.is_some() {
                break;
            }
        }
        // A spreadsheet may have sorted them.
        rows.sort_by(|a, b| a[order].total_cmp(&b[order]));
        let gap = rows.iter().zip(0..).position(|(row, n)| row[order] != f64::from(n));
        if let Some(gap) = gap.filter(|_| generation.is_some()) {
            let found = rows[gap][order];
            damage.get_or_insert(format!("expected generation {gap} next, not {found}"));
        }
        Ok(Self { columns, rows, damage })
    }
}
