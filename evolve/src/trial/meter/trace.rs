//! A trial's measures as a time series.

use sphyl_genome::Phenotype;
use sphyl_physics::Simulation;

use super::anatomy::Anatomy;
use super::{Measuring, Meter};
use crate::trial::trajectory::joints_of;
use crate::trial::{Measures, Moment, TrialPlan};

/// Makes a row of numbers from each scored tick. Call it from a
/// [`Trial`](crate::Trial)'s observer.
pub struct Tracer<'a> {
    meter: Meter<'a>,
    plan: TrialPlan,
}

impl<'a> Tracer<'a> {
    /// The names of the numbers in a row.
    pub const COLUMNS: [&'static str; 14] = [
        "time",
        "x",
        "y",
        "z",
        "distance",
        "heading_distance",
        "least_part_distance",
        "path_length",
        "height",
        "clearance",
        "parts_on_ground",
        "motor_work",
        "motor_effort",
        "energy",
    ];

    /// For the trial of this creature under this plan.
    pub fn new(phenotype: &'a Phenotype, plan: &TrialPlan) -> Self {
        let plan = TrialPlan { measuring: Measuring::ALL, ..plan.clone() };
        // No column depends on the planned number of ticks.
        Self { meter: Meter::new(phenotype, u32::MAX), plan }
    }

    /// The link and the degree of freedom of each joint's position.
    pub fn joints(&self) -> Vec<(usize, usize)> {
        joints_of(&self.meter.phenotype.body)
    }

    /// The links that are tips.
    pub fn tips(&self) -> Vec<usize> {
        let parts = Anatomy::of(&self.meter.phenotype.body).parts;
        (0..parts.len()).filter(|&link| parts[link].is_tip).collect()
    }

    /// Whether a link was on the ground in the last row.
    pub fn is_on_ground(&self, link: usize) -> bool {
        self.meter.gait.as_ref().is_some_and(|gait| gait.is_on_ground(link))
    }

    /// The row for this moment, unless the creature is still settling.
    pub fn row(&mut self, moment: Moment, simulation: &dyn Simulation) -> Option<[f64; 14]> {
        if moment.settling {
            return None;
        }
        self.meter.read(moment.tick, &self.plan, simulation);
        let mut so_far = Measures::default();
        self.meter.path.as_ref()?.fill(&mut so_far, &self.plan, simulation);
        let heights = self.meter.heights.as_ref()?.now;
        let (centre, diagnostics) = (simulation.centre_of_mass(), simulation.diagnostics());
        Some([
            moment.time,
            centre.x,
            centre.y,
            centre.z,
            self.meter.travelled(&self.plan, simulation).length(),
            so_far.heading_distance,
            so_far.least_part_distance,
            so_far.path_length,
            heights.height,
            heights.clearance,
            heights.parts_on_ground.into(),
            diagnostics.motor_work,
            diagnostics.motor_effort,
            simulation.energy(),
        ])
    }
}
