//! What surrounds a body: gravity, ground and water.

use glam::DVec3;

use crate::{CollisionFilter, Pose};

/// An endless plane.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// The plane passes through this frame's origin, and its z axis points out of the ground.
    pub pose: Pose,
    /// Coulomb's coefficient. A contact uses the greater of this and the solid's.
    pub friction: f64,
    /// What it may touch.
    pub filter: CollisionFilter,
}

impl Ground {
    /// The plane z = 0.
    pub fn level(friction: f64) -> Self {
        Self { pose: Pose::IDENTITY, friction, filter: CollisionFilter::DEFAULT }
    }

    /// How far a point of the world is above it.
    pub fn height_of(&self, point: DVec3) -> f64 {
        (self.pose.inverse() * point).z
    }
}

/// Still water. It only resists motion: there is no buoyancy and no added mass.
///
/// Capsules and spheres feel quadratic drag (Taylor & Massey), and boxes feel linear drag on each
/// face (Sims).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// In kg/m³. All drag is proportional to it.
    pub density: f64,
}

impl Water {
    /// Water of the given density, in kg/m³.
    pub fn new(density: f64) -> Self {
        Self { density }
    }
}

/// How the ground's penalty springs are integrated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContactModel {
    /// From the velocities at the end of the step: stiff, and stable at any step.
    #[default]
    Implicit,
    /// From those at its start, as Sims had them: only as stiff as the step allows. For comparison.
    Explicit,
}

/// A body's surroundings.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct World {
    /// In m/s².
    pub gravity: DVec3,
    /// The ground, if any.
    pub ground: Option<Ground>,
    /// The water, if any.
    pub water: Option<Water>,
    /// How contacts are integrated.
    pub contact_model: ContactModel,
}

impl World {
    /// No gravity, ground or water.
    pub fn vacuum() -> Self {
        Self::default()
    }

    /// Earth's gravity over level ground that adds no friction of its own to the solids'.
    pub fn land() -> Self {
        Self { gravity: DVec3::NEG_Z * 9.81, ground: Some(Ground::level(0.0)), ..Self::vacuum() }
    }

    /// Weightless in water.
    pub fn sea() -> Self {
        Self { water: Some(Water::new(1000.0)), ..Self::vacuum() }
    }
}
