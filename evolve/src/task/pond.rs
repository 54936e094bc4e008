//! The task `pond`. Nothing in a pond is scored, so this only says who can live in one, and how one
//! of them is tried alone: as a follower of lights.

use sphyl_physics::World;

use super::follow::SWIM;
use super::{Figure, TaskDefinition};
use crate::encoding::GenomeSettings;
use crate::settings::{Config, FitnessSettings};
use crate::trial::{Measures, TrialPlan};

pub(super) struct Pond;

impl TaskDefinition for Pond {
    fn world(&self) -> World {
        SWIM.world()
    }

    fn fitness(&self, measures: &Measures, settings: &FitnessSettings) -> f64 {
        SWIM.fitness(measures, settings)
    }

    fn measures(&self) -> &'static [&'static str] {
        SWIM.measures()
    }

    fn feat(&self, measures: &Measures) -> String {
        SWIM.feat(measures)
    }

    fn figures(&self, measures: &Measures) -> Vec<Figure> {
        SWIM.figures(measures)
    }

    fn objection(&self, config: &Config) -> Option<String> {
        let is_trained = matches!(config.genome, GenomeSettings::Policy(_));
        is_trained
            .then(|| "a trained controller has one fixed body, and cannot live in a pond".into())
    }

    fn set_defaults(&self, config: &mut Config) {
        SWIM.set_defaults(config);
        config.suit_a_pond();
    }

    fn lights(&self) -> usize {
        SWIM.lights()
    }

    fn trials(&self, config: &Config) -> usize {
        SWIM.trials(config)
    }

    fn stage(&self, config: &Config, index: usize, plan: &mut TrialPlan) {
        SWIM.stage(config, index, plan);
    }

    fn combine(&self, scores: &[f64]) -> f64 {
        SWIM.combine(scores)
    }
}
