//! The narrow phase: the contact manifold of two solids that touch, or are about to.
//!
//! Few pairs are near each other at once, so this is scalar code, in f64 on every path.

mod boxes;
mod capsules;
mod filter;

use glam::{DMat3, DVec3};

use crate::body::Body;
use crate::pose::Pose;
use crate::shape::Geometry;

/// A box (perhaps a line along x, or a point) grown by a radius, placed in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub centre: DVec3,
    pub axes: DMat3,
    pub core: DVec3,
    pub radius: f64,
}

impl Solid {
    pub(crate) fn new(geometry: Geometry, pose: Pose) -> Self {
        let (core, radius) = geometry.core_and_radius();
        Self { centre: pose.position, axes: DMat3::from_quat(pose.orientation), core, radius }
    }

    fn is_box(&self) -> bool {
        self.radius == 0.0
    }
}

/// One point at which solid `a` meets solid `b`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ManifoldPoint {
    /// Midway between the two surfaces.
    pub position: DVec3,
    /// The direction in which `a` is pushed.
    pub normal: DVec3,
    /// Negative while there is a gap.
    pub depth: f64,
}

/// Two box faces can overlap in an octagon.
pub(crate) const MAX_POINTS: usize = 8;

/// The contact manifold of one pair.
#[derive(Debug, Default)]
pub(crate) struct Manifold {
    points: [ManifoldPoint; MAX_POINTS],
    count: usize,
    margin: f64,
}

impl Manifold {
    /// Finds the points where `a` and `b` overlap, or are less than `margin` apart.
    pub(crate) fn find(&mut self, a: &Solid, b: &Solid, margin: f64) -> &[ManifoldPoint] {
        (self.count, self.margin) = (0, margin);
        match (a.is_box(), b.is_box()) {
            (false, false) => capsules::capsule_and_capsule(a, b, self),
            (false, true) => capsules::capsule_and_box(a, b, self),
            (true, false) => {
                capsules::capsule_and_box(b, a, self);
                self.points[..self.count].iter_mut().for_each(|t| t.normal = -t.normal);
            }
            (true, true) => boxes::box_and_box(a, b, self),
        }
        &self.points[..self.count]
    }

    /// Keeps a point if it is within the margin, and says whether it was.
    fn push_if_near(&mut self, point: ManifoldPoint) -> bool {
        let near = point.depth > -self.margin && self.count < MAX_POINTS;
        if near {
            self.points[self.count] = point;
            self.count += 1;
        }
        near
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
                    let points = manifold.find(&one, &other, 0.0);
                    deepest = points.iter().fold(deepest, |most, point| most.max(point.depth));
                }
            }
        }
        deepest
    }
}

#[cfg(test)]
mod tests;
