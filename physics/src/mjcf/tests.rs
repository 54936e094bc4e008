use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat3, DVec3};

use super::*;
use crate::actuator::Drive;
use crate::geometry::Geometry;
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
fn a_capsule_lies_along_z_and_a_cylinder_keeps_its_own_mass() {
    let scene = model(&one_body(r#"<geom type="cylinder" size="1 3" density="2"/>"#));
    let link = &scene.body.links[0];
    assert!((link.mass() - 12.0 * PI).abs() < 1e-12);
    assert_eq!(link.shapes[0].geometry, Geometry::Capsule { radius: 1.0, half_length: 2.0 });
    assert!(scene.body.rest_bounds().1.abs_diff_eq(DVec3::new(1.0, 1.0, 3.0), 1e-12));
    assert!(scene.warnings[0].message.contains("nearest capsule"));
}

#[test]
fn a_wheel_collides_as_a_sphere_of_its_radius() {
    let wheel = r#"<geom type="cylinder" size="2 0.1" zaxis="0 1 0"/><joint axis="0 1 0"/>"#;
    let link = &model(&one_body(wheel)).body.links[0];
    assert_eq!(link.shapes[0].geometry, Geometry::Sphere { radius: 2.0 });
    assert!((link.mass() - 800.0 * PI).abs() < 1e-9);
}

#[test]
fn a_geared_general_actuator_becomes_the_same_servo() {
    let general =
        r#"<general joint="j" gear="2" gainprm="3" biastype="affine" biasprm="0 -12 -5"/>"#;
    let actuator = &model(&format!("{ARM}<actuator>{general}</actuator>")).body.actuators[0];
    let Drive::Servo { kp, kv } = actuator.drive else { panic!("a servo") };
    // Torque per unit of control, of position and of speed.
    let gear = actuator.gear;
    assert_eq!([gear * kp, gear * gear * kp, gear * gear * kv], [6.0, 48.0, 20.0]);
}

#[test]
fn controls_keep_their_numbers_when_an_actuator_is_left_out() {
    let scene = model(&format!(
        r#"{ARM}<actuator><motor tendon="t"/><motor joint="j" ctrlrange="0 2"/></actuator>
           <keyframe><key name="k" qpos="0.5" ctrl="1 2"/></keyframe>"#
    ));
    assert_eq!(scene.controls, [Control { number: 1, range: Some([0.0, 2.0]) }]);
    let Keyframe { qpos, qvel, ctrl, .. } = &scene.keyframes[0];
    assert_eq!([qpos, qvel, ctrl], [&[0.5], &[0.0], &[2.0]]);
}

#[test]
fn condim_1_is_frictionless_only_against_itself() {
    let friction = |floor_condim| {
        let scene = model(&format!(
            r#"<worldbody><geom type="plane" condim="{floor_condim}"/>
                 <body><freejoint/><geom size="1" condim="1" friction="2"/></body></worldbody>"#
        ));
        scene.world.ground.unwrap().friction.max(scene.body.links[0].shapes[0].friction)
    };
    assert_eq!([friction(1), friction(3)], [0.0, 2.0]);
}

#[test]
fn looks_are_quiet() {
    let scene = model(&format!(
        r#"<!-- -- sloppy -- --><asset><mesh file="absent.stl"/></asset><visual><map znear="1"/></visual>{}"#,
        one_body(
            r#"<light/><camera/><site/><geom size="1" rgba="1 0 0 1"/>
               <geom type="mesh" mesh="absent" contype="0" conaffinity="0" density="0"/>"#
        )
    ));
    assert_eq!(scene.warnings, []);
}

#[test]
fn what_would_change_the_motion_is_named_with_its_line() {
    let in_body = |extra: &str| one_body(&format!(r#"<geom size="1"/>{extra}"#));
    for (sections, named) in [
        (in_body(r#"<joint frictionloss="1"/>"#), "frictionloss"),
        (in_body(r#"<joint stifness="1"/>"#), "stifness"),
        (in_body(r#"<joint damping="1 2"/>"#), "damping"),
        (in_body(r#"<geom size="1" solref="0.1 0.1"/>"#), "solref"),
        (in_body(r#"<geom size="1" condim="6"/>"#), "condim"),
        (in_body(r#"<geom type="mesh" mass="0"/>"#), "mesh"),
        (in_body(r#"<body gravcomp="1"/>"#), "gravcomp"),
        (in_body("<joitn/>"), "joitn"),
        (format!(r#"{ARM}<option wind="1 0 0"/>"#), "wind"),
        (format!(r#"{ARM}<option density="1"/>"#), "density"),
        (format!(r#"{ARM}<option><flag filterparent="disable"/></option>"#), "filterparent"),
        (format!("{ARM}<equality><weld/></equality>"), "equality"),
        (format!("{ARM}<tendon><fixed/></tendon>"), "tendon"),
        (format!("{ARM}<contact><pair/></contact>"), "pair"),
        (format!(r#"{ARM}<actuator><muscle joint="j"/></actuator>"#), "muscle"),
        (format!(r#"{ARM}<actuator><motor joint="j"/><motor joint="j"/></actuator>"#), "same axis"),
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
        (r#"<geom type="mesh"/>"#, "<inertial>"),
        (r#"<joint range="1 -1"/>"#, "lower to a higher"),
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
