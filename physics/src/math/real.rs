//! The number that the step is written in.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

/// A truth value for each lane.
pub(crate) trait Mask:
    Copy + Default + Send + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// Lane i is bit i.
    fn bits(self) -> u32;
    fn from_bits(bits: u32) -> Self;

    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }

    #[inline(always)]
    fn get(self, lane: usize) -> bool {
        self.bits() >> lane & 1 == 1
    }

    fn set(&mut self, lane: usize, on: bool) {
        *self = Self::from_bits(self.bits() & !(1 << lane) | u32::from(on) << lane);
    }
}

/// A number for each lane. No operation mixes lanes, so the width cannot change a result.
pub(crate) trait Real:
    Copy
    + Default
    + Send
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
{
    type Mask: Mask;
    const LANES: usize;
    /// A pivot under this share of its diagonal entry is rounding noise.
    const NOISE: f64;

    /// Runs `work` with this number's instruction set enabled.
    fn vectorize<T>(work: impl FnOnce() -> T) -> T;
    fn splat(value: f64) -> Self;
    fn get(&self, lane: usize) -> f64;
    fn set(&mut self, lane: usize, value: f64);
    /// self + a b. The lanes round it once.
    fn plus(self, a: Self, b: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn lt(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, on: Self, off: Self) -> Self;
    /// The sine and cosine, or both negated: as halves of a quaternion, the same rotation.
    fn sin_cos_up_to_sign(self) -> (Self, Self);
    /// atan(t) / t, given t² between 0 and 1.
    fn atan_ratio(self) -> Self;

    /// self − a b
    #[inline(always)]
    fn minus(self, a: Self, b: Self) -> Self {
        self.plus(-a, b)
    }

    /// Takes `new` within the mask.
    #[inline(always)]
    fn update(&mut self, mask: Self::Mask, new: Self) {
        *self = Self::select(mask, new, *self);
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn one() -> Self {
        Self::splat(1.0)
    }

    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        self * Self::splat(factor)
    }

    #[inline(always)]
    fn gt(self, other: Self) -> Self::Mask {
        other.lt(self)
    }

    /// Zero outside the mask. Multiplying by 0 would let a NaN through.
    #[inline(always)]
    fn only(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, Self::zero())
    }

    /// `other` if either is NaN, on every processor.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::select(self.lt(other), self, other)
    }

    /// `other` if either is NaN, on every processor.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::select(self.gt(other), self, other)
    }

    #[inline(always)]
    fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    /// Keeps a divisor away from zero.
    #[inline(always)]
    fn nonzero(self) -> Self {
        self.max(Self::splat(1e-30))
    }
}

impl Mask for bool {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.into()
    }

    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        bits & 1 == 1
    }
}

impl Real for f64 {
    type Mask = bool;
    const LANES: usize = 1;
    const NOISE: f64 = 1e-12;

    #[inline(always)]
    fn vectorize<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn splat(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn get(&self, _lane: usize) -> f64 {
        *self
    }

    #[inline(always)]
    fn set(&mut self, _lane: usize, value: f64) {
        *self = value;
    }

    #[inline(always)]
    fn plus(self, a: Self, b: Self) -> Self {
        self + a * b
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f64::abs(self)
    }

    #[inline(always)]
    fn lt(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn select(mask: bool, on: Self, off: Self) -> Self {
        if mask { on } else { off }
    }

    fn sin_cos_up_to_sign(self) -> (Self, Self) {
        libm::sincos(self)
    }

    fn atan_ratio(self) -> Self {
        let t = f64::sqrt(self);
        if t < 1e-9 { 1.0 } else { libm::atan(t) / t }
    }
}
