//! Settings laid over each other, and checked. Each mistake is traced to its line or flag.

mod check;
mod layers;
mod overrides;
mod table;

pub(crate) use layers::resolve_over;
pub use overrides::Override;
pub(crate) use overrides::keeps_case;
pub(crate) use table::{find, leaves, to_table};
