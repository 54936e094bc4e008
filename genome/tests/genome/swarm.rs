//! Swarms as text, and their variation.

use sphyl_genome::swarm::{SwarmEncoding, presets};
use sphyl_genome::{Encoding, stream};

#[test]
fn every_way_to_write_the_school_gives_the_school() {
    let (encoding, (_, school)) = (SwarmEncoding::default(), presets().next().unwrap());
    for text in [
        "(200, 30, 3, 5, 0.06, 0.5, 10, 0.45, 0.05)",
        "200,30,3,5,.06,0.5,10,0.45,0.05",
        "200 30 3 5 0.06\r\n0.5 10.0 0.45 5e-2\r\n",
        "# Figure 1\n[200; 30; 3; 5; 0.06; 0.5; 10; 0.45; 0.05]",
        "(N,R, Vn, Vm, c1, c2, c3, c4, c5) = (200, 30, 3, 5, 0.06, 0.5, 10, 0.45, 0.05).",
        "200 * (30, 3, 5, 0.06, 0.5, 10, 0.05, 0.45)",
        "c5=0.05\nN=200\nr=30\nVn=3\nMax_Speed=5\nc1=0.06\nc2=0.5\nc3=10\npace keeping = 0.45",
        &encoding.write_text(&school),
    ] {
        assert_eq!(encoding.read_text(text), Ok(school.clone()), "{text}");
    }
}

#[test]
fn a_recipe_has_several_species_and_reads_back() {
    let encoding = SwarmEncoding::default();
    let text =
        "76 * (84, 0.09, 9.89, 0.33, 0.32, 15, 0.22, 0.68); 9*(1, 2, 3, 0, 0, 1, 0.06, 0.37)";
    let genome = encoding.read_text(text).unwrap();
    let ends: Vec<_> = genome.species.iter().map(|s| (s.agents, s.pace_keeping, s.whim)).collect();
    assert_eq!(ends, [(76, 0.68, 0.22), (9, 0.37, 0.06)]);
    assert_eq!(encoding.read_text(&encoding.write_text(&genome)), Ok(genome));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, message) in [
        ("", "line 1: has 0 of the nine"),
        ("\n(200, 30, 3)", "line 2: has 3 of the nine"),
        ("200 30 3 5 0,06 0,5 10 0,45 0,05", "decimal point"),
        ("200 30 3 5 0.06 half 10 0.45 0.05", "`half` is not a number"),
        ("200 30 3 5 0.06 nan 10 0.45 0.05", "`nan` is not a number"),
        ("200 301 3 5 0.06 0.5 10 0.45 0.05", "radius (R) must be from 0.0 to 300.0"),
        ("20.5 30 3 5 0.06 0.5 10 0.45 0.05", "must be whole"),
        ("200 30 3 5 0.06 0.5 10 0.05 0.9", "Swarm Chemistry recipe"),
        ("N=9\nR=9\nVn=1\nVm=2\nc1=7\nc2=0\nc3=0\nc4=0\nc5=0", "line 5: cohesion"),
        ("9 * (9, 1, 2, 0, 0, 0,\n0.9,\n0)", "line 2: whim"),
        ("agents = 3\nN = 4", "line 2: gives agents twice"),
        (&"1 1 1 1 1 1 1 1 0\n".repeat(33), "from 1 to 32"),
    ] {
        let error = SwarmEncoding::default().read_text(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn three_mutations_change_half_the_parameters_and_keep_to_the_ranges() {
    let (encoding, rng, mut changed) = (SwarmEncoding::default(), &mut stream(1, &[]), 0);
    for _ in 0..1000 {
        let parent = encoding.random(rng);
        let mut child = parent.clone();
        encoding.mutate(&mut child, 3, rng);
        encoding.validate(&encoding.crossover(&child, &parent, rng)).unwrap();
        let pairs = parent.species[0].tuple().into_iter().zip(child.species[0].tuple());
        changed += pairs.filter(|(old, new)| old != new).count();
    }
    assert!((4300..4700).contains(&changed), "{changed} of 9000");
    assert!(presets().all(|(_, genome)| encoding.grow(&genome).is_ok()));
}
