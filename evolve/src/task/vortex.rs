//! The BoidsSB class exercise: a swarm that circles its own centre.

use sphyl_physics::World;

use super::Rules;
use crate::{Config, FitnessSettings, GenomeSettings, Measures};

/// A smaller swarm scores less, in proportion: any two agents in orbit have a rotation of 1.
const FULL_SWARM: f64 = 100.0;

pub(super) struct Vortex;

impl Rules for Vortex {
    /// Agents ignore it. The ground is for pictures.
    fn world(&self) -> World {
        World::land()
    }

    fn fitness(&self, measures: &Measures, _: &FitnessSettings) -> f64 {
        measures.rotation * (measures.parts / FULL_SWARM).min(1.0)
    }

    fn set_defaults(&self, config: &mut Config) {
        if !matches!(config.genome, GenomeSettings::Swarm(_)) {
            *config = Config::swarm();
        }
    }
}
