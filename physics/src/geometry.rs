//! The three solids that the step collides with each other.

use std::f64::consts::PI;

use glam::DVec3;

/// A solid, centred on its frame's origin. Sizes are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// A cylinder with hemispherical ends (a "sphyl"), along the frame's x axis.
    Capsule {
        /// The radius of the cylinder and its ends.
        radius: f64,
        /// Half the length of the cylinder, without the ends.
        half_length: f64,
    },
    /// A cuboid.
    Box {
        /// Half its size along each axis.
        half_size: DVec3,
    },
}

impl Geometry {
    /// Every solid is a box (perhaps a line or a point) grown by a radius: that box's half size,
    /// and the radius.
    pub fn core_and_radius(self) -> (DVec3, f64) {
        match self {
            Self::Sphere { radius } => (DVec3::ZERO, radius),
            Self::Capsule { radius, half_length } => (DVec3::X * half_length, radius),
            Self::Box { half_size } => (half_size, 0.0),
        }
    }

    /// The volume, in m³.
    pub fn volume(self) -> f64 {
        let (core, radius) = self.core_and_radius();
        8.0 * core.element_product() + PI * radius * radius * (2.0 * core.x + 4.0 / 3.0 * radius)
    }

    /// The area of a cut across the x axis, in m². Strength is proportional to it.
    pub fn cross_section(self) -> f64 {
        let (core, radius) = self.core_and_radius();
        4.0 * core.y * core.z + PI * radius * radius
    }

    /// The principal moments of inertia of one kilogram of this solid, in m².
    pub fn unit_moments(self) -> DVec3 {
        let (core, r) = self.core_and_radius();
        if let Self::Box { .. } = self {
            let s = core * core;
            return DVec3::new(s.y + s.z, s.x + s.z, s.x + s.y) / 3.0;
        }
        // A cylinder plus two hemispheres, whose centres of mass lie 3r/8 beyond its ends.
        let l = core.x;
        let cylinder = l / (l + 2.0 / 3.0 * r);
        let ends = 1.0 - cylinder;
        let along = r * r * (cylinder / 2.0 + 0.4 * ends);
        let across =
            cylinder * (r * r / 4.0 + l * l / 3.0) + ends * (0.4 * r * r + l * l + 0.75 * l * r);
        DVec3::new(along, across, across)
    }
}
