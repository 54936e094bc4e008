//! `sphyl race`.

use crate::sandbox::Sandbox;

#[test]
fn the_results_are_each_creatures_own_trial_in_order_of_distance() {
    let sandbox = Sandbox::new();
    let run =
        |command: &str| sandbox.run(&format!("{command} crab hopper Table --duration 4 --json"));
    let (results, trials) =
        (run("race").succeeds().json_lines(), run("eval").succeeds().json_lines());
    let distance = |line: &serde_json::Value| line["distance"].as_f64().unwrap();
    for (lane, (result, trial)) in results.iter().zip(&trials).enumerate() {
        assert!((distance(result) - distance(trial)).abs() < 1e-6, "{result} {trial}");
        let ahead = trials.iter().filter(|other| distance(other) > distance(trial)).count();
        assert_eq!((&result["lane"], &result["place"]), (&(lane + 1).into(), &(ahead + 1).into()));
    }
    assert_eq!(results.len(), 3);
}

#[test]
fn a_race_is_drawn_on_land_and_in_water_at_any_size() {
    let sandbox = Sandbox::new();
    let mixed = sandbox.run("race eel hopper --duration 0.5 --size 160x90 -o a.png");
    mixed.exits(0, &["eel: its task is `swim`"]);
    assert!(sandbox.bytes("a.png").starts_with(b"\x89PNG"));
    let swimmers = sandbox.run("race eel tadpole --duration 0.1 --size 16x16 -o a.gif").succeeds();
    assert!(!swimmers.stderr.contains("warning") && sandbox.bytes("a.gif").starts_with(b"GIF"));
}

#[test]
fn a_bad_entrant_is_reported_and_the_rest_still_race() {
    let sandbox = Sandbox::new();
    let race = sandbox.run("race nope.json hopper --duration 1 --json").refuses(&["nope.json"]);
    assert_eq!(race.json_lines()[0]["name"], "hopper");
    let tiny = "--population 2 --generations 1 --set trial.duration=0.1";
    sandbox.run(&format!("evolve --preset swarm {tiny} --out flock")).succeeds();
    let race = sandbox.run("race flock hopper --duration 1 --json").refuses(&["flock: a swarm"]);
    assert_eq!(race.json_lines().len(), 1);
    sandbox.run("race hopper -o a.txt").refuses(&["a.txt", ".png"]);
    sandbox.run(&format!("race {}", "eel ".repeat(17))).refuses(&["at most 16"]);
}

#[test]
fn a_world_that_the_race_replaces_is_named() {
    let sandbox = Sandbox::new();
    sandbox.run("biomorph table --set world.gravity=1.62 -o moon.json").succeeds();
    let race = sandbox.run("race moon.json table hopper --duration 0.1");
    assert_eq!(race.exits(0, &["moon.json: it has a world of its own"]).stderr.lines().count(), 1);
}

#[test]
fn racers_have_different_names() {
    let sandbox = Sandbox::new();
    let tiny = "--task walk --population 4 --generations 1 --set trial.duration=0.2";
    sandbox
        .run(&format!("sweep {tiny} --vary physics.dt=1/120,1/240 --seeds 1..2 --out s"))
        .succeeds();
    sandbox.write("mine.json", sandbox.run("zoo hopper").stdout);
    let status = &sandbox.run("status s --json").json_lines()[0];
    let run = |index: usize| format!("s/{}", status["runs"][index]["folder"].as_str().unwrap());
    let racers = format!("{} {}/best.json {}@0 hopper mine.json", run(0), run(1), run(2));
    let results = sandbox.run(&format!("race {racers} --duration 0.1 --json")).succeeds();
    assert_eq!(
        Vec::from_iter(results.json_lines().iter().map(|line| line["name"].clone())),
        [
            "physics.dt=1/120, seed 1",
            "physics.dt=1/120, seed 2",
            "physics.dt=1/240, seed 1@0",
            "hopper",
            "hopper (mine)"
        ]
    );
}
