//! Printing, progress, signals and exit codes.

pub(crate) mod comparison;
pub(crate) mod examples;
pub(crate) mod failure;
pub(crate) mod findings;
pub(crate) mod help;
pub(crate) mod output;
mod pond;
pub(crate) mod progress;
pub(crate) mod run;
pub(crate) mod shell;
pub(crate) mod signals;
mod summary;
pub(crate) mod table;
