//! What acts on a robot's segment from outside its tree.

use crate::kernel::Kernel;
use crate::math::{Force, Real, SpatialInertia, Sym3, Vec3};

/// In this pass it is `impulse` − `inertia` × the change of velocity, about the segment's anchor.
#[derive(Clone, Copy, Default)]
pub(in crate::kernel) struct External<R: Real> {
    /// If not, the rest is stale.
    pub is_used: bool,
    pub inertia: SpatialInertia<R>,
    pub impulse: Force<R>,
}

impl<R: Real> External<R> {
    #[inline(always)]
    pub(super) fn add_impulse(&mut self, impulse: Force<R>, lanes: R::Mask) {
        if !self.is_used {
            *self = Self { is_used: true, ..Self::default() };
        }
        self.impulse += impulse.only(lanes);
    }

    #[inline(always)]
    pub(super) fn add(&mut self, impulse: Force<R>, inertia: &SpatialInertia<R>, lanes: R::Mask) {
        self.add_impulse(impulse, lanes);
        self.inertia += inertia.only(lanes);
    }

    /// An impulse of `base` − `gain` × the change of velocity, at a point.
    #[inline(always)]
    pub(super) fn add_point(&mut self, arm: Vec3<R>, base: Vec3<R>, gain: Sym3<R>, lanes: R::Mask) {
        let mut inertia = SpatialInertia { linear: gain, ..SpatialInertia::default() };
        inertia.shift(arm);
        self.add(Force::default().plus_at(arm, base), &inertia, lanes);
    }
}

impl<R: Real> Kernel<R> {
    /// Adds an impulse on a slot to its tree's momentum.
    #[inline(always)]
    pub(super) fn receive(&mut self, slot: usize, impulse: Force<R>, lanes: R::Mask) {
        let slot = &self.slots[slot];
        let tree = &mut self.trees[slot.topology.tree];
        let impulse = impulse.seen_from(slot.frame.anchor).only(lanes & tree.floating);
        tree.momentum += impulse.force;
        tree.angular_momentum += impulse.torque;
    }
}
