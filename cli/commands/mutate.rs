//! `sphyl mutate`: children of creatures, one to a line.

use std::path::{Path, PathBuf};

use serde_json::Value;
use sphyl_evolve::{Creature, Variation};

use crate::input::creatures;
use crate::input::stream::{Batches, Line, is_asked_for};
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output;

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

/// A parent, and any mate.
fn parents_on(line: &Line) -> anyhow::Result<(Creature, Option<Creature>)> {
    if !line.text()?.starts_with('[') {
        return Ok((line.creature()?, None));
    }
    let pair: [Value; 2] = serde_json::from_str(line.text()?).map_err(|error| {
        bad_input(format!("{}: is not a pair of creatures: {error}", line.place()))
    })?;
    let [parent, mate] =
        pair.map(|one| Creature::from_json(&one.to_string(), Path::new(&line.place())));
    Ok((parent?, Some(mate?)))
}

impl Args {
    fn children<'a>(
        &self,
        (parent, mate): &'a (Creature, Option<Creature>),
        place: u64,
    ) -> Result<impl Iterator<Item = Creature> + 'a, sphyl_evolve::Error> {
        let variation =
            Variation { mate: mate.as_ref(), graft: self.graft, mutations: self.mutations.into() };
        Ok(parent.children(variation, self.seed, place)?.take(self.count as usize))
    }
}

fn print(mut children: impl Iterator<Item = Creature>) -> anyhow::Result<()> {
    children.try_for_each(|child| output::json_line(&child))
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut failures = Failures::default();
    if is_asked_for(&args.creatures)? {
        for line in Batches::of_standard_input().flatten() {
            let error = match parents_on(&line) {
                Ok(parents) => match args.children(&parents, line.number) {
                    Ok(children) => print(children).map(|()| None)?,
                    Err(error) => Some(bad_input(format!("{}: {error}", line.place()))),
                },
                Err(error) => Some(error),
            };
            error.into_iter().try_for_each(|it| line.refuse(it, args.count, &mut failures))?;
        }
        return failures.finish();
    }
    for (place, path) in (1..).zip(&args.creatures) {
        if let Some(parent) = failures.keep(creatures::open(path)) {
            print(args.children(&(parent, None), place)?)?;
        }
    }
    failures.finish()
}
