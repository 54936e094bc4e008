//! Three numbers of one creature in one register, for work that is not shared between lanes.

use std::ops::{Add, Mul, Neg};

use glam::DVec3;

/// Three numbers of `R`'s precision.
pub(crate) trait Rows<R>:
    Copy + Send + Add<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    fn new(vector: DVec3) -> Self;
    fn vector(self) -> DVec3;
    /// One lane of `number`, three times.
    fn spread(number: &R, lane: usize) -> Self;
    /// One of its own numbers, three times.
    fn row(&self, index: usize) -> Self;
    /// self + a b
    fn plus(self, a: Self, b: Self) -> Self;
}

impl Rows<f64> for DVec3 {
    #[inline(always)]
    fn new(vector: DVec3) -> Self {
        vector
    }

    #[inline(always)]
    fn vector(self) -> DVec3 {
        self
    }

    #[inline(always)]
    fn spread(number: &f64, _lane: usize) -> Self {
        Self::splat(*number)
    }

    #[inline(always)]
    fn row(&self, index: usize) -> Self {
        Self::splat(self[index])
    }

    #[inline(always)]
    fn plus(self, a: Self, b: Self) -> Self {
        self + a * b
    }
}
