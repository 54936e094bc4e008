//! Paths in the commands that messages suggest.

use std::path::Path;

use crate::terminal::output::printable;

/// A path as it must be typed in a shell.
pub(crate) fn typed(path: &Path) -> String {
    let text = printable(&path.to_string_lossy());
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    if text.chars().all(|c| c.is_alphanumeric() || "/._-+=,:@".contains(c)) {
        return text;
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
