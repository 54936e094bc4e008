//! What a CREATURE argument stands for.

use std::path::{Path, is_separator};

use sphyl_evolve::{AnyEncoding, Creature, RunFolder};
use sphyl_genome::Encoding;

use crate::input::model_file::is_model;
use crate::input::presets;
use crate::input::zoo::{self, ZooEntry};
use crate::terminal::failure::bad_input;
use crate::terminal::output;

/// A creature file, a run folder's champion (`RUN@N` is that of generation N), or else the zoo's
/// creature, the biomorph or the swarm of that name.
pub fn open(argument: &Path) -> anyhow::Result<Creature> {
    let creature = find(argument)?;
    if let Some(warning) = creature.physics_warning() {
        output::warn(format!("{}: {warning}", argument.display()));
    }
    Ok(creature)
}

/// Whether an argument names something on disk: a file, a folder, or a generation of a run.
pub(crate) fn exists(argument: &Path) -> bool {
    argument.exists() || split_generation(argument).is_some()
}

/// The folder and the generation of `RUN@GENERATION`, unless a file has that very name.
pub(super) fn split_generation(argument: &Path) -> Option<(&Path, &str)> {
    let (run, generation) = argument.to_str()?.rsplit_once('@')?;
    (Path::new(run).is_dir() && !argument.exists()).then_some((Path::new(run), generation))
}

/// Whoever led a run at the end of a generation.
fn past_champion(argument: &Path, run: &Path, generation: &str) -> anyhow::Result<Creature> {
    let refuse = |cause: String| bad_input(format!("{}: {cause}", argument.display()));
    let run = RunFolder::open(run)?;
    if run.is_pond() {
        return Err(refuse(
            "a pond has no generations; `sphyl view` saves any of its swimmers".into(),
        ));
    }
    let (latest, ancestry) = (run.champion()?, run.ancestry()?);
    let last = (run.stats()?.rows.len() as u32).saturating_sub(1);
    let generation = generation.parse().ok().filter(|&generation| generation <= last);
    let generation = generation.ok_or_else(|| {
        refuse(format!("after the @ comes one of the run's generations, from 0 to {last}"))
    })?;
    if generation >= latest.champion_since() {
        return Ok(latest);
    }
    // A log that ends too soon would give an earlier champion in its place.
    let reaches = ancestry.champions().last().is_some_and(|it| it.champion_since() >= generation);
    let champion = ancestry.champion_at(generation).filter(|_| reaches);
    let champion = champion.ok_or_else(|| refuse("ancestry.bin ends before that".into()))?;
    let valid = AnyEncoding::new(&latest.settings)?.validate(&champion.genome);
    valid.map_err(|error| refuse(format!("ancestry.bin is damaged: {error}")))?;
    Ok(Creature::of(champion, &latest.settings))
}

/// As [`open`], for a caller that shows [`Creature::physics_warning`] itself.
pub(crate) fn find(argument: &Path) -> anyhow::Result<Creature> {
    if let Some((run, generation)) = split_generation(argument) {
        return past_champion(argument, run, generation);
    }
    let what = match argument.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        _ if is_model(argument) => Some(
            "an MJCF or URDF model, which `train` makes a creature of, and `sim`, `render`, `view` and `bench` take",
        ),
        Some("gen") => Some("a Framsticks gene pool; `sphyl import` makes creatures of it"),
        Some("jsonl") => Some("JSON Lines, which `eval -` and `mutate -` read on standard input"),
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
    if let Some(entry) = ZooEntry::named(word) {
        return entry.creature();
    }
    if let Some(mut creature) = presets::biomorph(word).or_else(|| presets::swarm(word)) {
        creature.score()?;
        return Ok(creature);
    }
    Creature::open(argument)
        .map_err(|error| bad_input(format!("{error}; {}", zoo::suggestion(word))))
}
