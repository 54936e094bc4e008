//! Where a run goes. One that could not be carried out leaves its folder alone.

use std::path::{Path, PathBuf};

use sphyl_evolve::{AnyRun, Config, Error, Execution, RunFolder, RunLength};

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
    pub fn create(&self, config: Config, execution: &Execution) -> Result<AnyRun, Error> {
        config.check_function(execution)?;
        match &self.out {
            Some(folder) => AnyRun::create(folder, config, self.force),
            None => AnyRun::create_under(Path::new("runs"), config),
        }
    }
}

/// As [`AnyRun::resume`].
pub fn resume(
    folder: &Path,
    total: Option<RunLength>,
    execution: &Execution,
) -> Result<AnyRun, Error> {
    if let Ok(config) = RunFolder::open(folder).and_then(|run| run.config()) {
        config.check_function(execution)?;
    }
    AnyRun::resume(folder, total)
}
