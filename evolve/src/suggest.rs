//! What a mistyped word may have been meant to be.

/// The rest of a sentence about a setting whose value is `word`.
pub(crate) fn unknown_choice(word: &str, choices: &[&str]) -> String {
    let cause =
        if word.is_empty() { "cannot be empty".into() } else { format!("cannot be `{word}`") };
    with_choices(&cause, word, "choices", choices)
}

/// `cause`, then any choice that `word` is near, and then all of them, which are called `kind`.
pub fn with_choices(cause: &str, word: &str, kind: &str, choices: &[&str]) -> String {
    let all = choices.join(", ");
    match nearest(word, choices) {
        Some(meant) => format!("{cause}; did you mean `{meant}`? The {kind} are: {all}"),
        None => format!("{cause}; the {kind} are: {all}"),
    }
}

/// The choice that is spelled most like `word`, whatever their letter case, if any is near enough.
/// A number is near none: 1/480 is spelled like 1/240, but is no mistyping of it.
pub fn nearest<'a>(word: &str, choices: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let word: String = word.chars().take(100).flat_map(char::to_lowercase).collect();
    let choices = choices.iter().map(AsRef::as_ref).filter(|_| word.contains(char::is_alphabetic));
    let near = choices.filter_map(|choice| Some((edits(&word, &choice.to_lowercase())?, choice)));
    near.min_by_key(|&(edits, _)| edits).map(|(_, choice)| choice)
}

/// The Damerau-Levenshtein distance, if it is at most a third of the letters, or if one name is the
/// start or a whole word of the other. A section that two dotted keys share does not count.
fn edits(word: &str, choice: &str) -> Option<usize> {
    if let (Some((section, word)), Some((other, choice))) =
        (word.split_once('.'), choice.split_once('.'))
        && section == other
    {
        return edits(word, choice);
    }
    let (short, long) = if word.len() < choice.len() { (word, choice) } else { (choice, word) };
    let is_part = short.len() >= 3
        && !word.contains('.')
        && (long.starts_with(short) || long.split(['_', '-', '.']).any(|part| part == short));
    let edits = strsim::damerau_levenshtein(word, choice);
    (is_part || edits < short.len() && edits <= (long.len() / 3).max(1)).then_some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_name_is_suggested() {
        let names = [
            "walk",
            "vortex",
            "genome",
            "slice_5",
            "body_length",
            "genome.lights",
            "physics.dt",
            "x",
            "1/240",
        ];
        for (word, meant) in [
            ("Wlak", "walk"),
            ("walking", "walk"),
            ("vor", "vortex"),
            ("length", "body_length"),
            ("physics.td", "physics.dt"),
            ("phisics.dt", "physics.dt"),
            ("genome.light", "genome.lights"),
        ] {
            assert_eq!(nearest(word, &names), Some(meant));
        }
        for word in ["", "fly", "limbs", "genome.limbs", "physics.", "y", "1/480"] {
            assert_eq!(nearest(word, &names), None, "{word}");
        }
    }
}
