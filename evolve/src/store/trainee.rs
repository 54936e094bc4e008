//! From a body that a user brings to the settings of the run that trains it.

use std::path::Path;

use sphyl_genome::policy::{ControllerKind, Environment, EnvironmentName};
use sphyl_physics::mjcf::{self, Scene};

use super::config::read_overrides;
use super::founders::FoundersFile;
use crate::encoding::policy::PolicySettings;
use crate::encoding::{AnyEncoding, GenomeSettings, robot};
use crate::error::Error;
use crate::experiment::Override;
use crate::formula::Formula;
use crate::population::Creature;
use crate::settings::{Config, Founders, MAX_CMA_PARAMETERS, Task};

/// With no more parameters than this, and no Gymnasium task, the optimiser is CMA-ES.
const FEW_PARAMETERS: usize = 64;
/// How many rough terrains it is trained on, unless `world.terrain_seed` is given.
const TERRAINS: usize = 16;

/// What `sphyl train` is given.
pub enum Trainee<'a> {
    /// A model that was read with its own compliance, its file, and the Gymnasium task, if any.
    Model(&'a Scene, &'a Path, EnvironmentName),
    /// Any creature. One that is trained already goes on from its weights.
    Creature(&'a Creature),
}

impl Trainee<'_> {
    /// The checked settings of its run, with a file's and then the `flags` laid over the defaults.
    /// Messages will speak of the body as `name`.
    pub fn config(
        &self,
        name: &Path,
        file: Option<&Path>,
        flags: &[Override],
    ) -> Result<Config, Error> {
        let overrides =
            [file.map(read_overrides).transpose()?.unwrap_or_default(), flags.into()].concat();
        let mut base = self.defaults().map_err(|cause| Error::in_file(name, cause))?;
        base.genome.build().map_err(|error| {
            let subject = if error.place == "body" { "it" } else { "--env" };
            Error::in_file(name, format!("{subject} {}", error.problem))
        })?;
        if overrides
            .iter()
            .any(|it| it.key == "task" && it.value.as_str() != Some(base.task.name()))
        {
            base.fitness.formula = self.formula_for(&base.with(&overrides)?);
        }
        let mut config = base.with(&overrides)?;
        let is_chosen = overrides.iter().any(|it| it.key == "world.terrain_seed");
        if config.world.roughness > 0.0 && config.world.terrains() == 1 && !is_chosen {
            // On one terrain it would learn where the bumps are.
            let seeds = base.world.terrain_seed..;
            base.world.further_terrain_seeds = seeds.skip(1).take(TERRAINS - 1).collect();
            base.trial.starts = 1;
            config = base.with(&overrides)?;
        }
        let AnyEncoding::Policy(policy) = AnyEncoding::new(&config)? else {
            return Err(Error::in_file(name, "`train` keeps `genome.encoding` at `policy`"));
        };
        let size = policy.design().sizes().0;
        let cma_noise = match config.genome.gymnasium().map(|(_, environment)| environment.name) {
            None => (size <= FEW_PARAMETERS).then_some(0.1),
            // Its returns are too noisy for ARS to get far.
            Some(EnvironmentName::Ant) => (size <= MAX_CMA_PARAMETERS).then_some(0.03),
            Some(_) => None,
        };
        if let Some(noise) = cma_noise {
            base.search.optimiser.noise = noise;
            // The controller may be small only by an override, so the base cannot take the method.
            let method = Override::new("train", "search.method", "cma-es");
            config = base.with(&[&[method], &overrides[..]].concat())?;
        }
        if let Self::Creature(creature) = self
            && let GenomeSettings::Policy(_) = creature.settings.genome
        {
            let founder = FoundersFile::of_one(Creature::clone(creature));
            let cause =
                "its weights are for its own controller; train the body afresh to change that";
            founder.check(&config).map_err(|_| Error::in_file(name, cause))?;
            config.founders = Founders::merge(&[founder], &config.genome);
        }
        Ok(config)
    }

    /// A robot has a front, and is to go that way, and to stay upright.
    fn formula_for(&self, config: &Config) -> Formula {
        match (self, config.task) {
            (Self::Model(..), Task::Walk | Task::WalkUpright) => Formula::new(
                "score * max(0.01, heading_distance / distance) * max(0.01, uprightness)^4",
            ),
            _ => Formula::default(),
        }
    }

    fn defaults(&self) -> Result<Config, String> {
        let written = |scene: &Scene| mjcf::write(scene).map_err(|error| error.to_string());
        let mut policy = PolicySettings::default();
        let mut config = match *self {
            Self::Creature(creature)
                if matches!(creature.settings.genome, GenomeSettings::Policy(_)) =>
            {
                return Ok(Config { founders: Founders::default(), ..creature.settings.clone() });
            }
            Self::Creature(Creature { settings, genome, .. }) => {
                let lights = settings.task.definition().lights();
                policy = PolicySettings::of_creature(&settings.genome, genome, lights);
                Config::training(settings)
            }
            Self::Model(scene, ..) if scene.body.actuators.is_empty() => {
                return Err("it has no actuator, so there is nothing to train".into());
            }
            Self::Model(scene, _, EnvironmentName::None) => {
                (policy.body, policy.controller) =
                    (written(&robot::standing_alone(scene)?)?, ControllerKind::Oscillators);
                Config::training_a_robot()
            }
            Self::Model(scene, _, name) => {
                let mut scene = scene.clone();
                scene.keyframes.clear();
                (policy.body, policy.env) = (written(&scene)?, name);
                let period =
                    Environment::new(name, &scene.body, scene.timestep).map_or(1.0, |it| it.period);
                Config::training_in(name, scene.timestep, period * f64::from(Environment::LENGTH))
            }
        };
        if let Self::Model(_, file, _) = self {
            policy.looks = file.canonicalize().unwrap_or_default().to_string_lossy().into();
            config.fitness.formula = self.formula_for(&config);
        }
        Ok(Config { genome: GenomeSettings::Policy(policy), ..config })
    }
}
