//! Sims' two ways of mating graphs.

use super::body_genes::random_connection;
use super::expression::Expression;
use super::genes::Genome;
use super::settings::GraphSettings;
use crate::Rng;
use crate::random::Draw;

/// Lays both parents' nodes in rows, and copies from `a`, then `b`, and perhaps `a` again.
pub(super) fn crossover(a: &Genome, b: &Genome, settings: &GraphSettings, rng: &mut Rng) -> Genome {
    // A parent with one node has nowhere to cut but before it.
    let shared = a.nodes.len().min(b.nodes.len());
    let first = if shared > 1 { 1 + rng.below(shared - 1) } else { rng.below(2) };
    let second = if rng.chance(0.5) { first + 1 + rng.below(shared) } else { usize::MAX };
    let from_b = first.min(b.nodes.len())..second.min(b.nodes.len());
    let rest_of_a = a.nodes.iter().skip(second);
    let nodes = a.nodes[..first].iter().chain(&b.nodes[from_b]).chain(rest_of_a).cloned().collect();
    let mut child = Genome { nodes, central: a.central.clone(), ..*a };

    let count = child.nodes.len();
    for connection in child.nodes.iter_mut().flat_map(|node| &mut node.connections) {
        if connection.target >= count {
            connection.target = rng.below(count);
        }
    }
    adopt_central_neurons(&mut child, b, 0, settings);
    child.collect_garbage(settings.max_nodes);
    child
}

/// Aims one connection of `a` at a node of `b`, which brings its descendants.
pub(super) fn graft(a: &Genome, b: &Genome, settings: &GraphSettings, rng: &mut Rng) -> Genome {
    let mut child = a.clone();
    let offset = a.nodes.len();
    child.nodes.extend_from_slice(&b.nodes);
    for connection in child.nodes[offset..].iter_mut().flat_map(|node| &mut node.connections) {
        connection.target += offset;
    }
    let scion = offset + rng.pick(Expression::of(b, settings).nodes.into_iter()).unwrap_or(0);
    match rng.pick(Expression::of(a, settings).connections.into_iter()) {
        Some((node, connection)) => child.nodes[node].connections[connection].target = scion,
        None => child.nodes[0].connections = vec![random_connection(a, 0, scion, rng)],
    }
    adopt_central_neurons(&mut child, b, offset, settings);
    child.collect_garbage(settings.max_nodes);
    child
}

/// Gives `child` the central neurons of `donor` whose ids it lacks, since the donor's nodes, which
/// now begin at `offset`, may read them.
fn adopt_central_neurons(
    child: &mut Genome,
    donor: &Genome,
    offset: usize,
    settings: &GraphSettings,
) {
    for neuron in &donor.central {
        let has_room = child.central.len() < settings.max_central_neurons;
        if has_room && child.central.iter().all(|own| own.id != neuron.id) {
            let mut neuron = neuron.clone();
            neuron
                .inputs
                .iter_mut()
                .for_each(|input| input.renumber_node(|old| Some(old + offset)));
            child.central.push(neuron);
        }
    }
    let count = child.nodes.len();
    for input in child.central.iter_mut().flat_map(|neuron| &mut neuron.inputs) {
        input.renumber_node(|node| (node < count).then_some(node));
    }
}
