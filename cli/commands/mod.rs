//! A module for each subcommand, with an `Args` and a `run`. None imports another.

pub(crate) mod audit;
pub(crate) mod bench;
pub(crate) mod biomorph;
pub(crate) mod breed;
pub(crate) mod compare;
pub(crate) mod completions;
pub(crate) mod dynamics;
pub(crate) mod eval;
pub(crate) mod evolve;
pub(crate) mod export;
pub(crate) mod import;
pub(crate) mod inspect;
pub(crate) mod mutate;
mod playback;
pub(crate) mod probe;
pub(crate) mod race;
pub(crate) mod random;
pub(crate) mod render;
pub(crate) mod report;
pub(crate) mod resume;
pub(crate) mod sim;
pub(crate) mod status;
pub(crate) mod swarm;
pub(crate) mod sweep;
pub(crate) mod train;
pub(crate) mod view;
pub(crate) mod zoo;
