//! Sims' arena: a free cube at the origin, and a creature on either side of it.

use std::cmp::Ordering;
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use sphyl_genome::Phenotype;
use sphyl_physics::{Body, Geometry, Joint, JointKind, Link, Pose, Shape};

use super::plan::{TrialPlan, shift};

/// Half a turn about the vertical, with no rounding.
const HALF_TURN: DQuat = DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0);

/// The cube, and whom a creature contests it with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arena {
    /// The cube's edge, in metres.
    pub cube_size: f64,
    /// In kg.
    pub cube_mass: f64,
    /// From the cube's centre to each starting line, in metres.
    pub start: f64,
    /// The share of its distance that a creature loses by touching the cube's far side.
    pub embrace: f64,
    /// With none, the creature is unopposed: its rival is a point on the other starting line.
    pub(super) rival: Option<Arc<Phenotype>>,
    /// `Less` if the creature has the first seat, `Greater` if its rival has, and `Equal` if they
    /// are the same creature.
    pub(super) seating: Ordering,
}

impl TrialPlan {
    /// The same trial for `creature`, against this rival or unopposed. Only a plan with an arena
    /// changes.
    pub fn against(mut self, creature: &Phenotype, rival: Option<&Arc<Phenotype>>) -> Self {
        if let Some(arena) = &mut self.arena {
            arena.seating = rival.map_or(Ordering::Less, |rival| seating(creature, rival));
            arena.rival = rival.cloned();
        }
        self
    }

    /// Whom the creature meets, if anyone.
    pub fn rival(&self) -> Option<&Arc<Phenotype>> {
        self.arena.as_ref()?.rival.as_ref()
    }
}

/// Rounding and the order of contacts differ a little between the seats, and a tussle magnifies
/// that. So seats are dealt by what the creatures are: A against B is B against A, bit for bit.
fn seating(creature: &Phenotype, rival: &Phenotype) -> Ordering {
    let spelled = |one: &Phenotype| format!("{:?}", (&one.body, one.brain.circuit()));
    (rival.body.links.len().cmp(&creature.body.links.len()))
        .then_with(|| rival.body.mass().total_cmp(&creature.body.mass()))
        .then_with(|| spelled(rival).cmp(&spelled(creature)))
}

impl Arena {
    pub(crate) fn unopposed(cube_size: f64, cube_mass: f64, start: f64, embrace: f64) -> Self {
        Self { cube_size, cube_mass, start, embrace, rival: None, seating: Ordering::Less }
    }

    /// One body of both creatures and then the cube, in the order of their seats or else with the
    /// trial's own creature first. `stand` puts a body on the ground.
    pub(super) fn fill(&self, own: &Body, by_seat: bool, stand: impl Fn(&Body) -> Body) -> Body {
        let is_first = self.seating != Ordering::Greater;
        let mut creatures = vec![self.seat(stand(own), is_first)];
        creatures.extend(self.rival.iter().map(|rival| self.seat(stand(&rival.body), !is_first)));
        if by_seat && !is_first {
            creatures.reverse();
        }
        let mut all = Body::new(Vec::new(), Vec::new());
        creatures.into_iter().for_each(|creature| append(&mut all, creature));
        all.links.push(self.cube());
        all
    }

    /// Moves a body that stands on the ground to its seat. The first is at −x, and both face the
    /// cube along their own +x.
    ///
    /// It stays behind a plane that rises from the starting line at 45°, away from the cube, so
    /// that no body can get past the line by falling over.
    fn seat(&self, mut body: Body, is_first: bool) -> Body {
        let poses = body.rest_poses();
        let placed = || body.links.iter().zip(&poses);
        let solids = placed().flat_map(|(link, &pose)| link.shapes.iter().map(move |s| (s, pose)));
        let foremost = solids
            .map(|(shape, pose)| reach(shape, pose, DVec3::new(1.0, 0.0, 1.0)))
            .fold(f64::NEG_INFINITY, f64::max);
        let moment: DVec3 = placed().map(|(link, &pose)| moment(link, pose)).sum();
        let offset = DVec3::new(-self.start - foremost, -moment.y / body.mass(), 0.0);
        shift(&mut body, Pose::at(offset));
        if !is_first {
            shift(&mut body, Pose::new(DVec3::ZERO, HALF_TURN));
        }
        body
    }

    fn cube(&self) -> Link {
        let half_size = DVec3::splat(self.cube_size / 2.0);
        let mut solid = Shape::new(Geometry::Box { half_size }, Pose::IDENTITY);
        solid.density = self.cube_mass / solid.geometry.volume();
        let (pose, free) = (Pose::at(DVec3::Z * half_size.z), vec![Joint::new(JointKind::Free)]);
        let mut cube = Link::new(None, pose, free, vec![solid]);
        cube.name = "cube".into();
        cube
    }
}

/// Adds a creature as a tree of its own, which touches itself no more than it did alone.
fn append(all: &mut Body, mut creature: Body) {
    let (first, count) = (all.links.len(), creature.links.len());
    if !creature.self_collision {
        creature.excluded_pairs = (0..count).flat_map(|a| (0..a).map(move |b| [b, a])).collect();
    }
    let moved = |links: [usize; 2]| links.map(|link| link + first);
    for link in &mut creature.links {
        link.parent = link.parent.map(|parent| parent + first);
    }
    creature.actuators.iter_mut().for_each(|actuator| actuator.link += first);
    creature.springs.iter_mut().for_each(|spring| spring.links = moved(spring.links));
    all.links.extend(creature.links);
    all.springs.extend(creature.springs);
    all.actuators.extend(creature.actuators);
    all.excluded_pairs.extend(creature.excluded_pairs.into_iter().map(moved));
}

/// Σ mass × position.
pub(super) fn moment(link: &Link, pose: Pose) -> DVec3 {
    link.inertias().map(|piece| pose * piece.pose.position * piece.mass).sum()
}

/// The greatest `direction` · p over the points p of a solid.
fn reach(shape: &Shape, link_pose: Pose, direction: DVec3) -> f64 {
    let (pose, (core, radius)) = (link_pose * shape.pose, shape.geometry.core_and_radius());
    let along_axes = DMat3::from_quat(pose.orientation).transpose() * direction;
    pose.position.dot(direction) + along_axes.abs().dot(core) + radius * direction.length()
}

/// From a point to a solid's surface; 0 inside it.
pub(super) fn distance(shape: &Shape, link_pose: Pose, point: DVec3) -> f64 {
    let (core, radius) = shape.geometry.core_and_radius();
    let local = (link_pose * shape.pose).inverse() * point;
    ((local.abs() - core).max(DVec3::ZERO).length() - radius).max(0.0)
}
