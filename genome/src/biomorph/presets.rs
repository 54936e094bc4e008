//! The biomorphs that have names.

use super::{Gait, Genome};

/// The four-legged test walker. It is tall and narrow, and the usual swing would topple it.
const WALKER: Genome = Genome {
    walker: true,
    amplitude: 1.0,
    frequency: 2.0,
    ..Genome::new([0, 0, 0, 1, 0, 0, 0, 0, 1])
};

/// The six designs of "Building Locomotion", its test walker, and three of Dawkins' own.
///
/// Dawkins' y runs down the screen, so his g4 to g8 are negated here. His tree's genes are five
/// times these, which draws the same figure.
pub const PRESETS: &[(&str, Genome)] = &[
    ("table", design([4, 6, 4, 2, -5, -7, -5, 0, 4], Gait::Crawl)),
    ("spider", design([6, 4, 6, 1, -3, -5, -3, 0, 5], Gait::Crawl)),
    ("snake", segmented(6, design([2, 1, 0, 1, -1, -1, 0, 0, 2], Gait::Wiggle))),
    ("caterpillar", segmented(4, design([3, 4, 2, 1, -4, -5, -3, 0, 3], Gait::Crawl))),
    ("jellyfish", design([5, 7, 5, 3, -2, -3, -2, -3, 4], Gait::Pulse)),
    ("crab", design([3, 9, 4, 1, -2, -6, -3, 0, 4], Gait::Wiggle)),
    ("walker", WALKER),
    ("tree", Genome::new([-2, -4, -4, 3, 3, 0, -3, -3, 7])),
    ("insect", Genome::new([1, 1, -4, -1, 1, 2, -8, 4, 6])),
    ("chess", Genome::new([-1, 3, -3, 3, -1, 2, -6, 5, 7])),
];

const fn design(genes: [i32; 9], gait: Gait) -> Genome {
    Genome { gait, ..Genome::new(genes) }
}

const fn segmented(segments: i32, genome: Genome) -> Genome {
    Genome { segments, spacing: 3, joint_depth: 2, ..genome }
}
