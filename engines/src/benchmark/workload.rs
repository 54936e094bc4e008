//! A body, its start and its motor commands: the same work for every engine.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec3;
use sphyl_physics::mjcf::Scene;
use sphyl_physics::{
    Actuator, Body, CollisionFilter, Drive, Geometry, Joint, JointKind, Link, Model, ModelError,
    Pose, Shape, Simulation, State, World,
};

use crate::engine::Engine;

/// Controls that change `rate` times a second, and start again after the last.
#[derive(Debug)]
pub(super) struct Script {
    pub rate: f64,
    pub ticks: Vec<Vec<f32>>,
}

impl Script {
    /// In ticks: a step that starts this little before a tick is taken to start on it.
    const ROUNDING: f64 = 1e-6;

    /// One period of [`OpenLoop::sine`](sphyl_physics::OpenLoop::sine), as a table that another
    /// process can follow.
    fn sine(scene: &Scene) -> Self {
        let tick = |tick: u32| {
            let controls = scene.controls.iter().map(|control| {
                let [low, high] = control.range.unwrap_or([-1.0, 1.0]);
                let phase = TAU * f64::from(tick) / 30.0 + 2.4 * control.number as f64;
                (low + (high - low) / 2.0 * (1.0 + libm::sin(phase))) as f32
            });
            controls.collect()
        };
        Self { rate: 30.0, ticks: (0..30).map(tick).collect() }
    }

    /// Sets the controls that are due, and says how many steps to take before calling again.
    /// `None` once `total` steps have been `taken`, or the motion has diverged.
    pub(super) fn advance(
        &self,
        simulation: &mut impl Simulation,
        dt: f64,
        taken: &mut u64,
        total: u64,
    ) -> Option<u32> {
        if *taken >= total || simulation.diverged() {
            return None;
        }
        let ticks_per_step = dt * self.rate;
        let tick = (*taken as f64 * ticks_per_step + Self::ROUNDING) as usize;
        simulation.set_controls(&self.ticks[tick % self.ticks.len()]);
        let next = (((tick + 1) as f64 - Self::ROUNDING) / ticks_per_step).ceil() as u64;
        let steps = next.clamp(*taken + 1, total) - *taken;
        *taken += steps;
        Some(steps as u32)
    }
}

/// What every engine is given to do.
#[derive(Clone, Debug)]
pub struct Workload {
    pub(super) body: Body,
    pub(super) world: World,
    pub(super) qpos: Vec<f64>,
    pub(super) qvel: Vec<f64>,
    pub(super) script: Arc<Script>,
}

impl Workload {
    /// A model from its rest pose, under the sine drive of `sphyl sim`.
    pub fn sine(scene: &Scene) -> Result<Self, ModelError> {
        let model = Model::new(&scene.body, &scene.world)?;
        let rest = model.rest_state();
        Ok(Self {
            body: scene.body.clone(),
            world: scene.world.clone(),
            qpos: model.qpos(&rest),
            qvel: model.qvel(&rest),
            script: Arc::new(Script::sine(scene)),
        })
    }

    /// A body that starts in `state`, and is given each of `ticks` as its controls in turn, `rate`
    /// times a second. `model` is that of the body in this world.
    pub fn replaying(
        body: Body,
        world: World,
        model: &Model,
        state: &State,
        rate: f64,
        ticks: Vec<Vec<f32>>,
    ) -> Self {
        let (qpos, qvel) = (model.qpos(state), model.qvel(state));
        Self { body, world, qpos, qvel, script: Arc::new(Script { rate, ticks }) }
    }

    /// A snake of capsules on the ground, whose servoed hinges bend sideways and up by turns.
    /// Its links touch the ground and not each other.
    pub fn chain(links: usize) -> Result<Self, ModelError> {
        let (radius, length) = (0.05, 0.3);
        let link = |index: usize| {
            let geometry = Geometry::Capsule { radius, half_length: length / 2.0 };
            let mut shape = Shape::new(geometry, Pose::at(DVec3::X * length / 2.0));
            shape.filter = CollisionFilter { kind: 1, meets: 0 };
            let (kind, place) = match index {
                0 => (JointKind::Free, DVec3::Z * radius),
                _ => (JointKind::Hinge([DVec3::Y, DVec3::Z][index % 2]), DVec3::X * length),
            };
            Link::new(index.checked_sub(1), Pose::at(place), vec![Joint::new(kind)], vec![shape])
        };
        let servo = |link| {
            let mut servo = Actuator::new(link, 0, Drive::Servo { kp: 40.0, kv: 4.0 });
            (servo.control_range, servo.force_range) = (Some([-0.4, 0.4]), Some([-20.0, 20.0]));
            servo
        };
        let body = Body::new((0..links).map(link).collect(), (1..links).map(servo).collect());
        Self::sine(&Scene::new("", body, World::land(), 0.0))
    }

    /// How many links it has.
    pub fn links(&self) -> usize {
        self.body.links.len()
    }

    /// Whether it is in water, and has no ground.
    pub fn swims(&self) -> bool {
        self.world.ground.is_none() && self.world.water.is_some()
    }

    /// What an engine leaves out of it, as a sentence without its subject.
    pub fn omissions(&self, engine: Engine) -> Option<String> {
        engine.omissions(&self.body, &self.world)
    }

    /// The same commands, from rest, with nothing to push on. `None` if it is held by the world.
    pub(super) fn in_vacuum(&self) -> Option<Self> {
        let floats = |link: &Link| {
            let free = |joint: &Joint| {
                joint.kind == JointKind::Free
                    && joint.stiffness + joint.damping + joint.armature + joint.friction_loss == 0.0
            };
            link.parent.is_some() || link.joints.first().is_some_and(free)
        };
        let qvel = vec![0.0; self.qvel.len()];
        self.body.links.iter().all(floats).then(|| Self {
            world: World::vacuum(),
            qvel,
            ..self.clone()
        })
    }

    /// The bare mechanism in vacuum, with speed sin(1 + 2.4 i) in degree of freedom i. It has no
    /// motor, spring, damper, friction, constraint or contact, so its kinetic energy should never
    /// change.
    pub(super) fn coasting(&self) -> Option<Self> {
        let mut body = self.body.clone();
        body.actuators.clear();
        (body.tendons, body.equalities, body.contact_pairs) = Default::default();
        for link in &mut body.links {
            link.shapes.iter_mut().for_each(|shape| shape.filter = CollisionFilter::NONE);
            for joint in &mut link.joints {
                (joint.range, joint.stiffness, joint.damping) = (None, 0.0, 0.0);
                joint.friction_loss = 0.0;
            }
        }
        let qvel = (0..self.qvel.len()).map(|dof| libm::sin(1.0 + 2.4 * dof as f64)).collect();
        let script = Arc::new(Script { rate: 1.0, ticks: vec![Vec::new()] });
        (!self.qvel.is_empty()).then(|| Self {
            body,
            world: World::vacuum(),
            qpos: self.qpos.clone(),
            qvel,
            script,
        })
    }

    /// The part of a displacement that counts: along the ground, if there is one.
    pub(super) fn travel(&self, displacement: DVec3) -> DVec3 {
        let up = self.world.ground.as_ref().map(|ground| ground.pose.orientation * DVec3::Z);
        up.map_or(displacement, |up| displacement.reject_from_normalized(up))
    }

    /// A part faster than this, in m/s, has blown up. Falling freely is allowed for.
    pub(super) fn speed_limit(&self, duration: f64) -> f64 {
        let fall = if self.world.ground.is_some() { 0.0 } else { duration };
        100.0 + self.world.gravity.length() * fall
    }
}
