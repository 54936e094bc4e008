//! Motors that lose force with speed.

use sphyl_physics::glam::DVec3;
use sphyl_physics::{Actuator, Body, Drive, Joint, JointKind, Model, Simulation, World};

use crate::scenes::{Run, assert_near, block, chain, creature, servo, weighing};

const STALL: f64 = 6.0;
const NO_LOAD: f64 = 8.0;

/// A wheel of this inertia on each kind of motor, with the control that asks for all its torque.
fn wheels(inertia: f64) -> [(Body, f32); 2] {
    let mut geared = Actuator::new(0, 0, Drive::Torque);
    (geared.gear, geared.control_range) = (STALL / 2.0, Some([-2.0, 2.0]));
    [(geared, 2.0), (servo(0, 0, STALL), 1e3)].map(|(mut motor, control)| {
        let wheel = weighing(block(1.0, 1.0, 0.1), 6.0 * inertia);
        let mut body = chain(1, 0.0, &Joint::new(JointKind::Hinge(DVec3::Z)), &wheel);
        motor.no_load_speed = Some(NO_LOAD);
        body.actuators.push(motor);
        (body, control)
    })
}

#[test]
fn case_22_a_wheel_nears_the_no_load_speed_exponentially_and_the_work_is_its_energy() {
    let inertia = 0.3;
    for (body, control) in wheels(inertia) {
        let mut run = Run::new(&body, &World::vacuum());
        run.lane().set_controls(&[control]);
        run.watch(3.0, |run| {
            let speed = NO_LOAD * (1.0 - libm::exp(-run.time() * STALL / (NO_LOAD * inertia)));
            assert_near(run.qvel()[0], speed, 2e-3);
            let (totals, energy) = (run.lane().diagnostics(), 0.5 * inertia * speed * speed);
            assert_near(totals.motor_work, energy, 0.01);
            assert_near(totals.motor_effort, energy, 0.01);
        });
    }
}

#[test]
fn case_22_a_load_slows_the_motor_along_a_straight_line_however_light_the_wheel() {
    for damping in [0.0, 0.25, 0.75, 6.0] {
        for (mut body, control) in wheels(1e-5) {
            body.links[0].joints[0].damping = damping;
            let mut run = Run::new(&body, &World::vacuum());
            run.lane().set_controls(&[control]);
            run.watch(0.1, |run| assert!(run.qvel()[0] < 1.03 * NO_LOAD));
            let speed = run.qvel()[0];
            assert_near(damping * speed, STALL * (1.0 - speed / NO_LOAD), 1e-3);
        }
    }
}

#[test]
fn a_motor_brakes_while_it_is_on_and_is_limp_while_it_is_off() {
    let [(body, _), _] = wheels(0.3);
    let mut run = Run::moving(&body, &World::vacuum(), &[5.0]);
    run.lane().set_motors(false);
    run.wait(1.0);
    assert_near(run.qvel()[0], 5.0, 1e-4);
    run.lane().set_motors(true);
    run.wait(0.4);
    assert_near(run.qvel()[0], 5.0 / std::f64::consts::E, 2e-3);
    let (totals, lost) = (run.lane().diagnostics(), 0.5 * 0.3 * 25.0 - run.lane().energy());
    assert_near(totals.motor_work, -lost, 1e-3);
    assert_near(totals.motor_effort, lost, 1e-3);
}

#[test]
fn a_creature_gains_no_more_than_the_work_of_such_motors() {
    for seed in 0..6 {
        let mut body = creature(seed, 7, 1e4);
        body.actuators.iter_mut().for_each(|motor| motor.no_load_speed = Some(NO_LOAD));
        let mut run = Run::new(&body, &World::vacuum());
        for _ in 0..90 {
            run.drive(1.0 / 30.0, 1.0);
            let totals = run.lane().diagnostics();
            assert!(run.lane().energy() < totals.motor_work + 0.02 * totals.motor_effort, "{seed}");
        }
    }
}

#[test]
fn a_no_load_speed_needs_a_stall_torque() {
    let [_, (mut body, _)] = wheels(1.0);
    body.actuators[0].force_range = None;
    let error = Model::new(&body, &World::vacuum()).unwrap_err();
    assert!(error.to_string().contains("needs a force range"), "{error}");
}
