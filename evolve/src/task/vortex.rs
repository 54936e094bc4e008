//! The BoidsSB class exercise: a swarm that circles its own centre.

use sphyl_physics::World;

use super::{Figure, TaskDefinition};
use crate::encoding::GenomeSettings;
use crate::settings::{Config, FitnessSettings};
use crate::trial::Measures;

/// A smaller swarm scores less, in proportion: any two agents in orbit have a rotation of 1.
const FULL_SWARM: f64 = 100.0;

pub(super) struct Vortex;

impl TaskDefinition for Vortex {
    /// Agents ignore it. The ground is for pictures.
    fn world(&self) -> World {
        World::land()
    }

    fn fitness(&self, measures: &Measures, _: &FitnessSettings) -> f64 {
        measures.rotation * (measures.parts / FULL_SWARM).min(1.0)
    }

    fn measures(&self) -> &'static [&'static str] {
        &[]
    }

    fn feat(&self, measures: &Measures) -> String {
        let Measures { rotation, polarization, .. } = measures;
        format!("has a rotation of {rotation:.2} and a polarization of {polarization:.2}")
    }

    fn figures(&self, measures: &Measures) -> Vec<Figure> {
        vec![
            Figure::new("Rotation", measures.rotation, "", "1 if all circle the centre"),
            Figure::new("Polarization", measures.polarization, "", "1 if all head the same way"),
        ]
    }

    fn objection(&self, config: &Config) -> Option<String> {
        let is_swarm = matches!(config.genome, GenomeSettings::Swarm(_));
        (!is_swarm).then(|| "the task `vortex` is for swarms: use `--preset swarm`".into())
    }

    /// The task alone brings its preset. Another preset is kept, and then refused.
    fn set_defaults(&self, config: &mut Config) {
        if *config == Config::default() {
            *config = Config::swarm();
        }
    }
}
