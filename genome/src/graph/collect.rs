//! Garbage collection: nodes live if the root reaches them, and neurons if they reach an effector.

use super::genes::{Colour, Genome, Input, Signal, Source};

/// A set of a genome's neurons: for each node, and then the centre, one bit per id.
pub(super) struct NeuronSet(Vec<u64>);

impl NeuronSet {
    /// The neurons that can reach the given effectors, each named by its node and axis.
    pub(super) fn feeding(genome: &Genome, effectors: &[(usize, usize)]) -> Self {
        let source = |&(node, axis): &(usize, usize)| {
            (Some(node), genome.nodes[node].effectors[axis].source)
        };
        Self::reaching(genome, effectors.iter().map(source).collect())
    }

    /// The neurons behind these sources, each given with the home of its reader.
    fn reaching(genome: &Genome, mut unread: Vec<(Option<usize>, Source)>) -> Self {
        let mut set = Self(vec![0; genome.nodes.len() + 1]);
        while let Some((reader, source)) = unread.pop() {
            let mut reach = |home: Option<usize>, id: u8| {
                let neuron = genome.neurons(home).iter().find(|neuron| neuron.id == id);
                if let Some(neuron) = neuron.filter(|_| set.insert(home, id)) {
                    let inputs = &neuron.inputs[..neuron.function.arity()];
                    unread.extend(inputs.iter().map(|input| (home, input.source)));
                }
            };
            match (source, reader) {
                (Source::Central(id), _) => reach(None, id),
                (Source::Own(Signal::Neuron(id)), _) => reach(reader, id),
                (Source::Part { node, signal: Signal::Neuron(id), .. }, _) => reach(Some(node), id),
                (Source::Parent(Signal::Neuron(id)), Some(node)) => {
                    genome.parents_of(node).for_each(|parent| reach(Some(parent), id));
                }
                (Source::Child(connection, Signal::Neuron(id)), Some(node)) => {
                    if let Some(connection) = genome.nodes[node].connections.get(connection) {
                        reach(Some(connection.target), id);
                    }
                }
                _ => {}
            }
        }
        set
    }

    pub(super) fn contains(&self, home: Option<usize>, id: u8) -> bool {
        self.0[home.unwrap_or(self.0.len() - 1)] >> id & 1 == 1
    }

    /// Returns whether it is new.
    fn insert(&mut self, home: Option<usize>, id: u8) -> bool {
        let (is_new, centre) = (!self.contains(home, id), self.0.len() - 1);
        self.0[home.unwrap_or(centre)] |= 1 << id;
        is_new
    }
}

impl Genome {
    /// The nodes with a connection to this one.
    pub(super) fn parents_of(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        let leads_here = move |&other: &usize| {
            self.nodes[other].connections.iter().any(|connection| connection.target == node)
        };
        (0..self.nodes.len()).filter(leads_here)
    }

    /// Every node, and then the centre.
    pub(super) fn homes(&self) -> impl Iterator<Item = Option<usize>> + Clone + use<> {
        (0..self.nodes.len()).map(Some).chain([None])
    }

    /// Sims' fifth step. Of the nodes that the root reaches, the nearest `max_nodes` are kept, in
    /// their order.
    pub(super) fn collect_garbage(&mut self, max_nodes: usize) {
        let mut reached = vec![0];
        let mut next = 0;
        while let Some(&node) = reached.get(next) {
            for connection in &self.nodes[node].connections {
                if reached.len() < max_nodes && !reached.contains(&connection.target) {
                    reached.push(connection.target);
                }
            }
            next += 1;
        }
        if reached.len() < self.nodes.len() {
            reached.sort_unstable();
            self.keep_nodes(&reached);
        }
        let read = self.nodes.iter().enumerate().flat_map(|(index, node)| {
            let of_colour = node.colour.iter().flat_map(Colour::effectors).map(|it| it.input);
            node.effectors.into_iter().chain(of_colour).map(move |it| (Some(index), it.source))
        });
        let live = NeuronSet::reaching(self, read.collect());
        for home in self.homes() {
            self.neurons_mut(home).retain(|neuron| live.contains(home, neuron.id));
        }
    }

    /// Drops all nodes but the sorted `kept`, and renumbers what points at them.
    fn keep_nodes(&mut self, kept: &[usize]) {
        let renumber = |old: usize| kept.binary_search(&old).ok();
        let mut numbers = 0..;
        self.nodes.retain(|_| numbers.next().and_then(renumber).is_some());
        for node in &mut self.nodes {
            for index in (0..node.connections.len()).rev() {
                match renumber(node.connections[index].target) {
                    Some(target) => node.connections[index].target = target,
                    None => node.remove_connection(index),
                }
            }
        }
        self.central.iter_mut().flat_map(|neuron| &mut neuron.inputs).for_each(|input| {
            input.renumber_node(renumber);
        });
    }
}

impl Input {
    /// Follows the node that a central input reads to its new number, or falls silent without it.
    pub(super) fn renumber_node(&mut self, renumber: impl Fn(usize) -> Option<usize>) {
        if let Source::Part { node, .. } = &mut self.source {
            match renumber(*node) {
                Some(new) => *node = new,
                None => *self = Self::constant(0.0),
            }
        }
    }
}
