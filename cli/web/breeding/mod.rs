//! The breeding page: what it shows, and what it can ask for.

mod flocks;
pub(crate) mod kind;
pub(crate) mod routes;
mod showing;
