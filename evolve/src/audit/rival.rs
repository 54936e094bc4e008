//! How far a creature gets in another engine.

use std::sync::mpsc;

use sphyl_engines::benchmark::Workload;
#[cfg(feature = "rapier")]
use sphyl_engines::{EngineError, Rapier, RapierJoints};
use sphyl_genome::{BRAIN_RATE, Phenotype};
use sphyl_physics::{ModelError, Next};

use crate::{Control, Trial, TrialPlan};

/// A gait carries over if it keeps this share of its distance.
pub(super) const LEAST_SHARE: f64 = 0.5;

/// The task's progress, or why there is none.
type Opinion = Result<f64, String>;

/// With impulse joints, which keep momentum.
pub(super) fn first_opinion(phenotype: &Phenotype, plan: &TrialPlan, control: &Control) -> Opinion {
    in_rapier(phenotype, plan, false, control)
}

/// Impulse joints fail on long, thin parts where MuJoCo does not. So a gait on land that they
/// reject gets a trial as a multibody. In water it does not: multibodies swim even in vacuum.
pub(super) fn final_opinion(
    first: Opinion,
    own: f64,
    phenotype: &Phenotype,
    plan: &TrialPlan,
    control: &Control,
) -> Opinion {
    let carries_over =
        |opinion: &Opinion| opinion.as_ref().is_ok_and(|&it| it >= LEAST_SHARE * own);
    if carries_over(&first) || plan.world.ground.is_none() {
        return first;
    }
    Some(in_rapier(phenotype, plan, true, control)).filter(carries_over).unwrap_or(first)
}

#[cfg(feature = "rapier")]
fn in_rapier(
    phenotype: &Phenotype,
    plan: &TrialPlan,
    as_multibody: bool,
    control: &Control,
) -> Opinion {
    /// At a coarser step, Rapier's own error would be blamed on the creature.
    const STEP: f64 = 1.0 / 480.0;

    if !phenotype.is_articulated() {
        return Err("it moves without momentum, as no body in Rapier can".into());
    }
    // Impulse joints take four substeps, and a multibody one.
    let (joints, dt) = if as_multibody {
        (RapierJoints::Multibody, STEP / 4.0)
    } else {
        (RapierJoints::Impulse, STEP)
    };
    let plan = TrialPlan { dt, ..plan.clone() };
    match trial_in_rapier(phenotype, &plan, joints, control) {
        Ok(Some(record)) if record.status == crate::Status::Ok => {
            Ok(plan.progress.of(&record.measures))
        }
        Ok(Some(_)) => Err("the trial blew up in Rapier".into()),
        Ok(None) => Err("it was interrupted".into()),
        Err(error) => Err(format!("Rapier cannot take this body: {error}")),
    }
}

#[cfg(not(feature = "rapier"))]
fn in_rapier(_: &Phenotype, _: &TrialPlan, _: bool, _: &Control) -> Opinion {
    Err(sphyl_engines::NO_RAPIER.into())
}

/// A whole trial in Rapier, with the brain in the loop; `None` if it was interrupted.
#[cfg(feature = "rapier")]
pub fn trial_in_rapier(
    phenotype: &Phenotype,
    plan: &TrialPlan,
    joints: RapierJoints,
    control: &Control,
) -> Result<Option<crate::Record>, EngineError> {
    let (model, state) = plan.build(&phenotype.body)?;
    let (qpos, qvel) = (model.qpos(&state), model.qvel(&state));
    let body = plan.simulated(&phenotype.body);
    let mut rapier =
        Rapier::in_state(&body, &plan.world, joints, plan.dt, &qpos, &qvel)?.with_energy_bound();
    let mut trial = Trial::new(phenotype, plan.clone());
    while !control.stopped() {
        match trial.advance(&mut rapier) {
            Next::Steps(steps) => rapier.advance(steps),
            Next::Done(record) => return Ok(Some(record)),
        }
    }
    Ok(None)
}

/// For the benchmark: a creature from where it settled, repeating the motor commands that its
/// brain gave in this trial. `None` if it blows up before it gives any.
pub fn trial_workload(
    phenotype: &Phenotype,
    plan: &TrialPlan,
) -> Result<Option<Workload>, ModelError> {
    let (_, start) = plan.build(&phenotype.body)?;
    let (sender, commands) = mpsc::channel();
    let mut trial = Trial::new(phenotype, plan.clone())
        .on_controls(move |controls| sender.send(controls.to_vec()).expect("`commands` lives on"));
    let (body, world) = (plan.simulated(&phenotype.body), plan.world.clone());
    Workload::record(body, world, &start, plan.dt, BRAIN_RATE, |lane, ticks| {
        let next = trial.advance(lane);
        ticks.extend(commands.try_iter());
        if let Next::Steps(steps) = next { Some(steps) } else { None }
    })
}
