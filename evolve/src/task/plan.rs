//! From the settings to the plans of a task's trials.

use sphyl_physics::ContactModel;

use crate::formula::Formula;
use crate::settings::{Config, Contacts};
use crate::trial::{Measuring, Perturbation, Progress, TrialPlan};

impl Config {
    /// The task's whole first trial, with no early stops.
    pub fn trial_plan(&self) -> TrialPlan {
        self.plan_of_trial(0, None)
    }

    /// One of the task's trials. The task has the last word, on the early stop too.
    pub(crate) fn plan_of_trial(&self, index: usize, early_stop: Option<f64>) -> TrialPlan {
        let mut world = self.world.shape(self.task.world());
        world.contact_model = match self.physics.contacts {
            Contacts::Implicit => ContactModel::Implicit,
            Contacts::Explicit => ContactModel::Explicit,
        };
        let mut plan = TrialPlan {
            world,
            friction: self.world.friction.coefficient(),
            no_load_speed: Some(self.world.no_load_speed).filter(|&speed| speed > 0.0),
            dt: self.physics.dt,
            precision: self.physics.precision,
            duration: self.trial.duration,
            stretches: 1,
            settle: self.trial.settle,
            holds_pose: self.trial.hold_pose,
            motors: true,
            nudge: self.trial.perturb.then(|| Perturbation::of_trial(index)),
            early_stop,
            speed_limit: self.trial.speed_limit,
            horizon: self.fitness.horizon,
            heading: self.fitness.heading.into(),
            measuring: Measuring::ALL,
            progress: self.task.progress(),
            light: None,
            arena: None,
        };
        self.task.definition().stage(self, index, &mut plan);
        plan
    }

    /// What a trial must measure for a run to score and place a creature.
    pub(crate) fn measuring(&self) -> Measuring {
        let mut names = self.fitness.formula.measures();
        names.extend(self.search.axes().iter().flatten().flat_map(Formula::measures));
        names.extend((self.fitness.backward_penalty > 0.0).then_some("heading_distance"));
        names.extend(self.search.has_niches().then_some("kind"));
        names.extend(self.task.definition().measures());
        Measuring::only(&names)
    }

    /// Whether hopeless trials end early. The stops look at the task's progress, which says nothing
    /// of what another formula would give.
    pub(crate) fn stops_early(&self) -> bool {
        let formula = &self.fitness.formula;
        let is_travel = formula.is_travel() && self.task.progress() == Progress::Distance;
        self.trial.early_stops && (formula.is_score() || is_travel)
    }
}
