//! The setting `founders`: the earlier creatures that a run starts from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::encoding::Genome;
use crate::error::Error;

/// The setting `founders`. With none, generation 0 is random.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Founders {
    /// What the user named; once those are read, the name of the one file that holds them all.
    pub(crate) names: Vec<String>,
    #[serde(skip)]
    pub(crate) read: Option<Arc<FounderGenomes>>,
}

/// Founders that have been read.
#[derive(Debug, PartialEq)]
pub(crate) struct FounderGenomes {
    pub(crate) genomes: Vec<Arc<Genome>>,
    /// Of their file, whose name is its checksum. A later release might spell the genomes otherwise.
    pub(crate) text: String,
}

impl Founders {
    pub(crate) const KEY: &str = "founders";

    /// Their genomes, the most wanted first. Only [`ConfigSources`](crate::ConfigSources) reads
    /// them; in settings from anywhere else there are none.
    pub fn genomes(&self) -> &[Arc<Genome>] {
        self.read.as_ref().map_or(&[], |read| &read.genomes)
    }

    /// The setting alone, as a file has it.
    pub(crate) fn unread(&self) -> Self {
        Self { names: self.names.clone(), read: None }
    }

    /// Fails if a run could not begin with these.
    pub(crate) fn check_are_read(&self) -> Result<(), Error> {
        if self.read.is_some() || self.names.is_empty() {
            return Ok(());
        }
        Err(Error::at(Self::KEY, "have not been read; `ConfigSources::resolve` reads them"))
    }
}
