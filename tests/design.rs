//! Bodies that are written by hand.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, repository_file};

fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["quadruped.json", "turtle.json"] {
        sandbox.write(name, std::fs::read(repository_file(&format!("examples/{name}"))).unwrap());
    }
    sandbox
}

#[test]
fn the_recipes_for_legs_and_fins_travel_head_first_with_every_motor_but_the_still_ones() {
    let outcomes =
        with_examples().run("eval quadruped.json turtle.json --json").succeeds().json_lines();
    for (outcome, kind) in outcomes.iter().zip(["quadruped", "paddler"]) {
        assert_eq!((&outcome["kind"], &outcome["active_motors"]), (&json!(kind), &json!(8)));
        assert!(outcome["heading_distance"].as_f64().unwrap() < -5.0, "{outcome}");
    }
}

#[test]
fn a_file_needs_only_its_genome_and_grows_as_it_is_written() {
    let sandbox = Sandbox::new();
    let nodes = json!([
        {"size": [3, 0.9, 0.9], "connections": [{"target": 1, "scale": 0.5}]},
        {"size": [0.1, 2, 0.02], "role": "fin"},
    ]);
    let genome = json!({"graph": {"tempo": 9, "symmetry": "free", "nodes": nodes}});
    sandbox.write("big.json", json!({"genome": genome}).to_string());
    let inspected = sandbox.run("inspect big.json --json").succeeds();
    let sizes = inspected.json_lines()[0]["parts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["size"].clone())
        .collect::<Value>();
    assert_eq!((sizes, &*inspected.stderr), (json!([[3.0, 0.9, 0.9], [0.05, 1.0, 0.01]]), ""));

    // So does one of any other encoding.
    let whole = &sandbox.run("random --preset framsticks").succeeds().json_lines()[0];
    sandbox.write("sticks.json", json!({"genome": whole["genome"]}).to_string());
    assert_eq!(sandbox.run("eval sticks.json --json").succeeds().json_lines()[0]["task"], "walk");
}

#[test]
fn a_mistake_in_such_a_file_is_named() {
    let sandbox = with_examples();
    let text = sandbox.text("turtle.json");
    for (right, wrong, cause) in [
        (r#""role": "fin""#, r#""role": "wing""#, "nodes[1].role: unknown variant `wing`"),
        (r#""along": 0.6"#, r#""along": 6"#, "nodes[0].connections[1].along"),
        (r#""tempo": 1.5,"#, "", "missing field `tempo`"),
        (r#""name""#, r#""nmae""#, "unknown field `nmae`"),
    ] {
        sandbox.write("wrong.json", text.replace(right, wrong));
        sandbox.run("eval wrong.json").refuses(&["wrong.json", cause]);
    }
}

#[test]
fn a_trace_adds_each_joints_angle_and_each_tips_footfalls() {
    let sandbox = with_examples();
    let run =
        sandbox.run("eval quadruped.json --json --trace t.csv --joints --footfalls").succeeds();
    let text = sandbox.text("t.csv");
    let names: Vec<&str> = text.lines().next().unwrap().split(',').collect();
    let column = |name: &str| -> Vec<f64> {
        let place = names.iter().position(|&it| it == name).unwrap();
        text.lines()
            .skip(2)
            .map(|line| line.split(',').nth(place).unwrap().parse().unwrap())
            .collect()
    };
    assert_eq!(names.iter().filter(|it| it.starts_with("angle_")).count(), 8);
    // A hip swings at the genome's tempo of 2.5 Hz.
    let crossings = column("angle_1_0").windows(2).filter(|it| it[0] < 0.0 && it[1] >= 0.0).count();
    assert!((24..=26).contains(&crossings), "{crossings}");
    let downs = ["down_2", "down_4", "down_6", "down_8"].map(column).concat();
    let duty = run.json_lines()[0]["duty_factor"].as_f64().unwrap();
    assert!((downs.iter().sum::<f64>() / downs.len() as f64 - duty).abs() < 1e-12);
    sandbox
        .run("eval quadruped.json turtle.json --trace t.csv --joints")
        .refuses(&["one creature"]);
}
