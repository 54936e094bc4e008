//! What the Python package takes from the command, so that the two never disagree.

use std::path::Path;

use sphyl_evolve::{Creature, Execution, Override};
use sphyl_physics::mjcf::{Options, Scene};

pub use crate::commands::render::draw_gallery;
pub use crate::files::write as write_file;
pub use crate::input::args::step_size;
pub use crate::input::creatures::open as open_creature;
pub use crate::input::destination::{Destination, resume};
pub use crate::input::engine::seek_mujoco;
pub use crate::input::environment::parse as environment_name;
use crate::input::model_file::ModelFile;
pub use crate::input::model_file::is_model;
pub use crate::input::motion::find_keyframe;
pub use crate::input::settings::sources as config_sources;
pub use crate::input::threads::count as thread_count;
pub use crate::input::training::Training;
use crate::input::zoo::ZOO;
pub use crate::recording::link_colours;
use crate::scoring::{Subject, score};
pub use crate::terminal::failure::{bad_input, is_bad_input};
pub use crate::terminal::output::quietly;
pub use crate::web::notebook::page as notebook_page;

/// The name of each built-in creature, and what it does.
pub fn zoo() -> Vec<(&'static str, &'static str)> {
    ZOO.iter().map(|entry| (entry.name, entry.about)).collect()
}

/// An MJCF or a URDF file.
pub fn open_model(path: &Path, options: Options) -> anyhow::Result<Scene> {
    let file = ModelFile::load(path, options, false)?;
    file.print_warnings();
    Ok(file.scene)
}

/// What `eval --json` prints for each, as one JSON list.
pub fn evaluate(
    creatures: Vec<Creature>,
    overrides: &[Override],
    execution: &Execution,
) -> anyhow::Result<String> {
    let subject = |creature: Creature| {
        let name = creature.name.clone().unwrap_or_else(|| "a creature".into());
        Subject::new(Path::new(&name), creature, overrides)
    };
    let subjects = creatures.into_iter().map(subject).collect::<anyhow::Result<Vec<_>>>()?;
    for subject in subjects.iter().filter(|_| execution.has_function()) {
        subject.creature.settings.check_function(execution)?;
    }
    Ok(serde_json::to_string(&score(&subjects, execution))?)
}
