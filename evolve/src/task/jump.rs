//! Sims' jumping: lift the lowest part as high off the ground as possible.

use sphyl_physics::World;

use super::{Confirmation, Figure, TaskDefinition};
use crate::formula::Formula;
use crate::settings::{Config, FitnessSettings};
use crate::trial::{Measures, Perturbation, Progress, TrialPlan};

pub(super) struct Jump;

impl TaskDefinition for Jump {
    fn world(&self) -> World {
        World::land()
    }

    /// Not divided by size: a stroke's work and the body's weight both grow as length cubed, so
    /// bodies of one shape jump about equally high.
    fn fitness(&self, measures: &Measures, _: &FitnessSettings) -> f64 {
        measures.jump_height
    }

    fn measures(&self) -> &'static [&'static str] {
        &[]
    }

    fn feat(&self, Measures { jump_height, air_time, .. }: &Measures) -> String {
        format!("jumps {jump_height:.2} m, and stays up to {air_time:.2} s in the air")
    }

    fn figures(&self, measures: &Measures) -> Vec<Figure> {
        let highest = format!("its highest in {:.1} s", measures.duration);
        vec![
            Figure::new("Jump", measures.jump_height, "m", highest),
            Figure::new("In the air", measures.air_time, "s", "its longest flight"),
        ]
    }

    /// A preset's formula is about travel.
    fn set_defaults(&self, config: &mut Config) {
        config.fitness.formula = Formula::default();
    }

    fn progress(&self) -> Progress {
        Progress::Jump
    }

    /// A longer trial cannot lower a peak. But the peak of many tumbles may be luck, which another
    /// start shows.
    fn confirmations(&self, config: &Config) -> Vec<Confirmation> {
        let plan = TrialPlan { nudge: Some(Perturbation::slight(0x10B5)), ..config.trial_plan() };
        let moved = Confirmation { plan, repeats_first: true };
        let longer = Confirmation::longer(config).filter(|_| !config.fitness.formula.is_score());
        [Confirmation::finer(config), Some(moved), longer].into_iter().flatten().collect()
    }
}
