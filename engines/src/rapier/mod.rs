//! The same bodies, motors and water in Rapier. docs/benchmarks.md lists where its model differs.

mod axis;
mod bumps;
mod convert;
mod coupling;
mod energy_bound;
mod guard;
mod joints;
mod omissions;
mod parts;
mod readout;
mod solids;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use glam::DVec3;
use rapier3d::prelude::{FrictionModel, IntegrationParameters, PhysicsWorld, RigidBodyBuilder};
use sphyl_physics::{Body, Diagnostics, Form, Inertia, Model, Simulation, World};

use self::convert::{pose, vector};
use self::energy_bound::EnergyBound;
use self::joints::Constraint;
use self::parts::{FIXED, Part, Skeleton};
use self::solids::{Solid, Solids, Touch};
use crate::error::EngineError;
use crate::stepper::BLOW_UP_SPEED;
use crate::water::{Carrier, Immersion};

/// A multibody's root has its quaternion put back to unit length after so many steps.
const STEPS_BETWEEN_NORMALISING: u64 = 64;

/// Which of Rapier's two kinds of joint holds the parts together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RapierJoints {
    /// Constraints between free bodies. It keeps momentum, and its joints can open.
    Impulse,
    /// Joint coordinates, with a dense mass matrix.
    Multibody,
}

impl RapierJoints {
    /// The best settings that we found; see docs/benchmarks.md.
    fn settings(self, dt: f64, body: &Body) -> IntegrationParameters {
        // The motor that stands for an armature knows the speed only at the start of a whole step.
        let has_armature = body.links.iter().flat_map(|it| &it.joints).any(|it| it.armature > 0.0);
        let (substeps, passes) =
            if self == Self::Impulse && !has_armature { (4, 1) } else { (1, 4) };
        IntegrationParameters {
            dt: dt as f32,
            num_solver_iterations: substeps,
            num_internal_pgs_iterations: passes,
            friction_model: FrictionModel::Coulomb,
            normalized_prediction_distance: 0.1,
            // Neither helps here, and a recycled contact can be 5 cm out of date.
            contact_recycling: false,
            max_ccd_substeps: 0,
            ..IntegrationParameters::default()
        }
    }
}

/// One body running in Rapier, behind the interface that our own engine has.
///
/// It has diverged if Rapier panics or sets a body aside, if its parts fly apart at 200 m/s, or if
/// a joint opens by more than the body's length. See also [`Rapier::with_energy_bound`].
pub struct Rapier {
    world: PhysicsWorld,
    skeleton: Skeleton,
    constraints: Vec<Constraint>,
    solids: Solids,
    /// For each solid, if there is water.
    immersions: Vec<Immersion>,
    /// The coupling and axis of each actuator that is not left out.
    motors: Vec<Option<(usize, usize)>>,
    /// The part, the point in it and the force of each link's gravity compensation.
    lifts: Vec<(usize, DVec3, DVec3)>,
    surroundings: World,
    mass: f64,
    /// The diagonal of the box around the rest pose.
    body_length: f64,
    motors_on: bool,
    touches: Vec<Touch>,
    diagnostics: Diagnostics,
    max_joint_gap: f64,
    stepping_time: Duration,
    /// Benchmarks have none: they report the energy gained.
    energy_bound: Option<EnergyBound>,
    diverged: bool,
}

impl Rapier {
    /// A body at rest, to be advanced by `dt` seconds at a time.
    pub fn new(
        body: &Body,
        world: &World,
        joints: RapierJoints,
        dt: f64,
    ) -> Result<Self, EngineError> {
        let model = Model::new(body, world)?;
        let rest = model.rest_state();
        Self::in_state(body, world, joints, dt, &model.qpos(&rest), &model.qvel(&rest))
    }

