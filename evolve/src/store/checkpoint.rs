//! checkpoint.bin: all that `resume` needs, and the source of a run folder's other files.
//!
//! The layout is in docs/formats.md. The two logs are streamed through, and never held in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Take, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use sphyl_genome::Encoding;

use super::run_folder::CONFIG;
use super::version::other_format;
use super::{files, v1};
use crate::binary::{self, Named};
use crate::encoding::AnyEncoding;
use crate::error::Error;
use crate::evolution::EvolutionState;
use crate::pond::Pond;
use crate::settings::{Config, Task};

const MAGIC: &[u8; 8] = b"SPHYLCKP";
const FORMAT_VERSION: u32 = 2;
const SECTIONS: usize = 4;
const CHECKSUM_SIZE: u64 = 4;

/// Passes bytes on, and keeps their CRC-32.
struct Checksummed<W>(W, crc32fast::Hasher);

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(crate) fn whole(bytes: &[u8]) -> Take<&[u8]> {
    bytes.take(bytes.len() as u64)
}

fn write_section(mut section: Take<impl Read>, out: &mut impl Write) -> io::Result<()> {
    out.write_all(&section.limit().to_le_bytes())?;
    io::copy(&mut section, out)?;
    match section.limit() {
        0 => Ok(()),
        _ => Err(io::Error::other("another program has shortened a file of the run")),
    }
}

/// The state is an evolution's or a pond's. A pond's ancestry is empty.
pub(crate) fn write(
    path: &Path,
    config: &Config,
    (physics_version, state): (u32, &impl Serialize),
    stats: Take<impl Read>,
    ancestry: Take<impl Read>,
) -> Result<(), Error> {
    files::replace(path, |file| {
        let mut out = Checksummed(file, crc32fast::Hasher::new());
        out.write_all(MAGIC)?;
        out.write_all(&FORMAT_VERSION.to_le_bytes())?;
        out.write_all(&physics_version.to_le_bytes())?;
        write_section(whole(config.to_toml().as_bytes()), &mut out)?;
        write_section(whole(&binary::encode(&Named(state))), &mut out)?;
        write_section(stats, &mut out)?;
        write_section(ancestry, &mut out)?;
        out.0.write_all(&out.1.finalize().to_le_bytes())
    })
}

/// A checkpoint whose checksum holds, and whose state is safe to go on from.
pub(crate) struct Checkpoint {
    pub(crate) config: Config,
    pub(crate) physics_version: u32,
    pub(crate) state: State,
    pub(crate) logs: Logs,
}

/// Its task says which it has.
#[allow(clippy::large_enum_variant, reason = "a run has one")]
pub(crate) enum State {
    Evolution(EvolutionState),
    Pond(Pond),
}

/// The rest of a checkpoint: the contents of stats.csv, and then of ancestry.bin.
pub(crate) struct Logs {
    path: PathBuf,
    file: File,
}

impl Logs {
    /// Each must be read to its end before the next is asked for.
    pub(crate) fn next_log(&mut self) -> Result<impl Read, Error> {
        section(&mut self.file).map_err(Error::reading(&self.path))
    }
}

fn array<const N: usize>(file: &mut File) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn section(file: &mut File) -> io::Result<Take<&mut File>> {
    let length = u64::from_le_bytes(array(file)?);
    Ok(file.take(length))
}

fn checksum_holds(file: &mut File) -> io::Result<bool> {
    let checked = file.metadata()?.len().saturating_sub(CHECKSUM_SIZE);
    let mut sum = Checksummed(io::sink(), crc32fast::Hasher::new());
    file.rewind()?;
    io::copy(&mut Read::take(&mut *file, checked), &mut sum)?;
    Ok(sum.1.finalize() == u32::from_le_bytes(array(file)?))
}

/// Whether the sections that start here end at the checksum. If so, the file is left where it was.
fn sections_fill(file: &mut File) -> io::Result<bool> {
    let (start, end) = (file.stream_position()?, file.metadata()?.len() - CHECKSUM_SIZE);
    let mut next = start;
    for _ in 0..SECTIONS {
        let contents = next.saturating_add(size_of::<u64>() as u64);
        if contents > end {
            return Ok(false);
        }
        file.seek(SeekFrom::Start(next))?;
        next = contents.saturating_add(u64::from_le_bytes(array(file)?));
    }
    file.seek(SeekFrom::Start(start))?;
    Ok(next == end)
}

