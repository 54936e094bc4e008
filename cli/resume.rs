//! `sphyl resume`: continues a run from its checkpoint.

use std::path::PathBuf;

use sphyl_evolve::Run;

use crate::args::LaneArgs;
use crate::running;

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
    let control = running::stop_on_signals(args.lanes.control())?;
    running::carry_out(Run::resume(&args.folder, args.generations)?, &control)
}
