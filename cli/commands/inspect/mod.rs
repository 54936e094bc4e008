//! `sphyl inspect`: a creature's parts, joints and brain, as tables, JSON or graphs.

mod description;
mod graphviz;
mod tables;

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::input::creatures;
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output;
use description::Description;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Creature files, run folders or zoo names
    #[arg(required = true, value_name = "CREATURE")]
    creatures: Vec<PathBuf>,

    /// Print one JSON object per creature
    #[arg(long)]
    json: bool,

    /// Print a graph for Graphviz, as in `sphyl inspect eel --dot brain | dot -Tsvg > brain.svg`
    #[arg(
        long,
        value_enum,
        ignore_case = true,
        value_name = "GRAPH",
        conflicts_with = "json",
        visible_alias = "graphviz"
    )]
    dot: Option<Graph>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Graph {
    /// The genes, and what grows from each
    Genome,
    /// The grown sensors, neurons and motors, part by part
    Brain,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut failures = Failures::default();
    for (index, path) in args.creatures.iter().enumerate() {
        let Some(text) = failures.keep(inspect(path, &args)) else { continue };
        let gap = if index > 0 && !args.json { "\n" } else { "" };
        output::line(format!("{gap}{text}"))?;
    }
    failures.finish()
}

fn inspect(path: &Path, args: &Args) -> anyhow::Result<String> {
    let creature = creatures::open(path)?;
    let title = match (&creature.name, path.display().to_string()) {
        (None, file) => file,
        (Some(name), file) if args.creatures.len() > 1 && *name != file => {
            format!("{name} ({file})")
        }
        (Some(name), _) => name.clone(),
    };
    // A genome can be drawn even if nothing grows from it, and that may show why.
    if let Some(Graph::Genome) = args.dot {
        return graphviz::genome(&title, &creature);
    }
    let inviable = |reason| bad_input(format!("{}: it grows no body: {reason}", path.display()));
    let description = Description::of(path, &creature, &creature.grow().map_err(inviable)?);
    Ok(match args.dot {
        Some(_) => graphviz::brain(&title, &description),
        None if args.json => serde_json::to_string(&description)?,
        None => tables::all(&title, &description),
    })
}
