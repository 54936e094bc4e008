//! Joints go where geometry says, and stop where they should.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, TAU};

use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::{
    Actuator, Backend, Body, Drive, Geometry, Joint, JointKind, JointType, Link, Model, Pose,
    Shape, Simulation, World,
};

use crate::scenes::{
    G, Run, STEP, assert_near, block, chain, creature, gravity_only, limb, servo, single, weighing,
};

fn mounted(joints: Vec<Joint>, shape: Shape, actuators: Vec<Actuator>) -> Body {
    Body::new(vec![Link::new(None, Pose::IDENTITY, joints, vec![shape])], actuators)
}

#[test]
fn case_03_turns_of_a_ball_joint_multiply() {
    let ball = Shape::new(Geometry::Sphere { radius: 0.1 }, Pose::IDENTITY);
    let model =
        Model::new(&mounted(vec![Joint::new(JointKind::Ball)], ball, Vec::new()), &World::vacuum())
            .unwrap();
    let state = model.state(&[FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0, 0.0], &[0.0, 1.5, 0.0]).unwrap();
    let mut run = Run::from_state(&model, &state, Backend::Widest, STEP);
    run.wait(1.0);
    let expected = DQuat::from_rotation_x(FRAC_PI_2) * DQuat::from_rotation_y(1.5);
    assert!(run.lane().link_pose(0).orientation.angle_between(expected) < 1e-3);
}

#[test]
fn case_04_a_brick_tumbles_smoothly_through_the_vertical() {
    let mut run = Run::moving(
        &single(DVec3::ZERO, block(0.4, 0.2, 0.3)),
        &World::vacuum(),
        &[0.0, 0.0, 0.0, 0.0, 2.0, 0.0],
    );
    run.watch(2.0, |run| {
        let expected = DQuat::from_rotation_y(2.0 * run.time());
        assert!(run.lane().link_pose(0).orientation.angle_between(expected) < 2e-3);
    });
}

#[test]
fn case_04_three_hinges_pass_through_gimbal_lock() {
    let hinges = DVec3::AXES.map(|axis| Joint::new(JointKind::Hinge(axis))).to_vec();
    let model =
        Model::new(&mounted(hinges, block(0.4, 0.2, 0.3), Vec::new()), &World::vacuum()).unwrap();
    for (middle, qvel) in [
        (FRAC_PI_2, [0.5, 0.0, 0.3]),
        (FRAC_PI_2, [0.5, 1.0, -0.3]),
        (1.0, [0.0, 2.0, 0.0]),
        (1.0, [0.05, 2.0, 0.0]),
        (1.0, [0.3, 5.0, 0.2]),
    ] {
        let mut run = Run::from_state(
            &model,
            &model.state(&[0.0, middle, 0.0], &qvel).unwrap(),
            Backend::Widest,
            STEP,
        );
        let (energy, mut last) = (run.lane().energy(), run.lane().link_pose(0).orientation);
        run.watch(3.0, |run| {
            let now = run.lane().link_pose(0).orientation;
            assert!(
                now.angle_between(last) < 0.05,
                "a jump at {} s from {middle}, {qvel:?}",
                run.time()
            );
            last = now;
        });
        let left = run.lane().energy() / energy;
        assert!(
            (0.99..1.01).contains(&left),
            "{left} of the energy is left from {middle}, {qvel:?}"
        );
    }
}

#[test]
fn case_05_a_universal_joint_gains_no_twist() {
    let servos = vec![servo(0, 0, 200.0), servo(0, 1, 200.0)];
    let mut run = Run::new(
        &mounted(JointType::Universal.joints([1.5; 3]), limb(0.4, 0.05), servos),
        &World::vacuum(),
    );
    for target in [[1.2, 0.0], [1.2, 1.2], [0.0, 1.2], [0.0, 0.0]] {
        run.lane().set_controls(&target);
        run.wait(2.0);
        let expected =
            DQuat::from_rotation_z(target[0].into()) * DQuat::from_rotation_y(target[1].into());
        assert!(run.lane().link_pose(0).orientation.angle_between(expected) < 1e-3);
    }
}

#[test]
fn case_06_a_cone_limit_holds_on_every_side() {
    let limit = 30_f64.to_radians();
    let motors: Vec<_> = (0..3).map(|dof| Actuator::new(0, dof, Drive::Torque)).collect();
    let body = mounted(JointType::Spherical.joints([limit; 3]), limb(0.4, 0.05), motors);
    for side in 0..16 {
        let (y, z) = libm::sincos(TAU * f64::from(side) / 16.0);
        let mut run = Run::new(&body, &World::vacuum());
        run.wait(0.1);
        run.lane().set_controls(&[0.0, 20.0 * y as f32, 20.0 * z as f32]);
        run.wait(1.0);
        let swing = (run.lane().link_pose(0).orientation * DVec3::X).angle_between(DVec3::X);
        assert_near(swing.to_degrees(), 30.0, 0.5);
    }
}

