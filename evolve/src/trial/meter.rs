//! Takes a trial's measures, from any engine.
//!
//! A new measure is a name in `measures!`, and a line that fills it. One that costs time is a file
//! here with a switch in [`Measuring`], so that evolution pays for it only when it is used.

mod anatomy;
mod flight;
mod gait;
mod height;
mod kind;
mod order;
mod path;
mod symmetry;
mod trace;
mod trend;

use glam::DVec3;
use sphyl_genome::{BRAIN_RATE, Phenotype};
use sphyl_physics::Simulation;

use self::flight::FlightMeter;
use self::gait::GaitMeter;
use self::height::HeightMeter;
pub use self::kind::Kind;
use self::order::OrderMeter;
use self::path::PathMeter;
pub use self::trace::Tracer;
use self::trend::Trend;
use super::{Measures, TrialPlan, body_length};

/// About how many points of the path are kept, however long the trial.
const PATH_POINTS: u32 = 300;

/// The gravity that makes `energy_efficiency` a pure number, in any world.
pub(crate) const STANDARD_GRAVITY: f64 = 9.81;

/// Which of the costlier measures a trial takes. Those that it does not take are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measuring {
    path: bool,
    heights: bool,
    symmetry: bool,
    gait: bool,
}

impl Measuring {
    /// Every measure.
    pub const ALL: Self = Self { path: true, heights: true, symmetry: true, gait: true };

    /// The least that gives the measures of these names.
    pub fn only(names: &[&str]) -> Self {
        Self {
            path: names.iter().any(|name| PathMeter::takes(name)),
            heights: names.iter().any(|name| HeightMeter::takes(name)),
            symmetry: names.contains(&"symmetry"),
            gait: names.iter().any(|name| GaitMeter::takes(name)),
        }
    }
}

/// The metres that a task is about. The early stops and the audit look at them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// The measure `distance`.
    Distance,
    /// The measure `jump_height`.
    Jump,
    /// Not metres, but Sims' score of a bout: 1 + (d₂ − d₁) / (d₁ + d₂), of the measures
    /// `cube_distance` and `rival_distance`.
    Bout,
    /// The measure `light_approach`. Only the audit looks at it: a follower may have to go the
    /// wrong way while it turns, so its early stops look at distance.
    Approach,
}

impl Progress {
    /// Its value for a trial.
    pub fn of(self, measures: &Measures) -> f64 {
        match self {
            Self::Distance => measures.distance,
            Self::Jump => measures.jump_height,
            Self::Bout => match (measures.cube_distance, measures.rival_distance) {
                (own, rival) if own + rival > 0.0 => 1.0 + (rival - own) / (own + rival),
                // A trial that blew up has no distances.
                _ => 0.0,
            },
            Self::Approach => measures.light_approach,
        }
    }
}

/// Reads the simulation on every scored tick, and sums up at the end.
pub(super) struct Meter<'a> {
    phenotype: &'a Phenotype,
    /// The planned number of scored ticks.
    ticks: u32,
    /// The last tick that was read.
    tick: u32,
    start: DVec3,
    samples: Vec<DVec3>,
    flight: Option<FlightMeter>,
    path: Option<PathMeter>,
    heights: Option<HeightMeter>,
    gait: Option<GaitMeter>,
    order: OrderMeter,
}

impl<'a> Meter<'a> {
    pub(super) fn new(phenotype: &'a Phenotype, ticks: u32) -> Self {
        Self {
            phenotype,
            ticks,
            tick: 0,
            start: DVec3::ZERO,
            samples: Vec::new(),
            flight: None,
            path: None,
            heights: None,
            gait: None,
            order: OrderMeter::default(),
        }
    }

    fn ticks_per_point(&self) -> u32 {
        self.ticks.div_ceil(PATH_POINTS)
    }

    /// Call it on every scored tick, from 0.
    pub(super) fn read(
        &mut self,
        tick: u32,
        plan: &TrialPlan,
        simulation: &(impl Simulation + ?Sized),
    ) {
        let body = &self.phenotype.body;
        self.tick = tick;
        if tick == 0 {
            self.start = simulation.centre_of_mass();
            self.samples.reserve(PATH_POINTS as usize);
            self.flight = FlightMeter::new(plan, self.start);
            let Measuring { path, heights, gait, .. } = plan.measuring;
            let heights = heights || plan.progress == Progress::Jump;
            self.path = path.then(|| PathMeter::new(body, plan, self.ticks, simulation));
            self.heights = heights.then(|| HeightMeter::new(body, plan, simulation));
            let gait = gait && self.phenotype.is_articulated();
            self.gait = gait.then(|| GaitMeter::new(body, plan, simulation));
            return;
        }
        if tick.is_multiple_of(self.ticks_per_point()) {
            let centre = simulation.centre_of_mass();
            self.samples.push(plan.travel(centre - self.start));
            if let Some(flight) = &mut self.flight {
                flight.read(plan.steps_until(tick) as f64 * plan.dt, centre);
            }
        }
        self.order.read(tick, self.ticks, simulation);
        if let Some(path) = &mut self.path {
            path.read(tick, plan.travel(simulation.centre_of_mass() - self.start));
        }
        if let Some(heights) = &mut self.heights {
            heights.read(body, plan, simulation);
        }
        if let Some(gait) = &mut self.gait {
            gait.read(tick, body, plan, simulation);
        }
    }

