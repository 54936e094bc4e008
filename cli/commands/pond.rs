//! `sphyl pond`: starts an ecology with no fitness function.

use std::path::PathBuf;

use anyhow::ensure;
use sphyl_evolve::{Override, Task};

use crate::input::args::LaneArgs;
use crate::input::destination::Destination;
use crate::input::settings;
use crate::terminal::failure::bad_input;
use crate::terminal::output;
use crate::terminal::run::run_to_end;
use crate::terminal::signals::stop_on_signals;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// Simulated seconds [default: 1800]
    #[arg(long, value_name = "S")]
    duration: Option<String>,

    /// How many founders [default: 500]
    #[arg(long, value_name = "N")]
    population: Option<String>,

    /// Fixes every random choice [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<String>,

    /// Found it with these creatures, or with the living of these runs or ponds [default: random]
    #[arg(long, value_name = "CREATURE|RUN", num_args = 1..)]
    from: Vec<String>,

    /// The bodies and the water of another preset, such as default, cells or framsticks
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,

    /// A TOML file with any of the settings in docs/pond.md
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,

    /// Any one setting, such as pond.food=10, pond.size=80, pond.depth=4 or
    /// pond.taste=body_length; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    #[command(flatten)]
    destination: Destination,

    /// Print every setting as a config file, and run nothing
    #[arg(long)]
    print_config: bool,

    #[command(flatten)]
    lanes: LaneArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut overrides = vec![Override::new("sphyl pond", "task", Task::Pond.name())];
    for (flag, key, value) in [
        ("--duration", "pond.duration", &args.duration),
        ("--population", "population", &args.population),
        ("--seed", "seed", &args.seed),
    ] {
        overrides.extend(value.iter().map(|text| Override::new(flag, key, text)));
    }
    overrides.extend(settings::overrides(&args.from, &args.set)?);
    let mut sources = settings::sources(args.config, overrides);
    sources.preset = args.preset;
    let config = sources.resolve()?;
    ensure!(config.task == Task::Pond, bad_input("--set: a pond has no other `task`"));
    if args.print_config {
        return output::line(sources.to_toml()?.trim_end());
    }
    let execution = stop_on_signals(args.lanes.execution())?;
    run_to_end(args.destination.create(config, &execution)?, &execution)
}
