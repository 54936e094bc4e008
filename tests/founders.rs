//! Runs that start from earlier creatures.

use std::fs;

use sphyl_evolve::{Config, Creature, Operator, RunFolder};

use crate::runs::SMALL_RUN;
use crate::sandbox::Sandbox;

#[test]
fn a_run_from_another_repeats_and_resumes_after_that_is_deleted() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--set genome.shape=box --out sea");
    let (swimmers, ancestors) =
        RunFolder::open(&sandbox.path("sea")).unwrap().population().unwrap();
    sandbox.small_run("--from sea --task walk --out whole");
    sandbox.small_run("--from sea --task walk --set generations=1 --out part");
    fs::remove_dir_all(sandbox.path("sea")).unwrap();

    let (walkers, first) = RunFolder::open(&sandbox.path("part")).unwrap().population().unwrap();
    assert_eq!(walkers.genome, swimmers.genome);
    assert!(first.iter().all(|one| one.origin.operator == Operator::Founder));
    for ancestor in ancestors.iter().filter(|one| one.score.parts > 0) {
        assert!(first.iter().any(|one| one.genome == ancestor.genome));
    }

    sandbox.run("resume part --generations 6").succeeds();
    sandbox.assert_same_files("whole", "part");
    sandbox.run("evolve --config whole/config.toml --out again").succeeds();
    sandbox.assert_same_files("whole", "again");
    // As if it had died before its first checkpoint.
    for name in ["best.json", "stats.csv", "ancestry.bin", "checkpoint.bin"] {
        fs::remove_file(sandbox.path("again").join(name)).unwrap();
    }
    sandbox.run("resume again").succeeds();
    sandbox.assert_same_files("whole", "again");

    sandbox.small_run("--out again --force");
    assert!(!sandbox.files("again").keys().any(|name| name.starts_with("founders")));
}

#[test]
fn one_founder_is_there_once_as_it_is_among_its_mutants() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/eel.json", sandbox.run("zoo eel").succeeds().stdout);
    sandbox.write("sub/a.toml", "founders = 'eel.json'");
    sandbox.small_run("--from eel --set generations=1 --out named");
    sandbox.small_run("--config sub/a.toml --set generations=1 --out filed");
    sandbox.assert_same_files("named", "filed");

    let eel = Creature::open(&sandbox.path("sub/eel.json")).unwrap();
    let (_, first) = RunFolder::open(&sandbox.path("named")).unwrap().population().unwrap();
    assert_eq!(first.iter().filter(|one| *one.genome == eel.genome).count(), 1);

    let printed = sandbox.run(&format!("{SMALL_RUN} --from sub/eel.json --print-config")).stdout;
    sandbox.write("elsewhere/b.toml", printed);
    sandbox.run("evolve --config elsewhere/b.toml --generations 1 --out printed").succeeds();
    sandbox.assert_same_files("named", "printed");
}

#[test]
fn founders_bring_the_preset_of_their_encoding() {
    let sandbox = Sandbox::new();
    let size = "--population 6 --generations 1 --set trial.duration=0.2";
    sandbox.run("swarm school --steps 1 -o swarm.json").succeeds();
    let trusses = "--preset golem --set search.method=tournament";
    sandbox.run(&format!("evolve {trusses} {size} --out trusses")).succeeds();
    let sources = [
        ("swarm.json", Config::swarm()),
        ("trusses", Config::golem()),
        ("walker", Config::biomorph()),
    ];
    for (source, preset) in sources {
        sandbox.run(&format!("evolve --from {source} {size} --out run --force")).succeeds();
        let (config, _) = RunFolder::open(&sandbox.path("run")).unwrap().population().unwrap();
        assert_eq!((config.task, config.fitness), (preset.task, preset.fitness), "{source}");
        assert_eq!((config.physics, config.search), (preset.physics, preset.search), "{source}");
    }
}

#[test]
fn a_study_keeps_its_founders() {
    let sandbox = Sandbox::new();
    sandbox.write("first.json", sandbox.run("zoo eel").succeeds().stdout);
    let size = "--from first.json --population 4 --generations 1 --set trial.duration=0.5";
    sandbox.run(&format!("sweep {size} --seeds 1 --out study")).succeeds();
    let made = sandbox.text("study/runs/all/seed-1/best.json");

    sandbox.write("first.json", sandbox.run("zoo bounder").succeeds().stdout);
    sandbox.run(&format!("sweep {size} --seeds 2 --out study")).refuses(&["`founders`"]);
    fs::remove_dir_all(sandbox.path("study/runs")).unwrap();
    sandbox.run("sweep --out study").succeeds();
    assert_eq!(sandbox.text("study/runs/all/seed-1/best.json"), made);
}

#[test]
fn founders_that_do_not_fit_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--set genome.max_parts=7 --set generations=1 --out small");
    let cases = [
        ("eal", "`eel`"),
        (".", "not a run folder"),
        ("eel --preset biomorph", "is of the graph encoding, but the run's is biomorph"),
        ("eel walker", "walker: is of the biomorph encoding"),
        ("eel small", "small: has `genome.max_parts` = 7"),
        ("eel --set genome.max_parts=5", "too many parts"),
        ("eel eel eel --population 2", "raise `population`"),
    ];
    for (arguments, cause) in cases {
        sandbox.run(&format!("evolve --from {arguments}")).refuses(&[cause]);
    }
    sandbox.run("evolve --set founders=3").refuses(&["`founders` must be a list"]);
    assert!(!sandbox.path("runs").exists());
    sandbox.run("evolve --from eel small --set genome.max_parts=12 --print-config").succeeds();
}

#[test]
fn the_hint_after_a_spent_budget_keeps_the_runs_settings() {
    let sandbox = Sandbox::new();
    let flags = "--task walk --population 8 --set evaluations=8 --set trial.duration=0.5";
    let summary = sandbox.run(&format!("evolve {flags} --set world.gravity=1.62 --out a")).stdout;
    let hint = summary.lines().find(|line| line.ends_with("# evolve it further")).unwrap();
    let command = hint.split('#').next().unwrap().trim().strip_prefix("sphyl ").unwrap();
    sandbox.run(&format!("{command} --out b")).exits(0, &["to walk, from "]);
    assert!(sandbox.text("b/config.toml").contains("gravity = 1.62"));
}
