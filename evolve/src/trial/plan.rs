//! The conditions of a trial, and how a creature is put at its start.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_genome::policy::Environment;
use sphyl_genome::{BRAIN_RATE, Rng, stream};
use sphyl_physics::{Body, Ground, JointKind, Model, ModelError, Pose, State, World};

use super::{Arena, Disturbance, LightCourse, Measuring, Progress};

/// The gap under a creature when it is set down, in metres.
const CLEARANCE: f64 = 0.001;
/// What is added to it over rough ground, as the tops of bumps are only sampled.
const ROUGH_CLEARANCE: f64 = 0.004;

/// The conditions of one trial. Start from [`Config::trial_plan`](crate::Config::trial_plan), and change what you like.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrialPlan {
    /// If it has ground, the creature settles first and only travel along the ground counts.
    pub world: World,
    /// Coulomb's coefficient for every part, in place of its own.
    pub friction: Option<f64>,
    /// In rad/s, for every motor that has a stall torque, in place of its own.
    pub no_load_speed: Option<f64>,
    /// The physics step, in seconds.
    pub dt: f64,
    /// The numbers that the step computes with.
    pub precision: Precision,
    /// Scored time, in seconds.
    pub duration: f64,
    /// Distances, work and other totals are divided by this, so that a trial which is this many
    /// times as long as another can be scored by the same formula.
    pub stretches: u32,
    /// The longest time given to settling, in seconds.
    pub settle: f64,
    /// Whether it settles with its servos holding the rest pose, and not limp.
    pub holds_pose: bool,
    /// Whether the motors work.
    pub motors: bool,
    /// A perturbed start.
    pub nudge: Option<Perturbation>,
    /// With a distance, the trial ends after a third of its time if the creature has not moved,
    /// and after half if it has not gone a fifth of that distance.
    pub early_stop: Option<f64>,
    /// A part faster than this, in m/s, counts as an explosion.
    pub speed_limit: f64,
    /// How far ahead `sustained_speed` looks, in seconds.
    pub horizon: f64,
    /// The direction that `heading_distance` is measured along. It turns with a perturbed start.
    pub heading: DVec3,
    /// Which of the costlier measures are taken.
    pub measuring: Measuring,
    /// What `early_stop` is a distance of.
    pub progress: Progress,
    /// The light that the brain sees as light 0.
    pub light: Option<LightCourse>,
    /// The cube that is contested, and the rival that [`TrialPlan::against`] brings.
    pub arena: Option<Arena>,
    /// Whether sensors work. If not, each is held at its first reading.
    pub senses: bool,
    pub(crate) disturbance: Disturbance,
    /// With one, the body starts where its model has it, and a perturbed start is the task's reset.
    pub(crate) environment: Option<Arc<Environment>>,
}

/// The numbers that a step computes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Precision {
    /// Many creatures at once, on SIMD lanes.
    F32,
    /// The reference, one creature at a time.
    F64,
}

/// A random heading, a small tilt, and a small bend in every joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Perturbation {
    /// Chooses among the possible perturbations.
    pub seed: u64,
    /// The greatest tilt or bend about each axis, in radians.
    pub angle: f64,
}

impl Perturbation {
    /// A perturbation of about half a degree.
    pub fn slight(seed: u64) -> Self {
        Self { seed, angle: 0.01 }
    }

    /// That of a task's trial, where every start is perturbed.
    pub(crate) fn of_trial(index: usize) -> Self {
        Self::slight(0x57A27 + index as u64)
    }

    fn draw(self, rng: &mut Rng) -> f64 {
        self.angle * (2.0 * rng.random::<f64>() - 1.0)
    }

    /// Its turn about the vertical, and the generator that the tilt is then drawn from.
    /// On a slope, in an arena or in Gymnasium the heading is part of the task, and is left alone.
    pub(super) fn heading(self, plan: &TrialPlan) -> (DQuat, Rng) {
        let mut rng = stream(self.seed, &[0]);
        let turn = DQuat::from_rotation_z(TAU * rng.random::<f64>());
        let is_fixed =
            plan.uphill().is_some() || plan.arena.is_some() || plan.environment.is_some();
        (if is_fixed { DQuat::IDENTITY } else { turn }, rng)
    }

    fn tilt(self, rng: &mut Rng) -> DQuat {
        DQuat::from_scaled_axis(DVec3::new(self.draw(rng), self.draw(rng), self.draw(rng)))
    }
}

impl TrialPlan {
    /// All that moves, at the start: the creature's links, then any rival's, then any cube.
    pub fn place(&self, body: &Body) -> Body {
        self.scene(body, false)
    }

    /// The same, in the order that an engine must be given it.
    pub fn simulated(&self, body: &Body) -> Body {
        self.scene(body, true)
    }

