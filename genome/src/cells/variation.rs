//! Random networks, their mutation and their mating.

use super::CellsSettings;
use super::network::{Gene, Genome, LAG, Signal, TEMPO, TRAIT, Traits};
use crate::random::Draw;
use crate::{Rng, normal};

#[derive(Clone, Copy)]
enum Mutation {
    Rule,
    Input,
    Egg,
    Effect,
    Trait,
    Tempo,
    Lag,
}

const MUTATIONS: [(Mutation, f64); 7] = [
    (Mutation::Rule, 16.0),
    (Mutation::Input, 10.0),
    (Mutation::Egg, 4.0),
    (Mutation::Effect, 35.0),
    (Mutation::Trait, 20.0),
    (Mutation::Tempo, 6.0),
    (Mutation::Lag, 9.0),
];

fn random_signal(genes: usize, rng: &mut Rng) -> Signal {
    let gene = rng.below(genes);
    rng.weighted(&[
        (Signal::Own(gene), 8.0),
        (Signal::Neighbour(gene), 3.0),
        (Signal::Midline, 2.0),
        (Signal::Edge, 2.0),
        (Signal::Newborn, 2.0),
        (Signal::Mirrored, 0.5),
    ])
}

fn random_traits(size: f64, rng: &mut Rng) -> Traits {
    let mut traits = Traits::default();
    traits.each().into_iter().for_each(|value| *value = size * rng.between(TRAIT));
    traits
}

pub(super) fn random(&CellsSettings { genes, .. }: &CellsSettings, rng: &mut Rng) -> Genome {
    let gene = |_| Gene {
        inputs: [(); 2].map(|()| random_signal(genes, rng)),
        rule: rng.below(16) as u8,
        in_egg: rng.chance(0.5),
        effects: random_traits(0.3, rng),
    };
    Genome {
        genes: (0..genes).map(gene).collect(),
        traits: random_traits(0.8, rng),
        tempo: rng.between(TEMPO),
        lag: rng.between(LAG),
    }
}

pub(super) fn mutant(genome: &Genome, settings: &CellsSettings, rng: &mut Rng) -> Genome {
    let (mut mutant, count) = (genome.clone(), genome.genes.len());
    let change = settings.mutation_size * normal(rng);
    let vary = |value: &mut f64, [low, high]: [f64; 2]| {
        *value = (*value + change * (high - low)).clamp(low, high);
    };
    let gene = &mut mutant.genes[rng.below(count)];
    match rng.weighted(&MUTATIONS) {
        Mutation::Rule => gene.rule ^= 1 << rng.below(4),
        Mutation::Input => gene.inputs[rng.below(2)] = random_signal(count, rng),
        Mutation::Egg => gene.in_egg ^= true,
        Mutation::Effect => vary(gene.effects.each()[rng.below(6)], TRAIT),
        Mutation::Trait => vary(mutant.traits.each()[rng.below(6)], TRAIT),
        Mutation::Tempo => vary(&mut mutant.tempo, TEMPO),
        Mutation::Lag => vary(&mut mutant.lag, LAG),
    }
    mutant
}

/// `a`, with the genes of `b` in these places. An input from a gene that `a` lacks wraps round.
fn with_genes_of(a: &Genome, b: &Genome, places: std::ops::Range<usize>) -> Genome {
    let mut child = a.clone();
    child.genes[places.clone()].copy_from_slice(&b.genes[places]);
    for input in child.genes.iter_mut().flat_map(|gene| &mut gene.inputs) {
        if let Signal::Own(gene) | Signal::Neighbour(gene) = input {
            *gene %= a.genes.len();
        }
    }
    child
}

/// At one point.
pub(super) fn crossover(a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
    let shared = a.genes.len().min(b.genes.len());
    with_genes_of(a, b, 1 + rng.below(shared - 1)..shared)
}

/// One gene.
pub(super) fn graft(a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
    let place = rng.below(a.genes.len().min(b.genes.len()));
    with_genes_of(a, b, place..place + 1)
}
