//! What a SWARM argument stands for.

use std::path::Path;

use sphyl_evolve::{Config, Creature, Genome, with_choices};
use sphyl_genome::Encoding;
use sphyl_genome::swarm::{self, SwarmEncoding};
use sphyl_physics::read_text_file;

use crate::files;
use crate::input::creatures;
use crate::input::presets;
use crate::terminal::failure::bad_input;

const MAX_FILE_SIZE: u64 = 1 << 20;

/// A file or a run, else a preset, else parameters.
pub(crate) fn open(text: &str) -> anyhow::Result<Creature> {
    let (path, encoding) = (Path::new(text), SwarmEncoding::default());
    let creature = |genome| Creature::new(Genome::Swarm(genome), Config::swarm());
    let preset = presets::swarm(text);
    let is_run = creatures::exists(path) && !path.is_file();
    if files::extension(path) == "json" || is_run && preset.is_none() {
        return creatures::open(path);
    }
    if path.is_file() {
        let contents = read_text_file(path, MAX_FILE_SIZE).map_err(sphyl_evolve::Error::from)?;
        let genome = encoding.read_text(&contents);
        return genome.map(creature).map_err(|error| bad_input(format!("{text}: {error}")));
    }
    if let Some(preset) = preset {
        return Ok(preset);
    }
    if text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).count() < 3 {
        let names: Vec<&str> = swarm::presets().map(|(name, _)| name).collect();
        let cause = format!("{text}: is not a file, nine parameters or a preset");
        return Err(bad_input(with_choices(&cause, text, "presets", &names)));
    }
    encoding
        .read_text(text)
        .map(creature)
        .map_err(|error| bad_input(format!("the parameters: {error}")))
}
