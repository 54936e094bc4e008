//! A genome and a brain as nodes and edges. The page lays them out.

use serde::Serialize;
use sphyl_evolve::Genome;
use sphyl_genome::Phenotype;
use sphyl_genome::brain::{Input, Sensor, Source};
use sphyl_genome::graph::{Connection, Node, Symmetry};
use sphyl_physics::{Geometry, JointType};
use sphyl_render::distinct_colour;

use crate::recording::link_colours;

#[derive(Serialize)]
pub(super) struct GenomeGraph {
    genes: Vec<Gene>,
    central_neurons: usize,
    tempo: f64,
    symmetry: Symmetry,
}

#[derive(Serialize)]
struct Gene {
    colour: [u8; 3],
    joint: JointType,
    /// A capsule has no height of its own.
    size: Vec<f64>,
    recursion_limit: usize,
    neurons: usize,
    /// How many it grew.
    parts: usize,
    connections: Vec<Connection>,
}

impl GenomeGraph {
    /// `None` for an encoding that is no graph.
    pub(super) fn new(genome: &Genome, phenotype: &Phenotype) -> Option<Self> {
        let Genome::Graph(genome) = genome else { return None };
        let colours = link_colours(phenotype);
        let first_part = |node: usize| phenotype.genes.iter().position(|&gene| gene == node);
        let is_box = |part: usize| {
            matches!(phenotype.body.links[part].shapes[0].geometry, Geometry::Box { .. })
        };
        let gene = |(index, node): (usize, &Node)| Gene {
            colour: first_part(index).map_or(distinct_colour(index), |part| colours[part]),
            joint: node.joint,
            size: node.size[..if is_box(first_part(index).unwrap_or(0)) { 3 } else { 2 }].to_vec(),
            recursion_limit: node.recursion_limit,
            neurons: node.neurons.len(),
            parts: phenotype.genes.iter().filter(|&&gene| gene == index).count(),
            connections: node.connections.clone(),
        };
        Some(Self {
            genes: genome.nodes.iter().enumerate().map(gene).collect(),
            central_neurons: genome.central.len(),
            tempo: genome.tempo,
            symmetry: genome.symmetry,
        })
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Role {
    Sensor { label: String },
    Neuron { label: &'static str },
    Motor { label: String },
}

/// A sensor, a neuron or a motor.
#[derive(Serialize)]
pub(super) struct Unit {
    #[serde(flatten)]
    role: Role,
    link: Option<usize>,
    inputs: Vec<Wire>,
}

#[derive(Serialize)]
struct Wire {
    /// A unit, or `None` for a constant.
    from: Option<usize>,
    weight: f32,
}

/// The neurons, then the sensors, then the motors.
pub(super) fn brain_units(phenotype: &Phenotype) -> Vec<Unit> {
    let circuit = phenotype.brain.circuit();
    let sensors = circuit.sensors();
    let wire = |input: &Input| {
        let from = match input.source {
            Source::Neuron(neuron) => Some(neuron),
            Source::Sensor(sensor) => {
                sensors.binary_search(&sensor).ok().map(|place| circuit.neurons.len() + place)
            }
            _ => None,
        };
        Wire { from, weight: input.weight }
    };
    let neurons = circuit.neurons.iter().map(|neuron| Unit {
        role: Role::Neuron { label: neuron.rule.name() },
        link: neuron.link,
        inputs: neuron.inputs.iter().map(wire).collect(),
    });
    let senses = sensors.iter().map(|&sensor| Unit {
        role: Role::Sensor { label: sensor_label(sensor) },
        link: Some(sensor.link()),
        inputs: Vec::new(),
    });
    let drives = circuit.effectors.iter().zip(&phenotype.body.actuators);
    let motors = drives.map(|(effector, actuator)| Unit {
        role: Role::Motor { label: format!("motor, axis {}", actuator.dof) },
        link: Some(actuator.link),
        inputs: vec![wire(&effector.input)],
    });
    neurons.chain(senses).chain(motors).collect()
}

fn sensor_label(sensor: Sensor) -> String {
    const FACES: [&str; 6] = ["+x", "−x", "+y", "−y", "+z", "−z"];
    match sensor {
        Sensor::JointAngle { dof, .. } => format!("angle, axis {dof}"),
        Sensor::Contact { face, .. } => format!("touch {}", FACES[face]),
        Sensor::Light { light, axis, .. } => format!("light {light}, {}", FACES[2 * axis]),
        Sensor::Tilt { .. } => "tilt".into(),
        Sensor::Whisker { .. } => "whisker".into(),
        Sensor::Smell { .. } => "smell".into(),
        Sensor::JointSpeed { dof, .. } => format!("joint speed, axis {dof}"),
        Sensor::Spin { axis, .. } => format!("spin {}", FACES[2 * axis]),
        Sensor::Velocity { axis, .. } => format!("velocity {}", FACES[2 * axis]),
        Sensor::GroundAhead { .. } => "ground ahead".into(),
        _ => "sensor".into(),
    }
}
