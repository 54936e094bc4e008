//! One body, one controller and one world: the body settles, then moves while it is measured.

mod arena;
mod bout;
mod controller;
mod disturbance;
mod engine;
mod episode;
mod execution;
mod lanes;
mod light;
mod measures;
mod meter;
mod plan;
mod queue;
mod scheduler;
mod trajectory;

use std::ops::ControlFlow;

use glam::DVec3;
use sphyl_genome::{BRAIN_RATE, Phenotype};
use sphyl_physics::{Next, Simulation};

pub use arena::Arena;
use bout::Bout;
pub use controller::Controller;
pub(crate) use disturbance::Disturbance;
use episode::Episode;
pub use episode::Transition;
pub use execution::{Delegate, Execution, Lanes};
pub use light::LightCourse;
use light::Pursuit;
pub use measures::{Measures, Record, Status};
use meter::Meter;
pub(crate) use meter::STANDARD_GRAVITY;
pub use meter::{Kind, Measuring, Progress, Tracer};
pub(crate) use plan::body_length;
pub use plan::{Perturbation, Precision, TrialPlan};
pub(crate) use queue::Stage;
pub use scheduler::run_trials;
pub(crate) use scheduler::{Job, run_jobs};
pub use trajectory::{Motion, Trajectory};

/// A creature has settled when its centre of mass has not sunk this many metres...
const SETTLED_DROP: f64 = 0.001;
/// ...in this many ticks.
const SETTLED_TICKS: u32 = 30;
/// Less travel than this, in metres, is none at all.
const MOTIONLESS: f64 = 0.001;

/// When an observer is called.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// Whether the creature is still settling, and not yet scored.
    pub settling: bool,
    /// Ticks of the controller's clock since settling began, or since scoring did.
    pub tick: u32,
    /// The same in seconds.
    pub time: f64,
    /// Where the light is, if one shines.
    pub light: Option<DVec3>,
    /// The measure `light_approach` so far.
    pub light_approach: f64,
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
    controller: Box<dyn Controller + 'a>,
    observer: Option<Observer<'a>>,
    listener: Option<Listener<'a>>,
    /// `None` once the creature is being scored.
    settling: Option<Low>,
    tick: u32,
    /// Steps asked for since settling began, or since scoring did.
    steps: u64,
    meter: Meter<'a>,
    pursuit: Option<Pursuit>,
    bout: Option<Box<Bout>>,
    episode: Option<Box<Episode>>,
    /// The planned number of scored ticks.
    ticks: u32,
}

impl<'a> Trial<'a> {
    /// A trial that has not begun, under the creature's own brain.
    pub fn new(phenotype: &'a Phenotype, plan: TrialPlan) -> Self {
        let settles = plan.world.ground.is_some() && plan.settle > 0.0;
        let ticks = ((plan.duration * BRAIN_RATE).round() as u32).max(1);
        Self {
            phenotype,
            controller: match (&phenotype.policy, plan.senses) {
                (Some(policy), true) => policy.clone(),
                (Some(policy), false) => Box::new(policy.clone().without_senses()),
                (None, true) => Box::new(phenotype.brain.clone()),
                (None, false) => Box::new(phenotype.brain.clone().without_senses()),
            },
            episode: plan.environment.clone().map(|it| Box::new(Episode::new(it))),
            observer: None,
            listener: None,
            settling: settles.then_some(Low { height: f64::INFINITY, tick: 0 }),
            tick: 0,
            steps: 0,
            meter: Meter::new(phenotype, ticks),
            pursuit: Pursuit::new(&plan, &phenotype.body),
            bout: plan.arena.as_ref().map(|arena| Box::new(Bout::new(phenotype, arena))),
            ticks,
            plan,
        }
    }

    /// The same body under another controller.
    pub fn controlled_by(mut self, controller: impl Controller + 'a) -> Self {
        self.bout.iter_mut().for_each(|bout| bout.show_the_rival());
        Self { controller: Box::new(controller), ..self }
    }

