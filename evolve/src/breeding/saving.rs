//! From a candidate to an ordinary creature file.

use std::fs;
use std::path::Path;

use crate::error::Error;
use crate::population::Creature;
use crate::store::files::{holds, replace_text};

/// Of a file's name, in characters.
const LONGEST_STEM: usize = 40;

/// The creature under this name, with the fitness that its trials give.
pub(super) fn scored(candidate: &Creature, name: &str) -> Result<Creature, Error> {
    let mut creature = Creature::new(candidate.genome.clone(), candidate.settings.clone());
    creature.generation = candidate.generation;
    creature.name = Some(name.trim().to_owned()).filter(|name| !name.is_empty());
    creature.check().map_err(|cause| Error::at("the creature", cause))?;
    if creature.grow().is_ok_and(|phenotype| phenotype.can_move()) {
        creature.score().map_err(|reason| Error::at("the creature", reason))?;
    }
    Ok(creature)
}

/// Writes it under a file name that is free, or that holds the very same, and returns that.
pub(super) fn write_new(folder: &Path, creature: &Creature) -> Result<String, Error> {
    let name = creature.name.as_deref().unwrap_or_default().to_lowercase();
    let words =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem: String = words.collect::<Vec<_>>().join("-").chars().take(LONGEST_STEM).collect();
    let stem = if stem.is_empty() { "saved" } else { &stem };
    let mut file = format!("{stem}.json");
    let text = creature.to_json();
    // A best.json would make the folder pass for a run.
    for number in 2.. {
        let path = folder.join(&file);
        let is_same = path.metadata().is_ok_and(|it| it.len() == text.len() as u64)
            && fs::read_to_string(&path).is_ok_and(|held| held == text);
        if file != "best.json" && (is_same || !holds(folder, &file)) {
            break;
        }
        file = format!("{stem}-{number}.json");
    }
    replace_text(&folder.join(&file), &text)?;
    Ok(file)
}
