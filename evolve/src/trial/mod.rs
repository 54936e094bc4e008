//! One creature's trial: settle, then think and move while being measured.

mod lanes;
mod measures;
mod plan;

use glam::DVec3;
use sphyl_genome::{BRAIN_RATE, Brain, Phenotype};
use sphyl_physics::{Next, Simulation};

pub(crate) use lanes::tree_shape;
pub use lanes::{Control, Lanes, run_trials};
use measures::Trend;
pub use measures::{Measures, Record, Status};
pub(crate) use plan::body_length;
pub use plan::{Nudge, TrialPlan};

/// A creature has settled when its centre of mass has not sunk this many metres...
const SETTLED_DROP: f64 = 0.001;
/// ...in this many ticks.
const SETTLED_TICKS: u32 = 30;
/// Less travel than this, in metres, is none at all.
const MOTIONLESS: f64 = 0.001;
/// About how many points of the path are kept, however long the trial.
const PATH_POINTS: u32 = 300;

/// When an observer is called.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// Whether the creature is still settling, and not yet scored.
    pub settling: bool,
    /// Ticks of the brain's clock since settling began, or since scoring did.
    pub tick: u32,
    /// The same in seconds.
    pub time: f64,
}

type Observer<'a> = Box<dyn FnMut(Moment, &dyn Simulation) + Send + 'a>;
type Listener<'a> = Box<dyn FnMut(&[f32]) + Send + 'a>;

/// The lowest that the centre of mass has been while settling, and when.
struct Low {
    height: f64,
    tick: u32,
}

/// A creature's trial, which any engine can drive through [`Trial::advance`].
pub struct Trial<'a> {
    phenotype: &'a Phenotype,
    plan: TrialPlan,
    brain: Brain,
    observer: Option<Observer<'a>>,
    listener: Option<Listener<'a>>,
    /// `None` once the creature is being scored.
    settling: Option<Low>,
    tick: u32,
    /// Steps asked for since settling began, or since scoring did.
    steps: u64,
    start: DVec3,
    path: Vec<DVec3>,
    /// The planned number of scored ticks.
    ticks: u32,
}

impl<'a> Trial<'a> {
    /// A trial that has not begun.
    pub fn new(phenotype: &'a Phenotype, plan: TrialPlan) -> Self {
        let settles = plan.world.ground.is_some() && plan.settle > 0.0;
        Self {
            phenotype,
            brain: phenotype.brain.clone(),
            observer: None,
            listener: None,
            settling: settles.then_some(Low { height: f64::INFINITY, tick: 0 }),
            tick: 0,
            steps: 0,
            start: DVec3::ZERO,
            path: Vec::new(),
            ticks: ((plan.duration * BRAIN_RATE).round() as u32).max(1),
            plan,
        }
    }