    /// Calls `observer` 60 times a simulated second, from the first pose to the last. Links
    /// are numbered as in [`TrialPlan::place`], and the centre of mass is the creature's own.
    pub fn observed_by(self, observer: impl FnMut(Moment, &dyn Simulation) + Send + 'a) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }

    /// Calls `listener` with the motor commands of each scored tick, after the observer.
    pub fn on_controls(self, listener: impl FnMut(&[f32]) + Send + 'a) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// Takes the trial as far as it can go without a physics step.
    ///
    /// `simulation` starts at rest as the body that [`TrialPlan::simulated`] gives, in the plan's
    /// world. Call this, take the steps of the plan's `dt` that it asks for, and call it again.
    ///
    /// The controller ticks at 60 Hz whatever the step: each tick falls on the nearest boundary
    /// between steps. With a step longer than a tick, several ticks fall on one boundary.
    pub fn advance(&mut self, simulation: &mut impl Simulation) -> Next<Record> {
        if self.episode.is_some() {
            return self.advance_episode(simulation);
        }
        loop {
            let mut bout = self.bout.take();
            let seen = match &bout {
                Some(bout) => self.look(&mut bout.view(simulation)),
                None => self.look(simulation),
            };
            match seen {
                ControlFlow::Break(mut record) => {
                    if let Some(bout) = bout.filter(|_| record.status == Status::Ok) {
                        bout.measure(&self.phenotype.body, simulation, &mut record.measures);
                    }
                    return Next::Done(record);
                }
                ControlFlow::Continue(moment) if moment.settling => {}
                ControlFlow::Continue(moment) => self.act(moment, bout.as_deref_mut(), simulation),
            }
            self.bout = bout;

            self.tick += 1;
            let due = self.plan.steps_until(self.tick);
            let steps = due - std::mem::replace(&mut self.steps, due);
            if steps > 0 {
                return Next::Steps(steps as u32);
            }
        }
    }

    /// The controller acts on the episode's clock, and the ticks only measure.
    fn advance_episode(&mut self, simulation: &mut impl Simulation) -> Next<Record> {
        let dt = self.plan.dt;
        loop {
            let due = self.episode.as_ref().map_or(u64::MAX, |episode| episode.due(dt));
            let next = due.min(self.plan.steps_until(self.tick));
            if next > self.steps {
                return Next::Steps((next - std::mem::replace(&mut self.steps, next)) as u32);
            }
            if let Some(episode) =
                self.episode.as_mut().filter(|_| due == next && !simulation.diverged())
            {
                episode.act(&mut *self.controller, simulation);
                continue;
            }
            if let ControlFlow::Break(record) = self.look(simulation) {
                return Next::Done(record);
            }
            let controls = self.episode.as_ref().map_or(&[][..], |episode| episode.controls());
            self.meter.note(controls);
            self.listener.iter_mut().for_each(|listener| listener(controls));
            self.plan.disturbance.push_at(self.tick).into_iter().for_each(|it| simulation.push(it));
            self.tick += 1;
        }
    }

    /// About how many steps it has yet to take, if nothing stops it early.
    fn steps_left(&self) -> u64 {
        let ticks = if self.is_settling() {
            self.ticks + SETTLED_TICKS
        } else {
            self.ticks - self.tick.min(self.ticks)
        };
        (f64::from(ticks) / (BRAIN_RATE * self.plan.dt)) as u64
    }

    pub(crate) fn is_settling(&self) -> bool {
        self.settling.is_some()
    }

    /// Measures and shows the present tick, and gives the record if it is the last.
    fn look(&mut self, simulation: &mut impl Simulation) -> ControlFlow<Record, Moment> {
        // Diagnostics cost more to read, so the speed limit is looked at only once a second.
        if simulation.diverged() || self.tick % 60 == 59 && self.is_too_fast(simulation) {
            return ControlFlow::Break(self.record(simulation, false));
        }
        if self.settling.is_some() {
            self.settle(simulation);
        }
        let pursuit = self.pursuit.as_mut().filter(|_| self.settling.is_none());
        let light = pursuit.map(|it| it.look(self.tick, &self.plan, simulation.centre_of_mass()));
        let moment = Moment {
            light,
            light_approach: self.pursuit.as_ref().map_or(0.0, |pursuit| pursuit.approach),
            settling: self.settling.is_some(),
            tick: self.tick,
            time: f64::from(self.tick) / BRAIN_RATE,
        };
        if !moment.settling {
            if self.tick == 0 {
                simulation.set_motors(self.plan.motors);
            }
            self.meter.read(self.tick, &self.plan, simulation);
        }
        if let Some(observer) = &mut self.observer {
            observer(moment, simulation);
        }
        if !moment.settling {
            let is_over = self.tick == self.ticks
                || self.pursuit.as_ref().is_some_and(Pursuit::is_over)
                || self.episode.as_ref().is_some_and(|episode| episode.is_over);
            if is_over || self.is_hopeless(simulation) {
                return ControlFlow::Break(self.record(simulation, !is_over));
            }
        }
        ControlFlow::Continue(moment)
    }

    /// One tick of the controller, and of its rival's brain.
    fn act(&mut self, moment: Moment, bout: Option<&mut Bout>, simulation: &mut impl Simulation) {
        if let Some(bout) = bout {
            bout.control(&mut *self.controller, simulation, self.ticks - self.tick);
            self.listener.iter_mut().for_each(|listener| listener(&bout.controls()));
            if self.meter.takes_gait() {
                self.meter.note(&bout.controls()[..]);
            }
        } else {
            let controls = self.controller.control(simulation, moment.light.as_slice());
            simulation.set_controls(controls);
            self.meter.note(controls);
            self.listener.iter_mut().for_each(|listener| listener(controls));
        }
        if let Some(velocity) = self.plan.disturbance.push_at(self.tick) {
            simulation.push(velocity);
        }
    }

    /// Sims' guard against falling over for distance: limp and frictionless, the creature can only
    /// sink straight down. Scoring starts from rest, once it sinks no more. On slopes and bumps it
    /// would slide away and never rest, so there it keeps its friction. So does one that holds its
    /// pose, with its servos aimed at rest.
    fn settle(&mut self, simulation: &mut impl Simulation) {
        let Some(low) = &mut self.settling else { return };
        if self.tick == 0 {
            let TrialPlan { holds_pose, motors, world, .. } = &self.plan;
            simulation.set_motors(*holds_pose && *motors);
            self.phenotype.policy.iter().for_each(|policy| simulation.set_controls(policy.rest()));
            simulation.set_friction(
                *holds_pose || world.ground.as_ref().is_some_and(|it| !it.is_level()),
            );
        }
        let centre = simulation.centre_of_mass();
        let height = (centre - self.plan.along_ground(centre)).z;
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

    fn is_too_fast(&self, simulation: &impl Simulation) -> bool {
        simulation.diagnostics().max_speed > self.plan.speed_limit
    }

    /// Taylor & Massey's two early stops.
    fn is_hopeless(&self, simulation: &impl Simulation) -> bool {
        let least = match self.plan.early_stop {
            Some(distance) if self.tick == self.ticks.div_ceil(2) => distance / 5.0,
            Some(_) if self.tick == self.ticks.div_ceil(3) => MOTIONLESS,
            _ => return false,
        };
        self.meter.progress(&self.plan, simulation) < least
    }

    fn record(&self, simulation: &impl Simulation, stopped_early: bool) -> Record {
        let steps = simulation.diagnostics().steps;
        if simulation.diverged() || self.is_too_fast(simulation) {
            let measures =
                self.meter.motionless(if self.settling.is_some() { 0 } else { self.tick });
            return Record {
                status: Status::Unstable,
                stopped_early: false,
                steps,
                measures,
                kind: None,
            };
        }
        let mut measures = self.meter.finish(&self.plan, simulation);
        if let Some(pursuit) = &self.pursuit {
            pursuit.report(f64::from(self.ticks) / BRAIN_RATE, &mut measures);
        }
        self.episode.iter().for_each(|episode| episode.report(&mut measures));
        measures.divide_totals(self.plan.stretches.into());
        let kind = self.meter.kind(&self.plan, &measures);
        Record { status: Status::Ok, stopped_early, steps, measures, kind }
    }
}
