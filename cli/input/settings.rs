//! The flags that choose a run's settings, for every command that takes them.

use std::path::PathBuf;

use sphyl_evolve::{ConfigSources, Override};

use crate::input::creatures;

#[derive(clap::Args)]
pub(crate) struct SettingArgs {
    /// A TOML file with any of the settings in docs/config.md
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,

    /// The settings to start from: default, menagerie, taylor-massey, sims, cells, framsticks, golem, biomorph, swarm or pond
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,

    /// What to select for: swim, walk, jump, follow-swim, follow-walk, walk-upright, compete or vortex; or pond, for nothing [default: swim]
    #[arg(long, value_name = "NAME")]
    task: Option<String>,

    /// Creatures in each generation [default: 300]
    #[arg(long, value_name = "N")]
    population: Option<String>,

    /// How many generations [default: 100]
    #[arg(long, value_name = "N")]
    generations: Option<String>,

    /// Start from these creatures, or from these runs' last populations
    #[arg(long, value_name = "CREATURE|RUN", num_args = 1..)]
    from: Vec<String>,

    /// Any one setting, such as trial.duration=20 or physics.dt=1/240; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl SettingArgs {
    pub(crate) fn sources(&self) -> anyhow::Result<ConfigSources> {
        let flags = [
            ("task", &self.task),
            ("population", &self.population),
            ("generations", &self.generations),
        ];
        let mut overrides = Vec::new();
        for (key, value) in flags {
            overrides.extend(value.iter().map(|text| Override::new(format!("--{key}"), key, text)));
        }
        overrides.extend(self::overrides(&self.from, &self.set)?);
        let mut sources = sources(self.config.clone(), overrides);
        sources.preset = self.preset.clone();
        Ok(sources)
    }
}

/// What `--from` and `--set` say.
pub(crate) fn overrides(from: &[String], set: &[String]) -> anyhow::Result<Vec<Override>> {
    let founders = (!from.is_empty()).then(|| Ok(Override::founders("--from", from)));
    let settings = set.iter().map(|assignment| Override::parse("--set", assignment));
    Ok(founders.into_iter().chain(settings).collect::<Result<_, _>>()?)
}

/// A config file and single settings, whose founders may be anything that stands for a creature.
pub fn sources(file: Option<PathBuf>, overrides: Vec<Override>) -> ConfigSources {
    let mut sources = ConfigSources::default();
    (sources.file, sources.overrides) = (file, overrides);
    sources.open_creature =
        Some(|path| creatures::open(path).map_err(|error| format!("{error:#}")));
    sources
}
