//! Mutations that are confined to the body or to the brain.

use sphyl_genome::{Encoding, Scope, stream};

use crate::support::presets;

#[test]
fn brain_mutations_leave_the_body_and_body_mutations_change_it() {
    for encoding in presets() {
        let (rng, mut other_brains) = (&mut stream(1, &[]), 0);
        for _ in 0..100 {
            let genome = encoding.random(rng);
            let Ok(parent) = encoding.grow(&genome) else { continue };
            let mut mutant = |scope, count| {
                let mut mutant = genome.clone();
                encoding.mutate_only(scope, &mut mutant, count, rng);
                encoding.grow(&mutant).unwrap()
            };
            assert_ne!(mutant(Scope::Body, 1).body, parent.body);
            let child = mutant(Scope::Brain, 4);
            assert_eq!(child.body, parent.body);
            other_brains += usize::from(child.brain != parent.brain);
        }
        assert!(other_brains > 80, "{other_brains}");
    }
}
