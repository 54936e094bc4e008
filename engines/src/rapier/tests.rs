//! Rapier against closed forms, and against our engine on cases that are not chaotic.

use glam::{DQuat, DVec3};
use sphyl_physics::mjcf::{self, Scene};
use sphyl_physics::{
    Backend, Batch, Blocks, BoxDrag, Model, OpenLoop, Pose, Simulation, Terrain, Water,
};

use super::{Rapier, RapierJoints, guard};
use crate::stepper::Stepper;

const BOTH: [RapierJoints; 2] = [RapierJoints::Impulse, RapierJoints::Multibody];
const WEIGHTLESS: &str = r#"<option gravity="0 0 0"/>"#;
const GROUND: &str = r#"<geom type="plane" size="0 0 1" friction="0"/>"#;

fn scene(head: &str, bodies: &str) -> Scene {
    let text = format!(
        r#"<mujoco><compiler angle="radian"/>{head}<worldbody>{bodies}</worldbody></mujoco>"#
    );
    mjcf::parse(&text).unwrap()
}

/// A floating trunk with a limb on these joints, each of which may have a servo.
fn limb(joints: &str, actuators: &str) -> Scene {
    let head = format!(
        r#"{WEIGHTLESS}<default><position kp="60" kv="6" ctrlrange="-0.9 0.9" forcerange="-25 25"/>
        </default><actuator>{actuators}</actuator>"#
    );
    let bodies = format!(
        r#"<body pos="0 0 1" euler="0.3 0.2 0.1"><freejoint/><geom type="box" size="0.15 0.3 0.1"/>
          <body pos="0.15 0.1 0" euler="0.2 -0.3 0.5">{joints}
            <geom type="capsule" fromto="0 0 0 0.4 0 0" size="0.07"/>
            <body pos="0.4 0 0"><geom type="box" pos="0 0.05 0" size="0.04 0.1 0.03"/></body>
        </body></body>"#
    );
    scene(&head, &bodies)
}

const BALL_SERVOS: &str = r#"<position joint="a" gear="1 0 0"/><position joint="a" gear="0 1 0"/>
    <position joint="a" gear="0 0 1"/>"#;
const TWO_SERVOS: &str = r#"<position joint="a"/><position joint="b"/>"#;

/// The furthest that any link's tip ends from where our f64 step puts it, and how far that moved.
fn disagreement(scene: &Scene, joints: RapierJoints, duration: f64) -> (f64, f64) {
    let dt = 1.0 / 1920.0;
    let mut schedule = OpenLoop::sine(&scene.controls, dt, duration);
    let mut rapier = Rapier::new(&scene.body, &scene.world, joints, dt).unwrap();
    rapier.run_open_loop(schedule.clone());
    assert!(!rapier.diverged());

    let model = Model::new(&scene.body, &scene.world).unwrap();
    let mut batch = Batch::new(Backend::Reference);
    batch.load(0, &model, &model.rest_state(), dt);
    while let Some(steps) = schedule.advance(&mut batch.lane(0)) {
        (0..steps).for_each(|_| batch.step());
    }
    let (ours, tip) = (batch.lane(0), DVec3::new(0.3, 0.1, 0.1));
    let furthest = |pose: &dyn Fn(usize) -> Pose| {
        let apart = |link| (pose(link) * tip).distance(ours.link_pose(link) * tip);
        (0..scene.body.links.len()).map(apart).fold(0.0, f64::max)
    };
    (furthest(&|link| rapier.link_pose(link)), furthest(&|link| scene.body.rest_poses()[link]))
}

