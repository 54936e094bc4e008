//! GOLEM's mutations and network.

use sphyl_genome::golem::{Actuator, GolemEncoding, Neuron};
use sphyl_genome::{Encoding, stream};

#[test]
fn mutation_builds_valid_robots_with_loops_from_nothing() {
    let (encoding, rng) = (GolemEncoding::default(), &mut stream(1, &[]));
    let mut with_loops = 0;
    for _ in 0..20 {
        let mut genome = encoding.simplest(rng);
        for _ in 0..60 {
            encoding.mutate(&mut genome, 1, rng);
            encoding.validate(&genome).unwrap();
            assert!(genome.bars.is_empty() || encoding.grow(&genome).is_ok());
        }
        with_loops += usize::from(genome.bars.len() >= genome.vertices.len().max(3));
        let mate = encoding.random(rng);
        encoding.validate(&encoding.crossover(&genome, &mate, rng)).unwrap();
    }
    assert!(with_loops >= 15, "{with_loops}");
}

#[test]
fn two_neurons_in_a_ring_count_to_four_cycles() {
    let encoding = GolemEncoding::default();
    let mut genome = encoding.random(&mut stream(2, &[]));
    // The first fires unless the second did; the second fires if the first did.
    let neuron = |threshold, weights: [f64; 2]| Neuron { threshold, weights: weights.into() };
    genome.neurons = vec![neuron(-0.5, [0.0, -1.0]), neuron(0.5, [1.0, 0.0])];
    genome.actuators =
        [0, 1].map(|index| Actuator { bar: index, neuron: index, range: 0.01 }).into();
    let mut brain = encoding.grow(&genome).unwrap().brain;
    for firing in [[1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0], [1.0, 0.0]] {
        (0..30).for_each(|_| assert_eq!(brain.tick(), firing.map(|fires| 0.01 * fires)));
    }
}
