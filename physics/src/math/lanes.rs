//! f32 lanes. Only correctly rounded operations are used, the fused multiply-add among them, so
//! every instruction set and width gives the same bits.

use std::f64::consts::PI;
use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

use fearless_simd::prelude::*;

use super::{Mask, Real};

/// Taylor's series in x², good to 6e-8 for |x| ≤ π/2.
const SINE: [f64; 6] =
    [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0];
const COSINE: [f64; 7] =
    [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0, 1.0 / 479_001_600.0];
/// Abramowitz & Stegun 4.4.49, good to 2e-8.
const ARCTANGENT: [f64; 9] = [
    1.0,
    -0.333_331_452_8,
    0.199_935_508_5,
    -0.142_088_994_4,
    0.106_562_639_3,
    -0.075_289_640_0,
    0.042_909_613_8,
    -0.016_165_736_7,
    0.002_866_225_7,
];
/// Adding and subtracting 1.5 × 2²³ rounds an f32 to a whole number.
const ROUNDER: f64 = 12_582_912.0;

/// The even and the odd terms are summed side by side, which halves the chain of dependencies.
#[inline(always)]
fn polynomial<R: Real, const N: usize>(x: R, coefficients: [f64; N]) -> R {
    let square = x * x;
    let mut sums = [R::zero(); 2];
    for i in (0..N).rev() {
        let coefficient = R::splat(coefficients[i]);
        sums[i % 2] = if i + 2 < N { coefficient.plus(sums[i % 2], square) } else { coefficient };
    }
    sums[0].plus(sums[1], x)
}

