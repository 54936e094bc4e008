//! The defaults of `sphyl train`. docs/training.md gives what they reach.

use sphyl_genome::policy::EnvironmentName;

use super::{
    Config, ConfirmSettings, Contacts, OptimiserSettings, SearchMethod, SearchSettings, Task,
};

impl Config {
    /// For a creature: its own task and world, with an optimiser in the place of its search.
    pub(crate) fn training(own: &Self) -> Self {
        let Self { seed, founders, evaluations, .. } = Self::default();
        let search = SearchSettings { method: SearchMethod::Ars, ..SearchSettings::default() };
        let mut config = Self {
            population: 64,
            generations: 60,
            search,
            seed,
            founders,
            evaluations,
            ..own.clone()
        };
        config.search.optimiser.half_life = 40;
        (config.trial.early_stops, config.trial.perturb, config.trial.starts) = (false, true, 8);
        config
    }

    /// For a model, in Sphyl's own tasks.
    pub(crate) fn training_a_robot() -> Self {
        let mut config = Self::training(&Self { task: Task::WalkUpright, ..Self::default() });
        (config.physics.dt, config.trial.hold_pose, config.trial.duration) =
            (1.0 / 240.0, true, 6.0);
        config
    }

    /// For a model with the step `dt`, in a Gymnasium task whose episodes last `duration`.
    pub(crate) fn training_in(name: EnvironmentName, dt: f64, duration: f64) -> Self {
        let (population, generations, updates, noise, step, top, half_life) = match name {
            EnvironmentName::Swimmer => (32, 20, 5, 0.05, 0.05, 0.5, 0),
            EnvironmentName::Hopper => (64, 50, 10, 0.025, 0.015, 0.5, 0),
            EnvironmentName::HalfCheetah => (64, 30, 10, 0.03, 0.02, 0.25, 0),
            EnvironmentName::Walker2d => (128, 50, 10, 0.025, 0.03, 0.5, 0),
            EnvironmentName::Ant => (96, 30, 10, 0.025, 0.015, 0.33, 0),
            EnvironmentName::Humanoid | EnvironmentName::None => {
                (460, 30, 10, 0.0075, 0.02, 1.0, 0)
            }
        };
        let confirm = ConfirmSettings { enabled: false, ..ConfirmSettings::default() };
        let own = Self { task: Task::Gymnasium, confirm, ..Self::default() };
        let mut config = Self { population, generations, ..Self::training(&own) };
        config.search.optimiser = OptimiserSettings { updates, noise, step, top, half_life };
        (config.physics.dt, config.physics.contacts) = (dt, Contacts::Model);
        (config.trial.duration, config.trial.starts) = (duration, 16);
        config
    }
}
