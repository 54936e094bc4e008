//! `sphyl mutate`: children of creatures, one to a line.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde_json::Value;
use sphyl_evolve::{AnyEncoding, Creature};
use sphyl_genome::{Encoding, stream};

use crate::input::creatures;
use crate::input::stream::{Batches, Line, is_asked_for};
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output;

/// The purpose of this command's random streams.
const MUTATION: u64 = 0x6d75_7461;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "On standard input a line may also be a pair, [PARENT, MATE]: they are crossed \
        before the mutations. A child has its first parent's settings."
)]
pub(crate) struct Args {
    /// Creature files, run folders or names from the zoo; or - for JSON Lines on standard input
    #[arg(value_name = "CREATURE", required = true)]
    creatures: Vec<PathBuf>,

    /// Children of each
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    count: u64,

    /// Mutations in each child
    #[arg(long, value_name = "N", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u16).range(..=1000))]
    mutations: u16,

    /// Join a pair by grafting instead of crossover
    #[arg(long)]
    graft: bool,

    /// Fixes every random choice, together with each parent's place in the input
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

struct Parents {
    encoding: AnyEncoding,
    parent: Creature,
    mate: Option<Creature>,
}

impl Parents {
    fn new(parent: Creature, mate: Option<Creature>) -> anyhow::Result<Self> {
        Ok(Self { encoding: AnyEncoding::new(&parent.settings)?, parent, mate })
    }

    fn on_line(line: &Line) -> anyhow::Result<Self> {
        if !line.text()?.starts_with('[') {
            return Self::new(line.creature()?, None);
        }
        let fault = |cause: String| bad_input(format!("{}: {cause}", line.place()));
        let pair: [Value; 2] = serde_json::from_str(line.text()?)
            .map_err(|error| fault(format!("is not a pair of creatures: {error}")))?;
        let [parent, mate] =
            pair.map(|one| Creature::from_json(&one.to_string(), Path::new(&line.place())));
        let parents = Self::new(parent?, Some(mate?))?;
        let fit = parents.mate.iter().try_for_each(|mate| parents.encoding.validate(&mate.genome));
        ensure!(fit.is_ok(), fault("the mate does not fit the first parent's settings".into()));
        Ok(parents)
    }

    fn print_children(&self, place: u64, args: &Args) -> anyhow::Result<()> {
        let Self { encoding, parent, mate } = self;
        (0..args.count).try_for_each(|index| {
            let rng = &mut stream(args.seed, &[MUTATION, place, index]);
            let mut genome = match mate {
                Some(mate) if args.graft => encoding.graft(&parent.genome, &mate.genome, rng),
                Some(mate) => encoding.crossover(&parent.genome, &mate.genome, rng),
                None => parent.genome.clone(),
            };
            encoding.mutate(&mut genome, args.mutations.into(), rng);
            let mut child = Creature::new(genome, parent.settings.clone());
            child.generation = parent.generation.saturating_add(1);
            output::json_line(&child)
        })
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut failures = Failures::default();
    if is_asked_for(&args.creatures)? {
        for line in Batches::of_standard_input().flatten() {
            match Parents::on_line(&line) {
                Ok(parents) => parents.print_children(line.number, &args)?,
                Err(error) => line.refuse(error, args.count, &mut failures)?,
            }
        }
        return failures.finish();
    }
    for (place, path) in (1..).zip(&args.creatures) {
        let parents = creatures::open(path).and_then(|parent| Parents::new(parent, None));
        failures
            .keep(parents)
            .iter()
            .try_for_each(|parents| parents.print_children(place, &args))?;
    }
    failures.finish()
}
