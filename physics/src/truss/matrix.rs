//! A symmetric matrix of 3 × 3 blocks, and its LDLᵀ factors.

use glam::{DMat3, DVec3};

/// Only the upper triangle is kept up.
#[derive(Clone, Debug)]
pub(super) struct Matrix {
    size: usize,
    rows: Vec<f64>,
    flat: Vec<f64>,
}

/// a bᵀ
pub(super) fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

impl Matrix {
    pub(super) fn new(blocks: usize) -> Self {
        let size = 3 * blocks;
        Self { size, rows: vec![0.0; size * size], flat: vec![0.0; size] }
    }

    pub(super) fn clear(&mut self) {
        self.rows.fill(0.0);
    }

    /// Adds a symmetric block at (a, b), and so at (b, a).
    pub(super) fn add(&mut self, a: usize, b: usize, block: DMat3) {
        let corner = 3 * (a.min(b) * self.size + a.max(b));
        for (row, values) in block.to_cols_array_2d().into_iter().enumerate() {
            let entries = &mut self.rows[corner + row * self.size..][..3];
            entries.iter_mut().zip(values).for_each(|(entry, value)| *entry += value);
        }
    }

    /// Gaussian elimination, which leaves D Lᵀ. False if the matrix is not positive definite.
    pub(super) fn factor(&mut self) -> bool {
        let size = self.size;
        for i in 0..size {
            let (row, below) = self.rows[i * size..].split_at_mut(size);
            if row[i].is_nan() || row[i] <= 0.0 {
                return false;
            }
            let inverse = 1.0 / row[i];
            for (j, other) in (i + 1..).zip(below.chunks_exact_mut(size)) {
                if row[j] != 0.0 {
                    let factor = row[j] * inverse;
                    other[j..]
                        .iter_mut()
                        .zip(&row[j..])
                        .for_each(|(to, from)| *to -= factor * from);
                }
            }
            row[i] = inverse;
        }
        true
    }

    /// Replaces b with the x of A x = b, once A has been factored.
    pub(super) fn solve(&mut self, b: &mut [DVec3]) {
        let x = &mut self.flat;
        x.as_chunks_mut().0.iter_mut().zip(&*b).for_each(|(to, from)| *to = from.to_array());
        for (i, row) in self.rows.chunks_exact(self.size).enumerate() {
            let factor = x[i] * row[i];
            x[i + 1..].iter_mut().zip(&row[i + 1..]).for_each(|(to, from)| *to -= factor * from);
        }
        for (i, row) in self.rows.chunks_exact(self.size).enumerate().rev() {
            let known: f64 = x[i + 1..].iter().zip(&row[i + 1..]).rev().map(|(x, a)| x * a).sum();
            x[i] = (x[i] - known) * row[i];
        }
        b.iter_mut().zip(x.as_chunks().0).for_each(|(to, from)| *to = DVec3::from_array(*from));
    }
}
