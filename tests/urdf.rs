//! URDF in the commands that take a model.

use serde_json::{Value, json};
use sphyl_physics::mjcf::Options;
use sphyl_physics::{Form, urdf};

use crate::sandbox::{Finished, Sandbox, repository_file};

const CRANE: &str = include_str!("models/crane.urdf");
/// Its lowest corner is 1 m under its origin.
const TETRAHEDRON: &str =
    "v 0 0 -1\nv 1 0 0\nv 0 1 0\nv -1 -1 0\nf 1 3 2\nf 1 4 3\nf 1 2 4\nf 2 3 4\n";

/// With every moment of inertia a tenth of its mass.
fn link(name: &str, mass: f64, more: &str) -> String {
    let moment = mass / 10.0;
    let inertia =
        format!(r#"ixx="{moment}" ixy="0" ixz="0" iyy="{moment}" iyz="0" izz="{moment}""#);
    let inertial = format!(r#"<inertial><mass value="{mass}"/><inertia {inertia}/></inertial>"#);
    format!("<link name=\"{name}\">{inertial}{more}</link>\n")
}

/// Named after its child.
fn joint(kind: &str, parent: &str, child: &str, more: &str) -> String {
    let links = format!(r#"<parent link="{parent}"/><child link="{child}"/>"#);
    format!("<joint name=\"{child}\" type=\"{kind}\">{links}{more}</joint>\n")
}

fn shape(kind: &str, geometry: &str) -> String {
    format!("<{kind}><geometry><{geometry}/></geometry></{kind}>")
}

fn robot(parts: &[String]) -> String {
    format!("<robot name=\"r\">\n{}</robot>", parts.concat())
}

fn sim(text: &str, flags: &str) -> Finished {
    let sandbox = Sandbox::new();
    sandbox.write("r.urdf", text);
    sandbox.write("r.csv", "time,a\n0,100\n");
    sandbox.run(&format!("sim r.urdf --json {flags}"))
}

#[track_caller]
fn assert_close(found: &Value, expected: &[f64], tolerance: f64) {
    let list = if found.is_array() { found.clone() } else { json!([found]) };
    let list: Vec<f64> = serde_json::from_value(list).unwrap();
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance;
    let all_close = list.len() == expected.len() && list.iter().zip(expected).all(close);
    assert!(all_close, "{list:?} is not {expected:?}");
}

/// crane.json holds the accelerations of MuJoCo 4.2.0's own import.
#[test]
fn accelerations_equal_mujocos() {
    let [model, states] =
        ["urdf", "json"].map(|it| repository_file(&format!("tests/models/crane.{it}")));
    let ours = Sandbox::new().run_args(&["dynamics", &model, "--states", &states]).succeeds();
    assert_eq!((ours.stderr.as_str(), ours.json_lines().len()), ("", 2));
    let theirs: Value = serde_json::from_str(include_str!("models/crane.json")).unwrap();
    for (ours, theirs) in ours.json_lines().iter().zip(theirs["states"].as_array().unwrap()) {
        let expected: Vec<f64> = serde_json::from_value(theirs["qacc"].clone()).unwrap();
        assert_close(&ours["qacc"], &expected, 1e-9);
    }
}

#[test]
fn a_floating_robot_is_set_down_and_stays_there() {
    for compliance in ["stiff", "model"] {
        let flags = format!("--floating --duration 2 --compliance {compliance}");
        let report = &sim(CRANE, &flags).succeeds().json_lines()[0];
        assert_close(&report["mass"], &[20.0 + 1.5 + 3.0 + 0.25 + 0.5 + 2.0], 1e-9);
        assert_close(&report["qpos"][2], &[0.1], 0.002);
        assert_close(&report["max_penetration"], &[0.0], 0.003);
    }
    let bare = robot(&[link("a", 1.0, "")]);
    sim(&bare, "--floating --duration 0.01").exits(0, &["nothing to stand on"]);
}

#[test]
fn each_shape_is_set_down_on_its_lowest_point() {
    for (geometry, height) in [
        (r#"box size="1 2 3""#, 1.5),
        (r#"sphere radius="0.4""#, 0.4),
        (r#"cylinder radius="0.4" length="0.2""#, 0.1),
        (r#"capsule radius="0.1" length="2""#, 1.1),
    ] {
        let text = robot(&[link("a", 1.0, &shape("collision", geometry))]);
        let report = &sim(&text, "--floating --duration 0.1").succeeds().json_lines()[0];
        assert_close(&report["com_start"], &[0.0, 0.0, height], 1e-12);
        assert_close(&report["com_end"], &[0.0, 0.0, height], 0.002);
    }
}

#[test]
fn a_root_called_world_floats_once() {
    for kind in ["fixed", "floating"] {
        let body = link("a", 2.0, &shape("collision", r#"sphere radius="0.5""#));
        let mount = joint(kind, "world", "a", r#"<origin xyz="1 0 7"/>"#);
        let text = robot(&[r#"<link name="world"/>"#.into(), body, mount]);
        let done = sim(&text, "--floating --duration 0.01").succeeds();
        assert_close(&done.json_lines()[0]["com_start"], &[1.0, 0.0, 0.5], 1e-12);
        let coordinates = done.json_lines()[0]["qpos"].as_array().unwrap().len();
        assert_eq!((coordinates, done.stderr.as_str()), (7, ""));
    }
}

#[test]
fn effort_friction_and_mimic_give_the_motion_of_newtons_law() {
    let limit = r#"<limit lower="-9" upper="9" effort="7"/>"#;
    let driven = joint("prismatic", "base", "a", &format!(r#"{limit}<dynamics friction="1"/>"#));
    let mimic = format!(r#"{limit}<mimic joint="a" multiplier="-2" offset="0.25"/>"#);
    let links = [link("base", 1.0, ""), link("a", 2.0, ""), link("b", 1.0, "")].concat();
    let text = robot(&[links, driven, joint("prismatic", "base", "b", &mimic)]);
    // (7 − 1) N on 2 kg + (−2)² × 1 kg
    let report = &sim(&text, "--controls r.csv --duration 1").succeeds().json_lines()[0];
    assert_close(&report["qpos"], &[0.5, 0.25 - 2.0 * 0.5], 0.01);

    let stray = text.replace("mimic joint=\"a\"", "mimic joint=\"z\"");
    let done = sim(&stray, "--controls r.csv --duration 1").exits(0, &["\"z\", which is no joint"]);
    assert_close(&done.json_lines()[0]["qpos"], &[1.5, 0.0], 0.01);
}

#[test]
fn a_joint_starts_within_its_stops_and_overlapping_links_lie_still() {
    let ball = shape("collision", r#"sphere radius="0.3""#);
    let knee = r#"<origin xyz="0.1 0 0"/><limit lower="-2.8" upper="-0.9" effort="1"/>"#;
    let slide = r#"<origin xyz="0 0.1 0"/><axis xyz="0 1 0"/><limit lower="-1" upper="1"/>"#;
    let links = ["a", "b", "c"].map(|name| link(name, 1.0, &ball)).concat();
    let text =
        robot(&[links, joint("revolute", "a", "b", knee), joint("prismatic", "b", "c", slide)]);
    let report = &sim(&text, "--vacuum --duration 0.5").succeeds().json_lines()[0];
    assert_close(&report["qpos"], &[-0.9, 0.0], 1e-5);
}

#[test]
fn links_that_are_apart_at_the_start_collide() {
    let ball = shape("collision", r#"sphere radius="0.1""#);
    let slide =
        |x: f64| format!(r#"<origin xyz="{x} 0 0"/><limit lower="-9" upper="9" effort="1"/>"#);
    let links = [link("base", 1.0, ""), link("a", 1.0, &ball), link("b", 1.0, &ball)].concat();
    let slides = [("a", 0.0), ("b", 0.3)].map(|it| joint("prismatic", "base", it.0, &slide(it.1)));
    let done = sim(&robot(&[links, slides.concat()]), "--controls r.csv --duration 2").succeeds();
    // Their centre moves as 2 kg under 1 N, and the gap between them has closed.
    assert_close(&done.json_lines()[0]["qpos"], &[1.05, 0.95], 0.05);
}

#[test]
fn missing_masses_are_named_and_made_good() {
    let cube = shape("collision", r#"box size="0.1 0.1 0.1""#);
    let hinge = |parent, child| joint("continuous", parent, child, r#"<origin xyz="0 1 0"/>"#);
    let text = robot(&[
        link("base", 1.0, ""),
        format!(r#"<link name="gimbal"/><link name="wheel">{cube}</link><link name="dial"/>"#),
        r#"<link name="bob"><inertial><mass value="2"/></inertial></link>"#.into(),
        hinge("base", "gimbal") + &hinge("gimbal", "bob"),
        hinge("base", "wheel") + &hinge("base", "dial"),
    ]);
    let warnings = [
        r#"r.urdf:3: link "gimbal": it moves but has no mass"#,
        "as dense as water",
        "given 1 g",
        r#"link "bob": a moment of its inertia is 0"#,
    ];
    let report = &sim(&text, "--duration 0.2").exits(0, &warnings).json_lines()[0];
    assert_eq!(report["status"], "ok");
    assert_close(&report["mass"], &[2.0 + 1.0 + 0.001], 1e-9);
}

#[test]
fn meshes_are_found_by_each_kind_of_name() {
    let sandbox = Sandbox::new();
    for folder in ["src/arm", "elsewhere/stack/tool"] {
        sandbox.write(&format!("{folder}/meshes/a.obj"), TETRAHEDRON);
    }
    let absolute = format!("file://{}", sandbox.path("src/arm/meshes/a.obj").display());
    let run = |name: &str| {
        let mesh = shape("collision", &format!(r#"mesh filename="{name}" scale="1 -1 0.25""#));
        sandbox.write("src/arm/urdf/R.URDF", robot(&[link("a", 1.0, &mesh)]));
        let words = ["sim", "src/arm/urdf/R.URDF", "--floating", "--duration", "0.002", "--json"];
        let mut command = sandbox.command(&words);
        Finished::from(command.env("ROS_PACKAGE_PATH", sandbox.path("elsewhere")).output().unwrap())
    };
    for name in ["package://arm/meshes/a.obj", "../meshes/a.obj", &absolute] {
        assert_close(&run(name).succeeds().json_lines()[0]["com_start"][2], &[0.25], 1e-9);
    }
    run("package://arm/meshes/b.obj").refuses(&["R.URDF:2", "b.obj", "no such file in"]);
    run("package://leg/b.obj").refuses(&["the package leg", "ROS_PACKAGE_PATH"]);
    sandbox.write("src/arm/meshes/a.obj", "v 0 0 0\nf 1 2 3\n");
    run("../meshes/a.obj").refuses(&["collision mesh \"../meshes/a.obj\"", "not valid OBJ"]);
    run("package://tool/meshes/a.obj").succeeds();
}

#[test]
fn looks_are_read_only_for_drawing_and_never_refuse_a_robot() {
    let mut options = Options::default();
    let crane = repository_file("tests/models/crane.urdf");
    let colours = |options| -> Vec<_> {
        let links = urdf::read(&crane, options).unwrap().body.links;
        links.iter().flat_map(|link| &link.visuals).map(|it| it.colour.unwrap()).collect()
    };
    assert!(colours(options).is_empty());
    options.visuals = true;
    assert_eq!(colours(options), [[0.9, 0.7, 0.1], [0.4; 3], [0.9, 0.7, 0.1], [0.4; 3]]);

    let sandbox = Sandbox::new();
    let looks = shape("visual", r#"mesh filename="gone.dae""#) + &shape("visual", "cone");
    let solid = shape("collision", r#"cylinder radius="1" length="4""#);
    sandbox.write("r.urdf", robot(&[link("a", 1.0, &(looks + &solid))]));
    assert_eq!(sandbox.run("sim r.urdf --duration 0.01").succeeds().stderr, "");
    let warning = r#"r.urdf:2: visual mesh "gone.dae": not drawn: there is no such file"#;
    sandbox.run("render r.urdf --size 32x32 -o r.png").exits(0, &[warning, "<cone>"]);
    let drawn = &urdf::read(sandbox.path("r.urdf"), options).unwrap().body.links[0].visuals;
    assert_eq!(drawn[0].form, Form::Cylinder { radius: 1.0, half_length: 2.0 });
}

#[test]
fn files_as_people_save_them_give_the_same_motion() {
    let motion = |name: &str, text: &str| {
        let sandbox = Sandbox::new();
        sandbox.write(name, text);
        let done = sandbox.run(&format!("sim {name} --drive sine --duration 0.1 --json"));
        done.succeeds().json_lines()[0]["qpos"].clone()
    };
    let foreign = "<gazebo><sensor:camera drake:on='1'/></gazebo><!-- a -- b --></robot>";
    for (name, text) in [
        ("A.Urdf.txt", format!("\u{FEFF}\n{}", CRANE.replace('\n', "\r\n"))),
        ("a.xml", CRANE.replace("</robot>", foreign)),
        ("a.urdf", CRANE.replace("<origin xyz", "<Origin XYZ").replace("revolute", "Revolute")),
    ] {
        assert_eq!(motion(name, &text), motion("a.urdf", CRANE), "{name}");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_the_cause() {
    let nested = format!("{}{}</robot>", "<a>".repeat(50_000), "</a>".repeat(50_000));
    for (old, new, phrases) in [
        ("0 0.02 0.6", "0 0,02 0.6", &["r.urdf:18", "joint \"luff\"", "xyz", "3 numbers"][..]),
        ("0 0.02 0.6", "0 x 0.02 0.6", &["r.urdf:18", "3 numbers"]),
        ("0 0.02 0.6", "0 ${y} 0.6", &["r.urdf:18", "xacro"]),
        ("<link name=\"tip\"/>", "<xacro:tip/>", &["xacro robot.urdf.xacro"]),
        ("\"revolute\"", "\"hinge\"", &["r.urdf:16", "must be one of revolute"]),
        ("0 2 0.5", "0 0 0", &["joint \"luff\"", "no direction"]),
        ("<child link=\"jib\"/>", "", &["r.urdf:16", "needs child"]),
        ("<child link=\"jib\"/>", "<child link=\"gib\"/>", &["there is no link \"gib\""]),
        ("<child link=\"jib\"/>", "<child link=\"hook\"/>", &["closed loops"]),
        ("<parent link=\"tower\"/>", "<parent link=\"hook\"/>", &["circle"]),
        ("</robot>", "<link name=\"spare\"/></robot>", &["link \"spare\"", "one root"]),
        ("</robot>", "<link name=\"tip\"/></robot>", &["an earlier link has that name"]),
        ("<axis xyz=\"0 2 0.5\"/>", "<mimic joint=\"luff\"/>", &["<mimic>", "circle"]),
        ("value=\"1.5\"", "value=\"-1.5\"", &["link \"jib\"", "0 or more"]),
        ("value=\"1.5\"", "value=\"nan\"", &["r.urdf:26", "must be a number"]),
        ("radius=\"0.05\"", "radius=\"-1\"", &["link \"hook\"", "sizes"]),
        ("</robot>", "", &["cut short"]),
        ("</robot>", &nested, &["nested more than 2048"]),
    ] {
        assert!(CRANE.contains(old), "{old}");
        sim(&CRANE.replace(old, new), "").refuses(phrases);
    }
    sim("<mujoco/>", "").refuses(&["not URDF", "<mujoco>"]);
    sim("<robot/>", "").refuses(&["no <link>"]);
}

#[test]
fn the_flags_reach_each_command() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.urdf", robot(&[link("a", 2.0, &shape("collision", "sphere radius='1'"))]));
    let state =
        json!({"qpos": [0, 0, 0, 1, 0, 0, 0], "qvel": vec![0; 6], "qfrc": [4, 0, 0, 0, 0, 1]});
    sandbox.write("s.json", json!({"states": [state]}).to_string());
    let answer = sandbox.run("dynamics ball.urdf --floating --states s.json").succeeds();
    assert_close(&answer.json_lines()[0]["qacc"], &[2.0, 0.0, -9.81, 0.0, 0.0, 5.0], 1e-9);

    let depth = |flags: &str| {
        let bench = "bench ball.urdf --floating --engine sphyl --dt 0.002 --fine-dt none --json";
        let done = sandbox.run(&format!("{bench} --duration 0.2 {flags}")).succeeds();
        done.json_lines()[0]["results"][0]["max_penetration"].as_f64().unwrap()
    };
    assert!(depth("") > 0.0 && depth("--compliance model") != depth(""));

    sandbox.write("m.xml", include_str!("models/cart-pole.xml"));
    sandbox.run("sim m.xml --floating --duration 0.01").exits(0, &["m.xml", "no effect"]);
}
