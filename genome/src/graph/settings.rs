//! The choices that shape a graph encoding.

use serde::{Deserialize, Serialize};
use sphyl_physics::JointType;

use super::genes::{Node, Role};
use super::validate::{
    FREQUENCY, JOINT_LIMIT, MAX_CONNECTIONS, MAX_LIGHTS, MAX_NEURONS, MAX_NODES, MAX_PARTS, SIZE,
};
use crate::GenomeError;
use crate::encoding::within;

/// The solid that parts are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PartShape {
    /// Taylor & Massey's "sphyl".
    Capsule,
    /// Sims' cuboid.
    Box,
}

/// What a brain's command means to a joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EffectorKind {
    /// A share of the joint's strength (Sims).
    Torque,
    /// A share of the joint's range, at which a PD servo aims (Taylor & Massey).
    Servo,
}

/// A family of bodies, from which a random genome is drawn with a rough gait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BodyPlan {
    /// A trunk on one to three pairs of legs.
    Legged,
    /// A trunk with one to three pairs of flippers or oars.
    Finned,
    /// A trunk, a tapering tail and a tail fin.
    Fish,
    /// A bell with a ring of arms.
    Radial,
    /// A head, and a row of segments with a pair of legs or fins on each.
    Segmented,
    /// A tapering chain.
    Worm,
}

/// What creatures can be like, and how they vary. Ranges are `[least, greatest]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GraphSettings {
    /// The body plans that random genomes are drawn from, evenly. With none, they grow at random.
    pub plans: Vec<BodyPlan>,
    /// The solid that trunks and limbs are made of. Fins are boxes.
    pub shape: PartShape,
    /// The joint types that new genes draw from, evenly. Repeat one to favour it.
    pub joints: Vec<JointType>,
    /// Whether a symmetric spine grows the degrees of freedom that its symmetry leaves undriven.
    pub idle_joints: bool,
    /// What a brain's command means to a joint.
    pub effector: EffectorKind,
    /// A body with fewer parts is rejected.
    pub min_parts: usize,
    /// A body with more parts is rejected. At most 256.
    pub max_parts: usize,
    /// The most nodes that variation gives a genome.
    pub max_nodes: usize,
    /// The most connections that variation gives a node.
    pub max_connections: usize,
    /// The most neurons in one part.
    pub max_neurons: usize,
    /// The most central neurons.
    pub max_central_neurons: usize,
    /// The range of a trunk part's length, in metres. Scaling stops at its ends.
    pub length: [f64; 2],
    /// The range of a trunk part's width and height, in metres. Scaling stops at its ends.
    pub thickness: [f64; 2],
    /// As `length`, for a part of a limb.
    pub limb_length: [f64; 2],
    /// As `thickness`, for a part of a limb.
    pub limb_thickness: [f64; 2],
    /// As `length`, for a fin.
    pub fin_length: [f64; 2],
    /// The range of a fin's greater size across.
    pub fin_width: [f64; 2],
    /// The range of its lesser.
    pub fin_thickness: [f64; 2],
    /// The range of how far a joint can turn either way, in radians.
    pub joint_limit: [f64; 2],
    /// Of every part, in kg/m³.
    pub density: f64,
    /// Coulomb's coefficient, of every part.
    pub friction: f64,
    /// A joint's greatest torque, in N m per m² of the thinner of its two parts' cross-sections.
    pub strength: f64,
    /// The same for the joint of a limb or a fin, whose muscles lie in a thicker part.
    pub limb_strength: f64,
    /// A servo's proportional gain, in strengths per radian.
    pub servo_stiffness: f64,
    /// A servo's derivative gain, in strengths per radian a second.
    pub servo_damping: f64,
    /// Every joint's passive damping, in strengths per radian a second.
    pub joint_damping: f64,
    /// Whether parts touch each other. If not, they may also be buried in each other.
    pub self_collision: bool,
    /// Whether brains can feel their joints' angles.
    pub joint_sensors: bool,
    /// Whether brains can feel contact.
    pub contact_sensors: bool,
    /// Whether brains can feel their parts' tilt, spin and velocity, and their joints' speeds.
    pub motion_sensors: bool,
    /// Whether brains can feel how the ground rises around a part.
    pub ground_sensors: bool,
    /// How many lights brains can see. Where a task has none, their sensors read 0.
    pub lights: usize,
    /// The mean number of reflexes to light in a random genome, if brains can see.
    pub reflexes: f64,
    /// The range of new oscillators' frequencies, in hertz. None ever runs above it.
    pub frequency: [f64; 2],
    /// The corner of the low-pass filter on motor commands, in hertz.
    pub motor_cutoff: f64,
    /// The probability that a new neuron is an oscillator.
    pub oscillator_bias: f64,
    /// Whether oscillators share the genome's tempo, and lag along its connections.
    pub shared_rhythm: bool,
    /// The probability that a random genome is held bilaterally symmetric. At 0 or 1, mutation
    /// keeps to that.
    pub symmetry: f64,
    /// Whether nodes get colour genes, when they are drawn or first mutated.
    pub colour: bool,
    /// The typical change in a mutated number, as a share of its range.
    pub mutation_size: f64,
    /// How many more times an operator is drawn while its result would be rejected.
    pub retries: usize,
    /// How often each kind of mutation is drawn.
    pub mutations: MutationWeights,
}

