//! The genome crate through its public interface.

mod brain;
mod growth;
mod mirror;
mod stored;
mod support;
mod swarm;
mod variation;
