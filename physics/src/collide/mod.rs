//! The narrow phase: the contact manifold of two solids that touch, or are about to.
//!
//! Each lane holds one pair. Only the clipping of two boxes that are within the margin is scalar.

mod boxes;
mod capsules;
mod filter;

pub(crate) use self::capsules::nearest_on_lines;
use glam::DMat3;

use crate::body::Body;
use crate::geometry::Geometry;
use crate::math::{Mask, Mat3, Real, Vec3, vectorized};
use crate::pose::Pose;

/// A box (perhaps a line along x, or a point) grown by a radius, placed in the world.
#[derive(Clone, Copy)]
pub(crate) struct Solid<R> {
    pub centre: Vec3<R>,
    pub axes: Mat3<R>,
    pub core: Vec3<R>,
    /// Zero for a box.
    pub radius: R,
}

impl Solid<f64> {
    pub(crate) fn new(geometry: Geometry, pose: Pose) -> Self {
        let (core, radius) = geometry.core_and_radius();
        let DMat3 { x_axis, y_axis, z_axis } = DMat3::from_quat(pose.orientation);
        let [centre, core, x, y, z] =
            [pose.position, core, x_axis, y_axis, z_axis].map(Vec3::splat);
        Self { centre, axes: Mat3 { x, y, z }, core, radius }
    }
}

impl<R: Real> Solid<R> {
    #[inline(always)]
    fn select(mask: R::Mask, on: &Self, off: &Self) -> Self {
        Self {
            centre: Vec3::select(mask, on.centre, off.centre),
            axes: Mat3::select(mask, on.axes, off.axes),
            core: Vec3::select(mask, on.core, off.core),
            radius: R::select(mask, on.radius, off.radius),
        }
    }
}

/// One point at which solid `a` meets solid `b`.
#[derive(Clone, Copy, Default)]
pub(crate) struct ManifoldPoint<R: Real> {
    /// Those that have this point. The others' numbers have no meaning.
    pub lanes: u32,
    /// Midway between the two surfaces.
    pub position: Vec3<R>,
    /// The direction in which `a` is pushed.
    pub normal: Vec3<R>,
    /// Negative while there is a gap.
    pub depth: R,
}

/// The most points in one lane: two box faces can overlap in an octagon.
pub(crate) const MAX_POINTS: usize = 8;

/// The most over all lanes: three for two capsules, four for a capsule and a box, and two boxes'.
pub(crate) const MAX_MANIFOLD: usize = 3 + 4 + MAX_POINTS;

/// The contact manifold of one pair in each lane.
#[derive(Default)]
pub(crate) struct Manifold<R: Real> {
    points: [ManifoldPoint<R>; MAX_MANIFOLD],
    count: usize,
    margin: R,
}

impl<R: Real> Manifold<R> {
    /// Finds the points where `a` and `b` overlap, or are less than `margin` apart, in these lanes.
    #[inline(always)]
    pub(crate) fn find(
        &mut self,
        a: &Solid<R>,
        b: &Solid<R>,
        margin: R,
        lanes: u32,
    ) -> &mut [ManifoldPoint<R>] {
        (self.count, self.margin) = (0, margin);
        let is_round = a.radius.gt(R::zero());
        let (round_a, round_b) = (is_round.bits(), b.radius.gt(R::zero()).bits());
        if lanes & round_a & round_b != 0 {
            capsules::capsule_and_capsule(a, b, lanes & round_a & round_b, self);
        }
        let mixed = lanes & (round_a ^ round_b);
        if mixed != 0 {
            let first = self.count;
            let (capsule, block) = (Solid::select(is_round, a, b), Solid::select(is_round, b, a));
            vectorized!(capsules::capsule_and_box(&capsule, &block, mixed, self));
            for point in &mut self.points[first..self.count] {
                point.normal = Vec3::select(is_round, point.normal, -point.normal);
            }
        }
        if lanes & !(round_a | round_b) != 0 {
            // Copies, so that the other paths can keep the solids in registers.
            boxes::box_and_box(&{ *a }, &{ *b }, lanes & !(round_a | round_b), self);
        }
        &mut self.points[..self.count]
    }

    /// Keeps a point in the lanes where it is within the margin, and returns those.
    #[inline(always)]
    fn push_if_near(&mut self, point: ManifoldPoint<R>) -> u32 {
        let lanes = point.lanes & point.depth.gt(-self.margin).bits();
        if lanes != 0 {
            self.points[self.count] = ManifoldPoint { lanes, ..point };
            self.count += 1;
        }
        lanes
    }
}

impl Body {
    /// The deepest overlap, in metres, of two solids that collide, in the rest pose.
    pub fn deepest_overlap(&self) -> f64 {
        let poses = self.rest_poses();
        let mut manifold = Manifold::default();
        let mut deepest = 0.0_f64;
        for [a, b] in self.colliding_pairs() {
            for one in &self.links[a].shapes {
                for other in self.links[b].shapes.iter().filter(|s| s.filter.allows(one.filter)) {
                    let one = Solid::new(one.geometry, poses[a] * one.pose);
                    let other = Solid::new(other.geometry, poses[b] * other.pose);
                    let points = manifold.find(&one, &other, 0.0, 1);
                    deepest = points.iter().fold(deepest, |most, point| most.max(point.depth));
                }
            }
        }
        deepest
    }
}

#[cfg(test)]
mod tests;
