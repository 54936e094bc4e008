//! Genomes in each notation, settings, formulas and creature files.

use std::path::Path;

use sphyl_evolve::{AnyEncoding, Config, Creature, Formula, Measures, PRESETS, Task};
use sphyl_genome::framsticks::pool;
use sphyl_genome::{Encoding, stream};

use super::{fuzz_text, try_out};

const F1: &str = "rrLLX[Sin,f0:0.15](cX[T][@-1:2.5,p:0.7],,FFX[G](X[|-2:1],QX[N,si:2,0:1]))";
const F0: &str = "//0\np:\np:1\np:0.5,0.8,0.3,dn=2\np:\nj:0,1\nj:1,2,stif=0.5\nj:2,0\n\
    j:2,3,rx=0.3,dx=1\nn:d=\"Sin:f0=0.1,t=1\"\nn:j=0,d=\"|:p=1\"\nn:j=2,d=@\nc:1,0\nc:2,0,-0.5";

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
fn regulatory_networks() {
    let settings = Config::cells();
    let written = random_creature(settings.clone()).genome_text().replace([' ', '\n'], "");
    fuzz_text(600, &[written], |text| read_genome(text, &settings));
}

#[test]
fn formulas() {
    let seeds =
        ["min(distance, 5) / sqrt(mass + 1e-3) - 2 * (parts > 4)", "-(body_length ^ 2) * score"];
    fuzz_text(900, &seeds, |text| {
        text.parse::<Formula>().map(|formula| formula.value(1.0, &Measures::default())).is_ok()
    });
}
