//! `--out` and `--force`: where a new run goes.

use std::path::{Path, PathBuf};

use sphyl_evolve::{Config, Error, Run};

/// The folder of a new run.
#[derive(clap::Args)]
pub struct Destination {
    /// The run's folder [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// Replace the run that is in DIR
    #[arg(long, requires = "out")]
    pub force: bool,
}

impl Destination {
    /// Starts a run there.
    pub fn create(&self, config: Config) -> Result<Run, Error> {
        match &self.out {
            Some(folder) => Run::create(folder, config, self.force),
            None => Run::create_under(Path::new("runs"), config),
        }
    }
}
