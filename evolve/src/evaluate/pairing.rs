//! Who meets whom. Creatures are numbers here, and each side lists those of one species.

use rand::RngExt;
use rand::seq::SliceRandom;
use sphyl_genome::Rng;

/// One bout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Matchup {
    pub(crate) creature: usize,
    /// With none, the creature is unopposed.
    pub(crate) rival: Option<usize>,
    /// Whether it counts for the rival too.
    pub(crate) mutual: bool,
}

impl Matchup {
    fn between(creature: usize, rival: usize) -> Self {
        Self { creature, rival: Some(rival), mutual: true }
    }

    pub(crate) fn one_sided(creature: usize, rival: Option<usize>) -> Self {
        Self { creature, rival, mutual: false }
    }
}

/// The species that another meets: itself, if it is the only one.
pub(crate) fn opposite(species: usize, count: usize) -> usize {
    count - 1 - species
}

pub(crate) fn any(of: &[usize], rng: &mut Rng) -> Option<usize> {
    of.get((rng.random::<f64>() * of.len() as f64) as usize).copied()
}

/// N (N − 1) / 2 bouts in one species, and N₁ N₂ between two.
pub(crate) fn all(sides: &[Vec<usize>]) -> Vec<Matchup> {
    let (first, last) = (&sides[0], &sides[sides.len() - 1]);
    let matchups = |&a: &usize| last.iter().filter(move |&&b| a < b).map(move |&b| (a, b));
    first.iter().flat_map(matchups).map(|(a, b)| Matchup::between(a, b)).collect()
}

/// N / 2 bouts. Each that is left over meets one who has a pair, in a bout that counts only for it.
pub(crate) fn random(sides: &[Vec<usize>], rng: &mut Rng) -> Vec<Matchup> {
    let mut sides = sides.to_vec();
    sides.iter_mut().for_each(|side| side.shuffle(rng));
    let (a, b) = match sides.as_slice() {
        [a, b] => (a.as_slice(), b.as_slice()),
        _ => sides[0].split_at(sides[0].len() / 2),
    };
    let mut matchups: Vec<_> = a.iter().zip(b).map(|(&a, &b)| Matchup::between(a, b)).collect();
    let (fewer, more) = if a.len() < b.len() { (a, b) } else { (b, a) };
    matchups
        .extend(more[fewer.len()..].iter().map(|&one| Matchup::one_sided(one, any(fewer, rng))));
    matchups
}

/// A round of a knockout: its bouts, and the last creature if that one has a bye.
pub(crate) fn round(creatures: &[usize]) -> (Vec<Matchup>, Option<usize>) {
    let (pairs, odd) = creatures.as_chunks();
    (pairs.iter().map(|&[a, b]| Matchup::between(a, b)).collect(), odd.first().copied())
}
