//! New brain genes: random neurons and inputs, within reach of where they sit.

use super::genes::{Genome, Input, Neuron, Signal, Source};
use super::settings::GraphSettings;
use super::validate::{ANGLE, MAX_NEURONS};
use crate::Rng;
use crate::brain::Function;
use crate::random::Draw;

/// Gives most effectors of a new node a neuron of their own, and the rest what is in reach.
pub(super) fn wire_effectors(
    genome: &mut Genome,
    node: usize,
    settings: &GraphSettings,
    rng: &mut Rng,
) {
    // z first, as the axis that most joints have.
    for axis in [2, 1, 0] {
        let home = Some(node);
        let own = rng.chance(0.85).then(|| add_neuron(genome, home, None, settings, rng)).flatten();
        let source = match own {
            Some(id) => Source::Own(Signal::Neuron(id)),
            None => random_source(genome, home, settings, rng),
        };
        let weight = rng.sign() * rng.between([0.2, 1.0]);
        genome.nodes[node].effectors[axis] = Input { source, weight };
    }
}

/// Adds a random neuron to a node or the centre, if there is room, and returns its id. Unless it is
/// an oscillator, it reads `first`.
pub(super) fn add_neuron(
    genome: &mut Genome,
    home: Option<usize>,
    first: Option<Input>,
    settings: &GraphSettings,
    rng: &mut Rng,
) -> Option<u8> {
    let id = free_id(genome, home, settings)?;
    let function = random_function(settings, rng);
    let inputs = if function.is_oscillator() {
        oscillator_inputs(settings, rng)
    } else {
        let [a, b, c] = [(); 3].map(|()| random_input(genome, home, settings, rng));
        [first.unwrap_or(a), b, c]
    };
    genome.neurons_mut(home).push(Neuron { id, function, inputs });
    Some(id)
}

/// The id for a new neuron of a node or the centre, if there is room for one.
pub(super) fn free_id(
    genome: &Genome,
    home: Option<usize>,
    settings: &GraphSettings,
) -> Option<u8> {
    let neurons = genome.neurons(home);
    if neurons.len() >= settings.neuron_limit(home) {
        return None;
    }
    (0..MAX_NEURONS as u8).find(|&id| neurons.iter().all(|neuron| neuron.id != id))
}

pub(super) fn random_function(settings: &GraphSettings, rng: &mut Rng) -> Function {
    if rng.chance(settings.oscillator_bias) {
        return rng.weighted(&[(Function::OscillateWave, 4.0), (Function::OscillateSaw, 1.0)]);
    }
    Function::ALL[rng.below(Function::ALL.len() - 2)]
}

/// A steady frequency, a full amplitude and any phase.
pub(super) fn oscillator_inputs(settings: &GraphSettings, rng: &mut Rng) -> [Input; 3] {
    let frequency = match settings.shared_rhythm {
        true => Input { source: Source::Tempo, weight: 1.0 },
        false => Input::constant(rng.between(settings.frequency)),
    };
    [frequency, Input::constant(1.0), Input::constant(rng.between(ANGLE))]
}

fn random_input(
    genome: &Genome,
    home: Option<usize>,
    settings: &GraphSettings,
    rng: &mut Rng,
) -> Input {
    Input { source: random_source(genome, home, settings, rng), weight: rng.between([-1.5, 1.5]) }
}

/// A source that a node's neurons, or the central ones, may read.
pub(super) fn random_source(
    genome: &Genome,
    home: Option<usize>,
    settings: &GraphSettings,
    rng: &mut Rng,
) -> Source {
    #[derive(Clone, Copy)]
    enum Reach {
        Constant,
        Centre,
        Own,
        Parent,
        Child,
    }
    let reaches = [
        (Reach::Constant, 2.0),
        (Reach::Centre, 1.0),
        (Reach::Own, 4.0),
        (Reach::Parent, 2.0),
        (Reach::Child, 1.0),
    ];
    let draw = |rng: &mut Rng| match (rng.weighted(&reaches), home) {
        (Reach::Constant, _) => Some(Source::Constant),
        (Reach::Centre, _) => Some(Source::Central(rng.pick(genome.central.iter())?.id)),
        (_, None) => {
            let node = rng.below(genome.nodes.len());
            let instance = rng.below(genome.nodes[node].recursion_limit);
            Some(Source::Part {
                node,
                instance,
                signal: random_signal(genome, node, settings, rng)?,
            })
        }
        (Reach::Own, Some(node)) => random_signal(genome, node, settings, rng).map(Source::Own),
        (Reach::Parent, Some(node)) => {
            let parent = rng.pick(genome.parents_of(node))?;
            random_signal(genome, parent, settings, rng).map(Source::Parent)
        }
        (Reach::Child, Some(node)) => {
            let (index, child) = rng.pick(genome.nodes[node].connections.iter().enumerate())?;
            Some(Source::Child(index, random_signal(genome, child.target, settings, rng)?))
        }
    };
    (0..4).find_map(|_| draw(rng)).unwrap_or(Source::Constant)
}

/// One of a node's neurons, or a sensor of a kind that is switched on.
fn random_signal(
    genome: &Genome,
    node: usize,
    settings: &GraphSettings,
    rng: &mut Rng,
) -> Option<Signal> {
    let node = &genome.nodes[node];
    let neuron = rng.pick(node.neurons.iter()).map(|neuron| Signal::Neuron(neuron.id));
    let angle = rng.pick(node.joint_axes()).map(|axis| Signal::JointAngle(axis as u8));
    let contact = Signal::Contact(rng.below(6) as u8);
    let light = Signal::Light { light: rng.below(settings.lights) as u8, axis: rng.below(3) as u8 };
    let motion = settings.motion_sensors.then(|| {
        let kinds = [Signal::Tilt, Signal::Spin, Signal::Velocity, Signal::JointSpeed];
        kinds[rng.below(kinds.len())](rng.below(3) as u8)
    });
    let ground = settings.ground_sensors.then(|| Signal::GroundAhead(rng.below(4) as u8));
    let choices = [
        (neuron, 3.0),
        (angle.filter(|_| settings.joint_sensors), 1.0),
        (settings.contact_sensors.then_some(contact), 0.5),
        ((settings.lights > 0).then_some(light), 3.0),
        (motion, 2.0),
        (ground, 0.5),
    ];
    rng.weighted(&choices.map(|(signal, odds)| (signal, if signal.is_some() { odds } else { 0.0 })))
}
