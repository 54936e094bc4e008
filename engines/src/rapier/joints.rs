//! Gives a coupling to Rapier, as an impulse joint or as a multibody joint.

use glam::{DQuat, DVec3};
use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, JointMotor, MotorModel,
    MultibodyJoint, MultibodyJointHandle, PhysicsWorld,
};
use sphyl_physics::{Body, Pose};

use super::RapierJoints;
use super::axis::{Forces, Spring};
use super::convert::{pose, vector};
use super::coupling::{Coupling, Kind};
use super::parts::{FIXED, Part, Skeleton};

/// Rapier wraps angles at ±π, so targets and stops are kept this near, in radians.
const REACH: f64 = 3.0;
/// A ball's stop is solved once it is this near, in radians, or will be within two steps.
const NEAR_STOP: f64 = 0.05;

enum Handle {
    Impulse(ImpulseJointHandle),
    Multibody(MultibodyJointHandle),
}

pub(super) struct Constraint {
    handle: Handle,
    /// A ball's stop on its whole angle is a second joint, with nothing but a limit.
    cone: Option<ImpulseJointHandle>,
}

fn free_axes(kind: Kind) -> &'static [JointAxis] {
    match kind {
        Kind::Slide => &[JointAxis::LinX],
        Kind::Hinge => &[JointAxis::AngX],
        Kind::Universal => &[JointAxis::AngX, JointAxis::AngY],
        Kind::Ball => &[JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ],
    }
}

impl Constraint {
    pub(super) fn new(
        coupling: &Coupling,
        parts: &[Part],
        joints: RapierJoints,
        world: &mut PhysicsWorld,
    ) -> Self {
        let [parent, child] = coupling.parts.map(|part| parts[part].handle);
        let lock = |locked: JointAxesMask, &axis: &JointAxis| locked - axis.into();
        let locked = free_axes(coupling.kind).iter().fold(JointAxesMask::all(), lock);
        let mut joint = GenericJoint::new(locked);
        [joint.local_frame1, joint.local_frame2] = coupling.frames.map(pose);
        joint.contacts_enabled = coupling.parts[0] == FIXED;
        let handle = match joints {
            RapierJoints::Impulse => {
                Handle::Impulse(world.insert_impulse_joint(parent, child, joint))
            }
            RapierJoints::Multibody => Handle::Multibody(
                world.insert_multibody_joint(parent, child, joint).expect("the parts form trees"),
            ),
        };
        let cone = (coupling.kind == Kind::Ball && coupling.axes[0].stops.is_some())
            .then(|| world.insert_impulse_joint(parent, child, GenericJoint::default()));
        Self { handle, cone }
    }

    /// Gives a multibody the joint's speeds, armature and friction, and takes away its hidden
    /// damping of 0.1.
    pub(super) fn start(&self, coupling: &Coupling, world: &mut PhysicsWorld) {
        let Handle::Multibody(handle) = self.handle else { return };
        let Some((multibody, link)) = world.multibody_joints.get_mut(handle) else { return };
        let first = multibody.link(link).map_or(0, |link| link.assembly_id());
        for (dof, axis) in (first..).zip(&coupling.axes) {
            multibody.damping_mut()[dof] = 0.0;
            multibody.frictions_mut()[dof] = axis.friction_loss as f32;
            multibody.armature_mut()[dof] = axis.armature as f32;
            multibody.generalized_velocity_mut()[dof] = axis.speed as f32;
        }
    }

    /// How far a multibody's slide went in the last step. Its poses would not tell: Rapier lets
    /// their quaternions stray from unit length, which stretches every offset.
    pub(super) fn slid(&self, world: &PhysicsWorld) -> Option<f64> {
        let Handle::Multibody(handle) = self.handle else { return None };
        let (tree, link) = world.multibody_joints.get(handle)?;
        Some(tree.link(link)?.joint().coords()[0].into())
    }

    /// Sets the frames, motors, stops and forces for the next step.
    pub(super) fn prepare(
        &self,
        coupling: &Coupling,
        parts: &[Part],
        motors_on: bool,
        world: &mut PhysicsWorld,
    ) {
        let dt = f64::from(world.integration_parameters.dt);
        let substep = dt / world.integration_parameters.num_solver_iterations as f64;
        let mut forces = [Forces::default(); 3];
        for (forces, axis) in forces.iter_mut().zip(&coupling.axes) {
            *forces = match self.handle {
                Handle::Impulse(_) => axis.all_forces(motors_on, dt),
                Handle::Multibody(_) => axis.driving_forces(motors_on, dt),
            };
        }
        match self.handle {
            Handle::Impulse(handle) => {
                let Some(joint) = world.impulse_joints.get_mut(handle, false) else { return };
                describe(coupling, &forces, substep, &mut joint.data);
            }
            Handle::Multibody(handle) => {
                let found = world.multibody_joints.get_mut_internal(handle);
                let Some(link) = found.and_then(|(tree, link)| tree.link_mut(link)) else { return };
                describe(coupling, &forces, substep, &mut link.joint.data);
                // Its coordinates count from the new frames.
                link.joint = MultibodyJoint::new(link.joint.data, false);
                for (axis, &name) in coupling.axes.iter().zip(free_axes(coupling.kind)) {
                    let Spring { bias, stiffness, .. } = axis.passive();
                    if stiffness > 0.0 {
                        link.joint.set_spring(
                            name as usize,
                            stiffness as f32,
                            (bias / stiffness) as f32,
                        );
                    }
                }
            }
        }
        self.aim_cone(coupling, dt, world);
        push(coupling, DVec3::from_array(forces.map(|forces| forces.outside)), parts, world);
    }

