//! The released names of items that now have others. Programs that use them keep working.

pub use crate::evaluate::Evaluation as Judgement;
pub use crate::evaluate::evaluate as judge;
use crate::population::{Creature, Individual};
pub use crate::population::{Thresholds as Bars, Victory as Title};
pub use crate::task::TaskDefinition as Rules;
pub use crate::trial::{Execution as Control, Perturbation as Nudge};

impl Creature {
    /// The released name of [`Creature::champion_since`].
    pub fn crowned_in(&self) -> u32 {
        self.champion_since()
    }
}

impl Individual {
    /// The released name of [`Individual::champion_since`].
    pub fn crowned_in(&self) -> u32 {
        self.champion_since()
    }
}
