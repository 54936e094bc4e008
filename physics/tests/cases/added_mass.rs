//! Added mass, against Lamb's coefficients and Kirchhoff's equations.

use std::f64::consts::PI;

use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::{
    Actuator, Backend, Body, Drive, Geometry, Joint, JointKind, Link, Model, Pose, Shape,
    Simulation, World,
};

use crate::plates::{finned, lifting_sea};
use crate::scenes::{G, Run, STEP, assert_near, block, chain, free, servo, single, wave};

pub(crate) fn heavy_sea() -> World {
    let mut world = lifting_sea();
    world.water.as_mut().unwrap().added_mass = 1.0;
    world
}

/// Water's added mass, with a billionth of its drag.
fn ideal_fluid() -> World {
    let mut world = World::sea();
    let water = world.water.as_mut().unwrap();
    (water.density, water.added_mass) = (1e-6, 1e9);
    world
}

/// From how fast it falls along an axis.
fn added_mass(shape: &Shape, axis: DVec3) -> f64 {
    let (body, mut world) = (single(DVec3::ZERO, shape.clone()), ideal_fluid());
    world.gravity = axis * G;
    let mut run = Run::new(&body, &world);
    run.wait(1.0);
    body.mass() * (G / DVec3::from_slice(&run.qvel()).dot(axis) - 1.0)
}

/// From how fast a unit torque turns it about an axis.
fn added_moment(shape: &Shape, axis: DVec3) -> f64 {
    let mut body = chain(1, 0.0, &Joint::new(JointKind::Hinge(axis)), shape);
    body.actuators.push(Actuator::new(0, 0, Drive::Torque));
    let mut run = Run::new(&body, &ideal_fluid());
    run.lane().set_controls(&[1.0]);
    run.wait(1.0);
    1.0 / run.qvel()[0] - shape.inertia().moments.dot(axis)
}

#[test]
fn case_23_round_solids_have_lambs_coefficients() {
    let lamb = [
        (1.0, [0.5, 0.5, 0.0]),
        (2.0, [0.2100, 0.7042, 0.2394]),
        (4.0, [0.0816, 0.8598, 0.6079]),
        (10.0, [0.0207, 0.9602, 0.8835]),
    ];
    for (ratio, [along, across, turning]) in lamb {
        let geometry = Geometry::Capsule { radius: 0.1, half_length: 0.1 * (ratio - 1.0) };
        let (shape, displaced) = (Shape::new(geometry, Pose::IDENTITY), 1000.0 * geometry.volume());
        let waist = libm::cbrt(geometry.volume() / (4.0 / 3.0 * PI * ratio));
        let moment = displaced * waist * waist * (1.0 + ratio * ratio) / 5.0;
        assert_near(added_mass(&shape, DVec3::X) / displaced, along, 2e-4);
        assert_near(added_mass(&shape, DVec3::Z) / displaced, across, 2e-4);
        assert_near(added_moment(&shape, DVec3::Y) / moment, turning, 2e-4);
        assert_near(added_moment(&shape, DVec3::X) / moment, 0.0, 2e-4);
    }
}

#[test]
fn case_23_a_thin_square_plate_carries_the_water_of_a_disc_of_its_area() {
    let (plate, radius) = (block(0.5, 0.5, 5e-4), 0.5 / PI.sqrt());
    let cube = 1000.0 * radius * radius * radius;
    assert_near(added_mass(&plate, DVec3::Z) / cube, 8.0 / 3.0, 0.01);
    assert_near(added_mass(&plate, DVec3::Y) / cube, 0.0, 0.01);
    assert_near(added_moment(&plate, DVec3::X) / (cube * radius * radius), 16.0 / 45.0, 0.002);
}

