//! Runs workloads in one engine, and times them.

use std::cmp::Reverse;

use cpu_time::ThreadTime;
use glam::DVec3;
use serde::Deserialize;
use sphyl_physics::mjcf::Scene;
use sphyl_physics::{
    Backend, Batch, ContactModel, Diagnostics, Episode, Lane, Model, Next, Simulation, State,
    Totals,
};

use super::Workload;
use crate::engine::{Engine, Family};
use crate::error::EngineError;
use crate::mujoco::Mujoco;
#[cfg(feature = "rapier")]
use crate::{rapier::Rapier, stepper::Stepper};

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
    /// Whether it steps several bodies at once, and so can only be timed on all of them.
    pub fn is_batched(self) -> bool {
        self.family() == Family::Sphyl && self != Self::SphylAlone
    }

    /// Each workload's outcome after `duration` seconds, on the calling thread.
    pub(super) fn run(
        self,
        workloads: &[&Workload],
        dt: f64,
        duration: f64,
    ) -> Vec<Result<Outcome, EngineError>> {
        let steps = ((duration / dt).round() as u64).max(1);
        let alone = |&workload: &&Workload| {
            self.check()?;
            match self.family() {
                #[cfg(feature = "rapier")]
                Family::Rapier => self.in_rapier(workload, dt, steps),
                Family::Mujoco => self.in_mujoco(workload, dt, steps),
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
            let own = Some(world.contact_model).filter(|&it| it == ContactModel::Compliant);
            world.contact_model = self.contact_model().or(own).unwrap_or_default();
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

    fn in_mujoco(self, workload: &Workload, dt: f64, steps: u64) -> Result<Outcome, EngineError> {
        let Workload { body, world, qpos, qvel, script } = workload;
        let request = serde_json::json!({
            "dt": dt, "steps": steps, "qpos": qpos, "qvel": qvel,
            "rate": script.rate, "controls": script.ticks,
        });
        let scene = Scene::new("", body.clone(), world.clone(), dt);
        Mujoco::installed()?.time(&scene, self.mujoco_settings(), request)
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
