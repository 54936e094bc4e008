//! The method adds no energy.

use sphyl_physics::glam::DVec3;
use sphyl_physics::{Joint, JointKind, Simulation, World};

use crate::scenes::{G, Run, block, chain, creature, gravity_only, limb, single};

#[test]
fn case_09_a_spinning_brick_keeps_its_angular_momentum_and_energy() {
    let (stout, slender) = (block(1.0, 0.2, 0.1), block(1.0, 0.1, 0.05));
    for (shape, spin) in [
        (&stout, [10.0, 15.0, 5.0]),
        (&stout, [30.0, 3.0, 8.0]),
        (&stout, [0.5, 20.0, 0.5]),
        (&slender, [20.0, 20.0, 20.0]),
        (&block(1.0, 0.1, 0.1), [10.0, 20.0, 5.0]),
        (&limb(1.0, 0.02), [5.0, 5.0, 5.0]),
    ] {
        let qvel = [[0.0; 3], spin].concat();
        let mut run = Run::moving(&single(DVec3::ZERO, shape.clone()), &World::vacuum(), &qvel);
        let start = run.totals();
        run.watch(10.0, |run| {
            let now = run.totals();
            let change = now.angular_momentum.distance(start.angular_momentum);
            assert!(change < 1e-6 * start.angular_momentum.length());
            let share = now.kinetic_energy / start.kinetic_energy;
            assert!((0.99..1.000_01).contains(&share), "{share} at {} s from {spin:?}", run.time());
        });
    }
}

#[test]
fn case_09_a_slender_jointed_body_spins_without_gaining_energy() {
    let mut body = chain(2, 0.5, &Joint::new(JointKind::Hinge(DVec3::Y)), &limb(0.5, 0.02));
    body.links[0].joints = vec![Joint::new(JointKind::Free)];
    let mut run = Run::moving(&body, &World::vacuum(), &[0.0, 0.0, 0.0, 5.0, 5.0, 5.0, 0.0]);
    let start = run.lane().energy();
    run.watch(10.0, |run| {
        let share = run.lane().energy() / start;
        assert!((0.999..1.000_1).contains(&share), "{share} at {} s", run.time());
    });
}

#[test]
fn case_12_an_overdamped_chain_only_sags() {
    let sag = |damping: f64| {
        let mut joint = Joint::new(JointKind::Ball);
        joint.damping = damping;
        let mut run = Run::new(&chain(5, 0.3, &joint, &limb(0.3, 0.04)), &gravity_only());
        let mut energy = run.lane().energy();
        run.watch(2.0, |run| {
            let now = run.lane().energy();
            assert!(now < energy, "energy rose at {} s with damping {damping}", run.time());
            energy = now;
        });
        -energy
    };
    let sags = [1e2, 1e3, 1e5, 1e7].map(sag);
    assert!(sags.is_sorted_by(|more, less| more > less), "{sags:?}");
    assert!(
        (99.0..101.0).contains(&(sags[2] / sags[3])),
        "creep should go as 1 / damping: {sags:?}"
    );
}

#[test]
fn case_13_strong_motors_give_no_more_energy_than_their_work() {
    for world in [World::vacuum(), World::land()] {
        for seed in 0..6 {
            let mut body = creature(seed, 8, 1e5);
            body.links
                .iter_mut()
                .skip(1)
                .flat_map(|link| &mut link.joints)
                .for_each(|joint| joint.damping = 1.0);
            let mut run = Run::new(&body, &world);
            let start = run.lane().energy();
            for _ in 0..150 {
                run.drive(1.0 / 30.0, 0.8);
                let (gained, work) =
                    (run.lane().energy() - start, run.lane().diagnostics().motor_work);
                assert!(
                    gained <= work,
                    "seed {seed} gained {gained} J from {work} J at {} s",
                    run.time()
                );
            }
        }
    }
}

#[test]
fn case_14_a_whipping_rope_gains_no_energy() {
    let mut body = chain(30, 0.1, &Joint::new(JointKind::Ball), &limb(0.1, 0.02));
    for self_collision in [false, true] {
        body.self_collision = self_collision;
        let mut run = Run::new(&body, &gravity_only());
        let (mut fastest, full_drop) = (0.0_f64, body.mass() * G * 1.5);
        run.watch(10.0, |run| {
            let totals = run.totals();
            let energy = totals.kinetic_energy + totals.potential_energy;
            assert!(energy < 1e-4 * full_drop, "{energy} J at {} s", run.time());
            fastest = fastest.max(totals.kinetic_energy);
        });
        assert!(fastest > 0.85 * full_drop, "the first swing should keep its energy");
    }
}

#[test]
fn a_double_pendulum_keeps_its_energy() {
    let body = chain(2, 0.5, &Joint::new(JointKind::Hinge(DVec3::Y)), &limb(0.5, 0.04));
    let mut run = Run::new(&body, &gravity_only());
    let full_drop = body.mass() * G * 0.5;
    run.watch(10.0, |run| {
        assert!((-0.05..0.01).contains(&(run.lane().energy() / full_drop)), "at {} s", run.time())
    });
}
