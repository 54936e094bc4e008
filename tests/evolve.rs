//! `sphyl evolve`: what it leaves, what it says, and that creatures improve.

use std::process::Stdio;

use sphyl_evolve::{Creature, Operator, RunFolder};

use crate::runs::SMALL_RUN;
use crate::sandbox::{Finished, Sandbox};

#[test]
fn swimmers_and_walkers_improve_and_keep_going() {
    let sandbox = Sandbox::new();
    for task in ["swim", "walk"] {
        let size = "--population 48 --generations 15 --set confirm.finer=2";
        sandbox.run(&format!("evolve --task {task} {size} --out {task}")).succeeds();
        let (best, mean) = (sandbox.column(task, "best"), sandbox.column(task, "mean"));
        assert!(best.is_sorted() && best[14] > best[0] && mean[14] > 2.0 * mean[0], "{mean:?}");

        let long = &sandbox.run(&format!("eval {task} --duration 50 --json")).json_lines()[0];
        let [distance, length] = ["distance", "body_length"].map(|key| long[key].as_f64().unwrap());
        assert!(distance / 50.0 / length.sqrt() >= 0.999 * best[14].max(0.1), "{long}");
    }
}

#[test]
fn a_run_folder_holds_what_the_interface_promises() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&format!("{SMALL_RUN} --task walk")).succeeds();
    assert!(run.stderr.contains("6/6 generations  best") && !run.stderr.contains('\x1b'));
    assert!(run.stdout.contains("sphyl audit runs/walk-001"), "{}", run.stdout);

    let folder = "runs/walk-001";
    let names: Vec<String> = sandbox.files(folder).into_keys().collect();
    let files = ["ancestry.bin", "best.json", "checkpoint.bin", "config.toml", "stats.csv"];
    assert_eq!(names[1..], files);
    let config = sandbox.text("runs/walk-001/config.toml");
    assert!(
        config.contains("\ndt = 0.008333333333333333\n") && config.contains("\nduration = 2.0\n")
    );
    assert_eq!(sandbox.column(folder, "generation"), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    for total in ["evaluations", "steps", "unstable", "rejected_no_driven_effector"] {
        assert!(sandbox.column(folder, total).is_sorted(), "{total}");
    }
    assert_eq!(
        sandbox.json("runs/walk-001/best.json")["fitness"],
        sandbox.column(folder, "best")[5]
    );

    sandbox.small_run("--task walk");
    sandbox.assert_same_files(folder, "runs/walk-002");
}

#[test]
fn every_birth_and_every_step_is_accounted_for() {
    let sandbox = Sandbox::new();
    let arguments = "--preset taylor-massey --population 40 --generations 5 --set trial.duration=1";
    sandbox.run(&format!("evolve {arguments} --set trial.early_stops=false --out all")).succeeds();
    sandbox.run(&format!("evolve {arguments} --out stops")).succeeds();
    let last = |run: &str, name: &str| sandbox.column(run, name)[4];

    let header = sandbox.text("all/stats.csv");
    let columns = header.lines().next().unwrap().split(',');
    let rejected: f64 =
        columns.filter(|c| c.starts_with("rejected_")).map(|c| last("all", c)).sum();
    // The elite of 8 is never born again.
    assert_eq!(last("all", "evaluations") + last("all", "reused") + rejected, 40.0 + 4.0 * 32.0);
    assert!(last("all", "reused") > 0.0);
    assert_eq!(last("all", "steps"), 120.0 * last("all", "evaluations"));
    assert!(last("stops", "stopped_early") > 0.0);
    assert!(last("stops", "steps") < 120.0 * last("stops", "evaluations"));
}

#[test]
fn explosions_score_nothing_and_are_counted() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--task walk --set trial.speed_limit=0.1 --out run");
    assert_eq!(sandbox.column("run", "unstable"), sandbox.column("run", "evaluations"));
    let outcome = &sandbox.run("eval run --json").succeeds().json_lines()[0];
    assert_eq!((&outcome["status"], &outcome["fitness"]), (&"unstable".into(), &0.0.into()));
}

#[test]
fn every_champion_and_its_ancestors_can_be_scored_again() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--set generations=40 --out run");
    let run = RunFolder::open(&sandbox.path("run")).unwrap();
    let (config, ancestry) = (run.config().unwrap(), run.ancestry().unwrap());
    for (generation, best) in (0..).zip(run.stats().unwrap().column("best").unwrap()) {
        assert_eq!(ancestry.champion_at(generation).unwrap().score.fitness, best);
    }
    let champion = ancestry.champions().last().unwrap();
    assert_eq!(Creature::of(champion, &config), run.champion().unwrap());

    let line = ancestry.line_of(champion);
    assert!(line.len() > 2 && line[0].origin.operator == Operator::Random);
    for pair in line.windows(2) {
        let origin = &pair[1].origin;
        assert_eq!(origin.parent.as_ref().unwrap().fitness, pair[0].score.fitness);
        assert_eq!(origin.mate.is_some(), origin.operator != Operator::Copy);
    }
    for ancestor in line {
        sandbox.write("ancestor.json", Creature::of(ancestor, &config).to_json());
        let outcome = &sandbox.run("eval ancestor.json --json").json_lines()[0];
        assert_eq!(outcome["fitness"], ancestor.score.fitness);
    }
}

#[test]
fn a_run_is_replaced_only_by_force_and_other_files_never() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--out run");
    sandbox.write("run/notes.txt", "mine");
    let before = sandbox.files("run");
    sandbox.run("evolve --out run").refuses(&["run", "sphyl resume", "--force"]);
    sandbox.run("evolve --out run --force --population 0").refuses(&["--population"]);
    assert!(before == sandbox.files("run"));

    sandbox.small_run("--out run --force --seed 2");
    sandbox.small_run("--out fresh --seed 2");
    sandbox.write("fresh/notes.txt", "mine");
    sandbox.assert_same_files("run", "fresh");
    sandbox.run("evolve --out run/notes.txt --force").refuses(&["a file is in the way"]);
}

#[test]
fn a_run_finishes_though_nobody_reads_its_output() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let arguments: Vec<&str> = SMALL_RUN.split_whitespace().chain(["--out", "run"]).collect();
    let mut command = sandbox.command(&arguments);
    command.stdout(writer.try_clone().unwrap()).stderr(writer).stdin(Stdio::null());
    Finished::from(command.output().unwrap()).succeeds();
    assert_eq!(sandbox.column("run", "best").len(), 6);
}
