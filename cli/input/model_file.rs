//! A model's file as every command loads it.

use std::path::Path;

use clap::ValueEnum;
use sphyl_physics::mjcf::{self, Options, Scene};
use sphyl_physics::{Model, World, urdf};

use crate::input::zoo::ZooEntry;
use crate::terminal::failure::bad_input;
use crate::terminal::output;

/// Whether an argument names an MJCF or a URDF file.
pub fn is_model(path: &Path) -> bool {
    (ends_in(path, &[".xml", ".mjcf"]) || ends_in(path, URDF_ENDINGS)) && !path.is_dir()
}

/// A xacro file may hold plain URDF. If it does not, the reader says so.
const URDF_ENDINGS: &[&str] = &[".urdf", ".xacro"];

/// Notepad adds `.txt` to what it saves.
fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let name = name.strip_suffix(".txt").unwrap_or(&name);
    endings.iter().any(|ending| name.ends_with(ending))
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
    /// A warning about a flag that does nothing to this file.
    idle_flag: Option<String>,
}

impl ModelFile {
    /// With `vacuum`, its gravity, ground and fluid are removed. Prints nothing.
    pub(crate) fn load(path: &Path, options: Options, vacuum: bool) -> anyhow::Result<Self> {
        let name = path.to_string_lossy().to_lowercase();
        if name.ends_with(".json") || (ZooEntry::named(&name).is_some() && !path.exists()) {
            let advice = "`eval` runs a creature, and `export -o X.xml` makes a model of one";
            return Err(bad_input(format!(
                "{}: is not an MJCF or URDF model; {advice}",
                path.display()
            )));
        }
        let mjcf = (!ends_in(path, URDF_ENDINGS)).then(|| mjcf::read_with(path, options));
        // URDF is saved as `.xml` too.
        let mjcf = mjcf.filter(|read| read.is_ok() || !urdf::is_urdf(path));
        let idle_flag = (options.floating && mjcf.is_some()).then(|| {
            let cause = "--floating has no effect on MJCF, which has its own joints and ground";
            format!("{}: {cause}", path.display())
        });
        let mut scene = mjcf.unwrap_or_else(|| urdf::read(path, options)).map_err(bad_input)?;
        if vacuum {
            let mut world = World::vacuum();
            (world.contact_model, world.cone) = (scene.world.contact_model, scene.world.cone);
            scene.world = world;
        }
        let model = Model::new(&scene.body, &scene.world)
            .map_err(|error| bad_input(format!("{}: {error}", path.display())))?;
        Ok(Self { scene, model, idle_flag })
    }

    pub(crate) fn print_warnings(&self) {
        self.idle_flag.iter().for_each(output::warn);
        self.scene.warnings.iter().for_each(output::warn);
    }
}
