//! A truss in motion: one state of rest after another.

use glam::{DVec3, DVec4};

use super::block::length;
use super::relax::Relaxation;
use super::{BALL_RADIUS, Truss, bar_pose};
use crate::body::Body;
use crate::pose::Pose;
use crate::simulation::{ContactPoint, Diagnostics, Faces, Simulation};
use crate::world::World;

/// So that nothing balances on a knife edge, each vertex starts about this many metres out of place...
const IMPERFECTION: f64 = 1e-5;
/// ...and the whole truss leans by this much for each metre of height.
const LEAN: DVec3 = DVec3::new(8e-4, 5e-4, 0.0);
/// A step in which no vertex moved this many times as far as a piston can is a good guess at the
/// next. A longer one was a fall, and to repeat it would give the truss momentum.
const SMOOTH_LEVERAGE: f64 = 5.0;

/// A [`Truss`] as a [`Simulation`], with the links of [`Truss::body`].
#[derive(Clone, Debug)]
pub struct TrussSimulation {
    truss: Truss,
    relaxation: Relaxation,
    dt: f64,
    friction: f64,
    motors: bool,
    controls: Vec<f64>,
    extensions: Vec<f64>,
    /// How far each piston, and each vertex, moved in the last step.
    strokes: Vec<f64>,
    moves: Vec<DVec4>,
    /// Each piston's tension, and each vertex's position, before the last step.
    tensions: Vec<f64>,
    before: Vec<DVec4>,
    at_rest: bool,
    diverged: bool,
    diagnostics: Diagnostics,
}

impl TrussSimulation {
    /// `body` is [`Truss::body`], moved to where the truss should start. The ground is taken to be a
    /// plane, without its bumps. Water has no effect, as drag vanishes with speed.
    pub fn new(truss: &Truss, body: &Body, world: &World, dt: f64) -> Self {
        let masses = truss.masses(body);
        let wobble = |vertex: usize| {
            let sine = |rate: f64| libm::sin(rate * (vertex + 1) as f64);
            IMPERFECTION * DVec3::new(sine(2.4), sine(3.9), sine(5.1))
        };
        let place = |vertex: usize| {
            let at = body.links[vertex].pose.position;
            at + LEAN * at.z + wobble(vertex)
        };
        let positions: Vec<DVec3> = (0..truss.vertices.len()).map(place).collect();
        let own_friction = body.links.first().map_or(0.0, |ball| ball.shapes[0].friction);
        let friction =
            world.ground.as_ref().map_or(0.0, |ground| ground.friction.max(own_friction));
        let mut relaxation = Relaxation::new(&positions, &truss.bars, masses, world);
        relaxation.set_friction(friction);
        let still = vec![0.0; truss.pistons.len()];
        Self {
            truss: truss.clone(),
            relaxation,
            dt,
            friction,
            motors: true,
            controls: still.clone(),
            extensions: still.clone(),
            strokes: still.clone(),
            tensions: still,
            before: vec![DVec4::ZERO; positions.len()],
            moves: vec![DVec4::ZERO; positions.len()],
            at_rest: false,
            diverged: false,
            diagnostics: Diagnostics::default(),
        }
    }

    /// Moves the pistons for `dt`, and lets the truss come to rest. It has diverged if it finds no
    /// rest, or if a bar breaks.
    pub fn step(&mut self) {
        self.diagnostics.steps += 1;
        let is_steady = self.aim_pistons();
        if self.diverged || self.at_rest && self.strokes.iter().all(|&stroke| stroke == 0.0) {
            return;
        }
        let Self { truss, relaxation, diagnostics, .. } = self;
        for (index, piston) in truss.pistons.iter().enumerate() {
            self.tensions[index] = relaxation.tension(piston.bar);
            relaxation.bars[piston.bar].length =
                truss.bars[piston.bar].length + self.extensions[index];
        }
        self.before.copy_from_slice(&relaxation.positions);
        let smooth = SMOOTH_LEVERAGE * truss.piston_speed * self.dt;
        if is_steady && self.at_rest && self.moves.iter().all(|&step| length(step) < smooth) {
            relaxation.positions.iter_mut().zip(&self.moves).for_each(|(at, step)| *at += *step);
        }
        self.at_rest = relaxation.relax();
        self.diverged = !self.at_rest || relaxation.is_broken();

        for (vertex, &at) in relaxation.positions.iter().enumerate() {
            self.moves[vertex] = at - self.before[vertex];
            let (speed, depth) =
                (length(self.moves[vertex]) / self.dt, relaxation.contacts[vertex].depth);
            diagnostics.max_speed = diagnostics.max_speed.max(speed);
            diagnostics.max_penetration = diagnostics.max_penetration.max(depth);
        }
        for ((piston, before), stroke) in
            truss.pistons.iter().zip(&self.tensions).zip(&self.strokes)
        {
            let work = -before.midpoint(relaxation.tension(piston.bar)) * stroke;
            diagnostics.motor_work += work;
            diagnostics.motor_effort += work.abs();
        }
    }

