//! Mutation, crossover and grafting.

use sphyl_genome::brain::Function;
use sphyl_genome::graph::*;
use sphyl_genome::{Encoding, Inviable, normal, stream};

use crate::support::*;

#[test]
fn any_chain_of_operators_gives_a_valid_genome_that_grows_or_has_a_reason() {
    let cramped = encoding(|s| {
        (s.min_parts, s.max_parts, s.max_nodes, s.max_connections) = (1, 2, 1, 1);
        (s.max_neurons, s.max_central_neurons, s.oscillator_bias) = (1, 0, 0.0);
        (s.joint_sensors, s.contact_sensors, s.length) = (false, false, [0.3, 0.3]);
    });
    let wild = encoding(|s| {
        *s = GraphSettings::sims();
        (s.max_parts, s.max_nodes, s.max_connections, s.lights) = (40, 20, 16, 8);
        (s.mutation_size, s.retries, s.symmetry, s.shared_rhythm) = (1.0, 0, 0.5, true);
        (s.mutations.add_neuron, s.mutations.rewire) = (50.0, 50.0);
    });
    // Of 2,013 genomes, 1,609, 1,922, 1,877, all and 762 grow. With no selection, one that does
    // not grow breeds on. The default loses most, as it alone rejects bodies of under five parts;
    // `wild` never draws a rejected child again.
    let floors = [1550, 1870, 1820, 2013, 700];
    for (encoding, floor) in presets().into_iter().chain([cramped, wild]).zip(floors) {
        let settings = encoding.settings();
        let mut grown = 0;
        drift(&encoding, 2000, |genome| {
            assert_eq!(encoding.validate(genome), Ok(()));
            assert!(genome.nodes.len() <= settings.max_nodes);
            assert!(genome.nodes.iter().all(|n| n.connections.len() <= settings.max_connections));
            let mut creature = match encoding.grow(genome) {
                Ok(creature) => creature,
                Err(Inviable::TooManyParts | Inviable::TooFewParts | Inviable::BuriedPart) => {
                    return;
                }
                Err(reason) => panic!("{reason}: {genome:?}"),
            };
            grown += 1;
            assert!((settings.min_parts..=settings.max_parts).contains(&creature.genes.len()));
            let puppet = Puppet::at_rest(&creature.body);
            for _ in 0..5 {
                let controls = creature.brain.think(&puppet, &[]);
                assert_eq!(controls.len(), creature.body.actuators.len());
                for (&control, actuator) in controls.iter().zip(&creature.body.actuators) {
                    assert!(
                        f64::from(control.abs()) <= actuator.control_range.unwrap()[1] * 1.0001
                    );
                }
            }
        });
        assert!(grown >= floor, "{grown}: {settings:?}");
    }
}

#[test]
fn one_mutation_nearly_always_changes_the_creature() {
    for encoding in presets() {
        let rng = &mut stream(4, &[]);
        let changes = |_: &usize| {
            let parent = encoding.random(rng);
            let mut child = parent.clone();
            encoding.mutate(&mut child, 1, rng);
            encoding.grow(&child) != encoding.grow(&parent)
        };
        let changed = (0..500).filter(changes).count();
        // 478 to 486 do. The floor is three binomial standard deviations below their mean.
        assert!(changed > 470, "{changed} of 500");
    }
}

#[test]
fn variation_reaches_every_function_source_and_flag() {
    let mut text = String::new();
    let encoding = encoding(|s| (s.lights, s.joints) = (1, GraphSettings::sims().joints));
    drift(&encoding, 1000, |genome| text += &serde_json::to_string(genome).unwrap());
    let others = "central own parent child part joint-angle contact light plain mirrored paired \
        free together alternating rigid revolute twist universal bend-twist twist-bend spherical";
    for word in Function::ALL.map(Function::name).into_iter().chain(others.split(' ')) {
        assert!(text.contains(&format!(":\"{word}\"")) || text.contains(&format!("{{\"{word}\":")));
    }
    assert!(text.contains("\"terminal_only\":true"));
}

