//! Fitness formulas, `eval`'s measures and traces, and the jump task.

use serde_json::Value;
use sphyl_evolve::Measures;

use crate::sandbox::{Sandbox, repository_file};

fn eval(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("eval {arguments} --json")).succeeds().json_lines().remove(0)
}

fn number(outcome: &Value, name: &str) -> f64 {
    outcome[name].as_f64().unwrap_or_else(|| panic!("no {name} in {outcome}"))
}

#[test]
fn a_run_selects_by_the_formula_in_any_task() {
    for task in ["swim", "walk", "jump"] {
        let sandbox = Sandbox::new();
        let formula = "symmetry*path_length+max_height/parts";
        sandbox.small_run(&format!(
            "--task {task} --set fitness.formula={formula} --set confirm.enabled=false --out run"
        ));
        let outcome = eval(&sandbox, "run");
        let of = |name| number(&outcome, name);
        let by_hand = of("symmetry") * of("path_length") + of("max_height") / of("parts");
        assert!(by_hand > 0.0 && outcome["stopped_early"] == false);
        assert_eq!(number(&sandbox.json("run/best.json"), "fitness"), by_hand, "{task}");
        assert_eq!(of("fitness"), by_hand, "{task}");
    }
}

#[test]
fn the_long_confirming_trial_does_not_punish_a_cost() {
    let sandbox = Sandbox::new();
    sandbox.write("eel.json", sandbox.run("zoo eel").succeeds().stdout);
    let mut eel = sandbox.json("eel.json");
    eel["settings"]["fitness"]["formula"] = "1e6 * speed / motor_effort".into();
    sandbox.write("eel.json", eel.to_string());
    let trials = &eval(&sandbox, "eel.json")["trials"];
    let kept = trials[2].as_f64().unwrap() / trials[0].as_f64().unwrap();
    assert!((0.9..1.1).contains(&kept), "{trials}");
}

#[test]
fn a_bad_formula_is_refused_before_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "task = 'walk'\n[fitness]\nformula = '''\nspeed\n * symetry'''\n");
    let marked = "did you mean `symmetry`?\n     * symetry\n       ^^^^^^^";
    sandbox.run("evolve --config a.toml --out run").refuses(&["a.toml: line 3", marked]);
    assert!(!sandbox.path("run").exists());
    sandbox.run("evolve --set fitness.formula=true").refuses(&["must be a formula"]);
    sandbox.run("evolve --set fitness.heading=[0,0,0]").refuses(&["must be a direction"]);
    sandbox.run("evolve --set fitness.heading=[1,0]").refuses(&["must be a direction"]);
}

#[test]
fn a_trace_ends_on_the_measures() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("eval eel nowhere hopper --duration 2 --json --trace t.csv");
    let outcomes = run.refuses(&["nowhere"]).json_lines();
    let text = sandbox.text("t.csv");
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows.len(), 1 + 2 * 121);
    for (outcome, last, creature) in [(&outcomes[0], 121, 1.0), (&outcomes[1], 242, 3.0)] {
        assert!(Measures::NAMES.iter().all(|name| outcome[name].is_number()));
        let cell = |name| {
            let column = rows[0].iter().position(|&heading| heading == name).unwrap();
            rows[last][column].parse::<f64>().unwrap()
        };
        assert_eq!((cell("creature"), cell("time")), (creature, 2.0));
        for name in ["distance", "least_part_distance", "path_length", "motor_work"] {
            assert_eq!(cell(name), number(outcome, name), "{name}");
        }
    }
    sandbox.run("eval nowhere --trace t.csv").refuses(&["nowhere"]);
    assert_eq!(sandbox.text("t.csv"), text);
    sandbox.run("eval eel --trace best.json").refuses(&["must end in .csv"]);
}

#[test]
fn a_trace_replaces_no_table_of_a_run() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--set generations=1 --set search.method=map-elites --out run");
    let before = sandbox.files("run");
    for table in ["stats", "archive"] {
        sandbox.run(&format!("eval run --trace run/{table}.csv")).refuses(&["belongs to a run"]);
    }
    assert!(before == sandbox.files("run"));
}

#[test]
fn a_flag_that_does_not_suit_one_creature_spares_the_others() {
    let run = Sandbox::new().run("eval walker eel --set genome.max_neurons=8 --duration 1 --json");
    let outcomes = run.refuses(&["walker: --set genome.max_neurons"]).json_lines();
    assert!(outcomes.len() == 1 && outcomes[0]["file"] == "eel");
}

#[test]
fn the_zoos_jumper_flies_as_a_thrown_body_does() {
    let sandbox = Sandbox::new();
    let outcome = eval(&sandbox, "leaper --trace t.csv");
    assert!(number(&outcome, "jump_height") > 0.3 && number(&outcome, "air_time") > 0.4);
    let text = sandbox.text("t.csv");
    let headings: Vec<&str> = text.lines().next().unwrap().split(',').collect();
    let column = |name| {
        let index = headings.iter().position(|&heading| heading == name).unwrap();
        let cell = |line: &str| line.split(',').nth(index).unwrap().parse::<f64>().unwrap();
        text.lines().skip(1).map(cell).collect::<Vec<_>>()
    };
    let (z, clearance) = (column("z"), column("clearance"));
    let top = clearance.iter().position(|&gap| gap == number(&outcome, "max_clearance")).unwrap();
    let acceleration = (z[top - 3] - 2.0 * z[top] + z[top + 3]) / (0.05 * 0.05);
    assert!((acceleration + 9.81).abs() < 0.05, "{acceleration}");

    let audit = sandbox.run("audit leaper").succeeds().stdout;
    assert!(audit.contains("jumps 0% as high with its motors off") && !audit.contains("distance"));
}

#[test]
fn the_symmetry_study_runs_as_its_config_says() {
    let sandbox = Sandbox::new();
    let config = std::fs::read_to_string(repository_file("examples/symmetry.toml")).unwrap();
    sandbox.write("symmetry.toml", &config);
    let formulas = config.split("--vary '").nth(1).unwrap().split('\'').next().unwrap();
    let sweep = "sweep --config symmetry.toml --seeds 1 --out study --population 4 \
        --generations 1 --set trial.duration=0.5 --vary";
    let arguments: Vec<&str> = sweep.split_whitespace().chain([formulas]).collect();
    sandbox.run_args(&arguments).succeeds();
    let table = sandbox.text("study/runs.csv");
    let columns: Vec<&str> = table.lines().next().unwrap().split(',').collect();
    let read = ["fitness.formula", "symmetry", "path_efficiency", "energy_efficiency", "distance"];
    assert!(table.lines().count() == 4 && read.iter().all(|name| columns.contains(name)));
}
