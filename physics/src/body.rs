//! The editable description of a mechanism: links, joints and actuators.

use glam::DVec3;

use crate::joint::Joint;
use crate::pose::Pose;
use crate::shape::{Inertia, Shape};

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
}

impl Link {
    /// An unnamed link whose mass is that of its solids.
    pub fn new(parent: Option<usize>, pose: Pose, joints: Vec<Joint>, shapes: Vec<Shape>) -> Self {
        Self { name: String::new(), parent, pose, joints, shapes, inertia: None }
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

/// How an actuator turns its control into force.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Drive {
    /// force = control, as Sims' effectors.
    Torque,
    /// force = kp (control − gear × position) − kv × gear × speed, as Taylor & Massey's servos.
    /// A ball joint's position is its rotation vector.
    Servo {
        /// The proportional gain.
        kp: f64,
        /// The derivative gain.
        kv: f64,
    },
}

/// A motor on one degree of freedom, which may have only one. The joint feels gear × force.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Actuator {
    /// For messages and exported files; may be empty.
    pub name: String,
    /// The link that it moves.
    pub link: usize,
    /// Which of that link's degrees of freedom, counted from 0 through its joints in order.
    pub dof: usize,
    /// How its control becomes force.
    pub drive: Drive,
    /// Joint torque per unit of force; not zero.
    pub gear: f64,
    /// The control is clamped to this range.
    pub control_range: Option<[f64; 2]>,
    /// The force is clamped to this range.
    pub force_range: Option<[f64; 2]>,
    /// The joint's speed, in rad/s or m/s, at which the motor has no torque left. As in a DC motor,
    /// the joint feels gear × force − [stall torque](Self::stall_torque) × its speed / this.
    pub no_load_speed: Option<f64>,
}

impl Actuator {
    /// An unnamed, ungeared actuator with no limits.
    pub fn new(link: usize, dof: usize, drive: Drive) -> Self {
        let (name, control_range, force_range, no_load_speed) = (String::new(), None, None, None);
        Self { name, link, dof, drive, gear: 1.0, control_range, force_range, no_load_speed }
    }

    /// The most torque that it can give a joint at rest, if that is limited.
    pub fn stall_torque(&self) -> Option<f64> {
        let controls = self.control_range.filter(|_| self.drive == Drive::Torque);
        let limits = [self.force_range, controls].into_iter().flatten();
        let force = limits.map(|[low, high]| high.max(-low)).fold(f64::INFINITY, f64::min);
        force.is_finite().then(|| force * self.gear.abs())
    }

    /// The torque that it loses for each unit of its joint's speed.
    #[doc(hidden)]
    pub fn back_emf(&self) -> f64 {
        self.no_load_speed.and_then(|speed| Some(self.stall_torque()? / speed)).unwrap_or(0.0)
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
}

impl Body {
    /// A body whose links collide with each other.
    pub fn new(links: Vec<Link>, actuators: Vec<Actuator>) -> Self {
        let (excluded_pairs, springs) = (Vec::new(), Vec::new());
        Self { links, actuators, self_collision: true, excluded_pairs, springs }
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
