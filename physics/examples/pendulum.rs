//! Simulates a pendulum, and holds its period to the closed form.
//!
//!     cargo run -p sphyl-physics --example pendulum

use std::f64::consts::TAU;

use sphyl_physics::glam::DVec3;
use sphyl_physics::{
    Backend, Batch, Body, Geometry, Joint, JointKind, Link, Model, ModelError, Pose, Shape,
    Simulation, World,
};

const LENGTH: f64 = 1.0;
const RADIUS: f64 = 0.05;
const SWING: f64 = 0.1;
const STEP: f64 = 1.0 / 240.0;

fn main() -> Result<(), ModelError> {
    // A ball that hangs from a hinge, 2 m above the ground.
    let ball = Shape::new(Geometry::Sphere { radius: RADIUS }, Pose::at(DVec3::NEG_Z * LENGTH));
    let hinge = Joint::new(JointKind::Hinge(DVec3::Y));
    let link = Link::new(None, Pose::at(DVec3::Z * 2.0), vec![hinge], vec![ball]);
    let world = World::land();
    let model = Model::new(&Body::new(vec![link], Vec::new()), &world)?;

    // A batch steps a body in each of its lanes. This one uses only the first.
    let mut batch = Batch::new(Backend::Widest);
    batch.load(0, &model, &model.state(&[SWING], &[0.0])?, STEP);

    let (mut passes, mut last_angle) = (Vec::new(), SWING);
    for step in 1..=2400 {
        batch.step();
        let angle = f64::from(batch.lane(0).joint_position(0, 0));
        if last_angle > 0.0 && angle <= 0.0 {
            passes.push((f64::from(step) + angle / (last_angle - angle)) * STEP);
        }
        last_angle = angle;
    }
    let period = (passes[passes.len() - 1] - passes[0]) / (passes.len() - 1) as f64;

    // T = 2π √(I / m g l) (1 + θ² / 16)
    let equivalent_length = LENGTH + 0.4 * RADIUS * RADIUS / LENGTH;
    let small_swings = TAU * (equivalent_length / world.gravity.length()).sqrt();
    let theory = small_swings * (1.0 + SWING * SWING / 16.0);
    println!("The period is {period:.4} s, and theory gives {theory:.4} s.");
    assert!((period - theory).abs() < 1e-3);
    Ok(())
}
