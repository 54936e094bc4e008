//! A scratch folder in which to run `sphyl`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A file of this repository.
pub(crate) fn repository_file(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Deleted when dropped.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub(crate) fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    pub(crate) fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// `sphyl` with these arguments, not yet started. `SPHYL_UNDER_TEST` may name another build.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let program = std::env::var_os("SPHYL_UNDER_TEST");
        let mut command = Command::new(program.unwrap_or(env!("CARGO_BIN_EXE_sphyl").into()));
        command.args(arguments).current_dir(self.0.path()).env_remove("SLURM_CPUS_PER_TASK");
        // No result may depend on whether MuJoCo happens to be installed.
        command.env("SPHYL_PYTHON", "");
        command
    }

    /// Runs `sphyl` with arguments that are separated by spaces.
    pub(crate) fn run(&self, arguments: &str) -> Finished {
        self.run_args(&arguments.split_whitespace().collect::<Vec<_>>())
    }

    /// The same in a shell, after a command such as `ulimit -f 2`, whose blocks are of 512 bytes.
    #[cfg(unix)]
    pub(crate) fn run_under(&self, limit: &str, arguments: &str) -> Finished {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limit}; exec \"$0\" {arguments}")]);
        shell.arg(self.command(&[]).get_program()).current_dir(self.0.path());
        shell
            .env("SPHYL_PYTHON", "")
            .env("POSIXLY_CORRECT", "1")
            .env_remove("SLURM_CPUS_PER_TASK")
            .output()
            .unwrap()
            .into()
    }

    /// The same as [`Sandbox::run`], where MuJoCo can be found.
    pub(crate) fn run_with_mujoco(&self, arguments: &str) -> Finished {
        let mut command = self.command(&arguments.split_whitespace().collect::<Vec<_>>());
        command.env_remove("SPHYL_PYTHON").output().unwrap().into()
    }

    pub(crate) fn run_args(&self, arguments: &[&str]) -> Finished {
        self.command(arguments).output().unwrap().into()
    }
}

/// What a command left behind.
#[derive(Debug)]
pub(crate) struct Finished {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Finished {
    #[track_caller]
    pub(crate) fn succeeds(self) -> Self {
        self.exits(0, &[])
    }

    /// Asserts bad input, with a message that holds each of `phrases`.
    #[track_caller]
    pub(crate) fn refuses(self, phrases: &[&str]) -> Self {
        self.exits(2, phrases)
    }

    /// Asserts the exit code, and that standard error holds each of `phrases`.
    #[track_caller]
    pub(crate) fn exits(self, code: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in:\n{}", self.stderr);
        }
        self
    }

    #[track_caller]
    pub(crate) fn json_lines(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
