//! Prints, for each preset, what becomes of random genomes and of their children.

use std::collections::BTreeMap;

use sphyl_genome::graph::{Genome, GraphEncoding, GraphSettings};
use sphyl_genome::{Encoding, GenomeError, Rng, stream};

const DRAWS: usize = 5000;

fn main() -> Result<(), GenomeError> {
    let presets = [
        ("default", GraphSettings::default()),
        ("taylor-massey", GraphSettings::taylor_massey()),
        ("sims", GraphSettings::sims()),
    ];
    for (name, mut settings) in presets {
        for retries in [settings.retries, 0] {
            println!("{name}, with {retries} retries");
            settings.retries = retries;
            let e = &GraphEncoding::new(settings.clone())?;
            census("random", e, |rng| e.random(rng));
            census("mutated twice", e, |rng| {
                let mut genome = e.random(rng);
                e.mutate(&mut genome, 2, rng);
                genome
            });
            census("crossed", e, |rng| e.crossover(&e.random(rng), &e.random(rng), rng));
            census("grafted", e, |rng| e.graft(&e.random(rng), &e.random(rng), rng));
        }
    }
    Ok(())
}

/// The percentage that is rejected for each reason, and that grows to each number of parts.
fn census(name: &str, encoding: &GraphEncoding, draw: impl Fn(&mut Rng) -> Genome) {
    let rng = &mut stream(1, &[]);
    let mut counts = BTreeMap::new();
    for _ in 0..DRAWS {
        let fate = match encoding.grow(&draw(rng)) {
            Ok(creature) if creature.brain.drives_an_effector() => Ok(creature.genes.len()),
            Ok(_) => Err("undriven"),
            Err(reason) => Err(reason.name()),
        };
        *counts.entry(fate).or_insert(0.0) += 100.0 / DRAWS as f64;
    }
    print!("  {name:14}");
    for (fate, share) in counts {
        print!(" {}: {share:.1}%", fate.map_or_else(str::to_owned, |parts| parts.to_string()));
    }
    println!();
}