    /// Calls `observer` 60 times a simulated second, from the first pose to the last.
    pub fn observed_by(self, observer: impl FnMut(Moment, &dyn Simulation) + Send + 'a) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }

    /// Calls `listener` with the motor commands of each scored tick, after the observer.
    pub fn on_controls(self, listener: impl FnMut(&[f32]) + Send + 'a) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// Takes the trial as far as it can go without a physics step.
    ///
    /// `simulation` starts at rest as the body that [`TrialPlan::place`] gives, in the plan's
    /// world. Call this, take the steps of the plan's `dt` that it asks for, and call it again.
    ///
    /// The brain ticks at 60 Hz whatever the step: each tick falls on the nearest boundary
    /// between steps. With a step longer than a tick, several ticks fall on one boundary.
    pub fn advance(&mut self, simulation: &mut impl Simulation) -> Next<Record> {
        loop {
            // Gauges cost more to read, so the speed limit is looked at only once a second.
            if simulation.diverged() || self.tick % 60 == 59 && self.is_too_fast(simulation) {
                return Next::Done(self.record(simulation, false));
            }
            if self.settling.is_some() {
                self.settle(simulation);
            }
            let moment = Moment {
                settling: self.settling.is_some(),
                tick: self.tick,
                time: f64::from(self.tick) / BRAIN_RATE,
            };
            if !moment.settling {
                self.follow(simulation);
            }
            if let Some(observer) = &mut self.observer {
                observer(moment, simulation);
            }
            if !moment.settling {
                if self.tick == self.ticks || self.is_hopeless(simulation) {
                    return Next::Done(self.record(simulation, self.tick < self.ticks));
                }
                let controls = self.brain.think(simulation, &[]);
                simulation.set_controls(controls);
                if let Some(listener) = &mut self.listener {
                    listener(controls);
                }
            }

            self.tick += 1;
            let due = (f64::from(self.tick) / (BRAIN_RATE * self.plan.dt) + 0.5) as u64;
            let steps = due - std::mem::replace(&mut self.steps, due);
            if steps > 0 {
                return Next::Steps(steps as u32);
            }
        }
    }

    /// Sims' guard against falling over for distance: limp and frictionless, the creature can only
    /// sink straight down. Scoring starts from rest, once it sinks no more.
    fn settle(&mut self, simulation: &mut impl Simulation) {
        let Some(low) = &mut self.settling else { return };
        if self.tick == 0 {
            simulation.set_motors(false);
            simulation.set_friction(false);
        }
        let centre = simulation.centre_of_mass();
        let height = (centre - self.plan.travel(centre)).z;
        if height < low.height - SETTLED_DROP {
            *low = Low { height, tick: self.tick };
        }
        let out_of_time = f64::from(self.tick) >= self.plan.settle * BRAIN_RATE;
        if self.tick - low.tick >= SETTLED_TICKS || out_of_time {
            simulation.halt();
            simulation.set_friction(true);
            (self.settling, self.tick, self.steps) = (None, 0, 0);
        }
    }

    fn ticks_per_point(&self) -> u32 {
        self.ticks.div_ceil(PATH_POINTS)
    }

    fn follow(&mut self, simulation: &mut impl Simulation) {
        if self.tick == 0 {
            simulation.set_motors(self.plan.motors);
            self.start = simulation.centre_of_mass();
            self.path.reserve(PATH_POINTS as usize);
        } else if self.tick.is_multiple_of(self.ticks_per_point()) {
            self.path.push(self.travelled(simulation));
        }
    }

    fn travelled(&self, simulation: &impl Simulation) -> DVec3 {
        self.plan.travel(simulation.centre_of_mass() - self.start)
    }

    fn is_too_fast(&self, simulation: &impl Simulation) -> bool {
        simulation.gauges().max_speed > self.plan.speed_limit
    }

    /// Taylor & Massey's two early stops.
    fn is_hopeless(&self, simulation: &impl Simulation) -> bool {
        let least = match self.plan.early_stop {
            Some(distance) if self.tick == self.ticks.div_ceil(2) => distance / 5.0,
            Some(_) if self.tick == self.ticks.div_ceil(3) => MOTIONLESS,
            _ => return false,
        };
        self.travelled(simulation).length() < least
    }

    fn record(&self, simulation: &impl Simulation, stopped_early: bool) -> Record {
        let (body, gauges) = (&self.phenotype.body, simulation.gauges());
        let scored_ticks = if self.settling.is_some() { 0 } else { self.tick };
        let duration = f64::from(scored_ticks) / BRAIN_RATE;
        let (body_length, mass) = (body_length(body), body.mass());
        let still = Measures { duration, body_length, mass, ..Measures::default() };
        if simulation.diverged() || self.is_too_fast(simulation) {
            let status = Status::Unstable;
            return Record { status, stopped_early: false, steps: gauges.steps, measures: still };
        }

        // A creature that was stopped is taken to lie still for the rest of its time.
        let share_run = f64::from(self.tick) / f64::from(self.ticks);
        let distance = self.travelled(simulation).length();
        let speed = distance / duration;
        let trend = Trend::of(&self.path, f64::from(self.ticks_per_point()) / BRAIN_RATE);
        let measures = Measures {
            distance,
            speed: share_run * speed,
            sustained_speed: share_run * trend.sustained_speed(speed, duration, self.plan.horizon),
            turn_rate: trend.turn_rate,
            motor_work: gauges.motor_work,
            motor_effort: gauges.motor_effort,
            max_speed: gauges.max_speed,
            max_penetration: gauges.max_penetration,
            max_self_penetration: gauges.max_self_penetration,
            ..still
        };
        Record { status: Status::Ok, stopped_early, steps: gauges.steps, measures }
    }
}
