//! The presets for swarms and trusses.

use crate::{
    Config, ConfirmSettings, FitnessSettings, GenomeSettings, PhysicsSettings, SearchMethod,
    SearchSettings, Task, TrialSettings,
};

impl Config {
    /// BoidsSB's swarms, selected for a vortex.
    pub fn swarm() -> Self {
        Self {
            task: Task::Vortex,
            population: 50,
            generations: 25,
            trial: TrialSettings { settle: 0.0, early_stops: false, ..TrialSettings::default() },
            confirm: ConfirmSettings { longer: 3, ..ConfirmSettings::default() },
            // Three mutations are the paper's rate of 50%.
            search: SearchSettings {
                mutations: 3.0,
                mutations_deviation: 0.0,
                graft: 0.0,
                ..SearchSettings::taylor_massey()
            },
            genome: GenomeSettings::Swarm(Default::default()),
            ..Self::default()
        }
    }

    /// GOLEM's trusses, evolved from nothing for the distance that they crawl in 12 cycles.
    pub fn golem() -> Self {
        // Unlike `distance`, this is fair to the longer trial that confirms it.
        let formula = "6 * speed".parse().expect("the formula is valid");
        Self {
            task: Task::Walk,
            population: 200,
            generations: 80,
            physics: PhysicsSettings { dt: 0.1, ..PhysicsSettings::default() },
            trial: TrialSettings { duration: 6.0, ..TrialSettings::default() },
            fitness: FitnessSettings { formula, ..FitnessSettings::default() },
            search: SearchSettings {
                method: SearchMethod::SteadyState,
                crossover: 0.0,
                graft: 0.0,
                mutations: 1.0,
                mutations_deviation: 0.0,
                ..SearchSettings::taylor_massey()
            },
            genome: GenomeSettings::Golem(Default::default()),
            ..Self::default()
        }
    }
}