    /// Finds their strokes and extensions. Returns whether each stroke is as in the step before.
    fn aim_pistons(&mut self) -> bool {
        let reach = if self.motors { self.truss.piston_speed * self.dt } else { 0.0 };
        let mut is_steady = true;
        for (index, piston) in self.truss.pistons.iter().enumerate() {
            let wanted = self.controls[index].clamp(0.0, piston.range) - self.extensions[index];
            let stroke = if wanted.abs() < 1e-9 { 0.0 } else { wanted.clamp(-reach, reach) };
            is_steady &= (stroke - self.strokes[index]).abs() < 1e-7;
            self.strokes[index] = stroke;
            self.extensions[index] += stroke;
        }
        is_steady
    }

    /// The piston whose rod is this link, if it is one.
    fn piston_of(&self, link: usize) -> Option<usize> {
        link.checked_sub(self.truss.vertices.len() + self.truss.bars.len())
    }

    fn contact(&self, vertex: usize) -> Option<ContactPoint> {
        let contact = self.relaxation.contacts.get(vertex).filter(|it| it.depth > 0.0)?;
        let position = self.relaxation.positions[vertex] - BALL_RADIUS * contact.normal;
        Some(ContactPoint::new(vertex, None, position.truncate(), contact.force().truncate()))
    }
}

impl Simulation for TrussSimulation {
    fn set_controls(&mut self, controls: &[f32]) {
        for (kept, &control) in self.controls.iter_mut().zip(controls) {
            *kept = if control.is_nan() { 0.0 } else { control.into() };
        }
    }

    /// Off, the pistons hold their length, as screws do.
    fn set_motors(&mut self, on: bool) {
        self.motors = on;
    }

    fn set_friction(&mut self, on: bool) {
        self.relaxation.set_friction(if on { self.friction } else { 0.0 });
        self.at_rest = false;
    }

    /// It has no speed to lose.
    fn halt(&mut self) {}

    fn joint_position(&self, link: usize, _: usize) -> f32 {
        self.piston_of(link).map_or(0.0, |piston| self.extensions[piston] as f32)
    }

    fn touched_faces(&self, link: usize) -> Faces {
        let mut faces = Faces::default();
        if self.contact(link).is_some() {
            faces.insert_facing(-self.relaxation.contacts[link].normal.truncate());
        }
        faces
    }

    fn link_pose(&self, link: usize) -> Pose {
        let Relaxation { positions, bars, .. } = &self.relaxation;
        let of_bar = |bar: usize| bar_pose(bars[bar].ends.map(|end| positions[end].truncate()));
        match (positions.get(link), self.piston_of(link)) {
            (Some(&at), _) => Pose::at(at.truncate()),
            (None, None) => of_bar(link - positions.len()),
            (None, Some(piston)) => {
                let sleeve = of_bar(self.truss.pistons[piston].bar);
                sleeve * Pose::at(DVec3::X * self.extensions[piston])
            }
        }
    }

    fn centre_of_mass(&self) -> DVec3 {
        let Relaxation { positions, masses, .. } = &self.relaxation;
        let moment: DVec3 =
            positions.iter().zip(masses).map(|(at, mass)| at.truncate() * *mass).sum();
        moment / masses.iter().sum::<f64>()
    }

    /// Elastic plus gravitational: there is no kinetic.
    fn energy(&self) -> f64 {
        self.relaxation.stored_energy()
    }

    fn contacts(&self) -> Vec<ContactPoint> {
        (0..self.truss.vertices.len()).filter_map(|vertex| self.contact(vertex)).collect()
    }

    fn diagnostics(&self) -> Diagnostics {
        self.diagnostics
    }

    fn diverged(&self) -> bool {
        self.diverged
    }
}
