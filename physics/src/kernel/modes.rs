//! The active-set iteration: the search for each force's mode (touching or not, sticking or
//! sliding, saturated or not).

use super::slot::Slot;
use super::{Kernel, Shared};
use crate::math::{Mask, Real, vectorized};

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
pub(super) struct ModeCheck<R: Real> {
    pub stage: Stage,
    /// The lanes that the pass solved. The others keep their answer.
    pub lanes: R::Mask,
    /// Whether those also pick their modes for another pass.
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

impl<R: Real> Violations<R> {
    #[inline(always)]
    pub(super) fn include(&mut self, other: Self) {
        self.inexact = self.inexact | other.inexact;
        self.forbidden = self.forbidden | other.forbidden;
    }
}

impl<R: Real> Slot<R> {
    /// Records what each force gave in the last pass, and checks that against its law.
    #[inline(always)]
    pub(super) fn check_forces(
        &mut self,
        shared: &Shared<R>,
        check: ModeCheck<R>,
    ) -> Violations<R> {
        let mut violations = Violations::default();
        self.check_joint(shared, check, &mut violations);
        self.check_plane_contacts(shared, check, &mut violations);
        if !self.patches.all.is_empty() {
            violations.include(self.check_patches(shared, check));
        }
        violations
    }
}

impl<R: Real> Kernel<R> {
    /// Picks new modes for these lanes, in every segment. To do so only where a law was broken
    /// would set two mirrored limbs apart whenever one alone was just over the tolerance, and a
    /// symmetric gait would veer.
    pub(super) fn choose_modes(&mut self, stage: Stage, lanes: u32) -> Violations<R> {
        vectorized!({
            let check = ModeCheck { stage, lanes: R::Mask::from_bits(lanes), choose: true };
            let mut violations = Violations::default();
            for tree in &self.trees {
                for slot in &mut self.slots[tree.slots.clone()] {
                    violations.include(slot.check_forces(&self.shared, check));
                }
            }
            violations
        })
    }
}
