//! Paths in the commands that messages suggest.

use std::path::Path;

use crate::terminal::output::printable;

/// A path as it must be typed in this system's shells.
pub(crate) fn typed(path: &Path) -> String {
    let text = printable(&path.to_string_lossy());
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    if cfg!(windows) { for_windows(text) } else { for_unix(text) }
}

fn is_plain(text: &str, also: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || also.contains(c))
}

fn for_unix(text: String) -> String {
    if is_plain(&text, "/._-+=,:@") { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// cmd.exe passes single quotes on; it and PowerShell both remove double ones, which no path holds.
fn for_windows(text: String) -> String {
    if is_plain(&text, r"\/._-+=:@") && !text.starts_with('@') {
        return text;
    }
    // A backslash would escape the closing quote.
    format!("\"{}\"", text.trim_end_matches('\\'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_get_double_quotes_and_only_if_they_need_any() {
        for (path, quoted) in [
            (r"runs\walk-001", r"runs\walk-001"),
            (r"C:\runs\walk-001@0", r"C:\runs\walk-001@0"),
            (r"C:\Users\Ann O'Neil\run", r#""C:\Users\Ann O'Neil\run""#),
            (r"R&D\run\", r#""R&D\run""#),
        ] {
            assert_eq!(for_windows(path.into()), quoted);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_shell_reads_a_path_back() {
        for path in ["runs/walk-001", r"Ann O'Neil\$HOME `x` *"] {
            let script = format!("printf %s {}", typed(Path::new(path)));
            let read = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            assert_eq!(read.stdout, path.as_bytes());
        }
    }
}
