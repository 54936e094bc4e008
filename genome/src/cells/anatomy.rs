//! What the cells become: a node of Sims' graph for each, which the graph encoding then builds.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use sphyl_physics::JointType;

use super::embryo::{Cell, CellType, Embryo};
use super::network::{Genome, Role, Traits};
use crate::brain::Function;
use crate::graph::{
    self, Connection, GraphSettings, Input, Neuron, Node, Reflection, Signal, Source, Symmetry,
};

/// How far a motor cell's joint turns either way, in radians.
const JOINT_LIMIT: f64 = 1.0;
/// How far forward of straight out a cell at the side points, in radians.
const RAKE: [f64; 2] = [-1.1, 0.5];
/// The greatest weight of a sensor on a motor.
const REFLEX: f64 = 1.5;

/// The value in a range that a trait stands for.
fn across([least, greatest]: [f64; 2], value: f64) -> f64 {
    least + (greatest - least) * (1.0 + value) / 2.0
}

pub(super) fn graph(genome: &Genome, embryo: &Embryo, settings: &GraphSettings) -> graph::Genome {
    let [nerves, sensors] = [CellType::Nerve, CellType::Sensor].map(|it| embryo.nearest(it));
    let node = |(index, cell): (usize, &Cell)| {
        let traits = genome.traits_of(cell.state);
        let mut node = part(cell, traits, settings);
        let side = |(place, &target): (usize, &usize)| Connection {
            along: 0.0,
            orientation: [0.0, 0.0, across(RAKE, traits.rake)],
            reflection: [Reflection::Plain, Reflection::Mirrored][place],
            ..Connection::at_tip(target)
        };
        let sides = cell.sides.iter().enumerate().map(side);
        node.connections = cell.tip.map(Connection::at_tip).into_iter().chain(sides).collect();
        match cell.cell_type() {
            CellType::Nerve => node.neurons = pacemaker(PI * traits.phase),
            CellType::Motor => {
                let rhythm = nerves[index].map_or_else(Default::default, |(nerve, distance)| {
                    let delay = TAU * genome.lag * distance as f64 + PI * traits.phase;
                    axon(nerve, delay, across([0.0, 1.0], traits.swing))
                });
                let sensor = sensors[index].filter(|_| cell.has(Role::Target));
                let reflex = |axis| {
                    let reading = |(sensor, _): (usize, usize)| {
                        let is_across = embryo.cells[sensor].is_mirrored != cell.is_mirrored;
                        reflex(sensor, axis, is_across, REFLEX * traits.reflex, settings)
                    };
                    sensor.map_or_else(Input::default, reading)
                };
                motorise(&mut node, cell, rhythm, reflex);
            }
            CellType::Body | CellType::Sensor => {}
        }
        node
    };
    let nodes = embryo.cells.iter().enumerate().map(node).collect();
    graph::Genome { nodes, central: Vec::new(), tempo: genome.tempo, symmetry: Symmetry::Free }
}

/// A capsule, or a fin that faces the way it would beat.
fn part(cell: &Cell, traits: Traits, settings: &GraphSettings) -> Node {
    let is_fin = cell.has(Role::Flat) && cell.is_a_tip();
    let role = if is_fin { graph::Role::Fin } else { graph::Role::Trunk };
    let [length, width, height] = settings.sizes(role);
    let mut size =
        [across(length, traits.length), across(width, traits.girth), across(height, traits.girth)];
    if !cell.has(Role::Level) {
        size.swap(1, 2);
    }
    Node::new(role, size)
}

/// A sine and a cosine, from which an axon can make any phase.
fn pacemaker(phase: f64) -> Vec<Neuron> {
    let oscillator = |id: u8| Neuron {
        id,
        function: Function::OscillateWave,
        inputs: [
            Input { source: Source::Tempo, weight: 1.0 },
            Input::constant(1.0),
            Input::constant(phase + f64::from(id) * FRAC_PI_2),
        ],
    };
    vec![oscillator(0), oscillator(1)]
}

fn read(cell: usize, signal: Signal, weight: f64) -> Input {
    Input { source: Source::Part { node: cell, instance: 0, signal }, weight }
}

/// sin(θ − delay) = sin θ cos delay − cos θ sin delay
fn axon(nerve: usize, delay: f64, swing: f64) -> [Input; 2] {
    let (sin, cos) = libm::sincos(delay);
    [read(nerve, Signal::Neuron(0), swing * cos), read(nerve, Signal::Neuron(1), -swing * sin)]
}

/// What a sensor cell adds to a turn about y or z: a bend toward the light, which is about
/// x × light, or where there is none, its own spin. A mirror reverses turns about z.
fn reflex(sensor: usize, axis: u8, is_across: bool, gain: f64, settings: &GraphSettings) -> Input {
    let gain = if axis == 2 && is_across { -gain } else { gain };
    match (settings.lights, axis) {
        (0, _) => read(sensor, Signal::Spin(axis), gain),
        (_, 1) => read(sensor, Signal::Light { light: 0, axis: 2 }, -gain),
        _ => read(sensor, Signal::Light { light: 0, axis: 1 }, gain),
    }
}

/// A joint that beats about one axis, and that a reflex can bend about both.
fn motorise(
    node: &mut Node,
    cell: &Cell,
    [sine, cosine]: [Input; 2],
    reflex: impl Fn(u8) -> Input,
) {
    let (stroke, other) = if cell.has(Role::Level) { (1, 2) } else { (2, 1) };
    (node.joint, node.joint_limits) = (JointType::Universal, [JOINT_LIMIT; 3]);
    node.effectors[usize::from(other)] = reflex(other);
    let inputs = [sine, cosine, reflex(stroke)];
    if inputs != <[Input; 3]>::default() {
        node.neurons.push(Neuron { id: 0, function: Function::Sum, inputs });
        let source = Source::Own(Signal::Neuron(0));
        node.effectors[usize::from(stroke)] = Input { source, weight: 1.0 };
    }
}
