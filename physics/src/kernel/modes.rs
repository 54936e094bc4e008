//! The active-set iteration: the search for each force's mode (touching or not, sticking or
//! sliding, saturated or not).

use crate::math::Real;

/// How far the search for the modes of one velocity update has come.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Stage {
    /// Newton's method: exact once the modes are right, but it can cycle.
    Newton,
    /// Secants, which only ever resist, so that any pass is a safe one to stop at.
    Secant,
    /// More secants, but a motor is only ever weakened.
    Refine,
    /// Only weaken a motor that is over its limit, or release a contact that pulls.
    Weaken,
    /// Switch such a motor off for this step, so that the search must end.
    Release,
}

impl Stage {
    pub(super) fn after(passes: u32) -> Self {
        match passes {
            ..6 => Self::Newton,
            6 => Self::Secant,
            7..10 => Self::Refine,
            10..16 => Self::Weaken,
            _ => Self::Release,
        }
    }
}

/// How each force is checked against its law after a pass.
#[derive(Clone, Copy)]
pub(super) struct ModeCheck {
    pub stage: Stage,
    /// Whether they also pick their modes for another pass.
    pub choose: bool,
}

/// The lanes whose last pass is not good enough.
#[derive(Clone, Copy, Default)]
pub(super) struct Violations<R: Real> {
    /// A force differs from its law by more than the tolerance.
    pub inexact: R::Mask,
    /// A motor is over its limit, or the ground pulls. No step ends so.
    pub forbidden: R::Mask,
}
