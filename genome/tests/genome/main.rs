//! The genome crate through its public interface.

mod biomorph;
mod brain;
mod cells;
mod colour;
mod framsticks;
mod golem;
mod growth;
mod mirror;
mod plans;
mod scope;
mod stored;
mod support;
mod swarm;
mod variation;
