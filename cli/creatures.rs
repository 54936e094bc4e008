//! What a CREATURE argument stands for.

use std::path::{Path, is_separator};

use sphyl_evolve::Creature;
use sphyl_physics::PHYSICS_VERSION;

use crate::failure::bad_input;
use crate::zoo::{self, Resident};
use crate::{biomorph, output};

/// A creature file, a run folder's champion, or else the zoo's creature or the biomorph of that name.
pub(crate) fn open(argument: &Path) -> anyhow::Result<Creature> {
    let creature = find(argument)?;
    if creature.physics_version != PHYSICS_VERSION {
        output::warn(format!(
            "{}: was scored by physics version {}, and this is {PHYSICS_VERSION}; it may move differently",
            argument.display(),
            creature.physics_version
        ));
    }
    Ok(creature)
}

fn find(argument: &Path) -> anyhow::Result<Creature> {
    let what = match argument.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("xml") => Some("an MJCF model, which `sim`, `render` and `bench` take"),
        Some("gen") => Some("a Framsticks gene pool; `sphyl import` makes creatures of it"),
        Some("toml" | "csv" | "bin") => Some("no creature; give a run's folder, or its best.json"),
        _ => None,
    };
    if let Some(what) = what.filter(|_| argument.is_file()) {
        return Err(bad_input(format!(
            "{}: this command needs a creature, and the file is {what}",
            argument.display()
        )));
    }
    let could_be_a_name = |word: &&str| !word.contains(is_separator) && !argument.exists();
    let Some(word) = argument.to_str().filter(could_be_a_name) else {
        return Ok(Creature::open(argument)?);
    };
    let built_in = Resident::named(word).map(Resident::creature);
    match built_in.or_else(|| biomorph::preset(word)) {
        Some(creature) => creature,
        None => Creature::open(argument)
            .map_err(|error| bad_input(format!("{error}; {}", zoo::suggestion(word)))),
    }
}

/// A run's champion is called after the run's folder, and any other file by its stem.
pub(crate) fn short_name(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let name = match path.parent() {
        Some(run) if path.ends_with("best.json") => run.file_name(),
        _ if path.is_dir() => path.file_name(),
        _ => path.file_stem(),
    };
    name.unwrap_or_default().to_string_lossy().into()
}
