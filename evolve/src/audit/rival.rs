//! How far a creature gets in another engine.

use sphyl_genome::Phenotype;

use crate::{Control, TrialPlan};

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
    use sphyl_physics::Next;

    use crate::rivals::{Rapier, RapierJoints};
    use crate::{Status, Trial};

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
    let mut rapier = Rapier::for_trial(phenotype, &plan, joints)
        .map_err(|error| format!("Rapier cannot take this body: {error}"))?;
    let progress = plan.progress;
    let mut trial = Trial::new(phenotype, plan);
    while !control.stopped() {
        match trial.advance(&mut rapier) {
            Next::Steps(steps) => (0..steps).for_each(|_| rapier.step()),
            Next::Done(record) if record.status == Status::Ok => {
                return Ok(progress.of(&record.measures));
            }
            Next::Done(_) => return Err("the trial blew up in Rapier".into()),
        }
    }
    Err("it was interrupted".into())
}

#[cfg(not(feature = "rapier"))]
fn in_rapier(_: &Phenotype, _: &TrialPlan, _: bool, _: &Control) -> Opinion {
    Err(crate::rivals::NO_RAPIER.into())
}
