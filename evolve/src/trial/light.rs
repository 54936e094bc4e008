//! A light that moves on when it is reached, and the measuring of a creature's approach to it.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use rand::RngExt;
use sphyl_genome::{BRAIN_RATE, Rng, stream};
use sphyl_physics::Body;

use super::{Measures, TrialPlan, body_length};

/// Where a trial's light appears. Lengths are in body lengths from the centre of mass, and along
/// the ground if there is any. Directions turn with a perturbed start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LightCourse {
    /// The direction of the first place. With `None` it is random, as those of the others are.
    pub first: Option<DVec3>,
    /// Chooses the random places.
    pub seed: u64,
    /// The range of a place's distance when the light appears there.
    pub distance: [f64; 2],
    /// Within this, the light is reached.
    pub reach: f64,
    /// After this many seconds, a light that was not reached moves on.
    pub patience: f64,
    /// Whether reaching the first place ends the trial.
    pub once: bool,
}

impl LightCourse {
    /// A light that appears at this distance in random directions, and moves on when reached.
    pub fn new(seed: u64, distance: f64, reach: f64) -> Self {
        Self {
            first: None,
            seed,
            distance: [distance; 2],
            reach,
            patience: f64::INFINITY,
            once: false,
        }
    }
}

/// A direction in which every bearing, or without `ground` every point of the sphere, is as likely.
fn random_direction(rng: &mut Rng, ground: bool) -> DVec3 {
    let (sin, cos) = libm::sincos(TAU * rng.random::<f64>());
    let z = if ground { 0.0 } else { 2.0 * rng.random::<f64>() - 1.0 };
    let across = (1.0 - z * z).sqrt();
    DVec3::new(across * cos, across * sin, z)
}

/// A [`LightCourse`] under way. Lengths are in metres.
pub(super) struct Pursuit {
    course: LightCourse,
    rng: Rng,
    body_length: f64,
    /// From the axes that the body is described in to the world's.
    turn: DQuat,
    light: DVec3,
    /// The tick on which the light appeared where it is.
    since: u32,
    gap: f64,
    pub(super) approach: f64,
    reached: u32,
}

impl Pursuit {
    /// `None` if the plan has no light.
    pub(super) fn new(plan: &TrialPlan, body: &Body) -> Option<Self> {
        let course = plan.light.clone()?;
        let tilt = plan.world.ground.as_ref().map_or(DQuat::IDENTITY, |it| it.pose.orientation);
        Some(Self {
            rng: stream(course.seed, &[]),
            course,
            body_length: body_length(body),
            turn: tilt
                * plan.nudge.map_or(DQuat::IDENTITY, |perturbation| perturbation.heading(plan).0),
            light: DVec3::ZERO,
            since: 0,
            gap: 0.0,
            approach: 0.0,
            reached: 0,
        })
    }

    /// Where the light is. Call it on every scored tick, from 0.
    pub(super) fn look(&mut self, tick: u32, plan: &TrialPlan, centre: DVec3) -> DVec3 {
        let mut moves = true;
        if tick > 0 {
            let gap = plan.along_ground(self.light - centre).length();
            self.approach += std::mem::replace(&mut self.gap, gap) - gap;
            let is_reached = gap <= self.course.reach * self.body_length;
            self.reached += u32::from(is_reached);
            let is_stale = f64::from(tick - self.since) > self.course.patience * BRAIN_RATE;
            moves = (is_reached || is_stale) && !self.is_over();
        }
        if moves {
            let random = random_direction(&mut self.rng, plan.world.ground.is_some());
            let direction = self.course.first.take().unwrap_or(random).normalize_or(DVec3::X);
            let [near, far] = self.course.distance;
            let distance = (near + (far - near) * self.rng.random::<f64>()) * self.body_length;
            self.light = centre + self.turn * direction * distance;
            (self.gap, self.since) = (plan.along_ground(self.light - centre).length(), tick);
        }
        self.light
    }

    pub(super) fn is_over(&self) -> bool {
        self.course.once && self.reached > 0
    }

    pub(super) fn report(&self, planned_duration: f64, measures: &mut Measures) {
        measures.light_approach = self.approach;
        measures.light_speed = self.approach / planned_duration;
        measures.lights_reached = self.reached.into();
    }
}
