//! What robots have and creatures do not, against closed forms and MuJoCo.

use std::f64::consts::PI;
use std::path::Path;

use sphyl_physics::glam::DVec3;
use sphyl_physics::mjcf::{self, Options, Scene};
use sphyl_physics::{Backend, Batch, JointKind, Model, OpenLoop, OpenLoopEpisode, Simulation};

use crate::scenes::{G, Run, assert_near, robot, wave};

const FLOOR: &str = r#"<geom type="plane" size="0 0 1"/>"#;

fn start(sections: &str) -> Run {
    let scene = mjcf::parse(&format!("<mujoco>{sections}</mujoco>")).unwrap();
    assert_eq!(scene.warnings, []);
    let model = Model::new(&scene.body, &scene.world).unwrap();
    Run::from_state(&model, &model.rest_state(), Backend::Widest, 0.002)
}

fn dropped(geom: &str, sections: &str) -> Run {
    let body = format!(r#"<body pos="0 0 .1"><freejoint/><geom {geom}/></body>"#);
    start(&format!("{sections}<worldbody>{FLOOR}{body}</worldbody>"))
}

/// After 0.5 s from its keyframe, or else under the sine drive.
fn final_qpos(scene: &Scene, step: f64) -> Vec<f64> {
    let model = Model::new(&scene.body, &scene.world).unwrap();
    let (state, schedule) = match scene.keyframes.first() {
        Some(key) => {
            (model.state(&key.qpos, &key.qvel).unwrap(), OpenLoop::hold(&key.ctrl, step, 0.5))
        }
        None => (model.rest_state(), OpenLoop::sine(&scene.controls, step, 0.5)),
    };
    let mut ends = Vec::new();
    let episode = OpenLoopEpisode::new(model.clone(), state, schedule);
    Batch::new(Backend::Widest).run([(0, episode)], |_, end| ends.push(end));
    model.qpos(&ends.remove(0).end.unwrap())
}

#[track_caller]
fn assert_all_near(found: &[f64], expected: &[f64], tolerance: f64, name: &str) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() < tolerance;
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(is_near);
    assert!(agree, "{name}: {found:?} is not {expected:?}");
}

fn numbers(words: &str) -> Vec<f64> {
    words.split(' ').map(|word| word.parse().unwrap()).collect()
}

/// `mujoco.txt` has MuJoCo 4.2.0's `qpos`, at a step of 1/60000 s.
#[test]
fn models_that_are_easy_to_misread_end_where_mujoco_has_them() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/models");
    for line in include_str!("models/mujoco.txt").lines() {
        let (name, expected) = line.split_once(' ').unwrap();
        let scene = mjcf::read(folder.join(name)).unwrap();
        assert_all_near(&final_qpos(&scene, 1.0 / 6000.0), &numbers(expected), 0.02, name);
    }
}

#[test]
fn a_compliant_robot_ends_where_mujoco_has_it() {
    const MUJOCO: &str = "-0.0020 0.0109 0.1490 0.9960 -0.0356 -0.0811 0.0088 0.4516 -0.8078 -0.5163 -0.7055 0.9642 0.2314 -0.1160 -0.0570 -0.3280 -0.0048 0.0583 0.8698 0.0018 0.4934 -0.0031";
    assert_all_near(&final_qpos(&robot(true), 1.0 / 6000.0), &numbers(MUJOCO), 0.03, "robot");
}

#[test]
fn a_written_robot_moves_as_it_did() {
    for compliant in [false, true] {
        let (original, mut options) = (robot(compliant), Options::default());
        options.compliant = compliant;
        let copy = mjcf::parse_with(&mjcf::write(&original).unwrap(), options).unwrap();
        assert_all_near(&final_qpos(&copy, 0.001), &final_qpos(&original, 0.001), 2e-3, "copy");
    }
}

#[test]
fn a_suspended_robot_goes_on_with_the_same_bits() {
    for scene in [robot(false), robot(true)] {
        let model = Model::new(&scene.body, &scene.world).unwrap();
        let mut run = Run::from_state(&model, &model.rest_state(), Backend::Widest, 0.002);
        run.drive(0.4, 1.0);
        let mut resumed = Run::from_state(&model, &run.lane().suspend(), Backend::Narrow, 0.002);
        for run in [&mut run, &mut resumed] {
            run.lane().set_controls(&wave(0.3, 1.0));
            run.wait(0.2);
        }
        assert_eq!(run.qpos(), resumed.qpos());
    }
}

