//! Bodies to test with, and a way to run one.

use std::f64::consts::TAU;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::mjcf::{self, Options, Scene};
use sphyl_physics::{
    Actuator, Backend, Batch, Body, Drive, Geometry, Joint, JointKind, JointType, Lane, Link,
    Model, Pose, Shape, Simulation, State, Totals, World,
};

pub(crate) const STEP: f64 = 1.0 / 120.0;
pub(crate) const G: f64 = 9.81;

pub(crate) type Rng = Xoshiro256PlusPlus;

pub(crate) fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub(crate) fn vector(rng: &mut Rng, size: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| rng.random_range(-size..size)))
}

pub(crate) fn block(x: f64, y: f64, z: f64) -> Shape {
    Shape::new(Geometry::Box { half_size: DVec3::new(x, y, z) / 2.0 }, Pose::IDENTITY)
}

/// From the link's origin along x.
pub(crate) fn limb(length: f64, radius: f64) -> Shape {
    let half_length = length / 2.0;
    Shape::new(Geometry::Capsule { radius, half_length }, Pose::at(DVec3::X * half_length))
}

pub(crate) fn weighing(mut shape: Shape, mass: f64) -> Shape {
    shape.density = mass / shape.geometry.volume();
    shape
}

pub(crate) fn free(pose: Pose, shape: Shape) -> Link {
    Link::new(None, pose, vec![Joint::new(JointKind::Free)], vec![shape])
}

pub(crate) fn single(position: DVec3, shape: Shape) -> Body {
    Body::new(vec![free(Pose::at(position), shape)], Vec::new())
}

/// It has a little of all that robots have and creatures do not.
pub(crate) fn robot(compliant: bool) -> Scene {
    let mut options = Options::default();
    options.compliant = compliant;
    mjcf::parse_with(include_str!("robot.xml"), options).unwrap()
}

pub(crate) fn gravity_only() -> World {
    let mut world = World::land();
    world.ground = None;
    world
}

pub(crate) fn servo(link: usize, dof: usize, limit: f64) -> Actuator {
    let mut servo = Actuator::new(link, dof, Drive::Servo { kp: 2.0 * limit, kv: 0.2 * limit });
    servo.force_range = Some([-limit, limit]);
    servo
}

/// Links of `shape` along x, each on `joint`, hanging from the world.
pub(crate) fn chain(links: usize, length: f64, joint: &Joint, shape: &Shape) -> Body {
    let link = |index: usize| {
        let position = if index == 0 { DVec3::ZERO } else { DVec3::X * length };
        Link::new(
            index.checked_sub(1),
            Pose::at(position),
            vec![joint.clone()],
            vec![shape.clone()],
        )
    };
    Body::new((0..links).map(link).collect(), Vec::new())
}

/// Capsules and boxes on all of Sims' joints, just above the ground, with `strength` N m per m².
pub(crate) fn creature(seed: u64, parts: usize, strength: f64) -> Body {
    let rng = &mut rng(seed);
    loop {
        let mut body = Body::new(Vec::new(), Vec::new());
        let mut lengths: Vec<f64> = Vec::new();
        for index in 0..parts {
            let (length, radius) = (rng.random_range(0.3..0.7), rng.random_range(0.04..0.1));
            let mut shape = limb(length, radius);
            if rng.random_bool(0.4) {
                shape.geometry =
                    Geometry::Box { half_size: DVec3::new(length / 2.0, radius, 0.05) };
            }
            lengths.push(length);
            if index == 0 {
                body.links.push(free(Pose::IDENTITY, shape));
                continue;
            }
            let parent = if rng.random_bool(0.6) { index - 1 } else { rng.random_range(0..index) };
            let along = if parent == index - 1 { 1.0 } else { rng.random_range(0.0..0.6) };
            let turn = DQuat::from_scaled_axis(vector(rng, 1.2));
            let kind = JointType::ALL[rng.random_range(0..7)];
            let limit = strength * shape.geometry.cross_section();
            body.actuators.extend((0..kind.axes().len()).map(|dof| servo(index, dof, limit)));
            let pose = Pose::new(DVec3::X * along * lengths[parent], turn);
            body.links.push(Link::new(Some(parent), pose, kind.joints([1.2; 3]), vec![shape]));
        }
        if body.deepest_overlap() == 0.0 {
            body.links[0].pose.position.z = 0.02 - body.rest_bounds().0.z;
            return body;
        }
    }
}

/// A wave through the actuators, once a second.
pub(crate) fn wave(time: f64, amplitude: f64) -> [f32; 64] {
    std::array::from_fn(|i| (amplitude * libm::sin(TAU * time + 2.4 * i as f64)) as f32)
}

/// One body in a batch of its own.
pub(crate) struct Run {
    pub model: Model,
    batch: Batch,
    step: f64,
    steps: u32,
}

impl Run {
    pub(crate) fn new(body: &Body, world: &World) -> Self {
        let model = Model::new(body, world).unwrap();
        Self::from_state(&model, &model.rest_state(), Backend::Widest, STEP)
    }

    pub(crate) fn from_state(model: &Model, state: &State, backend: Backend, step: f64) -> Self {
        let mut batch = Batch::new(backend);
        batch.load(0, model, state, step);
        Self { model: model.clone(), batch, step, steps: 0 }
    }

    /// From the rest pose, with these speeds.
    pub(crate) fn moving(body: &Body, world: &World, qvel: &[f64]) -> Self {
        let model = Model::new(body, world).unwrap();
        let state = model.state(&model.qpos(&model.rest_state()), qvel).unwrap();
        Self::from_state(&model, &state, Backend::Widest, STEP)
    }

    pub(crate) fn lane(&mut self) -> Lane<'_> {
        self.batch.lane(0)
    }

    pub(crate) fn time(&self) -> f64 {
        f64::from(self.steps) * self.step
    }

    /// Calls `watch` after each step.
    pub(crate) fn watch(&mut self, seconds: f64, mut watch: impl FnMut(&mut Self)) {
        for _ in 0..(seconds / self.step).round() as u32 {
            self.batch.step();
            self.steps += 1;
            assert!(!self.lane().diverged(), "diverged after {} steps", self.steps);
            watch(self);
        }
    }

    pub(crate) fn wait(&mut self, seconds: f64) {
        self.watch(seconds, |_| ());
    }

    /// Under [`wave`], set 30 times a second.
    pub(crate) fn drive(&mut self, seconds: f64, amplitude: f64) {
        for _ in 0..(seconds * 30.0).round() as u32 {
            let controls = wave(self.time(), amplitude);
            self.lane().set_controls(&controls);
            self.wait(1.0 / 30.0);
        }
    }

    pub(crate) fn totals(&mut self) -> Totals {
        let state = self.lane().state();
        self.model.totals(&state)
    }

    pub(crate) fn qpos(&mut self) -> Vec<f64> {
        let state = self.lane().state();
        self.model.qpos(&state)
    }

    pub(crate) fn qvel(&mut self) -> Vec<f64> {
        let state = self.lane().state();
        self.model.qvel(&state)
    }
}

#[track_caller]
pub(crate) fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}
