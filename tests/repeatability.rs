//! One seed gives one result.

use crate::sandbox::Sandbox;

#[test]
fn threads_and_lanes_change_no_byte() {
    for arguments in ["--task swim", "--task walk", "--task walk --preset taylor-massey"] {
        let sandbox = Sandbox::new();
        sandbox.small_run(&format!("{arguments} --threads 1 --out one"));
        for how in ["--threads 2", "--threads 7 --lanes narrow"] {
            sandbox.small_run(&format!("{arguments} {how} --out other --force"));
            sandbox.assert_same_files("one", "other");
        }
    }
}

/// FNV-1a.
fn hash(bytes: &[u8]) -> u64 {
    let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

/// The same on every processor and in every build profile. If a change to the physics moves these,
/// raise `PHYSICS_VERSION`; if one to breeding or scoring does, old seeds give other creatures.
#[test]
fn a_seed_gives_the_run_that_it_always_gave() {
    let sandbox = Sandbox::new();
    let hashes = ["swim", "walk"].map(|task| {
        sandbox.small_run(&format!("--task {task} --out {task}"));
        let champion = sandbox.text(&format!("{task}/best.json"));
        let (_, genes) = champion.rsplit_once("\"graph\"").unwrap();
        let history = sandbox.text(&format!("{task}/stats.csv")) + genes;
        format!("{task} {:016x}", hash(history.as_bytes()))
    });
    assert_eq!(hashes, ["swim 11d6fef6f9f38187", "walk e7b548f119ed37b6"]);
}

#[test]
fn a_runs_config_repeats_it_and_another_seed_does_not() {
    let sandbox = Sandbox::new();
    sandbox
        .small_run("--preset taylor-massey --task walk --seed 7 --set physics.dt=1/90 --out run");
    sandbox.run("evolve --config run/config.toml --out again").succeeds();
    sandbox.assert_same_files("run", "again");
    sandbox.run("evolve --config run/config.toml --seed 8 --out other").succeeds();
    assert_ne!(sandbox.column("run", "mean"), sandbox.column("other", "mean"));
}

#[test]
fn eval_gives_the_recorded_fitness_alone_or_in_company() {
    let sandbox = Sandbox::new();
    let runs = [
        ("swim", "--task swim"),
        ("walk", "--task walk"),
        ("paper", "--task walk --preset taylor-massey"),
        ("double", "--task walk --set physics.precision=f64 --set generations=2"),
        ("boxes", "--task walk --set genome.shape=box --set physics.dt=0.007"),
    ];
    for (name, arguments) in runs {
        sandbox.small_run(&format!("{arguments} --out {name}"));
    }
    let together = sandbox.run("eval swim walk paper double boxes --json").succeeds().json_lines();
    for ((name, _), outcome) in runs.iter().zip(together) {
        let recorded = &sandbox.json(&format!("{name}/best.json"))["fitness"];
        assert!(recorded.as_f64().unwrap() > 0.0);
        assert_eq!(&outcome["fitness"], recorded, "{name}");
        assert_eq!(
            sandbox.run(&format!("eval {name} --json --lanes narrow")).json_lines(),
            [outcome]
        );
    }
}
