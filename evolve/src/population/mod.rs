//! Individuals, creatures, their lineage and their statistics: plain data, with no file format.

mod archive;
mod creature;
mod individual;
mod lineage;
mod stats;
mod variation;

pub use archive::{Archive, Elite};
pub use creature::Creature;
pub(crate) use individual::first_physics_version;
pub use individual::{Individual, Operator, Origin, Parent, Score, Thresholds, Victory};
pub use lineage::Ancestry;
pub(crate) use lineage::{Lineage, LineageEntry};
pub use stats::{StatsRow, StatsTable, Totals};
pub use variation::Variation;
