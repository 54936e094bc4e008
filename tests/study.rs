//! `sweep`, `status`, `compare` and a study's report.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::{Finished, Sandbox, repository_file};

pub(crate) const TINY: &str =
    "--population 6 --generations 2 --set trial.duration=0.5 --set confirm.enabled=false";

/// Every file under a folder, with its contents.
pub(crate) fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, path) = (PathBuf::from(entry.file_name()), entry.path());
        if path.is_dir() {
            files.extend(tree(&path).into_iter().map(|(rest, bytes)| (name.join(rest), bytes)));
        } else {
            files.insert(name, fs::read(path).unwrap());
        }
    }
    files
}

impl Sandbox {
    pub(crate) fn sweep(&self, arguments: &str) -> Finished {
        self.run(&format!("sweep {TINY} {arguments}"))
    }

    fn sweep_with(&self, arguments: &[&str]) -> Finished {
        self.run_args(&[&["sweep"], &TINY.split(' ').collect::<Vec<_>>()[..], arguments].concat())
    }

    /// How many runs are done, running, failed and left.
    pub(crate) fn status(&self, study: &str) -> [u64; 4] {
        let status = self.run(&format!("status {study} --json")).succeeds().json_lines().remove(0);
        ["done", "running", "failed", "left"].map(|state| status[state].as_u64().unwrap())
    }

    fn runs_column(&self, study: &str, name: &str) -> Vec<String> {
        let table = self.text(&format!("{study}/runs.csv"));
        let place = table.lines().next().unwrap().split(',').position(|it| it == name).unwrap();
        table.lines().skip(1).map(|row| row.split(',').nth(place).unwrap().into()).collect()
    }

    #[track_caller]
    pub(crate) fn assert_same_study(&self, a: &str, b: &str) {
        let (a, b) = (tree(&self.path(a)), tree(&self.path(b)));
        assert_eq!(a.keys().collect::<Vec<_>>(), b.keys().collect::<Vec<_>>());
        a.iter().for_each(|(name, bytes)| assert!(b[name] == *bytes, "{name:?} differs"));
    }
}

#[test]
fn a_studys_runs_are_those_that_evolve_makes() {
    let sandbox = Sandbox::new();
    sandbox.sweep("--vary task=swim,walk --seeds 3..4 --out study --threads 3").succeeds();
    sandbox.run(&format!("evolve {TINY} --task walk --seed 4 --out alone")).succeeds();
    fs::remove_file(sandbox.path("study/runs/task=walk/seed-4/result.json")).unwrap();
    sandbox.assert_same_files("alone", "study/runs/task=walk/seed-4");
    assert_eq!(sandbox.runs_column("study", "task"), ["swim", "swim", "walk", "walk"]);
    assert_eq!(sandbox.runs_column("study", "seed"), ["3", "4", "3", "4"]);
    let champion = sandbox.run("eval alone --json").succeeds().json_lines().remove(0);
    for (column, field) in [("best", "fitness"), ("body_length", "body_length")] {
        assert_eq!(sandbox.runs_column("study", column)[3].parse().ok(), champion[field].as_f64());
    }
}

#[test]
fn a_study_grown_in_steps_is_the_study_made_at_once() {
    let sandbox = Sandbox::new();
    sandbox.sweep("--vary physics.dt=1/50 --seeds 1 --out steps").succeeds();
    sandbox.sweep("--vary physics.dt=0.02,0.01 --out steps").exits(0, &["1 already done"]);
    sandbox.run("sweep --seeds 1..2 --out steps").exits(0, &["2 already done"]);
    sandbox.sweep("--vary physics.dt=1/50,0.01 --seeds 1,2 --out once --threads 1").succeeds();
    sandbox.assert_same_study("steps", "once");
}

