//! Contacts push, hold and slide as Coulomb says.

use std::f64::consts::TAU;

use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::{
    Actuator, Backend, Body, Drive, Geometry, Ground, Joint, JointKind, Link, Model, Pose, Shape,
    Simulation, World,
};

use crate::scenes::{
    G, Run, STEP, assert_near, block, creature, free, limb, single, wave, weighing,
};

fn slab(friction: f64) -> Shape {
    let mut slab = block(0.4, 0.4, 0.1);
    slab.friction = friction;
    slab
}

/// A slab lying on a slope that falls toward `heading`.
fn on_slope(degrees: f64, heading: f64) -> Run {
    let tilt =
        DQuat::from_axis_angle(DQuat::from_rotation_z(heading) * DVec3::Y, degrees.to_radians());
    let mut ground = Ground::level(0.8);
    ground.pose.orientation = tilt;
    let mut world = World::land();
    world.ground = Some(ground);
    let body =
        Body::new(vec![free(Pose::new(tilt * DVec3::Z * 0.05, tilt), slab(0.8))], Vec::new());
    Run::new(&body, &world)
}

#[test]
fn case_07_a_box_holds_on_a_gentle_slope_and_slides_on_a_steep_one() {
    for heading in [0.0, 0.4, 0.8] {
        let mut run = on_slope(20.0, heading);
        let start = run.lane().centre_of_mass();
        run.wait(60.0);
        assert!(run.lane().centre_of_mass().distance(start) < 1e-3);

        let mut run = on_slope(45.0, heading);
        run.wait(1.0);
        let speed = |run: &mut Run| DVec3::from_slice(&run.qvel()).length();
        let before = speed(&mut run);
        run.wait(1.0);
        assert_near(speed(&mut run) - before, G * 0.5_f64.sqrt() * 0.2, 0.01);
    }
}

#[test]
fn case_08_a_box_slides_straight_and_as_far_on_every_heading() {
    for turn in 0..24 {
        let along = DQuat::from_rotation_z(TAU * f64::from(turn) / 24.0) * DVec3::X;
        let qvel = [2.0 * along.x, 2.0 * along.y, 0.0, 0.0, 0.0, 0.0];
        let mut run = Run::moving(&single(DVec3::Z * 0.05, slab(0.5)), &World::land(), &qvel);
        run.wait(1.0);
        let pose = run.lane().link_pose(0);
        assert_near(pose.position.dot(along), 4.0 / G, 0.01 * 0.408);
        assert_near(pose.position.cross(along).z, 0.0, 1e-3);
        assert!(pose.orientation.angle_between(DQuat::IDENTITY) < 5e-3);
    }
}

#[test]
fn case_10_a_welded_tower_carries_a_hundred_times_a_block() {
    let mut links = vec![free(Pose::at(DVec3::Z * 0.05), weighing(block(0.1, 0.1, 0.1), 1.0))];
    for level in 0..6 {
        let shape = weighing(block(0.1, 0.1, 0.1), if level == 5 { 100.0 } else { 1.0 });
        links.push(Link::new(Some(level), Pose::at(DVec3::Z * 0.1), Vec::new(), vec![shape]));
    }
    let mut run = Run::new(&Body::new(links, Vec::new()), &World::land());
    run.wait(1.0);
    let top = run.lane().link_pose(6).position;
    assert!(top.distance(DVec3::Z * 0.65) < 1e-3);
    run.watch(10.0, |run| assert!(run.lane().link_pose(6).position.distance(top) < 1e-5));
}

#[test]
fn case_15_a_fast_thin_limb_never_passes_through_another() {
    for speed in [10.0, 25.0, 40.0, 55.0] {
        for thin_box in [false, true] {
            let mut shape = limb(0.8, 0.005);
            if thin_box {
                shape.geometry = Geometry::Box { half_size: DVec3::new(0.4, 0.005, 0.005) };
            }
            let bat = Link::new(
                None,
                Pose::IDENTITY,
                vec![Joint::new(JointKind::Hinge(DVec3::Z))],
                vec![shape.clone()],
            );
            let upright = Pose::new(DVec3::new(0.0, 0.7, 0.4), DQuat::from_rotation_y(TAU / 4.0));
            let post = Link::new(None, upright, Vec::new(), vec![shape]);
            let mut run =
                Run::moving(&Body::new(vec![bat, post], Vec::new()), &World::vacuum(), &[speed]);
            let mut furthest = 0.0_f64;
            run.watch(0.3, |run| furthest = furthest.max(run.qpos()[0]));
            assert!((1.3..TAU / 4.0).contains(&furthest), "at {speed} rad/s it reached {furthest}");
        }
    }
}

#[test]
fn case_16_the_ground_never_pulls_and_gives_back_no_more_than_it_got() {
    for height in [0.01, 0.3, 1.0, 5.0] {
        let ball = Shape::new(Geometry::Sphere { radius: 0.1 }, Pose::IDENTITY);
        let mut run = Run::new(&single(DVec3::Z * (0.1 + height), ball), &World::land());
        let (mut landed, mut rebound, mut speed) = (false, 0.0_f64, 0.0);
        run.watch(4.0, |run| {
            let now = run.qvel()[2];
            assert!(now - speed > -G * STEP - 1e-5, "pulled down at {} s", run.time());
            speed = now;
            landed |= !run.lane().contacts().is_empty();
            rebound = if landed && now > 0.0 { rebound.max(run.qpos()[2] - 0.1) } else { rebound };
        });
        assert!(landed && rebound < 0.25 * height, "it rose {rebound} m after falling {height} m");
        assert_near(run.lane().contacts()[0].force.z, run.totals().mass * G, 1e-2);
        assert!(run.lane().touched_faces(0).contains(5));
    }
}

