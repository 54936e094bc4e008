//! Swimming and walking: get far from the start, and keep going.

use sphyl_physics::World;

use super::TaskDefinition;
use crate::settings::FitnessSettings;
use crate::trial::Measures;

pub(super) struct Travel(fn() -> World);

pub(super) const SWIM: Travel = Travel(World::sea);
pub(super) const WALK: Travel = Travel(World::land);

impl TaskDefinition for Travel {
    fn world(&self) -> World {
        self.0()
    }

    fn fitness(&self, measures: &Measures, settings: &FitnessSettings) -> f64 {
        let size = libm::pow(measures.body_length, settings.length_exponent);
        let cosine = measures.heading_distance / measures.distance.max(f64::MIN_POSITIVE);
        measures.sustained_speed / size * (1.0 - settings.backward_penalty * (-cosine).max(0.0))
    }

    fn measures(&self) -> &'static [&'static str] {
        &[]
    }
}
