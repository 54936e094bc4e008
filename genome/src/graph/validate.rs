//! The bounds of every gene, whatever the settings.

use std::f64::consts::PI;

use super::genes::{Colour, Connection, Genome, Input, Neuron, Node, Reflection, Signal, Source};
use super::tree::unroll;
use crate::GenomeError;
use crate::encoding::within;

pub(super) const MAX_PARTS: usize = 256;
pub(super) const MAX_NODES: usize = 256;
pub(super) const MAX_CONNECTIONS: usize = 16;
/// In one node, so that a set of ids fits in a `u64`.
pub(super) const MAX_NEURONS: usize = 64;
pub(super) const MAX_LIGHTS: usize = 8;
pub(super) const SIZE: [f64; 2] = [0.01, 10.0];
pub(super) const JOINT_LIMIT: [f64; 2] = [0.01, 2.5];
pub(super) const FREQUENCY: [f64; 2] = [0.01, 15.0];
pub(super) const SCALE: [f64; 2] = [0.5, 1.5];
pub(super) const WEIGHT: [f64; 2] = [-15.0, 15.0];
pub(super) const ANGLE: [f64; 2] = [-PI, PI];
/// Less than a right angle, so that a child points out of its parent.
pub(super) const TILT: [f64; 2] = [-1.3, 1.3];
/// The copies in a ring.
pub(super) const RING: [usize; 2] = [3, 12];
pub(super) const LAG: [f64; 2] = [-0.5, 0.5];

type Checked = Result<(), GenomeError>;

pub(super) fn validate(genome: &Genome) -> Checked {
    let nodes = genome.nodes.len();
    within("the number of nodes", nodes, [1, MAX_NODES])?;
    within("tempo", genome.tempo, FREQUENCY)?;
    each("nodes", &genome.nodes, |node| check_node(node, nodes))?;
    check_neurons("central", &genome.central, Some(nodes))
}

impl Genome {
    /// Fails if it is malformed, or would grow more parts than any settings allow.
    pub fn check_size(&self) -> Result<(), GenomeError> {
        validate(self)?;
        if unroll(self, MAX_PARTS).len() <= MAX_PARTS {
            return Ok(());
        }
        let problem = format!("would grow too many parts: more than the limit of {MAX_PARTS}");
        Err(GenomeError::new("nodes", problem))
    }
}

fn each<T>(name: &str, items: &[T], mut check: impl FnMut(&T) -> Checked) -> Checked {
    let mut numbered = items.iter().enumerate();
    numbered.try_for_each(|(index, item)| check(item).map_err(|error| error.inside(name, index)))
}

fn at_most(place: &str, count: usize, limit: usize) -> Checked {
    if count <= limit {
        return Ok(());
    }
    Err(GenomeError::new(place, format!("has {count} entries, and the limit is {limit}")))
}

fn check_node(node: &Node, nodes: usize) -> Checked {
    node.size.iter().try_for_each(|&size| within("size", size, SIZE))?;
    node.joint_limits.iter().try_for_each(|&limit| within("joint_limits", limit, JOINT_LIMIT))?;
    within("recursion_limit", node.recursion_limit, [1, MAX_PARTS])?;
    at_most("connections", node.connections.len(), MAX_CONNECTIONS)?;
    each("connections", &node.connections, |connection| check_connection(connection, nodes))?;
    check_neurons("neurons", &node.neurons, None)?;
    let colours = node.colour.iter().flat_map(Colour::effectors);
    for (name, effector) in ["hue", "saturation", "brightness"].into_iter().zip(colours) {
        let checked = within("rest", effector.rest, [0.0, 1.0]);
        checked.and_then(|()| check_input(&effector.input, None)).map_err(|error| {
            GenomeError::new(format!("colour.{name}.{}", error.place), error.problem)
        })?;
    }
    each("effectors", &node.effectors, |input| check_input(input, None))
}

fn check_connection(connection: &Connection, nodes: usize) -> Checked {
    within("target", connection.target, [0, nodes - 1])?;
    within("along", connection.along, [-1.0, 1.0])?;
    within("around", connection.around, ANGLE)?;
    for (angle, range) in connection.orientation.into_iter().zip([ANGLE, TILT, TILT]) {
        within("orientation", angle, range)?;
    }
    if let Reflection::Ring(copies) = connection.reflection {
        within("reflection.ring", copies, RING)?;
    }
    within("scale", connection.scale, SCALE)?;
    within("lag", connection.lag, LAG)?;
    within("mirror_lag", connection.mirror_lag, LAG)
}

/// `central` is the number of nodes if these neurons are central, and `None` if they are a node's.
fn check_neurons(name: &str, neurons: &[Neuron], central: Option<usize>) -> Checked {
    at_most(name, neurons.len(), MAX_NEURONS)?;
    let mut taken = 0_u64;
    each(name, neurons, |neuron| {
        check_id("id", neuron.id)?;
        if taken >> neuron.id & 1 == 1 {
            return Err(GenomeError::new("id", format!("{} is used twice", neuron.id)));
        }
        taken |= 1 << neuron.id;
        each("inputs", &neuron.inputs, |input| check_input(input, central))
    })
}

fn check_id(place: &str, id: u8) -> Checked {
    within(place, usize::from(id), [0, MAX_NEURONS - 1])
}

fn check_input(input: &Input, central: Option<usize>) -> Checked {
    within("weight", input.weight, WEIGHT)?;
    match (input.source, central) {
        (Source::Constant | Source::Tempo, _) => Ok(()),
        (Source::Central(id), _) => check_id("source.central", id),
        (Source::Own(signal) | Source::Parent(signal), None) => check_signal(signal),
        (Source::Child(connection, signal), None) => {
            within("source.child", connection, [0, MAX_CONNECTIONS - 1])?;
            check_signal(signal)
        }
        (Source::Part { node, instance, signal }, Some(nodes)) => {
            within("source.node", node, [0, nodes - 1])?;
            within("source.instance", instance, [0, MAX_PARTS - 1])?;
            check_signal(signal)
        }
        (Source::Part { .. }, None) => {
            Err(GenomeError::new("source", "only a central neuron can read a `part`"))
        }
        (_, Some(_)) => {
            Err(GenomeError::new("source", "a central neuron has no `own`, `parent` or `child`"))
        }
    }
}

fn check_signal(signal: Signal) -> Checked {
    match signal {
        Signal::Neuron(id) => check_id("source.neuron", id),
        Signal::JointAngle(axis) => within("source.joint-angle", axis, [0, 2]),
        Signal::Contact(face) => within("source.contact", face, [0, 5]),
        Signal::Tilt(axis)
        | Signal::Spin(axis)
        | Signal::Velocity(axis)
        | Signal::JointSpeed(axis) => within("source.axis", axis, [0, 2]),
        Signal::GroundAhead(side) => within("source.ground-ahead", side, [0, 3]),
        Signal::Light { light, axis } => {
            within("source.light", usize::from(light), [0, MAX_LIGHTS - 1])?;
            within("source.axis", axis, [0, 2])
        }
    }
}
