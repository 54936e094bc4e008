//! A trial in the arena: the rival's brain, and the world as each side sees it.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use sphyl_genome::brain::Sensor;
use sphyl_genome::{Brain, Phenotype};
use sphyl_physics::{Body, ContactPoint, Diagnostics, Faces, Pose, Simulation};

use super::arena::{self, Arena};
use super::{Controller, Measures};

/// Contacts come and go from step to step, so an embrace counts if it was made in this many of
/// the last ticks.
const EMBRACE_TICKS: u32 = 15;

/// Where one creature is in the simulated body, and how it holds the cube.
struct Side {
    links: Range<usize>,
    actuators: Range<usize>,
    /// Each link's share of the creature's mass, and its centre of mass in its own frame.
    masses: Vec<(f64, DVec3)>,
    sees_the_other: bool,
    /// From 0 to 1: how nearly opposite to its own centre of mass it has touched the cube.
    embrace: f64,
}

impl Side {
    /// `after` is the body that is simulated before it, if any.
    fn new(creature: &Phenotype, after: Option<&Body>) -> Self {
        let body = &creature.body;
        let (link, actuator) = after.map_or((0, 0), |it| (it.links.len(), it.actuators.len()));
        let whole = body.mass();
        let masses = body.links.iter().map(|link| match link.mass() {
            mass if mass > 0.0 => (mass / whole, arena::moment(link, Pose::IDENTITY) / mass),
            _ => (0.0, DVec3::ZERO),
        });
        let sensors = creature.brain.circuit().sensors();
        Self {
            links: link..link + body.links.len(),
            actuators: actuator..actuator + body.actuators.len(),
            masses: masses.collect(),
            sees_the_other: sensors.iter().any(|it| matches!(it, Sensor::Light { light: 1, .. })),
            embrace: 0.0,
        }
    }

    fn centre_of_mass(&self, simulation: &impl Simulation) -> DVec3 {
        let links = self.links.clone().zip(&self.masses);
        let parts =
            links.map(|(link, &(share, centre))| simulation.link_pose(link) * centre * share);
        simulation.centre_of_tree(self.links.start).unwrap_or_else(|| parts.sum())
    }

    fn measure_embrace(&mut self, simulation: &impl Simulation, cube: usize, all: &[ContactPoint]) {
        let centre = simulation.link_pose(cube).position;
        let toward = |point: DVec3| (point - centre).normalize_or_zero();
        let near_side = toward(self.centre_of_mass(simulation));
        // The cube is the last link, so it is the one that a contact names first.
        let is_ours = |other: usize| self.links.contains(&other);
        let touches = all.iter().filter(|it| it.link == cube && it.other.is_some_and(is_ours));
        self.embrace =
            touches.map(|it| -near_side.dot(toward(it.position))).fold(self.embrace, f64::max);
    }

    /// Sims' d: from the nearest point of its surface to the cube's centre.
    fn distance(&self, body: &Body, simulation: &impl Simulation, cube: DVec3) -> f64 {
        let solids = self.links.clone().zip(&body.links).flat_map(|(index, link)| {
            let pose = simulation.link_pose(index);
            link.shapes.iter().map(move |shape| arena::distance(shape, pose, cube))
        });
        solids.fold(f64::INFINITY, f64::min)
    }
}

struct Rival {
    phenotype: Arc<Phenotype>,
    brain: Brain,
    side: Side,
}

/// What a [`Trial`](super::Trial) needs beyond its own creature when its plan has an arena.
pub(super) struct Bout {
    own: Side,
    rival: Option<Rival>,
    is_against_itself: bool,
    cube: usize,
    /// Of both creatures, in the simulated order.
    controls: Vec<f32>,
    start: f64,
    embrace: f64,
}

impl Bout {
    pub(super) fn new(creature: &Phenotype, arena: &Arena) -> Self {
        let seating = arena.seating;
        let first = arena.rival.as_ref().filter(|_| seating == Ordering::Greater);
        let own = Side::new(creature, first.map(|rival| &rival.body));
        let rival = arena.rival.clone().map(|phenotype| Rival {
            side: Side::new(&phenotype, first.is_none().then_some(&creature.body)),
            brain: phenotype.brain.clone(),
            phenotype,
        });
        let sides = || std::iter::once(&own).chain(rival.as_ref().map(|rival| &rival.side));
        Self {
            cube: sides().map(|side| side.links.len()).sum(),
            controls: vec![0.0; sides().map(|side| side.actuators.len()).sum()],
            is_against_itself: seating == Ordering::Equal,
            start: arena.start,
            embrace: arena.embrace,
            own,
            rival,
        }
    }

    /// For a controller whose sensors are not known.
    pub(super) fn show_the_rival(&mut self) {
        self.own.sees_the_other = true;
    }

    /// The world as the trial's creature sees it.
    pub(super) fn view<'a, S>(&'a self, simulation: &'a mut S) -> View<'a, S> {
        View { simulation, side: &self.own, cube: self.cube }
    }

