//! `sphyl dynamics`: accelerations at given states, to compare with another engine's.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sphyl_evolve::Transition;
use sphyl_genome::policy::{Environment, EnvironmentName};
use sphyl_physics::mjcf::{Options, Scene};
use sphyl_physics::read_text_file;

use crate::input::model_file::ModelFile;
use crate::input::{args, environment};
use crate::terminal::failure::bad_input;
use crate::terminal::output;

const MAX_STATES_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An MJCF or URDF model
    #[arg(value_name = "MODEL.{xml,urdf}")]
    model: PathBuf,

    /// {"states": [{"qpos": [...], "qvel": [...], "qfrc": [...]}, ...]}, in MuJoCo's coordinates
    #[arg(long, value_name = "FILE.json")]
    states: PathBuf,

    /// In place of accelerations, one control of this Gymnasium task from each state: its
    /// observations, reward and ending. A state then has "ctrl" in place of "qfrc"
    #[arg(long, value_name = "NAME", value_parser = environment::parse)]
    env: Option<EnvironmentName>,

    /// The step within that control [default: the model's]
    #[arg(long, value_name = "S", value_parser = args::step_size, requires = "env")]
    dt: Option<f64>,

    /// Give a URDF's base a free joint
    #[arg(long)]
    floating: bool,

    /// The output is one JSON object per state with or without this
    #[arg(long, hide = true)]
    json: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a list of \"states\"")]
struct States {
    states: Vec<State>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with \"qpos\", \"qvel\" and \"qfrc\"")]
struct State {
    qpos: Vec<f64>,
    qvel: Vec<f64>,
    #[serde(alias = "ctrl")]
    qfrc: Vec<f64>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Answer {
    Accelerations { qacc: Vec<f64> },
    Transition(Transition),
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let mut options = Options::default();
    (options.floating, options.compliant) = (args.floating, args.env.is_some());
    let file = ModelFile::load(&args.model, options, false)?;
    file.print_warnings();
    let path = args.states.display();
    let text = read_text_file(&args.states, MAX_STATES_BYTES).map_err(bad_input)?;
    let States { states } =
        serde_json::from_str(&text).map_err(|error| bad_input(format!("{path}: {error}")))?;
    let Scene { body, timestep, .. } = &file.scene;
    let environment = args.env.map(|name| Environment::new(name, body, *timestep)).transpose();
    let environment = environment.map_err(|cause| {
        bad_input(format!("{}: does not fit --env: {cause}", args.model.display()))
    })?;

    let answer = |(index, State { qpos, qvel, qfrc }): (usize, &State)| {
        let refuse = |cause: String| bad_input(format!("{path}: states[{index}]: {cause}"));
        if let Some(environment) = &environment {
            if qfrc.len() != file.model.nu() {
                return Err(refuse(format!("ctrl needs {} numbers", file.model.nu())));
            }
            let engine = (&file.model, args.dt.unwrap_or(*timestep));
            let transition = Transition::new(environment, engine, [qpos, qvel, qfrc]);
            return transition.map(Answer::Transition).map_err(|error| refuse(error.to_string()));
        }
        let qacc = file
            .model
            .forward_dynamics(qpos, qvel, qfrc)
            .map_err(|error| refuse(error.to_string()))?;
        if !qacc.iter().all(|acceleration| acceleration.is_finite()) {
            return Err(refuse("the accelerations are not finite".into()));
        }
        Ok(Answer::Accelerations { qacc })
    };
    // All or nothing, so that line i of the output always answers state i.
    let answers: Vec<_> = states.iter().enumerate().map(answer).collect::<anyhow::Result<_>>()?;
    answers.iter().try_for_each(output::json_line)
}
