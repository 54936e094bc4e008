//! `sphyl resume`: continues a run from its checkpoint.

use std::path::PathBuf;

use sphyl_evolve::RunLength;

use super::evolve::finish;
use crate::input::args::{LaneArgs, number};
use crate::input::destination::resume;
use crate::terminal::signals::stop_on_signals;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The run's or the pond's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Go on to this many generations in all [default: as the run was set]
    #[arg(long, value_name = "TOTAL")]
    generations: Option<u32>,

    /// For a pond: go on to this many simulated seconds in all [default: as it was set]
    #[arg(long, value_name = "TOTAL", value_parser = number(0.5..=1e7), conflicts_with = "generations")]
    duration: Option<f64>,

    #[command(flatten)]
    lanes: LaneArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let execution = stop_on_signals(args.lanes.execution())?;
    let total =
        args.generations.map(RunLength::Generations).or(args.duration.map(RunLength::Seconds));
    finish(resume(&args.folder, total, &execution)?, &execution)
}
