//! What one engine made of one workload at one step size.

use glam::DVec3;
use serde::Serialize;

use super::timing::Outcome;
use super::{Engine, Workload};
use crate::error::EngineError;

/// An error is relative to at least this much travel, in metres.
const LEAST_TRAVEL: f64 = 0.001;

/// Something that is measured. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// CPU seconds per step.
    Time,
    /// 1 for a blow-up, and otherwise 0.
    BlowUps,
    /// The deepest that a solid was in the ground, in metres.
    Penetration,
    /// The deepest that two solids were in each other, in metres.
    SelfPenetration,
    /// The furthest that a joint came apart, in metres.
    JointGap,
    /// How far the centre of mass moved when driven in vacuum, in metres.
    Drift,
    /// The share of its kinetic energy that the bare mechanism gained or lost while coasting.
    EnergyError,
    /// The distance from where the engine's fine step ended, as a share of that run's travel.
    Error,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 8] = [
        Self::Time,
        Self::BlowUps,
        Self::Penetration,
        Self::SelfPenetration,
        Self::JointGap,
        Self::Drift,
        Self::EnergyError,
        Self::Error,
    ];
}

/// One engine on one workload at one step size. A metric is `None` if it was not measured, and
/// infinite if its own run blew up; JSON has `null` for both.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The engine.
    pub engine: Engine,
    /// The step, in seconds.
    pub dt: f64,
    /// `ok`, `unstable` or `refused`.
    pub status: &'static str,
    /// Why the engine refused the workload.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// How far the centre of mass went; along the ground, if there is one.
    pub displacement: Option<DVec3>,
    seconds_per_step: Option<f64>,
    max_penetration: Option<f64>,
    max_self_penetration: Option<f64>,
    max_joint_gap: Option<f64>,
    drift: Option<f64>,
    energy_error: Option<f64>,
    error: Option<f64>,
}

impl Measurement {
    pub(super) fn new(
        engine: Engine,
        dt: f64,
        workload: &Workload,
        driven: &Outcome,
        [fine, vacuum, coasting]: [Option<&Outcome>; 3],
    ) -> Self {
        let sound = (!driven.blew_up).then_some(driven);
        let unless_blown =
            |run: &Outcome, value: f64| if run.blew_up { f64::INFINITY } else { value };
        let travel = workload.travel(driven.displacement);
        let error = fine.filter(|fine| !fine.blew_up).map(|fine| {
            let truth = workload.travel(fine.displacement);
            unless_blown(driven, travel.distance(truth) / truth.length().max(LEAST_TRAVEL))
        });
        let gained = |run: &Outcome| run.kinetic_energy[1] / run.kinetic_energy[0] - 1.0;
        Self {
            engine,
            dt,
            status: if driven.blew_up { "unstable" } else { "ok" },
            cause: None,
            displacement: sound.map(|_| travel),
            seconds_per_step: sound.map(|run| run.seconds / run.steps as f64),
            max_penetration: sound.map(|run| run.max_penetration),
            max_self_penetration: sound.map(|run| run.max_self_penetration),
            max_joint_gap: sound.map(|run| run.max_joint_gap),
            drift: vacuum.map(|run| unless_blown(run, run.displacement.length())),
            energy_error: coasting.map(|run| unless_blown(run, gained(run).abs())),
            error,
        }
    }

    pub(super) fn refused(engine: Engine, dt: f64, cause: &EngineError) -> Self {
        Self {
            engine,
            dt,
            status: "refused",
            cause: Some(cause.to_string()),
            displacement: None,
            seconds_per_step: None,
            max_penetration: None,
            max_self_penetration: None,
            max_joint_gap: None,
            drift: None,
            energy_error: None,
            error: None,
        }
    }

    /// One of its metrics.
    pub fn get(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Time => self.seconds_per_step,
            Metric::BlowUps => self.cause.is_none().then_some(f64::from(self.status != "ok")),
            Metric::Penetration => self.max_penetration,
            Metric::SelfPenetration => self.max_self_penetration,
            Metric::JointGap => self.max_joint_gap,
            Metric::Drift => self.drift,
            Metric::EnergyError => self.energy_error,
            Metric::Error => self.error,
        }
    }
}
