//! Sims' competition: end nearer to the cube than the rival does.

use sphyl_physics::World;

use super::{Confirmation, Figure, TaskDefinition};
use crate::settings::{CompeteSettings, Config, FitnessSettings, Niching};
use crate::trial::{Arena, Measures, Progress, TrialPlan};

pub(super) struct Compete;

impl TaskDefinition for Compete {
    fn world(&self) -> World {
        World::land()
    }

    fn fitness(&self, measures: &Measures, _: &FitnessSettings) -> f64 {
        self.progress().of(measures)
    }

    fn measures(&self) -> &'static [&'static str] {
        &[]
    }

    fn feat(&self, Measures { cube_distance, rival_distance, .. }: &Measures) -> String {
        format!(
            "ends {cube_distance:.2} m from the cube's centre, and its rival {rival_distance:.2} m"
        )
    }

    fn figures(&self, measures: &Measures) -> Vec<Figure> {
        let end = format!("to the cube's centre, after {:.1} s", measures.duration);
        vec![
            Figure::new("Final gap", measures.cube_distance, "m", end),
            Figure::new("Rival's gap", measures.rival_distance, "m", "the lesser gap wins"),
        ]
    }

    fn objection(&self, config: &Config) -> Option<String> {
        let is_level = config.world.slope == 0.0 && config.world.roughness == 0.0;
        (!is_level)
            .then(|| "`compete` is fair only on level ground, with no slope or roughness".into())
    }

    fn progress(&self) -> Progress {
        Progress::Bout
    }

    fn is_relative(&self) -> bool {
        true
    }

    fn scores_only_cube_distances(&self) -> bool {
        true
    }

    /// A preset's formula is about travel.
    fn set_defaults(&self, config: &mut Config) {
        (config.trial.duration, config.search.niches) = (8.0, Niching::None);
        config.fitness.formula = Default::default();
    }

    /// The cube, and the rival.
    fn lights(&self) -> usize {
        2
    }

    /// The sloping planes stand in for settling, and a bout can turn in its last second.
    fn stage(&self, config: &Config, _: usize, plan: &mut TrialPlan) {
        (plan.settle, plan.early_stop) = (0.0, None);
        let CompeteSettings { cube_size, cube_mass, start, embrace, .. } = config.compete;
        plan.arena = Some(Arena::unopposed(cube_size, cube_mass, start, embrace));
    }

    /// The mean, taken so that equal scores give that very score.
    fn combine(&self, scores: &[f64]) -> f64 {
        scores[0] + scores.iter().map(|score| score - scores[0]).sum::<f64>() / scores.len() as f64
    }

    /// Who holds the cube when time is up is the whole question, so there is no longer bout.
    fn confirmations(&self, config: &Config) -> Vec<Confirmation> {
        Confirmation::finer(config).into_iter().collect()
    }
}
