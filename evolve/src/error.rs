//! What can go wrong.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use sphyl_physics::TextFileError;

/// A failure. Its message names the file or flag, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, folder or setting that cannot be used as it is.
    #[error("{place}: {cause}")]
    BadInput {
        /// The file and line, or the flag.
        place: String,
        /// What is wrong.
        cause: String,
    },
    /// Another process is writing this run folder.
    #[error("{}: another process is writing this run", .0.display())]
    Locked(PathBuf),
    /// A file could not be written. What was there before is whole.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
}

impl Error {
    /// Whether it is the input that needs mending, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::BadInput { .. })
    }

    pub(crate) fn at(place: impl Display, cause: impl Display) -> Self {
        Self::BadInput { place: place.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::at(path.display(), cause)
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::in_file(path, format!("cannot be read: {cause}"))
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }
}

impl From<TextFileError> for Error {
    fn from(error: TextFileError) -> Self {
        Self::in_file(&error.path, error.problem)
    }
}
