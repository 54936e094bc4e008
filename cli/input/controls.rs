//! `--controls`: a table of times, and the controls to set at each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sphyl_physics::mjcf::Scene;
use sphyl_physics::read_text_file;

use super::table::Table;
use crate::terminal::failure::bad_input;

const MAX_BYTES: u64 = 64 << 20;
/// Rows times the model's actuators.
const MAX_VALUES: usize = 64 << 20;
const LATEST: f64 = 86_400.0;
const LARGEST: f64 = 1e12;

pub(crate) struct Controls {
    path: PathBuf,
    /// The headings, but for the time's.
    names: Vec<String>,
    /// For each name, its first cell that is no number, as a message.
    faults: Vec<Option<String>>,
    /// Each time, with a control for each name. There is at least one.
    rows: Vec<(f64, Vec<f64>)>,
}

/// A table, fitted to one model.
pub(crate) struct Replay {
    /// Each time, with a control for each actuator.
    pub(crate) rows: Arc<[(f64, Vec<f32>)]>,
    pub(crate) warning: Option<String>,
}

fn is_time(heading: &str) -> bool {
    let letters: String = heading.chars().filter(|it| it.is_alphanumeric()).collect();
    let is_plain = heading.eq_ignore_ascii_case("time");
    is_plain || (letters.eq_ignore_ascii_case("times") && letters.len() < heading.len())
}

impl Controls {
    pub(crate) fn read(path: &Path) -> anyhow::Result<Self> {
        let refuse = |cause: String| bad_input(format!("{}: {cause}", path.display()));
        let text = read_text_file(path, MAX_BYTES).map_err(bad_input)?;
        let no_headings = "no row has the heading `time`; the headings are `time`, in seconds, and \
                           the actuators' names, between commas, semicolons or tabs";
        let table = Table::parse(&text, is_time).unwrap_or_else(|| Err(no_headings.into()));
        let Table { headings: mut names, mut faults, rows: lines } = table.map_err(refuse)?;
        let column = names.iter().position(|name| is_time(name)).unwrap_or_default();
        names.remove(column);
        faults.remove(column).map_or(Ok(()), |fault| Err(refuse(fault)))?;

        let mut rows: Vec<(f64, Vec<f64>)> = Vec::new();
        for (line, mut values) in lines {
            let time = values.remove(column);
            let cause = match rows.last() {
                _ if !(0.0..=LATEST).contains(&time) => {
                    format!("its time, {time:?}, must be from 0 to {LATEST} seconds")
                }
                Some((last, _)) if time <= *last => {
                    format!("its time, {time}, must be later than that of the row above, {last}")
                }
                _ if values.iter().any(|it| it.abs() > LARGEST) => "a control is over 1e12".into(),
                _ => {
                    rows.push((time, values));
                    continue;
                }
            };
            return Err(refuse(format!("line {line}: {cause}")));
        }
        if rows.is_empty() {
            return Err(refuse("it has no rows under its headings".into()));
        }
        Ok(Self { path: path.into(), names, faults, rows })
    }

    /// Until its last row has been held for as long as the one before. `None` if it has one row.
    pub(crate) fn duration(&self) -> Option<f64> {
        self.rows.last_chunk().map(|[before, last]| (2.0 * last.0 - before.0).min(LATEST))
    }

    /// An actuator with no column keeps its value in `held`, or 0.
    pub(crate) fn of(&self, model: &Path, scene: &Scene, held: &[f64]) -> anyhow::Result<Replay> {
        let table = self.path.display();
        let refuse =
            |cause: String| bad_input(format!("{table}, for {}: {cause}", model.display()));
        let actuators: Vec<&str> = scene.body.actuators.iter().map(|it| it.name.as_str()).collect();
        if self.rows.len() * actuators.len() > MAX_VALUES {
            return Err(refuse(format!("its rows times the actuators are over {MAX_VALUES}")));
        }
        let mut columns = vec![None; actuators.len()];
        for (column, name) in self.names.iter().enumerate() {
            let actuator = match (find(&actuators, name, column), &self.faults[column]) {
                (Ok(actuator), None) => actuator,
                (Ok(_), Some(fault)) => return Err(bad_input(format!("{table}: {fault}"))),
                // A column of remarks.
                (Err(_), _) if self.rows.iter().all(|row| row.1[column].is_nan()) => continue,
                (Err(cause), _) => return Err(refuse(cause)),
            };
            if columns[actuator].replace(column).is_some() {
                return Err(refuse(format!("two columns are for the actuator {name:?}")));
            }
        }
        let row = |(time, values): &(f64, Vec<f64>)| {
            let control = |(actuator, column): (usize, &Option<usize>)| {
                column.map_or(held.get(actuator), |it| values.get(it)).map_or(0.0, |&it| it as f32)
            };
            (*time, columns.iter().enumerate().map(control).collect())
        };
        let missing = actuators.iter().zip(&columns).filter(|it| it.1.is_none());
        let missing: Vec<&str> = missing.map(|it| *it.0).collect();
        let warning = (!missing.is_empty()).then(|| {
            format!("{table} has no column for these actuators, which are held: {}", list(&missing))
        });
        Ok(Replay { rows: self.rows.iter().map(row).collect(), warning })
    }
}

/// The actuator that a heading names, or else the unnamed one in its column's place.
fn find(actuators: &[&str], heading: &str, column: usize) -> Result<usize, String> {
    let simple = |name: &str| name.to_lowercase().replace([' ', '_', '-'], "");
    let alike: Vec<usize> =
        (0..actuators.len()).filter(|&it| simple(actuators[it]) == simple(heading)).collect();
    let exact = actuators.iter().position(|&name| name == heading);
    let unnamed = (actuators.get(column) == Some(&"")).then_some(column);
    let found = exact.or(if let [only] = alike[..] { Some(only) } else { unnamed });
    found.ok_or_else(|| format!("no actuator is named {heading:?}; it has {}", list(actuators)))
}

fn list(names: &[&str]) -> String {
    const MOST: usize = 20;
    let shown: Vec<String> = names.iter().take(MOST).map(|name| format!("{name:?}")).collect();
    match names.len() {
        0 => "none".into(),
        1..=MOST => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - MOST),
    }
}