/// The relative frequency of each kind of mutation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MutationWeights {
    /// Change a node's size, joint or recursion limit.
    pub node: f64,
    /// Add a node, and a connection to it.
    pub add_node: f64,
    /// Change a connection's placement, flags, lags or target.
    pub connection: f64,
    /// Add a connection between existing nodes.
    pub add_connection: f64,
    /// Remove a connection.
    pub remove_connection: f64,
    /// Change a neuron's function.
    pub neuron: f64,
    /// Add a neuron, and an input that reads it.
    pub add_neuron: f64,
    /// Change an input's weight.
    pub weight: f64,
    /// Aim an input at another source.
    pub rewire: f64,
    /// Change the genome's tempo or symmetry.
    pub rhythm: f64,
    /// Change a node's colour, or what drives it. Unused unless [`GraphSettings::colour`] is on.
    pub colour: f64,
    /// Add a reflex to light, or change one. It is drawn only if brains can see.
    pub reflex: f64,
}

impl Default for MutationWeights {
    fn default() -> Self {
        Self {
            node: 20.0,
            add_node: 4.0,
            connection: 25.0,
            add_connection: 2.0,
            remove_connection: 2.0,
            neuron: 2.0,
            add_neuron: 4.0,
            weight: 30.0,
            rewire: 4.0,
            rhythm: 7.0,
            colour: 40.0,
            reflex: 25.0,
        }
    }
}

impl MutationWeights {
    fn check(&self) -> Result<(), GenomeError> {
        let weights = [
            ("mutations.node", self.node),
            ("mutations.add_node", self.add_node),
            ("mutations.connection", self.connection),
            ("mutations.add_connection", self.add_connection),
            ("mutations.remove_connection", self.remove_connection),
            ("mutations.neuron", self.neuron),
            ("mutations.add_neuron", self.add_neuron),
            ("mutations.weight", self.weight),
            ("mutations.rewire", self.rewire),
            ("mutations.rhythm", self.rhythm),
        ];
        weights.iter().try_for_each(|&(key, weight)| within(key, weight, [0.0, 1e6]))?;
        within("mutations.colour", self.colour, [0.0, 1e6])?;
        within("mutations.reflex", self.reflex, [0.0, 1e6])?;
        if weights.iter().all(|&(_, weight)| weight == 0.0) {
            return Err(GenomeError::new(
                "mutations",
                "at least one weight must be above 0, besides `colour` and `reflex`",
            ));
        }
        Ok(())
    }
}

impl Default for GraphSettings {
    fn default() -> Self {
        Self {
            plans: Vec::new(),
            shape: PartShape::Capsule,
            joints: vec![JointType::Spherical],
            idle_joints: true,
            effector: EffectorKind::Servo,
            min_parts: 5,
            max_parts: 10,
            max_nodes: 8,
            max_connections: 4,
            max_neurons: 8,
            max_central_neurons: 8,
            length: [0.25, 0.6],
            thickness: [0.08, 0.18],
            limb_length: [0.25, 0.6],
            limb_thickness: [0.06, 0.12],
            fin_length: [0.2, 0.65],
            fin_width: [0.12, 0.3],
            fin_thickness: [0.015, 0.028],
            joint_limit: [0.3, 1.3],
            density: 1000.0,
            friction: 0.8,
            strength: 4500.0,
            limb_strength: 14_000.0,
            servo_stiffness: 3.0,
            servo_damping: 0.15,
            joint_damping: 0.01,
            self_collision: true,
            joint_sensors: true,
            contact_sensors: true,
            motion_sensors: false,
            ground_sensors: false,
            lights: 0,
            reflexes: 3.0,
            frequency: [0.4, 2.5],
            motor_cutoff: 8.0,
            oscillator_bias: 0.7,
            shared_rhythm: true,
            symmetry: 0.8,
            colour: false,
            mutation_size: 0.15,
            retries: 3,
            mutations: MutationWeights::default(),
        }
    }
}

impl GraphSettings {
    /// Taylor & Massey's creatures: capsules, ball joints and servos, in at most 10 parts of at
    /// most 8 neurons, with no shared rhythm and no imposed symmetry.
    pub fn taylor_massey() -> Self {
        Self {
            shape: PartShape::Capsule,
            joints: vec![JointType::Spherical],
            effector: EffectorKind::Servo,
            min_parts: 2,
            max_parts: 10,
            max_neurons: 8,
            oscillator_bias: 0.5,
            shared_rhythm: false,
            symmetry: 0.0,
            reflexes: 0.0,
            mutations: MutationWeights { reflex: 0.0, ..MutationWeights::default() },
            ..Self::default()
        }
    }

