//! A model's motion as glTF, or its start pose as STL.

use sphyl_render::gltf::{self, Link};
use sphyl_render::{Solid, stl};

use super::Args;
use crate::files;
use crate::terminal::failure::bad_input;

/// The contents of the file that `--out` names.
pub(super) fn contents(args: &Args) -> anyhow::Result<Vec<u8>> {
    let (path, extension) = (args.subject.as_path(), files::extension(&args.out));
    let refuse = |cause: &str| bad_input(format!("{}: {cause}", path.display()));
    if args.against.open()?.is_given() {
        return Err(refuse("--against needs a creature, and this is a model"));
    }
    if extension != "glb" && extension != "stl" {
        return Err(refuse("a model can be exported only as .glb or .stl"));
    }
    let model = args.playback.open(path)?;
    if extension == "stl" {
        let mut start = model.record(0.0)?;
        let framed: Vec<bool> = Solid::framed(&start.solids).collect();
        let mut framed = framed.into_iter();
        start.solids.retain(|_| framed.next() == Some(true));
        return Ok(stl::encode_posed(&start.solids, &start.frames[0].links));
    }
    let links = model.link_names().zip(&model.file.scene.body.links).enumerate();
    let links: Vec<Link> = links
        .map(|(index, (name, link))| Link::new(name, link.parent, format!("link {index}")))
        .collect();
    Ok(gltf::encode(&args.playback.record(&model)?, &links, &model.name, "motion")?)
}
