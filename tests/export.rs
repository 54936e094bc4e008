//! `export` to MJCF.

use serde_json::Value;
use sphyl_evolve::Creature;
use sphyl_physics::{Model, mjcf};

use crate::sandbox::{Sandbox, repository_file};

/// A stored creature, made to walk.
fn walker() -> Sandbox {
    let stored = std::fs::read(repository_file("evolve/tests/fixtures/run-v1/best.json")).unwrap();
    let mut creature: Value = serde_json::from_slice(&stored).unwrap();
    creature["name"] = "<a & \"b\">".into();
    creature["settings"]["task"] = "walk".into();
    creature["settings"]["trial"]["duration"] = 2.0.into();
    let sandbox = Sandbox::new();
    sandbox.write("walker.json", creature.to_string());
    sandbox
}

#[test]
fn an_export_reads_back_as_the_same_body_settled_on_the_ground() {
    let sandbox = walker();
    sandbox.run("export walker.json -o out/walker.xml").succeeds();
    let scene = mjcf::read(sandbox.path("out/walker.xml")).unwrap();
    assert_eq!((scene.name.as_str(), &scene.warnings[..]), ("<a & \"b\">", &[][..]));

    let creature = Creature::open(&sandbox.path("walker.json")).unwrap();
    let (body, world) = (creature.grow().unwrap().body, creature.settings.trial_plan().world);
    assert_eq!(scene.world, world);
    let start = &scene.keyframes[0];
    let spin = vec![1.0; start.qvel.len()];
    let accelerations = |body| {
        Model::new(body, &world).unwrap().forward_dynamics(&start.qpos, &spin, &spin).unwrap()
    };
    for (read, grown) in accelerations(&scene.body).into_iter().zip(accelerations(&body)) {
        assert!((read - grown).abs() < 1e-8 * grown.abs().max(1.0), "{read} is not {grown}");
    }

    let first_step =
        sandbox.run("sim out/walker.xml --keyframe start --duration 1e-4 --json").succeeds();
    let depth = first_step.json_lines()[0]["max_penetration"].as_f64().unwrap();
    assert!(0.0 < depth && depth < 0.005, "{depth}");
}

#[test]
fn the_commands_have_a_row_for_each_tick_and_a_column_for_each_motor() {
    let sandbox = walker();
    sandbox.run("export walker.json -o walker.xml").succeeds();
    let motors = mjcf::read(sandbox.path("walker.xml")).unwrap().body.actuators;
    let table = sandbox.text("walker.controls.csv");
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows.len(), 1 + 2 * 60);
    assert!(rows.iter().all(|row| row.len() == 1 + motors.len()));
    assert_eq!([rows[0][0], rows[0][1], rows[31][0]], ["time", &motors[0].name, "0.500000"]);
    assert_ne!(rows[20][1..], rows[40][1..]);
}

#[test]
fn an_unknown_format_or_creature_is_refused() {
    let sandbox = walker();
    sandbox.run("export walker.json -o walker.json").refuses(&["walker.json", "no policy"]);
    sandbox.run("export walker.json -o walker.doc").refuses(&["walker.doc", ".xml"]);
    sandbox.run("export absent.json -o absent.xml").refuses(&["absent.json"]);
    assert!(!sandbox.path("absent.xml").exists());
}
