//! `sphyl evolve`: starts a run.

use std::path::{Path, PathBuf};

use sphyl_evolve::{ConfigSources, Override, Run};

use crate::args::LaneArgs;
use crate::running;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// A TOML file with any of the settings in docs/config.md
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,

    /// The settings to start from: default or taylor-massey
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,

    /// What to select for: swim, walk, follow-swim or follow-walk [default: swim]
    #[arg(long, value_name = "NAME")]
    task: Option<String>,

    /// Creatures in each generation [default: 300]
    #[arg(long, value_name = "N")]
    population: Option<String>,

    /// How many generations [default: 100]
    #[arg(long, value_name = "N")]
    generations: Option<String>,

    /// Fixes every random choice [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<String>,

    /// Any one setting, such as trial.duration=20 or physics.dt=1/240; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// The run's folder [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Replace the run that is in DIR
    #[arg(long, requires = "out")]
    force: bool,

    /// Print every setting as a config file, and evolve nothing
    #[arg(long)]
    print_config: bool,

    #[command(flatten)]
    lanes: LaneArgs,
}

impl Args {
    fn sources(&self) -> anyhow::Result<ConfigSources> {
        let flags = [
            ("task", &self.task),
            ("population", &self.population),
            ("generations", &self.generations),
            ("seed", &self.seed),
        ];
        let mut overrides = Vec::new();
        for (key, value) in flags {
            overrides.extend(value.iter().map(|text| Override::new(format!("--{key}"), key, text)));
        }
        for assignment in &self.set {
            overrides.push(Override::parse("--set", assignment)?);
        }
        Ok(ConfigSources { preset: self.preset.clone(), file: self.config.clone(), overrides })
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let config = args.sources()?.resolve()?;
    if args.print_config {
        return crate::output::line(config.to_toml().trim_end());
    }
    let control = running::stop_on_signals(args.lanes.control())?;
    let run = match &args.out {
        Some(folder) => Run::create(folder, config, args.force)?,
        None => Run::create_under(Path::new("runs"), config)?,
    };
    running::carry_out(run, &control)
}