    /// One tick of both controllers, with `ticks_left` to go. Each sees the cube as light 0, and the
    /// other's centre of mass as light 1.
    pub(super) fn control(
        &mut self,
        controller: &mut dyn Controller,
        simulation: &mut impl Simulation,
        ticks_left: u32,
    ) {
        let Self { own, rival, cube, controls, .. } = self;
        if self.embrace > 0.0 && ticks_left <= EMBRACE_TICKS {
            let contacts = simulation.contacts();
            let sides = std::iter::once(&mut *own).chain(rival.as_mut().map(|it| &mut it.side));
            sides.for_each(|side| side.measure_embrace(simulation, *cube, &contacts));
        }
        let cube_centre = simulation.link_pose(*cube).position;
        let mut control = |controller: &mut dyn Controller, side: &Side, other: Option<&Side>| {
            let other = match other.filter(|_| side.sees_the_other) {
                Some(other) => other.centre_of_mass(simulation),
                None => DVec3::X * self.start,
            };
            let view = View { simulation: &mut *simulation, side, cube: *cube };
            let commands = controller.control(&view, &[cube_centre, other]);
            controls[side.actuators.clone()].copy_from_slice(commands);
        };
        control(controller, own, rival.as_ref().map(|rival| &rival.side));
        if let Some(Rival { brain, side, .. }) = rival {
            control(brain, side, Some(own));
        }
        simulation.set_controls(controls);
    }

    /// The last controls: the creature's own, then its rival's.
    pub(super) fn controls(&self) -> Vec<f32> {
        let (before, from_own) = self.controls.split_at(self.own.actuators.start);
        [from_own, before].concat()
    }

    /// Adds how the bout stands to the creature's measures.
    pub(super) fn measure(&self, body: &Body, simulation: &impl Simulation, into: &mut Measures) {
        let cube = simulation.link_pose(self.cube).position;
        let distance = |side: &Side, body: &Body| {
            side.distance(body, simulation, cube) * (1.0 - self.embrace * side.embrace)
        };
        let own = distance(&self.own, body);
        let rival = self.rival.as_ref().map(|rival| distance(&rival.side, &rival.phenotype.body));
        (into.cube_distance, into.rival_distance) = match rival {
            // It sits in both seats, so neither's luck is its own.
            Some(rival) if self.is_against_itself => (own.midpoint(rival), own.midpoint(rival)),
            Some(rival) => (own, rival),
            None => (own, self.start),
        };
    }
}

/// The arena as one creature sees it: its own links are first, then its rival's and then the cube,
/// and the centre of mass is its own. Energy and diagnostics are those of the whole arena.
pub(super) struct View<'a, S> {
    simulation: &'a mut S,
    side: &'a Side,
    cube: usize,
}

impl<S> View<'_, S> {
    fn simulated(&self, link: usize) -> usize {
        match link + self.side.links.start {
            _ if link >= self.cube => link,
            shifted if shifted >= self.cube => shifted - self.cube,
            shifted => shifted,
        }
    }

    fn seen(&self, link: usize) -> usize {
        if link < self.cube { (link + self.cube - self.side.links.start) % self.cube } else { link }
    }
}

impl<S: Simulation> Simulation for View<'_, S> {
    /// Controls are set for both sides at once, by [`Bout::control`].
    fn set_controls(&mut self, _: &[f32]) {}

    fn set_motors(&mut self, on: bool) {
        self.simulation.set_motors(on);
    }

    fn set_friction(&mut self, on: bool) {
        self.simulation.set_friction(on);
    }

    fn halt(&mut self) {
        self.simulation.halt();
    }

    fn joint_position(&self, link: usize, dof: usize) -> f32 {
        self.simulation.joint_position(self.simulated(link), dof)
    }

    fn read_joint_positions(&self, dofs: &[(usize, usize)], positions: &mut [f32]) {
        const AT_ONCE: usize = 16;
        let mut simulated = [(0, 0); AT_ONCE];
        for (dofs, positions) in dofs.chunks(AT_ONCE).zip(positions.chunks_mut(AT_ONCE)) {
            for (place, &(link, dof)) in simulated.iter_mut().zip(dofs) {
                *place = (self.simulated(link), dof);
            }
            self.simulation.read_joint_positions(&simulated[..dofs.len()], positions);
        }
    }

    fn joint_speed(&self, link: usize, dof: usize) -> f32 {
        self.simulation.joint_speed(self.simulated(link), dof)
    }

    fn link_velocity(&self, link: usize) -> (DVec3, DVec3) {
        self.simulation.link_velocity(self.simulated(link))
    }

    fn touched_faces(&self, link: usize) -> Faces {
        self.simulation.touched_faces(self.simulated(link))
    }

    fn link_pose(&self, link: usize) -> Pose {
        self.simulation.link_pose(self.simulated(link))
    }

    fn centre_of_mass(&self) -> DVec3 {
        self.side.centre_of_mass(self.simulation)
    }

    fn height_above_ground(&self, point: DVec3) -> Option<f64> {
        self.simulation.height_above_ground(point)
    }

    fn energy(&self) -> f64 {
        self.simulation.energy()
    }

    fn contacts(&self) -> Vec<ContactPoint> {
        let renumbered = |ContactPoint { link, other, position, force, .. }| {
            ContactPoint::new(self.seen(link), other.map(|it| self.seen(it)), position, force)
        };
        self.simulation.contacts().into_iter().map(renumbered).collect()
    }

    fn diagnostics(&self) -> Diagnostics {
        self.simulation.diagnostics()
    }

    fn diverged(&self) -> bool {
        self.simulation.diverged()
    }
}
