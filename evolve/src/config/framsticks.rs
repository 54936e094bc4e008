//! The `framsticks` preset.

use super::Config;
use crate::{GenomeSettings, Task};

impl Config {
    /// Framsticks' f1 genotypes, on land.
    pub fn framsticks() -> Self {
        Self {
            task: Task::Walk,
            genome: GenomeSettings::Framsticks(Default::default()),
            ..Self::default()
        }
    }
}
