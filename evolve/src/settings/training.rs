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
        config.task = if own.task.is_relative() { Task::Walk } else { own.task };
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
        // A gait repeats, so a short episode tells the optimiser nearly as much as a whole one.
        let (population, generations, noise, step, top, half_life, share) = match name {
            EnvironmentName::Swimmer => (32, 15, 0.05, 0.05, 0.5, 0, 1.0),
            EnvironmentName::Hopper => (64, 25, 0.025, 0.015, 0.5, 0, 1.0),
            EnvironmentName::HalfCheetah => (64, 30, 0.03, 0.02, 0.25, 30, 0.3),
            EnvironmentName::Walker2d => (96, 70, 0.025, 0.06, 1.0, 50, 0.5),
            EnvironmentName::Ant => (64, 85, 0.03, 0.02, 0.5, 0, 0.12),
            EnvironmentName::Humanoid | EnvironmentName::None => {
                (256, 100, 0.015, 0.03, 1.0, 0, 0.4)
            }
        };
        let confirm = ConfirmSettings { enabled: false, ..ConfirmSettings::default() };
        let own = Self { task: Task::Gymnasium, confirm, ..Self::default() };
        let mut config = Self { population, generations, ..Self::training(&own) };
        config.search.optimiser = OptimiserSettings {
            updates: 10,
            noise,
            step,
            top,
            half_life,
            duration: share * duration,
            polish: if name == EnvironmentName::Ant { 60 } else { 0 },
        };
        (config.physics.dt, config.physics.contacts) = (name.step(dt), Contacts::Model);
        (config.trial.duration, config.trial.starts) = (duration, 16);
        config
    }
}
