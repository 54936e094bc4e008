//! A biomorph in the plane, as Dawkins drew it.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::tree::Tree;
use super::{Genome, walker};

/// The side of the picture, and of the square in it that the figure fits.
const PAGE: f64 = 400.0;
const FIGURE: f64 = 360.0;
/// The widths of a trunk's stroke, and of the finest twig's.
const STROKES: [f64; 2] = [4.0, 1.5];

/// One stroke of a drawing, in the genes' own units and with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// The end nearer the trunk.
    pub start: [f64; 2],
    /// The other end.
    pub end: [f64; 2],
    /// How many branchings lie before it: 0 for a trunk and for the spine.
    pub level: i32,
}

impl Line {
    pub(super) fn new(start: DVec3, end: DVec3, level: i32) -> Self {
        Self { start: start.xz().into(), end: end.xz().into(), level }
    }
}

impl Genome {
    /// Its drawing: 2^depth − 1 branches for each segment, then the spine between the segments.
    ///
    /// As in Dawkins' program, a branch of no length still forks, so g4 = 0 has a drawing.
    pub fn lines(&self) -> Vec<Line> {
        if self.walker {
            return walker::side_view();
        }
        let tree = Tree::in_plane(self);
        let branches = tree.branches.iter().map(|it| Line::new(it.start, it.end, it.level));
        let spine = (1..tree.segments).map(|s| Line::new(tree.origin(s - 1), tree.origin(s), 0));
        branches.chain(spine).collect()
    }

    /// Its drawing as an SVG file, scaled to fill a square.
    pub fn svg(&self) -> String {
        let lines = self.lines();
        let points = lines.iter().flat_map(|line| [line.start, line.end]).map(DVec2::from);
        let (low, high) = points.fold((DVec2::MAX, DVec2::MIN), |(a, b), p| (a.min(p), b.max(p)));
        let scale = DVec2::new(FIGURE, -FIGURE) / (high - low).max_element().max(1.0);
        let on_page =
            |point: [f64; 2]| (DVec2::from(point) - low.midpoint(high)) * scale + PAGE / 2.0;
        let deepest = lines.iter().map(|line| line.level).fold(1, i32::max);

        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{PAGE}\" height=\"{PAGE}\" \
             viewBox=\"0 0 {PAGE} {PAGE}\" role=\"img\">\n<title>Biomorph</title>\n\
             <desc>{self}</desc>\n<rect width=\"{PAGE}\" height=\"{PAGE}\" fill=\"#fff\"/>\n\
             <g stroke=\"#1d2430\" stroke-linecap=\"round\">\n"
        );
        for line in &lines {
            let ([x1, y1], [x2, y2]) =
                (on_page(line.start).to_array(), on_page(line.end).to_array());
            let share = f64::from(line.level) / f64::from(deepest);
            let width = STROKES[0] + (STROKES[1] - STROKES[0]) * share;
            svg += &format!(
                "<line x1=\"{x1:.2}\" y1=\"{y1:.2}\" x2=\"{x2:.2}\" y2=\"{y2:.2}\" \
                 stroke-width=\"{width:.1}\"/>\n"
            );
        }
        svg + "</g>\n</svg>\n"
    }
}
