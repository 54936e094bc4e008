//! What a release stored opens in every later one. The fixtures are never made again.
//!
//! `.ci/run later_release` also runs these against a build with a new gene and a new physics version.

use std::fs;

use serde_json::{Value, json};

use crate::forgery::Checkpoint;
use crate::sandbox::{Sandbox, repository_file};
use crate::served::Served;

/// Each stored run, copied to the folder `run`.
fn stored_runs() -> impl Iterator<Item = (String, Sandbox)> {
    let sets = ["tests/fixtures/runs-v1", "tests/fixtures/runs-v2"].map(repository_file);
    let entries = sets.iter().flat_map(|set| fs::read_dir(set).unwrap());
    let mut folders: Vec<_> = entries.map(|it| it.unwrap().path().display().to_string()).collect();
    folders.push(repository_file("evolve/tests/fixtures/run-v1"));
    assert_eq!(folders.len(), 9);
    folders.into_iter().map(|folder| {
        let sandbox = Sandbox::new();
        sandbox.copy(&folder, "run");
        (folder, sandbox)
    })
}

impl Sandbox {
    /// That of the binary under test.
    fn physics_version(&self) -> Value {
        self.run("random").succeeds().json_lines()[0]["physics_version"].clone()
    }

    /// Asserts that a creature's file says what `eval` says, with no warning.
    #[track_caller]
    fn assert_scores_as_recorded(&self, file: &str) {
        let eval = self.run(&format!("eval {file} --json")).succeeds();
        assert!(!eval.stderr.contains("warning"), "{}", eval.stderr);
        assert_eq!(eval.json_lines()[0]["fitness"], self.json(file)["fitness"]);
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint::split(&self.bytes("run/checkpoint.bin"))
    }
}

