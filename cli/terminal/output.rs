//! All printing: results to standard output, and everything else to standard error.
//! `println!` would panic on a closed pipe or a full disk.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use serde::Serialize;

use crate::terminal::failure::quiet_exit;

thread_local! {
    /// Within [`quietly`], the warnings so far.
    static KEPT: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Does `work` with no notes from this thread, and gives its warnings instead of printing them.
pub fn quietly<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    let outer = KEPT.replace(Some(Vec::new()));
    (work(), KEPT.replace(outer).unwrap_or_default())
}

/// Prints a line of results. If the reader has gone, the error ends the command with exit code 0.
pub(crate) fn line(text: impl Display) -> anyhow::Result<()> {
    writeln!(io::stdout().lock(), "{text}").map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => quiet_exit(0),
        _ => anyhow::anyhow!("cannot write to standard output: {error}"),
    })
}

/// Prints a result as one line of JSON.
pub(crate) fn json_line(value: &impl Serialize) -> anyhow::Result<()> {
    line(serde_json::to_string(value)?)
}

/// Prints progress or an error.
pub(crate) fn note(text: impl Display) {
    if KEPT.with_borrow(Option::is_some) {
        return;
    }
    let text = text.to_string();
    let lines: Vec<String> = text.lines().map(printable).collect();
    // If standard error cannot be written, there is nowhere left to say so.
    let _ = writeln!(io::stderr().lock(), "{}", lines.join("\n"));
}

/// Prints a warning.
pub(crate) fn warn(text: impl Display) {
    KEPT.with_borrow_mut(|kept| kept.iter_mut().for_each(|kept| kept.push(text.to_string())));
    note(format!("warning: {text}"));
}

/// Users' text without the control characters that a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    text.replace('\t', " ").replace(char::is_control, "\u{FFFD}")
}

/// Such as "1 run" or "3 runs".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// To three significant figures, or to the unit if it is larger.
pub(crate) fn figure(value: f64) -> String {
    match libm::log10(value.abs()).floor() {
        _ if value == 0.0 => "0".into(),
        power if (-4.0..15.0).contains(&power) => format!("{value:.*}", (2.0 - power) as usize),
        _ => format!("{value:.2e}"),
    }
}
