//! Writing files so that a crash or a full disk leaves them whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::Error;

/// The lock keeps other writers out, so one name will do, and a draft left by a crash is reused.
fn draft_of(path: &Path) -> PathBuf {
    path.with_added_extension("tmp")
}

/// Gives a file new contents: a reader, or a crash, finds either all of the old or all of the new.
pub(super) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Error> {
    let draft = draft_of(path);
    let write = || {
        let mut writer = BufWriter::new(File::create(&draft)?);
        fill(&mut writer)?;
        writer.into_inner()?.sync_all()?;
        fs::rename(&draft, path)
    };
    if let Err(cause) = write() {
        let _ = fs::remove_file(&draft);
        return Err(Error::Write { path: path.to_owned(), cause });
    }
    // Not every system can sync a folder. Without it, a power cut may bring the old file back.
    let _ = path.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
    Ok(())
}

pub(crate) fn replace_text(path: &Path, text: &str) -> Result<(), Error> {
    replace(path, |file| file.write_all(text.as_bytes()))
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::writing(path)(cause)),
        _ => Ok(()),
    }
}

/// Removes what a crash in the middle of [`replace`] left behind.
pub(super) fn remove_draft(path: &Path) -> Result<(), Error> {
    remove(&draft_of(path))
}

/// A file that only grows, by whole entries.
pub(crate) struct Log {
    path: PathBuf,
    file: File,
    length: u64,
}

impl Log {
    /// Starts the file again from `contents`.
    pub(crate) fn restore(path: PathBuf, mut contents: impl Read) -> Result<Self, Error> {
        let mut length = 0;
        replace(&path, |file| io::copy(&mut contents, file).map(|copied| length = copied))?;
        let file = File::options().read(true).append(true).open(&path);
        Ok(Self { file: file.map_err(Error::writing(&path))?, path, length })
    }

    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if let Err(cause) = self.file.write_all(bytes) {
            let _ = self.file.set_len(self.length);
            return Err(Error::writing(&self.path)(cause));
        }
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// All that has been written.
    pub(super) fn contents(&self) -> Result<io::Take<&File>, Error> {
        let mut file = &self.file;
        file.rewind().map_err(Error::writing(&self.path))?;
        Ok(file.take(self.length))
    }

    pub(crate) fn sync(&self) -> Result<(), Error> {
        self.file.sync_all().map_err(Error::writing(&self.path))
    }
}
