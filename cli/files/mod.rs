//! Result files that appear whole or not at all.

pub(crate) mod csv;
pub(crate) mod film;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::terminal::failure::bad_input;

/// The files that no result may replace, with one that shows whose they are.
const PROTECTED: [(&[&str], &str, &str); 2] = [
    (&["best.json", "stats.csv", "archive.csv"], "checkpoint.bin", "a run"),
    (&["study.json", "runs.csv"], "study.json", "a study"),
];

/// A hidden file beside the result, which takes its place when finished and is deleted otherwise.
pub(crate) struct ResultFile {
    draft: PathBuf,
    result: PathBuf,
    file: File,
}

impl ResultFile {
    /// Makes any folders that are missing.
    pub(crate) fn create(result: &Path) -> anyhow::Result<Self> {
        if result.is_dir() {
            return Err(bad_input(format!("{}: is a folder", result.display())));
        }
        for (names, sign, owner) in PROTECTED {
            if names.iter().any(|name| result.ends_with(name))
                && result.with_file_name(sign).exists()
            {
                return Err(bad_input(format!(
                    "{}: that file belongs to {owner}",
                    result.display()
                )));
            }
        }
        let folder = result.parent().unwrap_or(Path::new(""));
        let draft = folder.join(format!(".sphyl-{}.tmp", std::process::id()));
        let file = fs::create_dir_all(folder).and_then(|()| File::create(&draft));
        let file = file.with_context(|| format!("cannot write {}", result.display()))?;
        Ok(Self { draft, result: result.into(), file })
    }

    /// Where another program may write it.
    pub(crate) fn temporary_path(&self) -> &Path {
        &self.draft
    }

    pub(crate) fn finish(self) -> anyhow::Result<()> {
        let moved = self.file.sync_all().and_then(|()| fs::rename(&self.draft, &self.result));
        moved.with_context(|| cannot_write(&self.result))
    }
}

impl Write for ResultFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for ResultFile {
    fn drop(&mut self) {
        // It is already gone if it was finished.
        let _ = fs::remove_file(&self.draft);
    }
}

/// Writes a result file. If that fails, any older file of the same name is untouched.
pub(crate) fn write(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    let mut file = ResultFile::create(path)?;
    file.write_all(contents).with_context(|| cannot_write(path))?;
    file.finish()
}

/// In lower case; empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
