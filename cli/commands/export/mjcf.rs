//! A creature as MJCF, with the motor commands of its trial beside it.

use std::iter::once;
use std::path::{Path, PathBuf};

use sphyl_evolve::{Status, Trial};
use sphyl_genome::BRAIN_RATE;
use sphyl_physics::glam::{DQuat, DVec3};
use sphyl_physics::mjcf::{self, Keyframe, Scene};
use sphyl_physics::{Actuator, Body, BoxDrag, Geometry, JointKind, Simulation, Water};

use super::Subject;
use crate::files::csv;
use crate::terminal::failure::bad_input;
use crate::terminal::output;

/// MuJoCo steps for each motor command. It can blow up on a saturated servo at our own step, and
/// its stiff contacts need a fine one: docs/mjcf.md has the measurements.
const STEPS_PER_COMMAND: f64 = 32.0;

pub(super) fn files(subject: &Subject<'_>, out: &Path) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let Subject { path, creature, phenotype } = subject;
    if !phenotype.is_articulated() {
        let cause = "is a truss or a swarm, and MJCF holds only jointed bodies; try .glb or .stl";
        return Err(bad_input(format!("{}: {cause}", path.display())));
    }
    let plan = creature.trial_plan(phenotype);
    let mut body = plan.place(&phenotype.body);
    for (number, actuator) in body.actuators.iter_mut().enumerate() {
        actuator.name = format!("motor{number}");
    }

    let (mut start, mut commands, mut centres) = (None, Vec::new(), Vec::new());
    let record = Trial::new(phenotype, plan.clone())
        .observed_by(|moment, simulation| {
            centres.push(simulation.centre_of_mass());
            if !moment.settling && start.is_none() {
                start = Some(pose_of(&body, simulation));
            }
        })
        .on_controls(|controls| commands.push(controls.to_vec()))
        .run();
    if record.status != Status::Ok {
        let (path, status) = (path.display(), record.status);
        output::warn(format!("{path}: its trial is {status}, so its commands may stop early"));
    }
    if let Some(water) = &plan.world.water {
        output::warn(water_in_mujoco(water, &body));
    }
    if has_uneven_ball_motors(&body) {
        output::warn(
            "a ball joint has one damper in MuJoCo, so its motors lose the mean of what they lose \
             to speed here",
        );
    }

    let table = command_table(&body, &commands)?;
    let name = creature.name.as_deref().unwrap_or("creature");
    let timestep = 1.0 / (BRAIN_RATE * STEPS_PER_COMMAND);
    let mut scene = Scene::new(name, body, plan.world, timestep);
    if let Some(ground) = &scene.world.ground {
        scene.terrain_area = sphyl_render::ground_around(ground, centres.into_iter());
    }
    scene.keyframes.extend(start.map(|qpos| Keyframe::new("start", qpos, Vec::new())));
    let model = mjcf::write(&scene)?;
    Ok(vec![(out.into(), model.into()), (out.with_extension("controls.csv"), table)])
}

/// What MuJoCo's fluid leaves out. On a box that does not turn, it is our quadratic pressure.
fn water_in_mujoco(water: &Water, body: &Body) -> String {
    let shapes = || body.links.iter().flat_map(|link| &link.shapes);
    let boxes = shapes().filter(|it| matches!(it.geometry, Geometry::Box { .. })).count();
    let differences = [
        (boxes < shapes().count(), "takes round parts for boxes"),
        (boxes > 0 && water.box_drag == BoxDrag::Linear, "is quadratic where ours is linear"),
        (boxes > 0 && water.box_drag != BoxDrag::Linear, "has no skin friction"),
        (boxes > 0 && water.lift > 0.0, "has no lift"),
        (water.added_mass > 0.0, "has no added mass"),
    ];
    let differences = differences.iter().filter(|it| it.0).map(|it| it.1);
    format!(
        "MuJoCo has another law of drag, so the creature will swim differently there: it {}, and \
         treats a part's spin and its velocity apart",
        differences.collect::<Vec<_>>().join(", ")
    )
}

/// Whether the three axes of some ball joint lose force with speed at different rates.
fn has_uneven_ball_motors(body: &Body) -> bool {
    body.links.iter().enumerate().any(|(index, link)| {
        let motors = body.actuators.iter().filter(|motor| motor.link == index);
        let rates: Vec<f64> = motors.map(Actuator::back_emf).filter(|&rate| rate > 0.0).collect();
        let is_even = rates.is_empty() || rates == [rates[0]; 3];
        !is_even && link.joints.iter().any(|joint| joint.kind == JointKind::Ball)
    })
}

/// MuJoCo's `qpos`.
fn pose_of(body: &Body, simulation: &dyn Simulation) -> Vec<f64> {
    let scalar_first = |turn: DQuat| [turn.w, turn.x, turn.y, turn.z];
    let mut qpos = Vec::new();
    for (index, link) in body.links.iter().enumerate() {
        let mut dof = 0;
        for joint in &link.joints {
            let position = |axis: usize| f64::from(simulation.joint_position(index, dof + axis));
            match joint.kind {
                JointKind::Free => {
                    let pose = simulation.link_pose(index);
                    qpos.extend(pose.position.to_array());
                    qpos.extend(scalar_first(pose.orientation.normalize()));
                }
                JointKind::Ball => {
                    let rotation = DVec3::from_array([0, 1, 2].map(position));
                    qpos.extend(scalar_first(DQuat::from_scaled_axis(rotation)));
                }
                _ => qpos.push(position(0)),
            }
            dof += joint.kind.degrees_of_freedom();
        }
    }
    qpos
}

/// CSV: a row for each tick of the brain, which holds its time and then every control.
fn command_table(body: &Body, commands: &[Vec<f32>]) -> anyhow::Result<Vec<u8>> {
    let names = body.actuators.iter().map(|actuator| actuator.name.as_str());
    let rows = commands.iter().enumerate().map(|(tick, controls)| {
        let time = format!("{:.6}", tick as f64 / BRAIN_RATE);
        once(time).chain(controls.iter().map(|control| format!("{control:?}"))).collect()
    });
    csv::to_bytes(once("time").chain(names), rows)
}
