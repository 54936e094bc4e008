//! Takes a run's binary files apart, and puts them together again with the right checksums.

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A checkpoint, as docs/formats.md lays it out.
pub(crate) struct Checkpoint {
    /// The magic number, the format's version and the physics version.
    pub(crate) header: Vec<u8>,
    pub(crate) config: Vec<u8>,
    pub(crate) state: Vec<u8>,
    pub(crate) logs: [Vec<u8>; 2],
}

/// An ancestry file.
pub(crate) struct AncestryLog {
    pub(crate) header: Vec<u8>,
    pub(crate) entries: Vec<Vec<u8>>,
}

pub(crate) fn crc32(bytes: &[u8]) -> [u8; 4] {
    let shift = |sum: u32, _: u8| (sum >> 1) ^ ((sum & 1) * 0xEDB8_8320);
    let add = |sum: u32, byte: &u8| (0..8).fold(sum ^ u32::from(*byte), shift);
    (!bytes.iter().fold(u32::MAX, add)).to_le_bytes()
}

fn cut(bytes: &mut &[u8], length: usize) -> Vec<u8> {
    bytes.split_off(..length).unwrap().to_vec()
}

/// The text of a string in bincode, whose length takes 1, 3 or 5 bytes.
pub(crate) fn unwrap_string(bytes: &[u8]) -> &[u8] {
    &bytes[1 + 2 * usize::from(bytes[0].saturating_sub(250))..]
}

pub(crate) fn wrap_string(text: &[u8]) -> Vec<u8> {
    [&[252][..], &(text.len() as u32).to_le_bytes(), text].concat()
}

impl Checkpoint {
    /// Changes a state of format version 2.
    pub(crate) fn edit_state(&mut self, edit: impl FnOnce(&mut Value)) {
        let mut state = serde_json::from_slice(unwrap_string(&self.state)).unwrap();
        edit(&mut state);
        self.state = wrap_string(state.to_string().as_bytes());
    }

    pub(crate) fn split(mut bytes: &[u8]) -> Self {
        let header = cut(&mut bytes, 16);
        let mut section = || {
            let length = u64::from_le_bytes(cut(&mut bytes, 8).try_into().unwrap());
            cut(&mut bytes, length as usize)
        };
        Self { header, config: section(), state: section(), logs: [section(), section()] }
    }

    pub(crate) fn join(&self) -> Vec<u8> {
        let mut bytes = self.header.clone();
        for section in [&self.config, &self.state].into_iter().chain(&self.logs) {
            bytes.extend((section.len() as u64).to_le_bytes());
            bytes.extend(section);
        }
        let checksum = crc32(&bytes);
        bytes.extend(checksum);
        bytes
    }
}

impl AncestryLog {
    pub(crate) fn split(mut bytes: &[u8]) -> Self {
        let (header, mut entries) = (cut(&mut bytes, 12), Vec::new());
        while !bytes.is_empty() {
            let length = u32::from_le_bytes(cut(&mut bytes, 8)[..4].try_into().unwrap());
            entries.push(cut(&mut bytes, length as usize));
        }
        Self { header, entries }
    }

    pub(crate) fn join(&self) -> Vec<u8> {
        let mut bytes = self.header.clone();
        for entry in &self.entries {
            bytes.extend((entry.len() as u32).to_le_bytes());
            bytes.extend(crc32(entry));
            bytes.extend(entry);
        }
        bytes
    }
}

impl Sandbox {
    /// Evolves four creatures for two generations of a few steps, in place of any earlier `run`.
    #[track_caller]
    pub(crate) fn tiny_run(&self, arguments: &str) {
        let size = "--population 4 --generations 2 --set trial.duration=0.1 --set trial.settle=0.1";
        let rest = "--set confirm.enabled=false --out run --force";
        self.run(&format!("evolve {size} {arguments} {rest}")).succeeds();
    }
}