    /// Takes this tick's commands. The first fifth of the time is left out, in which a steady
    /// command is still rising.
    pub(super) fn note(&mut self, controls: &[f32]) {
        if let Some(gait) = self.gait.as_mut().filter(|_| self.tick >= self.ticks / 5) {
            gait.note(controls);
        }
    }

    pub(super) fn takes_gait(&self) -> bool {
        self.gait.is_some()
    }

    fn travelled(&self, plan: &TrialPlan, simulation: &(impl Simulation + ?Sized)) -> DVec3 {
        plan.travel(simulation.centre_of_mass() - self.start)
    }

    /// How far it has come, in metres: what the early stops look at.
    pub(super) fn progress(&self, plan: &TrialPlan, simulation: &impl Simulation) -> f64 {
        match plan.progress {
            Progress::Distance | Progress::Bout | Progress::Approach => {
                self.travelled(plan, simulation).length()
            }
            Progress::Jump => self.heights.as_ref().map_or(0.0, HeightMeter::jump_height),
        }
    }

    /// The measures of a trial that blew up after `scored_ticks`: those of motion are 0.
    pub(super) fn motionless(&self, scored_ticks: u32) -> Measures {
        let body = &self.phenotype.body;
        let duration = f64::from(scored_ticks) / BRAIN_RATE;
        Measures {
            duration,
            body_length: body_length(body),
            mass: body.mass(),
            parts: body.links.len() as f64,
            ..Measures::default()
        }
    }

    /// The measures of a trial that ends on the tick last read.
    pub(super) fn finish(&self, plan: &TrialPlan, simulation: &impl Simulation) -> Measures {
        let (still, diagnostics) = (self.motionless(self.tick), simulation.diagnostics());
        // A creature that was stopped is taken to lie still for the rest of its time.
        let share_run = f64::from(self.tick) / f64::from(self.ticks);
        let distance = self.travelled(plan, simulation).length();
        let speed = distance / still.duration;
        let trend = Trend::of(&self.samples, f64::from(self.ticks_per_point()) / BRAIN_RATE);
        let sustained = share_run * trend.sustained_speed(speed, still.duration, plan.horizon);
        let leap_penalty = self.flight.as_ref().map_or(0.0, |it| it.leap_penalty(plan.duration));
        let mut measures = Measures {
            distance,
            speed: share_run * speed,
            sustained_speed: sustained * (1.0 - leap_penalty),
            leap_penalty,
            turn_rate: trend.turn_rate,
            motor_work: diagnostics.motor_work,
            motor_effort: diagnostics.motor_effort,
            max_speed: diagnostics.max_speed,
            max_penetration: diagnostics.max_penetration,
            max_self_penetration: diagnostics.max_self_penetration,
            ..still
        };
        if diagnostics.motor_effort > 0.0 {
            let weight = measures.mass * STANDARD_GRAVITY;
            measures.energy_efficiency = weight * distance / diagnostics.motor_effort;
        }
        self.order.fill(&mut measures);
        if let Some(path) = &self.path {
            path.fill(&mut measures, plan, simulation);
        }
        if let Some(heights) = &self.heights {
            heights.fill(&mut measures, self.tick, self.ticks);
        }
        if let Some(gait) = &self.gait {
            gait.fill(&self.phenotype.body, self.tick, &mut measures);
        }
        if plan.measuring.symmetry {
            measures.symmetry = symmetry::symmetry(&self.phenotype.body);
        }
        measures
    }

    /// The kind of a creature with these measures, if its gait was measured.
    pub(super) fn kind(&self, plan: &TrialPlan, measures: &Measures) -> Option<Kind> {
        self.gait.as_ref().map(|gait| match plan.world.ground {
            Some(_) => Kind::of_walker(gait.legs(), measures),
            None => Kind::of_swimmer(&gait.anatomy, measures),
        })
    }
}