#[test]
fn stored_runs_report_evaluate_and_breed_and_are_left_untouched() {
    for (name, sandbox) in stored_runs() {
        let (stored, champion) = (sandbox.files("run"), sandbox.json("run/best.json"));
        if champion["physics_version"] == sandbox.physics_version() {
            sandbox.assert_scores_as_recorded("run/best.json");
        } else {
            let version = format!("physics version {}", champion["physics_version"]);
            sandbox.run("eval run").exits(0, &[&version, "its score may differ"]);
        }
        let report = sandbox.run("report run -o report.html").succeeds().stderr;
        let mut warnings = report.lines().filter(|line| line.contains("warning"));
        assert!(warnings.all(|line| line.contains("physics version")), "{name}: {report}");
        assert_eq!(sandbox.run("mutate run@0 -n 2").succeeds().json_lines().len(), 2);
        let from = "--from run --generations 1 --out from";
        sandbox.run(&format!("evolve --config run/config.toml {from}")).succeeds();

        let kind = match champion["settings"]["genome"]["encoding"].as_str().unwrap() {
            "swarm" => "swarms",
            "biomorph" => "biomorphs",
            _ => "creatures",
        };
        // That run has not yet found a truss that grows.
        if !name.ends_with("golem") {
            drop(Served::start(&sandbox, &format!("breed {kind} --from run --out bred")));
            assert!(sandbox.text("bred/breeding.jsonl").contains(r#""role":"founder""#), "{name}");
        }
        assert!(stored == sandbox.files("run"), "{name}");
    }
}

#[test]
fn stored_runs_go_on_in_every_search_and_encoding() {
    for (name, sandbox) in stored_runs() {
        let first_child =
            || sandbox.run("mutate run@0").succeeds().json_lines()[0]["genome"].clone();
        let (stats, first) = (sandbox.bytes("run/stats.csv"), first_child());
        let trial_settings = |run| {
            sandbox.run(&format!("mutate {run}")).json_lines()[0]["settings"]["trial"].clone()
        };
        let settings = trial_settings("run");
        sandbox.run("evolve --config run/config.toml --generations 1 --out again").succeeds();
        assert_eq!(trial_settings("again"), settings, "{name}");
        let generations = sandbox.column("run", "generation").len();
        let is_other =
            sandbox.json("run/best.json")["physics_version"] != sandbox.physics_version();
        let resumed =
            sandbox.run(&format!("resume run --generations {}", generations + 2)).succeeds();
        assert_eq!(resumed.stderr.contains("scored again"), is_other, "{name}");

        assert!(sandbox.bytes("run/stats.csv").starts_with(&stats), "{name}");
        assert_eq!(sandbox.column("run", "generation").len(), generations + 2, "{name}");
        sandbox.assert_scores_as_recorded("run/best.json");
        assert_eq!(first_child(), first, "{name}");
        assert_eq!(trial_settings("run"), settings, "{name}");
        let warned = sandbox.run("eval run@0").succeeds().stderr.contains("physics version");
        assert_eq!(warned, is_other, "{name}");
        assert_eq!([sandbox.checkpoint().header[8], sandbox.bytes("run/ancestry.bin")[8]], [2, 2]);
        let report = sandbox.run("report run -o report.html").succeeds();
        assert!(!report.stderr.contains("warning"), "{name}: {}", report.stderr);
    }
}

#[test]
fn a_stored_menagerie_shows_its_kinds_and_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository_file("tests/fixtures/menagerie-v2"), "run");
    let kinds = sandbox.text("run/gallery.csv").lines().count() - 1;
    sandbox.run("report run -o report.html").succeeds();
    assert_eq!(sandbox.text("report.html").matches(r#"",{"generation":"#).count(), kinds);
    sandbox.run("resume run --generations 3").succeeds();
    let files = sandbox.files("run/gallery");
    assert!(kinds > 2 && files.len() >= kinds, "{kinds}: {:?}", files.keys());
    files.keys().for_each(|file| sandbox.assert_scores_as_recorded(&format!("run/gallery/{file}")));
}

#[test]
fn a_stored_training_exports_the_same_policy_and_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository_file("tests/fixtures/training-v2"), "run");
    if sandbox.json("run/best.json")["physics_version"] == sandbox.physics_version() {
        sandbox.assert_scores_as_recorded("run/best.json");
    }
    sandbox.run("export run -o policy.json").succeeds();
    assert_eq!(sandbox.text("policy.json").matches(r#""version""#).count(), 1);
    let (policy, stored) = (sandbox.json("policy.json"), "tests/fixtures/policy-v1.json");
    for (key, value) in sandbox.json(&repository_file(stored)).as_object().unwrap() {
        assert_eq!(&policy[key], value, "{key}");
    }
    sandbox.run("resume run --generations 3").succeeds();
    assert_eq!(sandbox.column("run", "generation"), [0.0, 1.0, 2.0]);
    sandbox.assert_scores_as_recorded("run/best.json");
}

#[test]
fn a_stored_pond_is_shown_and_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository_file("tests/fixtures/pond-v2"), "pond");
    let stored = sandbox.files("pond");
    sandbox.run("report pond -o report.html").succeeds();
    sandbox.run("render pond --size 64x48 -o pond.png").succeeds();
    sandbox.tiny_run("--from pond");
    assert!(stored == sandbox.files("pond"));

    let is_other = sandbox.json("pond/best.json")["physics_version"] != sandbox.physics_version();
    let resumed = sandbox.run("resume pond --duration 10").succeeds();
    assert_eq!(resumed.stderr.contains("goes on under"), is_other);
    assert!(sandbox.bytes("pond/stats.csv").starts_with(&stored["stats.csv"]));
    assert_eq!(sandbox.column("pond", "time"), [0.0, 5.0, 10.0]);
    assert!(sandbox.column("pond", "population")[2] > 0.0);
    sandbox.assert_scores_as_recorded("pond/best.json");
}

/// As if a far more generous physics had given every score.
fn inflate(value: &mut Value) {
    if let Some(score) = value.get_mut("score") {
        score["fitness"] = json!(1000.0 + score["fitness"].as_f64().unwrap());
        score["physics_version"] = json!(0);
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(inflate),
        Value::Object(fields) => fields.values_mut().for_each(inflate),
        _ => {}
    }
}

#[test]
fn no_score_of_another_physics_outlives_a_generation() {
    for (name, sandbox) in stored_runs() {
        let generations = sandbox.column("run", "generation").len() + 1;
        sandbox.run(&format!("resume run --generations {generations}")).succeeds();
        let mut checkpoint = sandbox.checkpoint();
        checkpoint.header[12] = 0;
        checkpoint.edit_state(inflate);
        sandbox.write("run/checkpoint.bin", checkpoint.join());

        sandbox.run("resume run").exits(0, &["physics version 0", "its scores may differ"]);
        assert_eq!(sandbox.json("run/best.json")["physics_version"], 0, "{name}");
        let resume =
            |more: usize| sandbox.run(&format!("resume run --generations {}", generations + more));
        resume(1).exits(0, &["warning", "physics version 0", "scored again"]);
        sandbox.assert_scores_as_recorded("run/best.json");
        let best = sandbox.json("run/best.json")["fitness"].as_f64().unwrap();
        assert_eq!(sandbox.column("run", "best")[generations], best, "{name}");
        assert!(best < 1000.0 && sandbox.column("run", "mean")[generations] <= best, "{name}");
        assert!(!resume(2).succeeds().stderr.contains("physics version"), "{name}");
        let report = sandbox.run("report run -o report.html").succeeds();
        assert!(!report.stderr.contains("warning"), "{name}: {}", report.stderr);
    }
}

