//! From a tree of parts to a physical body.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec3};
use sphyl_physics::{
    Actuator, Body, Drive, Geometry, Joint, JointKind, JointType, Link, Pose, Shape,
};

use super::genes::{Connection, Genome, Node};
use super::settings::{EffectorKind, GraphSettings, PartShape};
use super::tree::Part;

/// The value of [`Connection::along`] at which a part's side gives way to its end.
pub(super) const END_OF_SIDE: f64 = 0.6;

/// Each link's origin is its joint, and the root's is its centre.
pub(super) fn build_body(genome: &Genome, parts: &[Part], settings: &GraphSettings) -> Body {
    let mut links: Vec<Link> = Vec::with_capacity(parts.len());
    let mut actuators = Vec::with_capacity(3 * parts.len());
    for (index, part) in parts.iter().enumerate() {
        let node = &genome.nodes[part.node];
        let mut shape = Shape::new(solid(node, part.scale, settings), Pose::IDENTITY);
        (shape.density, shape.friction) = (settings.density, settings.friction);
        let Some((parent, connection)) = part.origin else {
            links.push(Link::new(
                None,
                Pose::IDENTITY,
                vec![Joint::new(JointKind::Free)],
                vec![shape],
            ));
            continue;
        };
        let base = &links[parent].shapes[0];
        let connection = &genome.nodes[parts[parent].node].connections[connection];
        let pose = base.pose * attachment(base.geometry, connection, part);
        shape.pose.position.x = reach(shape.geometry, base.geometry);

        // Sims uses the thicker part, which would give a twig on a trunk the trunk's strength.
        let area = shape.geometry.cross_section().min(base.geometry.cross_section());
        let strength = settings.strength_of(node.role) * area;
        let mut joints = Vec::with_capacity(3);
        for (dof, axis) in part.joint_axes(genome, settings).enumerate() {
            let limit =
                node.joint_limits[if node.joint == JointType::Spherical { 2 } else { axis }];
            actuators.push(actuator(index, dof, strength, limit, settings));
            joints.push(Joint::new(JointKind::Hinge(DVec3::AXES[axis])));
            joints[dof].range = Some([-limit, limit]);
        }
        if joints.len() == 3 {
            joints = JointType::Spherical.joints([node.joint_limits[2]; 3]);
        }
        joints.iter_mut().for_each(|joint| joint.damping = settings.joint_damping * strength);
        links.push(Link::new(Some(parent), pose, joints, vec![shape]));
    }
    let mut body = Body::new(links, actuators);
    body.self_collision = settings.self_collision;
    body
}

fn solid(node: &Node, scale: f64, settings: &GraphSettings) -> Geometry {
    let ranges = settings.sizes_of(node);
    let [least, greatest] = [0, 1].map(|end| DVec3::from(ranges.map(|range| range[end])));
    let half_size = (DVec3::from(node.size) * scale).clamp(least, greatest) / 2.0;
    match settings.shape_of(node.role) {
        PartShape::Box => Geometry::Box { half_size },
        PartShape::Capsule => {
            let radius = half_size.y;
            Geometry::Capsule { radius, half_length: (half_size.x - radius).max(radius / 4.0) }
        }
    }
}

/// How far a part's centre lies from its joint. A capsule turns about the centre of its near end,
/// so that it never parts from its parent; one as thick as the parent stands off, to clear a twin
/// on the other side.
fn reach(part: Geometry, parent: Geometry) -> f64 {
    let (core, radius) = part.core_and_radius();
    core.x + (radius - 0.8 * parent.core_and_radius().1).max(0.0)
}

/// A child's frame, relative to the centre of its parent's solid.
fn attachment(parent: Geometry, connection: &Connection, child: &Part) -> Pose {
    let [mut twist, pitch, mut yaw] = connection.orientation;
    let mut around = connection.around;
    if child.on_midline {
        (twist, yaw, around) = (0.0, 0.0, FRAC_PI_2.copysign(around));
    }
    let Pose { mut position, orientation } = surface(parent, connection.along, around);
    let turn = DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(pitch);
    let mut q = (orientation * turn * DQuat::from_rotation_x(twist)).normalize();
    if child.turn != 0.0 {
        let round = DQuat::from_rotation_x(child.turn);
        (position, q) = (round * position, round * q);
    }
    if !child.mirrored {
        return Pose::new(position, q);
    }
    // With M = diag(1, −1, 1), the mirrored frame is M R M: still a rotation, as solids are their
    // own mirror images.
    Pose::new(position * DVec3::new(1.0, -1.0, 1.0), DQuat::from_xyzw(-q.x, q.y, -q.z, q.w))
}

/// A frame on a solid's surface, whose x axis points straight out.
fn surface(solid: Geometry, along: f64, around: f64) -> Pose {
    let (core, radius) = solid.core_and_radius();
    let x = core.x * (along / END_OF_SIDE).clamp(-1.0, 1.0);
    // 0 on the side, and 1 at a tip.
    let over_end = ((along.abs() - END_OF_SIDE) / (1.0 - END_OF_SIDE)).max(0.0);
    let (sin, cos) = libm::sincos(around);
    if !matches!(solid, Geometry::Box { .. }) {
        let orientation = outward(FRAC_PI_2 * (1.0 - over_end.copysign(along)), around);
        return Pose::new(DVec3::X * x + orientation * DVec3::X * radius, orientation);
    }
    let stretch = (1.0 - over_end) / sin.abs().max(cos.abs());
    let position = DVec3::new(x, core.y * cos * stretch, core.z * sin * stretch);
    let lean = match over_end > 0.0 {
        false => FRAC_PI_2,
        true if along > 0.0 => 0.0,
        true => PI,
    };
    Pose::new(position, outward(lean, libm::round(around / FRAC_PI_2) * FRAC_PI_2))
}

/// The frame whose x axis leans from +x by `lean`, toward the bearing `toward`.
pub(super) fn outward(lean: f64, toward: f64) -> DQuat {
    let (sin, cos) = libm::sincos(toward);
    DQuat::from_axis_angle(DVec3::new(0.0, -sin, cos), lean)
}

fn actuator(
    link: usize,
    dof: usize,
    strength: f64,
    limit: f64,
    settings: &GraphSettings,
) -> Actuator {
    let (kp, kv) = (settings.servo_stiffness * strength, settings.servo_damping * strength);
    let (drive, full_control) = match settings.effector {
        EffectorKind::Torque => (Drive::Torque, strength),
        EffectorKind::Servo => (Drive::Servo { kp, kv }, limit),
    };
    let mut actuator = Actuator::new(link, dof, drive);
    actuator.control_range = Some([-full_control, full_control]);
    actuator.force_range = Some([-strength, strength]);
    actuator
}
