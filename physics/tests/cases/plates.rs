//! Quadratic drag and lift on boxes.

use std::f64::consts::TAU;

use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::{
    Backend, Body, BoxDrag, Geometry, Joint, JointKind, Model, Pose, Simulation, World,
};

use crate::scenes::{G, Run, assert_near, block, chain, creature, free, rng, single, vector};

const SKIN: f64 = 0.01;

fn sea(lift: f64) -> World {
    let mut world = World::sea();
    let water = world.water.as_mut().unwrap();
    (water.box_drag, water.lift) = (BoxDrag::Quadratic, lift);
    world
}

pub(crate) fn lifting_sea() -> World {
    sea(1.0)
}

/// The water's force and its torque about the centre, on a box that moves so, in the box's axes.
fn load(size: DVec3, world: &World, velocity: DVec3, spin: DVec3) -> [DVec3; 2] {
    let (turn, step) = (DQuat::from_scaled_axis(DVec3::new(0.3, -0.8, 0.5)), 1e-7);
    let link = free(Pose::new(DVec3::ZERO, turn), block(size.x, size.y, size.z));
    let model = Model::new(&Body::new(vec![link], Vec::new()), world).unwrap();
    let qvel = [(turn * velocity).to_array(), spin.to_array()].concat();
    let state = model.state(&model.qpos(&model.rest_state()), &qvel).unwrap();
    let mut run = Run::from_state(&model, &state, Backend::Reference, step);
    let before = run.totals();
    run.wait(step);
    let after = run.totals();
    [after.momentum - before.momentum, after.angular_momentum - before.angular_momentum]
        .map(|impulse| turn.conjugate() * impulse / step)
}

#[test]
fn case_21_a_plate_sinks_at_its_terminal_speed() {
    let (plate, mut world) = (single(DVec3::ZERO, block(0.4, 0.3, 0.02)), lifting_sea());
    world.gravity = DVec3::NEG_Z * G;
    let area = 0.4 * 0.3 + SKIN * 2.0 * (0.4 + 0.3) * 0.02;
    let terminal = (plate.mass() * G / (0.5 * 1000.0 * area)).sqrt();
    let mut run = Run::new(&plate, &world);
    run.watch(1.0, |run| {
        let speed = terminal * libm::tanh(G * run.time() / terminal);
        assert_near(-run.qvel()[2], speed, 0.004 * terminal);
    });
    assert_near(-run.qvel()[2], terminal, 1e-5);
}

#[test]
fn case_21_a_plate_spins_down_about_its_middle_and_about_an_edge() {
    let (length, width, thickness) = (0.4_f64, 0.3, 0.02_f64);
    let fourth = |x: f64| x * x * x * x;
    // The torque is k ω², with k = ½ ρ width ∫ |x|³ dx; so 1/ω rises by k/I each second.
    for (offset, moment) in [(0.0, fourth(length) / 32.0), (length / 2.0, fourth(length) / 4.0)] {
        let mut plate = block(length, width, thickness);
        plate.pose.position.x = offset;
        let body = chain(1, 0.0, &Joint::new(JointKind::Hinge(DVec3::Y)), &plate);
        let inertia =
            body.mass() * ((length * length + thickness * thickness) / 12.0 + offset * offset);
        let rate = 0.5 * 1000.0 * width * moment / inertia;
        let mut run = Run::moving(&body, &lifting_sea(), &[3.0]);
        run.watch(2.0, |run| {
            assert_near(run.qvel()[0] * (1.0 + 3.0 * rate * run.time()), 3.0, 0.02)
        });
    }
}

#[test]
fn case_21_lift_and_drag_follow_the_angle_of_attack() {
    let (speed, thickness) = (1.5, 1e-4);
    for (chord, span) in [(0.3, 0.3), (0.2, 0.6), (0.6, 0.1)] {
        let aspect: f64 = span / chord;
        let slope = TAU * aspect / (2.0 + (aspect * aspect + 4.0).sqrt());
        for degrees in [0.0_f64, 5.0, 20.0, 45.0, 70.0, 90.0, 160.0] {
            let (sin, cos) = libm::sincos(degrees.to_radians());
            let (ahead, up) = (DVec3::new(cos, 0.0, -sin), DVec3::new(sin, 0.0, cos));
            let size = DVec3::new(chord, span, thickness);
            let [force, _] = load(size, &lifting_sea(), ahead * speed, DVec3::ZERO);
            let coefficients = force / (0.5 * 1000.0 * speed * speed * chord * span);
            let (normal, along) = (slope * sin * cos.abs() + sin * sin, 2.0 * SKIN * cos);
            assert_near(coefficients.dot(up), normal * cos - along * sin, 0.005);
            assert_near(-coefficients.dot(ahead), normal * sin + along * cos, 0.005);
        }
    }
}

#[test]
fn a_cube_has_no_lift() {
    let on = |world| load(DVec3::splat(0.2), &world, DVec3::new(1.0, 0.2, 0.3), DVec3::X);
    assert_eq!(on(sea(0.0)), on(sea(1.0)));
}

#[test]
fn the_samples_give_the_pressure_summed_over_every_face() {
    let rng = &mut rng(4);
    for _ in 0..40 {
        let size = vector(rng, 0.2) + 0.22;
        let (velocity, spin) = (vector(rng, 1.0), vector(rng, 8.0));
        let (mut force, mut torque, mut gross) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        for (axis, cell) in (0..3).flat_map(|axis| (0..1600).map(move |cell| (axis, cell))) {
            let [normal, one, other] = [0, 1, 2].map(|next| DVec3::AXES[(axis + next) % 3]);
            let [s, t] = [cell % 40, cell / 40].map(|it| (f64::from(it) - 19.5) / 40.0);
            let point = (one * s + other * t) * size;
            let flow = (velocity + spin.cross(point)) * normal;
            let push = -500.0 * flow.length() * flow * size.dot(one) * size.dot(other) / 1600.0;
            (force, torque, gross) =
                (force + push, torque + point.cross(push), gross + push.length());
        }
        let [our_force, our_torque] = load(size, &sea(0.0), velocity, spin);
        assert!(our_force.distance(force) < 0.08 * gross, "{our_force} for {force}");
        assert!(
            our_torque.distance(torque) < 0.03 * gross * size.length(),
            "{our_torque} for {torque}"
        );
    }
}

/// A trunk with six plates 2 cm thick, on strong motors.
pub(crate) fn finned(seed: u64, density: f64) -> Body {
    let mut body = creature(seed, 7, 1e4);
    for shape in body.links.iter_mut().skip(1).flat_map(|link| &mut link.shapes) {
        let half_size = shape.geometry.core_and_radius().0.with_y(0.15).with_z(0.01);
        (shape.geometry, shape.density) = (Geometry::Box { half_size }, density);
    }
    body.self_collision = false;
    body
}

#[test]
fn light_fins_on_strong_motors_only_lose_energy_to_the_water() {
    for (seed, density) in (0..12).zip([1000.0, 100.0, 10.0].into_iter().cycle()) {
        let mut run = Run::new(&finned(seed, density), &lifting_sea());
        run.drive(2.0, 0.8);
        assert!(run.lane().diagnostics().max_speed < 15.0, "seed {seed}");
        run.lane().set_motors(false);
        let mut energy = run.lane().energy();
        run.watch(2.0, |run| {
            let now = run.lane().energy();
            assert!(
                now < energy * 1.0001,
                "seed {seed}: from {energy} J to {now} J at {} s",
                run.time()
            );
            energy = now;
        });
    }
}
