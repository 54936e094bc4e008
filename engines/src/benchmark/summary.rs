//! One figure for a group of workloads.

use super::{Engine, Measurement, Metric};

/// A metric over several workloads: the mean time, the number of blow-ups, or else the median.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The figure.
    pub value: f64,
    /// How many workloads it covers.
    pub count: usize,
}

pub(super) fn find(input: &[Measurement], engine: Engine, dt: f64, metric: Metric) -> Option<f64> {
    input.iter().find(|one| one.engine == engine && one.dt == dt)?.get(metric)
}

impl Summary {
    /// Over those of a group's workloads for which it was measured, if any.
    pub fn of(group: &[Vec<Measurement>], engine: Engine, dt: f64, metric: Metric) -> Option<Self> {
        Self::new(
            metric,
            group.iter().filter_map(|input| find(input, engine, dt, metric)).collect(),
        )
    }

    pub(super) fn new(metric: Metric, mut values: Vec<f64>) -> Option<Self> {
        let count = values.len();
        values.sort_by(f64::total_cmp);
        let value = match metric {
            _ if count == 0 => return None,
            Metric::Time => values.iter().sum::<f64>() / count as f64,
            Metric::BlowUps => values.iter().sum(),
            _ => (values[(count - 1) / 2] + values[count / 2]) / 2.0,
        };
        Some(Self { value, count })
    }
}
