//! Writing files so that a crash or a full disk leaves them whole.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::lock::is_at;
use crate::error::Error;

/// A file's next contents, under another name in the same folder. A reader, or a crash, finds
/// either all of the old contents or all of the new. If it is dropped, it is deleted.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    /// A draft of the file at `path`, whose name no other process has.
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::named(path, ".sphyl-".as_ref(), 8)
    }

    /// Under a lock one name will do, so crashes do not pile drafts up.
    fn under_lock(path: &Path) -> io::Result<Self> {
        let _ = remove_draft(path);
        Self::named(path, path.file_name().unwrap_or_default(), 0)
    }

    fn named(path: &Path, prefix: &OsStr, random_letters: usize) -> io::Result<Self> {
        let create = |name: &Path| File::options().write(true).create_new(true).open(name);
        let mut builder = tempfile::Builder::new();
        builder.prefix(prefix).rand_bytes(random_letters).suffix(".tmp");
        Ok(Self { file: builder.make_in(folder_of(path), create)?, path: path.to_owned() })
    }

    /// Where another program may write it.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Where to write it.
    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    /// Puts it in the file's place.
    pub fn finish(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(&self.path)?;
        // Not every system can sync a folder. Without it, a power cut may bring the old file back.
        let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Gives a file new contents, through a [`Draft`]. The caller holds its folder's lock.
pub(super) fn replace(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let write = || {
        let mut draft = Draft::under_lock(path)?;
        let mut writer = BufWriter::new(draft.file());
        fill(&mut writer)?;
        writer.into_inner()?;
        draft.finish()
    };
    write().map_err(Error::writing(path))
}

pub(crate) fn replace_text(path: &Path, text: &str) -> Result<(), Error> {
    replace(path, |file| file.write_all(text.as_bytes()))
}

pub(crate) fn make_folder(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory => {
            Error::in_file(folder, "cannot be a folder: a file is in the way")
        }
        _ => Error::writing(folder)(cause),
    })
}

/// Whether the folder has an entry of this name, of whatever kind.
pub(crate) fn holds(folder: &Path, name: &str) -> bool {
    folder.join(name).symlink_metadata().is_ok()
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::writing(path)(cause)),
        _ => Ok(()),
    }
}

/// Removes what a crash in the middle of [`replace`] left behind.
pub(crate) fn remove_draft(path: &Path) -> Result<(), Error> {
    remove(&path.with_added_extension("tmp"))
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
        Self::begin(path, |file| io::copy(&mut contents, file).map(drop))
    }

    /// Starts the file again from what `fill` writes.
    pub(super) fn begin(
        path: PathBuf,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, Error> {
        replace(&path, fill)?;
        let file =
            File::options().read(true).append(true).open(&path).map_err(Error::writing(&path))?;
        let length = file.metadata().map_err(Error::writing(&path))?.len();
        Ok(Self { path, file, length })
    }

    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if let Err(cause) = self.file.write_all(bytes) {
            let _ = self.file.set_len(self.length);
            return Err(Error::writing(&self.path)(cause));
        }
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// Whether its path still leads to all that has been written, and no more.
    pub(super) fn is_intact(&self) -> bool {
        is_at(&self.file, &self.path)
            && self.file.metadata().is_ok_and(|it| it.len() == self.length)
    }

    /// All that has been written.
    pub(crate) fn contents(&self) -> Result<io::Take<&File>, Error> {
        let mut file = &self.file;
        file.rewind().map_err(Error::writing(&self.path))?;
        Ok(file.take(self.length))
    }

    pub(crate) fn sync(&self) -> Result<(), Error> {
        self.file.sync_all().map_err(Error::writing(&self.path))
    }
}
