//! Every file format, and nothing else. docs/formats.md describes them for users.
//!
//! All that can grow is stored with its field names. So a new gene, setting or measure needs only a
//! `#[serde(default)]` that means what its absence meant.

pub(crate) mod ancestry;
pub(crate) mod archive;
pub(crate) mod checkpoint;
mod config;
mod creature;
pub(crate) mod files;
mod founders;
pub(crate) mod gallery;
pub(crate) mod journal;
mod lock;
pub(crate) mod run_folder;
mod sources;
pub(crate) mod stats;
pub(crate) mod study;
pub(crate) mod table;
mod trainee;
mod v1;
pub(crate) mod version;

pub use files::Draft;
pub use founders::OpenCreature;
pub(crate) use founders::is_founders_file;
pub(crate) use lock::Lock;
pub use run_folder::RunFolder;
pub use sources::ConfigSources;
pub use trainee::Trainee;