#[test]
fn case_11_a_flipper_of_any_mass_rests_on_its_stop() {
    for mass in [0.1, 1e-4] {
        let mut hinge = Joint::new(JointKind::Hinge(DVec3::Y));
        hinge.range = Some([-0.3, 0.3]);
        let mut flipper = weighing(block(0.07, 0.03, 0.005), mass);
        flipper.pose.position.x = 0.035;
        let mut run = Run::new(&mounted(vec![hinge], flipper, Vec::new()), &gravity_only());
        run.wait(1.0);
        run.watch(1.0, |run| {
            assert_near(run.qpos()[0], 0.3, 1_f64.to_radians());
            assert_near(run.qvel()[0], 0.0, 1e-4);
        });
    }
}

#[test]
fn a_pendulum_has_the_period_of_its_inertia() {
    let mut hinge = Joint::new(JointKind::Hinge(DVec3::Y));
    hinge.armature = 0.1;
    let mut rod = weighing(block(1.0, 0.02, 0.02), 2.0);
    rod.pose.position.x = 0.5;
    let model = Model::new(&chain(1, 1.0, &hinge, &rod), &gravity_only()).unwrap();
    let mut run = Run::from_state(
        &model,
        &model.state(&[FRAC_PI_2 + 0.01], &[0.0]).unwrap(),
        Backend::Widest,
        STEP,
    );
    let rate = (2.0 * G * 0.5 / (2.0 / 3.0 + 2.0 * 0.02 * 0.02 / 12.0 + 0.1_f64)).sqrt();
    run.watch(5.0, |run| {
        assert_near(run.qpos()[0] - FRAC_PI_2, 0.01 * libm::cos(rate * run.time()), 5e-5)
    });
}

#[test]
fn a_saturated_servo_gives_its_limit() {
    let wheel = weighing(block(1.0, 1.0, 0.1), 60.0);
    let mut run = Run::new(
        &mounted(vec![Joint::new(JointKind::Hinge(DVec3::Z))], wheel, vec![servo(0, 0, 5.0)]),
        &World::vacuum(),
    );
    run.lane().set_controls(&[10.0]);
    run.wait(1.0);
    // 5 N m on 10 kg m², for a second.
    assert_near(run.qvel()[0], 0.5, 1e-4);
    assert_near(run.lane().diagnostics().motor_work, 1.25, 1e-3);
}

#[test]
fn no_servo_exceeds_its_limit_even_at_a_coarse_step() {
    for seed in 0..8 {
        let model = Model::new(&creature(seed, 12, 3e4), &World::land()).unwrap();
        let mut run = Run::from_state(&model, &model.rest_state(), Backend::Widest, 1.0 / 60.0);
        run.drive(5.0, 1.0);
        let effort = run.lane().diagnostics().max_effort;
        assert!((0.99..1.04).contains(&effort), "seed {seed}: {effort}");
    }
}

#[test]
fn a_stop_on_a_small_hub_bears_a_long_arm() {
    let mut hinge = Joint::new(JointKind::Hinge(DVec3::Y));
    hinge.range = Some([-0.5, 0.5]);
    let mut body = mounted(vec![hinge], block(0.02, 0.02, 0.02), Vec::new());
    body.links.push(Link::new(Some(0), Pose::IDENTITY, Vec::new(), vec![limb(1.0, 0.05)]));
    let mut run = Run::new(&body, &gravity_only());
    run.wait(3.0);
    assert_near(run.qpos()[0], 0.5, 2e-3);
}

#[test]
fn case_06_a_light_limb_lies_still_on_its_cone_under_a_strong_motor() {
    let mut joints = JointType::Spherical.joints([0.5; 3]);
    joints[0].damping = 0.1;
    let motors = (0..3).map(|dof| Actuator::new(0, dof, Drive::Torque)).collect();
    let mut run =
        Run::new(&mounted(joints, weighing(limb(0.3, 0.03), 1.0), motors), &gravity_only());
    run.lane().set_controls(&[0.0, 30.0, 40.0]);
    run.wait(4.0);
    assert_near(run.lane().link_pose(0).orientation.angle_between(DQuat::IDENTITY), 0.5, 0.05);
    assert!(DVec3::from_slice(&run.qvel()).length() < 0.05);
}
