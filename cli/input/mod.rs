//! What arguments, flags and standard input stand for, where several commands take the same.

pub(crate) mod against;
pub(crate) mod args;
pub(crate) mod controls;
pub(crate) mod creatures;
pub(crate) mod destination;
pub(crate) mod engine;
pub(crate) mod environment;
pub(crate) mod model_file;
pub(crate) mod motion;
pub(crate) mod names;
pub(crate) mod presets;
pub(crate) mod provenance;
pub(crate) mod question;
pub(crate) mod settings;
pub(crate) mod shown_model;
pub(crate) mod stream;
pub(crate) mod swarms;
mod table;
pub(crate) mod threads;
pub(crate) mod training;
pub(crate) mod zoo;
