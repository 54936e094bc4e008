//! A model's file as every command loads it.

use std::path::Path;

use clap::ValueEnum;
use sphyl_physics::mjcf::{self, Options, Scene};
use sphyl_physics::{Model, World};

use crate::input::zoo::ZooEntry;
use crate::terminal::failure::bad_input;
use crate::terminal::output;

/// Whether an argument names an MJCF file. Notepad adds `.txt` to what it saves.
pub(crate) fn is_model(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let name = name.strip_suffix(".txt").unwrap_or(&name);
    (name.ends_with(".xml") || name.ends_with(".mjcf")) && !path.is_dir()
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Compliance {
    /// As stiff as evolution has them
    Stiff,
    /// As soft as the file's solref and solimp ask, or MuJoCo's defaults
    Model,
}

/// The flags that say how a model is read.
#[derive(clap::Args)]
pub(crate) struct ModelArgs {
    /// How soft contacts and joint stops are
    #[arg(long, value_enum, ignore_case = true, default_value_t = Compliance::Stiff)]
    #[arg(help_heading = "Models")]
    compliance: Compliance,

    /// Give a URDF's base a free joint, and set it down on a ground plane
    #[arg(long, help_heading = "Models")]
    floating: bool,
}

impl ModelArgs {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.compliant = self.compliance == Compliance::Model;
        options.floating = self.floating;
        options
    }
}

/// A file that has been read and compiled.
pub(crate) struct ModelFile {
    pub(crate) scene: Scene,
    pub(crate) model: Model,
}

impl ModelFile {
    /// With `vacuum`, its gravity, ground and fluid are removed. Prints nothing.
    pub(crate) fn load(path: &Path, options: Options, vacuum: bool) -> anyhow::Result<Self> {
        let name = path.to_string_lossy().to_lowercase();
        if name.ends_with(".json") || (ZooEntry::named(&name).is_some() && !path.exists()) {
            let advice = "`eval` runs a creature, and `export -o X.xml` makes a model of one";
            return Err(bad_input(format!("{}: is not an MJCF model; {advice}", path.display())));
        }
        let mut scene = mjcf::read_with(path, options).map_err(bad_input)?;
        if vacuum {
            let mut world = World::vacuum();
            (world.contact_model, world.cone) = (scene.world.contact_model, scene.world.cone);
            scene.world = world;
        }
        let model = Model::new(&scene.body, &scene.world)
            .map_err(|error| bad_input(format!("{}: {error}", path.display())))?;
        Ok(Self { scene, model })
    }

    pub(crate) fn print_warnings(&self) {
        self.scene.warnings.iter().for_each(output::warn);
    }
}
