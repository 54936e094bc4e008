//! What surrounds a body: gravity, ground and water.

use std::sync::Arc;

use glam::DVec3;

use crate::pose::Pose;
use crate::shape::{CollisionFilter, Shape};
use crate::softness::{Cone, Surface};
use crate::terrain::{Blocks, Terrain};
use crate::water::{Fluid, Water};

/// A solid's height over rough ground is looked at this many times in the shortest wavelength...
const LOOKS_PER_BUMP: f64 = 12.0;
/// ...but its sides are cut into no more than this many steps.
const MOST_STEPS: f64 = 24.0;

/// An endless plane, which may be rough.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// The plane passes through this frame's origin, and its z axis points out of the ground.
    pub pose: Pose,
    /// Coulomb's coefficient. A contact uses the greater of this and the solid's.
    pub friction: f64,
    /// What it may touch.
    pub filter: CollisionFilter,
    /// Its bumps or blocks, if it has any.
    pub terrain: Option<Terrain>,
    /// The rest of what it brings to a contact.
    #[doc(hidden)]
    pub surface: Surface,
}

impl Ground {
    /// The plane z = 0.
    pub fn level(friction: f64) -> Self {
        let (filter, surface) = (CollisionFilter::DEFAULT, Surface::default());
        Self { pose: Pose::IDENTITY, friction, filter, terrain: None, surface }
    }

    /// The blocks that stand in its plane, if there are any.
    #[doc(hidden)]
    pub fn blocks(&self) -> Option<&Arc<Blocks>> {
        self.terrain.as_ref()?.blocks.as_ref()
    }

    /// Whether it is not rough, and its z axis is the world's.
    pub fn is_level(&self) -> bool {
        self.terrain.is_none() && self.pose.orientation.xyz().truncate() == glam::DVec2::ZERO
    }

    /// How far a point of the world is above it.
    pub fn height_of(&self, point: DVec3) -> f64 {
        let point = self.pose.inverse() * point;
        point.z - self.terrain.as_ref().map_or(0.0, |terrain| terrain.height(point.truncate()))
    }

    /// How far a solid of a link at `link_pose` could sink before it touched; negative if it is in.
    pub fn gap_under(&self, shape: &Shape, link_pose: Pose) -> f64 {
        let link_pose = self.pose.inverse() * link_pose;
        let Some(terrain) = &self.terrain else { return shape.bounds(link_pose).0.z };
        let (pose, (core, radius)) = (link_pose * shape.pose, shape.geometry.core_and_radius());
        if let Some(blocks) = &terrain.blocks {
            return blocks.gap_under(pose, core, radius);
        }
        let [xs, ys, zs] = core.to_array().map(|half| {
            let steps = (2.0 * half * LOOKS_PER_BUMP / terrain.finest()).ceil().min(MOST_STEPS);
            let steps = if half > 0.0 { steps.max(1.0) } else { 0.0 };
            (0..=steps as u32).map(move |i| half * (2.0 * f64::from(i) / steps.max(1.0) - 1.0))
        });
        let mut least = f64::INFINITY;
        for (x, y) in xs.flat_map(|x| ys.clone().map(move |y| (x, y))) {
            for point in zs.clone().map(|z| pose * DVec3::new(x, y, z)) {
                let at = point.truncate();
                let lift = if radius > 0.0 { radius / terrain.normal(at).z } else { 0.0 };
                least = least.min(point.z - terrain.height(at) - lift);
            }
        }
        least
    }
}

/// The law of contact, and how the ground's penalty springs are integrated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContactModel {
    /// From the velocities at the end of the step: stiff, and stable at any step.
    #[default]
    Implicit,
    /// From those at its start, as Sims had them: only as stiff as the step allows. For comparison.
    Explicit,
    /// By MuJoCo's law: contacts and stops are as soft as a model's `solref` and `solimp` ask.
    Compliant,
    /// As `Implicit`, on ground that is ten times as stiff.
    Hard,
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
    /// The friction cone of compliant contacts.
    #[doc(hidden)]
    pub cone: Cone,
    /// MuJoCo's fluid, if a model asks for it.
    #[doc(hidden)]
    pub fluid: Option<Fluid>,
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

    /// The ground's bumps or blocks, if there are any.
    pub fn terrain(&self) -> Option<&Terrain> {
        self.ground.as_ref()?.terrain.as_ref()
    }

    /// Weightless in water.
    pub fn sea() -> Self {
        Self { water: Some(Water::new(1000.0)), ..Self::vacuum() }
    }
}
