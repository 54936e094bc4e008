//! The flags that `view` and `export` have for models alone.

use std::path::Path;

use anyhow::ensure;
use sphyl_render::Recording;

use crate::input::args::{number, step_size};
use crate::input::shown_model::{self, MODEL_DURATION, ShownModel};
use crate::recording::{LONGEST_RECORDING, check_length, warn_if_unstable};
use crate::terminal::failure::bad_input;

#[derive(clap::Args)]
#[group(id = "playback")]
pub(super) struct Args {
    /// Simulated seconds [default: 10]
    #[arg(long, value_name = "S", value_parser = number(0.01..=LONGEST_RECORDING))]
    #[arg(help_heading = "Models")]
    duration: Option<f64>,

    /// The physics step, such as 1/240 [default: the model's own]
    #[arg(long, value_name = "S", value_parser = step_size, help_heading = "Models")]
    dt: Option<f64>,

    #[command(flatten)]
    model: shown_model::Args,
}

impl Args {
    pub(super) fn open<'a>(&'a self, path: &'a Path) -> anyhow::Result<ShownModel<'a>> {
        ShownModel::open(path, &self.model, self.dt)
    }

    pub(super) fn record(&self, model: &ShownModel<'_>) -> anyhow::Result<Recording> {
        let duration = self.duration.unwrap_or(MODEL_DURATION);
        check_length(model.file.scene.body.links.len(), duration)?;
        let recording = model.record(duration)?;
        warn_if_unstable(&recording, model.path);
        Ok(recording)
    }

    /// Refuses any of them for what is no model.
    pub(super) fn refuse_for(&self, path: &Path) -> anyhow::Result<()> {
        let own = self.duration.map(|_| "--duration").or(self.dt.map(|_| "--dt"));
        let flag = own.or(self.model.first_given()).unwrap_or_default();
        let path = path.display();
        ensure!(
            flag.is_empty(),
            bad_input(format!("{path}: {flag} needs a model (.xml or .urdf), and this is not one"))
        );
        Ok(())
    }
}
