//! The springs that close loops.

use std::f64::consts::FRAC_PI_2;

use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::{
    Backend, Body, Joint, JointKind, Link, Model, Pose, Simulation, Spring, World,
};

use crate::scenes::{G, Run, STEP, assert_near, free, gravity_only, limb, servo, weighing};

fn bar(parent: Option<usize>, position: DVec3, turn: DQuat, axis: DVec3) -> Link {
    let hinge = vec![Joint::new(JointKind::Hinge(axis))];
    Link::new(parent, Pose::new(position, turn), hinge, vec![weighing(limb(1.0, 0.01), 1.0)])
}

/// A free square of four bars, with a servo at its first corner.
fn square(stiffness: f64) -> Body {
    let side = |parent| bar(Some(parent), DVec3::X, DQuat::from_rotation_z(FRAC_PI_2), DVec3::Z);
    let first = free(Pose::IDENTITY, weighing(limb(1.0, 0.01), 1.0));
    let mut body = Body::new(vec![first, side(0), side(1), side(2)], vec![servo(1, 0, 20.0)]);
    body.self_collision = false;
    body.springs.push(Spring::new([3, 0], DVec3::X, stiffness, 0.0));
    body
}

#[test]
fn a_spring_stretches_by_hookes_law() {
    let hinged = bar(None, DVec3::ZERO, DQuat::IDENTITY, DVec3::Y);
    let post = Link::new(None, Pose::IDENTITY, Vec::new(), Vec::new());
    let mut body = Body::new(vec![hinged, post], Vec::new());
    body.springs.push(Spring::new([0, 1], DVec3::X, 500.0, 20.0));
    let mut run = Run::new(&body, &gravity_only());
    run.wait(3.0);
    // The spring bears half of the bar's weight.
    assert_near(run.qpos()[0], 0.5 * G / 500.0, 1e-5);
    assert!(run.lane().contacts().is_empty());
}

#[test]
fn a_parallelogram_swings_with_the_period_of_the_closed_form() {
    let down = DQuat::from_rotation_y(FRAC_PI_2);
    let links = vec![
        bar(None, DVec3::ZERO, down, DVec3::Y),
        bar(Some(0), DVec3::X, down.conjugate(), DVec3::Y),
        bar(None, DVec3::X, down, DVec3::Y),
    ];
    let mut body = Body::new(links, Vec::new());
    body.excluded_pairs.push([1, 2]);
    body.springs.push(Spring::new([1, 2], DVec3::X, 1e6, 0.0));
    let mut run = Run::moving(&body, &gravity_only(), &[0.1, -0.1, 0.1]);
    let (mut last, mut rises) = (0.0, Vec::new());
    run.watch(10.0, |run| {
        let angle = run.qpos()[2];
        if last < 0.0 && angle >= 0.0 {
            rises.push(run.time() - STEP * angle / (angle - last));
        }
        last = angle;
    });
    // Two rods about their ends and one that only shifts: I = 5/3, and the restoring torque is 2 g.
    let period = std::f64::consts::TAU * (5.0 / 3.0 / (2.0 * G)).sqrt();
    assert_near((rises[4] - rises[0]) / 4.0, period, 0.005);
}

#[test]
fn a_driven_loop_stays_closed_and_cannot_swim_in_vacuum() {
    for stiffness in [1e4, 1e6, 1e9] {
        let mut run = Run::new(&square(stiffness), &World::vacuum());
        let start = run.totals().centre_of_mass;
        let mut widest = 0.0_f64;
        for _ in 0..50 {
            run.drive(0.1, 0.8);
            let lane = run.lane();
            let gap = (lane.link_pose(3) * DVec3::X).distance(lane.link_pose(0).position);
            assert!(gap < 0.005, "a gap of {gap} m at {stiffness} N/m");
            widest = widest.max(f64::from(lane.joint_position(3, 0)).abs());
            assert!(lane.energy() <= lane.diagnostics().motor_work + 0.01);
        }
        assert!(widest > 0.3, "the far corner only moved by {widest}");
        let end = run.totals();
        assert!(end.centre_of_mass.distance(start) < 1e-6);
        assert!(end.angular_momentum.length() < 1e-9);
    }
}

#[test]
fn a_loop_continues_from_a_saved_state_bit_for_bit_on_any_lanes() {
    let mut body = square(1e5);
    body.links[0].pose = Pose::new(DVec3::Z * 0.3, DQuat::from_rotation_x(0.4));
    let mut whole = Run::new(&body, &World::land());
    whole.drive(0.7, 0.8);
    let state = whole.lane().state();
    let mut resumed = Run::from_state(&whole.model, &state, Backend::Narrow, STEP);
    whole.wait(0.5);
    resumed.wait(0.5);
    assert_eq!(whole.qpos(), resumed.qpos());
}

#[test]
fn a_spring_is_checked() {
    let refusal = |spring| {
        let mut body = square(1e4);
        body.springs.push(spring);
        Model::new(&body, &World::vacuum()).unwrap_err().to_string()
    };
    assert!(refusal(Spring::new([0, 4], DVec3::X, 1.0, 0.0)).starts_with("spring 1: its link"));
    assert!(refusal(Spring::new([0, 2], DVec3::X, 0.0, 0.0)).contains("stiffness"));
}