#[test]
fn a_changed_or_absurd_design_is_refused_and_changes_nothing() {
    let sandbox = Sandbox::new();
    let design = "--vary task=swim --condition a:search.elite=0.5 --seeds 1 --out study";
    sandbox.sweep(design).succeeds();
    let before = tree(&sandbox.path("study"));
    sandbox.sweep(&format!("{design} --set trial.settle=1")).refuses(&["`trial.settle` is 1"]);
    sandbox.sweep(&design.replace("swim", "walk --set search.graft=0")).refuses(&["search.graft"]);
    sandbox.sweep(&design.replace("0.5", "0.4")).refuses(&["`search.elite` is 0.4"]);
    sandbox.sweep("--vary task=walk --out study").refuses(&["varies task, condition"]);
    assert!(tree(&sandbox.path("study")) == before);

    for (arguments, cause) in [
        ("--vary task=swim", "--seeds"),
        ("--seeds 3..1", "backwards"),
        ("--seeds 1..999999999999", "100000 runs"),
        ("--seeds 1 --vary task", "KEY=A,B"),
        ("--seeds 1 --vary task=swim,,walk", "empty"),
        ("--seeds 1 --vary task=swim,wlak", "did you mean `walk`"),
        ("--seeds 1 --vary search.elite=0.5,0.50", "given twice"),
        ("--seeds 1 --vary search.elite=[0.5", "never closed"),
        ("--seeds 1 --vary seed=1,2", "--seeds"),
        ("--seeds 1 --vary task=swim --condition a:task=walk", "varied twice"),
        ("--seeds 1 --condition NA:", "missing value"),
        ("--seeds 1 --slurm -- --array=1-2", "--tasks"),
        ("--seeds 1 -- --time=1", "need --slurm"),
    ] {
        sandbox.sweep(&format!("--out new {arguments}")).refuses(&[cause]);
    }
    assert!(!sandbox.path("new").exists());
    sandbox.sweep("--seeds 1 --out study/runs/task=swim+condition=a/seed-1").refuses(&["not a"]);
    sandbox.run("status study/runs").refuses(&["is not a study"]);
}

#[test]
fn one_failed_run_stops_no_other_and_is_tried_again() {
    let sandbox = Sandbox::new();
    sandbox.sweep("--seeds 1 --out study").succeeds();
    sandbox.write("study/runs/all/seed-2", "in the way");
    sandbox.run("sweep --seeds 1..3 --out study").exits(1, &["seed 2", "1 of 3 runs failed"]);
    assert_eq!(sandbox.status("study"), [2, 0, 1, 0]);
    assert!(sandbox.run("status study").stdout.contains("a file is in the way"));
    sandbox.run("compare study").exits(0, &["1 of 3 runs are left out"]);
    fs::remove_file(sandbox.path("study/runs/all/seed-2")).unwrap();
    sandbox.run("sweep --out study").succeeds();
    assert_eq!(sandbox.status("study"), [3, 0, 0, 0]);

    sandbox.run("resume study/runs/all/seed-1 --generations 3").succeeds();
    sandbox.run("sweep --out study").exits(1, &["`generations` is 3"]);
    assert_eq!(sandbox.runs_column("study", "seed"), ["2", "3"]);
}

#[test]
fn conditions_are_compared_within_the_other_keys() {
    let sandbox = Sandbox::new();
    sandbox.sweep("--vary task=swim,walk --vary population=4,8,16 --seeds 1..3 --out s").succeeds();
    let compare = |flags: &str| sandbox.run(&format!("compare s --json {flags}")).json_lines();
    let pairs = compare("--by population --column evaluations");
    assert_eq!(pairs.len(), 6);
    // Three runs all below three others: 2 of the 20 splits are as extreme.
    let expected =
        json!({"a": "4", "b": "16", "u": 0.0, "effect": 0.0, "within": {"task": "walk"}});
    expected.as_object().unwrap().iter().for_each(|(key, it)| assert_eq!(&pairs[4][key], it));
    assert_eq!(compare("--against 8").len(), 4);
    assert_eq!(compare("--against 16/2"), compare("--against 8"));
    sandbox.run("compare s --against 18").refuses(&["cannot be `18`; the choices are: "]);
    assert_eq!(compare("--by task --pool")[0]["n_a"], 9);
    assert_eq!(compare("--by task"), compare("--by task --threads 1"));
    sandbox.run("compare s --by tsak").refuses(&["--by", "did you mean `task`"]);
    sandbox.run("compare s --column distanse").refuses(&["did you mean `distance`"]);
}

#[test]
fn audits_are_kept_and_never_raise_a_score() {
    let sandbox = Sandbox::new();
    let design = "--vary preset=default,taylor-massey --seeds 1";
    sandbox.sweep(&format!("{design} --out late")).succeeds();
    sandbox.run("compare late --audited").exits(0, &["Auditing 2"]);
    assert_eq!(sandbox.run("compare late --audited").succeeds().stderr, "");
    sandbox.sweep(&format!("{design} --out early --audit")).succeeds();
    sandbox.assert_same_study("late", "early");
    for (audited, best) in
        sandbox.runs_column("late", "audited").iter().zip(sandbox.runs_column("late", "best"))
    {
        assert!(audited.parse::<f64>().unwrap() <= best.parse().unwrap());
    }
}

