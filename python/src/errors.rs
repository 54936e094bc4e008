//! The command's errors and warnings, as Python's.

use std::fmt::Display;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sphyl::embedded::{is_bad_input, quietly};
use sphyl_evolve::Error;

/// The flags that the command's messages advise, and the arguments that stand for them.
const ARGUMENTS: [(&str, &str); 4] = [
    (" --compliance model", " compliance=\"model\""),
    (" --floating", " floating=True"),
    (" --force", " force=True"),
    (" --env", " env"),
];

fn with_arguments(message: String) -> String {
    ARGUMENTS.iter().fold(message, |message, (flag, argument)| message.replace(flag, argument))
}

pub(crate) fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

pub(crate) fn exception(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let message = with_arguments(format!("{error:#}"));
    match error.downcast_ref() {
        _ if is_bad_input(&error) => PyValueError::new_err(message),
        Some(Error::Write { .. } | Error::Locked(_)) => PyOSError::new_err(message),
        _ if error.root_cause().is::<std::io::Error>() => PyOSError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

pub(crate) fn warn(py: Python<'_>, warnings: Vec<String>) -> PyResult<()> {
    for warning in warnings {
        py.import("sphyl._common")?.call_method1("warn", (with_arguments(warning),))?;
    }
    Ok(())
}

/// Does short work on this thread, without the interpreter's lock.
pub(crate) fn briefly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let (result, warnings) = py.detach(|| quietly(work));
    warn(py, warnings)?;
    result.map_err(exception)
}
