//! The `sphyl` command. Each subcommand is a module with an `Args` and a `run`.

#![allow(
    dead_code,
    unreachable_code,
    reason = "the first commands have yet to use the shared helpers"
)]

mod args;
mod dynamics;
mod failure;
mod model_file;
mod output;
mod sim;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Evolves the bodies and brains of 3D virtual creatures.
#[derive(Parser)]
#[command(name = "sphyl", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Worker threads; never changes a result [default: SLURM_CPUS_PER_TASK, or all cores]
    #[arg(long, global = true, value_name = "N", value_parser = args::threads, display_order = 900)]
    threads: Option<usize>,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate MJCF models
    Sim(sim::Args),
    /// Print an MJCF model's accelerations at given states
    Dynamics(dynamics::Args),
}

fn run(cli: Cli) -> anyhow::Result<()> {
    let threads = cli.threads.map_or_else(args::default_threads, Ok)?;
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    match cli.command {
        Command::Sim(args) => sim::run(args),
        Command::Dynamics(args) => dynamics::run(args),
    }
}

fn main() -> ExitCode {
    failure::exit_code(run(Cli::parse()))
}
