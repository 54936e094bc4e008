//! `--engine`, and where MuJoCo is sought.

use std::ffi::OsString;

use sphyl_engines::{Engine, Family, Mujoco};

use crate::terminal::failure::bad_input;

/// MuJoCo is sought in the Python that `SPHYL_PYTHON` names, or else in this one.
pub fn seek_mujoco(python: OsString) {
    Mujoco::seek_in(std::env::var_os("SPHYL_PYTHON").unwrap_or(python));
}

/// The flag that chooses one engine.
#[derive(clap::Args)]
pub(crate) struct EngineArgs {
    /// The physics engine: sphyl, sphyl-hard, sphyl-explicit, rapier-impulse, rapier-multibody,
    /// mujoco, mujoco-stiff, mujoco-rk4 or mujoco-discrete
    #[arg(long, value_name = "NAME", value_parser = Engine::named, default_value = "sphyl")]
    engine: Engine,
}

impl EngineArgs {
    /// Fails if it cannot be run here.
    pub(crate) fn open(&self) -> anyhow::Result<Engine> {
        let engine = self.engine;
        let cause = engine.check().err().map(|cause| format!("--engine {engine}: {cause}"));
        match cause {
            None => Ok(engine),
            Some(cause) if engine.family() == Family::Rapier => Err(bad_input(cause)),
            Some(cause) => Err(anyhow::anyhow!(cause)),
        }
    }
}
