//! archive.csv, and the folder archive/ with a creature file for each of its rows.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::{RunFolder, files};
use crate::evolution::Progress;
use crate::{Config, Creature, Elite, Error};

pub(super) const TABLE: &str = "archive.csv";
const CREATURES: &str = "archive";

/// Brings both up to date, if the search keeps an archive. A creature's file is there for as long
/// as the table lists it.
pub(super) fn save(folder: &Path, config: &Config, progress: &Progress) -> Result<(), Error> {
    let Some(archive) = progress.search().archive(config) else { return Ok(()) };
    let creatures = folder.join(CREATURES);
    fs::create_dir_all(&creatures).map_err(Error::writing(&creatures))?;
    let living: BTreeMap<u64, _> =
        progress.search().population().into_iter().map(|one| (one.id, one)).collect();
    for elite in &archive.elites {
        let path = folder.join(elite.file());
        let text = Creature::of(&living[&elite.id], config).to_json();
        // They are many, and the checkpoint can make them again, so they are not synced.
        if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            fs::write(&path, text).map_err(Error::writing(&path))?;
        }
    }
    files::replace_text(&folder.join(TABLE), &archive.to_csv())?;
    remove_creatures(folder, |id| !living.contains_key(&id))
}

/// Removes an earlier run's archive, and no file that is someone else's.
pub(super) fn remove(folder: &Path) -> Result<(), Error> {
    if let Ok(Some(_)) = RunFolder::open(folder).and_then(|run| run.archive()) {
        remove_creatures(folder, |_| true)?;
        // It stays if anything else is in it.
        let _ = fs::remove_dir(folder.join(CREATURES));
        files::remove(&folder.join(TABLE))?;
    }
    Ok(())
}

fn remove_creatures(folder: &Path, is_gone: impl Fn(u64) -> bool) -> Result<(), Error> {
    for entry in fs::read_dir(folder.join(CREATURES)).into_iter().flatten().flatten() {
        let file = format!("{CREATURES}/{}", entry.file_name().to_string_lossy());
        if Elite::id_in(&file).is_some_and(&is_gone) {
            files::remove(&entry.path())?;
        }
    }
    Ok(())
}
