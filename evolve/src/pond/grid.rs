//! Finds what is within sight, without looking at the whole pond.

use glam::DVec3;

use crate::settings::PondSettings;

/// More would cost more to clear than they save.
const MOST_COLUMNS: usize = 128;

/// Numbered points, in square columns of water that are at least as wide as a swimmer sees.
pub(super) struct Grid<'a> {
    pond: &'a PondSettings,
    /// Along each side: one, or at least three, so that the columns around one are all different.
    side: usize,
    columns: Vec<Vec<(usize, DVec3)>>,
}

impl<'a> Grid<'a> {
    pub(super) fn new(
        pond: &'a PondSettings,
        points: impl Iterator<Item = (usize, DVec3)>,
    ) -> Self {
        let side = ((pond.size / pond.sight) as usize).min(MOST_COLUMNS);
        let side = if side < 3 { 1 } else { side };
        let mut grid = Self { pond, side, columns: vec![Vec::new(); side * side] };
        for (number, point) in points {
            let [x, y] = grid.column_of(point);
            grid.columns[y * side + x].push((number, point));
        }
        grid
    }

    fn column_of(&self, point: DVec3) -> [usize; 2] {
        let place = |along: f64| ((along / self.pond.size + 0.5) * self.side as f64) as usize;
        [point.x, point.y].map(|along| place(along).min(self.side - 1))
    }

    /// Each point within sight of `eye`, with the shortest way to it.
    pub(super) fn seen_from(&self, eye: DVec3) -> impl Iterator<Item = (usize, DVec3)> {
        let (&Self { pond, side, .. }, [x, y]) = (self, self.column_of(eye));
        let around =
            move |middle: usize| (0..side.min(3)).map(move |k| (middle + side + k - 1) % side);
        let columns =
            around(y).flat_map(move |y| around(x).map(move |x| &self.columns[y * side + x]));
        let ways = columns.flatten().map(move |&(number, point)| (number, pond.offset(eye, point)));
        ways.filter(move |(_, way)| way.length_squared() <= pond.sight * pond.sight)
    }
}

#[cfg(test)]
mod tests {
    use sphyl_genome::stream;

    use super::*;

    #[test]
    fn it_sees_what_a_look_at_all_nine_images_of_the_pond_does() {
        for sight in [0.3, 7.0, 20.0, 25.0, 200.0] {
            let (pond, rng) = (PondSettings { sight, ..Default::default() }, &mut stream(1, &[]));
            let points: Vec<DVec3> = (0..300).map(|_| pond.anywhere(rng)).collect();
            let grid = Grid::new(&pond, points.iter().copied().enumerate());
            for &eye in &points[..40] {
                let images =
                    (0..9).map(|k| DVec3::new(f64::from(k % 3 - 1), f64::from(k / 3 - 1), 0.0));
                let gap = |point: DVec3| {
                    images
                        .clone()
                        .map(|it| (point + it * pond.size).distance(eye))
                        .fold(1e9, f64::min)
                };
                let mut seen: Vec<_> = grid.seen_from(eye).collect();
                seen.sort_by_key(|(number, _)| *number);
                let expected = (0..points.len()).filter(|&number| gap(points[number]) <= sight);
                assert!(seen.iter().map(|it| it.0).eq(expected), "{sight}");
                assert!(
                    seen.iter().all(|&(it, way)| (way.length() - gap(points[it])).abs() < 1e-9)
                );
            }
        }
    }
}
