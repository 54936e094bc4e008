//! breeding.jsonl: a header, then a line for each thing done, on disk before it is shown.
//!
//! Lines hold whole creatures, so a session reads the same whatever becomes of the operators.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Lock;
use super::files::Log;
use super::version::other_format;
use crate::error::Error;

const FILE: &str = "breeding.jsonl";
const FORMAT: &str = "sphyl-breeding";
const FORMAT_VERSION: u32 = 1;
/// About 10,000 picks of graph genomes.
const MAX_FILE_SIZE: u64 = 512 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    format: String,
    version: u32,
    /// What is being bred, in the caller's words.
    pub(crate) kind: String,
    pub(crate) seed: u64,
}

pub(crate) struct Journal {
    path: PathBuf,
    lock: Lock,
    log: Log,
    size: u64,
}

impl Journal {
    /// Reads the folder's journal, or starts one. `replay` takes each entry, or says what is wrong
    /// with it. A last line that a crash cut short is dropped; other damage changes nothing.
    pub(crate) fn open<Entry: DeserializeOwned>(
        folder: &Path,
        kind: &str,
        seed: u64,
        mut replay: impl FnMut(Entry) -> Result<(), String>,
    ) -> Result<(Self, Header), Error> {
        if folder.exists() && !folder.is_dir() {
            return Err(Error::in_file(folder, "is a file, not a folder"));
        }
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let (lock, path) = (Lock::take(folder)?, folder.join(FILE));
        match fs::metadata(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                let header = Header {
                    format: FORMAT.into(),
                    version: FORMAT_VERSION,
                    kind: kind.into(),
                    seed,
                };
                let first = line(&header);
                let log = Log::restore(path.clone(), first.as_slice())?;
                return Ok((Self { path, lock, log, size: first.len() as u64 }, header));
            }
            Ok(found) if !found.is_file() || found.len() > MAX_FILE_SIZE => {
                let cause = format!("must be a file of at most {} MiB", MAX_FILE_SIZE >> 20);
                return Err(Error::in_file(&path, cause));
            }
            _ => {}
        }

        let open = || File::open(&path).map_err(Error::reading(&path));
        let (mut reader, mut bytes) = (BufReader::new(open()?), Vec::new());
        let mut size = reader.read_until(b'\n', &mut bytes).map_err(Error::reading(&path))? as u64;
        let header = Header::read(&bytes, kind).map_err(|cause| Error::in_file(&path, cause))?;
        for number in 2.. {
            bytes.clear();
            reader.read_until(b'\n', &mut bytes).map_err(Error::reading(&path))?;
            if !bytes.ends_with(b"\n") {
                break;
            }
            let entry = serde_json::from_slice(&bytes).map_err(|error| error.to_string());
            entry.and_then(&mut replay).map_err(|cause| {
                let remedy = "delete the lines from this one on, to carry on from before it";
                Error::in_file(&path, format!("line {number}: {cause}; {remedy}"))
            })?;
            size += bytes.len() as u64;
        }
        let log = Log::restore(path.clone(), open()?.take(size))?;
        Ok((Self { path, lock, log, size }, header))
    }

    /// Makes sure that what is appended will be found. A journal that has been deleted is still
    /// open, so it is written out again. One that another program has changed is left alone.
    pub(crate) fn keep_in_place(&mut self) -> Result<(), Error> {
        self.lock.check()?;
        if self.path.symlink_metadata().is_err() {
            self.log = Log::restore(self.path.clone(), self.log.contents()?)?;
        }
        if self.log.is_intact() && self.log.contents()?.limit() == self.size {
            return Ok(());
        }
        let cause = "has been changed by another program; start `sphyl breed` again to read it";
        Err(Error::in_file(&self.path, cause))
    }

    pub(crate) fn append(&mut self, entry: &impl Serialize) -> Result<(), Error> {
        let bytes = line(entry);
        if self.size + bytes.len() as u64 > MAX_FILE_SIZE {
            let cause = "is full; save a favourite, and start from it in another folder";
            return Err(Error::in_file(&self.path, cause));
        }
        self.keep_in_place()?;
        self.log.append(&bytes)?;
        self.size += bytes.len() as u64;
        // The line is in the file now, and outlives the process. Memory must follow it even where
        // the system cannot promise that it outlives a power cut.
        let _ = self.log.sync();
        Ok(())
    }
}

impl Header {
    fn read(bytes: &[u8], kind: &str) -> Result<Self, String> {
        let value: serde_json::Value = serde_json::from_slice(bytes).unwrap_or_default();
        if value["format"] != FORMAT || !bytes.ends_with(b"\n") {
            return Err(format!(
                "is not a breeding journal: line 1 lacks \"format\": \"{FORMAT}\""
            ));
        }
        if value["version"] != FORMAT_VERSION {
            let version = value["version"].as_i64().ok_or("has no format version")?;
            return Err(other_format(version, FORMAT_VERSION));
        }
        match serde_json::from_value::<Self>(value) {
            Ok(header) if header.kind == kind => Ok(header),
            Ok(header) => Err(format!("holds {}; breed {kind} in another folder", header.kind)),
            Err(error) => Err(format!("line 1: {error}")),
        }
    }
}

fn line(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec(value).expect("every entry has a JSON form");
    bytes.push(b'\n');
    bytes
}
