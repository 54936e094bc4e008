//! Walking upright: travel over land, with only the tips on the ground.

use sphyl_physics::World;

use super::travel::WALK;
use super::{Figure, TaskDefinition};
use crate::formula::Formula;
use crate::settings::{Config, FitnessSettings};
use crate::trial::{Measures, Perturbation, TrialPlan};

/// A belly that is this many body lengths up earns the whole score. More would only grow masts.
const TALL: f64 = 0.2;
/// What is kept with no clearance, and with no feet, so that search has a slope to climb.
const LYING: f64 = 0.01;
const FOOTLESS: f64 = 0.2;

pub(super) struct Upright;

impl TaskDefinition for Upright {
    fn world(&self) -> World {
        World::land()
    }

    /// A walker's score, times (1 − belly_contact)⁶, its height, and its feet up to four.
    fn fitness(&self, measures: &Measures, settings: &FitnessSettings) -> f64 {
        let Measures { belly_contact, belly_clearance, body_length, feet, .. } = measures;
        let tall = (belly_clearance / (TALL * body_length) + LYING).min(1.0);
        let footed = FOOTLESS + (1.0 - FOOTLESS) * (feet / 4.0).min(1.0);
        WALK.fitness(measures, settings)
            * libm::pow(1.0 - belly_contact, 6.0)
            * tall
            * tall
            * footed
    }

    fn measures(&self) -> &'static [&'static str] {
        &["belly_contact", "belly_clearance", "feet"]
    }

    fn feat(&self, measures: &Measures) -> String {
        format!("{}, on {} feet", WALK.feat(measures), measures.feet)
    }

    fn figures(&self, measures: &Measures) -> Vec<Figure> {
        let down = format!("on the ground {:.0}% of the time", 100.0 * measures.belly_contact);
        let mut figures = Figure::of_travel(measures);
        figures.push(Figure::new("Belly", measures.belly_clearance, "m", down));
        figures
    }

    /// A preset's formula would not ask for standing.
    fn set_defaults(&self, config: &mut Config) {
        config.fitness.formula = Formula::default();
    }

    /// With no perturbation, a creature can balance by the exact symmetry of the simulation.
    fn stage(&self, _: &Config, index: usize, plan: &mut TrialPlan) {
        (plan.holds_pose, plan.nudge) = (true, Some(Perturbation::of_trial(index)));
    }
}
