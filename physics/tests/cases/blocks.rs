//! Steps and rubble: sharp edges that hold, stop and give nothing back.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use rand::RngExt;
use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::{
    Backend, Blocks, Body, Diagnostics, Geometry, Model, Pose, Shape, Simulation, Terrain, World,
};

use crate::scenes::{G, Run, STEP, assert_near, block, creature, free, rng, single, vector, wave};

fn with(period: f64, boxes: impl IntoIterator<Item = (Pose, DVec3)>) -> World {
    let (mut world, mut terrain) = (World::land(), Terrain::default());
    terrain.blocks = Blocks::new(period, boxes).map(Arc::new);
    world.ground.as_mut().unwrap().terrain = Some(terrain);
    world
}

/// A tread from x = 0 to 2, and again every 10 m.
fn step(rise: f64) -> World {
    with(10.0, [(Pose::at(DVec3::X), DVec3::new(1.0, 3.0, rise))])
}

/// Tilted blocks about this high, that lie below z = 0.
pub(crate) fn rubble(height: f64) -> World {
    let rng = &mut rng(7);
    let stone = |index: u32| {
        let at = DVec3::new(f64::from(index % 8), f64::from(index / 8), 0.0) * 0.5;
        let turn = DQuat::from_scaled_axis(vector(rng, 0.25))
            * DQuat::from_rotation_z(rng.random_range(0.0..3.0));
        let half_size = (vector(rng, 0.07) + 0.2).with_z(0.3);
        let top = height * rng.random_range(0.5..1.5);
        (Pose::new((at + vector(rng, 0.2)).with_z(top - 0.3), turn), half_size)
    };
    let mut world = with(4.0, (0..64).map(stone));
    let ground = world.ground.as_mut().unwrap();
    ground.pose.position.z = -ground.terrain.as_ref().unwrap().highest();
    world
}

fn solids() -> [Shape; 4] {
    let round =
        |radius, half_length| Shape::new(Geometry::Capsule { radius, half_length }, Pose::IDENTITY);
    [round(0.08, 0.0), round(0.02, 0.25), block(0.4, 0.25, 0.1), block(0.3, 0.2, 0.02)]
}

#[test]
fn a_solid_rests_on_a_tread_of_any_tile_under_its_own_weight() {
    for (shape, tile) in solids().into_iter().zip([0.0, 1.0, -3.0, 20.0]) {
        let (core, radius) = shape.geometry.core_and_radius();
        let body = single(DVec3::new(1.0 + 10.0 * tile, -10.0 * tile, 0.5), shape);
        let mut run = Run::new(&body, &step(0.2));
        run.wait(2.0);
        assert_near(run.lane().centre_of_mass().z, 0.2 + core.z + radius, 0.0011);
        let force: DVec3 = run.lane().contacts().iter().map(|contact| contact.force).sum();
        assert!(force.distance(DVec3::Z * body.mass() * G) < 0.01 * body.mass() * G);
    }
}

#[test]
fn a_riser_stops_what_slides_into_it_as_the_plane_stops_what_falls() {
    let mut weightless = World::land();
    weightless.gravity = DVec3::ZERO;
    for speed in [0.5, 3.0, 20.0] {
        for mut shape in solids() {
            let (core, radius) = shape.geometry.core_and_radius();
            shape.friction = 0.0;
            let end_on = Pose::new(DVec3::Z * 0.6, DQuat::from_rotation_y(FRAC_PI_2));
            let falling = Body::new(vec![free(end_on, shape.clone())], Vec::new());
            let mut fall = Run::moving(&falling, &weightless, &[0.0, 0.0, -speed, 0.0, 0.0, 0.0]);
            fall.wait(0.2 + 0.6 / speed);

            let body = single(DVec3::new(-0.6, 0.0, core.z + radius - 5e-4), shape);
            let mut run = Run::moving(&body, &step(0.3), &[speed, 0.0, 0.0, 0.0, 0.0, 0.0]);
            let energy = run.lane().energy();
            run.watch(0.2 + 0.6 / speed, |run| assert!(run.lane().energy() < 1.02 * energy));
            assert!(run.qvel()[0] < 0.0 && run.lane().centre_of_mass().x < -core.x);
            let [riser, plane] = [run, fall].map(|mut it| it.lane().diagnostics().max_penetration);
            assert_near(riser, plane, 0.1 * plane);
        }
    }
}

#[test]
fn a_rod_that_leans_on_an_edge_holds_by_friction_as_statics_says() {
    // With its foot s from the edge and its centre c from its foot, a rod at θ needs a coefficient
    // of μ at both, where μ / (1 + μ²) = (c / s) sin θ cos θ.
    let (angle, half_length, radius, span) = (0.5_f64, 0.4, 0.005, 0.6);
    let (sin, cos) = libm::sincos(angle);
    let share = half_length / span * sin * cos;
    let needed = (1.0 - (1.0 - 4.0 * share * share).sqrt()) / (2.0 * share);
    for (friction, holds) in [(1.15 * needed, true), (0.85 * needed, false)] {
        let mut rod = Shape::new(Geometry::Capsule { radius, half_length }, Pose::IDENTITY);
        rod.friction = friction;
        let foot = DVec3::new(-span * cos - radius * sin, 0.0, radius - 3e-4);
        let turn = DQuat::from_rotation_y(-angle);
        let pose = Pose::new(foot + turn * DVec3::X * half_length, turn);
        let edge = span * sin + radius * (1.0 - cos);
        let mut run = Run::new(&Body::new(vec![free(pose, rod)], Vec::new()), &step(edge));
        run.wait(5.0);
        let moved = run.lane().centre_of_mass().distance(pose.position);
        assert_eq!(moved < 0.004, holds, "it moved {moved} m with a friction of {friction}");
    }
}

