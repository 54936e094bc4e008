//! Turns errors into messages and exit codes: 2 for bad input, 1 for any other failure.

use std::fmt::{self, Display};

use crate::terminal::output;

/// The errors that do not mean "print the message and exit with 1".
#[derive(Debug)]
enum Failure {
    BadInput(String),
    /// Whatever there was to say has been said.
    Quiet(u8),
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadInput(message) => f.write_str(message),
            Self::Quiet(code) => write!(f, "exit code {code}"),
        }
    }
}

impl std::error::Error for Failure {}

/// An error that is the user's to correct. The message names the file, the place and the cause.
pub fn bad_input(message: impl Display) -> anyhow::Error {
    Failure::BadInput(message.to_string()).into()
}

/// The error of a run that could not go on, and the way to take it up again.
pub(crate) fn stopped(error: impl Display, folder: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "{error}\nThe run stopped; `sphyl resume {folder}` continues from its last checkpoint"
    )
}

/// Ends the command with this exit code and no further message.
pub(crate) fn quiet_exit(code: u8) -> anyhow::Error {
    Failure::Quiet(code).into()
}

/// Lets a command with several inputs report each bad one and carry on with the rest.
#[derive(Default)]
pub(crate) struct Failures {
    code: u8,
}

impl Failures {
    /// The value, or `None` once the error has been printed.
    pub(crate) fn keep<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        result.map_err(|error| self.code = self.code.max(report(&error))).ok()
    }

    /// The command's result, when every input has had its turn.
    pub(crate) fn finish(self) -> anyhow::Result<()> {
        if self.code == 0 { Ok(()) } else { Err(quiet_exit(self.code)) }
    }
}

/// Prints a command's error, if it had one.
pub(crate) fn exit_code(result: anyhow::Result<()>) -> u8 {
    result.map_or_else(|error| report(&error), |()| 0)
}

/// Whether an error is the user's to correct.
pub fn is_bad_input(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Failure::BadInput(_)))
        || error.downcast_ref().is_some_and(sphyl_evolve::Error::is_bad_input)
}

fn report(error: &anyhow::Error) -> u8 {
    let code = match error.downcast_ref() {
        Some(&Failure::Quiet(code)) => return code,
        _ if is_bad_input(error) => 2,
        _ => 1,
    };
    output::note(format!("error: {error:#}"));
    code
}
