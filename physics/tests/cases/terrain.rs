//! Rough ground holds, turns and slows bodies as its shape says.

use std::f64::consts::{FRAC_PI_2, TAU};

use sphyl_physics::glam::{DQuat, DVec2, DVec3};
use sphyl_physics::{
    Backend, Body, Geometry, Model, Pose, Ripple, Shape, Simulation, Terrain, World,
};

use crate::scenes::{G, Run, STEP, assert_near, block, creature, free, single, wave};

fn over(ripples: &[Ripple]) -> World {
    let (mut world, mut terrain) = (World::land(), Terrain::default());
    terrain.ripples[..ripples.len()].copy_from_slice(ripples);
    world.ground.as_mut().unwrap().terrain = Some(terrain);
    world
}

fn ripple(wavelength: f64, bearing: f64, amplitude: f64, phase: f64) -> Ripple {
    let (sin, cos) = libm::sincos(bearing);
    Ripple { number: DVec2::new(cos, sin) * TAU / wavelength, amplitude, phase }
}

/// Bumps about 1 m long and 5 cm high, as a root mean square, that lie below z = 0.
pub(crate) fn bumpy() -> World {
    let one =
        |i: usize| ripple(0.75 + 0.11 * i as f64, 2.1 * i as f64 + 0.3, 0.029, (i * i) as f64);
    let mut world = over(&[0, 1, 2, 3, 4, 5].map(one));
    world.ground.as_mut().unwrap().pose.position.z = -0.18;
    world
}

fn ball(radius: f64, friction: f64) -> Shape {
    let mut ball = Shape::new(Geometry::Sphere { radius }, Pose::IDENTITY);
    ball.friction = friction;
    ball
}

#[test]
fn a_ball_swings_in_a_hollow_as_a_pendulum_does() {
    // The hollow's radius of curvature is R = 1/(a k²), and ω² = g/(R − r); 5/7 of that if it rolls.
    let (amplitude, wavelength, radius) = (0.2, 4.0, 0.1);
    let arm = wavelength * wavelength / (amplitude * TAU * TAU) - radius;
    for (friction, share, bearing) in [(0.0, 1.0, 0.0), (1.0, 5.0 / 7.0, 1.0)] {
        let hollow = ripple(wavelength, bearing, amplitude, -FRAC_PI_2);
        let across = hollow.number.normalize().extend(0.0);
        let start = across * 0.05 + DVec3::Z * (radius - amplitude);
        let mut run = Run::new(&single(start, ball(radius, friction)), &over(&[hollow]));
        let (mut crossings, mut last) = (Vec::new(), 1.0);
        run.watch(12.0, |run| {
            let now = run.lane().centre_of_mass().dot(across);
            crossings.extend((now * last < 0.0).then(|| run.time() - STEP * now / (now - last)));
            last = now;
        });
        let period = TAU * (arm / (G * share)).sqrt();
        assert_near(crossings[6] - crossings[0], 3.0 * period, 0.03 * period);
    }
}

#[test]
fn a_box_holds_and_slides_on_the_side_of_a_long_wave_as_on_a_slope() {
    for (degrees, acceleration) in [(20.0_f64, 0.0), (45.0, G * 0.5_f64.sqrt() * 0.2)] {
        let (angle, wavelength) = (degrees.to_radians(), 1000.0);
        let hill = ripple(wavelength, 0.7, libm::tan(angle) * wavelength / TAU, 0.0);
        let tilt = DQuat::from_axis_angle(-hill.number.normalize().perp().extend(0.0), angle);
        let mut slab = block(0.4, 0.4, 0.1);
        slab.friction = 0.8;
        let body = Body::new(vec![free(Pose::new(tilt * DVec3::Z * 0.05, tilt), slab)], Vec::new());
        let mut run = Run::new(&body, &over(&[hill]));
        let [before, after] = [(); 2].map(|()| {
            run.wait(1.0);
            DVec3::from_slice(&run.qvel()).length()
        });
        assert_near(after - before, acceleration, 0.02);
        let normal: DVec3 = run.lane().contacts().iter().map(|contact| contact.force).sum();
        let weight = run.totals().mass * G;
        assert_near(normal.dot(tilt * DVec3::Z), weight * libm::cos(angle), 0.02 * weight);
    }
}

