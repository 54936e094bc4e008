//! A creature's trial, for other engines.

use glam::DVec2;
use sphyl_engines::benchmark::Workload;
use sphyl_engines::{Engine, EngineError, MujocoSimulation, Stepper};
use sphyl_genome::{BRAIN_RATE, Phenotype};
use sphyl_physics::mjcf::Scene;
use sphyl_physics::{Backend, Batch, Episode, Lane, Model, ModelError, Next, State};

use crate::trial::{Execution, Record, Trial, TrialPlan};

/// A whole trial in Rapier or MuJoCo, with the controller in the loop; `None` if it was interrupted.
/// MuJoCo is given rough ground only as far as `reach` metres from the start.
pub fn trial_in(
    engine: Engine,
    phenotype: &Phenotype,
    plan: &TrialPlan,
    reach: f64,
    execution: &Execution,
) -> Result<Option<Record>, EngineError> {
    engine.check()?;
    let (model, state) = plan.build(&phenotype.body)?;
    let (qpos, qvel) = (model.qpos(&state), model.qvel(&state));
    let mut scene = Scene::new("", plan.simulated(&phenotype.body), plan.world.clone(), plan.dt);
    let trial = Trial::new(phenotype, plan.clone());
    #[cfg(feature = "rapier")]
    if engine.family() == sphyl_engines::Family::Rapier {
        let (Scene { body, world, .. }, joints) = (&scene, engine.rapier_joints());
        let rapier = sphyl_engines::Rapier::in_state(body, world, joints, plan.dt, &qpos, &qvel)?;
        return Ok(trial.run_on(&mut rapier.with_energy_bound(), Stepper::advance, execution));
    }
    scene.terrain_area = [DVec2::splat(-reach), DVec2::splat(reach)];
    let mut mujoco =
        MujocoSimulation::new(&scene, engine.mujoco_settings(), plan.dt, &qpos, &qvel)?;
    let record = trial.run_on(&mut mujoco, Stepper::advance, execution);
    mujoco.check().map(|()| record)
}

/// For the benchmark: a creature from where it settled, repeating the motor commands that its
/// brain gave in this trial. `None` if it blows up before it gives any.
pub fn trial_workload(
    phenotype: &Phenotype,
    plan: &TrialPlan,
) -> Result<Option<Workload>, ModelError> {
    let (model, start) = plan.build(&phenotype.body)?;
    let (mut ticks, mut settled) = (Vec::new(), None);
    let trial = Trial::new(phenotype, plan.clone()).on_controls(|it| ticks.push(it.to_vec()));
    let episode =
        RecordedTrial { trial, start: (model.clone(), start, plan.dt), settled: &mut settled };
    Batch::new(Backend::Widest).run([(0, episode)], |_, _| {});
    let (body, world) = (plan.simulated(&phenotype.body), plan.world.clone());
    let settled = settled.filter(|_| !ticks.is_empty());
    Ok(settled.map(|state| Workload::replaying(body, world, &model, &state, BRAIN_RATE, ticks)))
}

/// A trial that notes the state in which its scored time begins.
struct RecordedTrial<'a> {
    trial: Trial<'a>,
    start: (Model, State, f64),
    settled: &'a mut Option<State>,
}

impl Episode for RecordedTrial<'_> {
    type Outcome = Record;

    fn start(&mut self) -> (Model, State, f64) {
        self.start.clone()
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<Record> {
        let next = self.trial.advance(lane);
        if self.settled.is_none() && !self.trial.is_settling() {
            *self.settled = Some(lane.state());
        }
        next
    }
}
