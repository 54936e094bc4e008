//! Nothing inside a body can move it.

use sphyl_physics::glam::DVec3;
use sphyl_physics::{
    Actuator, Body, Drive, Geometry, Joint, JointKind, Link, Pose, Shape, Simulation, World,
};

use crate::scenes::{G, Run, assert_near, creature, free, gravity_only, limb};

#[test]
fn case_01_a_driven_joint_changes_no_momentum() {
    let jointed = |parent| {
        Link::new(
            Some(parent),
            Pose::at(DVec3::X * 0.5),
            vec![Joint::new(JointKind::Ball)],
            vec![limb(0.5, 0.05)],
        )
    };
    let links = vec![free(Pose::IDENTITY, limb(0.5, 0.08)), jointed(0), jointed(1)];
    let body = Body::new(links, (0..3).map(|dof| Actuator::new(1, dof, Drive::Torque)).collect());
    let mut run = Run::new(&body, &gravity_only());
    run.lane().set_controls(&[0.5, 30.0, -20.0]);
    run.wait(1.0);
    let totals = run.totals();
    assert!(run.qvel()[6..].iter().any(|speed| speed.abs() > 3.0), "the joints should be whirling");
    assert!((totals.momentum / totals.mass).distance(DVec3::NEG_Z * G) < 1e-4);
    assert!(totals.angular_momentum.length() < 1e-9);
}

#[test]
fn case_02_a_creature_cannot_swim_in_vacuum() {
    let mut collided = 0;
    for seed in 0..8 {
        let mut run = Run::new(&creature(seed, 10, 3e4), &World::vacuum());
        let start = run.totals().centre_of_mass;
        // Far enough to reach the stops.
        run.drive(10.0, 2.0);
        let end = run.totals();
        assert!(end.centre_of_mass.distance(start) < 1e-6, "seed {seed}");
        assert!(end.angular_momentum.length() < 1e-9, "seed {seed}");
        collided += u32::from(run.lane().diagnostics().max_self_penetration > 0.0);
    }
    assert!(collided >= 4, "only {collided} creatures hit themselves");
}

#[test]
fn case_19_a_walker_walks_the_same_far_from_the_origin() {
    let walk = |start: DVec3| {
        let mut body = creature(3, 6, 3e3);
        body.links[0].pose.position += start;
        let mut run = Run::new(&body, &World::land());
        let from = run.lane().centre_of_mass();
        run.drive(10.0, 0.6);
        (run.lane().centre_of_mass() - from, run.qpos().split_off(3))
    };
    let ((near, near_pose), (far, far_pose)) =
        (walk(DVec3::ZERO), walk(DVec3::new(1e4, -1e4, 0.0)));
    assert!(near.truncate().length() > 0.1);
    assert!(near.distance(far) < 1e-4, "{near} near the origin, {far} far from it");
    assert_eq!(near_pose, far_pose);
}

#[test]
fn colliding_bodies_exchange_momentum_and_keep_its_sum() {
    let ball = |position| {
        free(Pose::at(position), Shape::new(Geometry::Sphere { radius: 0.1 }, Pose::IDENTITY))
    };
    let body = Body::new(vec![ball(DVec3::ZERO), ball(DVec3::new(0.5, 0.1, 0.0))], Vec::new());
    let mut qvel = [0.0; 12];
    qvel[0] = 2.0;
    let mut run = Run::moving(&body, &World::vacuum(), &qvel);
    let before = run.totals();
    run.wait(1.0);
    let after = run.totals();
    assert!(run.qvel()[6] > 0.7, "the second ball was not hit");
    assert!(after.momentum.distance(before.momentum) < 1e-5);
    assert_near(after.angular_momentum.z, before.angular_momentum.z, 1e-4);
    assert!(after.kinetic_energy < before.kinetic_energy);
}
