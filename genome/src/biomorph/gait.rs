//! The three gaits: how fast and in what phase each joint swings.

use std::f64::consts::{PI, TAU};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Genome;
use super::tree::{Branch, Tree};

/// The original scales every tree to this extent, and drops it from this height.
pub(super) const POST_SIZE: f64 = 3.0;

/// The pattern in which a biomorph's joints swing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Gait {
    /// Crawl if it is tall or has over two segments, wiggle if it is flat, and otherwise pulse.
    Auto,
    /// Left against right, with half a wave along the spine.
    Crawl,
    /// Left against right, with a whole wave from the bottom to the top.
    Wiggle,
    /// Every joint together.
    Pulse,
}

impl Gait {
    /// The automatic choice, then the three that it chooses among.
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Auto, Self::Crawl, Self::Wiggle, Self::Pulse];

    /// Its name, as in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Crawl => "crawl",
            Self::Wiggle => "wiggle",
            Self::Pulse => "pulse",
        }
    }
}

/// A joint's speed: `share` × the amplitude × sin(2π f t + `phase`).
#[derive(Clone, Copy)]
pub(super) struct Swing {
    pub(super) share: f64,
    pub(super) phase: f64,
}

/// Never [`Gait::Auto`].
pub(super) fn chosen(genome: &Genome, tree: &Tree) -> Gait {
    if genome.gait != Gait::Auto {
        return genome.gait;
    }
    let jointed = tree.branches.iter().filter(|branch| branch.level < genome.joint_depth);
    let centres = jointed.map(Branch::middle).chain((0..tree.segments).map(|s| tree.origin(s)));
    let (low, high) = centres.fold((DVec3::ZERO, DVec3::ZERO), |(a, b), p| (a.min(p), b.max(p)));
    let (height, width) = (high.z - low.z, high.x - low.x);
    if tree.segments > 2 || height > 1.5 * width {
        Gait::Crawl
    } else if height < 0.5 * width {
        Gait::Wiggle
    } else {
        Gait::Pulse
    }
}

/// A gait, fitted to one tree.
pub(super) struct Rhythm<'a> {
    tree: &'a Tree,
    gait: Gait,
    /// In radians for each level.
    lag: f64,
    /// From the genes' units to the original's.
    scale: f64,
}

impl<'a> Rhythm<'a> {
    pub(super) fn new(genome: &Genome, tree: &'a Tree) -> Self {
        let (gait, lag) = (chosen(genome, tree), genome.lag.to_radians());
        Self { tree, gait, lag, scale: POST_SIZE / tree.extent() }
    }

    fn along(&self, segment: i32) -> f64 {
        f64::from(segment) / f64::from(self.tree.segments)
    }

    /// Of the hinge below a segment.
    pub(super) fn of_spine(&self, segment: i32) -> Swing {
        let phase = match self.gait {
            Gait::Crawl => PI * self.along(segment),
            Gait::Wiggle => TAU * self.along(segment),
            Gait::Pulse | Gait::Auto => 0.0,
        };
        Swing { share: 0.7, phase }
    }

    pub(super) fn of_branch(&self, branch: &Branch) -> Swing {
        let flex = f64::from(branch.level) / f64::from((self.tree.depth - 1).max(1));
        let reversed_if = |condition: bool| if condition { PI } else { 0.0 };
        let (least, phase) = match self.gait {
            Gait::Crawl => {
                (0.5, PI * self.along(branch.segment) + reversed_if(branch.direction <= 0))
            }
            Gait::Wiggle => (0.4, TAU * self.height(branch) + reversed_if(branch.direction < 0)),
            Gait::Pulse | Gait::Auto => (0.4, 0.0),
        };
        let phase = phase - self.lag * f64::from(branch.level);
        Swing { share: least + (1.0 - least) * flex, phase }
    }

    /// The original's measure, from 0 to 1. It counts the height of the drop, so it is mostly 1.
    fn height(&self, branch: &Branch) -> f64 {
        let spine = f64::from(self.tree.segments) * self.tree.spacing * self.scale;
        ((POST_SIZE + branch.middle().z * self.scale) / spine.max(1.0)).clamp(0.0, 1.0)
    }
}
