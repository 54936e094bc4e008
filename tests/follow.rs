//! Following a light: its trials, its score and the test on new lights.

use serde_json::Value;
use sphyl_evolve::{Creature, Trial};
use sphyl_physics::glam::DVec3;

use crate::sandbox::{Sandbox, repository_file};

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn followers_reach_new_lights_all_around_and_a_blind_swimmer_does_not() {
    let sandbox = Sandbox::new();
    let tests = sandbox.run("eval moth hound --reach --tries 24 --light-seed 77 --json");
    let bodies = sandbox.run("eval moth hound --duration 0.1 --json").succeeds().json_lines();
    for ((test, body), sides) in tests.succeeds().json_lines().iter().zip(bodies).zip([6, 4]) {
        assert!(test["share"].as_f64().unwrap() >= 0.8, "{test}");
        let length = body["body_length"].as_f64().unwrap();
        let lights = test["lights"].as_array().unwrap().iter();
        let lights: Vec<_> = lights.map(|it| DVec3::from_slice(&numbers(&it["light"]))).collect();
        assert!(lights.iter().all(|light| (4.0..=6.0).contains(&(light.length() / length))));
        let is_lit = |way: &&DVec3| lights.iter().any(|light| light.normalize().dot(**way) > 0.5);
        assert_eq!(
            [DVec3::AXES, DVec3::AXES.map(|it| -it)].as_flattened().iter().filter(is_lit).count(),
            sides
        );
    }
    let blind = sandbox.run("eval eel --task follow-swim --reach --tries 8 --duration 20 --json");
    assert_eq!(blind.succeeds().json_lines()[0]["reached"], 0);
    sandbox.run("eval eel --reach").refuses(&["eel", "has no light", "--task follow-swim"]);
}

#[test]
fn the_reach_test_goes_on_after_a_creature_that_a_flag_does_not_suit() {
    let run =
        Sandbox::new().run("eval walker moth --reach --tries 2 --set genome.reflexes=1 --json");
    let tests = run.refuses(&["walker: --set genome.reflexes"]).json_lines();
    let [first, second] = [0_usize, 1].map(|i| tests[0]["lights"][i]["time"].as_f64().unwrap());
    assert!(tests.len() == 1 && tests[0]["file"] == "moth");
    assert!((tests[0]["median_time"].as_f64().unwrap() - first.midpoint(second)).abs() < 1e-9);
}

#[test]
fn the_light_moves_on_when_reached_and_the_approach_is_what_the_path_shows() {
    let creature = Creature::open(repository_file("zoo/moth.json").as_ref()).unwrap();
    let (mut plan, mut seen) = (creature.settings.trial_plan(), Vec::new());
    plan.duration = 25.0;
    let measures = Trial::new(&creature.grow().unwrap(), plan)
        .observed_by(|moment, it| seen.push((moment.light.unwrap(), it.centre_of_mass())))
        .run()
        .measures;
    let (follow, length) = (&creature.settings.follow, measures.body_length);
    let legs: Vec<_> = seen.chunk_by(|a, b| a.0 == b.0).collect();
    let (mut approach, mut reached) = (0.0, 0.0);
    for (number, leg) in legs.iter().enumerate() {
        let (light, start) = leg[0];
        let end = legs.get(number + 1).map_or(leg[leg.len() - 1].1, |next| next[0].1);
        assert!((light.distance(start) / length - follow.distance).abs() < 1e-9);
        approach += light.distance(start) - light.distance(end);
        reached += f64::from(light.distance(end) <= follow.reach * length);
    }
    assert!(reached >= 2.0 && reached == measures.lights_reached);
    assert!((approach - measures.light_approach).abs() < 1e-9);
    assert!((approach / 25.0 - measures.light_speed).abs() < 1e-9);
}

#[test]
fn the_fitness_is_the_squared_mean_root_of_the_trials() {
    let outcome = &Sandbox::new().run("eval hound --duration 6 --json").succeeds().json_lines()[0];
    let trials = numbers(&outcome["trials"]);
    let root = trials.iter().map(|score| score.sqrt()).sum::<f64>() / 4.0;
    assert!(trials.len() == 4 && root > 0.0);
    assert!((outcome["fitness"].as_f64().unwrap() - root * root).abs() < 1e-12);
}

#[test]
fn a_run_needs_only_the_task_and_a_swimmer_can_found_it() {
    let sandbox = Sandbox::new();
    sandbox.small_run("--task follow-walk --threads 1 --out one");
    sandbox.small_run("--task follow-walk --threads 3 --out three");
    sandbox.assert_same_files("one", "three");
    // A swimmer's config says that brains see no light, and the task overrules it.
    sandbox.small_run("--task follow-swim --set genome.lights=0 --from eel --out eels");
    for run in ["one", "eels"] {
        let champion = sandbox.json(&format!("{run}/best.json"));
        assert!(champion["genome"].to_string().contains("light"), "{run} cannot see");
        let outcome = &sandbox.run(&format!("eval {run} --json")).succeeds().json_lines()[0];
        assert_eq!(outcome["fitness"], champion["fitness"]);
    }
}
