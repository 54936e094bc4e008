//! A sparse symmetric matrix of 3 × 3 blocks, a row for each vertex, and its Cholesky factor.

use std::ops::Range;

use glam::DVec4;

use super::Bar;
use super::block::Block;

#[derive(Clone, Debug)]
pub(super) struct Matrix {
    /// The vertices in the order of their elimination, each with the places of the blocks to the
    /// right of its diagonal.
    rows: Vec<(usize, Range<usize>)>,
    /// The diagonal by vertex, then the rest of the upper triangle by rows.
    blocks: Vec<Block>,
    /// The transpose of each, once it has been factored.
    transposes: Vec<Block>,
    /// The vertex of each block's column.
    columns: Vec<usize>,
    /// For each bar, the block between its ends.
    of_bars: Vec<usize>,
    /// The blocks that elimination updates, in turn.
    updates: Vec<usize>,
}

/// L⁻¹, where A = L Lᵀ, if A is positive definite.
#[inline(always)]
fn inverse_root(&Block([a, b, c]): &Block) -> Option<Block> {
    let inverse_sqrt = |pivot: f64| (pivot > 0.0).then(|| 1.0 / pivot.sqrt());
    let x = inverse_sqrt(a.x)?;
    let (yx, zx) = (a.y * x, a.z * x);
    let y = inverse_sqrt(b.y - yx * yx)?;
    let zy = (b.z - zx * yx) * y;
    let z = inverse_sqrt(c.z - zx * zx - zy * zy)?;
    let first = DVec4::new(x, -yx * x * y, (zy * yx * y - zx) * x * z, 0.0);
    Some(Block([first, DVec4::new(0.0, y, -zy * y * z, 0.0), DVec4::new(0.0, 0.0, z, 0.0)]))
}

impl Matrix {
    /// Minimum-degree ordering: the vertex with the fewest neighbours goes first, which keeps the
    /// factor sparse.
    pub(super) fn new(size: usize, bars: &[Bar]) -> Self {
        let mut joined = vec![false; size * size];
        for &Bar { ends: [a, b], .. } in bars {
            (joined[a * size + b], joined[b * size + a]) = (true, true);
        }
        let mut order: Vec<usize> = (0..size).collect();
        for next in 0..size {
            let left = &mut order[next..];
            let degree =
                |a: usize| left.iter().filter(|&&b| a != b && joined[a * size + b]).count();
            let first = (0..left.len()).min_by_key(|&place| degree(left[place])).unwrap_or(0);
            left.swap(0, first);
            for (a, b) in left[1..].iter().flat_map(|&a| left[1..].iter().map(move |&b| (a, b))) {
                joined[a * size + b] |= joined[left[0] * size + a] && joined[left[0] * size + b];
            }
        }

        let (mut rows, mut columns) = (Vec::new(), Vec::from_iter(0..size));
        let mut places = vec![0; size * size];
        for (turn, &a) in order.iter().enumerate() {
            let start = columns.len();
            places[a * size + a] = a;
            for &b in order[turn + 1..].iter().filter(|&&b| joined[a * size + b]) {
                (places[a * size + b], places[b * size + a]) = (columns.len(), columns.len());
                columns.push(b);
            }
            rows.push((a, start..columns.len()));
        }
        let mut updates = Vec::new();
        for (_, row) in &rows {
            for b in row.clone() {
                updates.extend(columns[b..row.end].iter().map(|c| places[columns[b] * size + c]));
            }
        }
        let of_bars = bars.iter().map(|&Bar { ends: [a, b], .. }| places[a * size + b]).collect();
        let blocks = vec![Block::default(); columns.len()];
        Self { rows, transposes: blocks.clone(), blocks, columns, of_bars, updates }
    }

    /// Clears all but the diagonal, which the caller sets.
    #[inline(always)]
    pub(super) fn reset(&mut self) -> &mut [Block] {
        let (diagonal, rest) = self.blocks.split_at_mut(self.rows.len());
        rest.fill(Block::default());
        diagonal
    }

    /// Adds the stiffness of one of the bars, which must be symmetric.
    #[inline(always)]
    pub(super) fn join(&mut self, bar: usize, [a, b]: [usize; 2], block: Block) {
        let (between, blocks) = (self.of_bars[bar], &mut self.blocks[..]);
        blocks[a] += block;
        blocks[b] += block;
        blocks[between] -= block;
    }

    /// Leaves the U of A = Uᵀ U, but with U⁻ᵀ on the diagonal. False if A is not positive definite.
    #[inline(always)]
    pub(super) fn factor(&mut self) -> bool {
        let (blocks, transposes) = (&mut self.blocks[..], &mut self.transposes[..]);
        let mut updates = self.updates.iter();
        for &(a, ref row) in &self.rows {
            let Some(root) = inverse_root(&blocks[a]) else { return false };
            (blocks[a], transposes[a]) = (root, root.transpose());
            for block in &mut blocks[row.clone()] {
                *block = &root * &*block;
            }
            for b in row.clone() {
                transposes[b] = blocks[b].transpose();
            }
            for b in row.clone() {
                for (c, &target) in (b..row.end).zip(&mut updates) {
                    let product = &transposes[b] * &blocks[c];
                    blocks[target] -= product;
                }
            }
        }
        true
    }

    /// Replaces y with the x of A x = y, once A has been factored.
    #[inline(always)]
    pub(super) fn solve(&self, y: &mut [DVec4]) {
        for &(a, ref row) in &self.rows {
            let known = &self.blocks[a] * y[a];
            y[a] = known;
            for (block, &b) in self.transposes[row.clone()].iter().zip(&self.columns[row.clone()]) {
                y[b] -= block * known;
            }
        }
        for &(a, ref row) in self.rows.iter().rev() {
            let mut rest = y[a];
            for (block, &b) in self.blocks[row.clone()].iter().zip(&self.columns[row.clone()]) {
                rest -= block * y[b];
            }
            y[a] = &self.transposes[a] * rest;
        }
    }
}
