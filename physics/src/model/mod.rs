//! A body and its world, checked and compiled into the constant form that the step reads.

pub(crate) mod check;
mod check_robot;
mod compile;
mod motor;
mod pieces;
pub(crate) mod robot;
mod seams;

use std::cmp::Reverse;
use std::ops::{Mul, Range};
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};

pub use self::check::{MAX_LINKS, MAX_PIECES, MAX_SPRINGS, ModelError};
pub(crate) use self::motor::{ControlMap, Motor};
use self::robot::Robot;
pub(crate) use self::seams::Seam;
use crate::body::Body;
use crate::joint::Joint;
use crate::pose::Pose;
use crate::world::World;

/// The ground's stiffness per kilogram of the whole body, in 1/s²: any body sinks about 1 mm.
pub(crate) const GROUND_STIFFNESS: f64 = 1e4;

/// A checked, compiled body in its world. It never changes, and is cheap to clone.
#[derive(Clone, Debug)]
pub struct Model(pub(crate) Arc<Compiled>);

impl Model {
    /// Checks and compiles a body and its world.
    pub fn new(body: &Body, world: &World) -> Result<Self, ModelError> {
        check::description(body, world)?;
        check_robot::description(body, world)?;
        let compiled = compile::compile(body, world);
        check::masses(body, &compiled)?;
        check_robot::scenery(&compiled)?;
        Ok(Self(Arc::new(compiled)))
    }

    /// Sort by this before [`Batch::run`](crate::Batch::run). It puts the costliest models first,
    /// and side by side those whose steps need the same work.
    pub fn batch_key(&self) -> impl Ord + Clone + Send + Sync + use<> {
        let Compiled { trees, segments, world, .. } = &*self.0;
        let stages = (world.terrain().is_some(), world.water.is_some(), world.ground.is_some());
        let sizes: Vec<usize> = trees.iter().map(|tree| tree.segments.len()).collect();
        let work = |it: &Segment| {
            let points = it.solid.map_or(0, |solid| solid.ground_contacts());
            (it.dofs.len(), it.articulation as u8, points)
        };
        let parents: Vec<_> = segments.iter().map(|it| it.parent).collect();
        Reverse((
            stages,
            segments.len(),
            sizes,
            parents,
            segments.iter().map(work).collect::<Vec<_>>(),
        ))
    }

    /// How many numbers `qpos` has.
    pub fn nq(&self) -> usize {
        self.0.joints.iter().map(|place| place.sizes().0).sum()
    }

    /// How many numbers `qvel` has.
    pub fn nv(&self) -> usize {
        self.0.joints.iter().map(|place| place.sizes().1).sum()
    }

    /// How many controls it takes: one for each actuator.
    pub fn nu(&self) -> usize {
        self.0.controls
    }
}

/// The step works in the ground's frame, where the ground is the plane z = 0.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub trees: Vec<Tree>,
    /// Tree by tree, parents before children.
    pub segments: Vec<Segment>,
    pub links: Vec<LinkPlace>,
    /// In the order of `qpos`.
    pub joints: Vec<JointPlace>,
    pub motors: Vec<Motor>,
    /// How many actuators there are. Those that are not motors are the robot's.
    pub controls: usize,
    pub robot: Option<Arc<Robot>>,
    pub any_back_emf: bool,
    /// The segments that may touch, the earlier first.
    pub pairs: Vec<[usize; 2]>,
    pub springs: Vec<LoopSpring>,
    /// Of all that can move.
    pub mass: f64,
    pub world: World,
    pub world_from_ground: Pose,
    pub gravity: DVec3,
}

impl Compiled {
    /// A pose or a point in the world, from the ground's frame. Mostly they are the same.
    #[inline(always)]
    pub(crate) fn to_world<T>(&self, in_ground: T) -> T
    where
        Pose: Mul<T, Output = T>,
    {
        if self.world_from_ground == Pose::IDENTITY {
            in_ground
        } else {
            self.world_from_ground * in_ground
        }
    }
}

/// A [`Spring`](crate::Spring) between two segments that can move against each other.
#[derive(Debug)]
pub(crate) struct LoopSpring {
    /// The later first.
    pub segments: [usize; 2],
    /// Each in its segment's frame.
    pub ends: [DVec3; 2],
    pub stiffness: f64,
    pub damping: f64,
}

