//! The test of a follower: does it reach lights at places that it never trained on?

use glam::DVec3;
use rand::RngExt;
use serde::Serialize;
use sphyl_genome::{Phenotype, stream};

use crate::settings::Config;
use crate::trial::{Execution, LightCourse, Status, Trial, TrialPlan, run_trials};

/// The purpose of the random stream that places the test's lights. No training trial draws on it.
const HELD_OUT: u64 = 0x7E57;

/// Many tries, each from rest, with one light in a random direction. Lengths are in body lengths.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReachTest {
    /// How many.
    pub tries: u32,
    /// Chooses the places.
    pub seed: u64,
    /// The range of a light's distance.
    pub distance: [f64; 2],
    /// How near the centre of mass must come.
    pub radius: f64,
    /// In seconds.
    pub time_limit: f64,
}

impl Default for ReachTest {
    fn default() -> Self {
        Self { tries: 100, seed: 1, distance: [4.0, 6.0], radius: 0.5, time_limit: 60.0 }
    }
}

/// One try of a [`ReachTest`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Try {
    /// Where the light was, from the centre of mass at the start, in metres.
    pub light: [f64; 3],
    /// The seconds that reaching it took, or `None` for a miss.
    pub time: Option<f64>,
}

impl ReachTest {
    /// Tries a creature in the world of `config`, or gives `None` if `execution` stopped the work.
    pub fn run(
        &self,
        phenotype: &Phenotype,
        config: &Config,
        execution: &Execution,
    ) -> Option<Vec<Try>> {
        let rng = &mut stream(self.seed, &[HELD_OUT]);
        let mut lights = vec![DVec3::ZERO; self.tries as usize];
        let trials = lights.iter_mut().map(|offset| {
            let light = Some(LightCourse {
                first: None,
                seed: rng.random(),
                distance: self.distance,
                reach: self.radius,
                patience: f64::INFINITY,
                once: true,
            });
            let plan = TrialPlan { duration: self.time_limit, light, ..config.trial_plan() };
            Trial::new(phenotype, plan).observed_by(|moment, simulation| {
                if let Some(light) = moment.light.filter(|_| moment.tick == 0) {
                    *offset = light - simulation.centre_of_mass();
                }
            })
        });
        let records = run_trials(trials.collect(), execution)?;
        let tries = records.iter().zip(lights).map(|(record, light)| {
            let is_reached = record.status == Status::Ok && record.measures.lights_reached > 0.0;
            Try { light: light.to_array(), time: is_reached.then_some(record.measures.duration) }
        });
        Some(tries.collect())
    }
}
