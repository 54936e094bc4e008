//! The `sphyl` command, for its binary and for the Python package. Nothing here is kept from release
//! to release; programs should use `sphyl-evolve` and its siblings.
//!
//! Each module uses only those before it in this order: `terminal`, `files`, `input`, `recording`,
//! `scoring`, `web`, `commands`, `embedded`.

mod commands;
#[doc(hidden)]
pub mod embedded;
mod files;
mod input;
mod recording;
mod scoring;
mod terminal;
mod web;

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::*;
use crate::input::{engine, threads};
use crate::terminal::{examples, failure, help, signals};

/// Evolves the bodies and brains of 3D virtual creatures.
#[derive(Parser)]
#[command(name = "sphyl", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Worker threads; never changes a result [default: SLURM_CPUS_PER_TASK, or all cores]
    #[arg(long, global = true, value_name = "N", value_parser = threads::parse, display_order = 900)]
    threads: Option<usize>,
}

#[derive(Subcommand)]
enum Command {
    /// Evolve creatures for a task, into a run folder
    Evolve(evolve::Args),
    /// Train a controller for a model or a creature, keeping its body
    Train(train::Args),
    /// Let swimmers eat, mate and die, with no fitness function
    Pond(pond::Args),
    /// Continue a run that was interrupted, or take it further
    Resume(resume::Args),
    /// Score creatures again, under their own settings or others
    Eval(eval::Args),
    /// Watch a creature, a run, a pond or a model in 3D, in a browser
    View(view::Args),
    /// Breed creatures, biomorphs or swarms by eye, in a browser
    Breed(breed::Args),
    /// Write a self-contained web page on a run, a pond or a study
    Report(report::Args),
    /// Check whether a gait is real, or lives off the simulation
    Audit(audit::Args),
    /// Run a study: conditions times seeds, here or on a Slurm cluster
    Sweep(sweep::Args),
    /// Show which runs of a study are done, running, failed and left
    Status(status::Args),
    /// Compare a study's conditions: medians, tests and effect sizes
    Compare(compare::Args),
    /// Print random creatures as JSON Lines, for a search of your own
    Random(random::Args),
    /// Print mutated or crossed children of creatures, as JSON Lines
    Mutate(mutate::Args),
    /// List the built-in creatures
    Zoo(zoo::Args),
    /// Simulate MJCF and URDF models
    Sim(sim::Args),
    /// Print an MJCF or URDF model's accelerations at given states
    Dynamics(dynamics::Args),
    /// Compare physics engines: time, stability and error
    Bench(bench::Args),
    /// Evolve the bodies on which a physics engine errs the most
    Probe(probe::Args),
    /// Draw creatures, models or a pond: a still, a strip or a film
    Render(render::Args),
    /// Print a creature's parts, joints and brain, or their graphs
    Inspect(inspect::Args),
    /// Write a creature or a model in another program's format
    Export(export::Args),
    /// Turn Framsticks gene pools (.gen) or genotypes into creatures
    Import(import::Args),
    /// Run a swarm of boids, to a picture, a film or a table
    Swarm(swarm::Args),
    /// Draw one of Dawkins' biomorphs, or grow it into a creature
    Biomorph(biomorph::Args),
    /// Race creatures side by side, to a table and a picture or film
    Race(race::Args),
    /// Print the completion script for a shell
    Completions(completions::Args),
}

fn run(cli: Cli, program: Option<&Path>) -> anyhow::Result<()> {
    signals::ignore_file_size_signal()?;
    threads::start(cli.threads)?;
    // The Python package has named its own.
    if program.is_none() {
        engine::seek_mujoco("python3".into());
    }
    match cli.command {
        Command::Evolve(args) => evolve::run(args),
        Command::Train(args) => train::run(args),
        Command::Pond(args) => pond::run(args),
        Command::Resume(args) => resume::run(args),
        Command::Eval(args) => eval::run(args),
        Command::View(args) => view::run(args),
        Command::Breed(args) => breed::run(args),
        Command::Report(args) => report::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Sweep(args) => sweep::run(args, program),
        Command::Status(args) => status::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Random(args) => random::run(args),
        Command::Mutate(args) => mutate::run(args),
        Command::Zoo(args) => zoo::run(args),
        Command::Sim(args) => sim::run(args),
        Command::Dynamics(args) => dynamics::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Probe(args) => probe::run(args),
        Command::Render(args) => render::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Import(args) => import::run(args),
        Command::Export(args) => export::run(args),
        Command::Swarm(args) => swarm::run(args),
        Command::Biomorph(args) => biomorph::run(args),
        Command::Race(args) => race::run(args),
        Command::Completions(args) => completions::run(args, command_line()),
    }
}

fn command_line() -> clap::Command {
    help::with_groups(examples::add_to(Cli::command()))
}

/// Runs a command line, and gives its exit code. `program` is what starts the command again, if
/// this process's own executable does not.
#[doc(hidden)]
pub fn main(words: impl Iterator<Item = OsString>, program: Option<&Path>) -> u8 {
    let matches = command_line().get_matches_from(biomorph::escape_negative_genes(words));
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    failure::exit_code(run(cli, program))
}
