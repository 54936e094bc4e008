//! Takes a trial's measures, from any engine.

use glam::DVec3;
use sphyl_genome::{BRAIN_RATE, Phenotype};
use sphyl_physics::Simulation;

use super::measures::Trend;
use super::{Measures, TrialPlan, body_length};

/// About how many points of the path are kept, however long the trial.
const PATH_POINTS: u32 = 300;

/// Reads the simulation on every scored tick, and sums up at the end.
pub(super) struct Meter<'a> {
    phenotype: &'a Phenotype,
    /// The planned number of scored ticks.
    ticks: u32,
    /// The last tick that was read.
    tick: u32,
    start: DVec3,
    path: Vec<DVec3>,
}

impl<'a> Meter<'a> {
    pub(super) fn new(phenotype: &'a Phenotype, _plan: &TrialPlan, ticks: u32) -> Self {
        Self { phenotype, ticks, tick: 0, start: DVec3::ZERO, path: Vec::new() }
    }

    fn ticks_per_point(&self) -> u32 {
        self.ticks.div_ceil(PATH_POINTS)
    }

    /// Call it on every scored tick, from 0.
    pub(super) fn read(&mut self, tick: u32, plan: &TrialPlan, simulation: &impl Simulation) {
        self.tick = tick;
        if tick == 0 {
            self.start = simulation.centre_of_mass();
            self.path.reserve(PATH_POINTS as usize);
        } else if tick.is_multiple_of(self.ticks_per_point()) {
            self.path.push(self.travelled(plan, simulation));
        }
    }

    fn travelled(&self, plan: &TrialPlan, simulation: &impl Simulation) -> DVec3 {
        plan.travel(simulation.centre_of_mass() - self.start)
    }

    /// How far it has come, in metres: what the early stops look at.
    pub(super) fn progress(&self, plan: &TrialPlan, simulation: &impl Simulation) -> f64 {
        self.travelled(plan, simulation).length()
    }

    /// The measures of a trial that blew up after `scored_ticks`: those of motion are 0.
    pub(super) fn void(&self, scored_ticks: u32) -> Measures {
        let body = &self.phenotype.body;
        let duration = f64::from(scored_ticks) / BRAIN_RATE;
        Measures {
            duration,
            body_length: body_length(body),
            mass: body.mass(),
            ..Measures::default()
        }
    }

    /// The measures of a trial that ends on the tick last read.
    pub(super) fn finish(&self, plan: &TrialPlan, simulation: &impl Simulation) -> Measures {
        let (still, gauges) = (self.void(self.tick), simulation.gauges());
        // A creature that was stopped is taken to lie still for the rest of its time.
        let share_run = f64::from(self.tick) / f64::from(self.ticks);
        let distance = self.travelled(plan, simulation).length();
        let speed = distance / still.duration;
        let trend = Trend::of(&self.path, f64::from(self.ticks_per_point()) / BRAIN_RATE);
        Measures {
            distance,
            speed: share_run * speed,
            sustained_speed: share_run * trend.sustained_speed(speed, still.duration, plan.horizon),
            turn_rate: trend.turn_rate,
            motor_work: gauges.motor_work,
            motor_effort: gauges.motor_effort,
            max_speed: gauges.max_speed,
            max_penetration: gauges.max_penetration,
            max_self_penetration: gauges.max_self_penetration,
            ..still
        }
    }
}
