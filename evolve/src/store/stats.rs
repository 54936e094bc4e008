//! stats.csv: a row for each generation.

use std::collections::BTreeMap;

use super::files::Log;
use super::table::{self, Table};
use crate::error::Error;
use crate::population::{StatsRow, StatsTable, Totals};

const REQUIRED: [&str; 2] = ["generation", "best"];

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
        let cells: BTreeMap<String, String> = self.cells().collect();
        table::write([columns.iter().map(|name| cells.get(name).map_or("0", String::as_str))])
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
        let mut table = Table::find(text, &REQUIRED)?;
        let (columns, generation) =
            (table.columns.clone(), table.place_of(REQUIRED[0]).unwrap_or(0));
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
        rows.sort_by(|a, b| a[generation].total_cmp(&b[generation]));
        if let Some(gap) = rows.iter().zip(0..).position(|(row, n)| row[generation] != f64::from(n))
        {
            let found = rows[gap][generation];
            damage.get_or_insert(format!("expected generation {gap} next, not {found}"));
        }
        Ok(Self { columns, rows, damage })
    }
}
