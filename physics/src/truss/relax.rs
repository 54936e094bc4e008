//! Finds the nearest minimum of E = Σ ½ k δ² − Σ m g·x + the ground's springs and friction.
//!
//! GOLEM steps down the gradient. Bars are a million times stiffer than a swinging limb, so that
//! takes thousands of steps; we take Newton's, damped by λ M (Levenberg and Marquardt). As the
//! damping is in proportion to mass, only outside forces ever move the centre of mass.

use glam::{DMat3, DVec3};

use super::contact::{self, BallContact};
use super::matrix::{Matrix, outer};
use super::{Bar, STRENGTH};
use crate::World;

/// A truss that is not at rest after this many of Newton's steps is judged unstable.
const MAX_STEPS: u32 = 1000;
/// One that takes this many is collapsing. What has slipped by then has slipped for good, or
/// friction would pull it back up.
const SLIDE_STEPS: u32 = 48;
/// At rest, no vertex would gain speed faster than this, in m/s²...
const TOLERANCE: f64 = 0.005;
/// ...and no ball's friction breaks Coulomb's law by more than this share of the truss's weight.
const FRICTION_TOLERANCE: f64 = 0.002;
/// A ball that lands is first taken to bear this share of that weight.
const LANDING_LOAD: f64 = 0.25;
/// The least damping, in 1/s². Under gravity, a free vertex falls g/λ in one step.
const LEAST_DAMPING: f64 = 0.1;
/// The damping at first, and the least once the truss has begun to topple or buckle.
const FALLING_DAMPING: f64 = 100.0;
/// No vertex moves farther in one step, in metres.
const LONGEST_STEP: f64 = 0.05;

#[derive(Clone, Debug)]
pub(super) struct Relaxation {
    pub(super) positions: Vec<DVec3>,
    pub(super) bars: Vec<Bar>,
    pub(super) masses: Vec<f64>,
    pub(super) contacts: Vec<BallContact>,
    /// Coulomb's coefficient.
    friction: f64,
    gravity: DVec3,
    weight: f64,
    /// Each bar's expected tension. Half-way to a minimum, the true one says little about buckling.
    tensions: Vec<f64>,
    damping: f64,
    matrix: Matrix,
    /// Each bar's direction and length, and the net force on each vertex, at `positions`.
    spans: Vec<(DVec3, f64)>,
    forces: Vec<DVec3>,
    step: Vec<DVec3>,
    /// What keeps the bars' lengths as they turn through `step`.
    bend: Vec<DVec3>,
    trial: Vec<DVec3>,
}

/// A bar's second end less its first.
fn across(bar: &Bar, vectors: &[DVec3]) -> DVec3 {
    vectors[bar.ends[1]] - vectors[bar.ends[0]]
}

fn pull(bar: &Bar, force: DVec3, forces: &mut [DVec3]) {
    forces[bar.ends[0]] += force;
    forces[bar.ends[1]] -= force;
}

impl Relaxation {
    /// With no friction.
    pub(super) fn new(positions: &[DVec3], bars: &[Bar], masses: Vec<f64>, world: &World) -> Self {
        Self {
            positions: positions.to_vec(),
            bars: bars.to_vec(),
            weight: world.gravity.length() * masses.iter().sum::<f64>(),
            masses,
            contacts: vec![BallContact::new(world.ground.as_ref()); positions.len()],
            friction: 0.0,
            gravity: world.gravity,
            tensions: vec![0.0; bars.len()],
            damping: FALLING_DAMPING,
            matrix: Matrix::new(positions.len(), bars),
            spans: vec![(DVec3::X, 1.0); bars.len()],
            forces: positions.to_vec(),
            step: positions.to_vec(),
            bend: positions.to_vec(),
            trial: positions.to_vec(),
        }
    }

    /// Sets Coulomb's coefficient.
    pub(super) fn set_friction(&mut self, friction: f64) {
        self.friction = friction;
        self.settle();
    }

    /// Positive if the bar is stretched, in newtons.
    pub(super) fn tension(&self, bar: usize) -> f64 {
        let bar = &self.bars[bar];
        bar.stiffness * (across(bar, &self.positions).length() - bar.length)
    }

    pub(super) fn is_broken(&self) -> bool {
        (0..self.bars.len()).any(|bar| self.tension(bar).abs() > STRENGTH)
    }

    /// Elastic plus gravitational.
    pub(super) fn stored_energy(&self, positions: &[DVec3]) -> f64 {
        let strain = |bar: &Bar| {
            let stretch = across(bar, positions).length() - bar.length;
            0.5 * bar.stiffness * stretch * stretch
        };
        let fall =
            positions.iter().zip(&self.masses).map(|(at, mass)| mass * self.gravity.dot(*at));
        self.bars.iter().map(strain).sum::<f64>() - fall.sum::<f64>()
    }

    fn energy(&self, positions: &[DVec3]) -> f64 {
        let of_ground =
            self.contacts.iter().zip(positions).map(|(contact, &at)| contact.energy(at));
        self.stored_energy(positions) + of_ground.sum::<f64>()
    }

