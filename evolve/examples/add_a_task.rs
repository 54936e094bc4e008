//! Adds a task, and evolves creatures for it: walk on the Moon, and stay off the ground.
//!
//!     cargo run --release -p sphyl-evolve --example add_a_task

use std::path::Path;

use sphyl_evolve::{Config, Control, Creature, Evolution, FitnessSettings, Measures, Rules, Task};
use sphyl_physics::World;

struct MoonHop;

impl Rules for MoonHop {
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

fn main() -> Result<(), sphyl_evolve::Error> {
    Task::register("moon-hop", &MoonHop)?;

    // The name now works wherever a built-in one does.
    let settings = "task = 'moon-hop' \n population = 24 \n generations = 5";
    let mut evolution = Evolution::new(Config::from_toml(settings, Path::new("settings"))?)?;
    while !evolution.is_finished() {
        let stats = evolution.advance(&Control::default()).expect("nothing stops this run");
        println!("generation {}: {:.3}", stats.generation, stats.best);
    }

    let champion = evolution.champion().expect("a generation has been scored");
    assert!(champion.fitness > 0.0 && champion.settings.world.gravity == 1.62);
    assert_eq!(Creature::from_json(&champion.to_json(), Path::new("champion"))?, champion);
    Ok(())
}
