//! Genomes and settings in files, and the same bits on every platform.

use bincode::config::standard;
use serde_json::{Value, json};
use sphyl_genome::graph::*;
use sphyl_genome::{Encoding, Inviable, stream};

use crate::support::*;

const CENTIPEDE: &str = include_str!("../fixtures/centipede.json");

#[test]
fn the_stored_genome_still_grows() {
    let creature =
        GraphEncoding::default().grow(&serde_json::from_str(CENTIPEDE).unwrap()).unwrap();
    assert_eq!(creature.genes, [0, 1, 1, 0, 1, 1, 0, 1, 1]);
    assert!(creature.brain.drives_an_effector());
}

#[test]
fn genomes_read_back_exactly_from_json_and_bincode() {
    drift(&encoding(|s| s.lights = 2), 300, |genome| {
        let text = serde_json::to_string(genome).unwrap();
        assert_eq!(&serde_json::from_str::<Genome>(&text).unwrap(), genome);
        let bytes = bincode::serde::encode_to_vec(genome, standard()).unwrap();
        let (read, _): (Genome, _) = bincode::serde::decode_from_slice(&bytes, standard()).unwrap();
        assert_eq!(&read, genome);
    });
}

#[test]
fn a_fault_is_named_by_its_place() {
    let cases = [
        ("/nodes", json!([]), "the number of nodes: must be from 1 to 256, not 0"),
        ("/nodes/1/size/0", json!(-1), "nodes[1].size: must be from 0.01 to 10.0, not -1.0"),
        ("/nodes/0/recursion_limit", json!(1_000_000), "nodes[0].recursion_limit: must be from"),
        ("/nodes/0/connections/1/target", json!(2), "nodes[0].connections[1].target: must be"),
        ("/nodes/1/neurons/1/id", json!(0), "nodes[1].neurons[1].id: 0 is used twice"),
        ("/central/0/inputs/0/source/part/node", json!(9), "central[0].inputs[0].source.node"),
        ("/central/0/inputs/0/source", json!({"own": {"neuron": 0}}), "a central neuron has no"),
    ];
    for (pointer, value, message) in cases {
        let mut tree: Value = serde_json::from_str(CENTIPEDE).unwrap();
        *tree.pointer_mut(pointer).unwrap() = value;
        let genome = serde_json::from_value(tree).unwrap();
        let error = GraphEncoding::default().validate(&genome).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_genome_with_any_byte_damaged_is_refused_or_safe() {
    let (encoding, rng) = (encoding(|s| s.lights = 1), &mut stream(9, &[]));
    let sound: Genome = serde_json::from_str(CENTIPEDE).unwrap();
    let bytes = bincode::serde::encode_to_vec(&sound, standard()).unwrap();
    let (mut refused, mut accepted) = (0, 0);
    for (place, byte) in (0..bytes.len()).flat_map(|i| [0, 3, 64, 127, 250, 255].map(|b| (i, b))) {
        let mut damaged = bytes.clone();
        damaged[place] = byte;
        let decoded = bincode::serde::decode_from_slice(&damaged, standard().with_limit::<65536>());
        let Ok((mut genome, _)) = decoded else { continue };
        if encoding.validate(&genome).is_err() {
            assert_eq!(encoding.grow(&genome), Err(Inviable::Malformed));
            refused += 1;
            continue;
        }
        accepted += 1;
        if let Ok(mut creature) = encoding.grow(&genome) {
            let puppet = Puppet::at_rest(&creature.body);
            assert!(puppet.poses.iter().all(|pose| pose.position.is_finite()));
            assert!(creature.brain.think(&puppet, &[]).iter().all(|control| control.is_finite()));
        }
        let mates =
            [encoding.crossover(&sound, &genome, rng), encoding.graft(&genome, &sound, rng)];
        encoding.mutate(&mut genome, 1, rng);
        assert!(mates.iter().chain([&genome]).all(|child| encoding.validate(child).is_ok()));
    }
    assert!(refused > 100 && accepted > 100, "{refused} refused, {accepted} accepted");
}

#[test]
fn every_number_in_the_settings_is_checked() {
    let defaults = serde_json::to_value(GraphSettings::default()).unwrap();
    let keys = |table: &Value| table.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let nested = keys(&defaults["mutations"]).into_iter().map(|key| format!("mutations.{key}"));
    for key in keys(&defaults).into_iter().chain(nested) {
        let mut tree = defaults.clone();
        let value = match tree.pointer_mut(&format!("/{}", key.replace('.', "/"))).unwrap() {
            Value::Array(range) if !range.is_empty() => &mut range[0],
            other => other,
        };
        if value.is_number() {
            *value = json!(1_000_000_000);
            let settings: GraphSettings = serde_json::from_value(tree).unwrap();
            assert_eq!(settings.check().unwrap_err().place, key);
        }
    }
    let mut backward = GraphSettings::default();
    backward.length = [0.8, 0.3];
    assert_eq!(GraphEncoding::new(backward).unwrap_err().place, "length");
}

/// If this changes, so does every stored run: a seed no longer gives the creatures that it gave.
#[test]
fn variation_growth_and_thought_give_the_same_bits_everywhere() {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut add = |word: u64| hash = (hash ^ word).wrapping_mul(0x0100_0000_01b3).rotate_left(29);
    for encoding in presets() {
        drift(&encoding, 200, |genome| {
            // As text, in which a gene that a later release adds is left out.
            serde_json::to_vec(genome).unwrap().into_iter().for_each(|byte| add(byte.into()));
            let Ok(mut creature) = encoding.grow(genome) else { return };
            let puppet = Puppet::at_rest(&creature.body);
            puppet.poses.iter().for_each(|pose| add(pose.position.element_sum().to_bits()));
            for _ in 0..30 {
                creature.brain.think(&puppet, &[]).iter().for_each(|c| add(c.to_bits().into()));
            }
        });
    }
    assert_eq!(hash, 0xa2763793da216359, "it is now {hash:#x}");
}
