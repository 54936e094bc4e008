//! What a reader drops or changes, so that it can be named.

use crate::encoding::GenomeError;

/// Any more are only counted.
const MOST_LISTED: usize = 64;

#[derive(Default)]
pub(super) struct Warnings {
    listed: Vec<String>,
    unlisted: usize,
    /// A decimal comma. Typed text is refused for it, but a stored genotype must still grow.
    pub(super) typo: Option<GenomeError>,
}

impl Warnings {
    /// A repeat is left out.
    pub(super) fn add(&mut self, warning: impl FnOnce() -> String) {
        if self.listed.len() == MOST_LISTED {
            self.unlisted += 1;
        } else {
            let warning = Some(warning()).filter(|new| !self.listed.contains(new));
            self.listed.extend(warning);
        }
    }

    /// Takes over what was noted at one place in a genotype.
    pub(super) fn add_notes(&mut self, notes: Notes, place: impl Fn() -> String) {
        for note in notes.dropped {
            self.add(|| format!("{}: {note}", place()));
        }
        if self.typo.is_none() {
            self.typo = notes.typo.map(|problem| GenomeError::new(place(), problem));
        }
    }

    pub(super) fn into_list(mut self) -> Vec<String> {
        let count = self.unlisted;
        self.listed.extend((count > 0).then(|| format!("and {count} more warnings")));
        self.listed
    }
}

/// The same for one bracket or line, before its place is known.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) dropped: Vec<String>,
    typo: Option<String>,
}

impl Notes {
    pub(super) fn clamped(&mut self, name: &str, written: f64, read: f64) {
        // Framsticks rounds the ends of its ranges, such as 2π, when it writes them.
        if (written - read).abs() > 1e-3 {
            self.dropped.push(format!("`{name}` is out of range, so {written} is read as {read}"));
        }
    }

    pub(super) fn decimal_comma(&mut self, whole: &str, fraction: &str) {
        let [written, meant] = [',', '.'].map(|mark| quoted(&format!("{whole}{mark}{fraction}")));
        self.typo.get_or_insert(format!("{written} has a decimal comma; write {meant}"));
    }
}

/// Whether two neighbouring items could be one number that its decimal comma has split.
pub(super) fn is_split_number(first: &str, second: &str) -> bool {
    let value = first.rsplit([':', '=']).next().unwrap_or_default();
    value.trim().parse::<i64>().is_ok()
        && second.starts_with(|first: char| first.is_ascii_digit())
        && !second.contains('.')
        && second.trim().parse::<f64>().is_ok()
}

/// A user's words, short enough for a message.
pub(super) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(24).collect();
    format!("`{}{}`", start.escape_debug(), if start.len() < text.len() { "..." } else { "" })
}

/// Such as "`a`, `b`".
pub(super) fn quoted_list(words: impl IntoIterator<Item = impl ToString>) -> String {
    words.into_iter().map(|word| quoted(&word.to_string())).collect::<Vec<_>>().join(", ")
}
