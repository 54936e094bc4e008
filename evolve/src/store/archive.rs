//! archive.csv, and the folder archive/ with a creature file for each of its rows.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::table::{self, Row, Table};
use super::{RunFolder, files};
use crate::error::Error;
use crate::evolution::EvolutionState;
use crate::population::{Archive, Creature, Elite};
use crate::settings::Config;

pub(crate) const TABLE: &str = "archive.csv";
const CREATURES: &str = "archive";
/// The columns that come before those of the two measures.
const FIRST_COLUMNS: [&str; 4] = ["creature", "fitness", "confirmed", "generation"];

/// Brings both up to date, if the search keeps an archive. A creature's file is there for as long
/// as the table lists it.
pub(crate) fn save(folder: &Path, config: &Config, state: &EvolutionState) -> Result<(), Error> {
    let Some(archive) = state.species.archive(config) else { return Ok(()) };
    let creatures = folder.join(CREATURES);
    fs::create_dir_all(&creatures).map_err(Error::writing(&creatures))?;
    let living: BTreeMap<u64, _> =
        state.species.population().into_iter().map(|one| (one.id, one)).collect();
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
pub(crate) fn remove(folder: &Path) -> Result<(), Error> {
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

/// The columns of a measure: its value, and where its cell begins and ends.
fn columns_of(measure: &str) -> [String; 3] {
    ["", "_from", "_to"].map(|end| format!("{measure}{end}"))
}

impl Archive {
    fn to_csv(&self) -> String {
        let of_measures = self.measures.iter().flat_map(|name| columns_of(name));
        let header: Vec<String> =
            FIRST_COLUMNS.map(String::from).into_iter().chain(of_measures).collect();
        let row = |elite: &Elite| {
            let Elite { fitness, confirmed, generation, place: [x, y], cell, .. } = *elite;
            let [[x_from, x_to], [y_from, y_to]] = cell;
            let numbers =
                [fitness, confirmed.into(), generation.into(), x, x_from, x_to, y, y_from, y_to];
            std::iter::once(elite.file()).chain(numbers.map(|number| number.to_string())).collect()
        };
        table::write(std::iter::once(header).chain(self.elites.iter().map(row)))
    }

    /// The error names the line.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut table = Table::find(text, &FIRST_COLUMNS)?;
        let is_measure =
            |name: &&String| columns_of(name).iter().all(|it| table.place_of(it).is_some());
        let measures: Vec<String> =
            table.columns.iter().take(100).filter(is_measure).cloned().collect();
        let measures: [String; 2] = measures
            .try_into()
            .map_err(|_| "line 1: expected the columns `X,X_from,X_to` of two measures")?;
        let places: BTreeMap<String, usize> = table.columns.iter().cloned().zip(0..).collect();
        let elite = |row: Row| {
            let number = |column: &str| row.number(places[column], column);
            let axis = |measure: &str| -> Result<_, String> {
                let [value, from, to] = columns_of(measure);
                Ok((number(&value)?, [number(&from)?, number(&to)?]))
            };
            let (x, y) = (axis(&measures[0])?, axis(&measures[1])?);
            let id = row.cells.get(places["creature"]).and_then(Elite::id_in);
            Ok(Elite {
                id: id.ok_or_else(|| format!("line {}: expected a creature's file", row.line))?,
                fitness: number("fitness")?,
                confirmed: number("confirmed")? != 0.0,
                generation: number("generation")? as u32,
                place: [x.0, y.0],
                cell: [x.1, y.1],
            })
        };
        let mut elites: Vec<Elite> = table.rows().map(elite).collect::<Result<_, String>>()?;
        elites.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
        Ok(Self { measures, elites })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_table_is_written_again_as_it_was() {
        let text = "creature,fitness,confirmed,generation,parts,parts_from,parts_to,mass,mass_from,mass_to\n\
                    archive/elite-7.json,1.5,1,3,4,4,5,0.0000001,0,0.25\n";
        let archive = Archive::parse(text).unwrap();
        assert_eq!((archive.elites[0].id, archive.elites[0].cell), (7, [[4.0, 5.0], [0.0, 0.25]]));
        assert_eq!(archive.to_csv(), text);
    }
}
