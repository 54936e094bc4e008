//! Runs workloads in one engine, and times them.

use std::cmp::Reverse;
use std::fmt;

use cpu_time::ThreadTime;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use sphyl_physics::{
    Backend, Batch, ContactModel, Diagnostics, Episode, Lane, Model, Next, Simulation, State,
    Totals,
};

use super::{Mujoco, Workload};
use crate::error::{EngineError, NO_RAPIER};
#[cfg(feature = "rapier")]
use crate::rapier::{Rapier, RapierJoints};

/// An engine, with its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Engine {
    /// Ours as evolution uses it, with a body in every lane.
    Sphyl,
    /// The same motion, one body at a time.
    SphylAlone,
    /// Ours, with explicit contact springs as Sims had them.
    SphylExplicit,
    /// Rapier, with impulse joints.
    RapierImpulse,
    /// Rapier, with multibody joints.
    RapierMultibody,
    /// MuJoCo's `implicitfast` integrator, its fastest that is stable.
    Mujoco,
    /// MuJoCo's `discrete` integrator, its most accurate.
    MujocoDiscrete,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How one run ended.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Outcome {
    pub steps: u64,
    /// Of CPU time.
    pub seconds: f64,
    pub blew_up: bool,
    pub displacement: DVec3,
    /// At the start and at the end.
    pub kinetic_energy: [f64; 2],
    pub max_speed: f64,
    pub max_penetration: f64,
    pub max_self_penetration: f64,
    pub max_joint_gap: f64,
}

impl Outcome {
    /// There is no `last` if it diverged.
    fn new(first: Totals, last: Option<Totals>, diagnostics: Diagnostics) -> Self {
        let end = last.unwrap_or(first);
        Self {
            steps: diagnostics.steps,
            seconds: 0.0,
            blew_up: last.is_none(),
            displacement: end.centre_of_mass - first.centre_of_mass,
            kinetic_energy: [first.kinetic_energy, end.kinetic_energy],
            max_speed: diagnostics.max_speed,
            max_penetration: diagnostics.max_penetration,
            max_self_penetration: diagnostics.max_self_penetration,
            max_joint_gap: 0.0,
        }
    }
}

impl Engine {
    /// Every engine, ours first.
    pub const ALL: [Self; 7] = [
        Self::Sphyl,
        Self::SphylAlone,
        Self::SphylExplicit,
        Self::RapierImpulse,
        Self::RapierMultibody,
        Self::Mujoco,
        Self::MujocoDiscrete,
    ];

    /// Whether it is run by a [`Mujoco`].
    pub fn needs_mujoco(self) -> bool {
        matches!(self, Self::Mujoco | Self::MujocoDiscrete)
    }

    /// Why it cannot be run here, if it cannot.
    pub fn check(self, mujoco: Option<&Mujoco>) -> Result<(), EngineError> {
        let cause = match (self, mujoco) {
            (Self::RapierImpulse | Self::RapierMultibody, _) if !cfg!(feature = "rapier") => {
                NO_RAPIER.into()
            }
            (_, None) if self.needs_mujoco() => "MuJoCo was not found".into(),
            (Self::MujocoDiscrete, Some(mujoco)) if !mujoco.has_discrete() => {
                format!("MuJoCo {} has no `discrete` integrator", mujoco.version())
            }
            _ => return Ok(()),
        };
        Err(EngineError::Unavailable(cause))
    }

    /// What it leaves out of a workload, as a sentence without its subject.
    pub fn omissions(self, Workload { body, world, .. }: &Workload) -> Option<String> {
        #[cfg(feature = "rapier")]
        if matches!(self, Self::RapierImpulse | Self::RapierMultibody) {
            return Rapier::omissions(body, world, self.rapier_joints());
        }
        let has_solids = body.links.iter().any(|link| !link.shapes.is_empty());
        let is_soft = has_solids && world.contact_model == ContactModel::Compliant;
        (self == Self::SphylExplicit && is_soft).then(|| "leaves out soft contacts".into())
    }

    #[cfg(feature = "rapier")]
    fn rapier_joints(self) -> RapierJoints {
        if self == Self::RapierImpulse { RapierJoints::Impulse } else { RapierJoints::Multibody }
    }

    /// Whether it steps several bodies at once, and so can only be timed on all of them.
    pub(super) fn is_batched(self) -> bool {
        matches!(self, Self::Sphyl | Self::SphylExplicit)
    }

