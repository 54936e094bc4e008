//! Ground given as heights on a grid, as MJCF's `hfield`.

use glam::{DVec2, DVec3};

/// Heights over a rectangle that is centred on its frame's origin. Each cell is two triangles, cut
/// from its least corner to its greatest.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightField {
    /// Along x and y.
    pub half_size: DVec2,
    /// How many samples there are along x and along y; at least two.
    pub counts: [usize; 2],
    /// In metres, from 0 up. Row by row, with x changing fastest.
    pub heights: Vec<f32>,
    /// How deep the solid under z = 0 is.
    pub base: f64,
}

impl HeightField {
    /// The size of a cell.
    pub fn cell(&self) -> DVec2 {
        2.0 * self.half_size / (DVec2::new(self.counts[0] as f64, self.counts[1] as f64) - 1.0)
    }

    /// The height and the unit normal at a place, if that is within the rectangle.
    pub fn surface(&self, at: DVec2) -> Option<(f64, DVec3)> {
        if !at.abs().cmple(self.half_size).all() {
            return None;
        }
        let (cell, [columns, rows]) = (self.cell(), self.counts);
        let at = (at + self.half_size) / cell;
        let (column, row) = ((at.x as usize).min(columns - 2), (at.y as usize).min(rows - 2));
        let within = at - DVec2::new(column as f64, row as f64);
        let corner = |x: usize, y: usize| f64::from(self.heights[(row + y) * columns + column + x]);
        let rise = if within.x > within.y {
            DVec2::new(corner(1, 0) - corner(0, 0), corner(1, 1) - corner(1, 0))
        } else {
            DVec2::new(corner(1, 1) - corner(0, 1), corner(0, 1) - corner(0, 0))
        };
        Some((corner(0, 0) + rise.dot(within), (-rise / cell).extend(1.0).normalize()))
    }

    /// The greatest height.
    pub fn highest(&self) -> f64 {
        self.heights.iter().copied().fold(0.0, f32::max).into()
    }

    /// No slope is steeper than this.
    pub(crate) fn steepest(&self) -> f64 {
        let rise = |a: &[f32], b: &[f32]| {
            f64::from(a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max))
        };
        let rows = self.heights.chunks(self.counts[0]);
        let along_x = rows.map(|row| rise(row, &row[1..])).fold(0.0, f64::max);
        let along_y = rise(&self.heights, &self.heights[self.counts[0]..]);
        (DVec2::new(along_x, along_y) / self.cell()).length()
    }
}
