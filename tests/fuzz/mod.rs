//! A seeded mutation fuzzer over the readers. Whatever a reader accepts is also put to use.
//!
//! `SPHYL_FUZZ=N` runs N times as many cases. A failure prints its case.

mod genomes;
mod models;
mod runs;

use std::panic::{AssertUnwindSafe, catch_unwind};

use sphyl_evolve::{Creature, Trial};

const NUMBERS: &str = "0 -0.0 1 -1 2 3 0.5 0.01 10 64 256 1e-9 1e-300 5e-324 1e6 1e12 -1e12 1e308 \
    1e999 nan inf 4294967295 9223372036854775807 -9223372036854775808 99999999999999999999";
const MARKS: &str = "\"'\\/<>()[]{},:;=*~#&-\n\r\t\0é🐟\u{FEFF}";
/// Small, boundary and huge numbers as bincode writes them, and then NaN, infinity and −10³⁰⁸.
const BINARY_NUMBERS: [&[u8]; 9] = [
    b"\0",
    b"\x01",
    b"\x09",
    b"\xFA",
    b"\xFC\xFF\xFF\xFF\xFF",
    b"\xFD\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF",
    &f64::NAN.to_le_bytes(),
    &f64::INFINITY.to_le_bytes(),
    &f64::MIN.to_le_bytes(),
];

/// Knuth's linear congruential generator.
struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (((self.0 >> 32) * count as u64) >> 32) as usize
    }

    fn pick<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        let items: Vec<T> = items.collect();
        let index = self.below(items.len());
        items.into_iter().nth(index)
    }

    /// Cuts a few neighbouring items, repeats them, or copies them elsewhere.
    fn shuffle_span<T: Copy>(&mut self, items: &mut Vec<T>) {
        let start = self.below(items.len());
        let end = items.len().min(start + 1 + self.below(24));
        let span = items[start..end].to_vec();
        let (replaced, times) = match self.below(4) {
            0 => (start..end, 0),
            1 => (start..end, 2),
            2 => (start..end, 40),
            _ => {
                let place = self.below(items.len());
                (place..place, 1)
            }
        };
        items.splice(replaced, span.repeat(times));
    }
}

fn spoil_text(seed: &[u8], dice: &mut Dice) -> Vec<u8> {
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte >= 0x80 || b"._-".contains(&byte);
    let is_number = |token: &[u8]| matches!(token, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]);
    let mut tokens: Vec<&[u8]> = seed.chunk_by(|&a, &b| in_word(a) && in_word(b)).collect();
    for _ in 0..=dice.below(3) {
        let words = (0..tokens.len()).filter(|&place| tokens[place][0].is_ascii_alphabetic());
        let numbers = (0..tokens.len()).filter(|&place| is_number(tokens[place]));
        let (place, token) = match dice.below(8) {
            0..5 => (dice.pick(numbers), dice.pick(NUMBERS.split(' ').map(str::as_bytes))),
            5 => (dice.pick(words.clone()), dice.pick(words).map(|place| tokens[place])),
            6 => {
                let marks = MARKS.split_inclusive(|_: char| true).map(str::as_bytes);
                (dice.pick(0..tokens.len()), dice.pick(marks))
            }
            _ => {
                dice.shuffle_span(&mut tokens);
                continue;
            }
        };
        if let (Some(place), Some(token)) = (place, token) {
            tokens[place] = token;
        }
    }
    tokens.concat()
}

fn spoil_binary(bytes: &mut Vec<u8>, dice: &mut Dice) {
    // A state begins and ends with its counts and lengths.
    let (length, edge) = (bytes.len(), dice.below(bytes.len().min(24)));
    let start = [edge, length - 1 - edge, dice.below(length), dice.below(length)][dice.below(4)];
    match BINARY_NUMBERS.get(dice.below(BINARY_NUMBERS.len() + 1)) {
        Some(number) => {
            let replaced = if number.len() == size_of::<f64>() { number.len() } else { 1 };
            bytes.splice(start..length.min(start + replaced), number.iter().copied());
        }
        None => dice.shuffle_span(bytes),
    }
}

/// `read` says whether it accepted a case. It must accept every seed.
fn fuzz(
    cases: u64,
    seeds: &[Vec<u8>],
    spoil: impl Fn(&[u8], &mut Dice) -> Vec<u8>,
    read: impl Fn(&[u8]) -> bool,
) {
    let times = std::env::var("SPHYL_FUZZ").map_or(1, |text| text.parse::<u64>().unwrap());
    for seed in seeds {
        assert!(read(seed), "a seed is refused: {}", seed.escape_ascii());
    }
    let (mut dice, mut accepted) = (Dice(1), 0);
    for (number, seed) in (0..cases * times).zip(seeds.iter().cycle()) {
        let case = spoil(seed, &mut dice);
        match catch_unwind(AssertUnwindSafe(|| read(&case))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => panic!("case {number} is b\"{}\"", case.escape_ascii()),
        }
    }
    assert!((1..cases * times).contains(&accepted), "{accepted} cases were accepted");
}

fn fuzz_text(cases: u64, seeds: &[impl AsRef<str>], read: impl Fn(&str) -> bool) {
    let seeds: Vec<Vec<u8>> = seeds.iter().map(|seed| seed.as_ref().as_bytes().to_vec()).collect();
    fuzz(cases, &seeds, spoil_text, |case| read(&String::from_utf8_lossy(case)));
}

/// Grows a creature, and runs the first steps of its trial.
fn try_out(creature: &Creature) {
    if let Ok(phenotype) = creature.grow() {
        let mut plan = creature.trial_plan(&phenotype);
        (plan.duration, plan.settle, plan.dt) = (0.03, 0.0, plan.dt.max(0.005));
        let record = Trial::new(&phenotype, plan).run();
        assert!(creature.settings.task.fitness(&record, &creature.settings.fitness).is_finite());
    }
}
