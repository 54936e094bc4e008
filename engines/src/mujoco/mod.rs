//! MuJoCo, from its own Python wheel, in processes of its own.

mod process;
mod simulation;

use std::ffi::OsString;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sphyl_physics::ContactModel;
use sphyl_physics::mjcf::{self, Scene};

use self::process::{Greeting, Process};
pub use self::simulation::MujocoSimulation;
use crate::error::EngineError;

static PYTHON: Mutex<Option<OsString>> = Mutex::new(None);

/// An installed MuJoCo. Each user at a time gets a Python process of its own.
pub struct Mujoco {
    python: OsString,
    greeting: Greeting,
    idle: Mutex<Vec<Process>>,
}

/// How MuJoCo is to step.
#[derive(Clone, Copy)]
pub struct Settings {
    pub(crate) integrator: &'static str,
    /// Otherwise contacts are as soft as a compliant world has them, or else MuJoCo's defaults.
    pub(crate) is_stiff: bool,
}

impl Mujoco {
    /// Names the Python that may have it. Until one is named, it is never sought.
    pub fn seek_in(python: impl Into<OsString>) {
        *PYTHON.lock().unwrap_or_else(PoisonError::into_inner) = Some(python.into());
    }

    /// It is sought once, when it is first needed.
    pub fn installed() -> Result<&'static Self, EngineError> {
        static FOUND: OnceLock<Result<Mujoco, EngineError>> = OnceLock::new();
        let python = PYTHON.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let python = python.filter(|it| !it.is_empty());
        let python = python.ok_or(EngineError::Unavailable("no Python is named for it".into()))?;
        let find = || {
            let (process, greeting) = Process::start(&python)?;
            Ok(Self { python, greeting, idle: Mutex::new(vec![process]) })
        };
        FOUND.get_or_init(find).as_ref().map_err(Clone::clone)
    }

    /// Such as `4.2.0`.
    pub fn version(&self) -> &str {
        &self.greeting.version
    }

    pub(crate) fn has(&self, settings: Settings) -> bool {
        self.greeting.integrators.iter().any(|name| name == settings.integrator)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Process>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Loads a scene into a process, with the rest of `request`, and gives worker.py's answer.
    fn load<T: DeserializeOwned>(
        &self,
        scene: &Scene,
        settings: Settings,
        mut request: Value,
    ) -> Result<(Process, T), EngineError> {
        let is_soft = scene.world.contact_model == ContactModel::Compliant;
        let mut scene = scene.clone();
        scene.keyframes.clear();
        if settings.is_stiff {
            scene.world.contact_model = ContactModel::Implicit;
        }
        let xml = mjcf::write(&scene).map_err(|it| EngineError::Unsupported(it.to_string()))?;
        request["xml"] = xml.into();
        request["integrator"] = settings.integrator.into();
        request["default_contacts"] = json!(!settings.is_stiff && !is_soft);

        let spare = std::iter::from_fn(|| self.idle().pop()).find(Process::is_ours);
        let mut process =
            spare.map_or_else(|| Process::start(&self.python).map(|new| new.0), Ok)?;
        match process.ask::<Result<T, String>>(&request)? {
            Ok(answer) => Ok((process, answer)),
            Err(cause) => {
                self.idle().push(process);
                Err(EngineError::Unsupported(cause))
            }
        }
    }

    /// A whole run under recorded controls, which it times.
    pub(crate) fn time<T: DeserializeOwned>(
        &self,
        scene: &Scene,
        settings: Settings,
        request: Value,
    ) -> Result<T, EngineError> {
        let (process, outcome) = self.load(scene, settings, request)?;
        self.idle().push(process);
        Ok(outcome)
    }
}
