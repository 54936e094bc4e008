//! An MJCF file as every command loads it.

use std::path::Path;

use sphyl_physics::mjcf::{self, Scene};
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

/// A file that has been read and compiled.
pub(crate) struct ModelFile {
    pub(crate) scene: Scene,
    pub(crate) model: Model,
}

impl ModelFile {
    /// With `vacuum`, its gravity, ground and fluid are removed. Prints nothing.
    pub(crate) fn load(path: &Path, vacuum: bool) -> anyhow::Result<Self> {
        let name = path.to_string_lossy().to_lowercase();
        if name.ends_with(".json") || (ZooEntry::named(&name).is_some() && !path.exists()) {
            let advice = "`eval` runs a creature, and `export -o X.xml` makes a model of one";
            return Err(bad_input(format!("{}: is not an MJCF model; {advice}", path.display())));
        }
        let mut scene = mjcf::read(path).map_err(bad_input)?;
        if vacuum {
            scene.world = World::vacuum();
        }
        let model = Model::new(&scene.body, &scene.world)
            .map_err(|error| bad_input(format!("{}: {error}", path.display())))?;
        Ok(Self { scene, model })
    }

    pub(crate) fn print_warnings(&self) {
        self.scene.warnings.iter().for_each(output::warn);
    }
}
