//! `sphyl zoo`: lists the built-in creatures, or prints one.

use rayon::prelude::*;
use serde::Serialize;
use sphyl_evolve::{Figure, Task};

use crate::input::zoo::{ZOO, ZooEntry, suggestion};
use crate::terminal::failure::bad_input;
use crate::terminal::output;
use crate::terminal::table::Table;

#[derive(clap::Args)]
#[command(after_help = "A name from the zoo stands for its creature wherever a CREATURE is \
    expected, unless there is a file or folder of that name.")]
pub(crate) struct Args {
    /// Print this creature's file, to keep or edit
    #[arg(value_name = "NAME")]
    name: Option<String>,

    /// Print one JSON object for each creature
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing {
    name: &'static str,
    task: Task,
    parts: usize,
    fitness: f64,
    seed: u64,
    about: &'static str,
    result: Option<Figure>,
}

impl Listing {
    fn of(entry: &ZooEntry) -> anyhow::Result<Self> {
        let creature = entry.creature()?;
        let phenotype = creature.grow()?;
        Ok(Self {
            name: entry.name,
            task: creature.settings.task,
            parts: phenotype.body.links.len(),
            fitness: creature.fitness,
            seed: creature.settings.seed,
            about: entry.about,
            result: creature.headline(&phenotype),
        })
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    if let Some(name) = args.name {
        let unknown = || bad_input(format!("{name}: no such creature; {}", suggestion(&name)));
        return output::line(ZooEntry::named(&name).ok_or_else(unknown)?.json.trim_end());
    }
    let mut table = Table::new(&["name", "task", "parts", "fitness", "result", "gait"]);
    for listing in ZOO.par_iter().map(Listing::of).collect::<Result<Vec<_>, _>>()? {
        if args.json {
            output::json_line(&listing)?;
        } else {
            let Listing { name, task, parts, fitness, about, result, .. } = listing;
            let fitness = format!("{fitness:.3}");
            let result = result.map(|figure| figure.to_string()).unwrap_or_default();
            table.row([
                name.into(),
                task.to_string(),
                parts.to_string(),
                fitness,
                result,
                about.into(),
            ]);
        }
    }
    table.print()
}