    /// Comes to rest. False if no rest was found.
    ///
    /// Friction depends on the loads that it helps to decide. So its limits are held while the
    /// truss moves, and corrected whenever they are further out than its balance.
    pub(super) fn relax(&mut self) -> bool {
        for step in 1..=MAX_STEPS {
            for (contact, &at) in self.contacts.iter_mut().zip(&self.positions) {
                contact.touch_down(at, LANDING_LOAD * self.weight * self.friction);
            }
            if step.is_multiple_of(SLIDE_STEPS) {
                self.settle();
            }
            self.find_forces();
            let balls = self.contacts.iter().zip(&self.positions);
            let error =
                balls.map(|(contact, &at)| contact.error(at, self.friction)).fold(0.0, f64::max);
            let mut vertices = self.forces.iter().zip(&self.masses);
            let is_balanced = vertices.all(|(force, mass)| force.length() <= TOLERANCE * mass);
            if error > FRICTION_TOLERANCE * self.weight {
                if is_balanced || self.forces.iter().all(|force| force.length() <= error) {
                    self.correct_friction();
                }
            } else if is_balanced {
                self.settle();
                return true;
            }
            while !self.find_step() {
                self.damping = (4.0 * self.damping).max(FALLING_DAMPING);
                if self.damping.is_infinite() {
                    return false;
                }
            }
            let factor = if self.descend() { 0.25 } else { 4.0 };
            self.damping = (self.damping * factor).max(LEAST_DAMPING);
        }
        false
    }

    fn settle(&mut self) {
        for (contact, &at) in self.contacts.iter_mut().zip(&self.positions) {
            contact.settle(at, self.friction);
        }
    }

    fn correct_friction(&mut self) {
        for ((contact, &at), force) in
            self.contacts.iter_mut().zip(&self.positions).zip(&mut self.forces)
        {
            *force -= contact.force(at);
            contact.correct(at, self.friction);
            *force += contact.force(at);
        }
    }

    fn find_forces(&mut self) {
        for (vertex, force) in self.forces.iter_mut().enumerate() {
            *force = self.masses[vertex] * self.gravity
                + self.contacts[vertex].force(self.positions[vertex]);
        }
        for (bar, span) in self.bars.iter().zip(&mut self.spans) {
            let offset = across(bar, &self.positions);
            let length = offset.length().max(1e-9);
            *span = (offset * length.recip(), length);
            pull(bar, bar.stiffness * (length - bar.length) * span.0, &mut self.forces);
        }
    }

    /// Finds Newton's step. False if the truss is too unstable for one at this damping.
    fn find_step(&mut self) -> bool {
        let Self { matrix, step, bend, .. } = self;
        matrix.reset(|vertex| {
            let damping = DMat3::IDENTITY * (self.damping * self.masses[vertex]);
            damping + self.contacts[vertex].stiffness(self.positions[vertex])
        });
        for ((bar, tension), &(axis, length)) in
            self.bars.iter().zip(&self.tensions).zip(&self.spans)
        {
            // K = k n nᵀ + (T / l) (1 − n nᵀ)
            let sideways = tension / length;
            let along = outer(axis, axis * (bar.stiffness - sideways));
            matrix.join(bar.ends, along + DMat3::from_diagonal(DVec3::splat(sideways)));
        }
        if !matrix.factor() {
            return false;
        }
        step.copy_from_slice(&self.forces);
        matrix.solve(step);

        bend.fill(DVec3::ZERO);
        for (bar, &(axis, length)) in self.bars.iter().zip(&self.spans) {
            // A sideways move d lengthens a bar by d² / 2l, which the linear step does not foresee.
            let sideways = across(bar, step).reject_from_normalized(axis);
            pull(bar, bar.stiffness * sideways.length_squared() / (2.0 * length) * axis, bend);
        }
        matrix.solve(bend);
        true
    }

    /// Goes along x + α step + α² bend to a lower energy. Returns whether the first α did.
    fn descend(&mut self) -> bool {
        let energy = self.energy(&self.positions);
        let mut share: f64 = 1.0;
        for (vertex, contact) in self.contacts.iter().enumerate() {
            // Stop where the first ball to land has sunk as far as its own weight would take it.
            let sag = (self.masses[vertex] * self.gravity.length()).max(1e-3) / contact::STIFFNESS;
            let (depth, step) = (contact.depth(self.positions[vertex]), self.step[vertex]);
            if depth <= 0.0 && contact.normal.dot(step) < 0.0 {
                share = share.min((depth - sag) / contact.normal.dot(step));
            }
            share = share.min(LONGEST_STEP / step.length());
        }
        for attempt in 0..12 {
            for (vertex, trial) in self.trial.iter_mut().enumerate() {
                *trial = self.positions[vertex]
                    + share * (self.step[vertex] + share * self.bend[vertex]);
            }
            if self.energy(&self.trial) <= energy + 1e-14 * (1.0 + energy.abs()) {
                self.accept(share);
                return attempt == 0;
            }
            share *= 0.4;
        }
        false
    }

    fn accept(&mut self, share: f64) {
        for ((bar, tension), (axis, length)) in
            self.bars.iter().zip(&mut self.tensions).zip(&self.spans)
        {
            let stretch = length - bar.length + axis.dot(across(bar, &self.step));
            *tension += share * (bar.stiffness * stretch - *tension);
        }
        for (vertex, contact) in self.contacts.iter_mut().enumerate() {
            contact.update_dual(self.positions[vertex], self.step[vertex]);
        }
        std::mem::swap(&mut self.positions, &mut self.trial);
    }
}
