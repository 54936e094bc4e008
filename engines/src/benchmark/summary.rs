//! One figure for a group of workloads, and who is ahead by it.

use super::{Engine, Measurement, Metric};

/// An engine is ahead if the other's figure is this many times its own.
const CLEAR_LEAD: f64 = 1.1;

/// A metric over several workloads: the mean time, the number of blow-ups, or else the median.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The figure.
    pub value: f64,
    /// How many workloads it covers.
    pub count: usize,
}

fn find(input: &[Measurement], engine: Engine, dt: f64, metric: Metric) -> Option<f64> {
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

/// [`Engine::Sphyl`] against another engine, at one step, on the workloads that both were measured on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// Our figure.
    pub ours: f64,
    /// The other engine's.
    pub theirs: f64,
    /// `None` if the two are within a tenth of each other, or both too small to matter.
    pub winner: Option<Engine>,
}

impl Comparison {
    /// `None` if no workload was measured in both.
    pub fn of(group: &[Vec<Measurement>], other: Engine, dt: f64, metric: Metric) -> Option<Self> {
        let both = |input: &Vec<Measurement>| {
            find(input, Engine::Sphyl, dt, metric).zip(find(input, other, dt, metric))
        };
        let (ours, theirs) = group.iter().filter_map(both).unzip();
        let (ours, theirs) =
            (Summary::new(metric, ours)?.value, Summary::new(metric, theirs)?.value);
        // A tenth of a millimetre, or a ten-thousandth of the energy or the travel.
        let negligible = if metric == Metric::Time { 0.0 } else { 1e-4 };
        let beats = |less: f64, more: f64| more > (CLEAR_LEAD * less).max(less + negligible);
        let winner =
            beats(ours, theirs).then_some(Engine::Sphyl).or(beats(theirs, ours).then_some(other));
        Some(Self { ours, theirs, winner })
    }
}
