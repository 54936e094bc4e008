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
pub(super) const PICTURE: &str = "gallery.png";
const CREATURES: &str = "gallery";
pub(crate) const NAMES: [&str; 3] = [CREATURES, PICTURE, TABLE];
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
    let listed = fs::read_to_string(folder.join(TABLE)).ok().and_then(|text| parse(&text).ok());
    files::replace_text(&folder.join(TABLE), &table::write(rows))?;
    let mut gone =
        listed.into_iter().flatten().filter(|kind| gallery.iter().all(|it| it.0 != *kind));
    gone.try_for_each(|kind| files::remove(&folder.join(file_of(kind))))
}

/// Removes the gallery of an earlier run that had one, and no file that is named for no kind.
pub(crate) fn remove(folder: &Path) -> Result<(), Error> {
    for entry in fs::read_dir(folder.join(CREATURES)).into_iter().flatten().flatten() {
        if entry.file_name().to_str().and_then(|it| kind_named(it.strip_suffix(".json")?)).is_some()
        {
            files::remove(&entry.path())?;
        }
    }
    // It stays if anything else is in it.
    let _ = fs::remove_dir(folder.join(CREATURES));
    [PICTURE, TABLE].iter().try_for_each(|name| files::remove(&folder.join(name)))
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
