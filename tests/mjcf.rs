//! `sim` and `dynamics` on MJCF files.

use std::fs;

use serde_json::{Value, json};
use sphyl_physics::{Model, mjcf};

use crate::sandbox::{Sandbox, repository_file};

const BALL: &str = r#"<mujoco><option timestep="0.001" gravity="0 0 -2"/>
  <worldbody><body pos="0 0 5"><freejoint/><geom size="0.1" mass="3"/></body></worldbody>
  <keyframe><key name="thrown" qpos="0 0 7 1 0 0 0" qvel="4 0 0 0 0 0"/></keyframe></mujoco>"#;

fn corpus(name: &str) -> String {
    let family = name.split('-').next().unwrap();
    repository_file(&format!("benches/corpus/{family}/{name}.xml"))
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs().max(1.0);
    let all_close = found.len() == expected.len() && found.iter().zip(expected).all(close);
    assert!(all_close, "{found:?} is not {expected:?}");
}

#[test]
fn dynamics_equals_mujoco_on_the_corpus() {
    let sandbox = Sandbox::new();
    let references: Vec<_> =
        fs::read_dir(repository_file("benches/corpus/reference")).unwrap().collect();
    assert_eq!(references.len(), 12);
    for path in references.into_iter().map(|entry| entry.unwrap().path()) {
        let model = corpus(path.file_stem().unwrap().to_str().unwrap());
        let ours = sandbox.run_args(&["dynamics", &model, "--states", path.to_str().unwrap()]);
        let theirs: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let (ours, theirs) = (ours.succeeds().json_lines(), theirs["states"].as_array().unwrap());
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in ours.iter().zip(theirs) {
            // Against the largest acceleration, which sets MuJoCo's own rounding error.
            let [ours, theirs] = [ours, theirs].map(|state| numbers(&state["qacc"]));
            let largest = theirs.iter().fold(0.0, |most, qacc| qacc.abs().max(most));
            let scaled = |all: &[f64]| all.iter().map(|qacc| qacc / largest).collect::<Vec<_>>();
            assert_close(&scaled(&ours), &scaled(&theirs), 1e-8);
        }
    }
}

#[test]
fn a_cart_pole_follows_its_equations_of_motion() {
    let (cart, pole, arm, gravity) = (3.0, 1.0, 0.5, 9.81);
    // The yy term of R I Rᵀ, for a turn of 30° about z.
    let inertia = 0.25 * 0.08 + 0.75 * 0.04 + pole * arm * arm;
    let (angle, spin, push, torque) = (0.7, 2.0, 1.5, -0.4);
    let (sin, cos) = libm::sincos(angle);
    let (coupling, total) = (pole * arm * cos, cart + pole);
    let forces = [push + pole * arm * spin * spin * sin, torque + pole * gravity * arm * sin];
    let expected =
        [inertia * forces[0] - coupling * forces[1], total * forces[1] - coupling * forces[0]]
            .map(|numerator| numerator / (total * inertia - coupling * coupling));

    let (sandbox, model) = (Sandbox::new(), repository_file("tests/models/cart-pole.xml"));
    let state = json!({"qpos": [3.0, angle], "qvel": [-1.0, spin], "qfrc": [push, torque]});
    sandbox.write("states.json", json!({"states": [state]}).to_string());
    let answer = sandbox.run_args(&["dynamics", &model, "--states", "states.json"]).succeeds();
    assert_close(&numbers(&answer.json_lines()[0]["qacc"]), &expected, 1e-12);

    // Weightless, the spring swings the pole from 0 to twice its 10° in half a period.
    let period =
        std::f64::consts::TAU * ((inertia - pole * arm * pole * arm / total) / 20.0).sqrt();
    let half = (period / 2.0).to_string();
    let swung = sandbox.run_args(&[
        "sim",
        &model,
        "--vacuum",
        "--dt",
        "1e-4",
        "--duration",
        &half,
        "--json",
    ]);
    let qpos = numbers(&swung.succeeds().json_lines()[0]["qpos"]);
    assert_eq!(qpos.len(), 2);
    assert_close(&qpos[1..], &[20_f64.to_radians()], 2e-3);
}

#[test]
fn a_thrown_ball_follows_the_files_gravity_step_and_keyframe() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.xml", BALL);
    for precision in ["f32", "f64"] {
        let run = sandbox.run(&format!(
            "sim ball.xml --duration 2 --keyframe thrown --precision {precision} --json"
        ));
        let report = &run.succeeds().json_lines()[0];
        assert_eq!(
            [&report["file"], &report["status"], &report["steps"]],
            [&json!("ball.xml"), &json!("ok"), &json!(2000)]
        );
        assert_close(&numbers(&report["com_start"]), &[0.0, 0.0, 7.0], 1e-6);
        assert_close(&numbers(&report["com_end"]), &[8.0, 0.0, 3.0], 1e-3);
        assert_close(&numbers(&report["momentum"]), &[12.0, 0.0, -12.0], 1e-3);
        assert_close(&numbers(&report["qpos"]), &[8.0, 0.0, 3.0, 1.0, 0.0, 0.0, 0.0], 1e-3);
        assert_close(
            &numbers(&json!([report["energy_start"], report["energy_end"]])),
            &[66.0; 2],
            1e-3,
        );
    }
    let weightless = sandbox.run("sim ball.xml --vacuum --dt 1/60 --json").succeeds().json_lines();
    assert_eq!(
        (numbers(&weightless[0]["com_end"]), &weightless[0]["steps"]),
        (vec![0.0, 0.0, 5.0], &json!(600))
    );
    assert!(sandbox.run("sim ball.xml --duration 1").succeeds().stdout.contains("ball.xml  ok"));
}

