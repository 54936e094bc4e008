//! The creatures that are built into the binary.

use serde_json::Value;

use crate::sandbox::{Sandbox, repository_file};

/// Each creature's listing, with what a command says of it.
fn on_all(command: &str) -> impl Iterator<Item = (Value, Value)> + use<> {
    let sandbox = Sandbox::new();
    let listings = sandbox.run("zoo --json").succeeds().json_lines();
    assert_eq!(listings.len(), std::fs::read_dir(repository_file("zoo")).unwrap().count());
    let names: Vec<&str> = listings.iter().map(|one| one["name"].as_str().unwrap()).collect();
    let run = sandbox.run(&format!("{command} {} --json", names.join(" "))).succeeds();
    assert_eq!((run.json_lines().len(), run.stderr.as_str()), (names.len(), ""));
    listings.into_iter().zip(run.json_lines())
}

#[test]
fn every_creature_scores_exactly_its_recorded_fitness() {
    for (listing, outcome) in on_all("eval") {
        for field in ["name", "task", "parts", "fitness"] {
            assert_eq!(outcome[field], listing[field], "{}", listing["name"]);
        }
    }
}

/// Fitness also falls if a gait veers, as `hopper`'s does once a solver treats its sides unequally.
#[test]
fn travellers_keep_what_they_did_under_the_first_physics() {
    let sandbox = Sandbox::new();
    for (name, distance, fitness) in [
        ("bounder", 37.119, 3.176),
        ("eel", 14.096, 1.000),
        ("hopper", 24.435, 2.278),
        ("scuttler", 27.073, 2.749),
        ("strider", 20.517, 0.752),
        ("tadpole", 14.406, 1.312),
        ("vaulter", 38.859, 3.886),
    ] {
        let outcome = &sandbox.run(&format!("eval {name} --json")).succeeds().json_lines()[0];
        for (field, first) in [("distance", distance), ("fitness", fitness)] {
            assert!(outcome[field].as_f64().unwrap() > 0.95 * first, "{name}: {field}");
        }
    }
}

#[test]
fn every_creature_is_sound() {
    for (_, audit) in on_all("audit") {
        assert_eq!(audit["verdict"], "sound", "{}: {}", audit["file"], audit["reasons"]);
    }
}

#[test]
fn a_real_file_or_folder_wins_over_a_name() {
    let sandbox = Sandbox::new();
    sandbox.write("eel", sandbox.run("zoo bounder").succeeds().stdout);
    assert_eq!(sandbox.run("eval eel --json").succeeds().json_lines()[0]["name"], "bounder");
    sandbox.write("bounder/notes.txt", "");
    sandbox.run("eval bounder").refuses(&["not a run folder"]);
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    let sandbox = Sandbox::new();
    sandbox.run("eval Bunder").refuses(&["Bunder: cannot be read", "`bounder`"]);
    sandbox.run("zoo eal").refuses(&["eal: no such creature", "`eel`"]);
    assert!(!sandbox.run("eval nope").refuses(&["sphyl zoo"]).stderr.contains("nearest"));
    assert!(!sandbox.run("eval runs/eel").refuses(&["runs/eel"]).stderr.contains("zoo"));
}

#[test]
fn every_creature_is_listed_with_its_own_tasks_figure() {
    for (listing, outcome) in on_all("eval") {
        let measure = match listing["task"].as_str().unwrap() {
            "swim" | "walk" => "speed",
            "jump" => "jump_height",
            "compete" => "cube_distance",
            _ => "light_speed",
        };
        assert_eq!(listing["result"]["value"], outcome[measure], "{}", listing["name"]);
    }
    let sandbox = Sandbox::new();
    let speed = sandbox.run("eval hound --json").json_lines()[0]["light_speed"].as_f64().unwrap();
    assert!(sandbox.run("eval hound").stdout.contains(&format!("approach {speed:.2} m/s")));
}

#[test]
fn it_has_every_kind() {
    let kinds =
        on_all("eval").filter_map(|(_, outcome)| Some(outcome["kind"].as_str()?.to_owned()));
    let kinds = std::collections::BTreeSet::from_iter(kinds);
    let page = std::fs::read_to_string(repository_file("docs/menagerie.md")).unwrap();
    assert_eq!(kinds.len(), 17);
    assert!(kinds.iter().all(|kind| page.contains(&format!("`{kind}`"))), "{kinds:?}");
}
