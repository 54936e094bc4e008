//! Contact with the plane z = 0, which a solid can touch only with its lowest corners.

use super::ground::{ContactKinematics, GroundContact};
use crate::kernel::modes::{ModeCheck, Violations};
use crate::kernel::slot::Slot;
use crate::kernel::{Shared, lanes_of};
use crate::math::{Force, Mat3, Real, Sym3, Vec3};

impl<R: Real> GroundContact<R> {
    /// Adds its part of Jᵀ G J to each block of the segment's inertia. This is
    /// `SpatialInertia::shift`, written out for the zeros of G.
    #[inline(always)]
    pub(in crate::kernel) fn add_linear(&self, m: &mut Sym3<R>, impulse: &mut Force<R>) {
        (m.xx, m.xy, m.yy, m.zz) = (m.xx + self.xx, m.xy + self.xy, m.yy + self.yy, m.zz + self.zz);
        *impulse = impulse.plus_at(self.arm, self.base);
    }

    /// B = r× G
    #[inline(always)]
    pub(in crate::kernel) fn add_coupling(&self, b: &mut Mat3<R>) {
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
    pub(in crate::kernel) fn add_angular(&self, a: &mut Sym3<R>) {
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
    pub(in crate::kernel) fn prepare_plane_contacts(&mut self, shared: &mut Shared<R>, height: R) {
        let Self { frame, constants, points, bias, topology, ground_contacts, .. } = self;
        (points.near, points.pressing) = (0, 0);
        if topology.ground_contacts == 0 {
            return;
        }
        let along = frame.axes.x * constants.core.x;
        let mut ends = [along, -along, along, along];
        if topology.ground_contacts > 2 {
            // A box can only touch with the lower end of each of its four diagonals.
            let (y, z) = (frame.axes.y * constants.core.y, frame.axes.z * constants.core.z);
            ends = [along + (z + y), (z + y) - along, along + (z - y), (z - y) - along];
            for end in &mut ends {
                *end = Vec3::select(points.uses[3] & end.z.gt(R::zero()), -*end, *end);
            }
        }
        let clearance = height + frame.anchor.z - constants.radius;
        let swing_spin = bias.spin * bias.bias_time;
        for (k, contact) in ground_contacts[..topology.ground_contacts].iter_mut().enumerate() {
            let end = frame.arm + ends[k];
            let depth = -(clearance + end.z);
            let arm = Vec3 { z: end.z - constants.radius, ..end };
            let velocity = bias.mean_velocity.at(arm).plus_cross(swing_spin, bias.spin.cross(end));
            let kinematics = ContactKinematics { lanes: points.uses[k], arm, depth, velocity };
            if let Some(presses) = contact.prepare(kinematics, points, shared) {
                points.near |= 1 << k;
                points.pressing |= u32::from(presses) << k;
            }
        }
    }

    #[inline(always)]
    pub(in crate::kernel) fn check_plane_contacts(
        &mut self,
        shared: &Shared<R>,
        check: ModeCheck<R>,
        violations: &mut Violations<R>,
    ) {
        let mut pressing = 0;
        for k in lanes_of(self.points.near) {
            let contact = &mut self.ground_contacts[k % 4];
            let change = self.solve.change.at(contact.arm);
            let presses = contact.check(change, (&self.points, shared), check, violations);
            pressing |= u32::from(presses) << k;
        }
        if check.choose {
            self.points.pressing = if shared.any_explicit { self.points.near } else { pressing };
        }
    }

    /// The contact points that press in some lane.
    #[inline(always)]
    pub(in crate::kernel) fn pressing(&self) -> impl Iterator<Item = &GroundContact<R>> {
        lanes_of(self.points.pressing).map(|index| &self.ground_contacts[index % 4])
    }

    /// Moves the anchors, and returns the ground's whole impulse about the segment's anchor.
    #[inline(always)]
    pub(in crate::kernel) fn commit_plane_contacts(&mut self, shared: &Shared<R>) -> Force<R> {
        let mut total = Force::default();
        let rate = shared.recovery_rate * shared.step;
        for k in lanes_of(self.points.near) {
            let contact = &mut self.ground_contacts[k % 4];
            total = total.plus_at(contact.arm, contact.impulse);
            contact.move_anchor(rate);
        }
        total
    }
}
