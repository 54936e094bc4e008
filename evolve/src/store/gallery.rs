//! gallery.csv, and the folder gallery/ with the best creature of each kind.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::{Error as ValueError, StrDeserializer};

use super::files;
use super::table::{self, Row, Table};
use crate::error::Error;
use crate::population::Creature;
use crate::trial::Kind;

pub(crate) const TABLE: &str = "gallery.csv";
/// The command draws it when a run ends.
pub(crate) const PICTURE: &str = "gallery.png";
const CREATURES: &str = "gallery";
const COLUMNS: [&str; 4] = ["creature", "kind", "fitness", "generation"];

/// Its creature file, from the run's folder.
pub(super) fn file_of(kind: Kind) -> String {
    format!("{CREATURES}/{kind}.json")
}

fn kind_named(name: &str) -> Option<Kind> {
    let name: StrDeserializer<'_, ValueError> = name.into_deserializer();
    Kind::deserialize(name).ok()
}

/// Brings both up to date, if there is a gallery. The table lists only files that are there.
pub(crate) fn save(folder: &Path, gallery: &[(Kind, Creature)]) -> Result<(), Error> {
    if gallery.is_empty() {
        return Ok(());
    }
    files::make_folder(&folder.join(CREATURES))?;
    for (kind, creature) in gallery {
        let (path, text) = (folder.join(file_of(*kind)), creature.to_json());
        files::remove_draft(&path)?;
        if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            files::replace_text(&path, &text)?;
        }
    }
    let row = |(kind, best): &(Kind, Creature)| {
        [file_of(*kind), kind.to_string(), best.fitness.to_string(), best.generation.to_string()]
    };
    let rows = std::iter::once(COLUMNS.map(String::from)).chain(gallery.iter().map(row));
    files::replace_text(&folder.join(TABLE), &table::write(rows))?;
    remove_creatures(folder, |kind| gallery.iter().all(|(kept, _)| *kept != kind))
}

/// Removes an earlier run's gallery, and no file that is someone else's.
pub(crate) fn remove(folder: &Path) -> Result<(), Error> {
    if fs::read_to_string(folder.join(TABLE)).is_ok_and(|text| parse(&text).is_ok()) {
        remove_creatures(folder, |_| true)?;
        // It stays if anything else is in it.
        let _ = fs::remove_dir(folder.join(CREATURES));
        [PICTURE, TABLE].iter().try_for_each(|name| files::remove(&folder.join(name)))?;
    }
    Ok(())
}

fn remove_creatures(folder: &Path, is_gone: impl Fn(Kind) -> bool) -> Result<(), Error> {
    for entry in fs::read_dir(folder.join(CREATURES)).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if name.to_str().and_then(|it| kind_named(it.strip_suffix(".json")?)).is_some_and(&is_gone)
        {
            files::remove(&entry.path())?;
        }
    }
    Ok(())
}

/// The kinds in a table, fittest first. The error names the line.
pub(super) fn parse(text: &str) -> Result<Vec<Kind>, String> {
    let mut table = Table::find(text, &COLUMNS[..3])?;
    let [kind, fitness] =
        ["kind", "fitness"].map(|it| table.place_of(it).expect("it was required"));
    let read = |row: Row| {
        let name = row.cells.get(kind).unwrap_or_default();
        let kind = kind_named(&name.to_lowercase());
        let kind =
            kind.ok_or_else(|| format!("line {}: there is no kind `{name:.40}`", row.line))?;
        Ok((kind, row.number(fitness, "fitness")?))
    };
    let mut rows: Vec<(Kind, f64)> = table.rows().map(read).collect::<Result<_, String>>()?;
    rows.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut seen = std::collections::BTreeSet::new();
    Ok(rows.into_iter().map(|row| row.0).filter(|&kind| seen.insert(kind)).collect())
}