/// Segments joined to one root, which either floats or is fixed to the world.
#[derive(Debug)]
pub(crate) struct Tree {
    pub segments: Range<usize>,
    pub floating: bool,
    pub mass: f64,
    /// The root segment at rest, in the ground's frame.
    pub root: Pose,
    /// For a floating tree with no joint and unequal moments: its inverse inertia, in the root's
    /// axes.
    pub rigid_inverse_inertia: Option<DMat3>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Articulation {
    #[default]
    Weld,
    /// One to three hinges through one point.
    Hinges,
    Ball,
    Slide,
}

/// The unit of the step: at most one joint, one mass and one solid. A link becomes one or more.
///
/// Its axes are those of its solid and mass, and its origin is its joint's anchor.
#[derive(Clone, Debug, Default)]
pub(crate) struct Segment {
    /// The link that it is part of.
    pub link: usize,
    /// `None` for a root.
    pub parent: Option<usize>,
    /// At rest, in the parent segment's frame.
    pub pose: Pose,
    pub articulation: Articulation,
    pub dofs: Vec<Dof>,
    pub centre: DVec3,
    pub mass: f64,
    pub moments: DVec3,
    pub solid: Option<SolidSpec>,
    pub seams: Vec<Seam>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SolidSpec {
    /// The longest side is x.
    pub core: DVec3,
    pub radius: f64,
    pub friction: f64,
    /// Whether it is not welded to the world.
    pub moves: bool,
    /// The friction coefficient against the ground, if it touches it.
    pub ground_friction: Option<f64>,
    /// Whether that ground has bumps in place of its plane.
    pub on_bumps: bool,
    /// Whether it may touch another solid.
    pub in_a_pair: bool,
}

impl SolidSpec {
    /// How many points of it can touch a plane.
    pub(crate) fn ground_contacts(&self) -> usize {
        match self {
            Self { ground_friction: None, .. } | Self { on_bumps: true, .. } => 0,
            Self { radius: 0.0, .. } => 4,
            Self { core, .. } => 1 + usize::from(core.x > 0.0),
        }
    }
}

/// One degree of freedom. Positions count from the rest pose.
#[derive(Clone, Debug)]
pub(crate) struct Dof {
    /// In the segment's axes.
    pub axis: DVec3,
    pub joint: Joint,
    pub stops: Option<[f64; 2]>,
    /// Of the stops.
    pub stop_stiffness: f64,
    /// About how much inertia the joint's own forces have to move.
    pub effective_inertia: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LinkPlace {
    /// The segments with its masses and solids. The first carries its frame.
    pub segments: Range<usize>,
    pub segment_from_link: Pose,
    /// (segment, dof) for each of its degrees of freedom; none for a free joint.
    pub dofs: Vec<(usize, usize)>,
}

/// Where a joint's coordinates are kept.
#[derive(Clone, Copy, Debug)]
pub(crate) enum JointPlace {
    /// A floating root.
    Free { tree: usize, link: usize },
    /// A hinge or slide.
    Single { segment: usize, dof: usize, reference: f64 },
    /// `qpos` is `rest` times the joint's turn, which the step keeps in the segment's axes.
    Ball { segment: usize, link_from_segment: DQuat, rest: DQuat },
}

impl Compiled {
    /// The segment that carries a link's frame, and where a frame of the link is in it.
    fn place(&self, link: usize, pose: Pose) -> (usize, Pose) {
        let place = &self.links[link];
        (place.segments.start, place.segment_from_link * pose)
    }

    /// How many pairs of solids may touch.
    pub(crate) fn pair_count(&self) -> usize {
        self.pairs.len() + self.robot.as_ref().map_or(0, |robot| robot.collisions.pairs.len())
    }

    /// How many springs and connections close its loops.
    pub(crate) fn loop_count(&self) -> usize {
        self.springs.len() + self.robot.as_ref().map_or(0, |robot| robot.connections.len())
    }

    pub(crate) fn tree_of(&self, segment: usize) -> usize {
        self.trees.partition_point(|tree| tree.segments.end <= segment)
    }
}

impl JointPlace {
    /// How many numbers it has in `qpos` and in `qvel`.
    pub(crate) fn sizes(self) -> (usize, usize) {
        match self {
            Self::Free { .. } => (7, 6),
            Self::Single { .. } => (1, 1),
            Self::Ball { .. } => (4, 3),
        }
    }
}

impl Segment {
    /// Whether it hangs on three hinges at right angles that can come near gimbal lock. An armature
    /// would keep them from it.
    pub(crate) fn can_lock(&self) -> bool {
        /// In radians, from the rest pose.
        const NEAR_LOCK: f64 = 1.3;
        let (Articulation::Hinges, [a, b, c]) = (self.articulation, &self.dofs[..]) else {
            return false;
        };
        let [low, high] = b.joint.range.unwrap_or([f64::MIN, f64::MAX]);
        [(a, b), (b, c), (c, a)]
            .iter()
            .all(|(one, next)| one.joint.armature == 0.0 && one.axis.dot(next.axis).abs() < 1e-6)
            && (high - b.joint.reference).max(b.joint.reference - low) > NEAR_LOCK
    }
}
