//! A seeded mutation fuzzer over the readers. Whatever a reader accepts is also put to use.
//!
//! `SPHYL_FUZZ=N` runs N times as many cases. A failure prints its case.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use sphyl_evolve::{
    AnyEncoding, Config, Creature, Execution, PRESETS, Run, RunFolder, Task, Trial,
};
use sphyl_genome::framsticks::pool;
use sphyl_genome::{Encoding, stream};
use sphyl_physics::{Backend, Batch, Model, mjcf};

use crate::forgery::{AncestryLog, Checkpoint, unwrap_string, wrap_string};
use crate::sandbox::{Sandbox, repository_file};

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

const F1: &str = "rrLLX[Sin,f0:0.15](cX[T][@-1:2.5,p:0.7],,FFX[G](X[|-2:1],QX[N,si:2,0:1]))";
const F0: &str = "//0\np:\np:1\np:0.5,0.8,0.3,dn=2\np:\nj:0,1\nj:1,2,stif=0.5\nj:2,0\n\
    j:2,3,rx=0.3,dx=1\nn:d=\"Sin:f0=0.1,t=1\"\nn:j=0,d=\"|:p=1\"\nn:j=2,d=@\nc:1,0\nc:2,0,-0.5";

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

/// Tries out a valid creature, and has a child of it.
fn exercise(creature: &Creature) {
    try_out(creature);
    let (encoding, rng) = (AnyEncoding::new(&creature.settings).unwrap(), &mut stream(1, &[]));
    let mut child = encoding.crossover(&creature.genome, &creature.genome, rng);
    encoding.mutate(&mut child, 2, rng);
    encoding.validate(&child).unwrap();
}

fn random_creature(settings: Config) -> Creature {
    let genome = AnyEncoding::new(&settings).unwrap().random(&mut stream(1, &[]));
    Creature::new(genome, settings)
}

/// Whether `text` is a genome in the notation that these settings choose.
fn read_genome(text: &str, settings: &Config) -> bool {
    let genome = AnyEncoding::new(settings).unwrap().read_text(text);
    genome.map(|genome| exercise(&Creature::new(genome, settings.clone()))).is_ok()
}

#[test]
fn models() {
    let seeds = ["bounds", "cart-pole", "classes", "masses", "obstacles"].map(|name| {
        let text = std::fs::read_to_string(repository_file(&format!("tests/models/{name}.xml")));
        text.unwrap().replace("\"parts/", &format!("\"{}/", repository_file("tests/models/parts")))
    });
    fuzz_text(1500, &seeds, |text| {
        let Ok(scene) = mjcf::parse(text) else { return false };
        let Ok(model) = Model::new(&scene.body, &scene.world) else { return false };
        let stored =
            scene.keyframes.iter().filter_map(|key| model.state(&key.qpos, &key.qvel).ok());
        for start in stored.take(2).chain([model.rest_state()]) {
            let mut batch = Batch::new(Backend::Widest);
            batch.load(0, &model, &start, 0.01);
            (0..3).for_each(|_| batch.step());
        }
        mjcf::write(&scene).is_ok()
    });
}

#[test]
fn gene_pools_and_genotypes() {
    let records =
        format!("org:\nname:a\ngenotype:{F1}\n\norg:\ngenotype:~\n{F0}~\ninfo:~\n\\~\n~\n");
    let settings = Config::framsticks();
    fuzz_text(900, &[F1, F0, records.as_str()], |text| {
        let is_read = |record: &pool::Record| {
            record.genotype().is_ok_and(|genotype| read_genome(genotype, &settings))
        };
        pool::read(text).filter(is_read).count() > 0
    });
}

#[test]
fn recipes() {
    let settings = Config::swarm();
    let named = random_creature(settings.clone()).genome_text();
    let seeds = [
        "(N, R, Vn, Vm, c1, c2, c3, c4, c5) = (20, 30, 3, 5, 0.06, 0.5, 10, 0.45, 0.05)",
        "12 * (293, 17, 38.3, 0.8, 0.05, 0.8, 0.2, 0.9) # one\n9 * (22, 9, 24, 1, 0, 13, 0.1, 1)",
        named.as_str(),
    ];
    fuzz_text(900, &seeds, |text| read_genome(text, &settings));
}

