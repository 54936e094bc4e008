//! Development from an egg, on networks whose outcome can be worked out by hand.

use std::f64::consts::TAU;

use serde_json::{Value, json};
use sphyl_genome::cells::{CellsEncoding, CellsSettings, Genome};
use sphyl_genome::{BRAIN_RATE, Encoding, Inviable, stream};
use sphyl_physics::{Model, World};

/// Truth tables.
const OFF: u8 = 0b0000;
const ON: u8 = 0b1111;
const FIRST: u8 = 0b1100;
const FIRST_AND_NOT_SECOND: u8 = 0b0100;

/// Each of the first genes has a rule, its inputs, and its state in the egg. The rest are off.
fn genome(first: &[(u8, Value, bool)]) -> Genome {
    let zero = json!({"length": 0, "girth": 0, "rake": 0, "swing": 0, "phase": 0, "reflex": 0});
    let off = (OFF, json!(["edge", "edge"]), false);
    let gene = |(rule, inputs, in_egg): &(u8, Value, bool)| json!({"inputs": inputs, "rule": rule, "in_egg": in_egg, "effects": zero});
    let genes = Vec::from_iter(first.iter().chain([&off; 7]).take(7).map(gene));
    let text = json!({"genes": genes, "traits": zero, "tempo": 1.0, "lag": 0.1}).to_string();
    CellsEncoding::default().read_text(&text).unwrap()
}

fn constant(is_on: bool) -> (u8, Value, bool) {
    (if is_on { ON } else { OFF }, json!(["edge", "edge"]), is_on)
}

fn counts(genome: &Genome) -> Vec<usize> {
    CellsEncoding::default().stages(genome).iter().map(Vec::len).collect()
}

#[test]
fn cells_that_all_divide_double_until_there_is_no_room() {
    assert_eq!(counts(&genome(&[constant(true)])), [1, 2, 4, 8, 16, 16]);
    let only_the_tip = (FIRST, json!(["edge", "edge"]), true);
    assert_eq!(counts(&genome(&[only_the_tip])), [1, 2, 3, 4, 5, 6]);
    assert_eq!(CellsEncoding::default().grow(&genome(&[])), Err(Inviable::TooFewParts));
}

#[test]
fn a_nerve_at_the_tip_sends_a_wave_down_the_motors() {
    let at_the_tip = (FIRST, json!(["edge", "edge"]), true);
    let eel = genome(&[at_the_tip.clone(), constant(false), constant(true), at_the_tip]);
    let mut phenotype = CellsEncoding::default().grow(&eel).unwrap();
    assert_eq!(phenotype.genes, [0, 0, 0, 0, 0, 1]);

    // The phase of each stroke, by correlation over the third whole cycle.
    let mut sums = [(0.0, 0.0); 4];
    for tick in 0..180 {
        let (sin, cos) = libm::sincos(TAU * f64::from(tick) / BRAIN_RATE);
        for (sum, motor) in sums.iter_mut().zip(phenotype.brain.tick().chunks(2)) {
            let stroke = if tick >= 120 { f64::from(motor[0]) } else { 0.0 };
            *sum = (sum.0 + stroke * sin, sum.1 + stroke * cos);
            assert!(motor[1].abs() < 1e-9);
        }
    }
    let phases = sums.map(|(sin, cos)| libm::atan2(cos, sin) / TAU);
    for pair in phases.windows(2) {
        assert!((libm::remainder(pair[1] - pair[0], 1.0) - 0.1).abs() < 1e-4, "{phases:?}");
    }
}

#[test]
fn division_to_the_side_of_the_midline_gives_mirror_images() {
    // The egg buds a pair, and after that only tips off the midline divide.
    let limbs = (FIRST_AND_NOT_SECOND, json!(["edge", "midline"]), true);
    let winged = genome(&[limbs, (OFF, json!(["edge", "edge"]), true)]);
    assert_eq!(counts(&winged), [1, 3, 5, 7, 9, 11]);
    let cells = CellsEncoding::default().stages(&winged).pop().unwrap();
    for pair in cells[1..].chunks(2) {
        let [a, b] = [0, 1].map(|side| pair[side].pose.position);
        assert!(a.y > 0.1 && a.distance(b.with_y(-b.y)) < 1e-12, "{a} {b}");
    }
}

#[test]
fn every_operator_keeps_a_genome_valid_even_across_sizes_of_network() {
    let mut larger = CellsSettings::default();
    (larger.genes, larger.lights) = (20, 1);
    let encodings = [CellsEncoding::default(), CellsEncoding::new(larger).unwrap()];
    let (rng, mut moving) = (&mut stream(1, &[]), 0);
    for round in 0..60 {
        let (own, other) = (&encodings[round % 2], &encodings[1 - round % 2]);
        let (mother, father) = (own.random(rng), other.random(rng));
        for mut child in [own.crossover(&mother, &father, rng), own.graft(&mother, &father, rng)] {
            own.mutate(&mut child, 3, rng);
            assert_eq!(own.read_text(&own.write_text(&child)).unwrap(), child);
            if let Ok(grown) = own.grow(&child) {
                Model::new(&grown.body, &World::sea()).unwrap();
                assert_eq!(own.stages(&child).last().unwrap().len(), grown.body.links.len());
                moving += usize::from(grown.can_move());
            }
        }
    }
    assert!(moving > 100, "{moving}");
}
