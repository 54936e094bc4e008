//! Gymnasium's locomotion tasks, for a model that is trained.

use sphyl_physics::World;

use super::{Figure, TaskDefinition};
use crate::settings::{Config, FitnessSettings};
use crate::trial::{Measures, TrialPlan};

pub(super) struct Gymnasium;

impl TaskDefinition for Gymnasium {
    /// The model's own takes its place.
    fn world(&self) -> World {
        World::land()
    }

    fn fitness(&self, measures: &Measures, _: &FitnessSettings) -> f64 {
        measures.reward
    }

    fn measures(&self) -> &'static [&'static str] {
        &[]
    }

    fn feat(&self, measures: &Measures) -> String {
        let Measures { reward, distance, duration, .. } = measures;
        format!(
            "earns {} in its first episode, and travels {distance:.1} m in {duration:.1} s",
            reward.round() + 0.0
        )
    }

    fn figures(&self, measures: &Measures) -> Vec<Figure> {
        let reward =
            Figure::new("Reward", measures.reward, "", format!("in {:.1} s", measures.duration));
        std::iter::once(reward).chain(Figure::of_travel(measures)).collect()
    }

    fn objection(&self, config: &Config) -> Option<String> {
        let cause = "the task `gymnasium` is for `sphyl train MODEL --env NAME`";
        // A fault in the body is named by the check of the genome.
        let is_sound = || config.genome.build().is_ok();
        (config.genome.gymnasium().is_none() && is_sound()).then(|| cause.into())
    }

    fn stage(&self, _: &Config, _: usize, plan: &mut TrialPlan) {
        (plan.settle, plan.early_stop) = (0.0, None);
    }
}
