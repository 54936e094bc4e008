//! Vectors and 3 × 3 matrices with a fourth row of zeros, so that a column is one SIMD register.
//!
//! Sums are in the order of glam's three-dimensional types, and give the same bits.

use std::ops::{AddAssign, Mul, SubAssign};

use glam::DVec4;

/// Three columns.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Block(pub [DVec4; 3]);

#[inline(always)]
pub(super) fn dot(a: DVec4, b: DVec4) -> f64 {
    let product = a * b;
    product.x + product.y + product.z
}

#[inline(always)]
pub(super) fn length(a: DVec4) -> f64 {
    dot(a, a).sqrt()
}

impl Block {
    /// a bᵀ
    #[inline(always)]
    pub(super) fn outer(a: DVec4, b: DVec4) -> Self {
        Self([a * b.x, a * b.y, a * b.z])
    }

    #[inline(always)]
    pub(super) fn diagonal(value: f64) -> Self {
        Self([DVec4::X * value, DVec4::Y * value, DVec4::Z * value])
    }

    #[inline(always)]
    pub(super) fn transpose(&self) -> Self {
        let [x, y, z] = &self.0;
        let row = |x, y, z| DVec4::new(x, y, z, 0.0);
        Self([row(x.x, y.x, z.x), row(x.y, y.y, z.y), row(x.z, y.z, z.z)])
    }
}

impl Mul<f64> for Block {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: f64) -> Self {
        Self([self.0[0] * by, self.0[1] * by, self.0[2] * by])
    }
}

impl Mul<DVec4> for &Block {
    type Output = DVec4;

    #[inline(always)]
    fn mul(self, by: DVec4) -> DVec4 {
        self.0[0] * by.x + self.0[1] * by.y + self.0[2] * by.z
    }
}

impl Mul for &Block {
    type Output = Block;

    #[inline(always)]
    fn mul(self, by: Self) -> Block {
        Block([self * by.0[0], self * by.0[1], self * by.0[2]])
    }
}

impl AddAssign for Block {
    #[inline(always)]
    fn add_assign(&mut self, Self([x, y, z]): Self) {
        self.0 = [self.0[0] + x, self.0[1] + y, self.0[2] + z];
    }
}

impl SubAssign for Block {
    #[inline(always)]
    fn sub_assign(&mut self, Self([x, y, z]): Self) {
        self.0 = [self.0[0] - x, self.0[1] - y, self.0[2] - z];
    }
}
