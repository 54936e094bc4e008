//! A symmetric matrix of 3 × 3 blocks, and its Cholesky factor.

use glam::{DMat3, DVec3};

/// The blocks on and above the diagonal, row by row. `None` is a block of zeros.
#[derive(Clone, Debug)]
pub(super) struct Matrix {
    size: usize,
    blocks: Vec<Option<DMat3>>,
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
    pub(super) fn new(size: usize) -> Self {
        Self { size, blocks: vec![None; size * size] }
    }

    pub(super) fn clear(&mut self) {
        self.blocks.fill(None);
    }

    /// Adds a symmetric block at (a, b), and so at (b, a).
    #[inline]
    pub(super) fn add(&mut self, a: usize, b: usize, block: DMat3) {
        *self.blocks[a.min(b) * self.size + a.max(b)].get_or_insert(DMat3::ZERO) += block;
    }

    /// Leaves the U of A = Uᵀ U, but with U⁻ᵀ on the diagonal. False if A is not positive definite.
    pub(super) fn factor(&mut self) -> bool {
        let size = self.size;
        for i in 0..size {
            let (row, below) = self.blocks[i * size..].split_at_mut(size);
            let Some(root) = row[i].and_then(inverse_root) else { return false };
            row[i] = Some(root);
            row[i + 1..].iter_mut().flatten().for_each(|block| *block = root * *block);
            for (j, other) in (i + 1..).zip(below.chunks_exact_mut(size)) {
                let Some(left) = row[j].as_ref().map(DMat3::transpose) else { continue };
                for (to, from) in other[j..].iter_mut().zip(&row[j..]) {
                    if let Some(from) = from {
                        *to.get_or_insert(DMat3::ZERO) -= left * *from;
                    }
                }
            }
        }
        true
    }

    /// Replaces b with the x of A x = b, once A has been factored.
    pub(super) fn solve(&self, b: &mut [DVec3]) {
        let rows = || self.blocks.chunks_exact(self.size).enumerate();
        for (i, row) in rows() {
            let known = row[i].map_or(b[i], |root| root * b[i]);
            b[i] = known;
            for (rest, block) in b[i + 1..].iter_mut().zip(&row[i + 1..]) {
                if let Some(block) = block {
                    *rest -= block.mul_transpose_vec3(known);
                }
            }
        }
        for (i, row) in rows().rev() {
            let known = b[i + 1..].iter().zip(&row[i + 1..]);
            let rest =
                b[i] - known.filter_map(|(x, block)| Some(*block.as_ref()? * *x)).sum::<DVec3>();
            b[i] = row[i].map_or(rest, |root| root.mul_transpose_vec3(rest));
        }
    }
}
