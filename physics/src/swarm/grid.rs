//! Finds each agent's neighbours, at a cost that depends on the density and not on the count.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::Vec2;

use super::{Edges, Space, nearest_image};

/// Neighbours are summed in this many running totals, whatever the processor's vectors hold.
const WIDTH: usize = 8;
/// Nearer than this, two agents push each other no harder.
const LEAST_SQUARE: f32 = 1e-12;

/// Sums over the agents that one agent sees.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Neighbours {
    pub(super) count: f32,
    /// Σ (xj − x)
    pub(super) offset: Vec2,
    /// Σ vj
    pub(super) velocity: Vec2,
    /// Σ (xj − x) / |xj − x|²
    pub(super) crowding: Vec2,
}

/// The agents, sorted into square cells that are no smaller than the longest sight.
#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    /// Cells along each side.
    across: usize,
    period: f32,
    /// Each agent's cell, and its place in `sorted`.
    homes: Vec<(usize, usize)>,
    /// Where each cell begins in `sorted`, row by row, and where the last ends.
    starts: Vec<usize>,
    /// x, y, vx and vy, padded so that `WIDTH` can be read from any place.
    sorted: [Vec<f32>; 4],
}

impl Grid {
    pub(super) fn fill(
        &mut self,
        positions: &[Vec2],
        velocities: &[Vec2],
        reach: f32,
        space: Space,
    ) {
        let (corner, side) = if space.edges == Edges::Open {
            let low = positions.iter().fold(Vec2::INFINITY, |low, &at| low.min(at));
            (low, positions.iter().map(|&at| (at - low).max_element()).fold(1.0, f32::max))
        } else {
            (Vec2::ZERO, space.side)
        };
        // The margin is for rounding. With a short sight, more cells than agents would only be empty.
        let across = ((side / (1.01 * reach)) as usize).min(2 * positions.len().isqrt());
        self.across = if across > 3 { across } else { 1 };
        self.period = space.period();

        let (across, scale) = (self.across, self.across as f32 / side);
        let cell = |at: Vec2| {
            let [column, row] =
                ((at - corner) * scale).to_array().map(|c| (c as usize).min(across - 1));
            row * across + column
        };
        self.homes.clear();
        self.homes.extend(positions.iter().map(|&at| (cell(at), 0)));

        // A counting sort: find where each cell ends, then fill it backward.
        self.starts.clear();
        self.starts.resize(across * across + 1, 0);
        self.homes.iter().for_each(|&(cell, _)| self.starts[cell] += 1);
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        self.sorted.iter_mut().for_each(|column| column.resize(positions.len() + WIDTH, 0.0));
        for (agent, (cell, place)) in self.homes.iter_mut().enumerate() {
            self.starts[*cell] -= 1;
            *place = self.starts[*cell];
            let (at, velocity) = (positions[agent], velocities[agent]);
            for (column, value) in self.sorted.iter_mut().zip([at.x, at.y, velocity.x, velocity.y])
            {
                column[*place] = value;
            }
        }
    }

    /// The rows or columns next to one, with itself, as two runs; the second may be empty.
    fn beside(&self, index: usize) -> [Range<usize>; 2] {
        let (last, wraps) = (self.across - 1, self.period.is_finite() && self.across > 1);
        let beyond = match index {
            0 if wraps => last..last + 1,
            _ if wraps && index == last => 0..1,
            _ => 0..0,
        };
        [index.saturating_sub(1)..(index + 1).min(last) + 1, beyond]
    }

    pub(super) fn neighbours(&self, agent: usize, radius: f32) -> Neighbours {
        if radius == 0.0 {
            return Neighbours::default();
        }
        dispatch!(Level::new(), _simd => self.look_around(agent, radius))
    }

    #[inline(always)]
    fn look_around(&self, agent: usize, radius: f32) -> Neighbours {
        let (cell, own) = self.homes[agent];
        let mut sums = [[0.0; WIDTH]; 7];
        for row in self.beside(cell / self.across).into_iter().flatten() {
            for columns in self.beside(cell % self.across) {
                let start = |column| self.starts[row * self.across + column];
                self.add(&mut sums, own, radius, start(columns.start)..start(columns.end));
            }
        }
        let [count, x, y, vx, vy, cx, cy] = sums.map(|totals| totals.iter().sum());
        let (offset, velocity, crowding) = (Vec2::new(x, y), Vec2::new(vx, vy), Vec2::new(cx, cy));
        Neighbours { count, offset, velocity, crowding }
    }

    /// Written without branches, so that the inner loop becomes vector code.
    #[inline(always)]
    fn add(&self, totals: &mut [[f32; WIDTH]; 7], own: usize, radius: f32, places: Range<usize>) {
        let (x, y, end) = (self.sorted[0][own], self.sorted[1][own], places.end as i32);
        let mut sums = *totals;
        for first in places.step_by(WIDTH) {
            let block = |column: usize| -> [f32; WIDTH] {
                *self.sorted[column][first..].first_chunk().expect("the columns are padded")
            };
            let (xs, ys, vxs, vys) = (block(0), block(1), block(2), block(3));
            for lane in 0..WIDTH {
                let dx = nearest_image(xs[lane] - x, self.period);
                let dy = nearest_image(ys[lane] - y, self.period);
                let (square, place) = (dx * dx + dy * dy, first as i32 + lane as i32);
                let is_seen = (square < radius * radius) & (place < end) & (place != own as i32);
                let seen = if is_seen { 1.0 } else { 0.0 };
                let weight = seen / if square > LEAST_SQUARE { square } else { LEAST_SQUARE };
                sums[0][lane] += seen;
                sums[1][lane] += seen * dx;
                sums[2][lane] += seen * dy;
                sums[3][lane] += seen * vxs[lane];
                sums[4][lane] += seen * vys[lane];
                sums[5][lane] += weight * dx;
                sums[6][lane] += weight * dy;
            }
        }
        *totals = sums;
    }
}
