//! From the neural graphs in a genome to the circuit of one grown body.

use glam::DVec3;
use sphyl_physics::Body;

use super::genes::{Genome, Input, Neuron, Signal, Source};
use super::settings::GraphSettings;
use super::tree::Part;
use crate::Colours;
use crate::brain::{self, Circuit, Effector, Sensor, SensorSite};

/// These bring the usual rad/s, m/s and metres of rise to about 1.
const PER_SPIN: f64 = 0.2;
const PER_SPEED: f64 = 0.5;
const PER_RISE: f64 = 10.0;
/// How far from a part the ground is felt, in metres.
const LOOK_AHEAD: f64 = 0.5;

/// Copies each node's neurons into each of its parts, after the central ones.
pub(super) fn build_circuit(
    genome: &Genome,
    parts: &[Part],
    body: &Body,
    settings: &GraphSettings,
) -> (Circuit, Option<Colours>) {
    let mut count = genome.central.len();
    let first_of = |part: &Part| {
        let first = count;
        count += genome.nodes[part.node].neurons.len();
        first
    };
    let first_neurons = parts.iter().map(first_of).collect();
    let wiring = Wiring { genome, parts, settings, first_neurons };

    let mut neurons = Vec::with_capacity(count);
    neurons.extend(genome.central.iter().map(|neuron| wiring.neuron(neuron, None)));
    for (link, part) in parts.iter().enumerate() {
        let genes = &genome.nodes[part.node].neurons;
        neurons.extend(genes.iter().map(|neuron| wiring.neuron(neuron, Some(link))));
    }
    let effectors = body.actuators.iter().map(|actuator| {
        let part = &parts[actuator.link];
        let node = &genome.nodes[part.node];
        let axis = part.joint_axes(genome, settings).nth(actuator.dof).expect("it has that joint");
        let input = match part.is_driven_about(axis, genome) {
            true => wiring.input(node.effectors[axis], Some(actuator.link)),
            false => brain::Input::SILENT,
        };
        let full_control = actuator.control_range.map_or(1.0, |range| range[1]);
        Effector { input, gain: (full_control * turn_sign(part, axis)) as f32 }
    });
    let circuit = Circuit {
        neurons,
        effectors: effectors.collect(),
        max_frequency: settings.frequency[1] as f32,
        motor_cutoff: Some(settings.motor_cutoff as f32),
    };
    let colour_of = |(link, part): (usize, &Part)| {
        let effectors = genome.nodes[part.node].colour?.effectors();
        Some(effectors.map(|it| (it.rest as f32, wiring.input(it.input, Some(link)))))
    };
    let colours: Vec<_> = parts.iter().enumerate().map(colour_of).collect();
    let colours = Colours::new(&circuit, &colours);
    (circuit, colours)
}

/// A mirror in the xz plane reverses turns about x and z.
fn turn_sign(part: &Part, axis: usize) -> f64 {
    if part.mirrored && axis != 1 { -1.0 } else { 1.0 }
}

struct Wiring<'a> {
    genome: &'a Genome,
    parts: &'a [Part],
    settings: &'a GraphSettings,
    /// Where each part's neurons begin in the circuit.
    first_neurons: Vec<usize>,
}