#[test]
fn a_result_does_not_depend_on_the_other_files_or_the_threads() {
    let sandbox = Sandbox::new();
    let names = (0..8).flat_map(|number| {
        ["capsule", "harsh", "box"].map(|family| format!("{family}-00{number}"))
    });
    let files: Vec<String> = names.map(|name| corpus(&name)).collect();
    let sim = |files: &[String], threads| {
        let mut arguments =
            vec!["sim", "--drive", "sine", "--duration", "1", "--json", "--threads", threads];
        arguments.extend(files.iter().map(String::as_str));
        sandbox.run_args(&arguments).succeeds().json_lines()
    };
    let together = sim(&files, "1");
    assert!(
        together
            .iter()
            .zip(&files)
            .all(|(report, file)| report["file"] == **file && report["status"] == "ok")
    );
    assert_eq!(sim(&files, "3"), together);
    assert_eq!(sim(&files[5..6], "1"), together[5..6]);
}

#[test]
fn a_bad_file_is_reported_and_the_rest_still_run() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.xml", BALL);
    sandbox.write("nan.xml", BALL.replace("0.1", "NaN"));
    sandbox.write("cut.xml", &BALL[..100]);
    sandbox.write("slow.xml", BALL.replace("0.001", "1e-30"));
    let run = sandbox.run("sim nan.xml absent.xml ball.xml cut.xml slow.xml --duration 0.1 --json");
    let run = run.refuses(&[
        "nan.xml:2: <geom> size",
        "absent.xml",
        "cut.xml:2",
        "slow.xml: its timestep",
    ]);
    assert_eq!(run.json_lines().len(), 1);
    sandbox.run("sim ball.xml --keyframe dropped").refuses(&["ball.xml", "dropped", "thrown"]);
}

#[test]
fn bad_states_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.xml", BALL);
    for (states, cause) in [
        ("[", "line 1"),
        (r#"{"states": [{"qpos": []}]}"#, "qvel"),
        (r#"{"states": [{"qpos": [1], "qvel": [], "qfrc": []}]}"#, "states[0]"),
    ] {
        sandbox.write("states.json", states);
        sandbox.run("dynamics ball.xml --states states.json").refuses(&["states.json", cause]);
    }
}

#[test]
fn remarks_name_the_included_file_and_cycles_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("robot/main.xml", r#"<mujoco><include file="parts/a.xml"/></mujoco>"#);
    sandbox.write("robot/parts/a.xml", r#"<mujoco><include file="b.xml"/></mujoco>"#);
    sandbox.write("robot/parts/b.xml", BALL.replace("mass=", "margin=\"1\" mass="));
    sandbox
        .run("sim robot/main.xml --duration 0.1")
        .exits(0, &["warning", "b.xml:2: contacts and stops are stiff"]);
    sandbox.write("robot/parts/b.xml", "<mujoco>\n<include file=\"parts/../main.xml\"/></mujoco>");
    sandbox.run("sim robot/main.xml").refuses(&["b.xml:2", "cycle"]);
}

#[test]
fn the_corpus_reads_without_a_warning() {
    for family in ["capsule", "box", "harsh"] {
        for number in 0..64 {
            assert_eq!(mjcf::read(corpus(&format!("{family}-{number:03}"))).unwrap().warnings, []);
        }
    }
}

/// Every word and number in a value's debug form.
fn words(value: impl std::fmt::Debug) -> Vec<String> {
    format!("{value:?}").split([' ', ',', '(', ')', '[', ']']).map(String::from).collect()
}

#[test]
fn a_written_scene_reads_back_the_same() {
    let awkward = ["classes", "masses", "bounds", "obstacles"]
        .map(|name| repository_file(&format!("tests/models/{name}.xml")));
    for path in awkward.into_iter().chain([corpus("harsh-000")]) {
        // Written once, every link and joint has a name.
        let original = mjcf::read(&path).unwrap();
        let mut named = mjcf::parse(&mjcf::write(&original).unwrap()).unwrap();
        assert_eq!(named.warnings, [], "{path}");
        Model::new(&named.body, &named.world).unwrap();
        for (link, original) in named.body.links.iter_mut().zip(&original.body.links) {
            link.name.clone_from(&original.name);
            link.joints
                .iter_mut()
                .zip(&original.joints)
                .for_each(|(a, b)| a.name.clone_from(&b.name));
        }
        let [found, expected] = [named, original]
            .map(|scene| words((scene.body, scene.world, scene.timestep, scene.keyframes)));
        assert_eq!(found.len(), expected.len(), "{path}");
        for (found, expected) in found.iter().zip(&expected) {
            match (found.parse(), expected.parse()) {
                (Ok(found), Ok(expected)) => assert_close(&[found], &[expected], 1e-12),
                _ => assert_eq!(found, expected, "{path}"),
            }
        }
    }
}

#[test]
fn names_stay_text() {
    let mut scene = mjcf::parse(BALL).unwrap();
    let name = "\"/><!-- &amp; 'é' -->";
    (scene.name, scene.body.links[0].name) = (format!("{name}\0"), name.into());
    let read = mjcf::parse(&mjcf::write(&scene).unwrap()).unwrap();
    assert_eq!((read.name, read.body.links[0].name.as_str()), (format!("{name}\u{FFFD}"), name));
}
