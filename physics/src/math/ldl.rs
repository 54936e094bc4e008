//! The factors L D Lᵀ of a small symmetric, positive definite matrix.

#![allow(clippy::needless_range_loop, reason = "indices are the notation of the method")]

use super::{Real, unrolled};

#[derive(Clone, Copy)]
pub(crate) struct Ldl<R, const N: usize> {
    /// Only the entries under the unit diagonal are used.
    pub lower: [[R; N]; N],
    pub inverse_pivots: [R; N],
}

impl<R: Real, const N: usize> Default for Ldl<R, N> {
    #[inline(always)]
    fn default() -> Self {
        Self { lower: [[R::zero(); N]; N], inverse_pivots: [R::zero(); N] }
    }
}

impl<R: Real, const N: usize> Ldl<R, N> {
    /// Factors the leading `SIZE` rows, from their lower triangle. A pivot lost in rounding is
    /// raised, so that a singular matrix (a gimbal lock) gives a finite answer.
    #[inline(always)]
    #[allow(unused_assignments, reason = "in the unrolled turns that never run")]
    pub(crate) fn factor<const SIZE: usize>(&mut self, matrix: &[[R; N]; N]) {
        let mut rest = *matrix;
        unrolled!(j in [0, SIZE] {
            let inverse = R::one() / rest[j][j].max(matrix[j][j].times(R::NOISE)).nonzero();
            self.inverse_pivots[j] = inverse;
            unrolled!(i in [j + 1, SIZE] {
                let multiplier = rest[i][j] * inverse;
                self.lower[i][j] = multiplier;
                unrolled!(k in [j + 1, i + 1] {
                    rest[i][k] = rest[i][k].minus(multiplier, rest[k][j]);
                });
            });
        });
    }

    /// L⁻¹ b
    #[inline(always)]
    pub(crate) fn reduce<const SIZE: usize>(&self, mut b: [R; N]) -> [R; N] {
        unrolled!(i in [1, SIZE] {
            unrolled!(j in [0, i] {
                b[i] = b[i].minus(self.lower[i][j], b[j]);
            });
        });
        b
    }

    /// L⁻ᵀ y
    #[inline(always)]
    pub(crate) fn expand<const SIZE: usize>(&self, mut y: [R; N]) -> [R; N] {
        for i in (0..SIZE).rev() {
            for j in i + 1..SIZE {
                y[i] = y[i].minus(self.lower[j][i], y[j]);
            }
        }
        y
    }

    /// The solution, given the result of [`Self::reduce`].
    #[inline(always)]
    pub(crate) fn finish(&self, mut reduced: [R; N]) -> [R; N] {
        for i in 0..N {
            reduced[i] = reduced[i] * self.inverse_pivots[i];
        }
        self.expand::<N>(reduced)
    }
}
