//! From the settings to the plans of a task's trials.

use sphyl_physics::ContactModel;

use crate::formula::Formula;
use crate::settings::{Config, Contacts};
use crate::trial::{Disturbance, Measuring, Perturbation, Progress, TrialPlan};

impl Config {
    /// The task's whole first trial, with no early stops.
    pub fn trial_plan(&self) -> TrialPlan {
        self.plan_of_trial(0, None)
    }

    /// One of the task's trials, which come again under each further condition. The task has the last word, on the early stop too.
    pub(crate) fn plan_of_trial(&self, index: usize, early_stop: Option<f64>) -> TrialPlan {
        let (condition, number) = (index / self.trials_of_task(), index % self.trials_of_task());
        let (world, environment) = self.genome.gymnasium().unzip();
        let mut world = self.world.shape(world.unwrap_or_else(|| self.task.world()), condition);
        world.contact_model = match self.physics.contacts {
            Contacts::Implicit => ContactModel::Implicit,
            Contacts::Explicit => ContactModel::Explicit,
            Contacts::Hard => ContactModel::Hard,
            Contacts::Model => ContactModel::Compliant,
        };
        let disturbance = Disturbance {
            seed: index as u64,
            push: self.trial.push,
            push_interval: self.trial.push_interval,
            friction: self.trial.vary_friction,
            mass: self.trial.vary_mass,
            compliance: self.trial.vary_compliance,
        };
        disturbance.vary_world(&mut world);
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
            senses: self.trial.senses,
            disturbance,
            environment,
        };
        let is_bout = self.task.is_relative();
        self.task.definition().stage(self, if is_bout { index } else { number }, &mut plan);
        if condition > 0 && !is_bout && (plan.nudge.is_some() || self.trial.starts > 1) {
            plan.nudge = Some(Perturbation::of_trial(index));
        }
        plan
    }

    pub(crate) fn trials_of_task(&self) -> usize {
        self.task.definition().trials(self).max(1)
    }

    /// How many times a creature gets the task's trials: from each start, on each terrain.
    pub(crate) fn conditions(&self) -> usize {
        self.trial.starts as usize * self.world.terrains()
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
