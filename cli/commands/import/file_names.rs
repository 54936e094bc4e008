//! File names made from records' names: safe on any system, and all different.

use std::collections::{HashMap, HashSet};

/// In characters, of up to four bytes each.
const LONGEST: usize = 48;

#[derive(Default)]
pub(super) struct FileNames {
    taken: HashSet<String>,
    /// The last number that was added to each stem.
    numbers: HashMap<String, usize>,
}

impl FileNames {
    pub(super) fn next(&mut self, name: &str) -> String {
        let stem = stem(name);
        let mut unique = stem.clone();
        while is_reserved(&unique) || !self.taken.insert(unique.clone()) {
            let number = self.numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            unique = format!("{stem}-{number}");
        }
        unique + ".json"
    }
}

/// In lower case, since some file systems take two cases for one name.
fn stem(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.trim_end_matches(".gen").split(|c: char| !c.is_alphanumeric() && c != '_');
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let stem: String = joined.chars().take(LONGEST).collect();
    if stem.is_empty() { "creature".into() } else { stem }
}

/// Windows' devices, and the champion of a run.
fn is_reserved(stem: &str) -> bool {
    let is_port =
        stem.len() == 4 && matches!(stem.trim_end_matches(char::is_numeric), "com" | "lpt");
    is_port || matches!(stem, "con" | "prn" | "aux" | "nul" | "best")
}
