//! Spatial algebra (Featherstone 2008, chapter 2) in the world's axes, so that moving a quantity
//! to another point is a shift with no rotation.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use super::vector::componentwise;
use super::{Mat3, Real, Sym3, Vec3, end_phase};

/// A rigid motion: its angular velocity, and the velocity of one point.
#[derive(Clone, Copy)]
pub(crate) struct Motion<R> {
    pub angular: Vec3<R>,
    pub linear: Vec3<R>,
}
componentwise!(Motion { angular: Vec3<R>, linear: Vec3<R> });

impl<R: Real> Motion<R> {
    /// The velocity of the point `arm` further on.
    #[inline(always)]
    pub(crate) fn at(&self, arm: Vec3<R>) -> Vec3<R> {
        self.linear.plus_cross(self.angular, arm)
    }

    /// The same motion, about the point `arm` further on.
    #[inline(always)]
    pub(crate) fn shifted(&self, arm: Vec3<R>) -> Self {
        Self { angular: self.angular, linear: self.at(arm) }
    }

    #[inline(always)]
    pub(crate) fn power(&self, force: &Force<R>) -> R {
        self.linear.dot_onto(force.force, self.angular.dot(force.torque))
    }
}

/// A force, impulse or momentum, with its moment about one point.
#[derive(Clone, Copy)]
pub(crate) struct Force<R> {
    pub torque: Vec3<R>,
    pub force: Vec3<R>,
}
componentwise!(Force { torque: Vec3<R>, force: Vec3<R> });

impl<R: Real> Force<R> {
    /// Adds a pure force that acts at `arm`.
    #[inline(always)]
    pub(crate) fn plus_at(self, arm: Vec3<R>, force: Vec3<R>) -> Self {
        Self { torque: self.torque.plus_cross(arm, force), force: self.force + force }
    }

    /// The same force, about the point from which `arm` leads to this one.
    #[inline(always)]
    pub(crate) fn seen_from(&self, arm: Vec3<R>) -> Self {
        Self { torque: self.torque.plus_cross(arm, self.force), force: self.force }
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [R; 6] {
        let Self { torque, force } = self;
        [force.x, force.y, force.z, torque.x, torque.y, torque.z]
    }
}

/// A symmetric map from motion to force: torque = A ω + B v, force = Bᵀ ω + M v.
#[derive(Clone, Copy)]
pub(crate) struct SpatialInertia<R> {
    pub angular: Sym3<R>,
    pub coupling: Mat3<R>,
    pub linear: Sym3<R>,
}
componentwise!(SpatialInertia { angular: Sym3<R>, coupling: Mat3<R>, linear: Sym3<R> });

impl<R: Real> SpatialInertia<R> {
    #[inline(always)]
    pub(crate) fn resist_shift(&self, shift: Vec3<R>) -> Force<R> {
        Force { torque: self.coupling.apply(shift), force: self.linear.apply(shift) }
    }

    #[inline(always)]
    pub(crate) fn apply(&self, motion: &Motion<R>) -> Force<R> {
        let Motion { angular, linear } = *motion;
        let torque = self.coupling.apply_onto(linear, self.angular.apply(angular));
        let force = self.coupling.transpose().apply_onto(angular, self.linear.apply(linear));
        Force { torque, force }
    }

    /// Moves it to the point from which `arm` leads to this one:
    /// B' = B + r× M, and A' = A − B r× + r× B'ᵀ.
    #[inline(always)]
    pub(crate) fn shift(&mut self, arm: Vec3<R>) {
        self.angular =
            self.angular.full().plus_cross(arm, self.coupling.transpose()).transpose().symmetric();
        end_phase();
        self.coupling = self.coupling.plus_cross(arm, self.linear.full());
        self.angular = self.angular.full().plus_cross(arm, self.coupling.transpose()).symmetric();
    }

    /// As a matrix with the linear part first, in the order of [`Force::to_array`].
    #[inline(always)]
    pub(crate) fn rows(&self) -> [[R; 6]; 6] {
        let (a, b, m) = (self.angular.full(), self.coupling, self.linear.full());
        let t = b.transpose();
        [
            Force { force: m.x, torque: b.x }.to_array(),
            Force { force: m.y, torque: b.y }.to_array(),
            Force { force: m.z, torque: b.z }.to_array(),
            Force { force: t.x, torque: a.x }.to_array(),
            Force { force: t.y, torque: a.y }.to_array(),
            Force { force: t.z, torque: a.z }.to_array(),
        ]
    }
}
