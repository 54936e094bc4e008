//! The solids that links are made of, and their mass.

use glam::DVec3;

use crate::fit;
use crate::form::Form;
use crate::geometry::Geometry;
use crate::inertia::Inertia;
use crate::pose::Pose;
use crate::softness::Surface;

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
    /// Its true form, and where that is in the solid's frame, if `geometry` is only fitted into it.
    /// A mesh here is convex.
    #[doc(hidden)]
    pub exact: Option<(Form, Pose)>,
    /// The rest of what it brings to a contact.
    #[doc(hidden)]
    pub surface: Surface,
}

impl Shape {
    /// A solid as dense as water, with a friction coefficient of 0.8.
    pub fn new(geometry: Geometry, pose: Pose) -> Self {
        let (filter, exact, surface) = (CollisionFilter::DEFAULT, None, Surface::default());
        Self { geometry, pose, density: 1000.0, friction: 0.8, filter, exact, surface }
    }

    /// Any form at `pose`, with a solid fitted inside it for contacts between parts. A mesh must
    /// be convex.
    #[doc(hidden)]
    pub fn fitted(form: Form, pose: Pose) -> Self {
        if let Form::Solid(geometry) = form {
            return Self::new(geometry, pose);
        }
        let (geometry, form_from_solid) = fit::inside(&form);
        let exact = Some((form, form_from_solid.inverse()));
        Self { exact, ..Self::new(geometry, pose * form_from_solid) }
    }

    /// Its mass distribution in the link's frame.
    pub fn inertia(&self) -> Inertia {
        if let Some((form, solid_from_form)) = &self.exact {
            let inertia = form.inertia(false).scaled(self.density);
            return Inertia { pose: self.pose * *solid_from_form * inertia.pose, ..inertia };
        }
        let mass = self.density * self.geometry.volume();
        Inertia { mass, pose: self.pose, moments: mass * self.geometry.unit_moments() }
    }

    /// The corners of the smallest axis-aligned box around it, when its link is at `link_pose`.
    pub fn bounds(&self, link_pose: Pose) -> (DVec3, DVec3) {
        let pose = link_pose * self.pose;
        match &self.exact {
            Some((form, solid_from_form)) => form.bounds(pose * *solid_from_form),
            None => Form::Solid(self.geometry).bounds(pose),
        }
    }
}
