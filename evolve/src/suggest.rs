//! What a mistyped word may have been meant to be.

/// The rest of a sentence about a setting whose value is `word`.
pub(crate) fn unknown_choice(word: &str, choices: &[&str]) -> String {
    let (meant, all) = (nearest(word, choices), choices.join(", "));
    format!("cannot be `{word}`; did you mean `{meant}`? The choices are: {all}")
}

/// The choice that is spelled most like `word`, whatever its letter case.
pub fn nearest<'a>(word: &str, choices: &'a [impl AsRef<str>]) -> &'a str {
    let word: String = word.chars().take(100).flat_map(char::to_lowercase).collect();
    let likeness = |choice: &str| strsim::normalized_damerau_levenshtein(&word, choice);
    let choices = choices.iter().map(AsRef::as_ref);
    choices.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
