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
pub(crate) use lanes::Wide;
pub(crate) use ldl::Ldl;
pub(crate) use real::{Mask, Real};
pub(crate) use spatial::{Force, Motion, SpatialInertia};
pub(crate) use vector::{Mat3, Quat, Sym3, Vec3};
