//! MuJoCo, from its own Python wheel, in a process of its own.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use sphyl_physics::mjcf::{self, Scene};

use super::engine::Outcome;
use super::workload::Workload;
use crate::error::EngineError;

const SCRIPT: &str = include_str!("run_mujoco.py");

/// An installed MuJoCo. Each thread that uses it gets its own Python process.
pub struct Mujoco {
    python: OsString,
    greeting: Greeting,
    idle: Mutex<Vec<Worker>>,
}

#[derive(Deserialize)]
struct Greeting {
    version: String,
    discrete: bool,
}

struct Worker {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Worker {
    fn start(python: &OsStr) -> Result<(Self, Greeting), EngineError> {
        let missing =
            |cause: String| EngineError::Unavailable(format!("{} {cause}", python.display()));
        let mut process = Command::new(python)
            .args(["-c", SCRIPT])
            // Import nothing from the user's current folder, and start no threads.
            .envs([("PYTHONSAFEPATH", "1"), ("OPENBLAS_NUM_THREADS", "1")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| missing(format!("cannot be run: {error}")))?;
        let replies = BufReader::new(process.stdout.take().expect("it was piped"));
        let mut worker = Self { process, replies };
        let greeting = worker.read().ok_or_else(|| {
            missing("cannot import mujoco and its rollout module (`pip install mujoco`)".into())
        })?;
        Ok((worker, greeting))
    }

    fn read<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut line = String::new();
        self.replies.read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }

    fn ask(&mut self, request: &str) -> Option<Result<Outcome, String>> {
        writeln!(self.process.stdin.as_mut()?, "{request}").ok()?;
        self.read()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Mujoco {
    /// The MuJoCo that this Python interpreter imports.
    pub fn find(python: &OsStr) -> Result<Self, EngineError> {
        let (worker, greeting) = Worker::start(python)?;
        Ok(Self { python: python.into(), greeting, idle: Mutex::new(vec![worker]) })
    }

    /// Such as `4.2.0`.
    pub fn version(&self) -> &str {
        &self.greeting.version
    }

    pub(super) fn has_discrete(&self) -> bool {
        self.greeting.discrete
    }

    pub(super) fn run(
        &self,
        workload: &Workload,
        integrator: &str,
        dt: f64,
        steps: u64,
    ) -> Result<Outcome, EngineError> {
        let scene = Scene::new("", workload.body.clone(), workload.world.clone(), dt);
        let xml =
            mjcf::write(&scene).map_err(|error| EngineError::Unsupported(error.to_string()))?;
        let request = serde_json::json!({
            "xml": xml, "integrator": integrator, "dt": dt, "steps": steps,
            "qpos": workload.qpos, "qvel": workload.qvel,
            "rate": workload.script.rate, "controls": workload.script.ticks,
        });
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut worker = spare.map_or_else(|| Worker::start(&self.python).map(|new| new.0), Ok)?;
        let reply = worker
            .ask(&request.to_string())
            .ok_or_else(|| EngineError::Unavailable("MuJoCo's process ended".into()))?;
        idle().push(worker);
        reply.map_err(EngineError::Unsupported)
    }
}
