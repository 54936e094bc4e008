//! Water only takes energy, at the rate that its laws say.

use std::f64::consts::PI;

use sphyl_physics::glam::DVec3;
use sphyl_physics::{Simulation, World};

use crate::scenes::{Run, assert_near, block, creature, limb, single};

#[test]
fn case_18_a_plate_coasts_by_the_linear_law() {
    let plate = single(DVec3::ZERO, block(0.5, 0.3, 0.05));
    for (axis, area) in [0.3 * 0.05, 0.5 * 0.05, 0.5 * 0.3].into_iter().enumerate() {
        let mut qvel = [0.0; 6];
        qvel[axis] = 2.0;
        let mut run = Run::moving(&plate, &World::sea(), &qvel);
        let rate = 0.5 * 1000.0 * area / plate.mass();
        run.watch(1.0, |run| {
            assert_near(run.qvel()[axis], 2.0 * libm::exp(-rate * run.time()), 1e-4)
        });
    }
}

#[test]
fn case_18_a_capsule_coasts_by_the_quadratic_law() {
    let capsule = single(DVec3::ZERO, limb(0.6, 0.05));
    let ends = 0.47 * PI * 0.05 * 0.05;
    for (direction, area) in [(DVec3::X, ends), (DVec3::new(0.0, 0.6, 0.8), ends + 0.6 * 0.1)] {
        let mut run = Run::moving(
            &capsule,
            &World::sea(),
            &[(direction * 2.0).to_array(), [0.0; 3]].concat(),
        );
        let rate = 0.5 * 1000.0 * area / capsule.mass();
        run.watch(3.0, |run| {
            let speed = DVec3::from_slice(&run.qvel()).dot(direction);
            assert_near(speed * (1.0 + 2.0 * rate * run.time()), 2.0, 0.01);
        });
    }
}

#[test]
fn case_18_water_only_removes_energy() {
    for seed in 0..6 {
        let mut run = Run::new(&creature(seed, 7, 3e3), &World::sea());
        run.drive(1.0, 0.6);
        run.lane().set_motors(false);
        let mut energy = run.lane().energy();
        run.watch(3.0, |run| {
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
