//! The right to write a folder, on one machine or on a file system that many share.
//!
//! The system's file lock is the authority on one machine: it ends with its process, however that
//! happens. Between machines it may outlive a dead node (NFS 3), reach no further than its own node
//! (`nolock`, `localflock`) or not exist. So the holder also signs the file every few seconds, and
//! another machine goes by the age of that signature.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::error::Error;

const NAME: &str = ".lock";
const HEARTBEAT: Duration = Duration::from_secs(5);
/// A holder on another machine that has been silent for this long is taken for dead.
const LEASE: Duration = Duration::from_secs(60);

/// Names this kernel, which containers share along with its file locks.
static MACHINE: LazyLock<String> = LazyLock::new(|| {
    let name = fs::read_to_string("/proc/sys/kernel/random/boot_id");
    name.map_or_else(|_| "unnamed".into(), |name| name.trim().into())
});

/// Holds the right to write a folder. Its file is left in place, empty.
pub(crate) struct Lock {
    path: PathBuf,
    file: File,
    heartbeat: Option<(Sender<()>, JoinHandle<()>)>,
}

#[derive(PartialEq)]
enum Holder {
    Nobody,
    Alive,
    /// The system still keeps the lock of a machine that has fallen silent.
    Dead,
}

/// `attempt` is the outcome of trying for the system's lock on `file`.
fn holder(file: &File, attempt: Result<(), TryLockError>) -> Holder {
    let mut signature = String::new();
    let _ = file.take(256).read_to_string(&mut signature);
    let is_foreign = signature.strip_suffix('\n').is_some_and(|machine| machine != *MACHINE);
    // A signature from the far future must run out too.
    let age = file.metadata().and_then(|file| file.modified()).map(|time| time.elapsed());
    let is_fresh = age.is_ok_and(|age| age.unwrap_or_else(|ahead| ahead.duration()) < LEASE);
    match attempt {
        _ if is_foreign && is_fresh => Holder::Alive,
        Err(TryLockError::WouldBlock) if is_foreign => Holder::Dead,
        Err(TryLockError::WouldBlock) => Holder::Alive,
        Err(TryLockError::Error(_)) if is_fresh && !signature.is_empty() => Holder::Alive,
        _ => Holder::Nobody,
    }
}

/// A network file system shows it to other machines only once it is synced.
fn sign(mut file: &File) -> io::Result<()> {
    let signature = format!("{}\n", *MACHINE);
    file.rewind()?;
    file.write_all(signature.as_bytes())?;
    file.set_len(signature.len() as u64)?;
    file.sync_data()
}

impl Lock {
    /// The longest that a dead machine keeps a folder locked.
    pub(crate) const LEASE: Duration = LEASE;

    pub(crate) fn take(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(NAME);
        let mut options = File::options();
        options.create(true).truncate(false).read(true).write(true);
        let file = options.open(&path).map_err(Error::writing(&path))?;
        match holder(&file, file.try_lock()) {
            Holder::Nobody if is_at(&file, &path) => {}
            // Should it wake after all, `check` stops it before it writes.
            Holder::Dead if is_at(&file, &path) => {
                fs::remove_file(&path).map_err(Error::writing(&path))?;
                return Self::take(folder);
            }
            _ => return Err(Error::Locked(folder.to_owned())),
        }
        // On a full disk the system's lock must do, and the next write will say what is wrong.
        let _ = sign(&file);
        let signed = file.try_clone().map_err(Error::writing(&path))?;
        let (sender, released) = mpsc::channel();
        let beating = thread::Builder::new().spawn(move || {
            while released.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                let _ = sign(&signed);
            }
        });
        let heartbeat = Some((sender, beating.map_err(Error::writing(&path))?));
        Ok(Self { path, file, heartbeat })
    }

    /// Takes a lock that is only ever held briefly.
    pub(crate) fn wait_for(folder: &Path) -> Result<Self, Error> {
        const PAUSE: Duration = Duration::from_millis(50);
        for _ in 0..(2 * LEASE).div_duration_f64(PAUSE) as u32 {
            match Self::take(folder) {
                Err(Error::Locked(_)) => thread::sleep(PAUSE),
                outcome => return outcome,
            }
        }
        Self::take(folder)
    }

    /// Whether a live process is writing the folder. It changes nothing.
    pub(crate) fn is_held(folder: &Path) -> bool {
        let is_signed = |file: &File| file.metadata().is_ok_and(|file| file.len() > 0);
        let file = File::open(folder.join(NAME)).ok().filter(is_signed);
        file.is_some_and(|file| holder(&file, file.try_lock_shared()) == Holder::Alive)
    }

    /// Fails if the folder or its lock has been moved or deleted: another run may be there now.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if is_at(&self.file, &self.path) {
            return Ok(());
        }
        Err(Error::writing(&self.path)(io::Error::other("it has been moved or deleted")))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some((sender, beating)) = self.heartbeat.take() {
            drop(sender);
            let _ = beating.join();
        }
        let _ = self.file.set_len(0);
        // Closing would not do: a process that was forked meanwhile shares the lock.
        let _ = self.file.unlock();
    }
}

pub(super) fn is_at(file: &File, path: &Path) -> bool {
    file.metadata().is_ok_and(|held| fs::metadata(path).is_ok_and(|at| is_same_file(&held, &at)))
}

#[cfg(unix)]
fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

#[cfg(not(unix))]
fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    a.created().ok() == b.created().ok()
}
