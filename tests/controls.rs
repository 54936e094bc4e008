//! `sim --controls`, and one model that is given many times.

use serde_json::Value;
use sphyl_evolve::{Creature, Trial};
use sphyl_physics::glam::DVec3;

use crate::sandbox::Sandbox;

/// Two sliders of 1 kg, each pushed by its control.
const SLIDERS: &str = r#"<mujoco><option timestep="0.01"/><worldbody>
    <body><joint name="a" type="slide" axis="1 0 0"/><geom size="0.1" mass="1"/></body>
    <body pos="0 1 0"><joint name="b" type="slide" axis="1 0 0"/><geom size="0.1" mass="1"/></body>
  </worldbody><actuator><motor name="left_a" joint="a"/><motor name="b" joint="b"/></actuator></mujoco>"#;
const TABLE: &str = "time,left_a,b\n0,1.5,-2\n0.2,0,4\n0.5,-1,0.25\n";

fn replay(table: &str, flags: &str) -> crate::sandbox::Finished {
    let sandbox = Sandbox::new();
    sandbox.write("m.xml", SLIDERS);
    sandbox.write("c.csv", table);
    sandbox.run(&format!("sim m.xml --controls c.csv --json --precision f64 {flags}"))
}

#[track_caller]
fn assert_speeds(report: &Value, expected: [f64; 2]) {
    let speeds: [f64; 2] = serde_json::from_value(report["qvel"].clone()).unwrap();
    assert!((0..2).all(|it| (speeds[it] - expected[it]).abs() < 1e-9), "{speeds:?}");
}

#[test]
fn an_export_replays_as_the_creatures_trial() {
    let sandbox = Sandbox::new();
    let mut stored: Value = serde_json::from_str(include_str!("../zoo/quadruped.json")).unwrap();
    stored["settings"]["trial"]["duration"] = 1.5.into();
    sandbox.write("c.json", stored.to_string());
    let creature = Creature::open(&sandbox.path("c.json")).unwrap();
    let (phenotype, mut path) = (creature.grow().unwrap(), Vec::new());
    Trial::new(&phenotype, creature.trial_plan(&phenotype))
        .observed_by(|moment, it| path.extend((!moment.settling).then(|| it.centre_of_mass())))
        .run();
    let (start, end) = (path[0], path[path.len() - 1]);

    sandbox.run("export c.json -o c.xml").succeeds();
    let dt = creature.settings.physics.dt;
    let done = sandbox.run(&format!("sim c.xml --controls c.controls.csv --dt {dt} --json"));
    let report = &done.succeeds().json_lines()[0];
    let replayed: DVec3 = serde_json::from_value(report["com_end"].clone()).unwrap();
    assert_eq!(report["steps"], (1.5 / dt).round() as u64);
    assert!(start.distance(end) > 0.3, "{start} to {end}");
    assert!(replayed.distance(end) < 0.02 * start.distance(end), "{replayed} is not {end}");
}

#[test]
fn each_row_is_held_until_the_next_however_the_table_was_saved() {
    // The impulses, with the last row held for 0.3 s.
    let expected = [1.5 * 0.2 - 0.3, -2.0 * 0.2 + 4.0 * 0.3 + 0.25 * 0.3];
    for table in [
        TABLE,
        &TABLE.replace(',', ";").replace('.', ",").replace('\n', "\r\n"),
        &TABLE.replace(',', "\t").replace('-', "−").to_uppercase(),
        &format!("\u{FEFF}Run 3, left leg\n,,\n\n{}", TABLE.replace('\n', ",\n,,,\n\n")),
        "time,note,left_a,b\n0,go,1.5,-2\n0.2,,0,4\n0.5,stop,-1,0.25\n",
        &format!("# {}# the end", TABLE.replace(',', " , ")),
        ",B,\"Time (s)\",Left A\n0,-2,0,1.5\n1,4e0,.2,0\n2,\"0.25\",0.5,-1",
    ] {
        let done = replay(table, "").succeeds();
        assert_eq!(done.stderr, "", "{table}");
        assert_speeds(&done.json_lines()[0], expected);
    }
    let longer = replay("time,b\n0.5,2\n", "--duration 2").exits(0, &["no column", "\"left_a\""]);
    assert_speeds(&longer.json_lines()[0], [0.0, 3.0]);
}

#[test]
fn a_bad_table_is_refused_with_its_line_and_the_cause() {
    for (table, phrases) in [
        ("0,1,2\n", &["c.csv", "heading `time`"][..]),
        ("time,left_a,b\n", &["no rows"]),
        ("title\n\ntime,left_a,b\n\n0,1,2\n\n\n1,fast,2\n", &["line 8", "\"left_a\" is fast"]),
        ("time,left_a,b\n0,1\n", &["line 2", "no value for \"b\""]),
        ("time,left_a,b\n0,1,5,2\n", &["line 2", "4 cells"]),
        ("time,left_a,b\n0,1,2\n#N/A,1,2\n", &["line 3", "not a number"]),
        ("time;left_a;b\n0,5;1.500;2\n", &["line 2", "decimals or thousands"]),
        ("time,left_a,b\n0,nan,2\n", &["line 2", "not a number"]),
        ("time;left_a;b\n0;1,500;2\n", &["line 2", "decimals or thousands"]),
        ("time,left_a,b\n1,1,2\n0.5,1,2\n", &["line 3", "must be later"]),
        ("time,left_a,c\n0,1,2\n", &["m.xml", "no actuator is named \"c\"", "\"left_a\", \"b\""]),
        ("time,b,B\n0,1,2\n", &["two columns"]),
    ] {
        replay(table, "").refuses(phrases);
    }
    replay(TABLE, "--drive sine").refuses(&["--drive", "--controls"]);
}

#[test]
fn a_model_that_is_given_many_times_is_run_each_time_and_read_once() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", SLIDERS.replace("<option", "<option wobble='1'"));
    sandbox.write("b.xml", SLIDERS);
    let done = sandbox.run("sim a.xml b.xml a.xml a.xml --duration 0.1 --json").succeeds();
    let files: Vec<_> = done.json_lines().iter().map(|line| line["file"].clone()).collect();
    assert_eq!(files, ["a.xml", "b.xml", "a.xml", "a.xml"]);
    assert_eq!(done.stderr.matches("wobble").count(), 1);
}
