//! One Python process that runs worker.py. A message is its length in eight bytes, and then itself.

use std::ffi::OsStr;
use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::EngineError;

const SCRIPT: &str = include_str!("worker.py");
/// No answer is nearly this long. Text from some other program would seem to be longer.
const LONGEST_ANSWER: u64 = 1 << 30;

#[derive(Deserialize)]
pub(super) struct Greeting {
    pub version: String,
    pub integrators: Vec<String>,
}

pub(super) struct Process {
    child: Child,
    answers: BufReader<ChildStdout>,
    /// The process that started it.
    parent: u32,
}

fn ended(_: impl std::error::Error) -> EngineError {
    EngineError::Unavailable("MuJoCo's process ended".into())
}

impl Process {
    pub(super) fn start(python: &OsStr) -> Result<(Self, Greeting), EngineError> {
        let missing =
            |cause: String| EngineError::Unavailable(format!("{} {cause}", python.display()));
        let mut child = Command::new(python)
            .args(["-c", SCRIPT])
            // Import nothing from the user's current folder, start no threads, and draw nothing.
            .envs([
                ("PYTHONSAFEPATH", "1"),
                ("OPENBLAS_NUM_THREADS", "1"),
                ("MUJOCO_GL", "disable"),
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| missing(format!("cannot be run: {error}")))?;
        let answers = BufReader::new(child.stdout.take().expect("it was piped"));
        let mut process = Self { child, answers, parent: std::process::id() };
        let greeting = process.read().ok().and_then(|it| serde_json::from_slice(&it).ok());
        let greeting = greeting.ok_or_else(|| {
            missing("cannot import mujoco and its rollout module (`pip install mujoco`)".into())
        })?;
        Ok((process, greeting))
    }

    /// False in a fork of the process that started it, which must leave it alone.
    pub(super) fn is_ours(&self) -> bool {
        self.parent == std::process::id()
    }

    fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut length = [0; 8];
        self.answers.read_exact(&mut length)?;
        let length = Some(u64::from_le_bytes(length)).filter(|&it| it < LONGEST_ANSWER);
        let mut answer = vec![0; length.ok_or(io::ErrorKind::InvalidData)? as usize];
        self.answers.read_exact(&mut answer).map(|()| answer)
    }

    /// `kind` is the message's first eight bytes.
    fn exchange(&mut self, kind: &[u8; 8], message: &[u8]) -> Result<Vec<u8>, EngineError> {
        let whole = [&(message.len() as u64 + 8).to_le_bytes(), kind, message].concat();
        let written = self.child.stdin.as_mut().expect("it was piped").write_all(&whole);
        written.and_then(|()| self.read()).map_err(ended)
    }

    pub(super) fn ask<T: DeserializeOwned>(&mut self, request: &Value) -> Result<T, EngineError> {
        let answer = self.exchange(b"load    ", request.to_string().as_bytes())?;
        serde_json::from_slice(&answer).map_err(ended)
    }

    pub(super) fn step(&mut self, numbers: &[f64]) -> Result<Vec<f64>, EngineError> {
        let message = Vec::from_iter(numbers.iter().flat_map(|it| it.to_ne_bytes()));
        let answer = self.exchange(b"step    ", &message)?;
        Ok(answer.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.is_ours() {
            // It may have ended already.
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