/// Refuses a state that no run could have come to. The search and the operators trust theirs.
fn check_state(config: &Config, state: &EvolutionState) -> Result<(), String> {
    if !state.fits(config) {
        return Err("its state does not fit its settings".into());
    }
    let encoding = AnyEncoding::new(config).map_err(|error| error.to_string())?;
    let living = state.species.population();
    for one in living.iter().chain(&state.champion) {
        if one.generation >= state.generations || !one.score.fitness.is_finite() {
            return Err(format!("individual {} has an impossible age or score", one.id));
        }
        let mut genomes = [&one.genome, one.heritable()].into_iter();
        let valid = genomes.try_for_each(|genome| encoding.validate(genome));
        valid.map_err(|error| format!("individual {}: {error}", one.id))?;
    }
    Ok(())
}

impl Checkpoint {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let damaged = |how: &str| {
            let config = path.with_file_name(CONFIG);
            let remedy =
                format!("`sphyl evolve --config` with {} repeats the run", config.display());
            Error::in_file(path, format!("is damaged ({how}). Nothing was changed; {remedy}"))
        };
        let unreadable = Error::reading(path);
        let mut file = File::open(path).map_err(&unreadable)?;
        if array(&mut file).ok().as_ref() != Some(MAGIC) {
            return Err(damaged("it does not begin as a checkpoint does"));
        }
        if !checksum_holds(&mut file).map_err(&unreadable)? {
            return Err(damaged("its checksum does not match"));
        }

        file.seek(SeekFrom::Start(MAGIC.len() as u64)).map_err(&unreadable)?;
        let mut number = || array(&mut file).map(u32::from_le_bytes).map_err(&unreadable);
        let (version, physics_version) = (number()?, number()?);
        if !(1..=FORMAT_VERSION).contains(&version) {
            return Err(Error::in_file(path, other_format(version.into(), FORMAT_VERSION)));
        }
        if !sections_fill(&mut file).map_err(&unreadable)? {
            return Err(damaged("the lengths of its sections are wrong"));
        }
        let config = section(&mut file).and_then(io::read_to_string).map_err(&unreadable)?;
        let config = Config::from_toml(&config, path)?;
        let mut bytes = Vec::new();
        section(&mut file).and_then(|mut s| s.read_to_end(&mut bytes)).map_err(&unreadable)?;
        let malformed = || damaged("its state is malformed");
        let state = if config.task == Task::Pond {
            let Named(saved) = binary::decode_named(&bytes).ok_or_else(malformed)?;
            Pond::restored(config.clone(), saved).map(State::Pond)
        } else {
            let state = match version {
                1 => v1::state(&bytes),
                _ => binary::decode_named(&bytes).map(|Named(state)| state),
            };
            let mut state = state.ok_or_else(malformed)?;
            state.physics_version = physics_version;
            check_state(&config, &state).map(|()| State::Evolution(state))
        };
        let (state, logs) = (state.map_err(|how| damaged(&how))?, Logs { path: path.into(), file });
        Ok(Self { config, physics_version, state, logs })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evolution::Evolution;
    use crate::population::Creature;
    use crate::store::RunFolder;
    use crate::trial::Execution;

    #[test]
    fn a_run_of_format_version_1_opens_and_goes_on() {
        let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/run-v1"));
        let Checkpoint { config, state, mut logs, .. } =
            Checkpoint::read(&folder.join("checkpoint.bin")).unwrap();
        let State::Evolution(state) = state else { panic!("it is no pond") };
        for name in ["stats.csv", "ancestry.bin"] {
            let mut bytes = Vec::new();
            logs.next_log().unwrap().read_to_end(&mut bytes).unwrap();
            assert_eq!(bytes, std::fs::read(folder.join(name)).unwrap(), "{name}");
        }

        let run = RunFolder::open(folder).unwrap();
        let (champion, ancestry) = (run.champion().unwrap(), run.ancestry().unwrap());
        assert_eq!(run.config().unwrap(), config);
        assert_eq!(run.stats().unwrap().column("best").unwrap().last(), Some(&champion.fitness));
        assert_eq!(ancestry.champions().last(), state.champion.as_ref());
        let logged = Creature::of(ancestry.champions().last().unwrap(), &config);
        assert_eq!((logged.genome, logged.settings), (champion.genome, champion.settings));

        let generations = config.generations;
        let mut evolution = Evolution::continuing(config, state).unwrap();
        assert_eq!(evolution.advance(&Execution::default()).unwrap().generation, generations);
    }
}
