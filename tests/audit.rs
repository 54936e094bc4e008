//! `sphyl audit`, on honest creatures and on cheats.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, repository_file};

fn first_line(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("{arguments} --json")).succeeds().json_lines().remove(0)
}

#[track_caller]
fn check<'a>(audit: &'a Value, name: &str) -> &'a Value {
    audit["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()
}

/// Holds the bad settings as config.toml, and the champion that they gave as best.json.
fn with_exploit() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["config.toml", "best.json"] {
        let path = repository_file(&format!("tests/exploit/{name}"));
        sandbox.write(name, std::fs::read(path).unwrap());
    }
    sandbox
}

/// Writes a creature of the zoo to a.json, with one setting changed.
fn with_changed(name: &str, pointer: &str, value: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", sandbox.run(&format!("zoo {name}")).succeeds().stdout);
    let mut creature = sandbox.json("a.json");
    *creature["settings"].pointer_mut(pointer).unwrap() = value;
    sandbox.write("a.json", creature.to_string());
    sandbox
}

#[test]
fn a_sound_gait_passes_checks_that_eval_can_repeat() {
    let sandbox = Sandbox::new();
    let audit = first_line(&sandbox, "audit bounder");
    assert_eq!((&audit["file"], &audit["verdict"]), (&json!("bounder"), &json!("sound")));
    for check in audit["checks"].as_array().unwrap() {
        assert!(check["value"].is_f64() && check["limit"].is_f64() && check["passed"] == true);
    }
    let distance = |flags: &str| {
        first_line(&sandbox, &format!("eval bounder {flags}"))["distance"].as_f64().unwrap()
    };
    let own = distance("");
    let repeats = [
        ("half_step", "--dt 1/240", 1.0),
        ("quarter_step", "--dt 1/480", 1.0),
        ("eighth_step", "--dt 1/960", 1.0),
        ("f64", "--set physics.precision=f64", 1.0),
        ("longer", "--duration 50", 5.0),
    ];
    for (name, flags, times) in repeats {
        assert_eq!(check(&audit, name)["value"], distance(flags) / own / times, "{name}");
    }
    if cfg!(feature = "rapier") {
        assert_ne!(check(&audit, "rapier")["value"], 1.0);
    } else {
        assert!(audit["skipped"][0]["reason"].as_str().unwrap().contains("built without"));
    }
}

#[test]
fn a_creature_that_lives_off_its_step_is_an_exploit() {
    let sandbox = with_exploit();
    let audit = first_line(&sandbox, "audit best.json");
    assert_eq!(audit["verdict"], "exploit");
    assert_eq!(check(&audit, "converged")["verdict"], "exploit");
    assert_eq!(first_line(&sandbox, "audit best.json --threads 1 --lanes narrow"), audit);

    let text = sandbox.run("audit best.json").succeeds().stdout;
    assert!(text.starts_with("best.json: exploit\n") && text.contains("error of its own step"));
}

#[test]
fn bad_settings_breed_exploits_and_the_run_says_so() {
    let sandbox = with_exploit();
    for seed in [2, 3] {
        let run = sandbox.run(&format!("evolve --config config.toml --seed {seed}")).succeeds();
        assert!(run.stdout.contains("audit      exploit"), "{}", run.stdout);
    }
}

#[test]
fn a_creature_too_weak_to_move_has_no_gait() {
    let sandbox = with_changed("bounder", "/genome/strength", json!(1.0));
    let audit = first_line(&sandbox, "audit a.json");
    assert_eq!(audit["verdict"], "fragile");
    assert!(audit["reasons"][0].as_str().unwrap().contains("no gait"), "{audit}");
}

#[test]
fn a_trial_that_blows_up_is_counted() {
    let sandbox = with_changed("eel", "/trial/speed_limit", json!(0.1));
    let audit = first_line(&sandbox, "audit a.json");
    assert_eq!(audit["verdict"], "fragile");
    assert_eq!(check(&audit, "blow_ups")["passed"], false);
    assert_eq!(
        audit["skipped"][0],
        json!({"name": "travel", "reason": "its trial blew up", "applies": true})
    );
    assert_eq!(audit["complete"], false);
}

#[test]
fn a_loophole_is_named() {
    for (file, verdict, reason) in [
        ("competitor-motionless.json", "fragile", "it stands still"),
        ("walker-one-leap-sound.json", "exploit", "its travel is one leap"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "a.json",
            std::fs::read(repository_file(&format!("tests/exploit/{file}"))).unwrap(),
        );
        let audit = first_line(&sandbox, "audit a.json");
        assert!(
            audit["verdict"] == verdict && audit["reasons"][0].as_str().unwrap().contains(reason)
        );
    }
}

#[cfg(feature = "rapier")]
#[test]
fn every_try_in_a_second_engine_is_shown() {
    // Impulse joints cannot hold its long, thin branches.
    let audit = first_line(&Sandbox::new(), "audit vaulter");
    let attempts = audit["attempts"].as_array().unwrap();
    assert_eq!(attempts[0], json!({"engine": "rapier-impulse", "dt": 1.0 / 480.0, "share": null}));
    let [.., coarser, finest] = &attempts[..] else { panic!("{audit}") };
    assert_eq!(coarser["engine"], "rapier-multibody");
    let rapier = check(&audit, "rapier");
    assert!(rapier["value"] == finest["share"] && audit["complete"] == true);
    assert!(rapier["finding"].as_str().unwrap().contains("impulse joints: blown up"));
}

#[cfg(feature = "rapier")]
#[test]
fn an_engine_that_is_too_slow_leaves_its_check_undecided() {
    let sandbox = with_changed("eel", "/physics/dt", json!(2e-5));
    let mut creature = sandbox.json("a.json");
    creature["settings"]["trial"]["duration"] = json!(0.8);
    sandbox.write("a.json", creature.to_string());
    let audit = first_line(&sandbox, "audit a.json");
    assert_eq!((&audit["complete"], &audit["attempts"]), (&json!(false), &json!([])));
    assert!(audit["skipped"][0]["reason"].as_str().unwrap().starts_with("undecided"));
}

#[test]
fn bad_inputs_are_named_and_the_rest_still_run() {
    let sandbox = with_changed("eel", "/genome/max_parts", json!(200));
    let mut creature = sandbox.json("a.json");
    creature["settings"]["genome"]["min_parts"] = json!(200);
    sandbox.write("a.json", creature.to_string());
    let run = sandbox.run("audit a.json eel nowhere --json");
    let run = run.refuses(&["a.json: it grows no body", "nowhere: cannot be read"]);
    assert_eq!(run.json_lines().len(), 1);
}
