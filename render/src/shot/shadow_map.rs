//! The shadows of skins. One pass of rays from the sun finds the top of each column of light, and a
//! point is then shaded by comparing it with the columns around its own.

use std::array;

use sphyl_physics::glam::{Mat3, Vec2, Vec3};

use super::primitive::{PENUMBRA, Primitive};

/// The side of a column, in body sizes, unless there would be more than `MOST_COLUMNS` in a row.
const FINEST: f32 = 1.0 / 256.0;
const MOST_COLUMNS: f32 = 384.0;
/// The side of the square of columns that a point is compared with.
const WINDOW: usize = 8;
/// The least half width of a shadow's edge, in columns: enough to hide their corners.
const SHARPEST: f32 = 1.8;
/// The height of a column in which there is nothing.
const EMPTY: f32 = -1e9;

pub(super) struct ShadowMap {
    /// Turns the scene's axes so that z points at the sun.
    to_map: Mat3,
    /// The side of a column, and the place of the first, in body sizes.
    side: f32,
    corner: Vec2,
    size: [usize; 2],
    /// Row by row, in sides of a column.
    heights: Vec<f32>,
}

impl ShadowMap {
    /// `None` if there are no solids. Each must have a skin.
    pub(super) fn new(solids: &[&Primitive], to_sun: Vec3) -> Option<Self> {
        let (across, along) = to_sun.any_orthonormal_pair();
        let from_map = Mat3::from_cols(across, along, to_sun);
        let to_map = from_map.transpose();
        let bounds = |solid: &Primitive| {
            let (centre, half) = (to_map * solid.centre, (to_map * solid.axes).abs() * solid.core);
            (centre - half, centre + half)
        };
        let mut boxes: Vec<_> = solids.iter().map(|&solid| (bounds(solid), solid)).collect();
        let (low, high) =
            boxes.iter().map(|it| it.0).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let extent = (high - low).truncate();
        let side = FINEST.max(extent.max_element() / MOST_COLUMNS);
        let corner = low.truncate() - WINDOW as f32 * side;
        let size = (extent / side).to_array().map(|columns| columns as usize + 2 * WINDOW + 2);

        // The highest first, so that rays at the others can stop early.
        boxes.sort_by(|(a, _), (b, _)| b.1.z.total_cmp(&a.1.z));
        let mut heights = vec![EMPTY; size[0] * size[1]];
        for ((low, high), solid) in boxes {
            let [first, last] = [low, high].map(|at| (at.truncate() - corner) / side);
            let top = high.z + side;
            for row in first.y as usize..size[1].min(last.y as usize + 1) {
                for column in first.x as usize..size[0].min(last.x as usize + 1) {
                    let height = &mut heights[row * size[0] + column];
                    let start = (corner + Vec2::new(column as f32, row as f32) * side).extend(top);
                    if let Some(depth) = solid.meet_sunbeam(from_map * start, top - *height * side)
                    {
                        *height = (top - depth) / side;
                    }
                }
            }
        }
        Some(Self { to_map, side, corner, size, heights })
    }

    /// The share of the sun that reaches a point of a surface. A shadow's edge is softer the
    /// further it falls.
    pub(super) fn sunlight(&self, point: Vec3, normal: Vec3) -> f32 {
        let (normal, half) = (self.to_map * normal, (WINDOW / 2) as f32);
        // Lifted off the surface, so that the surface does not shade itself.
        let at = (self.to_map * point - self.corner.extend(0.0)) / self.side + normal;
        let first = at.truncate() - (half - 1.0);
        let [column, row] = first.to_array().map(|it| it as usize);
        if first.min_element() < 0.0
            || column >= self.size[0] - WINDOW
            || row >= self.size[1] - WINDOW
        {
            return 1.0;
        }
        let offsets = |first: usize, at: f32| -> [f32; WINDOW] {
            array::from_fn(|step| first as f32 - at + step as f32)
        };
        let (xs, ys) = (offsets(column, at.x), offsets(row, at.y));
        // How far each column's top is above the surface's tangent plane.
        let slope = -normal.truncate() / normal.z.max(0.2);
        let gaps: [[f32; WINDOW]; WINDOW] = array::from_fn(|y| {
            let heights = &self.heights[(row + y) * self.size[0] + column..][..WINDOW];
            let level = at.z + slope.y * ys[y] + 0.5;
            array::from_fn(|x| positive(heights[x] - level - slope.x * xs[x]))
        });
        if !gaps.as_flattened().iter().fold(false, |any, &gap| any | (gap > 0.0)) {
            return 1.0;
        }
        let blocked = gaps.map(|row| row.map(|gap| if gap < 1.0 { gap } else { 1.0 }));
        let mean = |values: &[[f32; WINDOW]; WINDOW], radius: f32| {
            let weights = |offsets: [f32; WINDOW]| offsets.map(|it| positive(radius - it.abs()));
            let (across, down, mut sums) = (weights(xs), weights(ys), [0.0; WINDOW]);
            for (row, weight) in values.iter().zip(down) {
                sums = array::from_fn(|x| sums[x] + row[x] * weight);
            }
            let sum: f32 = sums.iter().zip(across).map(|(sum, weight)| sum * weight).sum();
            sum / (across.iter().sum::<f32>() * down.iter().sum::<f32>())
        };
        let fall = mean(&gaps, half) / mean(&blocked, half).max(1e-9);
        1.0 - mean(&blocked, (SHARPEST + PENUMBRA[1] * fall).min(half)).min(1.0)
    }
}

/// Unlike `max`, this is one instruction.
fn positive(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}
