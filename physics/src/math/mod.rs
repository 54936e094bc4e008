//! Arithmetic that is generic over the number: one f64, or a lane of f32 for each creature.
//!
//! Everything is `inline(always)`, because vector instructions are only available to code that is
//! inlined into [`Real::vectorize`]. For the same reason, hot code holds no closures.

mod lanes;
mod ldl;
mod real;
mod spatial;
mod vector;

pub(crate) use lanes::Narrow;
#[cfg(target_arch = "x86_64")]
pub(crate) use lanes::{Wide, Widest};
pub(crate) use ldl::Ldl;
pub(crate) use real::{Mask, Real};
pub(crate) use spatial::{Force, Motion, SpatialInertia};
pub(crate) use vector::{Mat3, Quat, Sym3, Vec3};

/// The most lanes that any number has.
pub(crate) const MAX_LANES: usize = 16;

/// `for $index in $from..$to`, with `$to` at most 6, as straight code. The optimiser leaves large
/// or triangular loops rolled, and then keeps their arrays in memory.
macro_rules! unrolled {
    ($index:ident in [$from:expr, $to:expr] $body:block) => {
        unrolled!(@each $index, $from, $to, $body, 0 1 2 3 4 5)
    };
    (@each $index:ident, $from:expr, $to:expr, $body:block, $($value:literal)*) => {{$(
        let $index: usize = std::convert::identity($value);
        if $index.wrapping_sub($from) < usize::saturating_sub($to, $from) $body
    )*}};
}
pub(crate) use unrolled;

/// Ends a phase of a long calculation: what it stored is read back from memory. Left to itself, the
/// compiler interleaves the phases and spills more than it computes.
#[inline(always)]
pub(crate) fn end_phase() {
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}

/// Compiles a stage as a function of its own, with the lanes' instruction set.
macro_rules! vectorized {
    ($work:expr) => {
        R::vectorize(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use vectorized;

/// The lanes of a mask, in order.
#[inline(always)]
pub(crate) fn lanes_of(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
