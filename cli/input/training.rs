//! What a MODEL|CREATURE argument stands for in training.

use std::path::Path;

use sphyl_evolve::{Config, Creature, Override, Trainee};
use sphyl_genome::policy::EnvironmentName;
use sphyl_physics::Drive;
use sphyl_physics::mjcf::Options;

use crate::input::creatures;
use crate::input::model_file::{ModelFile, is_model};
use crate::terminal::failure::bad_input;
use crate::terminal::output;

/// All that is asked of a training run, but for its body.
pub struct Training<'a> {
    /// One of Gymnasium's tasks.
    pub env: Option<EnvironmentName>,
    /// A config file.
    pub file: Option<&'a Path>,
    /// Laid over that.
    pub overrides: &'a [Override],
}

impl Training<'_> {
    /// The run's settings. Messages will speak of the creature as `name`.
    pub fn of_creature(&self, creature: &Creature, name: &Path) -> anyhow::Result<Config> {
        let own = creature.grow().ok().and_then(|it| it.policy?.design().environment());
        let cause = "--env takes a model; `export -o X.xml` makes one of a creature";
        let fits = self.env.is_none() || self.env == own;
        anyhow::ensure!(fits, bad_input(format!("{}: {cause}", name.display())));
        Ok(Trainee::Creature(creature).config(name, self.file, self.overrides)?)
    }

    /// The same for a model, or for anything that stands for a creature.
    pub fn of_file(&self, path: &Path) -> anyhow::Result<Config> {
        if !is_model(path) {
            return self.of_creature(&creatures::open(path)?, path);
        }
        let mut options = Options::default();
        (options.compliant, options.floating) = (true, true);
        let ModelFile { scene, .. } = ModelFile::load(path, options, false)?;
        scene.warnings.iter().for_each(output::warn);
        let trainee = Trainee::Model(&scene, path, self.env.unwrap_or(EnvironmentName::None));
        let (config, own) =
            (trainee.config(path, self.file, self.overrides)?, scene.controls.len());
        if self.env.is_none() && scene.body.actuators.iter().any(|it| it.drive == Drive::Torque) {
            output::warn(format!(
                "{}: its torque motors get position servos; `export RUN -o X.xml` writes that body",
                path.display()
            ));
        }
        if let Some(name) = self.env.filter(|name| name.actuators() != own) {
            output::warn(format!(
                "{}: it has {own} actuators and Gymnasium's {name} has {}, so its policy will not suit that model",
                path.display(),
                name.actuators()
            ));
        }
        Ok(config)
    }
}
