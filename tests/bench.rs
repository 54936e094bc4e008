//! `sphyl bench`, and `sphyl sim` in other engines.

use serde_json::Value;

use crate::sandbox::{Sandbox, repository_file};

const SHORT: &str = "--duration 0.2 --dt 1/60,1/120 --fine-dt 1/480";
const NO_PYTHON: &str = "--python ./no-such-python";

/// With two capsules in a/, a box in b/ and an evolved swimmer.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, source) in [
        ("a/one.xml", "benches/corpus/capsule/capsule-000.xml"),
        ("a/two.xml", "benches/corpus/capsule/capsule-001.xml"),
        ("b/box.xml", "benches/corpus/box/box-000.xml"),
        ("swimmer.json", "evolve/tests/fixtures/run-v1/best.json"),
    ] {
        sandbox.write(name, std::fs::read(repository_file(source)).unwrap());
    }
    sandbox
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[test]
fn json_has_a_line_per_good_input_in_order() {
    let inputs = "a/two.xml b/box.xml missing.xml swimmer.json a/one.xml";
    let reports = sandbox()
        .run(&format!("bench {inputs} {SHORT} --engine sphyl,sphyl-explicit --json"))
        .refuses(&["missing.xml"])
        .json_lines();
    let files: Vec<_> = reports.iter().map(|report| report["file"].as_str().unwrap()).collect();
    assert_eq!(files, ["a/two.xml", "b/box.xml", "swimmer.json", "a/one.xml"]);
    for report in &reports {
        let results = report["results"].as_array().unwrap();
        let engines: Vec<_> = results.iter().map(|result| &result["engine"]).collect();
        assert_eq!(engines, ["sphyl", "sphyl", "sphyl-explicit", "sphyl-explicit"]);
        assert_eq!((&results[1]["status"], number(&results[1]["dt"])), (&"ok".into(), 1.0 / 120.0));
        assert!(number(&results[1]["drift"]) < 1e-4 && number(&results[1]["energy_error"]) < 0.01);
        assert!(
            number(&results[1]["error"]) > 0.0 && number(&results[1]["seconds_per_step"]) >= 0.0
        );
    }
}

#[test]
fn tables_tell_of_every_figure_and_of_what_is_missing() {
    let sandbox = sandbox();
    let finished = sandbox
        .run(&format!("bench a b {SHORT} {NO_PYTHON} --all --plot errors.svg"))
        .exits(0, &["mujoco is left out: ./no-such-python cannot be run"]);
    for phrase in ["== a\n", "== b/box.xml\n", "0/2", "goes m", "cost of 5%"] {
        assert!(finished.stdout.contains(phrase), "no {phrase:?} in {}", finished.stdout);
    }
    let plot = sandbox.text("errors.svg");
    assert!(
        plot.contains("sphyl-explicit") && plot.contains("b/box.xml") && !plot.contains("mujoco")
    );
    sandbox.run(&format!("bench a --engine mujoco {NO_PYTHON}")).exits(1, &["no-such-python"]);
}

