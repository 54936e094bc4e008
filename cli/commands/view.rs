//! `sphyl view`: the 3D player, served on loopback for a creature or a run.

use std::path::PathBuf;

use sphyl_evolve::RunFolder;

use crate::terminal::failure::bad_input;
use crate::terminal::output;
use crate::web::{RunData, Server, viewer};

const USUAL_PORT: u16 = 7495;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A creature file, a name from the zoo, or a run folder, which may still be evolving
    #[arg(value_name = "CREATURE|RUN")]
    subject: PathBuf,

    /// The port on 127.0.0.1; 0 picks a free one [default: 7495, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let path = args.subject.as_path();
    let mut data = RunData::open(path)?;
    let folder = path.is_dir().then(|| RunFolder::open(path)).transpose()?;
    if folder.is_none() && data.grow_champion().is_none() {
        return Err(bad_input(format!("{}: {}", path.display(), data.notices.join("; "))));
    }
    for notice in &data.notices {
        output::warn(format!("{}: {notice}", path.display()));
    }
    let routes = viewer::routes(folder, data)?;

    let server = Server::on(args.port, USUAL_PORT)?;
    output::line(server.url())?;
    output::note("Open that address in a browser. Ctrl-C stops the viewer.");
    server.serve(routes)
}
