//! A floor of flush boxes is as smooth as one box, and a real step or wall still stops things.

use std::f64::consts::FRAC_PI_4;

use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::{Backend, Body, Geometry, Link, Model, Pose, Shape, mjcf};

use crate::scenes::{G, Run, STEP, assert_near, block, free, gravity_only};

const FRICTION: f64 = 0.001;

#[test]
fn a_box_slides_over_the_join_of_two_flush_boxes() {
    let scene = mjcf::parse(include_str!("models/floor-seam.xml")).unwrap();
    let model = Model::new(&scene.body, &scene.world).unwrap();
    let start = model.state(&scene.keyframes[0].qpos, &scene.keyframes[0].qvel).unwrap();
    for backend in [Backend::Widest, Backend::Reference] {
        for step in [scene.timestep, STEP] {
            let mut run = Run::from_state(&model, &start, backend, step);
            run.wait(2.0);
            assert_near(run.qvel()[0], 5.0 - 2.0 * FRICTION * G, 2e-3);
        }
    }
}

/// Sends `shape`, turned by `yaw`, over fixed `tiles` whose tops are at z = 0.
fn placed(shape: &Shape, yaw: f64, velocity: DVec3, tiles: &[Shape]) -> Run {
    let slippery = |mut shape: Shape| {
        shape.friction = FRICTION;
        shape
    };
    let height = -shape.bounds(Pose::IDENTITY).0.z;
    let pose = Pose::new(DVec3::Z * height, DQuat::from_rotation_z(yaw));
    let tiles = tiles.iter().cloned().map(slippery).collect();
    let links =
        vec![free(pose, slippery(shape.clone())), Link::new(None, Pose::IDENTITY, vec![], tiles)];
    let qvel = [velocity.to_array(), [0.0; 3]].concat();
    Run::moving(&Body::new(links, Vec::new()), &gravity_only(), &qvel)
}

/// The same, 0.7 s later.
fn slide(shape: &Shape, yaw: f64, velocity: DVec3, tiles: &[Shape]) -> Run {
    let mut run = placed(shape, yaw, velocity, tiles);
    run.wait(0.7);
    run
}

fn tile(x: f64, y: f64, top: f64, thickness: f64) -> Shape {
    let mut tile = block(0.5, 0.5, thickness);
    tile.pose.position = DVec3::new(x, y, top - thickness / 2.0);
    tile
}

#[test]
fn every_solid_crosses_a_tiled_floor_on_any_heading() {
    // Of unlike thicknesses, with every other row shifted or not.
    let floor = |shift: f64| -> Vec<Shape> {
        let place = |i: u32| (f64::from(i % 9), f64::from(i / 9), 0.1 + 0.3 * f64::from(i % 3));
        let lay = |(x, y, thickness): (f64, f64, f64)| {
            tile(0.5 * x - 0.5 + shift * (y % 2.0), 0.5 * y - 0.5, 0.0, thickness)
        };
        (0..81).map(place).map(lay).collect()
    };
    let shapes = [
        block(0.2, 0.2, 0.1),
        block(0.8, 0.6, 0.05),
        Shape::new(Geometry::Sphere { radius: 0.05 }, Pose::IDENTITY),
        Shape::new(Geometry::Capsule { radius: 0.04, half_length: 0.3 }, Pose::IDENTITY),
    ];
    for shape in &shapes {
        for (heading, yaw, shift) in
            [(0.0, 0.0, 0.0), (45.0, 0.0, 0.0), (20.0, 0.7, 0.2), (90.0, 0.3, 0.2)]
        {
            let along = DQuat::from_rotation_z(f64::to_radians(heading)) * DVec3::X;
            let velocity = DVec3::from_slice(&slide(shape, yaw, along * 4.0, &floor(shift)).qvel());
            let error = velocity.distance(along * (4.0 - 0.7 * FRICTION * G));
            assert!(error < 2e-3, "{:?} at {heading}° ends at {velocity}", shape.geometry);
        }
    }
}

#[test]
fn a_step_and_a_wall_still_stop_a_box() {
    for top in [0.02, 0.5] {
        let tiles = [tile(0.0, 0.0, 0.0, 0.2), tile(0.5, 0.0, top, 0.2 + top)];
        let qpos = slide(&block(0.2, 0.2, 0.1), 0.0, DVec3::X * 0.4, &tiles).qpos();
        assert!(qpos[0] < 0.151, "it went {} m into a step of {top} m", qpos[0] - 0.15);
        assert_near(qpos[2], 0.05, 1e-3);
    }
}

#[test]
fn every_solid_rests_on_a_seam_with_or_without_a_gap() {
    let ball = Shape::new(Geometry::Sphere { radius: 0.05 }, Pose::IDENTITY);
    let rod = Shape::new(Geometry::Capsule { radius: 0.04, half_length: 0.2 }, Pose::IDENTITY);
    let mut on_edge = block(0.3, 0.1, 0.1);
    on_edge.pose.orientation = DQuat::from_rotation_x(FRAC_PI_4);
    for gap in [0.0, 5e-4, 9e-4] {
        // The seam is the x axis.
        let tiles = [-1.0, 1.0].map(|side| tile(0.0, side * (0.25 + gap / 2.0), 0.0, 0.2));
        for (shape, seconds) in
            [(&ball, 2.0), (&rod, 2.0), (&block(0.2, 0.2, 0.1), 2.0), (&on_edge, 0.2)]
        {
            let mut run = placed(shape, 0.0, DVec3::NEG_Z * 0.5, &tiles);
            let height = run.qpos()[2];
            run.watch(seconds, |run| {
                let sunk = height - run.qpos()[2];
                assert!(sunk < 2e-3, "{:?} sank {sunk} m over a gap of {gap} m", shape.geometry);
            });
        }
    }
}
