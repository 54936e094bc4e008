//! Which genes leave a mark on the grown creature, so that mutations are not spent on the rest.

use super::collect::NeuronSet;
use super::genes::{Genome, Input};
use super::settings::GraphSettings;
use super::tree::{Part, unroll};

/// The place of an input in a genome.
#[derive(Clone, Copy, Debug)]
pub(super) enum InputLocus {
    Effector { node: usize, axis: usize },
    Neuron { home: Option<usize>, index: usize, input: usize },
}

impl InputLocus {
    /// Its node, or `None` if it is central.
    pub(super) fn home(self) -> Option<usize> {
        match self {
            Self::Effector { node, .. } => Some(node),
            Self::Neuron { home, .. } => home,
        }
    }

    pub(super) fn get(self, genome: &Genome) -> Input {
        match self {
            Self::Effector { node, axis } => genome.nodes[node].effectors[axis],
            Self::Neuron { home, index, input } => genome.neurons(home)[index].inputs[input],
        }
    }

    pub(super) fn set(self, genome: &mut Genome, new: Input) {
        match self {
            Self::Effector { node, axis } => genome.nodes[node].effectors[axis] = new,
            Self::Neuron { home, index, input } => {
                genome.neurons_mut(home)[index].inputs[input] = new;
            }
        }
    }
}

/// The genes that growth uses, each listed once.
pub(super) struct Expression {
    pub(super) parts: Vec<Part>,
    pub(super) nodes: Vec<usize>,
    /// By node and index.
    pub(super) connections: Vec<(usize, usize)>,
    /// By home and index.
    pub(super) neurons: Vec<(Option<usize>, usize)>,
    pub(super) loci: Vec<InputLocus>,
}

impl Expression {
    pub(super) fn of(genome: &Genome, settings: &GraphSettings) -> Self {
        let parts = unroll(genome, settings.max_parts);
        let nodes = distinct(parts.iter().map(|part| part.node));
        let origins = parts.iter().filter_map(|part| part.origin);
        let connections = distinct(origins.map(|(parent, index)| (parts[parent].node, index)));
        let effectors = distinct(parts[1..].iter().flat_map(|part| {
            let axes = genome.nodes[part.node].joint_axes();
            axes.filter(|&axis| part.is_driven_about(axis, genome)).map(|axis| (part.node, axis))
        }));

        let live = NeuronSet::feeding(genome, &effectors);
        let mut loci: Vec<_> =
            effectors.iter().map(|&(node, axis)| InputLocus::Effector { node, axis }).collect();
        let mut neurons = Vec::new();
        for home in nodes.iter().copied().map(Some).chain([None]) {
            let all = genome.neurons(home).iter().enumerate();
            for (index, neuron) in all.filter(|(_, neuron)| live.contains(home, neuron.id)) {
                neurons.push((home, index));
                let inputs = 0..neuron.function.arity();
                loci.extend(inputs.map(|input| InputLocus::Neuron { home, index, input }));
            }
        }
        Self { parts, nodes, connections, neurons, loci }
    }

    /// The parts that one connection makes.
    pub(super) fn children(&self, node: usize, index: usize) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| {
            part.origin.is_some_and(|(parent, i)| i == index && self.parts[parent].node == node)
        })
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
