//! A file's text, and the errors and warnings about places in it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::Result;
use crate::mjcf::Remark;
use crate::text_file::read_text_file;

const MAX_BYTES: u64 = 16 << 20;
const MAX_WARNINGS: usize = 100;
const MAX_QUOTED: usize = 200;

/// What a remark is about, such as `link "foot"`, and its line.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub line: u32,
    pub subject: String,
}

impl Place {
    pub(super) fn new(line: u32, noun: &str, name: &str) -> Self {
        Self { line, subject: format!("{noun} {}", quoted(name)) }
    }
}

pub(super) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(MAX_QUOTED).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

pub(super) struct Source {
    pub path: PathBuf,
    pub text: String,
    /// For each cause, the first place that has it, and how many do.
    warnings: RefCell<BTreeMap<String, (Option<Place>, usize)>>,
}

impl Source {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let source = Self { path: path.into(), text: String::new(), warnings: RefCell::default() };
        match read_text_file(path, MAX_BYTES) {
            Ok(text) => Ok(Self { text, ..source }),
            Err(error) => Err(source.remark(None, error.problem)),
        }
    }

    pub(super) fn remark(&self, line: Option<u32>, message: impl Display) -> Remark {
        Remark { file: self.path.clone(), line, message: message.to_string() }
    }

    pub(super) fn error(&self, place: &Place, cause: impl Display) -> Remark {
        self.remark(Some(place.line), format!("{}: {cause}", place.subject))
    }

    /// With no place, it is about the whole robot.
    pub(super) fn warn<'a>(&self, place: impl Into<Option<&'a Place>>, cause: impl Display) {
        let mut warnings = self.warnings.borrow_mut();
        warnings.entry(cause.to_string()).or_insert_with(|| (place.into().cloned(), 0)).1 += 1;
    }

    /// In the order of the file, with repeats folded into the first.
    pub(super) fn into_warnings(self) -> Vec<Remark> {
        let remark = |(cause, (place, count)): (String, (Option<Place>, usize))| match place {
            None => self.remark(None, cause),
            Some(place) if count == 1 => self.error(&place, cause),
            Some(Place { line, subject }) => {
                self.remark(Some(line), format!("{subject} and {} more: {cause}", count - 1))
            }
        };
        let mut warnings: Vec<Remark> = self.warnings.take().into_iter().map(remark).collect();
        warnings.sort_by_key(|warning| warning.line);
        if warnings.len() > MAX_WARNINGS {
            let more = warnings.drain(MAX_WARNINGS..).len();
            warnings.push(self.remark(None, format!("{more} more warnings are not shown")));
        }
        warnings
    }
}
