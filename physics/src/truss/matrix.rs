//! A sparse symmetric matrix of 3 × 3 blocks, a row for each vertex, and its Cholesky factor.

use glam::{DMat3, DVec3};

use super::Bar;

#[derive(Clone, Debug)]
pub(super) struct Matrix {
    /// The vertices in the order of their elimination, each with its later neighbours in that order.
    rows: Vec<(usize, Vec<usize>)>,
    /// Row by row. Only the diagonal, and the blocks that `rows` lists, are ever read.
    blocks: Vec<DMat3>,
}

/// a bᵀ
pub(super) fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// L⁻¹, where A = L Lᵀ, if A is positive definite.
fn inverse_root(a: DMat3) -> Option<DMat3> {
    let inverse_sqrt = |pivot: f64| (pivot > 0.0).then(|| 1.0 / pivot.sqrt());
    let x = inverse_sqrt(a.x_axis.x)?;
    let (yx, zx) = (a.x_axis.y * x, a.x_axis.z * x);
    let y = inverse_sqrt(a.y_axis.y - yx * yx)?;
    let zy = (a.y_axis.z - zx * yx) * y;
    let z = inverse_sqrt(a.z_axis.z - zx * zx - zy * zy)?;
    let first = DVec3::new(x, -yx * x * y, (zy * yx * y - zx) * x * z);
    Some(DMat3::from_cols(first, DVec3::new(0.0, y, -zy * y * z), DVec3::Z * z))
}

impl Matrix {
    /// The vertex with the fewest neighbours goes first, which keeps the factor sparse.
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
        let row = |(place, &a): (usize, &usize)| {
            (a, order[place + 1..].iter().copied().filter(|b| joined[a * size + b]).collect())
        };
        Self {
            rows: order.iter().enumerate().map(row).collect(),
            blocks: vec![DMat3::ZERO; size * size],
        }
    }

    /// Leaves only these blocks, on the diagonal.
    pub(super) fn reset(&mut self, diagonal: impl Fn(usize) -> DMat3) {
        let size = self.rows.len();
        for (a, later) in &self.rows {
            self.blocks[a * size + a] = diagonal(*a);
            later.iter().for_each(|b| self.blocks[a * size + b] = DMat3::ZERO);
        }
    }

    /// Adds the stiffness of one of the bars, which must be symmetric.
    pub(super) fn join(&mut self, [a, b]: [usize; 2], block: DMat3) {
        let size = self.rows.len();
        self.blocks[a * size + a] += block;
        self.blocks[b * size + b] += block;
        self.blocks[a * size + b] -= block;
        self.blocks[b * size + a] -= block;
    }

    /// Leaves the U of A = Uᵀ U, but with U⁻ᵀ on the diagonal. False if A is not positive definite.
    pub(super) fn factor(&mut self) -> bool {
        let (size, blocks) = (self.rows.len(), &mut self.blocks[..]);
        for (a, later) in &self.rows {
            let row = a * size;
            let Some(root) = inverse_root(blocks[row + a]) else { return false };
            blocks[row + a] = root;
            later.iter().for_each(|b| blocks[row + b] = root * blocks[row + b]);
            for (place, b) in later.iter().enumerate() {
                let left = blocks[row + b].transpose();
                for c in &later[place..] {
                    let product = left * blocks[row + c];
                    blocks[b * size + c] -= product;
                }
            }
        }
        true
    }

    /// Replaces y with the x of A x = y, once A has been factored.
    pub(super) fn solve(&self, y: &mut [DVec3]) {
        let block = |a: usize, b: usize| &self.blocks[a * self.rows.len() + b];
        for &(a, ref later) in &self.rows {
            let known = block(a, a).mul_vec3(y[a]);
            y[a] = known;
            later.iter().for_each(|&b| y[b] -= block(a, b).transpose_mul_vec3(known));
        }
        for &(a, ref later) in self.rows.iter().rev() {
            let rest = later.iter().fold(y[a], |rest, &b| rest - block(a, b).mul_vec3(y[b]));
            y[a] = block(a, a).transpose_mul_vec3(rest);
        }
    }
}
