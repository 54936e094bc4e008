//! Cases that `sphyl probe` found, or that set the engines apart.

use sphyl_physics::{Backend, ContactModel, Model, Simulation, mjcf};

use crate::scenes::{G, Run, assert_near};

fn run(contacts: ContactModel, friction: f64, body: &str, qpos: &[f64], qvel: &[f64]) -> Run {
    let text = format!(
        r#"<mujoco><default><geom friction="{friction}"/></default><worldbody>
        <geom type="plane" size="0 0 1"/><body><freejoint/>{body}</body></worldbody></mujoco>"#
    );
    let mut scene = mjcf::parse(&text).unwrap();
    scene.world.contact_model = contacts;
    let model = Model::new(&scene.body, &scene.world).unwrap();
    Run::from_state(&model, &model.state(qpos, qvel).unwrap(), Backend::Widest, 1.0 / 240.0)
}

#[test]
fn a_light_limb_that_friction_jams_stays_out_of_the_ground() {
    let body = r#"<geom type="box" fromto="0 0 0 0.243 0.071 0.321" size="0.0965 0.0965" mass="35"/>
        <body pos="0.243 0.071 0.321"><joint axis="1 0 0"/><joint axis="0 1 0"/><joint axis="0 0 1"/>
          <geom type="capsule" fromto="0 0 0 0.231 -0.241 0.139" size="0.0618" mass="2.33"/>
          <body pos="0.231 -0.241 0.139"><joint axis="1 0 0"/><joint axis="0 1 0"/>
            <geom type="capsule" fromto="0 0 0 -0.226 0.36 0.291" size="0.0204" mass="0.225"/>
        </body></body>"#;
    let qpos =
        [0.059, 0.065, 0.113, 0.909, -0.312, 0.265, -0.075, -1.406, -0.313, 0.37, 0.958, 4.691];
    let qvel = [0.51, 0.27, 0.34, -5.82, 3.72, 0.64, 4.21, 8.86, -13.15, 2.44, 3.79];
    let mut run = run(ContactModel::Implicit, 0.843, body, &qpos, &qvel);
    run.wait(0.05);
    let depth = run.lane().diagnostics().max_penetration;
    assert!(depth < 0.02, "{depth}");
}

const ROD: &str = r#"<geom type="capsule" fromto="-0.5 0 0 0.5 0 0" size="0.07" mass="5"/>"#;

#[test]
fn a_rod_that_slides_along_itself_stays_down_and_stops_where_coulomb_says() {
    let (qpos, qvel) = ([0.0, 0.0, 0.07, 1.0, 0.0, 0.0, 0.0], [3.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let mut run = run(ContactModel::Implicit, 0.4, ROD, &qpos, &qvel);
    run.watch(1.0, |run| assert!(run.qpos()[2] <= 0.07));
    assert_near(run.qpos()[0], 3.0 * 3.0 / (2.0 * 0.4 * G), 0.02);
}

#[test]
fn hard_ground_gives_a_third_as_much_or_less() {
    let depth = |contacts| {
        let mut run = run(contacts, 0.4, ROD, &[0.0, 0.0, 0.2, 1.0, 0.0, 0.0, 0.0], &[0.0; 6]);
        run.wait(1.0);
        run.lane().diagnostics().max_penetration
    };
    let (usual, hard) = (depth(ContactModel::Implicit), depth(ContactModel::Hard));
    assert!(hard < 1e-3 && hard < usual / 3.0, "{hard} {usual}");
}