#[test]
fn nothing_gains_energy_from_edges() {
    let rng = &mut rng(2);
    for (round, mut shape) in (0..12).flat_map(|round| solids().map(|shape| (round, shape))) {
        shape.friction = [0.0, 0.8][round % 2];
        let name = format!("{:?} in round {round}", shape.geometry);
        let pose =
            Pose::new(vector(rng, 2.0).with_z(0.3), DQuat::from_scaled_axis(vector(rng, 2.0)));
        let qvel = [vector(rng, 4.0).to_array(), vector(rng, 6.0).to_array()].concat();
        let body = Body::new(vec![free(pose, shape)], Vec::new());
        let mut run = Run::moving(&body, &rubble(0.15), &qvel);
        // The ground's springs hold energy that is not counted, so only the peaks must fall.
        let (allowance, mut least_peak) = (body.mass() * G * 0.002, run.lane().energy());
        for _ in 0..10 {
            let mut peak = f64::NEG_INFINITY;
            run.watch(0.4, |run| peak = peak.max(run.lane().energy()));
            assert!(peak < least_peak + allowance, "{name}: {peak} J after {least_peak} J");
            least_peak = least_peak.min(peak);
        }
        // The plane too yields about 5 mm for each m/s of a blow.
        let Diagnostics { max_penetration, max_speed, .. } = run.lane().diagnostics();
        assert!(max_penetration < 0.008 * max_speed, "{name}: {max_penetration} m at {max_speed}");
    }
}

#[test]
fn a_thrashing_creature_stays_out_of_the_rubble_and_has_only_its_motors_energy() {
    for seed in 0..12 {
        let body = creature(seed, 6, 4e3);
        let mut run = Run::new(&body, &rubble(0.15));
        let energy = run.lane().energy();
        for _ in 0..120 {
            run.drive(1.0 / 30.0, 1.0);
            let totals = run.lane().diagnostics();
            assert!(run.lane().energy() < energy + totals.motor_work + 0.02 * totals.motor_effort);
        }
        let deepest = run.lane().diagnostics().max_penetration;
        assert!(deepest > 0.0 && deepest < 0.02, "seed {seed}: {deepest} m");
    }
}

#[test]
fn the_gap_under_a_solid_is_how_far_it_can_sink() {
    let (world, rng) = (rubble(0.15), &mut rng(3));
    let ground = world.ground.as_ref().unwrap();
    let depth = |shape: &Shape, pose: Pose| {
        let model =
            Model::new(&Body::new(vec![free(pose, shape.clone())], Vec::new()), &world).unwrap();
        let mut run = Run::from_state(&model, &model.rest_state(), Backend::Reference, 1e-6);
        run.wait(1e-6);
        run.lane().diagnostics().max_penetration
    };
    for shape in (0..40).flat_map(|_| solids()) {
        let pose =
            Pose::new(vector(rng, 9.0).with_z(0.5), DQuat::from_scaled_axis(vector(rng, 2.0)));
        let sunk =
            |more: f64| Pose::at(DVec3::NEG_Z * (ground.gap_under(&shape, pose) + more)) * pose;
        assert_eq!(depth(&shape, sunk(-1e-4)), 0.0, "{shape:?}");
        assert!(depth(&shape, sunk(2e-3)) > 0.0, "{shape:?}");
    }
}

#[test]
fn a_ray_stops_at_the_first_surface() {
    let (world, rng) = (rubble(0.15), &mut rng(5));
    let (terrain, mut on_blocks) = (world.terrain().unwrap(), 0);
    let blocks = terrain.blocks.as_ref().unwrap();
    let is_inside = |point: DVec3| {
        let near = blocks.over([point.truncate(); 2]);
        point.z < 0.0
            || near.iter().any(|it| (it.pose.inverse() * point).abs().cmplt(it.half_size).all())
    };
    for _ in 0..100 {
        let (from, way) = (vector(rng, 9.0).with_z(0.6), vector(rng, 1.0).with_z(-0.2));
        let hit = blocks.cast(from, way, 100.0).unwrap();
        let point = from + way * hit.distance;
        assert!(is_inside(point - hit.normal * 1e-6));
        assert!((0..200).all(|it| !is_inside(from.lerp(point, f64::from(it) / 200.0))));
        assert!(terrain.height((point - hit.normal * 1e-6).truncate()) > point.z - 1e-5);
        on_blocks += u32::from(hit.block.is_some());
    }
    assert!((50..100).contains(&on_blocks));
}

#[test]
fn a_state_saved_on_rubble_continues_bit_for_bit() {
    for seed in 0..4 {
        let model = Model::new(&creature(seed, 6, 4e3), &rubble(0.15)).unwrap();
        let mut unbroken = Run::from_state(&model, &model.rest_state(), Backend::Widest, STEP);
        unbroken.drive(1.0, 0.3);
        let mut resumed = Run::from_state(&model, &unbroken.lane().state(), Backend::Widest, STEP);
        for run in [&mut unbroken, &mut resumed] {
            run.lane().set_controls(&wave(0.3, 1.0));
            run.wait(1.0);
        }
        assert_eq!(unbroken.lane().state(), resumed.lane().state());
    }
}
