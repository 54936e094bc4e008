//! `--against`: stages a bout between any two creatures.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sphyl_evolve::Creature;
use sphyl_genome::Phenotype;

use crate::input::creatures;
use crate::terminal::failure::bad_input;

#[derive(clap::Args)]
#[group(id = "rival")]
pub(crate) struct Args {
    /// Contest the cube with this creature, such as RUN@0, the champion of a run's generation 0
    #[arg(long, value_name = "CREATURE")]
    against: Option<PathBuf>,
}

/// The creature that `--against` names, if it was given.
pub(crate) struct Rival(Option<Arc<Phenotype>>);

impl Args {
    pub(crate) fn open(&self) -> anyhow::Result<Rival> {
        let Some(path) = &self.against else { return Ok(Rival(None)) };
        let refuse = |cause: String| bad_input(format!("--against {}: {cause}", path.display()));
        let creature = creatures::open(path)?.in_an_arena();
        let grown = creature.map_err(|error| refuse(error.to_string()))?.grow();
        let phenotype = grown.map_err(|reason| refuse(format!("it grows no body: {reason}")))?;
        Ok(Rival(Some(Arc::new(phenotype))))
    }
}

impl Rival {
    pub(crate) fn is_given(&self) -> bool {
        self.0.is_some()
    }

    /// As [`creatures::open`], with this rival in place of the creature's own.
    pub(crate) fn meet(&self, path: &Path) -> anyhow::Result<Creature> {
        let creature = creatures::open(path)?;
        let Some(rival) = &self.0 else { return Ok(creature) };
        let in_place = |error| bad_input(format!("{}: {error}", path.display()));
        Ok(creature.in_an_arena().map_err(in_place)?.facing(rival.clone()))
    }
}
