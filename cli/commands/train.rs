//! `sphyl train`: starts a run that keeps one body, and improves its controller.

use std::path::{Path, PathBuf};

use sphyl_evolve::{Config, Override, Run, Trainee};
use sphyl_genome::policy::EnvironmentName;
use sphyl_physics::Drive;
use sphyl_physics::mjcf::Options;

use crate::input::args::LaneArgs;
use crate::input::model_file::{ModelFile, is_model};
use crate::input::{creatures, environment};
use crate::terminal::failure::bad_input;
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

    /// The run's folder [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Replace the run that is in DIR
    #[arg(long, requires = "out")]
    force: bool,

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
        let (path, file) = (self.body.as_path(), self.config.as_deref());
        if !is_model(path) {
            let creature = creatures::open(path)?;
            let own = creature.grow().ok().and_then(|it| it.policy?.design().environment());
            let cause = "--env takes a model; `export -o X.xml` makes one of a creature";
            let fits = self.env.is_none() || self.env == own;
            anyhow::ensure!(fits, bad_input(format!("{}: {cause}", path.display())));
            return Ok(Trainee::Creature(&creature).config(path, file, &overrides)?);
        }
        let mut options = Options::default();
        (options.compliant, options.floating) = (true, true);
        let ModelFile { scene, .. } = ModelFile::load(path, options, false)?;
        scene.warnings.iter().for_each(output::warn);
        let trainee = Trainee::Model(&scene, path, self.env.unwrap_or(EnvironmentName::None));
        let (config, own) = (trainee.config(path, file, &overrides)?, scene.controls.len());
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

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let config = args.settings()?;
    if args.print_config {
        return output::line(config.to_toml().trim_end());
    }
    let execution = stop_on_signals(args.lanes.execution())?;
    let run = match &args.out {
        Some(folder) => Run::create(folder, config, args.force)?,
        None => Run::create_under(Path::new("runs"), config)?,
    };
    run_to_end(run, &execution)
}
