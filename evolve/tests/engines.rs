//! Creatures in the benchmark and in other engines.

use sphyl_engines::benchmark::{Benchmark, Engine};
use sphyl_evolve::{Creature, Trial, trial_workload};
use sphyl_physics::glam::DVec3;

#[test]
fn a_replayed_creature_goes_as_far_as_in_its_trial() {
    let creature =
        Creature::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/run-v1").as_ref())
            .unwrap();
    let (phenotype, mut plan) = (creature.grow().unwrap(), creature.settings.trial_plan());
    plan.duration = 2.0;
    let distance = Trial::new(&phenotype, plan.clone()).run().measures.distance;
    let workload = trial_workload(&phenotype, &plan).unwrap().unwrap();
    let results =
        Benchmark::new(vec![Engine::Sphyl], vec![plan.dt], 2.0).run(&[vec![workload]], |_, _| ());
    let replayed = results[0][0][0].displacement.map_or(0.0, DVec3::length);
    assert!(distance > 0.01 && (replayed / distance - 1.0).abs() < 0.01, "{replayed} {distance}");
}

#[cfg(feature = "rapier")]
#[test]
fn a_trial_in_which_rapiers_solver_makes_energy_has_blown_up() {
    use sphyl_evolve::{Config, Execution, Genome, Status, trial_in};

    // Impulse joints throw the second body over while it settles, with its motors off.
    for (genes, status) in [
        ("table", Status::Ok),
        ("-6 6 -1 8 -4 3 -5 0 5 gait=pulse amplitude=8 frequency=1.25 lag=-150", Status::Unstable),
    ] {
        let creature = Creature::new(Genome::Biomorph(genes.parse().unwrap()), Config::biomorph());
        let (phenotype, mut plan) = (creature.grow().unwrap(), creature.settings.trial_plan());
        (plan.dt, plan.duration) = (1.0 / 480.0, 1.0);
        let record = trial_in(Engine::RapierImpulse, &phenotype, &plan, 0.0, &Execution::default());
        assert_eq!(record.unwrap().unwrap().status, status, "{genes}");
    }
}