    /// Each workload's outcome after `duration` seconds, on the calling thread.
    pub(super) fn run(
        self,
        workloads: &[&Workload],
        dt: f64,
        duration: f64,
        mujoco: Option<&Mujoco>,
    ) -> Vec<Result<Outcome, EngineError>> {
        let steps = ((duration / dt).round() as u64).max(1);
        let alone = |&workload: &&Workload| {
            self.check(mujoco)?;
            match (self, mujoco) {
                #[cfg(feature = "rapier")]
                (Self::RapierImpulse | Self::RapierMultibody, _) => {
                    self.in_rapier(workload, dt, steps)
                }
                (Self::Mujoco, Some(mujoco)) => {
                    mujoco.run(workload, "mjINT_IMPLICITFAST", dt, steps)
                }
                (Self::MujocoDiscrete, Some(mujoco)) => {
                    mujoco.run(workload, "mjINT_DISCRETE", dt, steps)
                }
                _ => self.on_lanes(&[workload], dt, steps).map(|mut one| one.remove(0)),
            }
        };
        let mut outcomes: Vec<_> = if !self.is_batched() {
            workloads.iter().map(alone).collect()
        } else {
            match self.on_lanes(workloads, dt, steps) {
                Ok(outcomes) => outcomes.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error); workloads.len()],
            }
        };
        for (outcome, workload) in outcomes.iter_mut().zip(workloads) {
            if let Ok(outcome) = outcome {
                outcome.blew_up |= outcome.max_speed > workload.speed_limit(duration);
            }
        }
        outcomes
    }

    /// A batch's last lanes are filled with repeats, and each run is charged by its steps.
    fn on_lanes(
        self,
        workloads: &[&Workload],
        dt: f64,
        steps: u64,
    ) -> Result<Vec<Outcome>, EngineError> {
        let mut batch = Batch::new(Backend::Widest);
        let runs =
            workloads.len().next_multiple_of(if self.is_batched() { batch.lanes() } else { 1 });
        let mut episodes = Vec::new();
        for (index, &workload) in workloads.iter().cycle().take(runs).enumerate() {
            let mut world = workload.world.clone();
            world.contact_model = match (self, world.contact_model) {
                (Self::SphylExplicit, _) => ContactModel::Explicit,
                (_, ContactModel::Compliant) => ContactModel::Compliant,
                _ => ContactModel::Implicit,
            };
            let model = Model::new(&workload.body, &world)?;
            let start = model.state(&workload.qpos, &workload.qvel)?;
            episodes.push((index, OnLane { workload, model, start, dt, taken: 0, steps }));
        }
        let starts: Vec<_> = episodes
            .iter()
            .map(|(_, one)| (one.model.clone(), one.model.totals(&one.start)))
            .collect();
        episodes.sort_by_cached_key(|(_, one)| {
            (Reverse(one.workload.links()), one.workload.body.tree_shape())
        });

        let mut ends = vec![(None, Diagnostics::default()); runs];
        let clock = ThreadTime::now();
        batch.run(episodes, |index, end| ends[index] = end);
        let seconds = clock.elapsed().as_secs_f64();
        let per_step = seconds / ends.iter().map(|end| end.1.steps).sum::<u64>().max(1) as f64;
        let outcome = |((model, first), (last, diagnostics)): (
            (Model, Totals),
            (Option<State>, Diagnostics),
        )| {
            Outcome {
                seconds: per_step * diagnostics.steps as f64,
                ..Outcome::new(first, last.map(|state| model.totals(&state)), diagnostics)
            }
        };
        Ok(starts.into_iter().zip(ends).take(workloads.len()).map(outcome).collect())
    }

    #[cfg(feature = "rapier")]
    fn in_rapier(self, workload: &Workload, dt: f64, steps: u64) -> Result<Outcome, EngineError> {
        let Workload { body, world, qpos, qvel, script } = workload;
        let mut rapier = Rapier::in_state(body, world, self.rapier_joints(), dt, qpos, qvel)?;
        let (first, mut taken) = (rapier.totals(), 0);
        let (clock, wall) = (ThreadTime::now(), std::time::Instant::now());
        while let Some(run) = script.advance(&mut rapier, dt, &mut taken, steps) {
            rapier.advance(run);
        }
        // Rapier is charged its own share of the CPU time, and not our adapter's.
        let share = rapier.stepping_time().div_duration_f64(wall.elapsed());
        Ok(Outcome {
            seconds: share * clock.elapsed().as_secs_f64(),
            max_joint_gap: rapier.max_joint_gap(),
            ..Outcome::new(
                first,
                (!rapier.diverged()).then(|| rapier.totals()),
                rapier.diagnostics(),
            )
        })
    }
}

struct OnLane<'a> {
    workload: &'a Workload,
    model: Model,
    start: State,
    dt: f64,
    taken: u64,
    steps: u64,
}

impl Episode for OnLane<'_> {
    type Outcome = (Option<State>, Diagnostics);

    fn start(&mut self) -> (Model, State, f64) {
        (self.model.clone(), self.start.clone(), self.dt)
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<Self::Outcome> {
        match self.workload.script.advance(lane, self.dt, &mut self.taken, self.steps) {
            Some(steps) => Next::Steps(steps),
            None => Next::Done(((!lane.diverged()).then(|| lane.state()), lane.diagnostics())),
        }
    }
}
