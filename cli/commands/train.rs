//! `sphyl train`: starts a run that keeps one body, and improves its controller.

use std::path::PathBuf;

use sphyl_evolve::{Config, Override};
use sphyl_genome::policy::EnvironmentName;

use crate::input::args::LaneArgs;
use crate::input::destination::Destination;
use crate::input::environment;
use crate::input::training::Training;
use crate::terminal::output;
use crate::terminal::run::run_to_end;
use crate::terminal::signals::stop_on_signals;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// An MJCF or URDF model, a creature file, a run folder for its champion, or a name from the zoo
    #[arg(value_name = "MODEL|CREATURE")]
    body: PathBuf,

    /// One of Gymnasium's v5 tasks: swimmer, hopper, half-cheetah, walker2d, ant or humanoid
    #[arg(long, value_name = "NAME", value_parser = environment::parse, conflicts_with = "task")]
    env: Option<EnvironmentName>,

    /// One of Sphyl's tasks, such as walk, swim or jump [default: a creature's own, or walk-upright]
    #[arg(long, value_name = "NAME")]
    task: Option<String>,

    /// How many generations, each of several updates [default: it suits the task]
    #[arg(long, value_name = "N")]
    generations: Option<String>,

    /// Controllers that are tried for each update [default: it suits the task]
    #[arg(long, value_name = "N")]
    population: Option<String>,

    /// Fixes every random choice [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<String>,

    /// A TOML file with any of the settings in docs/config.md
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,

    /// Any one setting, such as genome.controller=network or trial.push=0.5; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    #[command(flatten)]
    destination: Destination,

    /// Print every setting, with the body, as a config file for `evolve` or `sweep`; train nothing
    #[arg(long)]
    print_config: bool,

    /// A URDF's base is freed with or without this
    #[arg(long, hide = true)]
    floating: bool,

    #[command(flatten)]
    lanes: LaneArgs,
}

impl Args {
    fn settings(&self) -> anyhow::Result<Config> {
        let flags = [
            ("task", &self.task),
            ("generations", &self.generations),
            ("population", &self.population),
            ("seed", &self.seed),
        ];
        let flag = |(key, value): (&str, &Option<String>)| {
            Some(Override::new(format!("--{key}"), key, value.as_ref()?))
        };
        let mut overrides: Vec<Override> = flags.into_iter().filter_map(flag).collect();
        for assignment in &self.set {
            overrides.push(Override::parse("--set", assignment)?);
        }
        let (env, file) = (self.env, self.config.as_deref());
        Training { env, file, overrides: &overrides }.of_file(&self.body)
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let config = args.settings()?;
    if args.print_config {
        return output::line(config.to_toml().trim_end());
    }
    let execution = stop_on_signals(args.lanes.execution())?;
    let run = args.destination.create(config, &execution)?;
    run_to_end(run, &execution)
}
