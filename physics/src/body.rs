//! The editable description of a mechanism: links, joints and actuators.

use glam::DVec3;

use crate::actuator::Actuator;
use crate::constraint::{ContactPair, Equality, Tendon};
use crate::form::Visual;
use crate::inertia::Inertia;
use crate::joint::Joint;
use crate::pose::Pose;
use crate::shape::Shape;

/// One rigid part.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// For messages and exported files; may be empty.
    pub name: String,
    /// An earlier link, or `None` for the world.
    pub parent: Option<usize>,
    /// Its frame in its parent's, at rest.
    pub pose: Pose,
    /// Applied in order, from the parent outward. With none, the link is welded to its parent.
    pub joints: Vec<Joint>,
    /// Its solids.
    pub shapes: Vec<Shape>,
    /// Its mass, if that is not the mass of its solids.
    pub inertia: Option<Inertia>,
    /// The share of its weight that an outside force bears, as MJCF's `gravcomp`.
    pub gravity_compensation: f64,
    /// How it looks. If any link of a body has some, they are drawn in place of the solids.
    #[doc(hidden)]
    pub visuals: Vec<Visual>,
}

impl Link {
    /// An unnamed link whose mass is that of its solids.
    pub fn new(parent: Option<usize>, pose: Pose, joints: Vec<Joint>, shapes: Vec<Shape>) -> Self {
        let (name, inertia, gravity_compensation, visuals) = Default::default();
        Self { name, parent, pose, joints, shapes, inertia, gravity_compensation, visuals }
    }

    /// The pieces that its mass is made of.
    pub fn inertias(&self) -> impl Iterator<Item = Inertia> + '_ {
        let from_shapes = self.shapes.iter().filter(|_| self.inertia.is_none());
        self.inertia.into_iter().chain(from_shapes.map(Shape::inertia))
    }

    /// In kg.
    pub fn mass(&self) -> f64 {
        self.inertias().map(|piece| piece.mass).sum()
    }
}

/// A penalty spring that holds two links together at a point, and so closes a loop.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spring {
    /// The links that it ties. Between two that are welded together it does nothing.
    pub links: [usize; 2],
    /// Where its two ends meet in the rest pose, in the first link's frame.
    pub anchor: DVec3,
    /// In N/m; over 0.
    pub stiffness: f64,
    /// In N s/m. It acts as if it were at least the stiffness times the step.
    pub damping: f64,
}

impl Spring {
    /// A spring with these fields.
    pub fn new(links: [usize; 2], anchor: DVec3, stiffness: f64, damping: f64) -> Self {
        Self { links, anchor, stiffness, damping }
    }
}

/// One or more trees of links. `qpos` and `qvel` list the joints link by link.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Parents before children.
    pub links: Vec<Link>,
    /// In the order of their controls.
    pub actuators: Vec<Actuator>,
    /// Whether links of one tree touch each other. A link never touches its parent, nor what is
    /// welded to either; a link that hangs directly from the world does touch fixed solids.
    pub self_collision: bool,
    /// Further pairs of links that never touch.
    pub excluded_pairs: Vec<[usize; 2]>,
    /// What closes its loops.
    pub springs: Vec<Spring>,
    /// Sums of joint positions that have forces of their own.
    #[doc(hidden)]
    pub tendons: Vec<Tendon>,
    /// Constraints between links, joints or tendons.
    #[doc(hidden)]
    pub equalities: Vec<Equality>,
    /// Solids that touch by a law of their own, whatever else would keep them apart.
    #[doc(hidden)]
    pub contact_pairs: Vec<ContactPair>,
    /// Each is a range for the sum of gear × force over the actuators that name it.
    #[doc(hidden)]
    pub shared_limits: Vec<[f64; 2]>,
}

impl Body {
    /// A body whose links collide with each other.
    pub fn new(links: Vec<Link>, actuators: Vec<Actuator>) -> Self {
        Self {
            links,
            actuators,
            self_collision: true,
            excluded_pairs: Vec::new(),
            springs: Vec::new(),
            tendons: Vec::new(),
            equalities: Vec::new(),
            contact_pairs: Vec::new(),
            shared_limits: Vec::new(),
        }
    }

    /// Each link's frame in the world, at rest.
    pub fn rest_poses(&self) -> Vec<Pose> {
        let mut poses: Vec<Pose> = Vec::with_capacity(self.links.len());
        for link in &self.links {
            let parent = link.parent.and_then(|parent| poses.get(parent));
            poses.push(parent.map_or(link.pose, |&parent| parent * link.pose));
        }
        poses
    }

    /// The lowest and highest corners of the axis-aligned box around the rest pose.
    pub fn rest_bounds(&self) -> (DVec3, DVec3) {
        let placed = self.links.iter().zip(self.rest_poses());
        placed
            .flat_map(|(link, pose)| link.shapes.iter().map(move |shape| shape.bounds(pose)))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default()
    }

    /// In kg.
    pub fn mass(&self) -> f64 {
        self.links.iter().map(Link::mass).sum()
    }

    /// Each link's parent and degrees of freedom. A [`Batch`](crate::Batch) is fastest when its
    /// bodies agree in this; [`Model::batch_key`](crate::Model::batch_key) covers more.
    pub fn tree_shape(&self) -> Vec<(Option<usize>, usize)> {
        let freedom = |link: &Link| link.joints.iter().map(|it| it.kind.degrees_of_freedom()).sum();
        self.links.iter().map(|link| (link.parent, freedom(link))).collect()
    }
}