#[cfg(unix)]
#[test]
fn a_conversion_survives_kill_9_at_any_instant() {
    let sandbox = Sandbox::new();
    let stored = repository_file("tests/fixtures/runs-v1/map-elites-biomorph");
    sandbox.copy(&stored, "unbroken");
    sandbox.run("resume unbroken --generations 4").succeeds();
    for round in 0..12 {
        let run = format!("run-{round}");
        sandbox.copy(&stored, &run);
        let running =
            crate::survival::Running::start(&sandbox, &format!("resume {run} --generations 4"));
        crate::survival::wait_until(|| sandbox.path(&run).join(".lock").exists());
        std::thread::sleep(std::time::Duration::from_micros(200 * round * round));
        drop(running);
        assert_eq!(sandbox.run(&format!("mutate {run}@0")).succeeds().json_lines().len(), 1);
        sandbox.run(&format!("resume {run} --generations 4")).succeeds();
        sandbox.assert_same_files(&run, "unbroken");
    }
}

#[test]
fn a_stored_study_of_another_physics_warns_and_scores_its_champions_again() {
    let sandbox = Sandbox::new();
    sandbox.copy(&repository_file("tests/fixtures/study-v1"), "s");
    let walker = "s/runs/task=walk/seed-1";
    let true_fitness =
        sandbox.run(&format!("eval {walker} --json")).succeeds().json_lines()[0]["fitness"].clone();
    let edit = |file: &str, change: &dyn Fn(&mut Value)| {
        let mut value = sandbox.json(file);
        change(&mut value);
        value["physics_version"] = json!(0);
        sandbox.write(file, value.to_string());
    };
    edit("s/study.json", &|_| {});
    edit(&format!("{walker}/best.json"), &|champion| {
        (champion["fitness"], champion["bars"]["distance"]) = (json!(1000.0), json!(1000.0));
    });
    let checksum =
        u32::from_le_bytes(crate::forgery::crc32(&sandbox.bytes(&format!("{walker}/best.json"))));
    edit(&format!("{walker}/result.json"), &|result| {
        result["seal"][1] = json!(checksum);
        result["audit"] = json!({"fitness": 1000.0, "verdict": "sound"});
    });
    sandbox.run("status s").succeeds();

    let stored = sandbox.files("s");
    for command in ["status s", "compare s", "report s -o report.html"] {
        sandbox.run(command).exits(0, &["of 2 runs the champion was scored by physics version"]);
    }
    sandbox.run("sweep --out s --dry-run").succeeds();
    assert!(stored == sandbox.files("s"));

    // The old runs are scored again even by a sweep that asks only for others.
    sandbox.run("sweep --out s --seeds 2").exits(0, &["physics version 0", "scored again"]);
    let result = sandbox.json(&format!("{walker}/result.json"));
    assert_eq!(result["columns"][0], json!(["best", true_fitness]));
    assert!(
        result["audit"]["fitness"].as_f64() <= true_fitness.as_f64() && result["audit"].is_object()
    );
    for command in ["compare s", "sweep --out s"] {
        assert!(!sandbox.run(command).succeeds().stderr.contains("warning"), "{command}");
    }
    assert_eq!(sandbox.json(&format!("{walker}/best.json"))["fitness"], 1000.0);
}

#[test]
fn a_run_keeps_the_columns_that_it_began_with() {
    let sandbox = Sandbox::new();
    sandbox.tiny_run("--preset biomorph");
    let mut checkpoint = sandbox.checkpoint();
    let stats = sandbox.text("run/stats.csv");
    let shorter = stats.lines().map(|line| format!("{}\n", line.rsplit_once(',').unwrap().0));
    checkpoint.logs[0] = shorter.collect::<String>().into();
    sandbox.write("run/checkpoint.bin", checkpoint.join());
    sandbox.run("resume run --generations 3").succeeds();
    let widths = |text: &str| Vec::from_iter(text.lines().map(|line| line.split(',').count()));
    assert_eq!(widths(&sandbox.text("run/stats.csv")), [widths(&stats)[0] - 1; 4]);
}
