//! ancestry.bin: a log of every champion and its ancestors. The layout is in docs/formats.md.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::files::Log;
use super::v1;
use super::version::other_format;
use crate::binary::{self, Named};
use crate::error::Error;
use crate::population::{Ancestry, Individual, LineageEntry};

const MAGIC: &[u8; 8] = b"SPHYLANC";
const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
enum Stored {
    Individual(Named<Arc<Individual>>),
    Champion(u64),
}

/// An empty log.
pub(crate) fn header() -> Vec<u8> {
    [&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat()
}

/// Length, checksum, bincode.
pub(crate) fn encode(entry: LineageEntry) -> Vec<u8> {
    let bytes = binary::encode(&match entry {
        LineageEntry::Individual(individual) => Stored::Individual(Named(individual)),
        LineageEntry::Champion(id) => Stored::Champion(id),
    });
    let frame = [bytes.len() as u32, crc32fast::hash(&bytes)].map(u32::to_le_bytes);
    [frame.as_flattened(), &bytes].concat()
}

fn decode(version: u32, bytes: &[u8]) -> Option<LineageEntry> {
    if version == 1 {
        return v1::lineage_entry(bytes);
    }
    Some(match binary::decode_named(bytes)? {
        Stored::Individual(Named(individual)) => LineageEntry::Individual(individual),
        Stored::Champion(id) => LineageEntry::Champion(id),
    })
}

/// The error says why it is no log that can be read.
fn read_version(log: &mut impl Read) -> Result<u32, String> {
    let (mut magic, mut version) = ([0; 8], [0; 4]);
    if log.read_exact(&mut magic).and_then(|()| log.read_exact(&mut version)).is_err()
        || magic != *MAGIC
    {
        return Err("is not an ancestry file".into());
    }
    match u32::from_le_bytes(version) {
        version @ 1..=FORMAT_VERSION => Ok(version),
        version => Err(other_format(version.into(), FORMAT_VERSION)),
    }
}

/// `None` if the log ends before the entry does.
fn read_entry(version: u32, log: &mut impl Read) -> io::Result<Option<LineageEntry>> {
    let mut frame = [[0; 4]; 2];
    match log.read_exact(frame.as_flattened_mut()) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        other => other?,
    }
    let [length, checksum] = frame.map(u32::from_le_bytes);
    let mut bytes = Vec::new();
    if log.take(length.into()).read_to_end(&mut bytes)? < length as usize {
        return Ok(None);
    }
    let entry = (crc32fast::hash(&bytes) == checksum).then(|| decode(version, &bytes)).flatten();
    entry.map(Some).ok_or_else(|| io::Error::other("an entry is damaged"))
}

/// Reads a log as far as it is whole. The error says why it is no log at all.
pub(super) fn read(mut log: impl Read) -> Result<Ancestry, String> {
    let version = read_version(&mut log)?;
    let next = || read_entry(version, &mut log).map_err(|error| error.to_string()).transpose();
    Ok(Ancestry::of(std::iter::from_fn(next)))
}

/// Starts the file at `path` again from `contents`, in today's format.
pub(crate) fn restore(path: PathBuf, contents: impl Read) -> Result<Log, Error> {
    let mut contents = io::BufReader::new(contents);
    let version = read_version(&mut contents).map_err(|cause| Error::in_file(&path, cause))?;
    Log::begin(path, |file| {
        file.write_all(&header())?;
        if version == FORMAT_VERSION {
            return io::copy(&mut contents, file).map(drop);
        }
        // No release could read past a damaged entry.
        while let Ok(Some(entry)) = read_entry(version, &mut contents) {
            file.write_all(&encode(entry))?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &[u8] = include_bytes!("../../tests/fixtures/run-v1/ancestry.bin");

    fn converted() -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        restore(folder.path().join("log"), VERSION_1).unwrap();
        std::fs::read(folder.path().join("log")).unwrap()
    }

    #[test]
    fn converting_keeps_every_individual() {
        let (old, new) = (read(VERSION_1).unwrap(), read(converted().as_slice()).unwrap());
        assert!(converted().starts_with(&header()) && !old.champions().is_empty());
        assert_eq!((old.champions(), old.damage()), (new.champions(), None));
        old.champions().iter().for_each(|one| assert_eq!(old.line_of(one), new.line_of(one)));
    }

    #[test]
    fn a_torn_end_is_no_damage_and_a_flipped_bit_is() {
        for mut log in [VERSION_1.to_vec(), converted()] {
            let whole = read(log.as_slice()).unwrap().champions().len();
            let torn = read(&log[..log.len() - 1]).unwrap();
            assert_eq!((torn.champions().len(), torn.damage()), (whole - 1, None));
            *log.last_mut().unwrap() ^= 1;
            let flipped = read(log.as_slice()).unwrap();
            assert_eq!((flipped.champions().len(), flipped.damage().is_some()), (whole - 1, true));
        }
    }
}