    /// A body with these positions and speeds, in MuJoCo's coordinates.
    pub fn in_state(
        body: &Body,
        surroundings: &World,
        joints: RapierJoints,
        dt: f64,
        qpos: &[f64],
        qvel: &[f64],
    ) -> Result<Self, EngineError> {
        Model::new(body, surroundings)?.state(qpos, qvel)?;
        let mut shapes = body.links.iter().flat_map(|link| &link.shapes);
        if shapes.any(|shape| matches!(shape.exact, Some((Form::HeightField(_), _)))) {
            return Err(EngineError::Unsupported("height fields are not built in Rapier".into()));
        }
        let mut skeleton = Skeleton::new(body, joints)?;
        let mut lifts = Vec::new();
        let placed = body.links.iter().zip(&skeleton.links);
        for (link, place) in placed.filter(|it| it.0.gravity_compensation != 0.0) {
            let lift = -link.gravity_compensation * surroundings.gravity;
            lifts.extend(link.inertias().map(|Inertia { mass, pose, .. }| {
                (place.part, place.part_from_link * pose.position, mass * lift)
            }));
        }
        skeleton.place(qpos, qvel);
        let mut motors = Vec::new();
        for actuator in omissions::motors(body) {
            motors.push(actuator.ok().map(|actuator| {
                let found = skeleton.find(actuator.link, actuator.dof);
                let (coupling, axis) = found.expect("the model has been checked");
                skeleton.couplings[coupling].axes[axis].actuator = Some(actuator);
                (coupling, axis)
            }));
        }

        let mut world = PhysicsWorld::new();
        (world.gravity, world.integration_parameters) =
            (vector(surroundings.gravity), joints.settings(dt, body));
        skeleton.parts[FIXED].handle = world.insert_body(RigidBodyBuilder::fixed());
        for part in &mut skeleton.parts[FIXED + 1..] {
            let body = RigidBodyBuilder::dynamic()
                .pose(pose(part.pose))
                .linvel(vector(part.velocity))
                .angvel(vector(part.spin))
                .additional_mass_properties(part.mass_properties())
                .can_sleep(false)
                .allow_fast_rotation(true);
            part.handle = world.insert_body(body);
            world.bodies[part.handle].recompute_mass_properties_from_colliders(&world.colliders);
        }
        let constraint = |coupling| Constraint::new(coupling, &skeleton.parts, joints, &mut world);
        let constraints = skeleton.couplings.iter().map(constraint).collect();
        let solids = Solids::new(body, surroundings.ground.as_ref(), &skeleton, &mut world);
        let immersion = |it: &Solid| Some(Immersion::new(&it.shape, surroundings.water.as_ref()?));
        body.springs.iter().for_each(|it| joints::add_spring(it, body, &skeleton, &mut world));
        let (low, high) = body.rest_bounds();
        let mut rapier = Self {
            world,
            skeleton,
            constraints,
            immersions: solids.all.iter().filter_map(immersion).collect(),
            solids,
            motors,
            lifts,
            surroundings: surroundings.clone(),
            mass: body.mass(),
            body_length: low.distance(high),
            motors_on: true,
            touches: Vec::new(),
            diagnostics: Diagnostics::default(),
            max_joint_gap: 0.0,
            stepping_time: Duration::ZERO,
            energy_bound: None,
            diverged: false,
        };
        rapier.start_multibodies();
        Ok(rapier)
    }

    /// Counts it as diverged, too, once it has gained far more energy than its motors gave.
    pub fn with_energy_bound(self) -> Self {
        Self { energy_bound: Some(EnergyBound::new(self.mass, self.body_length)), ..self }
    }

    /// A multibody keeps its own speeds, and damps even its free root unless told not to.
    fn start_multibodies(&mut self) {
        for part in &self.skeleton.parts {
            let trees = &mut self.world.multibody_joints;
            let root = trees.rigid_body_link(part.handle).filter(|link| link.id == 0).copied();
            let Some(tree) = root.and_then(|root| trees.get_multibody_mut(root.multibody)) else {
                continue;
            };
            tree.forward_kinematics(&self.world.bodies, true);
            tree.damping_mut().fill(0.0);
            let speeds = part.velocity.to_array().into_iter().chain(part.spin.to_array());
            for (dof, speed) in speeds.take(tree.root().joint().ndofs()).enumerate() {
                tree.generalized_velocity_mut()[dof] = speed as f32;
            }
        }
        for (constraint, coupling) in self.constraints.iter().zip(&self.skeleton.couplings) {
            constraint.start(coupling, &mut self.world);
        }
    }

