//! `sphyl view`: the 3D player, served on loopback for a creature, a run, a pond or a model.

use std::path::{Path, PathBuf};

use axum::Router;
use sphyl_evolve::RunFolder;

use super::playback;
use crate::input::model_file::is_model;
use crate::terminal::failure::bad_input;
use crate::terminal::output;
use crate::web::{RunData, Server, model_viewer, pond_viewer, viewer};

const USUAL_PORT: u16 = 7495;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A creature file, a name from the zoo, the folder of a run or a pond, which may still be
    /// going, or a model (.xml, .urdf)
    #[arg(value_name = "CREATURE|RUN|MODEL")]
    subject: PathBuf,

    /// The port on 127.0.0.1; 0 picks a free one [default: 7495, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    #[command(flatten)]
    playback: playback::Args,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let path = args.subject.as_path();
    let routes = if is_model(path) {
        let model = args.playback.open(path)?;
        model_viewer::routes(&model, &args.playback.record(&model)?)?
    } else {
        args.playback.refuse_for(path)?;
        creature_routes(path)?
    };
    let server = Server::on(args.port, USUAL_PORT)?;
    output::line(server.url())?;
    output::note("Open that address in a browser. Ctrl-C stops the viewer.");
    server.serve(routes)
}

fn creature_routes(path: &Path) -> anyhow::Result<Router> {
    let mut data = RunData::open(path)?;
    let folder = path.is_dir().then(|| RunFolder::open(path)).transpose()?;
    if folder.is_none() && data.grow_champion().is_none() {
        return Err(bad_input(format!("{}: {}", path.display(), data.notices.join("; "))));
    }
    for notice in &data.notices {
        output::warn(format!("{}: {notice}", path.display()));
    }
    match folder {
        Some(folder) if folder.is_pond() => pond_viewer::routes(folder, &data.title),
        folder => viewer::routes(folder, data),
    }
}
