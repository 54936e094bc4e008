//! A turn's swimming: each swimmer alone in its lane, with its goal as its light.

use glam::DVec3;
use rayon::prelude::*;
use sphyl_physics::{Batch, Episode, Lane, Model, Next, Pose, Simulation, State};

use super::swimmer::{Swimmer, Tally};
use super::{Goal, Pond, TICKS, TURN};
use crate::settings::PondSettings;
use crate::trial::{Execution, TrialPlan};

/// How many swimmers a thread takes at a time: a whole number of vectors of any width.
const SHOAL: usize = 16;

impl Pond {
    /// `poses` has a list for each swimmer, to which its links' poses are added at every tick.
    pub(super) fn swim(
        &mut self,
        goals: &[Option<Goal>],
        poses: Option<&mut [Vec<Pose>]>,
        execution: &Execution,
    ) {
        let (pond, plan, mut poses) = (&self.config.pond, &self.plan, poses.into_iter().flatten());
        let turn = |(swimmer, goal): (_, &Option<Goal>)| {
            Turn::new(swimmer, goal.map(|goal| goal.at), poses.next(), pond, plan)
        };
        let mut turns: Vec<Turn<'_>> = self.swimmers.iter_mut().zip(goals).map(turn).collect();
        turns.sort_by_cached_key(|turn| turn.swimmer.model.batch_key());
        let batch = || Batch::new(execution.backend(plan.precision));
        turns.into_par_iter().chunks(SHOAL).for_each_init(batch, |batch, shoal| {
            batch.run(shoal.into_iter().enumerate(), |_, ()| {});
        });
    }
}

/// One swimmer's turn in a lane.
struct Turn<'a> {
    swimmer: &'a mut Swimmer,
    goal: Option<DVec3>,
    poses: Option<&'a mut Vec<Pose>>,
    pond: &'a PondSettings,
    plan: &'a TrialPlan,
    start: DVec3,
    tick: u32,
}

impl<'a> Turn<'a> {
    fn new(
        swimmer: &'a mut Swimmer,
        goal: Option<DVec3>,
        poses: Option<&'a mut Vec<Pose>>,
        pond: &'a PondSettings,
        plan: &'a TrialPlan,
    ) -> Self {
        Self { start: swimmer.life.position, swimmer, goal, poses, pond, plan, tick: 0 }
    }

    /// Moves it as its lane has, but along the surface or the bottom, and lets its brain act.
    fn act(&mut self, lane: &mut Lane<'_>) {
        let (Swimmer { life, brain, .. }, centre) = (&mut *self.swimmer, lane.centre_of_mass());
        life.position += life.orientation * (centre - std::mem::replace(&mut life.centre, centre));
        life.position.z = life.position.z.clamp(-self.pond.depth / 2.0, self.pond.depth / 2.0);
        let light =
            self.goal.map(|at| centre + life.orientation.conjugate() * (at - life.position));
        let controls = brain.think(lane, light.as_slice());
        lane.set_controls(controls);
    }

    fn record(&mut self, lane: &Lane<'_>) {
        let (Some(poses), Swimmer { life, phenotype, .. }) = (&mut self.poses, &*self.swimmer)
        else {
            return;
        };
        let origin = life.position - life.orientation * life.centre;
        let pond_from_lane = Pose::new(origin, life.orientation);
        poses.extend((0..phenotype.body.links.len()).map(|it| pond_from_lane * lane.link_pose(it)));
    }

    fn end(&mut self, lane: &Lane<'_>) {
        // A state has no diagnostics, so these are of this turn alone.
        let (swimmer, diagnostics) = (&mut *self.swimmer, lane.diagnostics());
        let (life, work) = (&mut swimmer.life, diagnostics.motor_effort);
        let nearer = |goal: DVec3| goal.distance(self.start) - goal.distance(life.position);
        let tally = Tally { turns: 1, approach: self.goal.map_or(0.0, nearer), work };
        life.lifelong.add(tally);
        life.recent.add(tally);
        life.energy -= work + self.pond.metabolism * TURN;
        life.position = self.pond.wrapped(life.position);
        swimmer.is_unstable = diagnostics.max_speed > self.plan.speed_limit;
        swimmer.state = lane.state();
    }
}

impl Episode for Turn<'_> {
    type Outcome = ();

    fn start(&mut self) -> (Model, State, f64) {
        (self.swimmer.model.clone(), self.swimmer.state.clone(), self.plan.dt)
    }

    fn advance(&mut self, lane: &mut Lane<'_>) -> Next<()> {
        if lane.diverged() {
            self.swimmer.is_unstable = true;
            return Next::Done(());
        }
        loop {
            // A lane that has just been loaded has no contacts to sense, so a turn ends with the
            // brain's tick, and the next begins with a step.
            if self.tick > 0 {
                self.act(lane);
            }
            self.record(lane);
            if self.tick == TICKS {
                self.end(lane);
                return Next::Done(());
            }
            let age = self.swimmer.life.lifelong.turns * TICKS + self.tick;
            let steps = self.plan.steps_until(age + 1) - self.plan.steps_until(age);
            self.tick += 1;
            if steps > 0 {
                return Next::Steps(steps as u32);
            }
        }
    }
}
