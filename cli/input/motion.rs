//! `--drive`, `--keyframe` and `--dt`: how a model starts, and what moves it.

use std::path::Path;

use clap::ValueEnum;
use sphyl_physics::mjcf::{Keyframe, Scene};
use sphyl_physics::{OpenLoop, State};

use crate::input::args;
use crate::input::model_file::ModelFile;
use crate::terminal::failure::bad_input;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Drive {
    /// Hold every control at 0, or at the keyframe's value
    None,
    /// Control i is mid + half * sin(2 pi t + 2.4 i) over its range, set 30 times a second
    Sine,
}

/// A model's first state and its schedule of controls, as the flags of these names ask.
pub(crate) fn motion(
    path: &Path,
    ModelFile { scene, model, .. }: &ModelFile,
    dt: Option<f64>,
    keyframe: Option<&str>,
    drive: Drive,
    duration: f64,
) -> anyhow::Result<(State, OpenLoop)> {
    let refuse = |cause: String| bad_input(format!("{}: {cause}", path.display()));
    let dt = match dt {
        Some(dt) => dt,
        None => args::step_size(&scene.timestep.to_string())
            .map_err(|cause| refuse(format!("its timestep {cause}; or give --dt")))?,
    };
    let keyframe = keyframe.map(|name| find_keyframe(scene, name));
    let keyframe = keyframe.transpose().map_err(refuse)?;
    let start = match keyframe {
        Some(Keyframe { name, qpos, qvel, .. }) => model
            .state(qpos, qvel)
            .map_err(|error| refuse(format!("keyframe {name:?}: {error}")))?,
        None => model.rest_state(),
    };
    let schedule = match (drive, keyframe) {
        (Drive::Sine, _) => OpenLoop::sine(&scene.controls, dt, duration),
        (Drive::None, Some(keyframe)) => OpenLoop::hold(&keyframe.ctrl, dt, duration),
        (Drive::None, None) => OpenLoop::hold(&vec![0.0; scene.controls.len()], dt, duration),
    };
    Ok((start, schedule))
}

/// By name, or else by number, since a keyframe need not have a name.
pub fn find_keyframe<'a>(scene: &'a Scene, name: &str) -> Result<&'a Keyframe, String> {
    let named = scene.keyframes.iter().find(|keyframe| keyframe.name == name);
    named.or_else(|| scene.keyframes.get(name.parse::<usize>().ok()?)).ok_or_else(|| {
        let label = |(index, keyframe): (usize, &Keyframe)| match keyframe.name.as_str() {
            "" => index.to_string(),
            name => format!("{name:?}"),
        };
        let labels: Vec<_> = scene.keyframes.iter().enumerate().take(20).map(label).collect();
        let known = if labels.is_empty() { "none".into() } else { labels.join(", ") };
        format!("there is no keyframe {name:?}; the model has {known}")
    })
}