#[test]
fn users_text_stays_text() {
    let sandbox = Sandbox::new();
    let formulas = "fitness.formula=max(distance, mass),-1 + distance";
    let (name, same_but_case) = ("=../</svg><b>\"x\",é:", "=../</SVG><b>\"x\",é:");
    let design = ["--vary", formulas, "--condition", name, "--condition", same_but_case];
    let sweep = sandbox.sweep_with(&[&design[..], &["--seeds", "1", "--out", "s"]].concat());
    sweep.exits(0, &["the same settings"]);
    let table = sandbox.text("s/runs.csv");
    assert!(
        table.contains("\n\"max(distance, mass)\",\"'=../</svg><b>\"\"x\"\",é\",1,"),
        "{table}"
    );
    assert!(table.contains("\n'-1 + distance,"));
    let names = fs::read_dir(sandbox.path("s/runs")).unwrap().map(|it| it.unwrap().file_name());
    assert_eq!(
        names.filter(|name| name.is_ascii() && *name == name.to_ascii_lowercase()).count(),
        4
    );

    sandbox.run("report s -o out/paper.html").exits(0, &["4 SVG files"]);
    let figure = sandbox.text("out/paper-curves-2.svg");
    assert!(figure.contains("&lt;/svg&gt;&lt;b&gt;") && figure.contains("evaluations"));
    assert!(!sandbox.text("out/paper.html").contains("</svg><b>"));
}

#[test]
fn a_study_keeps_its_own_copy_of_its_founders() {
    let sandbox = Sandbox::new();
    sandbox.write("eel.json", fs::read(repository_file("zoo/eel.json")).unwrap());
    sandbox.sweep("--from eel.json --seeds 1..2 --out whole").succeeds();
    sandbox.sweep("--from eel.json --seeds 1 --out later").succeeds();
    fs::remove_file(sandbox.path("eel.json")).unwrap();
    sandbox.run("sweep --seeds 2 --out later").succeeds();
    sandbox.assert_same_study("whole", "later");
}

#[test]
fn a_dry_run_forecasts_and_makes_nothing() {
    let sandbox = Sandbox::new();
    let forecast = sandbox.sweep("--vary task=swim,walk --seeds 1..5 --out s --dry-run").succeeds();
    for phrase in ["10 runs in 2 conditions: 0 done, 10 to do", "CPU time", " kB"] {
        assert!(forecast.stdout.contains(phrase), "{}", forecast.stdout);
    }
    assert!(!sandbox.path("s").exists());
}

#[test]
fn a_forecast_counts_a_runs_archive() {
    let sandbox = Sandbox::new();
    let design = "--set search.method=map-elites --seeds 1 --out s";
    let forecast = sandbox.sweep(&format!("{design} --audit --dry-run")).succeeds().stdout;
    let size = forecast.rsplit("about ").next().unwrap().strip_suffix(" kB\n").unwrap();
    let foreseen = 1e3 * size.parse::<f64>().unwrap();
    sandbox.sweep(design).succeeds();
    let taken = tree(&sandbox.path("s/runs")).values().map(Vec::len).sum::<usize>() as f64;
    assert!((taken..2.0 * taken).contains(&foreseen), "{foreseen} bytes for {taken}");
}

#[test]
fn a_study_of_format_version_1_opens() {
    let sandbox = Sandbox::new();
    for (name, bytes) in tree(Path::new(&repository_file("tests/fixtures/study-v1"))) {
        sandbox.write(&format!("s/{}", name.display()), bytes);
    }
    assert_eq!(sandbox.status("s"), [2, 0, 0, 2]);
    let pair = sandbox.run("compare s --json").succeeds().json_lines().remove(0);
    assert_eq!([&pair["a"], &pair["b"]], ["swim", "walk"]);
    let champion: Value =
        serde_json::from_slice(&sandbox.bytes("s/runs/task=walk/seed-1/best.json")).unwrap();
    assert_eq!(pair["median_b"], champion["fitness"]);

    let manifest = sandbox.text("s/study.json");
    sandbox.write("s/study.json", manifest.replacen("\"version\": 1", "\"version\": 2", 1));
    sandbox.run("status s").refuses(&["study.json", "format version 2"]);
    sandbox
        .write("s/study.json", manifest.replace("\"folder\": \"task=swim\"", "\"folder\": \"..\""));
    sandbox.run("sweep --out s").refuses(&["conditions[0]", "plain name"]);
}