macro_rules! forward_operators {
    ($type:ident: $($trait:ident $method:ident),*) => {$(
        impl $trait for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

macro_rules! lanes {
    ($(#[$doc:meta])* $name:ident, $mask_name:ident, $count:literal, $vector:ident, $mask:ident, $set:ty, $token:expr, $fused:meta) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub(crate) struct $name(fearless_simd::$vector<$set>);

        #[derive(Clone, Copy)]
        pub(crate) struct $mask_name(fearless_simd::$mask<$set>);

        forward_operators!($name: Add add, Sub sub, Mul mul, Div div);
        forward_operators!($mask_name: BitAnd bitand, BitOr bitor);

        impl $name {
            #[inline(always)]
            #[allow(unsafe_code, unused_unsafe)]
            fn token() -> $set {
                // SAFETY: `Narrow` uses only its target's baseline instructions, and the others
                // are made only by `Backend`, after their `is_supported`.
                unsafe { $token }
            }
        }

        impl Default for $name {
            #[inline(always)]
            fn default() -> Self {
                Self::zero()
            }
        }

        impl Neg for $name {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        impl AddAssign for $name {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                self.0 += other.0;
            }
        }

        impl SubAssign for $name {
            #[inline(always)]
            fn sub_assign(&mut self, other: Self) {
                self.0 -= other.0;
            }
        }

        impl Default for $mask_name {
            #[inline(always)]
            fn default() -> Self {
                Self(SimdMask::splat($name::token(), false))
            }
        }

        impl $mask_name {
            /// All ones or all zeros in each lane.
            #[inline(always)]
            fn lanes(self) -> <fearless_simd::$vector<$set> as SimdFloat<$set>>::Bits {
                let lanes: [i32; $count] = self.0.into();
                SimdBase::load_array($name::token(), lanes.map(i32::cast_unsigned))
            }
        }

        impl Not for $mask_name {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }

        impl Mask for $mask_name {
            #[inline(always)]
            fn bits(self) -> u32 {
                self.0.to_bitmask() as u32
            }

            #[inline(always)]
            fn from_bits(bits: u32) -> Self {
                Self(SimdMask::from_bitmask($name::token(), bits.into()))
            }

            fn set(&mut self, lane: usize, on: bool) {
                self.0.set(lane, on);
            }
        }

        impl Real for $name {
            type Mask = $mask_name;
            const LANES: usize = $count;
            const NOISE: f64 = 1e-6;

            #[inline(always)]
            fn vectorize<T>(work: impl FnOnce() -> T) -> T {
                Self::token().vectorize(
                    #[inline(always)]
                    || {
                        // A vector on the stack aligns it, so that no spill straddles two cache
                        // lines.
                        std::hint::black_box(&std::mem::MaybeUninit::<Self>::uninit());
                        work()
                    },
                )
            }

            #[inline(always)]
            fn splat(value: f64) -> Self {
                Self(SimdBase::load_array(Self::token(), [value as f32; $count]))
            }

            #[inline(always)]
            fn get(&self, lane: usize) -> f64 {
                self.0.as_slice()[lane % $count].into()
            }

            #[inline(always)]
            fn set(&mut self, lane: usize, value: f64) {
                self.0.as_mut_slice()[lane % $count] = value as f32;
            }

            #[$fused]
            fn plus(self, a: Self, b: Self) -> Self {
                Self(a.0.mul_add_precise(b.0, self.0))
            }

            #[inline(always)]
            fn only(self, mask: $mask_name) -> Self {
                // AVX-512 keeps its masks as bits, and has a select that costs nothing.
                if $count == 16 {
                    return Self::select(mask, self, Self::zero());
                }
                Self(SimdFloat::from_bits(self.0.to_bits() & mask.lanes()))
            }

            // By bits, because a select here becomes a masked store, which is slow on AMD.
            #[inline(always)]
            fn update(&mut self, mask: $mask_name, new: Self) {
                if $count == 16 {
                    *self = Self::select(mask, new, *self);
                    return;
                }
                let old = self.0.to_bits();
                self.0 = SimdFloat::from_bits(old ^ ((old ^ new.0.to_bits()) & mask.lanes()));
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }

            #[inline(always)]
            fn abs(self) -> Self {
                Self(self.0.abs())
            }

            #[inline(always)]
            fn lt(self, other: Self) -> $mask_name {
                $mask_name(self.0.simd_lt(other.0))
            }

            #[inline(always)]
            fn select(mask: $mask_name, on: Self, off: Self) -> Self {
                Self(mask.0.select(on.0, off.0))
            }

            // x86's own minimum and maximum are exactly the trait's compare and select.
            #[cfg(target_arch = "x86_64")]
            #[inline(always)]
            fn min(self, other: Self) -> Self {
                Self(self.0.min(other.0))
            }

            #[cfg(target_arch = "x86_64")]
            #[inline(always)]
            fn max(self, other: Self) -> Self {
                Self(self.0.max(other.0))
            }

            #[inline(always)]
            fn sin_cos_up_to_sign(self) -> (Self, Self) {
                let half_turns = (self.times(1.0 / PI) + Self::splat(ROUNDER)) - Self::splat(ROUNDER);
                let x = self - half_turns.times(PI);
                (x * polynomial(x * x, SINE), polynomial(x * x, COSINE))
            }

            #[inline(always)]
            fn atan_ratio(self) -> Self {
                polynomial(self, ARCTANGENT)
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
lanes!(
    /// Eight lanes, on processors with AVX2.
    Wide, WideMask, 8, f32x8, mask32x8, fearless_simd::Avx2, fearless_simd::Avx2::assume_supported(), inline(always)
);

#[cfg(target_arch = "x86_64")]
impl Wide {
    pub(crate) fn is_supported() -> bool {
        fearless_simd::Level::new().as_avx2().is_some()
    }
}

#[cfg(all(target_arch = "x86_64", not(feature = "emulate-avx512")))]
type WidestSet = fearless_simd::Avx512;
#[cfg(all(target_arch = "x86_64", feature = "emulate-avx512"))]
type WidestSet = fearless_simd::Avx2;

#[cfg(target_arch = "x86_64")]
lanes!(
    /// Sixteen lanes, on processors with AVX-512.
    Widest, WidestMask, 16, f32x16, mask32x16, WidestSet, WidestSet::assume_supported(), inline(always)
);

#[cfg(target_arch = "x86_64")]
impl Widest {
    pub(crate) fn is_supported() -> bool {
        if cfg!(feature = "emulate-avx512") {
            Wide::is_supported()
        } else {
            fearless_simd::Level::new().as_avx512().is_some()
        }
    }
}

#[cfg(target_arch = "aarch64")]
lanes!(
    /// Four lanes, on any processor.
    Narrow, NarrowMask, 4, f32x4, mask32x4, fearless_simd::Neon, fearless_simd::Neon::assume_supported(), inline(always)
);

#[cfg(target_arch = "x86_64")]
lanes!(
    /// Four lanes, on any processor. The fused multiply-add is emulated, which is slow.
    Narrow, NarrowMask, 4, f32x4, mask32x4, fearless_simd::Sse2, fearless_simd::Sse2::assume_supported(), inline(never)
);

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
lanes!(
    /// Four lanes, on any processor.
    Narrow, NarrowMask, 4, f32x4, mask32x4, fearless_simd::Fallback, fearless_simd::Fallback::new(), inline(never)
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polynomials_match_libm() {
        for i in -2000..2000 {
            let x = f64::from(i as f32 * 0.005);
            let (sine, cosine) = Narrow::splat(x).sin_cos_up_to_sign();
            let sign = (sine.get(0) * libm::sin(x) + cosine.get(0) * libm::cos(x)).signum();
            assert!((sign * sine.get(0) - libm::sin(x)).abs() < 1e-6, "sine of {x}");
            assert!((sign * cosine.get(0) - libm::cos(x)).abs() < 1e-6, "cosine of {x}");
            let square = x.abs() / 10.0;
            assert!((Narrow::splat(square).atan_ratio().get(0) - square.atan_ratio()).abs() < 3e-7);
        }
    }
}
