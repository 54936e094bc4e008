//! A model, made ready for Sphyl's own tasks.

use glam::DVec3;
use sphyl_physics::mjcf::{Keyframe, Scene};
use sphyl_physics::{Body, ContactModel, Drive, Joint, JointKind, Transmission, World};

use crate::trial::{STANDARD_GRAVITY, body_length};

/// A servo gives the body's weight times this share of its length, for each radian...
const LEVER: f64 = 0.6;
/// ...and besides swings its joint's armature at this many rad/s.
const BANDWIDTH: f64 = 25.0;
/// kv / kp, in seconds.
const LAG: f64 = 0.03;

/// Its first free tree that has an actuator, at rest in its first keyframe. That keyframe keeps only
/// the controls that hold the pose. The error says why there is none.
pub(crate) fn standing_alone(scene: &Scene) -> Result<Scene, &'static str> {
    let key = scene.keyframes.first();
    let posed = scene.body.clone().resting_at(key.map_or(&[], |key| &key.qpos));
    let is_free =
        |&root: &usize| posed.links[root].joints.iter().any(|it| it.kind == JointKind::Free);
    let mut trees = (0..posed.links.len()).filter(is_free).map(|root| posed.tree_of(root));
    let (body, numbers) = trees.find(|(body, _)| !body.actuators.is_empty()).ok_or(
        "none of its actuators is on a body with a free joint; Sphyl's tasks need one, and --env \
         takes Gymnasium's planar models",
    )?;
    let mut body = within_its_stops(body);
    let root = &mut body.links[0].pose.position;
    (root.x, root.y) = (0.0, 0.0);
    let stated = |number: usize| {
        key.and_then(|key| key.ctrl.get(number).copied())
            .filter(|_| key.is_some_and(|it| it.ctrl.iter().any(|&it| it != 0.0)))
    };
    let ctrl = numbers
        .iter()
        .enumerate()
        .map(|(index, &number)| hold(&mut body, index, stated(number)))
        .collect();
    let mut world = World::land();
    world.contact_model = ContactModel::Compliant;
    let mut alone = Scene::new(&scene.name, body, world, scene.timestep);
    let mut rest = Keyframe::new("rest", Vec::new(), Vec::new());
    rest.ctrl = ctrl;
    alone.keyframes.push(rest);
    Ok(alone)
}

/// A joint that rests beyond a stop goes to the middle of its range. A parallel hinge before it
/// turns back by half as much, so that a bent knee leaves its foot under the hip.
fn within_its_stops(body: Body) -> Body {
    let poses = body.rest_poses();
    let hinge = |link: usize, joint: &Joint| match joint.kind {
        JointKind::Hinge(axis) => poses[link].orientation * axis.normalize(),
        _ => DVec3::ZERO,
    };
    // Where the file draws it, and where it is to go. The URDF reader has moved it from 0 to a stop.
    let way_in = |joint: &Joint| {
        let [low, high] = joint.range.unwrap_or([f64::MIN, f64::MAX]);
        let drawn = if [low, high].contains(&joint.reference) { 0.0 } else { joint.reference };
        let is_beyond = !(low..=high).contains(&drawn);
        if is_beyond { (drawn, low.midpoint(high)) } else { (joint.reference, joint.reference) }
    };
    let bend = |joint: &Joint| way_in(joint).1 - way_in(joint).0;
    let mut bends = vec![DVec3::ZERO; poses.len()];
    for (index, link) in body.links.iter().enumerate() {
        if let Some(parent) = link.parent {
            bends[parent] +=
                link.joints.iter().map(|it| hinge(index, it) * bend(it)).sum::<DVec3>();
        }
    }
    let mut qpos = Vec::new();
    for (index, link) in body.links.iter().enumerate() {
        for joint in &link.joints {
            let (at, turn) = (link.pose.position, link.pose.orientation);
            let [low, high] = joint.range.unwrap_or([f64::MIN, f64::MAX]);
            let back = bends[index].dot(hinge(index, joint)) / 2.0;
            match joint.kind {
                JointKind::Free => qpos.extend([at.x, at.y, at.z, turn.w, turn.x, turn.y, turn.z]),
                JointKind::Ball => qpos.extend([1.0, 0.0, 0.0, 0.0]),
                _ => qpos.push((way_in(joint).1 - back).max(low).min(high)),
            }
        }
    }
    body.resting_at(&qpos)
}

/// The control with which an actuator holds the rest pose. A torque motor cannot, so it first gets
/// a servo within its own strength, as real robots' motors do.
fn hold(body: &mut Body, index: usize, stated: Option<f64>) -> f64 {
    let weight_torque = LEVER * body.mass() * STANDARD_GRAVITY * body_length(body);
    let actuator = &mut body.actuators[index];
    let joints = body.links[actuator.link].joints.iter();
    let mut axes = joints.flat_map(|it| std::iter::repeat_n(it, it.kind.degrees_of_freedom()));
    let Some(joint) =
        axes.nth(actuator.dof).filter(|_| actuator.transmission == Transmission::Joint)
    else {
        return stated.unwrap_or(0.0);
    };
    match actuator.drive {
        Drive::Torque
            if matches!(joint.kind, JointKind::Hinge(_)) && actuator.shared_limit.is_none() =>
        {
            let kp = weight_torque + joint.armature * BANDWIDTH * BANDWIDTH;
            let most = actuator.stall_torque().unwrap_or(f64::INFINITY).min(2.0 * kp);
            (actuator.drive, actuator.gear) = (Drive::Servo { kp, kv: kp * LAG }, 1.0);
            (actuator.control_range, actuator.force_range) = (joint.range, Some([-most, most]));
            joint.reference
        }
        Drive::Servo { .. } => stated.unwrap_or(actuator.gear * joint.reference),
        _ => stated.unwrap_or(0.0),
    }
}
