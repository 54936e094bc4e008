//! `sphyl evolve`: starts a run.

use sphyl_evolve::{AnyRun, Execution, Override};

use super::render;
use crate::input::args::LaneArgs;
use crate::input::destination::Destination;
use crate::input::settings::SettingArgs;
use crate::terminal::output;
use crate::terminal::run::run_to_end;
use crate::terminal::signals::stop_on_signals;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: SettingArgs,

    /// Fixes every random choice [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<String>,

    #[command(flatten)]
    destination: Destination,

    /// Print every setting as a config file, and evolve nothing
    #[arg(long)]
    print_config: bool,

    #[command(flatten)]
    lanes: LaneArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut sources = args.settings.sources()?;
    let seed = args.seed.iter().map(|text| Override::new("--seed", "seed", text));
    sources.overrides.splice(0..0, seed);
    if args.print_config {
        return output::line(sources.to_toml()?.trim_end());
    }
    let config = sources.resolve()?;
    let execution = stop_on_signals(args.lanes.execution())?;
    let run = args.destination.create(config, &execution)?;
    finish(run, &execution)
}

/// Takes a run to its end, and draws its gallery.
pub(super) fn finish(run: AnyRun, execution: &Execution) -> anyhow::Result<()> {
    let folder = run.folder().to_owned();
    run_to_end(run, execution)?;
    render::draw_gallery(&folder)
}
