//! The `biomorph` preset.

use sphyl_genome::biomorph::BiomorphSettings;

use super::{Config, FitnessSettings};
use crate::{GenomeSettings, Task};

impl Config {
    /// Dawkins' biomorphs and their gaits, selected for speed on land in m/s.
    pub fn biomorph() -> Self {
        let mut genome = BiomorphSettings::default();
        // A trial costs as much as its branches, and twigs add little to a gait.
        genome.max_branches = 32;
        Self {
            task: Task::Walk,
            population: 150,
            generations: 60,
            fitness: FitnessSettings { length_exponent: 0.0, ..FitnessSettings::default() },
            genome: GenomeSettings::Biomorph(genome),
            ..Self::default()
        }
    }
}
