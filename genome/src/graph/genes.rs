//! The genes of Sims' nested directed graph.

use serde::ser::{SerializeStruct, Serializer};
use serde::{Deserialize, Serialize};
use sphyl_physics::JointType;

use crate::brain::Function;

/// A directed graph that grows into a tree of parts, with a neural graph inside each node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Genome {
    /// Growth starts from the first.
    #[doc(hidden)]
    pub nodes: Vec<Node>,
    /// The neurons that belong to no part, and grow only once.
    #[doc(hidden)]
    #[serde(default)]
    pub central: Vec<Neuron>,
    /// The value of [`Source::Tempo`], in hertz.
    #[doc(hidden)]
    pub tempo: f64,
    /// What growth holds symmetric.
    #[doc(hidden)]
    pub symmetry: Symmetry,
}

/// Whether a creature's left mirrors its right. If so, each connection from a part on the midline
/// either stays on the midline or is [`Reflection::Paired`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Symmetry {
    /// Nothing is imposed, as in Sims' creatures.
    Free,
    /// As a frog or a dolphin: the sides move together, and the spine is driven only up and down.
    Together,
    /// As a lizard or an eel: the sides are half a cycle apart, and the spine is driven only
    /// sideways and in twist.
    Alternating,
}

/// One kind of part. A part lies along its own x axis, which points away from its joint.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    /// Length, width and height in metres, before scaling. A capsule is as high as it is wide.
    pub size: [f64; 3],
    /// Decides its solid, the ranges of its size, and its strength.
    #[serde(default)]
    pub role: Role,
    /// How it is joined to its parent.
    #[serde(default = "Node::welded")]
    pub joint: JointType,
    /// How far it can turn either way about x, y and z, in radians. A ball joint uses the last.
    #[serde(default = "Node::usual_limits")]
    pub joint_limits: [f64; 3],
    /// How many times it may appear on the way from the root to a tip.
    #[serde(default = "Node::once")]
    pub recursion_limit: usize,
    /// What grows from it.
    #[serde(default)]
    pub connections: Vec<Connection>,
    /// Each part that it makes gets its own copy of these.
    #[serde(default)]
    pub neurons: Vec<Neuron>,
    /// The commands for turning about x, y and z, where the joint allows that.
    #[serde(default)]
    pub effectors: [Input; 3],
    /// Without it, its parts have a fixed colour that stands for the node.
    pub colour: Option<Colour>,
}

/// What a part is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// A head, a body or a tail. Without body plans, every part is one.
    #[default]
    Trunk,
    /// A slender, strong part of a leg or an arm.
    Limb,
    /// A thin box. The lesser of its width and height is its thickness.
    Fin,
}

/// As derived, but text leaves out a trunk's role and an absent colour. A binary form cannot skip a field.
impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            size,
            role,
            joint,
            joint_limits,
            recursion_limit,
            connections,
            neurons,
            effectors,
            colour,
        } = self;
        let has_colour = colour.is_some() || !serializer.is_human_readable();
        let has_role = *role != Role::Trunk || !serializer.is_human_readable();
        let fields = 7 + usize::from(has_colour) + usize::from(has_role);
        let mut node = serializer.serialize_struct("Node", fields)?;
        node.serialize_field("size", size)?;
        if has_role {
            node.serialize_field("role", role)?;
        }
        node.serialize_field("joint", joint)?;
        node.serialize_field("joint_limits", joint_limits)?;
        node.serialize_field("recursion_limit", recursion_limit)?;
        node.serialize_field("connections", connections)?;
        node.serialize_field("neurons", neurons)?;
        node.serialize_field("effectors", effectors)?;
        if has_colour {
            node.serialize_field("colour", colour)?;
        }
        node.end()
    }
}

/// Three effectors that set a part's colour, and have no effect on its motion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Colour {
    /// In turns from red, through green and blue. A full command adds a quarter of a turn.
    pub hue: ColourEffector,
    /// A full command adds a half.
    pub saturation: ColourEffector,
    /// A full command adds a half.
    pub brightness: ColourEffector,
}

/// One component of a colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColourEffector {
    /// Its value under no command, from 0 to 1.
    pub rest: f64,
    /// The command, which is clamped to ±1 and smoothed as a motor's is.
    pub input: Input,
}

impl Colour {
    pub(super) fn effectors(&self) -> [ColourEffector; 3] {
        [self.hue, self.saturation, self.brightness]
    }
}

/// How a child is attached to its parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    /// The child's node.
    pub target: usize,
    /// Where on the parent's surface: −1 is its near tip, 1 its far tip, and ±0.6 the ends of its
    /// side.
    #[serde(default = "one")]
    pub along: f64,
    /// Where around the parent, in radians from +y toward +z.
    #[serde(default)]
    pub around: f64,
    /// Turns about the child's x, y and z, in radians, from pointing straight out of the surface.
    #[serde(default)]
    pub orientation: [f64; 3],
    /// Multiplies the sizes of the child and of all that grows from it.
    #[serde(default = "one")]
    pub scale: f64,
    /// Whether that subtree is mirrored or repeated.
    #[serde(default)]
    pub reflection: Reflection,
    /// Whether it grows only from a part whose node has reached its recursion limit.
    #[serde(default)]
    pub terminal_only: bool,
    /// How far the subtree's oscillators run behind the parent's, in cycles.
    #[serde(default)]
    pub lag: f64,
    /// How much further behind those of a pair's mirrored half run, or of each next copy in a
    /// ring, in cycles.
    #[serde(default)]
    pub mirror_lag: f64,
}

