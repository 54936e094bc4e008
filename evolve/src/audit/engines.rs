//! How far a creature gets in another engine.

use sphyl_engines::benchmark::Workload;
#[cfg(feature = "rapier")]
use sphyl_engines::{EngineError, Rapier, RapierJoints};
use sphyl_genome::{BRAIN_RATE, Phenotype};
use sphyl_physics::{Backend, Batch, Episode, Lane, Model, ModelError, Next, State};

use crate::trial::{Execution, Record, Trial, TrialPlan};

/// A gait carries over if it keeps this share of its distance.
pub(super) const LEAST_SHARE: f64 = 0.5;

/// The task's progress, or why there is none.
type Opinion = Result<f64, String>;

/// With impulse joints, which keep momentum.
pub(super) fn first_opinion(
    phenotype: &Phenotype,
    plan: &TrialPlan,
    execution: &Execution,
) -> Opinion {
    in_rapier(phenotype, plan, false, execution)
}

/// Impulse joints fail on long, thin parts where MuJoCo does not. So a gait on land that they
/// reject gets a trial as a multibody. In water it does not: multibodies swim even in vacuum.
pub(super) fn final_opinion(
    first: Opinion,
    own: f64,
    phenotype: &Phenotype,
    plan: &TrialPlan,
    execution: &Execution,
) -> Opinion {
    let carries_over =
        |opinion: &Opinion| opinion.as_ref().is_ok_and(|&it| it >= LEAST_SHARE * own);
    if carries_over(&first) || plan.world.ground.is_none() {
        return first;
    }
    Some(in_rapier(phenotype, plan, true, execution)).filter(carries_over).unwrap_or(first)
}

#[cfg(feature = "rapier")]
fn in_rapier(
    phenotype: &Phenotype,
    plan: &TrialPlan,
    as_multibody: bool,
    execution: &Execution,
) -> Opinion {
    /// At a coarser step, Rapier's own error would be blamed on the creature.
    const STEP: f64 = 1.0 / 480.0;

    if !phenotype.is_articulated() {
        return Err("it moves without momentum, as no body in Rapier can".into());
    }
    if plan.world.contact_model == sphyl_physics::ContactModel::Compliant {
        return Err("Rapier has no contacts as soft as the model's".into());
    }
    // Impulse joints take four substeps, and a multibody one.
    let (joints, dt) = if as_multibody {
        (RapierJoints::Multibody, STEP / 4.0)
    } else {
        // Added mass follows a part some steps late there.
        let lags = plan.world.water.as_ref().is_some_and(|water| water.added_mass > 0.0);
        (RapierJoints::Impulse, if lags { STEP / 4.0 } else { STEP })
    };
    let plan = TrialPlan { dt, ..plan.clone() };
    match trial_in_rapier(phenotype, &plan, joints, execution) {
        Ok(Some(record)) if record.status == crate::trial::Status::Ok => {
            Ok(plan.progress.of(&record.measures))
        }
        Ok(Some(_)) => Err("the trial blew up in Rapier".into()),
        Ok(None) => Err("it was interrupted".into()),
        Err(error) => Err(format!("Rapier cannot take this body: {error}")),
    }
}

#[cfg(not(feature = "rapier"))]
fn in_rapier(_: &Phenotype, _: &TrialPlan, _: bool, _: &Execution) -> Opinion {
    Err(sphyl_engines::NO_RAPIER.into())
}

/// A whole trial in Rapier, with the brain in the loop; `None` if it was interrupted.
#[cfg(feature = "rapier")]
pub fn trial_in_rapier(
    phenotype: &Phenotype,
    plan: &TrialPlan,
    joints: RapierJoints,
    execution: &Execution,
) -> Result<Option<Record>, EngineError> {
    let (model, state) = plan.build(&phenotype.body)?;
    let (qpos, qvel) = (model.qpos(&state), model.qvel(&state));
    let body = plan.simulated(&phenotype.body);
    let mut rapier =
        Rapier::in_state(&body, &plan.world, joints, plan.dt, &qpos, &qvel)?.with_energy_bound();
    // One tick of a large multibody can take seconds.
    let advance = |rapier: &mut Rapier, steps| {
        (0..steps).take_while(|_| !execution.stopped()).for_each(|_| rapier.advance(1));
    };
    Ok(Trial::new(phenotype, plan.clone()).run_on(&mut rapier, advance, execution))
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
