//! Result files that appear whole or not at all.

pub(crate) mod csv;
pub(crate) mod film;

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Context;
use sphyl_evolve::Draft;

use crate::terminal::failure::bad_input;

/// The files that no result may replace, with one that shows whose they are.
const PROTECTED: [(&[&str], &str, &str); 2] = [
    (&["best.json", "stats.csv", "archive.csv"], "checkpoint.bin", "a run"),
    (&["study.json", "runs.csv"], "study.json", "a study"),
];

/// A temporary file that takes the result's place when it is finished, and is deleted otherwise.
/// Makes any folders that are missing.
fn draft_of(path: &Path) -> anyhow::Result<Draft> {
    let refuse = |cause: &str| Err(bad_input(format!("{}: {cause}", path.display())));
    if path.is_dir() {
        return refuse("is a folder");
    }
    for (names, sign, owner) in PROTECTED {
        if names.iter().any(|name| path.ends_with(name)) && path.with_file_name(sign).exists() {
            return refuse(&format!("that file belongs to {owner}"));
        }
    }
    let folder = fs::create_dir_all(path.parent().unwrap_or(Path::new("")));
    folder.and_then(|()| Draft::of(path)).with_context(|| cannot_write(path))
}

/// Writes a result file. If that fails, any older file of the same name is untouched.
pub fn write(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    let mut draft = draft_of(path)?;
    let written = draft.file().write_all(contents);
    written.and_then(|()| draft.finish()).with_context(|| cannot_write(path))
}

/// In lower case; empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
