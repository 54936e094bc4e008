//! Training a controller, the senses and trials that go with it, and learning within evolution.

use serde_json::Value;

use crate::sandbox::Sandbox;

const BRIEF: &str = "--population 8 --set search.optimiser.updates=2 --set trial.duration=1 \
    --set trial.starts=2 --set confirm.enabled=false";

fn with_models() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("dog.xml", include_str!("../examples/dog.xml"));
    sandbox.write("pogo.xml", include_str!("models/trainees/pogo.xml"));
    sandbox
}

fn eval(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("eval {arguments} --json")).succeeds().json_lines().remove(0)
}

fn number(sandbox: &Sandbox, arguments: &str, key: &str) -> f64 {
    eval(sandbox, arguments)[key].as_f64().unwrap()
}

#[test]
fn every_controller_and_optimiser_resumes_exactly_and_scores_as_recorded() {
    let ways = [
        "pogo.xml --env hopper",
        "pogo.xml --env hopper --set search.method=cma-es --set search.optimiser.polish=2",
        "pogo.xml --env Hopper-v5 --set genome.controller=network --set trial.vary_mass=0.2",
        "dog.xml --set trial.push=0.3 --set trial.push_interval=0.4",
        "eel",
        "eel --set genome.feedback=false",
    ];
    for way in ways {
        let sandbox = with_models();
        sandbox.run(&format!("train {way} {BRIEF} --generations 3 --out whole")).succeeds();
        let halfway = format!("train {way} {BRIEF} --generations 2 --out run --threads 1");
        sandbox.run(&halfway).succeeds();
        sandbox.run("resume run --generations 3").succeeds();
        assert!(sandbox.files("run") == sandbox.files("whole"), "{way}");
        assert_eq!(eval(&sandbox, "run")["fitness"], sandbox.json("run/best.json")["fitness"]);
    }
}

#[test]
fn a_hopper_learns_with_its_senses_and_its_run_needs_no_other_file() {
    let sandbox = with_models();
    sandbox
        .run("train pogo.xml --env hopper --generations 6 --set trial.duration=3 --out run")
        .succeeds();
    std::fs::remove_file(sandbox.path("pogo.xml")).unwrap();
    let [before, after, numb] =
        ["run@0", "run", "run --no-senses"].map(|it| number(&sandbox, it, "return"));
    assert!(after > 1.5 * before && numb < 0.7 * after, "{before} {after} {numb}");
    let pushed = number(&sandbox, "run --set trial.push=4 --set trial.push_interval=0.2", "return");
    assert!(pushed < 0.7 * after, "{pushed} of {after}");

    let audit = sandbox.run("audit run --json").json_lines().remove(0);
    assert!(audit["skipped"].to_string().contains("jointed to the world"), "{audit}");
    for command in
        ["render run -o a.png", "report run -o a.html", "export run -o a.xml", "inspect run"]
    {
        sandbox.run(command).succeeds();
    }
    sandbox.run("export run -o policy.json").succeeds();
    let policy = sandbox.json("policy.json");
    let length = |list: &Value| list.as_array().unwrap().len();
    let layer = &policy["layers"][0];
    let lists =
        [&policy["mean"], &policy["std"], &layer["weights"][0], &layer["weights"], &layer["bias"]];
    assert_eq!((lists.map(length), &layer["activation"]), ([11, 11, 11, 3, 3], &"none".into()));
}

#[test]
fn a_robot_whose_knees_are_beyond_their_stops_stands_and_learns_to_trot() {
    let sandbox = with_models();
    let train = "train dog.xml --generations 8 --population 32 --set trial.duration=3 --out run";
    assert!(sandbox.run(train).succeeds().stderr.contains("torque motors get position servos"));
    let walk = eval(&sandbox, "run");
    assert!(walk["heading_distance"].as_f64().unwrap() > 1.0, "{walk}");
    assert!(walk["uprightness"].as_f64().unwrap() > 0.9 && walk["belly_contact"] == 0.0, "{walk}");
}

