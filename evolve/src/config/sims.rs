//! The preset `sims`.

use sphyl_genome::graph::GraphSettings;

use super::Config;
use crate::{CompeteSettings, GenomeSettings, SearchMethod, SearchSettings};

impl Config {
    /// The set-up of Sims (1994): boxes, seven joints and torque effectors. A fifth survive, and
    /// have offspring in proportion to their fitness.
    pub fn sims() -> Self {
        let search = SearchSettings::taylor_massey();
        Self {
            search: SearchSettings { method: SearchMethod::Proportional, ..search },
            genome: GenomeSettings::Graph(GraphSettings::sims()),
            compete: CompeteSettings { species: 2, start: 1.0, ..CompeteSettings::default() },
            ..Self::taylor_massey()
        }
    }
}
