use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat3, DVec3};

use super::*;
use crate::actuator::Drive;
use crate::inertia::Inertia;
use crate::joint::JointKind;

const ARM: &str = r#"<worldbody><body><joint name="j"/><geom size="0.1"/></body></worldbody>"#;

fn model(sections: &str) -> Scene {
    parse(&format!("<mujoco>{sections}</mujoco>")).unwrap()
}

fn one_body(contents: &str) -> String {
    format!("<worldbody><body>{contents}</body></worldbody>")
}

fn tensor(inertia: Inertia) -> DMat3 {
    let axes = DMat3::from_quat(inertia.pose.orientation);
    axes * DMat3::from_diagonal(inertia.moments) * axes.transpose()
}

#[test]
fn every_orientation_form_gives_the_same_turn() {
    // A third of a turn about (1, 1, 1) takes x to y and y to z.
    for (compiler, orientation) in [
        ("", r#"quat="2 2 2 2""#),
        ("", r#"axisangle="1 1 1 120""#),
        (r#"angle="radian""#, r#"axisangle="1 1 1 2.0943951023931953""#),
        ("", r#"euler="90 90 0""#),
        (r#"eulerseq="XYZ""#, r#"euler="90 0 90""#),
        ("", r#"xyaxes="0 3 0 0 1 1""#),
    ] {
        let scene =
            model(&format!("<compiler {compiler}/><worldbody><body {orientation}/></worldbody>"));
        let turn = DMat3::from_quat(scene.body.links[0].pose.orientation);
        assert!(
            turn.abs_diff_eq(DMat3::from_cols(DVec3::Y, DVec3::Z, DVec3::X), 1e-14),
            "{orientation}"
        );
    }
}

#[test]
fn classes_nest_and_a_short_array_keeps_its_tail() {
    let scene = model(
        r#"<default><geom type="box" size="1 2 3"/>
             <default class="a"><geom size="4"/><default class="b"><geom density="1"/></default></default>
           </default>
           <worldbody><body childclass="b"><geom size="5 6"/><body><geom class="main"/></body></body></worldbody>"#,
    );
    let masses: Vec<f64> = scene.body.links.iter().map(crate::Link::mass).collect();
    assert_eq!(masses, [8.0 * 5.0 * 6.0 * 3.0, 8.0 * 6.0 * 1000.0]);
}

#[test]
fn a_rotated_inertial_frame_gives_r_i_r_transposed() {
    let inertia = |attributes| {
        let scene = model(&one_body(&format!(r#"<inertial pos="0 0 0" mass="1" {attributes}/>"#)));
        tensor(scene.body.links[0].inertia.unwrap())
    };
    let expected = DMat3::from_cols_array(&[3.0, -1.0, 0.0, -1.0, 3.0, 0.0, 0.0, 0.0, 5.0]);
    assert!(inertia(r#"euler="0 0 45" diaginertia="2 4 5""#).abs_diff_eq(expected, 1e-14));
    assert!(inertia(r#"fullinertia="3 3 5 -1 0 0""#).abs_diff_eq(expected, 1e-14));
    let skew = DMat3::from_cols_array(&[3.0, 0.3, -0.2, 0.3, 4.0, 0.5, -0.2, 0.5, 5.0]);
    assert!(inertia(r#"fullinertia="3 4 5 0.3 -0.2 0.5""#).abs_diff_eq(skew, 1e-13));
}

#[test]
fn degrees_apply_to_angles_alone() {
    let attributes = r#"range="-90 90" ref="90" springref="180" stiffness="7" damping="3""#;
    let joints =
        format!(r#"<joint {attributes}/><joint type="slide" {attributes}/><geom size="1"/>"#);
    let scene = model(&one_body(&joints));
    let [hinge, slide] = &scene.body.links[0].joints[..] else { panic!("two joints") };
    assert_eq!(hinge.range, Some([-FRAC_PI_2, FRAC_PI_2]));
    assert_eq!(
        [hinge.reference, hinge.spring_reference, hinge.stiffness, hinge.damping],
        [FRAC_PI_2, PI, 7.0, 3.0]
    );
    assert_eq!((slide.kind, slide.range), (JointKind::Slide(DVec3::Z), Some([-90.0, 90.0])));
    assert_eq!([slide.reference, slide.spring_reference], [90.0, 180.0]);
}

#[test]
fn a_cylinder_lies_along_z_with_its_own_mass() {
    let scene = model(&one_body(r#"<geom type="cylinder" size="1 3" density="2"/>"#));
    assert!((scene.body.mass() - 12.0 * PI).abs() < 1e-12);
    assert!(scene.body.rest_bounds().1.abs_diff_eq(DVec3::new(1.0, 1.0, 3.0), 1e-12));
}

#[test]
fn a_general_actuator_that_is_a_servo_becomes_one() {
    let general = r#"<general joint="j" gainprm="12" biastype="affine" biasprm="0 -12 -5"/>"#;
    let actuator = &model(&format!("{ARM}<actuator>{general}</actuator>")).body.actuators[0];
    assert_eq!(actuator.drive, Drive::Servo { kp: 12.0, kv: 5.0 });
}

#[test]
fn copies_take_their_places_names_and_actuators_as_in_mujoco() {
    let scene = model(
        r#"<worldbody><replicate count="2" offset="1 0 0" euler="0 0 90" sep="-">
             <replicate count="2" offset="0 0 1"><body name="b" pos="1 0 0"><joint name="j"/><geom size=".1"/></body></replicate>
           </replicate><body><joint name="z"/><geom size=".1"/></body></worldbody>
           <actuator><motor name="m" joint="j"/><motor name="z" joint="z"/></actuator>"#,
    );
    let names: Vec<_> = scene.body.actuators.iter().map(|it| (it.name.as_str(), it.link)).collect();
    assert_eq!(names, [("z", 4), ("m0-0", 0), ("m1-0", 1), ("m0-1", 2), ("m1-1", 3)]);
    assert_eq!(scene.body.links[3].name, "b1-1");
    assert!(scene.body.links[3].pose.position.abs_diff_eq(DVec3::ONE, 1e-14));
}

#[test]
fn nkey_adds_keyframes_at_rest() {
    let scene = model(&format!(r#"{ARM}<size nkey="2"/><keyframe><key qpos="1"/></keyframe>"#));
    assert_eq!(Vec::from_iter(scene.keyframes.iter().map(|key| key.qpos[0])), [1.0, 0.0]);
}

#[test]
fn a_robot_whose_feet_are_left_out_has_nothing_to_stand_on() {
    let scene = model(
        r#"<asset><mesh name="m" builtin="sphere" params="1"/></asset>
           <worldbody><geom type="plane"/><body name="bot"><freejoint/><geom size="1" contype="0" conaffinity="0"/>
             <geom type="mesh" mesh="m" mass="0"/></body></worldbody>"#,
    );
    assert!(scene.warnings[0].message.starts_with("\"bot\" has nothing to stand on"));
}

#[test]
fn controls_keep_their_numbers_when_an_actuator_is_left_out() {
    let scene = model(&format!(
        r#"{ARM}<actuator><pid joint="j" ki="1"/><motor joint="j" ctrlrange="0 2"/></actuator>
           <keyframe><key name="k" qpos="0.5" ctrl="0 1 2"/></keyframe>"#
    ));
    assert_eq!(scene.controls, [Control { number: 2, range: Some([0.0, 2.0]) }]);
    let Keyframe { qpos, qvel, ctrl, .. } = &scene.keyframes[0];
    assert_eq!([qpos, qvel, ctrl], [&[0.5], &[0.0], &[2.0]]);
}

#[test]
fn looks_are_quiet() {
    let scene = model(&format!(
        r#"<!-- -- sloppy -- --><asset><mesh file="absent.stl"/></asset><visual><map znear="1"/></visual>{}"#,
        one_body(
            r#"<light/><camera/><site/><geom size="1" rgba="1 0 0 1"/>
               <geom type="mesh" mesh="absent" contype="0" conaffinity="0" density="0" group="3"/>"#
        )
    ));
    assert_eq!(scene.warnings, []);
}

#[test]
fn what_would_change_the_motion_is_named_with_its_line() {
    let in_body = |extra: &str| one_body(&format!(r#"<geom size="1"/>{extra}"#));
    for (sections, named) in [
        (in_body(r#"<joint springdamper="1 1"/>"#), "springdamper"),
        (in_body(r#"<joint range="1 -1"/>"#), "runs backward"),
        (in_body(r#"<joint stifness="1"/>"#), "stifness"),
        (in_body(r#"<joint damping="1 2"/>"#), "damping"),
        (in_body(r#"<geom size="1" solref="0.1 0.1"/>"#), "solref"),
        (in_body(r#"<geom size="1" condim="6"/>"#), "condim"),
        (
            in_body(r#"<geom type="mesh" mesh="m" mass="0" contype="0" conaffinity="0"/>"#),
            "not drawn",
        ),
        (in_body("<joitn/>"), "joitn"),
        (format!(r#"{ARM}<option><flag filterparent="disable"/></option>"#), "filterparent"),
        (format!("{ARM}<equality><weld/></equality>"), "equality"),
        (format!("{ARM}<tendon><spatial/></tendon>"), "spatial"),
        (format!("{ARM}<deformable><flex/></deformable>"), "flex"),
        (format!(r#"{ARM}<actuator><muscle joint="j"/></actuator>"#), "muscle"),
        (format!(r#"{ARM}<actuator><position joint="j" timeconst="1"/></actuator>"#), "filter"),
    ] {
        let warnings = model(&format!("\n<!--\n-->{sections}")).warnings;
        assert!(
            matches!(&warnings[..], [only] if only.message.contains(named) && only.line == Some(3)),
            "{named}: {warnings:?}"
        );
    }
}

#[test]
fn a_flood_of_warnings_is_cut_short() {
    let strangers: String = (0..150).map(|number| format!("<a{number}/>")).collect();
    let warnings = model(&format!("{ARM}{strangers}")).warnings;
    assert_eq!((warnings.len(), &*warnings[100].message), (101, "50 more warnings are not shown"));
}

#[test]
fn bad_models_are_refused_with_their_line() {
    for (contents, named) in [
        (r#"<geom size="nan"/>"#, "finite"),
        (r#"<geom size="-1"/>"#, "positive"),
        (r#"<geom size="1" Size="2"/>"#, "twice"),
        (r#"<geom size="1" contype="1.5"/>"#, "whole"),
        (r#"<geom size="1" condim="2"/>"#, "1, 3, 4, 6"),
        (r#"<geom size="1,2"/>"#, "spaces"),
        (r#"<geom type="box" size="1"/>"#, "positive"),
        (r#"<geom size="1" pos="1 2"/>"#, "too few"),
        (r#"<geom size="1" quat="0 0 0 0"/>"#, "zero"),
        (r#"<geom size="1" quat="1 0 0 0" euler="0 0 0"/>"#, "also gives"),
        (r#"<geom size="1" class="absent"/>"#, "no such class"),
        (r#"<geom type="mesh"/>"#, "needs a mesh"),
        (r#"<geom type="mesh" mesh="absent"/>"#, "no such <mesh>"),
        (
            r#"<replicate count="999"><replicate count="999"><site/></replicate></replicate>"#,
            "with its copies",
        ),
        (r#"<joint range="1 -1" limited="true"/>"#, "lower to a higher"),
        (r#"<joint axis="0 0 0"/>"#, "axis"),
        ("<joint/>", "needs mass"),
        (r#"<joint type="ball"/><joint/>"#, "follow a ball"),
        ("<body><freejoint/></body>", "free joint"),
        (r#"<inertial mass="1" diaginertia="1 1 3"/>"#, "impossible"),
        ("<composite/>", "composite"),
        ("<geom>", "well-formed"),
        (
            &"<body>"
                .repeat(50_000)
                .chars()
                .chain("</body>".repeat(50_000).chars())
                .collect::<String>(),
            "nested",
        ),
        (&"<body/>".repeat(1024), "1024 bodies"),
    ] {
        let error = parse(&format!("<mujoco>\n{}</mujoco>", one_body(contents))).unwrap_err();
        assert!(error.message.contains(named) && error.line == Some(2), "{named}: {error}");
    }
}

#[test]
fn every_truncation_is_an_error() {
    let whole = format!("<?xml version=\"1.0\"?><mujoco model=\"é\"><!-- a -->{ARM}</mujoco>");
    for (length, _) in whole.char_indices() {
        assert!(parse(&whole[..length]).is_err());
    }
    assert!(parse(&whole).is_ok());
}