    /// Rapier never does, and at fine steps the error stretches the whole multibody.
    fn normalise_roots(&mut self) {
        let PhysicsWorld { bodies, multibody_joints: trees, .. } = &mut self.world;
        for part in &self.skeleton.parts[FIXED + 1..] {
            let root = trees.rigid_body_link(part.handle).filter(|link| link.id == 0).copied();
            if let Some(tree) = root.and_then(|root| trees.get_multibody_mut(root.multibody)) {
                let rotation = bodies[part.handle].rotation().normalize();
                bodies[part.handle].set_rotation(rotation, false);
                tree.forward_kinematics(bodies, true);
            }
        }
    }

    fn step(&mut self) {
        if self.diverged {
            return;
        }
        self.solids.add_near_terrain(&self.skeleton, &mut self.world);
        if (self.diagnostics.steps + 1).is_multiple_of(STEPS_BETWEEN_NORMALISING) {
            self.normalise_roots();
        }
        self.apply_forces();
        let started = Instant::now();
        let survived = guard::survives(|| self.world.step_with_events(&self.solids, &()));
        self.stepping_time += started.elapsed();
        self.diagnostics.steps += 1;
        self.diverged = !(survived && self.world.quarantine().is_empty() && self.observe());
        if let Some(mut energy_bound) = self.energy_bound {
            self.diverged |= !energy_bound.admits(self.energy(), self.diagnostics.motor_effort);
            self.energy_bound = Some(energy_bound);
        }
    }

    fn apply_forces(&mut self) {
        let Self { world, skeleton, .. } = self;
        for part in &skeleton.parts {
            let body = &world.bodies[part.handle];
            if body.user_force().length_squared() + body.user_torque().length_squared() > 0.0 {
                let body = &mut world.bodies[part.handle];
                body.reset_forces(false);
                body.reset_torques(false);
            }
        }
        for (constraint, coupling) in self.constraints.iter().zip(&skeleton.couplings) {
            constraint.prepare(coupling, &skeleton.parts, self.motors_on, world);
        }
        for &(part, point, force) in &self.lifts {
            let part = &skeleton.parts[part];
            let (body, point) = (&mut world.bodies[part.handle], vector(part.pose * point));
            body.add_force_at_point(vector(force), point, false);
        }
        let dt = f64::from(world.integration_parameters.dt);
        let solids = self.solids.all.iter().zip(&mut self.immersions);
        for (solid, immersion) in solids.filter(|(solid, _)| solid.part != FIXED) {
            let &Part { handle, mass, pose, velocity, spin, .. } = &skeleton.parts[solid.part];
            let carrier = Carrier { mass, centre: pose.position, velocity, spin };
            let place = skeleton.link_pose(solid.link) * solid.shape.pose;
            let [force, torque] = immersion.step(place, &carrier, dt);
            world.bodies[handle].add_force(vector(force), false);
            world.bodies[handle].add_torque(vector(torque), false);
        }
    }

    /// Reads the step's result, and says whether it is sound.
    fn observe(&mut self) -> bool {
        let Self { world, skeleton, diagnostics, .. } = self;
        for part in &mut skeleton.parts[FIXED + 1..] {
            part.read(world);
            if !(part.pose.position + part.velocity + part.spin).is_finite() {
                return false;
            }
            diagnostics.max_speed = diagnostics.max_speed.max(part.velocity.length());
        }
        for (constraint, coupling) in self.constraints.iter().zip(&mut skeleton.couplings) {
            coupling.measure(&skeleton.parts, constraint.slid(world));
            let [parent, child] = coupling.parts.map(|part| skeleton.parts[part].velocity);
            self.max_joint_gap = self.max_joint_gap.max(coupling.gap);
            if parent.distance(child) > BLOW_UP_SPEED || coupling.gap > self.body_length.max(1.0) {
                return false;
            }
            for axis in coupling.axes.iter().filter(|_| self.motors_on) {
                let (force, share) = axis.effort();
                diagnostics.max_effort = diagnostics.max_effort.max(share);
                diagnostics.motor_work += force * axis.moved;
                diagnostics.motor_effort += (force * axis.moved).abs();
            }
        }
        let overlap = self.solids.find_touches(world, &mut self.touches);
        diagnostics.max_self_penetration = diagnostics.max_self_penetration.max(overlap);
        diagnostics.max_penetration =
            diagnostics.max_penetration.max(self.solids.ground_penetration(skeleton));
        // At its cap, Rapier is no longer following the laws of motion.
        diagnostics.max_speed < 0.99 * f64::from(world.integration_parameters.max_linear_velocity())
    }
}
