//! The solids that links are made of, and their mass.

use std::f64::consts::PI;

use glam::DVec3;

use crate::pose::Pose;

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

/// Which solids may touch, as in MJCF: two do if one's `kind` shares a bit with the other's `meets`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionFilter {
    /// MJCF's `contype`.
    pub kind: u32,
    /// MJCF's `conaffinity`.
    pub meets: u32,
}

impl CollisionFilter {
    /// Touches everything else that has the default filter.
    pub const DEFAULT: Self = Self { kind: 1, meets: 1 };
    /// Touches nothing.
    pub const NONE: Self = Self { kind: 0, meets: 0 };

    /// Whether solids with these two filters may touch.
    pub fn allows(self, other: Self) -> bool {
        (self.kind & other.meets) | (other.kind & self.meets) != 0
    }
}

/// A solid fixed to a link.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// The solid.
    pub geometry: Geometry,
    /// Its centre and axes in the link's frame.
    pub pose: Pose,
    /// In kg/m³. Unused if the link states its own [`Inertia`].
    pub density: f64,
    /// Coulomb's coefficient. A contact uses the greater of its two solids' values.
    pub friction: f64,
    /// What it may touch.
    pub filter: CollisionFilter,
}

impl Shape {
    /// A solid as dense as water, with a friction coefficient of 0.8.
    pub fn new(geometry: Geometry, pose: Pose) -> Self {
        Self { geometry, pose, density: 1000.0, friction: 0.8, filter: CollisionFilter::DEFAULT }
    }

    /// Its mass distribution in the link's frame.
    pub fn inertia(&self) -> Inertia {
        let mass = self.density * self.geometry.volume();
        Inertia { mass, pose: self.pose, moments: mass * self.geometry.unit_moments() }
    }

    /// The corners of the smallest axis-aligned box around it, when its link is at `link_pose`.
    pub fn bounds(&self, link_pose: Pose) -> (DVec3, DVec3) {
        let pose = link_pose * self.pose;
        let (core, radius) = self.geometry.core_and_radius();
        let reach = glam::DMat3::from_quat(pose.orientation).abs() * core + radius;
        (pose.position - reach, pose.position + reach)
    }
}

/// A mass distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inertia {
    /// In kg.
    pub mass: f64,
    /// The centre of mass and the principal axes, in the link's frame.
    pub pose: Pose,
    /// The principal moments about the centre of mass, in kg m².
    pub moments: DVec3,
}
