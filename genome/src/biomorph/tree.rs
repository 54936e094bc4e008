//! Dawkins' rule: the branches that genes unfold into, in the genes' own units and with z up.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DVec3;

use super::genes::{DEPTH, SEGMENTS};
use super::{BiomorphSettings, Genome};

/// The most levels in a body that has several segments.
const SEGMENTED_DEPTH: i32 = 6;
/// In a body, a shorter branch is cut off with all that it carries.
const SHORTEST: f64 = 0.001;

pub(super) struct Branch {
    /// `None` for a trunk.
    pub(super) parent: Option<usize>,
    pub(super) segment: i32,
    /// 0 for a trunk.
    pub(super) level: i32,
    /// Steps to the right of the trunk's direction, from −3 to 4.
    pub(super) direction: i32,
    pub(super) start: DVec3,
    pub(super) end: DVec3,
}

impl Branch {
    pub(super) fn middle(&self) -> DVec3 {
        self.start.midpoint(self.end)
    }
}

pub(super) struct Tree {
    pub(super) segments: i32,
    pub(super) depth: i32,
    pub(super) spacing: f64,
    /// Segment by segment, depth first.
    pub(super) branches: Vec<Branch>,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Plane,
    /// Each direction is turned 45° further about the vertical.
    Space,
}

impl Tree {
    /// In the plane y = 0, with every segment and level.
    pub(super) fn in_plane(genome: &Genome) -> Self {
        Self::unfold(genome, genome.segments, genome.depth, Layout::Plane)
    }

    pub(super) fn in_space(genome: &Genome, settings: &BiomorphSettings) -> Self {
        let (segments, depth) = body_levels(genome, settings);
        Self::unfold(genome, segments, depth, Layout::Space)
    }

    fn unfold(genome: &Genome, segments: i32, depth: i32, layout: Layout) -> Self {
        // Callers can set any gene, and the work doubles with each level.
        let (segments, depth) = (segments.clamp(1, SEGMENTS[1]), depth.clamp(1, DEPTH[1]));
        let mut tree = Self { segments, depth, spacing: genome.spacing.into(), branches: vec![] };
        for segment in 0..segments {
            let along = f64::from(segment) / f64::from(segments);
            let mut buds = vec![(None, 0, 0, tree.origin(segment))];
            while let Some((parent, level, direction, start)) = buds.pop() {
                let reach = f64::from(depth - level) * vector(genome, direction, along, layout);
                if layout == Layout::Space && reach.length() < SHORTEST {
                    continue;
                }
                let (index, end) = (tree.branches.len(), start + reach);
                tree.branches.push(Branch { parent, segment, level, direction, start, end });
                if level + 1 < depth {
                    let turned = |step: i32| (direction + step + 3).rem_euclid(8) - 3;
                    buds.extend([1, -1].map(|step| (Some(index), level + 1, turned(step), end)));
                }
            }
        }
        tree
    }

    /// Where a segment's trunk starts.
    pub(super) fn origin(&self, segment: i32) -> DVec3 {
        DVec3::Z * self.spacing * f64::from(segment)
    }

    /// The largest coordinate, of either sign, of any branch's end or segment's origin.
    pub(super) fn extent(&self) -> f64 {
        let ends = self.branches.iter().map(|branch| branch.end.abs().max_element());
        ends.fold(self.origin(self.segments - 1).z, f64::max)
    }
}

/// The segments and the depth that a body has.
pub(super) fn body_levels(genome: &Genome, settings: &BiomorphSettings) -> (i32, i32) {
    let segments = genome.segments.min(settings.max_segments);
    (segments, if segments > 1 { genome.depth.min(SEGMENTED_DEPTH) } else { genome.depth })
}

/// One direction's vector, in the segment that is this share of the way `along` the spine.
fn vector(genome: &Genome, direction: i32, along: f64, layout: Layout) -> DVec3 {
    let [g1, g2, g3, g4, g5, g6, g7, g8] = genome.vectors.map(f64::from);
    let [inner, outer] = genome.gradients.map(|gradient| 1.0 + f64::from(gradient) * along);
    // The bearing is the sine and cosine of 45° × the direction.
    let (sideways, up, growth, [sin, cos]) = match direction.abs() {
        0 => (0.0, g4, 1.0, [0.0; 2]),
        1 => (g1, g5, inner, [FRAC_1_SQRT_2, FRAC_1_SQRT_2]),
        2 => (g2, g6, 1.0, [1.0, 0.0]),
        3 => (g3, g7, outer, [FRAC_1_SQRT_2, -FRAC_1_SQRT_2]),
        _ => (0.0, g8, 1.0, [0.0; 2]),
    };
    let (side, sideways, up) = (f64::from(direction.signum()), sideways * growth, up * growth);
    match layout {
        Layout::Plane => DVec3::new(side * sideways, 0.0, up),
        Layout::Space => DVec3::new(side * sideways.abs() * sin, -sideways.abs() * cos, up),
    }
}