    fn aim_cone(&self, coupling: &Coupling, dt: f64, world: &mut PhysicsWorld) {
        let (Some(handle), Some([_, most])) = (self.cone, coupling.axes[0].stops) else { return };
        let (outward, angle) = coupling.turned().normalize_and_length();
        let speed: f64 = (0..3).map(|axis| outward[axis] * coupling.axes[axis].speed).sum();
        let near = angle + 2.0 * dt * speed.max(0.0) + NEAR_STOP > most;
        let was_near = world.impulse_joints.get(handle).is_some_and(|j| j.data.is_enabled());
        if (near || was_near)
            && let Some(joint) = world.impulse_joints.get_mut(handle, false)
        {
            let turn = Pose::new(DVec3::ZERO, DQuat::from_rotation_arc(DVec3::X, outward));
            let stop = &mut joint.data;
            [stop.local_frame1, stop.local_frame2] =
                coupling.frames.map(|frame| pose(frame * turn));
            stop.set_limits(JointAxis::AngX, [-REACH as f32, (most - angle).min(REACH) as f32]);
            stop.set_enabled(near);
        }
    }
}

fn describe(coupling: &Coupling, forces: &[Forces], substep: f64, joint: &mut GenericJoint) {
    let reach = if coupling.kind == Kind::Slide { f64::from(f32::MAX) } else { REACH };
    let near = |distance: f64| distance.clamp(-reach, reach) as f32;
    let ratio = |over: f64, under: f64| if under > 0.0 { over / under } else { 0.0 };
    [joint.local_frame1, joint.local_frame2] = coupling.frames.map(pose);
    for ((axis, &name), &Forces { motor, steady, .. }) in
        coupling.axes.iter().zip(free_axes(coupling.kind)).zip(forces)
    {
        if let Some(stops) = axis.stops.filter(|_| coupling.kind != Kind::Ball) {
            joint.set_limits(name, stops.map(|stop| near(stop - axis.position)));
        }
        joint.motor_axes.set(name.into(), motor.stiffness + motor.damping > 0.0);
        joint.motors[name as usize] = JointMotor {
            target_pos: near(ratio(motor.bias, motor.stiffness)),
            target_vel: ratio(steady, motor.damping + substep * motor.stiffness) as f32,
            stiffness: motor.stiffness as f32,
            damping: motor.damping as f32,
            max_force: (motor.limit as f32).min(f32::MAX),
            model: MotorModel::ForceBased,
            ..joint.motors[name as usize]
        };
    }
}

/// Applies an effort along the joint's axes to its child, and the opposite to its parent.
fn push(coupling: &Coupling, effort: DVec3, parts: &[Part], world: &mut PhysicsWorld) {
    if effort == DVec3::ZERO {
        return;
    }
    let effort = coupling.placed.orientation * effort;
    for (part, effort) in coupling.parts.into_iter().zip([-effort, effort]) {
        let body = &mut world.bodies[parts[part].handle];
        if coupling.kind == Kind::Slide {
            body.add_force_at_point(vector(effort), vector(coupling.placed.position), false);
        } else {
            body.add_torque(vector(effort), false);
        }
    }
}

/// A loop's spring is a joint with nothing but a motor along each axis.
pub(super) fn add_spring(
    spring: &sphyl_physics::Spring,
    body: &Body,
    skeleton: &Skeleton,
    world: &mut PhysicsWorld,
) {
    let (rest, places) = (body.rest_poses(), spring.links.map(|link| &skeleton.links[link]));
    if places[0].part == places[1].part {
        return;
    }
    let (anchor, mut joint) = (rest[spring.links[0]] * spring.anchor, GenericJoint::default());
    [joint.local_frame1, joint.local_frame2] = [0, 1].map(|end| {
        let in_link = rest[spring.links[end]].inverse() * anchor;
        pose(Pose::at(places[end].part_from_link * in_link))
    });
    for axis in [JointAxis::LinX, JointAxis::LinY, JointAxis::LinZ] {
        joint.set_motor_model(axis, MotorModel::ForceBased);
        joint.set_motor_position(axis, 0.0, spring.stiffness as f32, spring.damping as f32);
    }
    let [first, second] = places.map(|place| skeleton.parts[place.part].handle);
    world.insert_impulse_joint(first, second, joint);
}
