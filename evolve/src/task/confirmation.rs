//! The further trials that a task may ask of a creature that scores highly.

use crate::settings::Config;
use crate::trial::{Perturbation, TrialPlan};

/// A trial that can only lower a fitness.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Confirmation {
    /// Its conditions.
    pub plan: TrialPlan,
    /// Whether its score is held against the first trial's, or against all the trials' together.
    pub repeats_first: bool,
}

impl Confirmation {
    /// A trial of this plan, whose score is held against all the task's trials together.
    pub fn new(plan: TrialPlan) -> Self {
        Self { plan, repeats_first: false }
    }

    /// At a finer step and from a moved start, if the settings ask for it.
    pub fn finer(config: &Config) -> Option<Self> {
        let (plan, times) = (config.trial_plan(), config.confirm.finer);
        let dt = plan.dt / f64::from(times);
        let plan = TrialPlan { dt, nudge: Some(Perturbation::slight(0xF19E)), ..plan };
        (times > 1).then_some(Self { plan, repeats_first: true })
    }

    /// For longer, if the settings ask for it. If every start is perturbed, it has its own.
    pub fn longer(config: &Config) -> Option<Self> {
        let (plan, times) = (config.trial_plan(), config.confirm.longer);
        let (duration, nudge) = (plan.duration * f64::from(times), plan.nudge);
        let nudge = nudge.map(|it| Perturbation { seed: !it.seed, ..it });
        let plan = TrialPlan { duration, stretches: times, nudge, ..plan };
        (times > 1).then_some(Self { plan, repeats_first: false })
    }
}
