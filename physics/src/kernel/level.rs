//! Contact with the plane z = 0, which a solid can touch only with its lowest corners.

use super::ground::{Footing, Meeting};
use super::slot::Slot;
use super::{Faults, Review, Shared};
use crate::math::{Force, Mat3, Real, Sym3, Vec3};

impl<R: Real> Footing<R> {
    /// Adds its part of Jᵀ G J to each block of the segment's inertia. This is
    /// `SpatialInertia::shift`, written out for the zeros of G.
    #[inline(always)]
    pub(super) fn add_linear(&self, m: &mut Sym3<R>, impulse: &mut Force<R>) {
        (m.xx, m.xy, m.yy, m.zz) = (m.xx + self.xx, m.xy + self.xy, m.yy + self.yy, m.zz + self.zz);
        *impulse = impulse.plus_at(self.arm, self.base);
    }

    /// B = r× G
    #[inline(always)]
    pub(super) fn add_coupling(&self, b: &mut Mat3<R>) {
        let &Self { arm: r, xx, xy, yy, zz, .. } = self;
        b.x = Vec3::new(
            b.x.x.minus(r.z, xy),
            b.x.y.plus(r.z, xx),
            b.x.z.plus(r.x, xy).minus(r.y, xx),
        );
        b.y = Vec3::new(
            b.y.x.minus(r.z, yy),
            b.y.y.plus(r.z, xy),
            b.y.z.plus(r.x, yy).minus(r.y, xy),
        );
        (b.z.x, b.z.y) = (b.z.x.plus(r.y, zz), b.z.y.minus(r.x, zz));
    }

    /// A = −r× G r×
    #[inline(always)]
    pub(super) fn add_angular(&self, a: &mut Sym3<R>) {
        let &Self { arm: r, xx, xy, yy, zz, .. } = self;
        let (xz, yz) = ((r.x * xy).minus(r.y, xx), (r.x * yy).minus(r.y, xy));
        a.xz = a.xz.minus(r.z, yz);
        a.yz = a.yz.plus(r.z, xz);
        a.zz = a.zz.plus(r.x, yz).minus(r.y, xz);
        let (height, zx) = (r.z * r.z, r.y * zz);
        a.xx = a.xx.plus(r.y, zx).plus(height, yy);
        a.xy = a.xy.minus(r.x, zx).minus(height, xy);
        a.yy = a.yy.plus(r.x * zz, r.x).plus(height, xx);
    }
}

impl<R: Real> Slot<R> {
    /// `height` is that of the tree's position.
    #[inline(always)]
    pub(super) fn prepare_footings(&mut self, shared: &mut Shared<R>, height: R) {
        let Self { frame, build, sole, bias, wiring, footings, .. } = self;
        (sole.near, sole.pressing) = (0, 0);
        if wiring.footings == 0 {
            return;
        }
        let along = frame.axes.x * build.core.x;
        let mut ends = [along, -along, along, along];
        if wiring.footings > 2 {
            // A box can only touch with the lower end of each of its four diagonals.
            let (y, z) = (frame.axes.y * build.core.y, frame.axes.z * build.core.z);
            ends = [along + (z + y), (z + y) - along, along + (z - y), (z - y) - along];
            for end in &mut ends {
                *end = Vec3::select(sole.uses[3] & end.z.gt(R::zero()), -*end, *end);
            }
        }
        let clearance = height + frame.anchor.z - build.radius;
        let swing_spin = bias.spin * bias.curve_time;
        for (k, footing) in footings[..wiring.footings].iter_mut().enumerate() {
            let end = frame.arm + ends[k];
            let depth = -(clearance + end.z);
            let arm = Vec3 { z: end.z - build.radius, ..end };
            let velocity = bias.drift.at(arm).plus_cross(swing_spin, bias.spin.cross(end));
            let meeting = Meeting { lanes: sole.uses[k], arm, depth, velocity };
            if let Some(presses) = footing.prepare(meeting, sole, shared) {
                sole.near |= 1 << k;
                sole.pressing |= u32::from(presses) << k;
            }
        }
    }

    #[inline(always)]
    pub(super) fn review_footings(
        &mut self,
        shared: &Shared<R>,
        review: Review,
        lanes: R::Mask,
        faults: &mut Faults<R>,
    ) {
        let mut pressing = 0;
        for k in super::lanes_of(self.sole.near) {
            let footing = &mut self.footings[k % 4];
            let change = self.solve.change.at(footing.arm);
            let presses = footing.review(change, (&self.sole, shared), review, lanes, faults);
            pressing |= u32::from(presses) << k;
        }
        if review.choose {
            self.sole.pressing = if shared.any_explicit { self.sole.near } else { pressing };
        }
    }

    /// The footings that press in some lane.
    #[inline(always)]
    pub(super) fn pressing(&self) -> impl Iterator<Item = &Footing<R>> {
        super::lanes_of(self.sole.pressing).map(|index| &self.footings[index % 4])
    }

    /// Moves the anchors, and returns the ground's whole impulse about the segment's anchor.
    #[inline(always)]
    pub(super) fn commit_footings(&mut self, shared: &Shared<R>) -> Force<R> {
        let mut total = Force::default();
        let rate = shared.recovery_rate * shared.step;
        for k in super::lanes_of(self.sole.near) {
            let footing = &mut self.footings[k % 4];
            total = total.plus_at(footing.arm, footing.impulse);
            footing.move_anchor(rate);
        }
        total
    }
}