#[cfg(feature = "rapier")]
#[test]
fn three_creatures_take_one_screen_with_the_swimmer_apart() {
    let text = Sandbox::new().run(&format!("bench hopper eel bounder {SHORT}")).succeeds().stdout;
    assert!(text.lines().count() <= 24 && !text.contains("explicit"), "{text}");
    assert!(text.contains("== hopper, bounder\n") && text.contains("== eel\n"), "{text}");
    assert_eq!(text.matches("Against Rapier, Sphyl (in lanes) clearly wins on").count(), 2);
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text_in_the_plot() {
    let sandbox = sandbox();
    sandbox.write("<script>&.xml", sandbox.bytes("b/box.xml"));
    sandbox.run(&format!("bench <script>&.xml {SHORT} --engine sphyl --plot p.svg")).succeeds();
    assert!(sandbox.text("p.svg").contains("&lt;script&gt;&amp;.xml"));
}

#[test]
fn chains_run_from_2_to_256_links() {
    let costs = Sandbox::new()
        .run("bench --links --engine sphyl --duration 0.05 --json")
        .succeeds()
        .json_lines();
    let links: Vec<_> = costs.iter().map(|cost| cost["links"].as_u64().unwrap()).collect();
    assert_eq!(links, [2, 4, 8, 16, 32, 64, 128, 256]);
    assert!(costs.iter().all(|cost| cost["seconds_per_step"].is_f64()), "{costs:?}");
}

#[test]
fn bad_flags_are_refused_before_any_work() {
    let sandbox = sandbox();
    for (flags, phrase) in [
        ("--engine bullet", "the engines are sphyl, "),
        ("--dt 1/60,0", "must be from"),
        ("--dt 1/240 --fine-dt 1/120", "must be under the least --dt, 1/240"),
        ("--duration 1000", "at most 600"),
        ("--sample some", "a whole number"),
        ("--plot plot.png", "must end in .svg"),
        ("--plot nowhere/plot.svg", "no such folder"),
        ("--plot plot.svg --fine-dt none", "no errors to plot"),
        ("--links", "cannot be used with"),
    ] {
        sandbox.run(&format!("bench a {flags}")).refuses(&[phrase]);
    }
}

#[cfg(feature = "rapier")]
#[test]
fn rapier_moves_a_corpus_creature_as_we_do() {
    let sandbox = sandbox();
    let sim = |engine: &str| {
        let words = format!(
            "sim b/box.xml --drive sine --vacuum --dt 1/960 --duration 0.5 --engine {engine} --json"
        );
        sandbox.run(&words).succeeds().json_lines().remove(0)
    };
    let ours = sim("sphyl");
    let qpos =
        |report: &Value| report["qpos"].as_array().unwrap().iter().map(number).collect::<Vec<_>>();
    for engine in ["rapier-impulse", "rapier-multibody"] {
        let theirs = sim(engine);
        assert_eq!((&theirs["steps"], qpos(&theirs).len()), (&ours["steps"], qpos(&ours).len()));
        let apart =
            qpos(&ours).iter().zip(qpos(&theirs)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        assert!(apart > 0.0 && apart < 0.02, "{engine}: {apart}");
    }
    assert!(number(&sim("rapier-impulse")["max_joint_gap"]) > 0.0);
    sandbox.run("sim b/box.xml --engine rapier-impulse --precision f64").refuses(&["f32 only"]);
}

#[cfg(feature = "rapier")]
#[test]
fn what_rapier_lacks_is_named() {
    let sandbox = Sandbox::new();
    let body = r#"<body><joint type="free" damping="1"/><geom size="0.1"/></body>"#;
    sandbox.write("damped.xml", format!("<mujoco><worldbody>{body}</worldbody></mujoco>"));
    sandbox.run("sim damped.xml --engine rapier-impulse").refuses(&["damped.xml", "free joint"]);
    let reports = sandbox
        .run(&format!("bench damped.xml {SHORT} --engine rapier-impulse --json"))
        .exits(0, &["rapier-impulse cannot run it"])
        .json_lines();
    assert_eq!(reports[0]["results"][0]["status"], "refused");
}

#[cfg(not(feature = "rapier"))]
#[test]
fn a_build_without_rapier_says_so() {
    let sandbox = sandbox();
    sandbox.run("sim b/box.xml --engine rapier-impulse").refuses(&["without its `rapier` feature"]);
    sandbox.run(&format!("bench b {SHORT} {NO_PYTHON}")).exits(0, &["rapier-impulse is left out"]);
}

#[test]
#[ignore = "needs MuJoCo's Python wheel: run by `.ci/run mujoco_bench`"]
fn mujoco_is_given_the_same_work_and_its_resets_are_blow_ups() {
    let sandbox = Sandbox::new();
    let model = |gravity: f64, gear: f64| {
        format!(
            r#"<mujoco><option gravity="0 0 {gravity}"/><worldbody>
            <body><joint name="a" type="slide" axis="0 1 0"/><geom size="0.1" mass="2"/></body>
            <body pos="5 0 0"><freejoint/><geom size="0.1" mass="2"/></body>
            </worldbody><actuator><motor joint="a" gear="{gear}"/></actuator></mujoco>"#
        )
    };
    sandbox.write("pushed.xml", model(-2.0, 10.0));
    sandbox.write("blasted.xml", model(0.0, 1e11));
    let flags = "--engine sphyl,mujoco,mujoco-discrete --dt 1/960 --duration 3 --json";
    let reports = sandbox
        .run_with_mujoco(&format!("bench pushed.xml blasted.xml {flags}"))
        .succeeds()
        .json_lines();
    for result in reports[0]["results"].as_array().unwrap() {
        // Half the mass falls by gt²/2. The other half, pushed by a sin 2πt, moves at a / 2π.
        let moved = &result["displacement"];
        assert!((number(&moved[2]) + 4.5).abs() < 0.01, "{result}");
        assert!(
            (number(&moved[1]) - 0.5 * 3.0 * 5.0 / std::f64::consts::TAU).abs() < 0.02,
            "{result}"
        );
        assert!(
            number(&result["seconds_per_step"]) > 0.0 && number(&result["energy_error"]) < 1e-4
        );
    }
    assert!(
        reports[1]["results"]
            .as_array()
            .unwrap()
            .iter()
            .all(|result| result["status"] == "unstable")
    );
    assert!(!sandbox.path("MUJOCO_LOG.TXT").exists());
}

#[test]
#[ignore = "needs MuJoCo's Python wheel: run by `.ci/run mujoco_bench`"]
fn mujoco_is_a_second_opinion_and_can_be_probed() {
    let sandbox = Sandbox::new();
    let audits = sandbox.run_with_mujoco("audit eel quadruped moth --json").succeeds().json_lines();
    for audit in &audits {
        let mut checks = audit["checks"].as_array().unwrap().iter();
        let kept = number(&checks.find(|check| check["name"] == "mujoco").unwrap()["value"]);
        assert!((kept - 1.0).abs() < 0.15 && kept != 1.0, "{}: {kept}", audit["file"]);
    }
    sandbox.run_with_mujoco("probe --engine mujoco-rk4 --bodies 16 --out .").succeeds();
    crate::probe::assert_shown_again(&sandbox, |command| sandbox.run_with_mujoco(command));
}
