//! Tables as CSV.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Context;
use sphyl_evolve::Draft;

use super::{cannot_write, draft_of};

/// A result file that is written a row at a time.
pub(crate) struct CsvFile {
    writer: csv::Writer<File>,
    draft: Draft,
    path: PathBuf,
}

impl CsvFile {
    pub(crate) fn create(path: &Path, headings: &[&str]) -> anyhow::Result<Self> {
        let mut draft = draft_of(path)?;
        let writer = csv::Writer::from_writer(draft.file().try_clone()?);
        let mut file = Self { writer, draft, path: path.into() };
        file.row(headings)?;
        Ok(file)
    }

    pub(crate) fn row(
        &mut self,
        cells: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> anyhow::Result<()> {
        self.writer.write_record(cells).with_context(|| cannot_write(&self.path))
    }

    pub(crate) fn finish(mut self) -> anyhow::Result<()> {
        let written = self.writer.flush().and_then(|()| self.draft.finish());
        written.with_context(|| cannot_write(&self.path))
    }
}

/// The contents of a small file.
pub(crate) fn to_bytes(
    headings: impl IntoIterator<Item: AsRef<[u8]>>,
    rows: impl Iterator<Item = Vec<String>>,
) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(headings)?;
    for row in rows {
        writer.write_record(row)?;
    }
    Ok(writer.into_inner()?)
}
