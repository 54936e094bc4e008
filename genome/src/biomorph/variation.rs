//! Random biomorphs, their mutation and their mating. None of it makes g4 zero.

use std::array::from_fn;

use super::genes::{AMPLITUDE, DEPTH, FREQUENCY, GRADIENT, LAG, SEGMENTS, SPACING, TRUNK, VECTOR};
use super::tree::body_levels;
use super::{BiomorphEncoding, BiomorphSettings, Gait, Genome};
use crate::random::Draw;
use crate::{Encoding, Rng};

/// The steps of the amplitude in rad/s, the frequency in hertz and the lag in degrees.
const AMPLITUDE_STEP: f64 = 0.5;
const FREQUENCY_STEP: f64 = 0.25;
const LAG_STEP: f64 = 30.0;
/// A mutation that would not show is drawn again, at most this many times.
const DRAWS: usize = 100;
/// The share of random genomes that have several segments.
const SEGMENTED: f64 = 0.3;

fn whole([low, high]: [i32; 2], rng: &mut Rng) -> i32 {
    low + rng.below((high - low + 1) as usize) as i32
}

fn multiple(step: f64, range: [f64; 2], rng: &mut Rng) -> f64 {
    step * f64::from(whole(range.map(|end| (end / step) as i32), rng))
}

/// Of its body, if none is cut off.
fn branches(genome: &Genome, settings: &BiomorphSettings) -> usize {
    let (segments, depth) = body_levels(genome, settings);
    segments as usize * ((1 << depth) - 1)
}

pub(super) fn random(settings: &BiomorphSettings, rng: &mut Rng) -> Genome {
    let mut genome = Genome::new(from_fn(|_| whole(VECTOR, rng)));
    genome.vectors[TRUNK] = whole([1, VECTOR[1]], rng) * rng.sign() as i32;
    // One segment of depth 3 always fits.
    loop {
        genome.depth = whole([3, DEPTH[1]], rng);
        genome.segments = if rng.chance(SEGMENTED) { whole([2, SEGMENTS[1]], rng) } else { 1 };
        if branches(&genome, settings) <= settings.max_branches {
            break;
        }
    }
    Genome {
        spacing: whole(SPACING, rng),
        joint_depth: whole([2, genome.depth.min(4)], rng),
        gait: Gait::ALL[1 + rng.below(3)],
        amplitude: multiple(AMPLITUDE_STEP, [2.0, AMPLITUDE[1]], rng),
        frequency: multiple(FREQUENCY_STEP, [FREQUENCY[0], 3.0], rng),
        lag: multiple(LAG_STEP, LAG, rng),
        ..genome
    }
}

pub(super) fn mutate_once(genome: &mut Genome, encoding: &BiomorphEncoding, rng: &mut Rng) {
    let settings = &encoding.settings;
    let mutant = if genome.walker || rng.chance(settings.gait_mutations) {
        // Two gaits can be the same on few joints, and a capped swing ignores the amplitude.
        let (parent, grown) = (*genome, encoding.grow(genome).ok());
        let shows = |it: &Genome| *it != parent && encoding.grow(it).ok() != grown;
        (0..DRAWS).map(|_| step_gait(parent, encoding, rng)).find(shows)
    } else {
        // A body that came from outside may be over the limit, and must still be able to vary.
        let (most, drawing) =
            (settings.max_branches.max(branches(genome, settings)), genome.lines());
        let is_allowed = |it: &Genome| branches(it, settings) <= most && it.lines() != drawing;
        (0..DRAWS).map(|_| step_shape(*genome, rng)).find(is_allowed)
    };
    *genome = mutant.unwrap_or(*genome);
}

/// One gene, up or down by one.
fn step_shape(mut genome: Genome, rng: &mut Rng) -> Genome {
    let (choice, step) = (rng.below(13), rng.sign() as i32);
    let (gene, [low, high]) = match choice {
        0..8 => (&mut genome.vectors[choice], VECTOR),
        8 => (&mut genome.depth, DEPTH),
        9 => (&mut genome.segments, SEGMENTS),
        10 => (&mut genome.spacing, SPACING),
        _ => (&mut genome.gradients[choice - 11], GRADIENT),
    };
    *gene = (*gene + step).clamp(low, high);
    if choice == TRUNK && *gene == 0 {
        *gene = step;
    }
    genome
}

/// One gene of the gait or the joints, by one step, if there is room for it.
fn step_gait(mut genome: Genome, encoding: &BiomorphEncoding, rng: &mut Rng) -> Genome {
    let sign = rng.sign();
    let step = |gene: f64, size: f64, [low, high]: [f64; 2]| (gene + sign * size).clamp(low, high);
    let (_, depth) = body_levels(&genome, &encoding.settings);
    let jointed = genome.joint_depth.min(depth);
    match rng.below(if genome.walker { 2 } else { 5 }) {
        0 => genome.amplitude = step(genome.amplitude, AMPLITUDE_STEP, AMPLITUDE),
        1 => genome.frequency = step(genome.frequency, FREQUENCY_STEP, FREQUENCY),
        2 if jointed > 1 => genome.lag = libm::remainder(genome.lag + sign * LAG_STEP, 360.0),
        3 if (1..=depth).contains(&(jointed + sign as i32)) => {
            genome.joint_depth = jointed + sign as i32;
        }
        4 => {
            let now = encoding.gait(&genome);
            let others = Gait::ALL[1..].iter().filter(|&&gait| gait != now);
            genome.gait = *rng.pick(others).unwrap_or(&genome.gait);
        }
        _ => {}
    }
    genome
}

/// Each gene comes from either parent. Depth and segments go together, so that the child has no
/// more branches than a parent.
pub(super) fn crossover(a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
    let mut either = || if rng.chance(0.5) { a } else { b };
    let timed = Genome { amplitude: either().amplitude, frequency: either().frequency, ..*a };
    if a.walker || b.walker {
        return timed;
    }
    let Genome { depth, segments, .. } = *either();
    Genome {
        vectors: from_fn(|gene| either().vectors[gene]),
        depth,
        segments,
        spacing: either().spacing,
        gradients: from_fn(|gene| either().gradients[gene]),
        joint_depth: either().joint_depth,
        gait: either().gait,
        lag: either().lag,
        ..timed
    }
}

/// `a`, with the inner, middle or outer branches of `b`, or its trunk and tail.
pub(super) fn graft(a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
    let mut child = *a;
    if !a.walker && !b.walker {
        let pair: [usize; 2] = [[0, 4], [1, 5], [2, 6], [TRUNK, 7]][rng.below(4)];
        pair.into_iter().for_each(|gene| child.vectors[gene] = b.vectors[gene]);
    }
    child
}
