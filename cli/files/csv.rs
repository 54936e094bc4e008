//! Tables as CSV.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{ResultFile, cannot_write};

/// A result file that is written a row at a time.
pub(crate) struct CsvFile {
    writer: csv::Writer<ResultFile>,
    path: PathBuf,
}

impl CsvFile {
    pub(crate) fn create(path: &Path, headings: &[&str]) -> anyhow::Result<Self> {
        let writer = csv::Writer::from_writer(ResultFile::create(path)?);
        let mut file = Self { writer, path: path.into() };
        file.row(headings)?;
        Ok(file)
    }

    pub(crate) fn row(
        &mut self,
        cells: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> anyhow::Result<()> {
        self.writer.write_record(cells).with_context(|| cannot_write(&self.path))
    }

    pub(crate) fn finish(self) -> anyhow::Result<()> {
        let file = self.writer.into_inner().map_err(csv::IntoInnerError::into_error);
        file.with_context(|| cannot_write(&self.path))?.finish()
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
