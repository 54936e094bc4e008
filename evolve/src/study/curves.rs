//! How a group of runs fared as evaluations were spent.

use rayon::prelude::*;

use super::statistics::{quantile, sorted};
use super::{Group, Study};
use crate::error::Error;
use crate::store::RunFolder;

const POINTS: usize = 160;

/// A group of runs at one count of evaluations.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The count.
    pub evaluations: f64,
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [f64; 3],
}

/// Each run is its evaluations and its values, a row for each generation. A run's value at a count
/// is that of its last generation within it, so the curve covers only counts that all have reached.
fn curve(runs: &[(Vec<f64>, Vec<f64>)]) -> Vec<CurvePoint> {
    let first = runs.iter().filter_map(|run| run.0.first().copied()).fold(0.0, f64::max);
    let last = runs.iter().filter_map(|run| run.0.last().copied()).fold(f64::INFINITY, f64::min);
    let point = |step: usize| {
        let evaluations = first + (last - first).max(0.0) * step as f64 / POINTS as f64;
        let value = |(spent, values): &(Vec<f64>, Vec<f64>)| {
            values
                .get(spent.partition_point(|&spent| spent <= evaluations).checked_sub(1)?)
                .copied()
        };
        let values = sorted(runs.iter().filter_map(value).collect());
        CurvePoint { evaluations, quartiles: [0.25, 0.5, 0.75].map(|at| quantile(&values, at)) }
    };
    let points = (0..=if last > first { POINTS } else { 0 }).map(point);
    points.filter(|point| point.quartiles[1].is_finite()).collect()
}

impl Study {
    /// One column of the runs' stats.csv against their [cost](Study::cost_column). It is empty if
    /// they lack the column.
    pub fn curve(&self, group: &Group, column: &str) -> Result<Vec<CurvePoint>, Error> {
        let read = |&(slot, _): &_| {
            let stats = RunFolder::open(&self.run_folder(slot))?.stats()?;
            Ok(stats.column(self.cost_column(slot)).zip(stats.column(column)))
        };
        let runs: Vec<_> = group.runs.par_iter().map(read).collect::<Result<_, Error>>()?;
        let mut runs: Vec<_> = runs.into_iter().flatten().collect();
        if group.runs.iter().all(|&(slot, _)| self.is_pond(slot)) {
            // A pond that died out stays as it ended, and does not cut the others' curve short.
            let end = runs.iter().filter_map(|run| run.0.last().copied()).fold(0.0, f64::max);
            for (times, values) in &mut runs {
                times.push(end);
                values.extend(values.last().copied());
            }
        }
        Ok(curve(&runs))
    }
}
