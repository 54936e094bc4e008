//! What a biomorph inherits, and the range of each gene.

use serde::{Deserialize, Serialize};

use super::Gait;
use crate::GenomeError;
use crate::encoding::within;

pub(super) const VECTOR: [i32; 2] = [-9, 9];
pub(super) const DEPTH: [i32; 2] = [1, 8];
pub(super) const SEGMENTS: [i32; 2] = [1, 8];
pub(super) const SPACING: [i32; 2] = [2, 12];
pub(super) const GRADIENT: [i32; 2] = [-9, 9];
pub(super) const AMPLITUDE: [f64; 2] = [0.5, 8.0];
pub(super) const FREQUENCY: [f64; 2] = [0.5, 5.0];
pub(super) const LAG: [f64; 2] = [-180.0, 180.0];

/// The place of g4, the trunk's length, among [`Genome::vectors`].
pub(super) const TRUNK: usize = 3;

/// A biomorph's shape and gait.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Genome {
    /// g1 to g8, from −9 to 9. g1, g2 and g3 are how far the inner, middle and outer branches
    /// reach sideways, and g5, g6 and g7 how far they rise. g4 is the trunk, and g8 the tail.
    #[doc(hidden)]
    pub vectors: [i32; 8],
    /// g9: the levels of branching, from 1 to 8.
    #[doc(hidden)]
    pub depth: i32,
    /// How many trees stand one above another, from 1 to 8.
    #[doc(hidden)]
    pub segments: i32,
    /// The height from one segment to the next, from 2 to 12.
    #[doc(hidden)]
    pub spacing: i32,
    /// How the inner and the outer branches grow from segment to segment, from −9 to 9.
    #[doc(hidden)]
    pub gradients: [i32; 2],
    /// How many levels have joints, from 1 to 8. Deeper branches are carried rigidly.
    #[doc(hidden)]
    pub joint_depth: i32,
    /// The pattern in which the joints swing.
    #[doc(hidden)]
    pub gait: Gait,
    /// The greatest speed of a joint, from 0.5 to 8 rad/s.
    #[doc(hidden)]
    pub amplitude: f64,
    /// From 0.5 to 5 Hz.
    #[doc(hidden)]
    pub frequency: f64,
    /// How far each level swings behind the one before, from −180 to 180 degrees.
    #[doc(hidden)]
    pub lag: f64,
    /// Whether it is the four-legged test walker, which has only an amplitude and a frequency.
    #[doc(hidden)]
    pub walker: bool,
}

impl Genome {
    /// Dawkins' nine genes, with one segment, three jointed levels and the automatic gait.
    pub const fn new(genes: [i32; 9]) -> Self {
        let [vectors @ .., depth] = genes;
        Self {
            vectors,
            depth,
            segments: 1,
            spacing: 4,
            gradients: [0; 2],
            joint_depth: 3,
            gait: Gait::Auto,
            amplitude: 5.0,
            frequency: 2.5,
            lag: 0.0,
            walker: false,
        }
    }

    /// One that passes can be drawn.
    pub(super) fn check_ranges(&self) -> Result<(), GenomeError> {
        for (index, &gene) in self.vectors.iter().enumerate() {
            // The name is made only for a fault: every child is checked.
            let named = |error| GenomeError { place: format!("g{}", index + 1), ..error };
            within("", gene, VECTOR).map_err(named)?;
        }
        within("g9 (depth)", self.depth, DEPTH)?;
        within("segments", self.segments, SEGMENTS)?;
        within("spacing", self.spacing, SPACING)?;
        self.gradients.iter().try_for_each(|&gene| within("gradients", gene, GRADIENT))?;
        within("joint_depth", self.joint_depth, DEPTH)?;
        within("amplitude", self.amplitude, AMPLITUDE)?;
        within("frequency", self.frequency, FREQUENCY)?;
        within("lag", self.lag, LAG)
    }

    pub(super) fn check_trunk(&self) -> Result<(), GenomeError> {
        if self.vectors[TRUNK] != 0 {
            return Ok(());
        }
        let problem = "is 0, so there is no body: g4 is the length of the trunk, every other \
            branch grows from the trunk, and a branch of no length is cut off with all that it \
            carries. Any other value works, such as 1 or -1";
        Err(GenomeError::new("g4", problem))
    }
}