#[test]
fn biomorph_genes() {
    let settings = Config::biomorph();
    let written = random_creature(settings.clone()).genome_text();
    let seeds = ["[4, 6, 4, 2, -5, -7, -5, 0, 4] gait = crawl", "snake lag = 30", written.as_str()];
    fuzz_text(900, &seeds, |text| read_genome(text, &settings));
}

#[test]
fn configs() {
    let seeds: Vec<String> = PRESETS.iter().map(|(_, preset)| preset().to_toml()).collect();
    fuzz_text(140, &seeds, |text| {
        let read = Config::from_toml(text, Path::new("case"));
        read.map(|config| exercise(&random_creature(config))).is_ok()
    });
}

#[test]
fn creatures() {
    let mut all: Vec<Config> = PRESETS.iter().map(|(_, preset)| preset()).collect();
    for task in [Task::Walk, Task::Compete] {
        all.push(Config::from_toml(&format!("task = '{task}'"), Path::new("seed")).unwrap());
    }
    // Without indentation, which would draw most of the changes.
    let compact = |config| serde_json::to_string(&random_creature(config)).unwrap();
    let seeds: Vec<String> = all.into_iter().map(compact).collect();
    fuzz_text(900, &seeds, |text| {
        Creature::from_json(text, Path::new("case")).map(|creature| exercise(&creature)).is_ok()
    });
}

#[test]
fn checkpoints() {
    let sandbox = Sandbox::new();
    let runs = [
        "--task compete",
        "--preset golem",
        "--preset framsticks",
        "--preset biomorph --set search.method=islands",
        "--preset biomorph --set search.method=age-fitness",
        "--preset biomorph --set search.method=map-elites",
    ];
    let seeds = runs.map(|arguments| {
        sandbox.tiny_run(arguments);
        sandbox.bytes("run/checkpoint.bin")
    });
    let stored = ["islands-framsticks", "map-elites-biomorph", "steady-state-golem"];
    let stored = stored.map(|name| {
        sandbox.bytes(&repository_file(&format!("tests/fixtures/runs-v1/{name}/checkpoint.bin")))
    });
    let seeds = [&seeds[..], &stored].concat();
    let spoil = |seed: &[u8], dice: &mut Dice| {
        let mut checkpoint = Checkpoint::split(seed);
        match checkpoint.header[8] {
            1 => spoil_binary(&mut checkpoint.state, dice),
            _ => {
                checkpoint.state = wrap_string(&spoil_text(unwrap_string(&checkpoint.state), dice))
            }
        }
        checkpoint.join()
    };
    fuzz(135, &seeds, spoil, |case| {
        let sandbox = Sandbox::new();
        sandbox.write("checkpoint.bin", case);
        let config = Config::from_toml(
            &String::from_utf8_lossy(&Checkpoint::split(case).config),
            Path::new(""),
        );
        let resumed = Run::resume(&sandbox.path(""), Some(config.unwrap().generations + 1));
        let ended = resumed.and_then(|run| run.evolve(&Execution::default(), |_| {}));
        ended.map_err(|error| assert!(error.is_bad_input(), "{error}")).is_ok()
    });
}

#[test]
fn ancestry() {
    let sandbox = Sandbox::new();
    let stored = repository_file("tests/fixtures/runs-v1/age-fitness-compete");
    for arguments in ["--task compete", "--preset framsticks", "--preset biomorph", ""] {
        match arguments {
            "" => sandbox.copy(&stored, "run"),
            _ => sandbox.tiny_run(arguments),
        }
        let run = RunFolder::open(&sandbox.path("run")).unwrap();
        let settings = run.config().unwrap();
        let spoil = |seed: &[u8], dice: &mut Dice| {
            let mut log = AncestryLog::split(seed);
            let index = dice.below(log.entries.len());
            match (log.header[8], &mut log.entries[index]) {
                (2, entry) if entry[0] == 0 => {
                    let individual = spoil_text(unwrap_string(&entry[1..]), dice);
                    entry.splice(1.., wrap_string(&individual));
                }
                (_, entry) => spoil_binary(entry, dice),
            }
            log.join()
        };
        fuzz(150, &[sandbox.bytes("run/ancestry.bin")], spoil, |case| {
            sandbox.write("run/ancestry.bin", case);
            let ancestry = run.ancestry().unwrap();
            for champion in ancestry.champions() {
                for ancestor in ancestry.line_of(champion) {
                    try_out(&Creature::of(ancestor, &settings));
                }
            }
            ancestry.damage().is_none()
        });
    }
}