impl Wiring<'_> {
    fn neuron(&self, gene: &Neuron, link: Option<usize>) -> brain::Neuron {
        let lags = self.settings.shared_rhythm && gene.function.is_oscillator();
        let lag = link.filter(|_| lags).map_or(0.0, |link| self.parts[link].lag);
        let inputs = gene.inputs.map(|input| self.input(input, link));
        let initial_state = (0.0 - lag) as f32;
        brain::Neuron { initial_state, ..brain::Neuron::new(link, gene.function, inputs) }
    }

    fn input(&self, gene: Input, reader: Option<usize>) -> brain::Input {
        let (source, factor) =
            self.source(gene.source, reader).unwrap_or((brain::Source::Constant, 0.0));
        brain::Input { source, weight: (gene.weight * factor) as f32 }
    }

    /// What a source is for the part that reads it, and a factor on its weight.
    fn source(&self, source: Source, reader: Option<usize>) -> Option<(brain::Source, f64)> {
        let links = 0..self.parts.len();
        match source {
            Source::Constant => Some((brain::Source::Constant, 1.0)),
            Source::Tempo => Some((brain::Source::Constant, self.genome.tempo)),
            Source::Central(id) => {
                let place = self.genome.central.iter().position(|neuron| neuron.id == id)?;
                Some((brain::Source::Neuron(place), 1.0))
            }
            Source::Own(signal) => self.signal(reader?, signal),
            Source::Parent(signal) => self.signal(self.parts[reader?].origin?.0, signal),
            Source::Child(connection, signal) => {
                let origin = Some((reader?, connection));
                self.signal(self.parts.iter().position(|part| part.origin == origin)?, signal)
            }
            Source::Part { node, instance, signal } => {
                let link = links.filter(|&link| self.parts[link].node == node).nth(instance)?;
                self.signal(link, signal)
            }
        }
    }

    fn signal(&self, link: usize, signal: Signal) -> Option<(brain::Source, f64)> {
        let part = &self.parts[link];
        let node = &self.genome.nodes[part.node];
        let sensor = |sensor, sign| Some((brain::Source::Sensor(sensor), sign));
        let along = |axis| if part.mirrored && axis == 1 { -1.0 } else { 1.0 };
        match signal {
            Signal::Neuron(id) => {
                let place = node.neurons.iter().position(|neuron| neuron.id == id)?;
                Some((brain::Source::Neuron(self.first_neurons[link] + place), 1.0))
            }
            Signal::JointAngle(axis) if self.settings.joint_sensors && part.origin.is_some() => {
                let mut axes = part.joint_axes(self.genome, self.settings);
                let dof = axes.position(|other| other == usize::from(axis))?;
                sensor(Sensor::JointAngle { link, dof }, turn_sign(part, axis.into()))
            }
            Signal::Contact(face) if self.settings.contact_sensors => {
                let is_swapped = part.mirrored && face / 2 == 1;
                let face = usize::from(face ^ u8::from(is_swapped));
                sensor(Sensor::Contact { link, face }, 1.0)
            }
            Signal::Light { light, axis } if usize::from(light) < self.settings.lights => {
                sensor(Sensor::Light { link, light: light.into(), axis: axis.into() }, along(axis))
            }
            Signal::Tilt(axis) if self.settings.motion_sensors => {
                let feeler = SensorSite::new(DVec3::ZERO, DVec3::AXES[usize::from(axis)], 0.0);
                sensor(Sensor::Tilt { link, feeler }, along(axis))
            }
            Signal::Spin(axis) if self.settings.motion_sensors => {
                let axis = axis.into();
                sensor(Sensor::Spin { link, axis }, PER_SPIN * turn_sign(part, axis))
            }
            Signal::Velocity(axis) if self.settings.motion_sensors => {
                sensor(Sensor::Velocity { link, axis: axis.into() }, PER_SPEED * along(axis))
            }
            Signal::JointSpeed(axis) if self.settings.motion_sensors && part.origin.is_some() => {
                let mut axes = part.joint_axes(self.genome, self.settings);
                let dof = axes.position(|other| other == usize::from(axis))?;
                sensor(Sensor::JointSpeed { link, dof }, PER_SPIN * turn_sign(part, axis.into()))
            }
            Signal::GroundAhead(side) if self.settings.ground_sensors => {
                let reach = LOOK_AHEAD * along(side / 2) * if side % 2 == 0 { 1.0 } else { -1.0 };
                let feeler =
                    SensorSite::new(DVec3::ZERO, DVec3::AXES[usize::from(side / 2)] * reach, 0.0);
                sensor(Sensor::GroundAhead { link, feeler }, PER_RISE)
            }
            _ => None,
        }
    }
}