#[test]
fn a_comparison_leads_with_who_won_or_that_none_did() {
    let sandbox = Sandbox::new();
    let design = "--vary population=2,60 --set generations=1 --out s";
    sandbox.sweep(&format!("{design} --seeds 1..3")).succeeds();
    let lead = |flags: &str| {
        let output = sandbox.run(&format!("compare s {flags}")).succeeds().stdout;
        output.split("\n\n").next().unwrap().to_owned()
    };
    // Three runs all above three others: 2 of the 20 splits are as extreme.
    assert_eq!(
        lead(""),
        "No difference in best fitness between the values of population is significant (p = 0.100).\n\
         With so few runs, none could be: add seeds."
    );
    sandbox.sweep(&format!("{design} --seeds 1..5")).succeeds();
    let pair = sandbox.run("compare s --json").json_lines().remove(0);
    assert_eq!(pair["u"], 0.0);
    // Five above five: 2 of 252.
    let sentence = lead("");
    assert!(sentence.starts_with("population = 60 beats 2, with a median best fitness of"));
    assert!(sentence.ends_with("(p = 0.00794)."), "{sentence}");
    assert!(lead("--column evaluations").starts_with("population = 60 is above 2, with a median"));

    sandbox.run("report s -o s.html").succeeds();
    assert!(sandbox.text("s.html").contains(&sentence));
    for figure in ["s-curves-1.svg", "s-runs-1.svg"] {
        assert!(sandbox.text(figure).contains("population = 60 (n = 5)"), "{figure}");
    }
}

#[test]
fn competitors_are_compared_by_bouts_that_eval_can_repeat() {
    let sandbox = Sandbox::new();
    let design = "--task compete --vary compete.start=0.5,1 --seeds 1..2 --out s";
    sandbox.sweep(design).succeeds();
    let runs = ["0.5/seed-1", "0.5/seed-2", "1/seed-1", "1/seed-2"];
    let runs = runs.map(|run| format!("s/runs/compete.start={run}"));
    // A row for each host, and in it each guest's score in the host's arena.
    let scores = [0, 1, 2, 3].map(|host| {
        let (guests, start) = (runs.join(" "), [0.5, 1.0][host / 2]);
        let command =
            format!("eval {guests} --against {} --set compete.start={start} --json", runs[host]);
        let bouts = sandbox.run(&command).succeeds().json_lines();
        bouts.iter().map(|bout| bout["fitness"].as_f64().unwrap()).collect::<Vec<_>>()
    });
    let mean = |guest: usize| scores.iter().map(|row| row[guest]).sum::<f64>() / 4.0;
    let meetings = [[0, 2], [0, 3], [1, 2], [1, 3]];
    let won = |score: f64| f64::midpoint(f64::from(score > 1.0), f64::from(score >= 1.0));
    let wins = meetings.map(|[a, b]| won(scores[b][a]) + 1.0 - won(scores[a][b]));

    let compared = sandbox.run("compare s --json").succeeds();
    let pair = compared.json_lines().remove(0);
    assert_eq!((compared.stderr.as_str(), &pair["column"]), ("", &json!("head_to_head")));
    for (key, guests) in [("median_a", [0, 1]), ("median_b", [2, 3])] {
        let median = guests.map(mean).iter().sum::<f64>() / 2.0;
        assert!((pair[key].as_f64().unwrap() - median).abs() < 1e-12, "{key}");
    }
    assert_eq!(
        (&pair["n_a"], &pair["bouts_won"]),
        (&json!(2), &json!(wins.iter().sum::<f64>() / 8.0))
    );
    assert_eq!(sandbox.run("compare s --json --threads 1").stdout, compared.stdout);
    assert!(sandbox.run("compare s").stdout.contains("the champions played each other"));

    let raw = sandbox.run("compare s --column best --json").exits(0, &["own rivals"]);
    assert_eq!(raw.json_lines()[0]["column"], "best");
    assert_eq!(sandbox.run("compare s --column mass").succeeds().stderr, "");
    sandbox.run("report s -o s.html").succeeds();
    assert!(sandbox.text("s-runs-1.svg").contains("head-to-head score"));
    assert!(sandbox.text("s-curves-1.svg").contains("against its own rivals"));
}

#[test]
fn only_competitors_play_and_only_among_themselves() {
    let sandbox = Sandbox::new();
    sandbox.sweep("--vary task=swim,compete --vary population=4,6 --seeds 1 --out s").succeeds();
    let pairs = sandbox.run("compare s --json").succeeds().json_lines();
    assert_eq!([&pairs[0]["column"], &pairs[1]["column"]], ["best", "head_to_head"]);
    let mixed = sandbox.run("compare s --by task --json").exits(0, &["own rivals"]).json_lines();
    assert!(mixed.iter().all(|pair| pair["column"] == "best" && pair.get("bouts_won").is_none()));
}
