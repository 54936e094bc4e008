//! The breeding page: what it shows, and what it can ask for.

mod cards;
pub(crate) mod kind;
pub(crate) mod routes;
mod swarms;
