//! GOLEM's trusses through the commands.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, repository_file};

fn crawler() -> Value {
    serde_json::from_str(&std::fs::read_to_string(repository_file("zoo/golem.json")).unwrap())
        .unwrap()
}

fn eval(sandbox: &Sandbox, creature: &Value) -> Value {
    sandbox.write("robot.json", creature.to_string());
    sandbox.run("eval robot.json --json").succeeds().json_lines().remove(0)
}

#[test]
fn a_run_starts_from_nothing_and_resumes_exactly() {
    let sandbox = Sandbox::new();
    let evolve = "evolve --preset golem --population 40";
    sandbox.run(&format!("{evolve} --generations 1 --threads 1 --out parts")).succeeds();
    let first: Value = serde_json::from_str(&sandbox.text("parts/best.json")).unwrap();
    assert_eq!(
        first["genome"]["golem"],
        json!({"vertices": [], "bars": [], "neurons": [], "actuators": []})
    );
    sandbox.run("resume parts --generations 25").succeeds();
    sandbox.run(&format!("{evolve} --generations 25 --out whole")).succeeds();
    sandbox.assert_same_files("parts", "whole");
    let last = sandbox.run("eval whole --json").succeeds().json_lines().remove(0);
    assert!(last["fitness"].as_f64().unwrap() > 0.001, "{last}");
    sandbox.run("report whole -o report.html").succeeds();
}

#[test]
fn a_run_that_has_grown_nothing_yet_says_why() {
    let run = Sandbox::new().run("evolve --preset golem --population 8 --generations 1");
    assert!(!run.exits(0, &["give it more generations"]).stdout.contains("sphyl audit"));
}

#[test]
fn a_robot_with_no_active_actuator_goes_nowhere() {
    let (sandbox, mut robot) = (Sandbox::new(), crawler());
    assert!(eval(&sandbox, &robot)["distance"].as_f64().unwrap() > 0.05);
    for neuron in robot["genome"]["golem"]["neurons"].as_array_mut().unwrap() {
        neuron["threshold"] = json!(1.0);
    }
    let still = eval(&sandbox, &robot);
    assert_eq!(still["status"], "ok");
    assert!(still["distance"].as_f64().unwrap() < 1e-5, "{still}");
}

#[test]
fn the_print_comes_with_its_bars_and_actuators() {
    let (sandbox, robot) = (Sandbox::new(), crawler());
    sandbox.run("export golem -o golem.stl").succeeds();
    let (list, genes) = (sandbox.text("golem.parts.csv"), &robot["genome"]["golem"]);
    let rows: Vec<Vec<&str>> = list.lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert_eq!(rows.len(), genes["bars"].as_array().unwrap().len());
    assert_eq!(
        rows.iter().filter(|row| !row[10].is_empty()).count(),
        genes["actuators"].as_array().unwrap().len()
    );
    for (row, bar) in rows.iter().zip(genes["bars"].as_array().unwrap()) {
        let cell = |column: usize| row[column].parse::<f64>().unwrap();
        assert!((cell(3) - 1000.0 * bar["length"].as_f64().unwrap()).abs() < 0.01);
        assert!(cell(6).min(cell(9)) > 11.9, "a ball stands on the bed or above it");
    }
}

#[test]
fn inspect_gives_a_pistons_travel_as_a_length() {
    let tables = Sandbox::new().run("inspect golem").succeeds().stdout;
    assert!(tables.contains(" slide") && tables.contains(" mm "), "{tables}");
    assert!(!tables.contains(" deg ") && !tables.contains("vertices"), "{tables}");
}

#[test]
fn what_a_truss_cannot_do_is_refused() {
    let (sandbox, mut robot) = (Sandbox::new(), crawler());
    sandbox.run("evolve --preset golem --task swim").refuses(&["--task", "no momentum"]);
    sandbox.run("export golem -o golem.xml").refuses(&["golem", "MJCF"]);
    robot["genome"]["golem"]["bars"][1]["ends"] = json!([0, 99]);
    sandbox.write("robot.json", robot.to_string());
    sandbox.run("eval robot.json").refuses(&["robot.json", "bars[1].ends", "99"]);
}