#[test]
fn knees_that_start_at_their_stops_as_a_urdfs_do_give_the_same_stance() {
    let sandbox = with_models();
    let dog = sandbox.text("dog.xml").replace(r#"-0.6"/>"#, r#"-0.6" ref="-0.6"/>"#);
    sandbox.write(
        "bent.xml",
        dog.replace(r#"pos="0 0 -0.2">"#, r#"pos="0 0 -0.2" euler="0 -0.6 0">"#),
    );
    let [straight, bent] = ["dog", "bent"].map(|name| {
        sandbox.run(&format!("train {name}.xml {BRIEF} --generations 1 --out {name}")).succeeds();
        number(&sandbox, name, "body_length")
    });
    assert!((straight - bent).abs() < 1e-6, "{straight} {bent}");
}

#[test]
fn margins_a_random_reset_and_a_start_beyond_the_stops_are_no_exploit() {
    let sandbox = with_models();
    sandbox.write("dog.xml", sandbox.text("dog.xml").replace("<geom ", r#"<geom margin="0.01" "#));
    let short =
        "--generations 1 --population 4 --set trial.duration=3 --set search.optimiser.updates=1";
    sandbox.run(&format!("train dog.xml --env ant {short} --out run")).succeeds();
    let audit = sandbox.run("audit run --json").succeeds().json_lines().remove(0);
    for name in ["lands", "vacuum", "energy"] {
        let mut checks = audit["checks"].as_array().unwrap().iter();
        assert_eq!(checks.find(|it| it["name"] == name).unwrap()["passed"], true, "{audit}");
    }
}

#[test]
fn an_untrained_creature_moves_as_it_did() {
    let sandbox = Sandbox::new();
    sandbox
        .run("train eel --generations 1 --set trial.perturb=false --set trial.starts=1 --out run")
        .succeeds();
    assert_eq!(number(&sandbox, "run", "distance"), number(&sandbox, "eel", "distance"));
}

#[test]
fn what_cannot_be_trained_is_refused_with_the_cause() {
    let sandbox = with_models();
    let dog = sandbox.text("dog.xml");
    sandbox.write("limp.xml", dog.split("<actuator>").next().unwrap().to_owned() + "</mujoco>");
    for (arguments, cause) in [
        ("limp.xml", "no actuator"),
        ("dog.xml --env hopper", "slides along x and z"),
        ("dog.xml --env humanoid", "an episode ends under 1 m"),
        ("pogo.xml --env ant", "needs a free joint"),
        ("pogo.xml", "--env"),
        ("golem", "only jointed bodies"),
        ("eel --env swimmer", "--env takes a model"),
        ("wrestler --task compete", "cannot compete"),
        ("dog.xml --set genome.controller=brain", "a model has none"),
    ] {
        sandbox.run(&format!("train {arguments} --out run")).refuses(&[cause]);
    }
    assert!(!sandbox.path("run").exists());
}

#[test]
fn a_list_of_terrains_is_the_mean_of_each() {
    let sandbox = Sandbox::new();
    let on = |seeds: &str| {
        let world = "--set world.roughness=0.03 --set trial.duration=2 --set confirm.enabled=false";
        number(&sandbox, &format!("hopper {world} --set world.terrain_seed={seeds}"), "fitness")
    };
    let [first, second, both] = ["4", "9", "[4,9]"].map(on);
    assert!(
        first != second && (both - first.midpoint(second)).abs() < 1e-12,
        "{first} {second} {both}"
    );
}

#[test]
fn a_creature_with_no_sensor_loses_nothing_without_senses_and_a_follower_does() {
    let sandbox = Sandbox::new();
    let kept = |name: &str| {
        number(&sandbox, &format!("{name} --no-senses"), "fitness")
            / number(&sandbox, name, "fitness")
    };
    sandbox.write("dog.xml", include_str!("../examples/dog.xml"));
    sandbox
        .run(&format!(
            "train dog.xml {BRIEF} --generations 2 --set genome.feedback=false --out run"
        ))
        .succeeds();
    assert_eq!(kept("run"), 1.0);
    assert!(kept("hound") < 0.5);
}

#[test]
fn newborns_learn_and_the_run_resumes_exactly() {
    let run = "evolve --population 16 --set trial.duration=1 --set confirm.enabled=false \
        --set genome.motion_sensors=true";
    let sandbox = Sandbox::new();
    let mean = |run: &str| {
        let stats = sandbox.text(&format!("{run}/stats.csv"));
        stats.lines().nth(1).unwrap().split(',').nth(2).unwrap().parse::<f64>().unwrap()
    };
    sandbox.run(&format!("{run} --generations 1 --out none")).succeeds();
    for inherited in [true, false] {
        let run = format!(
            "{run} --set search.learning.tries=3 --set search.learning.inherited={inherited}"
        );
        sandbox.run(&format!("{run} --generations 3 --out {inherited}")).succeeds();
        sandbox.run(&format!("{run} --generations 2 --out run --force")).succeeds();
        sandbox.run("resume run --generations 3").succeeds();
        assert!(sandbox.files("run") == sandbox.files(&inherited.to_string()));
        assert_eq!(eval(&sandbox, "run")["fitness"], sandbox.json("run/best.json")["fitness"]);
    }
    // The founders learn alike, and only their children differ.
    assert!(mean("true") == mean("false") && mean("true") > mean("none"));
    assert!(sandbox.bytes("true/stats.csv") != sandbox.bytes("false/stats.csv"));
}

#[test]
fn a_held_out_test_compares_what_eval_gives() {
    let sandbox = Sandbox::new();
    let study = "sweep --task walk --population 8 --generations 2 --set trial.duration=1 \
        --set confirm.enabled=false --vary world.roughness=0,0.05 --seeds 1..1 --out study";
    sandbox.run(study).succeeds();
    let test = "--test world.roughness=0.05 --test world.terrain_seed=[7,8]";
    let compared = sandbox.run(&format!("compare study {test} --json")).succeeds().stdout;
    let champions =
        Vec::from_iter(sandbox.files("study").into_keys().filter(|it| it.ends_with("best.json")));
    assert_eq!(champions.len(), 2);
    for champion in champions {
        let arguments = format!("study/{champion} {}", test.replace("--test", "--set"));
        assert!(
            compared.contains(&eval(&sandbox, &arguments)["fitness"].to_string()),
            "{compared}"
        );
    }
    sandbox.run(&format!("report study {test} -o a.html")).succeeds();
    assert!(sandbox.text("a.html").contains("world.terrain_seed"));
}