#[test]
fn each_form_rests_at_its_true_height() {
    let cube = "-1 -1 -1 -1 -1 1 -1 1 -1 -1 1 1 1 -1 -1 1 -1 1 1 1 -1 1 1 1";
    let slab = format!(r#"<asset><mesh name="m" vertex="{cube}" scale=".3 .2 .04"/></asset>"#);
    for (geom, height) in [
        (r#"type="cylinder" size=".2 .02""#, 0.02),
        (r#"type="cylinder" size=".07 .02" zaxis="0 1 0""#, 0.07),
        (r#"type="ellipsoid" size=".2 .1 .03""#, 0.03),
        (r#"type="mesh" mesh="m""#, 0.04),
    ] {
        let mut run = dropped(geom, &slab);
        run.wait(1.0);
        assert_near(run.qpos()[2], height - 0.0005, 0.0007);
    }
}

#[test]
fn a_cylinder_rolls_down_a_slope_at_two_thirds_of_the_pull() {
    let tilted = r#"<option gravity="1 0 -9.81"/>"#;
    let mut run = dropped(r#"type="cylinder" size=".1 .05" zaxis="0 1 0""#, tilted);
    run.wait(1.5);
    assert_near(run.qvel()[0], 1.0, 0.01);
}

#[test]
fn a_ball_rolls_down_a_height_field_at_five_sevenths_of_the_pull() {
    let mut run = start(
        r#"<asset><hfield name="h" nrow="2" ncol="2" size="5 5 1 1" elevation="1 0 1 0"/></asset>
           <worldbody><geom type="hfield" hfield="h"/>
             <body pos="0 1 .6005"><freejoint/><geom size=".1"/></body></worldbody>"#,
    );
    run.wait(1.0);
    // The slope is 1 in 10.
    assert_near(run.qvel()[0], 5.0 / 7.0 * G * 0.1 / 1.01, 0.01);
}

fn slider(body: &str, joint: &str) -> String {
    format!(
        r#"<body {body}><joint type="slide" {joint}/><geom size=".1" mass="2" contype="0"/></body>"#
    )
}

fn speed_after_a_second(body: &str, joint: &str) -> f64 {
    let mut run = start(&format!("<worldbody>{}</worldbody>", slider(body, joint)));
    run.wait(1.0);
    run.qvel()[0]
}

#[test]
fn dry_friction_and_gravity_compensation_bear_their_share_of_the_weight() {
    assert_near(speed_after_a_second("", r#"frictionloss="5""#), 2.5 - G, 0.01);
    assert_near(speed_after_a_second("", r#"frictionloss="30""#), 0.0, 0.02);
    assert_near(speed_after_a_second(r#"gravcomp=".75""#, ""), -G / 4.0, 1e-3);
}

/// Two masses of 2 kg on slides, the first of which is borne from outside.
fn pair_of_masses(sections: &str) -> Vec<f64> {
    let bodies =
        slider(r#"gravcomp="1""#, r#"name="a""#) + &slider(r#"pos="1 0 0""#, r#"name="b""#);
    let mut run = start(&format!("<worldbody>{bodies}</worldbody>{sections}"));
    run.wait(1.0);
    run.qvel()
}

#[test]
fn a_coupling_makes_an_atwood_machine() {
    // With a = −2 b, the inertia is 2 + 4 × 2 kg.
    let speeds =
        pair_of_masses(r#"<equality><joint joint1="a" joint2="b" polycoef="0 -2"/></equality>"#);
    assert_all_near(&speeds, &[0.4 * G, -0.2 * G], 0.01, "speeds");
}

#[test]
fn a_tendon_adds_inertia_along_its_length() {
    // M = [[5, 3], [3, 5]], and the force is (0, −2 g).
    let terms = r#"<joint joint="a" coef="1"/><joint joint="b" coef="1"/>"#;
    let speeds =
        pair_of_masses(&format!(r#"<tendon><fixed armature="3">{terms}</fixed></tendon>"#));
    assert_all_near(&speeds, &[6.0 / 16.0 * G, -10.0 / 16.0 * G], 0.01, "speeds");
}

#[test]
fn a_connected_ball_swings_with_the_period_of_a_pendulum() {
    let mut run = start(
        r#"<worldbody><body name="bob" pos=".05 0 -1"><freejoint/><geom size=".2"/></body></worldbody>
           <equality><connect body1="bob" anchor="-.05 0 1"/></equality>"#,
    );
    let length = 1.0025_f64.sqrt();
    run.wait(PI / 2.0 * ((length + 0.4 * 0.04 / length) / G).sqrt());
    assert_near(run.qpos()[0], 0.0, 1e-3);
}

#[test]
fn a_ball_sinks_at_stokes_speed_in_the_wind() {
    // The box with a ball's inertia has sides of 2 r √(3/5).
    let drag = 3.0 * PI * 0.2 * 0.6_f64.sqrt() * 20.0;
    let mut run = start(
        r#"<option viscosity="20" wind="2 0 0"/>
           <worldbody><body><freejoint/><geom size=".1" mass="2"/></body></worldbody>"#,
    );
    run.wait(1.0);
    assert_all_near(&run.qvel()[..3], &[2.0, 0.0, -2.0 * G / drag], 1e-3, "velocity");
}

#[test]
fn a_limited_velocity_servo_reaches_its_speed_at_its_limit_of_force() {
    let motor = r#"<actuator><velocity joint="a" kv="100" forcerange="-4 4"/></actuator>"#;
    let body = slider("", r#"name="a" axis="1 0 0""#);
    let mut run = start(&format!("<worldbody>{body}</worldbody>{motor}"));
    run.lane().set_controls(&[3.0]);
    run.wait(1.0);
    assert_near(run.qvel()[0], 2.0, 1e-3);
    run.wait(1.0);
    assert_near(run.qvel()[0], 3.0, 1e-3);
}

#[test]
fn adhesion_holds_a_box_to_the_ceiling() {
    for (pull, height) in [(30.0, 0.1), (10.0, 0.1 + G / 2.0)] {
        let mut run = start(&format!(
            r#"<option gravity="0 0 9.81"/>
               <worldbody>{FLOOR}<body name="b" pos="0 0 .1"><freejoint/>
                 <geom type="box" size=".1 .1 .1" mass="2"/></body></worldbody>
               <actuator><adhesion body="b" gain="{pull}" ctrlrange="0 1"/></actuator>"#
        ));
        run.lane().set_controls(&[1.0]);
        run.wait(1.0);
        assert_near(run.qpos()[2], height, 0.01 * height);
    }
}

/// Where a solid ends, 1 s after it is let go over fixed scenery.
fn height_over(assets: &str, scenery: &str, place: &str, solid: &str) -> f64 {
    let body = format!(r#"<body pos="{place}"><freejoint/><geom {solid}/></body>"#);
    let mut run =
        start(&format!("<asset>{assets}</asset><worldbody><geom {scenery}/>{body}</worldbody>"));
    run.wait(1.0);
    run.qpos()[2]
}

#[test]
fn nothing_falls_through_scenery() {
    let (ball, cube) = (r#"size=".01""#, r#"type="box" size=".05 .05 .05""#);
    let (flat, field) =
        (r#"<hfield name="h" nrow="2" ncol="2" size="1 1 1 1"/>"#, r#"type="hfield" hfield="h""#);
    assert_near(height_over(flat, field, "0 0 2", ball), 0.01, 0.003);
    assert_near(height_over(flat, field, "0 0 -.06", ball), 0.01, 0.003);
    assert_near(height_over("", r#"type="cylinder" size="1 .02""#, ".9 0 .1", ball), 0.03, 0.002);
    assert_near(
        height_over("", r#"type="cylinder" size=".04 .5""#, ".01 0 .56", cube),
        0.55,
        0.002,
    );
    let wedge = r#"<mesh name="m" vertex="0 -1 0 0 1 0 2 -1 0 2 1 0 2 -1 .2 2 1 .2"/>"#;
    assert_near(height_over(wedge, r#"type="mesh" mesh="m""#, ".2 0 .08", cube), 0.07, 0.003);
}

#[test]
fn a_push_adds_its_velocity() {
    let mut run = dropped(r#"size=".01""#, r#"<option gravity="0 0 0"/>"#);
    run.wait(0.1);
    run.lane().push(DVec3::Y);
    run.wait(0.5);
    assert_near(run.qpos()[1], 0.5, 0.002);
    assert!(run.lane().link_velocity(0).1.abs_diff_eq(DVec3::Y, 1e-6));
}

#[test]
fn a_robot_that_rests_at_another_pose_has_the_same_dynamics() {
    let Scene { body, world, .. } = robot(false);
    let (mut body, _) = body.tree_of(0);
    // A second joint on one link, about another axis.
    let mut twist = body.links[1].joints[0].clone();
    (twist.kind, twist.anchor) = (JointKind::Hinge(DVec3::X), DVec3::splat(0.02));
    body.links[1].joints.push(twist);
    let model = Model::new(&body, &world).unwrap();
    let mut qpos = model.qpos(&model.rest_state());
    qpos[7..12].copy_from_slice(&[0.3, -0.5, 1.0, 0.2, 0.1]);
    let posed = Model::new(&body.resting_at(&qpos), &world).unwrap();
    assert_all_near(&posed.qpos(&posed.rest_state()), &qpos, 1e-12, "rest");
    let ones = vec![1.0; model.nv()];
    qpos[8] = 0.4;
    let [before, after] =
        [model, posed].map(|it| it.forward_dynamics(&qpos, &ones, &ones).unwrap());
    assert_all_near(&after, &before, 1e-7, "qacc");
}
