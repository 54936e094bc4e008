//! `sphyl eval`, and creature files.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, repository_file};

/// Holds the committed creature as a.json.
fn with_creature() -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    let text = std::fs::read(repository_file("evolve/tests/fixtures/run-v1/best.json")).unwrap();
    sandbox.write("a.json", text);
    let mut creature = sandbox.json("a.json");
    // It is to be confirmed whatever today's physics makes of it.
    creature["bars"] = json!({"distance": 0.0, "fitness": 0.0});
    sandbox.write("a.json", creature.to_string());
    (sandbox, creature)
}

fn eval(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("eval {arguments} --json")).succeeds().json_lines().remove(0)
}

#[test]
fn flags_change_the_trial() {
    let (sandbox, _) = with_creature();
    let plain = eval(&sandbox, "a.json");
    assert_eq!((&plain["file"], &plain["status"]), (&json!("a.json"), &json!("ok")));
    assert!(plain["parts"].as_u64().unwrap() > 1 && plain["body_length"].as_f64().unwrap() > 0.2);
    assert_eq!(plain["trials"].as_array().unwrap().len(), 3);
    assert_eq!(eval(&sandbox, "a.json --dt 1/120 --task swim"), plain);

    let distance = |outcome: &Value| outcome["distance"].as_f64().unwrap();
    let long = eval(&sandbox, "a.json --duration 30");
    assert_eq!((&long["duration"], long["trials"].as_array().unwrap().len()), (&json!(30.0), 1));
    assert!(distance(&long) > 2.0 * distance(&plain));
    assert_ne!(distance(&eval(&sandbox, "a.json --task walk")), distance(&plain));

    // Finer, coarser or out of step with the brain, it is the same creature.
    for dt in ["1/960", "0.005", "0.007", "1/50"] {
        let ratio = distance(&eval(&sandbox, &format!("a.json --dt {dt}"))) / distance(&plain);
        assert!(ratio != 1.0 && (0.7..1.3).contains(&ratio), "{ratio} at {dt}");
    }
    sandbox.run("eval a.json --dt 0").refuses(&["--dt"]);
    sandbox.run("eval a.json --task wolk").refuses(&["--task", "did you mean `walk`"]);
}

#[test]
fn a_creature_that_cannot_grow_is_inviable() {
    let (sandbox, _) = with_creature();
    let outcome = eval(&sandbox, "a.json --set genome.max_parts=200 --set genome.min_parts=200");
    assert_eq!((&outcome["status"], &outcome["fitness"]), (&json!("inviable"), &json!(0.0)));
    assert!(outcome["reason"].as_str().unwrap().contains("too few parts"));
}

#[test]
fn bad_files_are_named_and_the_rest_still_run() {
    let (sandbox, creature) = with_creature();
    let changed = |pointer: &str, value: Value| {
        let mut creature = creature.clone();
        *creature.pointer_mut(pointer).unwrap() = value;
        creature.to_string()
    };
    let cases = [
        (String::new(), "line 1"),
        (sandbox.text("a.json")[..900].to_owned(), "EOF"),
        ("[".repeat(100_000), "not a creature file"),
        ("{}".into(), "not a creature file"),
        (changed("/version", json!(99)), "version 99, and this sphyl reads version 1; it needs"),
        (changed("/fitness", json!("high")), "line 1 column"),
        (changed("/settings/physics/dt", json!(0)), "`physics.dt` must be from"),
        (changed("/genome/graph/nodes", json!([])), "nodes"),
        (changed("/genome/graph/nodes/0/size/0", json!(-1e300)), "nodes[0].size"),
    ];
    for (text, cause) in cases {
        sandbox.write("bad.json", text);
        let run = sandbox.run("eval a.json bad.json a.json --json").refuses(&["bad.json: ", cause]);
        assert_eq!(run.json_lines().len(), 2);
    }
    sandbox.write("folder/notes.txt", "");
    sandbox.run("eval nowhere folder").refuses(&["nowhere: cannot be read", "not a run folder"]);
}

#[test]
fn a_creature_of_older_physics_opens_with_a_warning() {
    let (sandbox, mut creature) = with_creature();
    creature["physics_version"] = json!(0);
    sandbox.write("old.json", creature.to_string());
    let warning = ["old.json: was scored by physics version 0", "its score may differ"];
    let outcome = sandbox.run("eval old.json --json").exits(0, &warning).json_lines().remove(0);
    assert_eq!(outcome["fitness"], eval(&sandbox, "a.json")["fitness"]);
}

#[test]
fn a_named_creature_survives_any_editor() {
    let (sandbox, mut creature) = with_creature();
    creature["name"] = json!("<script>=1+1\u{1b}[2J");
    let text = format!("\u{FEFF}{creature:#}").replace('\n', "\r\n");
    sandbox.write("b.json", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let outcome = eval(&sandbox, "b.json");
    assert_eq!(outcome["name"], creature["name"]);
    assert_eq!(outcome["fitness"], eval(&sandbox, "a.json")["fitness"]);
    let table = sandbox.run("eval a.json b.json").succeeds().stdout;
    assert!(table.lines().count() == 3 && !table.contains('\x1b'), "{table}");
}