fn one() -> f64 {
    1.0
}

impl Connection {
    /// Straight on from the parent's far tip.
    pub(crate) fn at_tip(target: usize) -> Self {
        Self {
            target,
            along: 1.0,
            around: 0.0,
            orientation: [0.0; 3],
            scale: 1.0,
            reflection: Reflection::Plain,
            terminal_only: false,
            lag: 0.0,
            mirror_lag: 0.0,
        }
    }
}

/// Mirroring in the parent's xz plane, or repetition about its x axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reflection {
    /// The subtree grows as described.
    #[default]
    Plain,
    /// Its mirror image grows instead.
    Mirrored,
    /// Both grow: two of Sims' connections that mutate as one.
    Paired,
    /// This many copies grow, evenly spaced around the parent.
    Ring(usize),
}

/// A neuron of a node, or a central one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Neuron {
    /// What inputs call it: below 64, and unique in its node. A part can then read "neuron 2 of my
    /// parent", whichever node made that parent.
    pub id: u8,
    /// What it computes.
    pub function: Function,
    /// It reads the first [`Function::arity`] of these.
    pub inputs: [Input; 3],
}

/// A source times a weight. A source that the grown creature lacks gives 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// What is read.
    pub source: Source,
    /// What it is multiplied by.
    pub weight: f64,
}

impl Default for Input {
    fn default() -> Self {
        Self::constant(0.0)
    }
}

impl Input {
    /// Always `value`.
    pub const fn constant(value: f64) -> Self {
        Self { source: Source::Constant, weight: value }
    }
}

/// Where an input looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Source {
    /// Always 1.
    Constant,
    /// [`Genome::tempo`]. Oscillators that take their frequency from it keep in step.
    Tempo,
    /// The central neuron with this id.
    Central(u8),
    /// In the same part.
    Own(Signal),
    /// In its parent.
    Parent(Signal),
    /// In the child that grew from this connection; of a pair, in the plain half.
    Child(usize, Signal),
    /// For central neurons: in one particular part.
    Part {
        /// The node that made it.
        node: usize,
        /// Which of that node's parts, depth first from 0.
        instance: usize,
        /// What is read there.
        signal: Signal,
    },
}

/// Something that can be read in a part. A mirrored part reads the mirror image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Signal {
    /// The neuron with this id.
    Neuron(u8),
    /// The joint's angle about this axis: 0, 1 or 2 for x, y or z.
    JointAngle(u8),
    /// Whether this face is touched: 0 to 5 for +x, −x, +y, −y, +z, −z.
    Contact(u8),
    /// The direction of a light.
    Light {
        /// Which light.
        light: u8,
        /// Which component: 0, 1 or 2 for x, y or z.
        axis: u8,
    },
    /// How far this axis of the part rises: 0 when level, and ±1 when upright.
    Tilt(u8),
    /// The part's spin about this axis.
    Spin(u8),
    /// The part's velocity along this axis.
    Velocity(u8),
    /// The joint's speed about this axis.
    JointSpeed(u8),
    /// How the ground rises toward this side: 0 to 3 for +x, −x, +y, −y.
    GroundAhead(u8),
}

impl Node {
    /// Welded to its parent, with no child and no neuron.
    pub(crate) fn new(role: Role, size: [f64; 3]) -> Self {
        Self {
            size,
            role,
            joint: Self::welded(),
            joint_limits: Self::usual_limits(),
            recursion_limit: Self::once(),
            connections: Vec::new(),
            neurons: Vec::new(),
            effectors: Default::default(),
            colour: None,
        }
    }

    fn welded() -> JointType {
        JointType::Rigid
    }

    fn usual_limits() -> [f64; 3] {
        [0.8; 3]
    }

    fn once() -> usize {
        1
    }

    /// Its effectors' and neurons' inputs, read or not.
    pub(super) fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Input> {
        let of_neurons = self.neurons.iter_mut().flat_map(|neuron| &mut neuron.inputs);
        let of_colour = self.colour.iter_mut().flat_map(|colour| {
            [&mut colour.hue.input, &mut colour.saturation.input, &mut colour.brightness.input]
        });
        self.effectors.iter_mut().chain(of_neurons).chain(of_colour)
    }

    /// Removes a connection, and keeps inputs pointing at the children that they did.
    pub(super) fn remove_connection(&mut self, index: usize) {
        self.connections.remove(index);
        for input in self.inputs_mut() {
            match &mut input.source {
                Source::Child(connection, _) if *connection > index => *connection -= 1,
                Source::Child(connection, _) if *connection == index => {
                    *input = Input::constant(0.0);
                }
                _ => {}
            }
        }
    }

    /// The axis (0, 1 or 2 for x, y or z) of each of its joint's degrees of freedom.
    pub(super) fn joint_axes(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        self.joint.axes().iter().map(|axis| axis.max_position())
    }
}

impl Genome {
    /// The neurons of a node, or the central ones.
    pub(super) fn neurons(&self, home: Option<usize>) -> &[Neuron] {
        home.map_or(&self.central, |node| &self.nodes[node].neurons)
    }

    pub(super) fn neurons_mut(&mut self, home: Option<usize>) -> &mut Vec<Neuron> {
        home.map_or(&mut self.central, |node| &mut self.nodes[node].neurons)
    }
}
