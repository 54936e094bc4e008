//! `sphyl export`: a creature or a model in another program's format, which the file's extension chooses.

mod gene_pool;
mod glb;
mod mjcf;
mod model;
mod policy;
mod stl;

use std::path::{Path, PathBuf};

use sphyl_evolve::Creature;
use sphyl_genome::Phenotype;

use super::playback;
use crate::files;
use crate::input::against;
use crate::input::model_file::is_model;
use crate::terminal::failure::bad_input;
use crate::terminal::output;

/// Makes a format's files: the one that was asked for, then any that go beside it.
type Exporter = fn(&Subject<'_>, &Path) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>>;

const FORMATS: &[(&str, Exporter)] = &[
    ("xml", mjcf::files),
    ("glb", glb::files),
    ("stl", stl::files),
    ("gen", gene_pool::files),
    ("json", policy::files),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A creature file, a run folder for its champion, or a model (.xml, .urdf)
    #[arg(value_name = "CREATURE|MODEL")]
    subject: PathBuf,

    /// OUT.xml: MJCF for MuJoCo, with the motor commands in OUT.controls.csv. OUT.glb: its trial as
    /// animated glTF, for Blender and the like. OUT.stl: its rest pose as closed solids, in
    /// millimetres. OUT.gen: a stick creature, for Framsticks. OUT.json: a trained policy. A model can be a .glb or an .stl
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,

    #[command(flatten)]
    against: against::Args,

    #[command(flatten)]
    playback: playback::Args,
}

/// The creature to export.
struct Subject<'a> {
    path: &'a Path,
    creature: Creature,
    phenotype: Phenotype,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let written = match is_model(&args.subject) {
        true => vec![(args.out.clone(), model::contents(&args)?)],
        false => creature_files(&args)?,
    };
    for (path, contents) in written {
        files::write(&path, &contents)?;
        output::note(format!("wrote {}", path.display()));
    }
    Ok(())
}

fn creature_files(args: &Args) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let extension = files::extension(&args.out);
    let format = FORMATS.iter().find(|(known, _)| extension == *known);
    let (_, exporter) = format.ok_or_else(|| {
        let known: Vec<_> = FORMATS.iter().map(|(known, _)| format!(".{known}")).collect();
        bad_input(format!("{}: the name must end in {}", args.out.display(), known.join(" or ")))
    })?;
    let path = args.subject.as_path();
    args.playback.refuse_for(path)?;
    let creature = args.against.open()?.meet(path)?;
    let inviable = |reason| bad_input(format!("{}: it grows no body: {reason}", path.display()));
    let phenotype = creature.grow().map_err(inviable)?;
    exporter(&Subject { path, creature, phenotype }, &args.out)
}