#[test]
fn a_crest_holds_up_the_middle_of_a_capsule_an_edge_and_a_face() {
    let rod = Shape::new(Geometry::Capsule { radius: 0.04, half_length: 0.3 }, Pose::IDENTITY);
    let ridge = [ripple(1.0, 0.0, 0.1, FRAC_PI_2)];
    let peak = [ripple(1.0, 0.0, 0.05, FRAC_PI_2), ripple(1.0, FRAC_PI_2, 0.05, FRAC_PI_2)];
    let cases = [
        (rod, &ridge[..], 0.04),
        (block(0.6, 0.1, 0.06), &ridge, 0.03),
        (block(0.6, 0.5, 0.06), &peak, 0.03),
    ];
    for (shape, ripples, half_height) in cases {
        let mut run = Run::new(&single(DVec3::new(0.005, 0.0, 0.3), shape), &over(ripples));
        run.wait(3.0);
        assert_near(run.lane().centre_of_mass().z, 0.1 + half_height - 0.001, 0.002);
    }
}

/// Under this face the ground is a saddle, which a paraboloid fits only nearby.
#[test]
fn a_box_just_over_a_saddle_touches_nothing() {
    let (world, slab) = (bumpy(), block(0.5, 0.3, 0.1));
    let turn = DQuat::from_scaled_axis(DVec3::new(0.2262, 0.6214, 2.9539));
    let pose = Pose::new(DVec3::new(1.6263, -1.5539, -0.1381), turn);
    assert!((0.0015..0.005).contains(&world.ground.as_ref().unwrap().gap_under(&slab, pose)));
    let mut run = Run::new(&Body::new(vec![free(pose, slab)], Vec::new()), &world);
    run.wait(STEP);
    assert!(run.lane().contacts().is_empty());
}

#[test]
fn nothing_gains_energy_from_bumps() {
    let rod = Shape::new(Geometry::Capsule { radius: 0.08, half_length: 0.2 }, Pose::IDENTITY);
    for friction in [0.0, 0.8] {
        for mut shape in [ball(0.1, 0.0), rod.clone(), block(0.5, 0.3, 0.1)] {
            shape.friction = friction;
            let name = format!("{:?} with friction {friction}", shape.geometry);
            let body = single(DVec3::Z * 0.15, shape);
            let mut run = Run::moving(&body, &bumpy(), &[2.5, 1.0, 0.0, 1.0, 3.0, 2.0]);
            // The ground's springs hold energy that is not counted, so only the peaks must fall.
            let allowance = run.totals().mass * G * 0.001;
            let mut least_peak = run.lane().energy();
            for _ in 0..20 {
                let mut peak = f64::NEG_INFINITY;
                run.watch(0.4, |run| peak = peak.max(run.lane().energy()));
                assert!(peak < least_peak + allowance, "{name}: {peak} J after {least_peak} J");
                least_peak = least_peak.min(peak);
            }
        }
    }
}

#[test]
fn a_thrashing_creature_stays_out_of_the_bumps() {
    let world = bumpy();
    let ground = world.ground.as_ref().unwrap();
    for seed in 0..4 {
        let body = creature(seed, 6, 4e3);
        let (mut run, mut depths) = (Run::new(&body, &world), Vec::new());
        for _ in 0..120 {
            run.drive(1.0 / 30.0, 1.0);
            let gap = |link: usize| {
                ground.gap_under(&body.links[link].shapes[0], run.lane().link_pose(link))
            };
            depths.push(-(0..6).map(gap).fold(0.0, f64::min));
        }
        depths.sort_by(f64::total_cmp);
        let (median, most) = (depths[60], depths[119]);
        assert!(most > 0.0 && median < 0.002 && most < 0.008, "seed {seed}: {median}, {most}");
    }
}

#[test]
fn the_lanes_follow_the_reference_over_bumps() {
    let model = Model::new(&single(DVec3::Z * 0.05, ball(0.1, 0.8)), &bumpy()).unwrap();
    let [lanes, reference] = [Backend::Widest, Backend::Reference].map(|backend| {
        let mut run = Run::from_state(&model, &model.rest_state(), backend, STEP);
        run.wait(2.0);
        run.lane().centre_of_mass()
    });
    assert!(lanes.truncate().length() > 0.02, "it did not roll");
    assert!(lanes.distance(reference) < 1e-3, "{lanes} against {reference}");
}

#[test]
fn a_state_saved_on_bumps_continues_bit_for_bit() {
    let model = Model::new(&creature(3, 6, 4e3), &bumpy()).unwrap();
    let mut unbroken = Run::from_state(&model, &model.rest_state(), Backend::Widest, STEP);
    unbroken.drive(1.0, 0.3);
    assert!(unbroken.lane().contacts().iter().any(|contact| contact.other.is_none()));
    let mut resumed = Run::from_state(&model, &unbroken.lane().state(), Backend::Widest, STEP);
    for run in [&mut unbroken, &mut resumed] {
        run.lane().set_controls(&wave(0.3, 1.0));
        run.wait(0.5);
    }
    assert_eq!(unbroken.lane().state(), resumed.lane().state());
}