#[test]
fn case_17_a_state_saved_in_contact_continues_bit_for_bit() {
    let mut touching = 0;
    for backend in [Backend::Widest, Backend::Reference] {
        for seed in 0..6 {
            let model = Model::new(&creature(seed, 9, 1e4), &World::land()).unwrap();
            let mut unbroken = Run::from_state(&model, &model.rest_state(), backend, STEP);
            unbroken.drive(1.5, 1.2);
            touching +=
                unbroken.lane().contacts().iter().filter(|contact| contact.other.is_some()).count();
            let saved = serde_json::to_string(&unbroken.lane().state()).unwrap();
            let mut resumed =
                Run::from_state(&model, &serde_json::from_str(&saved).unwrap(), backend, STEP);
            for run in [&mut unbroken, &mut resumed] {
                run.wait(0.2);
                run.lane().set_controls(&wave(0.3, 1.0));
                run.wait(1.0);
            }
            assert_eq!(unbroken.lane().state(), resumed.lane().state());
        }
    }
    assert!(touching > 0, "no state was saved with parts touching");
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    let ball = Shape::new(Geometry::Sphere { radius: 0.1 }, Pose::IDENTITY);
    let mut run = Run::moving(
        &single(DVec3::Z * 0.099, ball),
        &World::land(),
        &[2.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    );
    run.wait(5.0);
    assert_near(run.qvel()[0], 2.0 * 5.0 / 7.0, 2e-3);
}

#[test]
fn friction_between_parts_holds_and_slides_too() {
    let tilted = |degrees: f64| {
        let tilt = DQuat::from_rotation_y(degrees.to_radians());
        let table =
            Link::new(None, Pose::new(DVec3::ZERO, tilt), Vec::new(), vec![block(20.0, 2.0, 0.1)]);
        let body = Body::new(
            vec![table, free(Pose::new(tilt * DVec3::Z * 0.1, tilt), slab(0.8))],
            Vec::new(),
        );
        Run::new(&body, &crate::scenes::gravity_only())
    };
    let mut run = tilted(20.0);
    let start = run.lane().centre_of_mass();
    run.wait(30.0);
    assert!(run.lane().centre_of_mass().distance(start) < 1e-3);

    let mut run = tilted(45.0);
    run.wait(2.0);
    assert_near(DVec3::from_slice(&run.qvel()).length(), 2.0 * G * 0.5_f64.sqrt() * 0.2, 0.03);
}

#[test]
fn a_stack_of_loose_boxes_stands() {
    let level = |i: u32| {
        free(
            Pose::new(
                DVec3::Z * (0.1 + 0.2 * f64::from(i)),
                DQuat::from_rotation_z(0.3 * f64::from(i)),
            ),
            block(0.3, 0.3, 0.2),
        )
    };
    let mut run = Run::new(&Body::new((0..4).map(level).collect(), Vec::new()), &World::land());
    run.wait(10.0);
    assert!(run.lane().link_pose(3).position.distance(DVec3::Z * 0.7) < 2e-3);
    assert!(run.totals().kinetic_energy < 1e-3);
}

#[test]
fn without_friction_a_creature_stays_over_one_spot() {
    let mut run = Run::new(&creature(1, 7, 3e3), &World::land());
    let start = run.lane().centre_of_mass();
    run.lane().set_friction(false);
    run.drive(5.0, 0.6);
    assert!((run.lane().centre_of_mass() - start).truncate().length() < 1e-6);
}

#[test]
fn the_ground_bears_a_press_of_any_force() {
    let ball = weighing(Shape::new(Geometry::Sphere { radius: 0.1 }, Pose::IDENTITY), 1.0);
    let link = Link::new(
        None,
        Pose::at(DVec3::Z * 0.1),
        vec![Joint::new(JointKind::Slide(DVec3::Z))],
        vec![ball],
    );
    let mut run =
        Run::new(&Body::new(vec![link], vec![Actuator::new(0, 0, Drive::Torque)]), &World::land());
    run.lane().set_controls(&[-300.0]);
    run.wait(3.0);
    assert_near(run.qpos()[0], -(300.0 + G) / 1e4, 1e-4);
}

#[test]
fn case_08_a_heavy_bystander_does_not_change_a_slide() {
    for mass in [10.0, 100.0, 1e5] {
        let slider = free(Pose::at(DVec3::Z * 0.05), weighing(slab(0.5), 1.0));
        let bystander = free(Pose::at(DVec3::new(0.0, 5.0, 0.05)), weighing(slab(0.5), mass));
        let mut qvel = [0.0; 12];
        qvel[0] = 2.0;
        let mut run =
            Run::moving(&Body::new(vec![slider, bystander], Vec::new()), &World::land(), &qvel);
        run.wait(1.0);
        assert_near(run.qpos()[0], 4.0 / G, 0.03 * 0.408);
    }
}
