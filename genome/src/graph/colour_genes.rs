//! New colour genes, and their mutation. Nothing here runs unless the `colour` setting is on.

use super::brain_genes::{add_neuron, random_source};
use super::genes::{Colour, ColourEffector, Genome, Input, Signal, Source};
use super::settings::GraphSettings;
use crate::Rng;
use crate::random::Draw;

/// Gives colour genes to the nodes that lack them, in hues near that of the first node.
pub(super) fn add_missing_colours(genome: &mut Genome, settings: &GraphSettings, rng: &mut Rng) {
    if !settings.colour {
        return;
    }
    for node in 0..genome.nodes.len() {
        if genome.nodes[node].colour.is_some() {
            continue;
        }
        let hue = match &genome.nodes[0].colour {
            Some(first) => (first.hue.rest + rng.between([-0.25, 0.25])).rem_euclid(1.0),
            None => rng.between([0.0, 1.0]),
        };
        let rests = [hue, rng.between([0.5, 0.75]), rng.between([0.9, 1.0])];
        let strengths = [[0.2, 0.9], [0.0, 0.6], [0.0, 0.4]];
        let [hue, saturation, brightness] = std::array::from_fn(|i| {
            let source = colour_source(genome, node, settings, rng);
            let weight = rng.sign() * rng.between(strengths[i]);
            ColourEffector { rest: rests[i], input: Input { source, weight } }
        });
        genome.nodes[node].colour = Some(Colour { hue, saturation, brightness });
    }
}

/// Changes one colour effector of a node, by `noise` as a share of its range.
pub(super) fn mutate_colour(
    genome: &mut Genome,
    node: usize,
    noise: f64,
    settings: &GraphSettings,
    rng: &mut Rng,
) -> Option<()> {
    let mut colour = genome.nodes[node].colour?;
    // The eye notices hue most.
    let (effector, is_hue) = match rng.below(4) {
        0 => (&mut colour.saturation, false),
        1 => (&mut colour.brightness, false),
        _ => (&mut colour.hue, true),
    };
    match rng.below(8) {
        0..4 if is_hue => effector.rest = (effector.rest + noise).rem_euclid(1.0),
        0..4 => effector.rest = (effector.rest + noise).clamp(0.0, 1.0),
        4..6 => effector.input.weight = (effector.input.weight + 3.0 * noise).clamp(-3.0, 3.0),
        choice => {
            // Ray's dedicated colour neurons, which move nothing.
            let own = (choice == 7).then(|| add_neuron(genome, Some(node), None, settings, rng));
            let source = match own.flatten() {
                Some(id) => Source::Own(Signal::Neuron(id)),
                None => colour_source(genome, node, settings, rng),
            };
            effector.input = Input { source, weight: rng.sign() * rng.between([0.4, 1.0]) };
        }
    }
    genome.nodes[node].colour = Some(colour);
    Some(())
}

/// Mostly one of the part's own neurons or joint angles, and otherwise anything in reach.
fn colour_source(genome: &Genome, node: usize, settings: &GraphSettings, rng: &mut Rng) -> Source {
    let genes = &genome.nodes[node];
    let signal = match rng.below(6) {
        0..3 => rng.pick(genes.neurons.iter()).map(|neuron| Signal::Neuron(neuron.id)),
        3..5 if settings.joint_sensors => {
            rng.pick(genes.joint_axes()).map(|axis| Signal::JointAngle(axis as u8))
        }
        _ => None,
    };
    signal.map_or_else(|| random_source(genome, Some(node), settings, rng), Source::Own)
}