    /// Sims' creatures: boxes, all seven joint types and torque effectors.
    pub fn sims() -> Self {
        Self {
            shape: PartShape::Box,
            joints: JointType::ALL.to_vec(),
            effector: EffectorKind::Torque,
            max_parts: 12,
            thickness: [0.06, 0.4],
            strength: 2000.0,
            joint_damping: 0.12,
            ..Self::taylor_massey()
        }
    }

    /// Animals: symmetric trunks, limbs and fins on hinges and ball joints, founded on body plans.
    pub fn menagerie() -> Self {
        use BodyPlan::*;
        Self {
            plans: vec![Legged, Legged, Finned, Fish, Radial, Segmented, Worm],
            joints: vec![JointType::Revolute, JointType::Universal, JointType::Spherical],
            idle_joints: false,
            min_parts: 4,
            max_parts: 22,
            max_nodes: 10,
            max_connections: 6,
            length: [0.25, 0.9],
            thickness: [0.17, 0.32],
            joint_limit: [0.2, 1.2],
            symmetry: 1.0,
            mutations: MutationWeights {
                add_node: 0.5,
                add_connection: 0.0,
                remove_connection: 0.0,
                ..MutationWeights::default()
            },
            ..Self::default()
        }
    }

    /// Checks every setting. The error's place is the key.
    pub fn check(&self) -> Result<(), GenomeError> {
        if self.joints.iter().all(|&joint| joint == JointType::Rigid) {
            return Err(GenomeError::new("joints", "must list at least one joint that moves"));
        }
        within("max_parts", self.max_parts, [2, MAX_PARTS])?;
        within("min_parts", self.min_parts, [1, self.max_parts])?;
        within("max_nodes", self.max_nodes, [1, MAX_NODES])?;
        within("max_connections", self.max_connections, [1, MAX_CONNECTIONS])?;
        within("max_neurons", self.max_neurons, [1, MAX_NEURONS])?;
        within("max_central_neurons", self.max_central_neurons, [0, MAX_NEURONS])?;
        range_within("length", self.length, SIZE)?;
        range_within("thickness", self.thickness, SIZE)?;
        range_within("limb_length", self.limb_length, SIZE)?;
        range_within("limb_thickness", self.limb_thickness, SIZE)?;
        range_within("fin_length", self.fin_length, SIZE)?;
        range_within("fin_width", self.fin_width, SIZE)?;
        range_within("fin_thickness", self.fin_thickness, SIZE)?;
        range_within("joint_limit", self.joint_limit, JOINT_LIMIT)?;
        within("density", self.density, [1.0, 1e5])?;
        within("friction", self.friction, [0.0, 10.0])?;
        within("strength", self.strength, [1.0, 1e6])?;
        within("limb_strength", self.limb_strength, [1.0, 1e6])?;
        within("servo_stiffness", self.servo_stiffness, [0.01, 100.0])?;
        within("servo_damping", self.servo_damping, [0.0, 10.0])?;
        within("joint_damping", self.joint_damping, [0.0, 10.0])?;
        within("lights", self.lights, [0, MAX_LIGHTS])?;
        within("reflexes", self.reflexes, [0.0, 100.0])?;
        range_within("frequency", self.frequency, FREQUENCY)?;
        within("motor_cutoff", self.motor_cutoff, [0.1, 1000.0])?;
        within("oscillator_bias", self.oscillator_bias, [0.0, 1.0])?;
        within("symmetry", self.symmetry, [0.0, 1.0])?;
        within("mutation_size", self.mutation_size, [0.001, 1.0])?;
        within("retries", self.retries, [0, 100])?;
        self.mutations.check()
    }

    /// The ranges of a new node's length, width and height.
    pub(crate) fn sizes(&self, role: Role) -> [[f64; 2]; 3] {
        match role {
            Role::Trunk => [self.length, self.thickness, self.thickness],
            Role::Limb => [self.limb_length, self.limb_thickness, self.limb_thickness],
            Role::Fin => [self.fin_length, self.fin_width, self.fin_thickness],
        }
    }

    /// The same for a node that may be a fin on its edge.
    pub(super) fn sizes_of(&self, node: &Node) -> [[f64; 2]; 3] {
        let [length, wide, thin] = self.sizes(node.role);
        if node.size[1] < node.size[2] { [length, thin, wide] } else { [length, wide, thin] }
    }

    pub(super) fn shape_of(&self, role: Role) -> PartShape {
        if role == Role::Fin { PartShape::Box } else { self.shape }
    }

    pub(super) fn strength_of(&self, role: Role) -> f64 {
        if role == Role::Trunk { self.strength } else { self.limb_strength }
    }

    /// The most neurons in a node, or in the centre.
    pub(super) fn neuron_limit(&self, home: Option<usize>) -> usize {
        if home.is_some() { self.max_neurons } else { self.max_central_neurons }
    }
}

fn range_within(key: &str, [low, high]: [f64; 2], bounds: [f64; 2]) -> Result<(), GenomeError> {
    within(key, low, bounds)?;
    within(key, high, bounds)?;
    if low > high {
        return Err(GenomeError::new(
            key,
            format!("must be [least, greatest], not [{low}, {high}]"),
        ));
    }
    Ok(())
}