    fn scene(&self, body: &Body, by_seat: bool) -> Body {
        let mut body = match &self.arena {
            Some(arena) => arena.fill(body, by_seat, |body| self.stand(body)),
            None if self.environment.is_some() => body.clone(),
            None => self.stand(body),
        };
        if let Some(friction) = self.friction {
            let shapes = body.links.iter_mut().flat_map(|link| &mut link.shapes);
            shapes.for_each(|shape| shape.friction = friction);
        }
        if self.no_load_speed.is_some() {
            let limited = body.actuators.iter_mut().filter(|it| it.stall_torque().is_some());
            limited.for_each(|motor| motor.no_load_speed = self.no_load_speed);
        }
        self.disturbance.vary_body(&mut body);
        body
    }

    /// A body turned by any perturbation, and just above the ground.
    fn stand(&self, body: &Body) -> Body {
        let mut body = body.clone();
        let mut clearance = CLEARANCE;
        if let Some(perturbation) = self.nudge {
            let (heading, mut rng) = perturbation.heading(self);
            shift(&mut body, Pose::new(DVec3::ZERO, heading * perturbation.tilt(&mut rng)));
            // Room for the bent joints.
            clearance += perturbation.angle.abs() * body_length(&body);
        }
        if let Some(ground) = &self.world.ground {
            let lowest = body.rest_bounds().0.z;
            shift(&mut body, ground.pose * Pose::at(DVec3::Z * (clearance - lowest)));
            if ground.terrain.is_some() {
                let lift = clearance + ROUGH_CLEARANCE - gap_under(&body, ground);
                shift(&mut body, Pose::at(ground.pose.orientation * DVec3::Z * lift));
            }
        }
        body
    }

    /// The placed body, compiled, and its first state.
    pub(crate) fn build(&self, body: &Body) -> Result<(Model, State), ModelError> {
        let body = self.simulated(body);
        let model = Model::new(&body, &self.world)?;
        let rest = model.rest_state();
        let Some(perturbation) = self.nudge else { return Ok((model, rest)) };

        let rng = &mut stream(perturbation.seed, &[1]);
        let mut qpos = model.qpos(&rest);
        if let Some(environment) = &self.environment {
            let mut qvel = vec![0.0; model.nv()];
            environment.reset(&mut qpos, &mut qvel, rng);
            return model.state(&qpos, &qvel).map(|state| (model, state));
        }
        let mut first = 0;
        for joint in body.links.iter().flat_map(|link| &link.joints) {
            let coordinates = &mut qpos[first..first + joint.kind.coordinates()];
            first += coordinates.len();
            match joint.kind {
                JointKind::Ball => {
                    let [x, y, z, w] = perturbation.tilt(rng).to_array();
                    coordinates.copy_from_slice(&[w, x, y, z]);
                }
                JointKind::Hinge(_) => coordinates[0] += perturbation.draw(rng),
                _ => {}
            }
        }
        let state = model.state(&qpos, &model.qvel(&rest))?;
        Ok((model, state))
    }

    /// The steps before a tick of the controller, which falls on the nearest boundary between two.
    pub(crate) fn steps_until(&self, tick: u32) -> u64 {
        (f64::from(tick) / (BRAIN_RATE * self.dt) + 0.5) as u64
    }

    /// The unit vector up a slope, if climbing it is the task. With a light, following is.
    fn uphill(&self) -> Option<DVec3> {
        let ground = self.world.ground.as_ref().filter(|_| self.light.is_none())?;
        let is_tilted = ground.pose.orientation != DQuat::IDENTITY;
        is_tilted.then(|| self.along_ground(-self.world.gravity).try_normalize())?
    }

    /// The part of a displacement that counts as travel. Any body can slide or roll down a slope,
    /// so there only the way up counts.
    pub(crate) fn travel(&self, displacement: DVec3) -> DVec3 {
        match self.uphill() {
            Some(uphill) => uphill * displacement.dot(uphill).max(0.0),
            None => self.along_ground(displacement),
        }
    }

    /// All of a displacement if there is no ground.
    pub(super) fn along_ground(&self, displacement: DVec3) -> DVec3 {
        let up = self.world.ground.as_ref().map(|ground| ground.pose.orientation * DVec3::Z);
        up.map_or(displacement, |up| displacement.reject_from_normalized(up))
    }
}

/// How far a body at rest could sink before it touched.
fn gap_under(body: &Body, ground: &Ground) -> f64 {
    let links = body.links.iter().zip(body.rest_poses());
    let gaps =
        links.flat_map(|(link, pose)| link.shapes.iter().map(move |it| ground.gap_under(it, pose)));
    gaps.reduce(f64::min).unwrap_or(0.0)
}

pub(super) fn shift(body: &mut Body, by: Pose) {
    for root in body.links.iter_mut().filter(|link| link.parent.is_none()) {
        root.pose = by * root.pose;
    }
}

/// The diagonal of the box around the rest pose.
pub(crate) fn body_length(body: &Body) -> f64 {
    let (low, high) = body.rest_bounds();
    low.distance(high)
}
