//! `sphyl resume`: continues a run from its checkpoint.

use std::path::PathBuf;

use super::evolve::finish;
use crate::input::args::LaneArgs;
use crate::input::destination::resume;
use crate::terminal::signals::stop_on_signals;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Go on to this many generations in all [default: as the run was set]
    #[arg(long, value_name = "TOTAL")]
    generations: Option<u32>,

    #[command(flatten)]
    lanes: LaneArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let execution = stop_on_signals(args.lanes.execution())?;
    finish(resume(&args.folder, args.generations, &execution)?, &execution)
}