fn assert_agree(cases: &[(&str, Scene)], share: f64) {
    let mut faults = Vec::new();
    for (name, scene) in cases {
        for joints in BOTH {
            let (apart, moved) = disagreement(scene, joints, 1.3);
            if moved < 0.03 || apart > share * moved {
                faults.push(format!("{name}, {joints:?}: {apart:.4} m apart after {moved:.4} m"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn driven_joints_move_as_in_our_engine() {
    let hinge = r#"<joint name="a" axis="0 1 1" ref="0.2"/>"#;
    let cases = [
        ("hinge", limb(hinge, r#"<position joint="a"/>"#)),
        ("geared", limb(hinge, r#"<position joint="a" gear="-1.5" forcerange="-4 9"/>"#)),
        ("ball", limb(r#"<joint name="a" type="ball"/>"#, BALL_SERVOS)),
        (
            "universal",
            limb(r#"<joint name="a" axis="0 0 1"/><joint name="b" axis="0 1 0"/>"#, TWO_SERVOS),
        ),
        (
            "bend-twist",
            limb(r#"<joint name="a" axis="0 0 1"/><joint name="b" axis="1 0 0"/>"#, TWO_SERVOS),
        ),
        (
            "slide",
            limb(r#"<joint name="a" type="slide" axis="1 0.2 0"/>"#, r#"<position joint="a"/>"#),
        ),
        (
            "torque against a spring",
            limb(
                r#"<joint name="a" axis="0 1 0" stiffness="9" springref="0.3" damping="1.5"/>"#,
                r#"<motor joint="a" gear="5" ctrlrange="-1 1"/>"#,
            ),
        ),
    ];
    assert_agree(&cases, 0.03);
}

#[test]
fn an_armature_is_exact_in_a_multibody_and_rough_in_an_impulse_joint() {
    let scene = limb(r#"<joint name="a" axis="0 1 0" armature="2"/>"#, r#"<position joint="a"/>"#);
    for (joints, share) in [(RapierJoints::Multibody, 0.03), (RapierJoints::Impulse, 0.35)] {
        let (apart, moved) = disagreement(&scene, joints, 1.3);
        assert!(apart < share * moved, "{joints:?}: {apart} m apart after {moved} m");
    }
}

#[test]
fn stops_hold_as_in_our_engine() {
    let cases = [
        (
            "hinge",
            limb(r#"<joint name="a" axis="0 1 0" range="-0.2 0.4"/>"#, r#"<position joint="a"/>"#),
        ),
        ("cone", limb(r#"<joint name="a" type="ball" range="0 0.5"/>"#, BALL_SERVOS)),
    ];
    assert_agree(&cases, 0.1);
}

#[test]
fn water_has_our_drag_law() {
    let mut swimmer = limb(r#"<joint name="a" type="ball"/>"#, BALL_SERVOS);
    swimmer.world.water = Some(Water::new(1000.0));
    let sinking = r#"<body euler="0.4 0.5 0"><freejoint/><geom type="box" size="0.03 0.2 0.3"/>
        <geom type="capsule" fromto="0 0 0 0.6 0 0" size="0.05" density="300"/></body>"#;
    let mut sinker = scene("", sinking);
    sinker.world.water = Some(Water::new(1000.0));
    assert_agree(&[("swimmer", swimmer), ("sinker", sinker)], 0.02);
}

#[test]
fn water_has_our_quadratic_drag_lift_and_added_mass() {
    let mut water = Water::new(1000.0);
    (water.box_drag, water.lift) = (BoxDrag::Quadratic, 1.0);
    let plate = r#"<body euler="0.4 0.9 0"><freejoint/><geom type="box" size="0.2 0.3 0.02"/>
        <geom type="sphere" pos="0.1 0.05 0" size="0.05"/></body>"#;
    let mut scenes = [
        ("swimmer", limb(r#"<joint name="a" type="ball"/>"#, BALL_SERVOS)),
        ("glider", scene("", plate)),
    ];
    for added_mass in [0.0, 1.0] {
        water.added_mass = added_mass;
        scenes.iter_mut().for_each(|(_, scene)| scene.world.water = Some(water.clone()));
        assert_agree(&scenes, 0.02);
    }
}

#[test]
fn motors_lose_force_with_speed_as_ours_do() {
    let torque = r#"<motor joint="a" gear="20" ctrlrange="-1 1"/>"#;
    let mut scenes = [
        ("servos", limb(r#"<joint name="a" type="ball"/>"#, BALL_SERVOS)),
        ("torque", limb(r#"<joint name="a" axis="0 1 0"/>"#, torque)),
    ];
    let motors = scenes.iter_mut().flat_map(|(_, scene)| &mut scene.body.actuators);
    motors.for_each(|motor| motor.no_load_speed = Some(3.0));
    assert_agree(&scenes, 0.02);
}

#[test]
fn blocks_hold_up_what_falls_on_them() {
    let rod = r#"<body pos="9.8 0 0.5"><freejoint/>
        <geom type="capsule" fromto="-0.4 0 0 0.4 0 0" size="0.05"/></body>"#;
    let (mut scene, mut terrain) = (scene("", &format!("{GROUND}{rod}")), Terrain::default());
    let tread = (Pose::at(DVec3::X), DVec3::new(1.0, 3.0, 0.2));
    terrain.blocks = Blocks::new(10.0, [tread]).map(Into::into);
    scene.world.ground.as_mut().unwrap().terrain = Some(terrain);
    for joints in BOTH {
        let (apart, moved) = disagreement(&scene, joints, 1.0);
        assert!(apart < 0.03 && (0.1..0.4).contains(&moved), "{joints:?}: {apart} of {moved}");
    }
}

#[test]
fn a_pendulum_swings_at_its_period() {
    let bob = r#"<body pos="0 0 2"><joint axis="0 1 0"/><geom pos="0 0 -1" size="0.1"/></body>"#;
    let scene = scene("", bob);
    let half_period = std::f64::consts::PI * ((1.0 + 0.4 * 0.01) / 9.81_f64).sqrt();
    for joints in BOTH {
        let dt = half_period / 1000.0;
        let mut rapier =
            Rapier::in_state(&scene.body, &scene.world, joints, dt, &[0.05], &[0.0]).unwrap();
        rapier.advance(500);
        assert!(rapier.joint_position(0, 0).abs() < 3e-4, "{joints:?}");
        rapier.advance(500);
        assert!((rapier.joint_position(0, 0) + 0.05).abs() < 3e-4, "{joints:?}");
    }
}

#[test]
fn a_block_slides_as_coulomb_says_and_reports_its_contacts() {
    let block = r#"<body pos="0 0 0.05"><freejoint/><geom type="box" size="0.2 0.2 0.05" friction="0.5"/></body>"#;
    let scene = scene("", &format!("{GROUND}{block}"));
    let (qpos, qvel) = ([0.0, 0.0, 0.05, 1.0, 0.0, 0.0, 0.0], [2.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let start = || {
        Rapier::in_state(&scene.body, &scene.world, RapierJoints::Impulse, 1e-3, &qpos, &qvel)
            .unwrap()
    };
    let mut rapier = start();
    rapier.advance(200);
    let force: DVec3 = rapier.contacts().iter().map(|contact| contact.force).sum();
    let weight = 9.81 * scene.body.mass();
    assert!(force.distance(DVec3::new(-0.5, 0.0, 1.0) * weight) < 0.1 * weight, "{force}");
    assert_eq!(
        (0..6).filter(|&face| rapier.touched_faces(0).contains(face)).collect::<Vec<_>>(),
        [5]
    );
    rapier.advance(800);
    // v² / 2μg. Rapier's Coulomb friction overshoots it by up to 14%.
    let share = rapier.centre_of_mass().x / 0.4077;
    assert!((0.98..1.15).contains(&share), "{share}");

    let mut rapier = start();
    rapier.set_friction(false);
    rapier.advance(1000);
    assert!((rapier.centre_of_mass().x - 2.0).abs() < 1e-3);
}

#[test]
fn a_state_goes_in_and_comes_out_in_mujocos_coordinates() {
    let scene = limb(
        r#"<joint type="slide" axis="1 1 0" ref="0.1"/><joint axis="0 1 0" pos="0.1 0 0"/><joint type="ball"/>"#,
        "",
    );
    let [a, b] = [DQuat::from_scaled_axis(DVec3::new(0.3, -1.0, 0.5)), DQuat::from_rotation_y(0.7)];
    let qpos = [1.0, 2.0, 3.0, a.w, a.x, a.y, a.z, 0.3, 4.0, b.w, b.x, b.y, b.z];
    let qvel = [0.1, -0.2, 0.3, 0.5, -0.4, 0.2, 0.3, -0.6, 0.2, 0.7, -0.1];
    let model = Model::new(&scene.body, &scene.world).unwrap();
    let state = model.state(&qpos, &qvel).unwrap();
    for joints in BOTH {
        let mut rapier =
            Rapier::in_state(&scene.body, &scene.world, joints, 1e-4, &qpos, &qvel).unwrap();
        rapier.advance(1);
        let (positions, speeds) = rapier.coordinates();
        assert_eq!((positions.len(), speeds.len()), (qpos.len(), qvel.len()));
        for (got, given) in positions.iter().chain(&speeds).zip(qpos.iter().chain(&qvel)) {
            assert!((got - given).abs() < 0.02, "{joints:?}: {positions:?} {speeds:?}");
        }
        let tip = model.link_poses(&state)[2].position;
        assert!(rapier.link_pose(2).position.distance(tip) < 1e-3, "{joints:?}");
        let energy = model.totals(&state).kinetic_energy;
        assert!((rapier.energy() / energy - 1.0).abs() < 0.05, "{joints:?}");

        rapier.halt();
        rapier.advance(1);
        assert!(rapier.energy() < 1e-3 * energy, "{joints:?}");
    }
}

#[test]
fn nothing_damps_a_free_tumble() {
    let scene = scene(
        WEIGHTLESS,
        r#"<body><freejoint/><geom size="0.02"/><body><joint/><geom size="0.02"/></body></body>"#,
    );
    let (qpos, qvel) =
        ([0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0]);
    for joints in BOTH {
        let mut rapier =
            Rapier::in_state(&scene.body, &scene.world, joints, 0.01, &qpos, &qvel).unwrap();
        rapier.advance(300);
        assert!((rapier.joint_position(1, 0) - 6.0).abs() < 0.01, "{joints:?}");
    }
}

#[test]
fn filtered_solids_pass_through_and_others_do_not() {
    for (filter, height) in [("", 0.3), (r#"contype="2" conaffinity="2""#, 0.1)] {
        let bodies = format!(
            r#"<geom type="plane" size="0 0 1" conaffinity="3"/>
            <body pos="0 0 0.1"><freejoint/><geom type="box" size="0.1 0.1 0.1"/></body>
            <body pos="0 0 0.31"><freejoint/><geom type="box" size="0.1 0.1 0.1" {filter}/></body>"#
        );
        let scene = scene("", &bodies);
        let mut rapier =
            Rapier::new(&scene.body, &scene.world, RapierJoints::Impulse, 0.005).unwrap();
        rapier.advance(200);
        assert!((rapier.link_pose(1).position.z - height).abs() < 0.003, "{filter}");
    }
}

#[test]
fn a_blow_up_is_reported_and_not_masked() {
    let scene = limb(
        r#"<joint name="a" axis="0 1 0"/>"#,
        r#"<motor joint="a" gear="1e7" ctrlrange="0.5 1"/>"#,
    );
    for joints in BOTH {
        let mut rapier = Rapier::new(&scene.body, &scene.world, joints, 0.01).unwrap();
        rapier.run_open_loop(OpenLoop::sine(&scene.controls, 0.01, 5.0));
        assert!(rapier.diverged() && rapier.diagnostics().steps < 100, "{joints:?}");
    }
    assert!(!guard::survives(|| panic!("as Rapier may")));
    assert!(guard::survives(|| ()));
}

/// The state after holding `controls` for one second.
fn after_a_second(scene: &Scene, joints: RapierJoints, controls: &[f64]) -> Vec<f64> {
    let mut rapier = Rapier::new(&scene.body, &scene.world, joints, 0.001).unwrap();
    rapier.run_open_loop(OpenLoop::hold(controls, 0.001, 1.0));
    rapier.coordinates().0
}

#[test]
fn a_robots_forces_give_the_motion_of_newtons_law() {
    let slider = |body: &str, joint: &str| {
        let actuator = r#"<actuator><general joint="a" gear="2" gainprm="3" biastype="affine"
            biasprm="1 0 0"/></actuator><option gravity="0 0 -10"/>"#;
        let joint = format!(r#"<joint name="a" type="slide" {joint}/>"#);
        scene(actuator, &format!(r#"<body {body}>{joint}<geom size="0.1" mass="2"/></body>"#))
    };
    // The actuator gives 2 × (3 × 4 + 1) = 26 N, and the weight is 20 N.
    for (scene, force, kinds) in [
        (slider("", ""), 6.0, &BOTH[..]),
        (slider(r#"gravcomp="0.5""#, ""), 16.0, &BOTH),
        (slider("", r#"actuatorfrcrange="-30 22""#), 2.0, &BOTH),
        (slider("", r#"frictionloss="2""#), 4.0, &[RapierJoints::Multibody]),
    ] {
        for &joints in kinds {
            assert_eq!(Rapier::omissions(&scene.body, &scene.world, joints), None);
            let risen = after_a_second(&scene, joints, &[4.0])[0];
            assert!((risen - force / 4.0).abs() < 0.02, "{joints:?}, {force} N: {risen}");
        }
    }
}

#[test]
fn a_cylinder_and_a_hull_rest_on_their_true_forms() {
    let rim = (0..12).map(|it| libm::sincos(f64::from(it) * std::f64::consts::TAU / 12.0));
    let rim: String = rim.map(|(y, x)| format!("{x} {y} -0.2 ")).collect();
    let cone = format!(r#"<asset><mesh name="m" vertex="{rim} 0 0 0.5"/></asset>"#);
    // A disc on its rim, and a pyramid on its twelve-sided base.
    for geom in [r#"type="cylinder" size="0.2 0.1" zaxis="0 1 0""#, r#"type="mesh" mesh="m""#] {
        let body = format!(r#"{GROUND}<body pos="0 0 0.21"><freejoint/><geom {geom}/></body>"#);
        for joints in BOTH {
            let height = after_a_second(&scene(&cone, &body), joints, &[])[2];
            assert!((height - 0.2).abs() < 0.003, "{geom}, {joints:?}: {height}");
        }
    }
}

#[test]
fn what_rapier_is_not_given_is_named() {
    let head = r#"<option viscosity="0.1"/>
        <tendon><fixed name="t" stiffness="1"><joint joint="a" coef="1"/></fixed></tendon>
        <equality><joint joint1="a"/></equality>
        <actuator><motor tendon="t"/><motor joint="a"/><motor joint="a"/></actuator>"#;
    let scene = scene(
        head,
        r#"<body><joint name="a" type="slide" axis="1 0 0" frictionloss="1"/>
        <geom size="0.1" mass="1"/></body>"#,
    );
    let named = Rapier::omissions(&scene.body, &scene.world, RapierJoints::Impulse).unwrap();
    for name in ["tendons", "equalities", "dry friction", "fluid", "not on one axis", "the first"] {
        assert!(named.contains(name), "{named}");
    }
    // The one motor that is left keeps its own control.
    let moved = after_a_second(&scene, RapierJoints::Impulse, &[100.0, 2.0, 100.0])[0];
    assert!((moved - 1.0).abs() < 0.01, "{moved}");
}

#[test]
fn a_damper_is_not_held_to_its_servos_limit() {
    let joint = r#"<joint name="a" axis="0 1 1" damping="6"/>"#;
    assert_agree(&[("damped", limb(joint, r#"<position joint="a" forcerange="-3 3"/>"#))], 0.03);
}

#[test]
fn a_multibody_with_dampers_and_motors_keeps_its_centre_in_vacuum() {
    let joint = r#"<joint name="a" axis="0 1 1" damping="20"/>"#;
    let scene = limb(joint, r#"<position joint="a"/>"#);
    let (joints, dt) = (RapierJoints::Multibody, 1.0 / 1920.0);
    let mut rapier = Rapier::new(&scene.body, &scene.world, joints, dt).unwrap();
    let start = rapier.centre_of_mass();
    rapier.run_open_loop(OpenLoop::sine(&scene.controls, dt, 3.0));
    assert!(rapier.centre_of_mass().distance(start) < 1e-3);
}

#[test]
fn a_strong_damped_servo_on_a_light_link_does_not_chatter() {
    let servo = r#"<actuator><position joint="a" kp="160" kv="8" forcerange="-50 50"/></actuator>"#;
    let rod = r#"<body><joint name="a" axis="1 0 0" damping="0.5"/>
        <geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.02"/></body>"#;
    let scene = scene(servo, rod);
    for joints in BOTH {
        let mut rapier = Rapier::new(&scene.body, &scene.world, joints, 1.0 / 480.0).unwrap();
        rapier.run_open_loop(OpenLoop::hold(&[1.0], 1.0 / 480.0, 1.0));
        let (angle, speed) = rapier.coordinates();
        assert!((angle[0] - 1.0).abs() < 0.01 && speed[0].abs() < 0.1, "{angle:?} {speed:?}");
    }
}