/// A chain of four nodes, told apart by their lengths: `first`, `first` + 0.01, and so on.
fn labelled_chain(first: f64) -> Genome {
    let labelled = |index: usize| Node {
        size: [first + 0.01 * index as f64, 0.2, 0.2],
        ..node(1, if index < 3 { vec![tip(index + 1)] } else { vec![] })
    };
    genome((0..4).map(labelled).collect())
}

/// The distinct children of chains 40-43 and 50-53, as lists of labels.
fn children(
    mate: fn(&GraphEncoding, &Genome, &Genome, &mut sphyl_genome::Rng) -> Genome,
) -> Vec<Vec<u32>> {
    let encoding = encoding(|s| (s.min_parts, s.max_nodes) = (2, 8));
    let (a, b, rng) = (labelled_chain(0.4), labelled_chain(0.5), &mut stream(5, &[]));
    let label = |node: &Node| (node.size[0] * 100.0).round() as u32;
    let child = |_| mate(&encoding, &a, &b, rng).nodes.iter().map(label).collect();
    let mut children: Vec<Vec<u32>> = (0..300).map(child).collect();
    children.sort();
    children.dedup();
    children
}

#[test]
fn crossover_switches_parents_at_one_or_two_cuts() {
    let expected = [
        [40, 41, 42, 53],
        [40, 41, 52, 43],
        [40, 41, 52, 53],
        [40, 51, 42, 43],
        [40, 51, 52, 43],
        [40, 51, 52, 53],
    ];
    assert_eq!(children(GraphEncoding::crossover), expected);
}

#[test]
fn a_graft_joins_the_start_of_one_parent_to_the_end_of_the_other() {
    let joined = |kept: u32| (50..54).map(move |from| (40..40 + kept).chain(from..54).collect());
    let expected: Vec<Vec<u32>> = [3, 2, 1].into_iter().flat_map(joined).collect();
    assert_eq!(children(GraphEncoding::graft), expected);
}

#[test]
fn garbage_is_collected_and_the_rest_is_untouched() {
    let clean = genome(vec![node(1, vec![pair(1)]), node(1, vec![])]);
    let mut littered = genome(vec![node(1, vec![pair(2)]), node(1, vec![tip(0)]), node(1, vec![])]);
    let inputs = [read(Source::Central(5)); 3];
    littered.central.push(Neuron { id: 5, function: Function::Sum, inputs });
    littered.nodes[2].neurons.push(Neuron { id: 1, function: Function::Sum, inputs });
    let encoding = encoding(|s| {
        let odds = &mut s.mutations;
        (odds.node, odds.add_node, odds.connection, odds.add_connection) = (0.0, 0.0, 0.0, 0.0);
        (odds.remove_connection, odds.neuron, odds.add_neuron) = (0.0, 0.0, 0.0);
        (odds.weight, odds.rewire) = (0.0, 0.0);
    });
    encoding.mutate(&mut littered, 1, &mut stream(6, &[]));
    assert_eq!((littered.nodes, littered.central), (clean.nodes, clean.central));
}

#[test]
fn the_bias_sets_the_share_of_oscillators() {
    for bias in [0.0, 0.5, 1.0] {
        let (encoding, rng) = (encoding(|s| s.oscillator_bias = bias), &mut stream(8, &[]));
        let nodes = (0..300).flat_map(|_| encoding.random(rng).nodes);
        let neurons: Vec<_> = nodes.flat_map(|node| node.neurons).collect();
        let oscillators = neurons.iter().filter(|neuron| neuron.function.is_oscillator()).count();
        assert!((oscillators as f64 / neurons.len() as f64 - bias).abs() < 0.04);
    }
}

#[test]
fn first_draws_of_neighbouring_streams_are_standard_normal() {
    let draws: Vec<f64> =
        (0..20_000).map(|i| normal(&mut stream(1, &[i / 200, i % 200]))).collect();
    let mean = |of: fn(f64) -> f64| draws.iter().map(|&x| of(x)).sum::<f64>() / 20_000.0;
    assert!(mean(|x| x).abs() < 0.03);
    assert!((mean(|x| x * x) - 1.0).abs() < 0.03);
    assert!((mean(|x| f64::from(x.abs() < 1.0)) - 0.6827).abs() < 0.01);
    assert_ne!(stream(1, &[2, 3]), stream(1, &[3, 2]));
    assert_ne!(stream(1, &[]), stream(1, &[0]));
}
