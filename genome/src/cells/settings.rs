//! The choices that shape a developmental encoding.

use serde::{Deserialize, Serialize};

use super::network::GENES;
use crate::GenomeError;
use crate::encoding::within;
use crate::graph::GraphSettings;

/// How large networks and bodies can be, and how they vary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CellsSettings {
    /// The genes of a random network. Those after the seventh only regulate others and set traits.
    pub genes: usize,
    /// The rounds of division.
    pub rounds: usize,
    /// A body with fewer cells is rejected.
    pub min_parts: usize,
    /// No cell divides in a round that would give more cells than this.
    pub max_parts: usize,
    /// Whether sensor cells see a light: 0 or 1.
    pub lights: usize,
    /// The typical change in a mutated number, as a share of its range.
    pub mutation_size: f64,
}

impl Default for CellsSettings {
    fn default() -> Self {
        Self { genes: 8, rounds: 5, min_parts: 5, max_parts: 16, lights: 0, mutation_size: 0.15 }
    }
}

impl CellsSettings {
    pub(super) fn check(&self) -> Result<(), GenomeError> {
        within("genes", self.genes, GENES)?;
        within("rounds", self.rounds, [1, 64])?;
        within("max_parts", self.max_parts, [3, 64])?;
        within("min_parts", self.min_parts, [1, self.max_parts])?;
        // One round gives three cells at most, and two give six.
        if self.rounds < 3 && self.min_parts > 3 * self.rounds {
            return Err(GenomeError::new("rounds", "are too few to grow `min_parts` cells"));
        }
        within("lights", self.lights, [0, 1])?;
        within("mutation_size", self.mutation_size, [0.001, 1.0])
    }

    /// Cells have the sizes and the strength of the graph's parts, so the two can be compared.
    pub(super) fn of_parts(&self) -> GraphSettings {
        let Self { min_parts, max_parts, lights, .. } = *self;
        GraphSettings { min_parts, max_parts, lights, motion_sensors: true, ..Default::default() }
    }
}
