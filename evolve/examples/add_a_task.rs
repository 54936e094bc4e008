//! Adds a task, and evolves creatures for it: walk on the Moon, and stay off the ground.
//!
//!     cargo run --release -p sphyl-evolve --example add_a_task

use std::error::Error;
use std::path::Path;

use sphyl_evolve::{
    Config, Creature, Execution, FitnessSettings, Measures, Run, StatsRow, Task, TaskDefinition,
};
use sphyl_physics::World;

struct MoonHop;

impl TaskDefinition for MoonHop {
    fn world(&self) -> World {
        World::land()
    }

    fn fitness(&self, measures: &Measures, _: &FitnessSettings) -> f64 {
        measures.sustained_speed * (1.0 - measures.ground_contact)
    }

    fn set_defaults(&self, config: &mut Config) {
        config.world.gravity = 1.62;
        config.trial.duration = 4.0;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    Task::register("x-moon-hop", &MoonHop)?;

    // The name now works wherever a built-in one does.
    let settings = "task = 'x-moon-hop' \n population = 40 \n generations = 4";
    let config = Config::from_toml(settings, Path::new("settings"))?;
    let (folder, execution) = (tempfile::tempdir()?, Execution::default());
    let show = |stats: &StatsRow| println!("generation {}: {:.3}", stats.generation, stats.best);
    Run::create(folder.path(), config, false)?.evolve(&execution, show)?;
    Run::resume(folder.path(), Some(8))?.evolve(&execution, show)?;

    let mut champion = Creature::open(folder.path())?;
    let recorded = champion.fitness;
    assert!(recorded > 0.0 && champion.settings.world.gravity == 1.62);
    assert_eq!(champion.score()?.fitness, recorded);
    Ok(())
}