#[test]
fn case_23_a_tumbling_plate_follows_kirchhoffs_equations() {
    let plate = block(0.4, 0.3, 0.02);
    let mass = DVec3::from(DVec3::AXES.map(|it| added_mass(&plate, it))) + plate.inertia().mass;
    let moment =
        DVec3::from(DVec3::AXES.map(|it| added_moment(&plate, it))) + plate.inertia().moments;
    let (velocity, spin) = (DVec3::new(0.5, 0.2, 0.15), DVec3::new(1.0, 2.0, -1.5));
    let body = single(DVec3::ZERO, plate);
    let mut run =
        Run::moving(&body, &ideal_fluid(), &[velocity.to_array(), spin.to_array()].concat());

    // In the plate's axes, ṗ = p × ω and l̇ = l × ω + p × v.
    let (mut p, mut l, mut pose) = (mass * velocity, moment * spin, Pose::IDENTITY);
    let (energy, dt) = (p.dot(velocity) + l.dot(spin), STEP / 2000.0);
    run.watch(1.5, |run| {
        for _ in 0..2000 {
            let (v, w) = (p / mass, l / moment);
            (p, l) = (p + p.cross(w) * dt, l + (l.cross(w) + p.cross(v)) * dt);
            pose = pose * Pose::new(v * dt, DQuat::from_scaled_axis(w * dt));
        }
        let (ours, corner) = (run.lane().link_pose(0), DVec3::new(0.2, 0.15, 0.0));
        assert!((ours * corner).distance(pose * corner) < 0.005, "{ours:?} for {pose:?}");
    });
    run.watch(30.0, |run| {
        let (qvel, turn) = (run.qvel(), run.lane().link_pose(0).orientation);
        let (v, w) = (turn.conjugate() * DVec3::from_slice(&qvel), DVec3::from_slice(&qvel[3..]));
        assert_near(((mass * v).dot(v) + (moment * w).dot(w)) / energy, 0.96, 0.05);
        assert_near((turn * (mass * v)).distance(mass * velocity) / p.length(), 0.0, 0.01);
    });
}

#[test]
fn case_23_a_stroke_that_retraces_itself_goes_nowhere_in_an_ideal_fluid() {
    let mut fin = block(0.3, 0.3, 0.02);
    fin.pose.position.x = 0.15;
    let hinge = vec![Joint::new(JointKind::Hinge(DVec3::Y))];
    let fin = Link::new(Some(0), Pose::at(DVec3::X * 0.2), hinge, vec![fin]);
    let body =
        Body::new(vec![free(Pose::IDENTITY, block(0.4, 0.2, 0.1)), fin], vec![servo(1, 0, 100.0)]);
    let mut run = Run::new(&body, &ideal_fluid());
    let start = run.lane().centre_of_mass();
    let mut sway = 0.0_f64;
    for _ in 0..200 {
        run.drive(0.1, 0.8);
        sway = sway.max((run.lane().centre_of_mass() - start).z.abs());
    }
    assert!(sway > 0.003, "the water moved it only {sway} m");
    run.lane().set_controls(&[0.0]);
    run.wait(2.0);
    assert!(run.totals().momentum.length() < 1e-3, "{}", run.totals().momentum);
    let gone = run.lane().centre_of_mass().distance(start);
    assert!(gone < 0.01, "{gone} m in 20 strokes");
}

#[test]
fn a_thrashing_body_in_an_ideal_fluid_stops_when_its_joints_do() {
    for seed in 0..6 {
        let mut run = Run::new(&finned(seed, 1000.0), &ideal_fluid());
        run.drive(5.0, 0.8);
        let thrashing = run.lane().energy();
        run.lane().set_controls(&[0.0; 64]);
        run.wait(6.0);
        let left = run.lane().energy();
        assert!(left < 1e-4 * thrashing, "seed {seed}: {left} J of {thrashing} J");
    }
}

#[test]
fn fins_that_the_water_outweighs_are_stable_and_give_back_no_more_than_the_motors_work() {
    for (seed, density) in (0..12).zip([1000.0, 100.0].into_iter().cycle()) {
        let mut run = Run::new(&finned(seed, density), &heavy_sea());
        run.drive(3.0, 0.8);
        run.lane().set_motors(false);
        run.wait(5.0);
        let totals = run.lane().diagnostics();
        assert!(totals.max_speed < 15.0, "seed {seed}: {totals:?}");
        assert!(run.lane().energy() < 0.01 * totals.motor_work, "seed {seed}: {totals:?}");
    }
}

#[test]
fn the_water_is_saved_with_a_state_and_halted_with_a_body() {
    let model = Model::new(&finned(1, 1000.0), &heavy_sea()).unwrap();
    let mut unbroken = Run::from_state(&model, &model.rest_state(), Backend::Widest, STEP);
    unbroken.drive(1.0, 0.8);
    let mut resumed = Run::from_state(&model, &unbroken.lane().state(), Backend::Widest, STEP);
    for run in [&mut unbroken, &mut resumed] {
        run.lane().set_controls(&wave(0.3, 1.0));
        run.wait(0.1);
    }
    assert_eq!(unbroken.lane().state(), resumed.lane().state());

    let body = single(DVec3::ZERO, block(0.4, 0.3, 0.02));
    let mut run = Run::moving(&body, &ideal_fluid(), &[0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
    run.wait(0.1);
    run.lane().halt();
    run.wait(0.1);
    assert_eq!(run.lane().energy(), 0.0);
}
