//! A model that is to be drawn, as `render`, `view` and `export` open it and set it moving.

use std::path::Path;

use sphyl_physics::{OpenLoop, State};
use sphyl_render::Recording;

use crate::input::model_file::{ModelArgs, ModelFile};
use crate::input::motion::{Drive, motion};
use crate::input::names::model_name;
use crate::terminal::failure::bad_input;

/// How long a model runs unless told otherwise, as in `sim`.
pub(crate) const MODEL_DURATION: f64 = 10.0;

#[derive(clap::Args)]
#[group(id = "shown_model")]
pub(crate) struct Args {
    /// What sets a model's controls
    #[arg(long, value_enum, ignore_case = true, default_value_t = Drive::None, help_heading = "Models")]
    pub(crate) drive: Drive,

    /// Start from this keyframe instead of the rest pose
    #[arg(long, value_name = "NAME", help_heading = "Models")]
    keyframe: Option<String>,

    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    /// The first of these flags that asks for anything.
    pub(crate) fn first_given(&self) -> Option<&'static str> {
        let options = self.model.options();
        let flags = [
            ("--drive", !matches!(self.drive, Drive::None)),
            ("--keyframe", self.keyframe.is_some()),
            ("--compliance", options.compliant),
            ("--floating", options.floating),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }
}

/// Read with its visuals, and checked, but not yet run.
pub(crate) struct ShownModel<'a> {
    pub(crate) path: &'a Path,
    pub(crate) name: String,
    pub(crate) file: ModelFile,
    args: &'a Args,
    dt: Option<f64>,
}

impl<'a> ShownModel<'a> {
    /// Prints the file's warnings.
    pub(crate) fn open(path: &'a Path, args: &'a Args, dt: Option<f64>) -> anyhow::Result<Self> {
        let mut options = args.model.options();
        options.visuals = true;
        let file = ModelFile::load(path, options, false)?;
        file.print_warnings();
        if file.scene.body.links.iter().all(|it| it.shapes.is_empty() && it.visuals.is_empty()) {
            return Err(bad_input(format!("{}: it has no solids to draw", path.display())));
        }
        let model = Self { path, name: model_name(path, &file.scene.name), file, args, dt };
        model.motion(MODEL_DURATION)?;
        Ok(model)
    }

    /// One for each link: its own, or else its number.
    pub(crate) fn link_names(&self) -> impl Iterator<Item = String> {
        self.file.scene.body.links.iter().enumerate().map(|(index, link)| match &*link.name {
            "" => format!("link {index}"),
            name => name.into(),
        })
    }

    pub(crate) fn record(&self, duration: f64) -> anyhow::Result<Recording> {
        let (start, schedule) = self.motion(duration)?;
        Ok(Recording::of_model(&self.file.scene, &self.file.model, &start, schedule))
    }

    fn motion(&self, duration: f64) -> anyhow::Result<(State, OpenLoop)> {
        let Args { drive, keyframe, .. } = self.args;
        motion(self.path, &self.file, self.dt, keyframe.as_deref(), *drive, duration)
    }
}
