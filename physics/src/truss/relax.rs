//! Finds the nearest minimum of E = Σ ½ k δ² − Σ m g·x + the ground's springs and friction.
//!
//! GOLEM steps down the gradient. Bars are a million times stiffer than a swinging limb, so that
//! takes thousands of steps; we take Newton's, damped by λ M (Levenberg and Marquardt). As the
//! damping is in proportion to mass, only outside forces ever move the centre of mass.

use fearless_simd::{Level, dispatch};
use glam::{DVec3, DVec4};

use super::block::{Block, dot, length};
use super::contact::{self, BallContact};
use super::matrix::Matrix;
use super::{Bar, STRENGTH};
use crate::world::World;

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

/// Every vector has a fourth component of 0, for SIMD.
#[derive(Clone, Debug)]
pub(super) struct Relaxation {
    pub(super) positions: Vec<DVec4>,
    pub(super) bars: Vec<Bar>,
    pub(super) masses: Vec<f64>,
    pub(super) contacts: Vec<BallContact>,
    /// Coulomb's coefficient.
    friction: f64,
    gravity: DVec4,
    weight: f64,
    damping: f64,
    matrix: Matrix,
    /// One for each bar.
    members: Vec<Member>,
    /// At `positions`: the elastic plus gravitational energy, and the net force on each vertex.
    energy: f64,
    forces: Vec<DVec4>,
    step: Vec<DVec4>,
    /// What keeps the bars' lengths as they turn through `step`.
    bend: Vec<DVec4>,
    trial: Vec<DVec4>,
}

/// What Newton's method keeps for a bar.
#[derive(Clone, Copy, Debug, Default)]
struct Member {
    /// Its direction and length, at `positions`.
    axis: DVec4,
    length: f64,
    /// Its length at `trial`.
    trial_length: f64,
    /// How much `step` lengthens it, to first order.
    lengthening: f64,
    /// Its expected tension. Half-way to a minimum, the true one says little about buckling.
    tension: f64,
}

/// A bar's second end less its first.
#[inline(always)]
fn across(bar: &Bar, vectors: &[DVec4]) -> DVec4 {
    vectors[bar.ends[1]] - vectors[bar.ends[0]]
}

#[inline(always)]
fn pull(bar: &Bar, force: DVec4, forces: &mut [DVec4]) {
    forces[bar.ends[0]] += force;
    forces[bar.ends[1]] -= force;
}

impl Relaxation {
    /// With no friction.
    pub(super) fn new(positions: &[DVec3], bars: &[Bar], masses: Vec<f64>, world: &World) -> Self {
        let positions: Vec<DVec4> = positions.iter().map(|at| at.extend(0.0)).collect();
        let mut relaxation = Self {
            bars: bars.to_vec(),
            weight: world.gravity.length() * masses.iter().sum::<f64>(),
            masses,
            contacts: vec![BallContact::new(world.ground.as_ref()); positions.len()],
            friction: 0.0,
            gravity: world.gravity.extend(0.0),
            damping: FALLING_DAMPING,
            matrix: Matrix::new(positions.len(), bars),
            members: vec![Member::default(); bars.len()],
            energy: 0.0,
            forces: positions.clone(),
            step: positions.clone(),
            bend: positions.clone(),
            trial: positions.clone(),
            positions,
        };
        relaxation.energy = relaxation.measure_trial();
        relaxation
    }

    /// Sets Coulomb's coefficient.
    pub(super) fn set_friction(&mut self, friction: f64) {
        self.friction = friction;
        self.settle();
    }

    /// Positive if the bar is stretched, in newtons.
    pub(super) fn tension(&self, bar: usize) -> f64 {
        let bar = &self.bars[bar];
        bar.stiffness * (length(across(bar, &self.positions)) - bar.length)
    }

    pub(super) fn is_broken(&self) -> bool {
        (0..self.bars.len()).any(|bar| self.tension(bar).abs() > STRENGTH)
    }

    /// Elastic plus gravitational, as it was left at rest.
    pub(super) fn stored_energy(&self) -> f64 {
        self.energy
    }

    /// Finds the bars' lengths at `trial`, and gives the elastic plus gravitational energy there.
    #[inline(always)]
    fn measure_trial(&mut self) -> f64 {
        let (mut strain, mut fall) = (0.0, 0.0);
        for (bar, member) in self.bars.iter().zip(&mut self.members) {
            member.trial_length = length(across(bar, &self.trial));
            let stretch = member.trial_length - bar.length;
            strain += 0.5 * bar.stiffness * stretch * stretch;
        }
        for (&at, mass) in self.trial.iter().zip(&self.masses) {
            fall += mass * dot(self.gravity, at);
        }
        strain - fall
    }

    /// Moves to `trial`, where `measure_trial` found this energy.
    #[inline(always)]
    fn move_to_trial(&mut self, energy: f64) {
        std::mem::swap(&mut self.positions, &mut self.trial);
        self.energy = energy;
        for (bar, member) in self.bars.iter().zip(&mut self.members) {
            member.length = member.trial_length.max(1e-9);
            member.axis = across(bar, &self.positions) * member.length.recip();
        }
    }

    /// Comes to rest. False if no rest was found.
    pub(super) fn relax(&mut self) -> bool {
        dispatch!(Level::new(), _simd => self.iterate())
    }

    /// Friction depends on the loads that it helps to decide. So its limits are held while the
    /// truss moves, and corrected whenever they are further out than its balance.
    ///
    /// All that this calls is inlined, to be compiled for the processor's widest vectors.
    #[inline(always)]
    fn iterate(&mut self) -> bool {
        self.trial.copy_from_slice(&self.positions);
        let energy = self.measure_trial();
        self.move_to_trial(energy);
        for step in 1..=MAX_STEPS {
            for (contact, &at) in self.contacts.iter_mut().zip(&self.positions) {
                contact.move_to(at, LANDING_LOAD * self.weight * self.friction);
            }
            if step.is_multiple_of(SLIDE_STEPS) {
                self.settle();
            }
            let error = self.find_forces();
            let mut vertices = self.forces.iter().zip(&self.masses);
            let is_balanced = vertices.all(|(&force, mass)| length(force) <= TOLERANCE * mass);
            if error > FRICTION_TOLERANCE * self.weight {
                if is_balanced || self.forces.iter().all(|&force| length(force) <= error) {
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
            let factor = if self.line_search() { 0.25 } else { 4.0 };
            self.damping = (self.damping * factor).max(LEAST_DAMPING);
        }
        false
    }

    #[inline(always)]
    fn settle(&mut self) {
        for (contact, &at) in self.contacts.iter_mut().zip(&self.positions) {
            contact.settle(at, self.friction);
        }
    }

    #[inline(always)]
    fn correct_friction(&mut self) {
        for (contact, force) in self.contacts.iter_mut().zip(&mut self.forces) {
            *force -= contact.force();
            contact.correct(self.friction);
            *force += contact.force();
        }
    }

    /// Gives the greatest error in any ball's friction.
    #[inline(always)]
    fn find_forces(&mut self) -> f64 {
        let mut error: f64 = 0.0;
        for ((force, mass), contact) in self.forces.iter_mut().zip(&self.masses).zip(&self.contacts)
        {
            *force = mass * self.gravity;
            if contact.is_active() {
                *force += contact.force();
                error = error.max(contact.error(self.friction));
            }
        }
        for (bar, member) in self.bars.iter().zip(&self.members) {
            pull(bar, bar.stiffness * (member.length - bar.length) * member.axis, &mut self.forces);
        }
        error
    }

    /// Finds Newton's step. False if the truss is too unstable for one at this damping.
    #[inline(always)]
    fn find_step(&mut self) -> bool {
        let Self { matrix, step, bend, .. } = self;
        for ((block, mass), contact) in
            matrix.reset().iter_mut().zip(&self.masses).zip(&self.contacts)
        {
            *block = Block::diagonal(self.damping * mass);
            if contact.is_active() {
                *block += contact.stiffness();
            }
        }
        for (index, (bar, member)) in self.bars.iter().zip(&self.members).enumerate() {
            // K = k n nᵀ + (T / l) (1 − n nᵀ)
            let sideways = member.tension / member.length;
            let mut block = Block::outer(member.axis, member.axis * (bar.stiffness - sideways));
            block += Block::diagonal(sideways);
            matrix.join(index, bar.ends, block);
        }
        if !matrix.factor() {
            return false;
        }
        step.copy_from_slice(&self.forces);
        matrix.solve(step);

        bend.fill(DVec4::ZERO);
        for (bar, member) in self.bars.iter().zip(&mut self.members) {
            // A sideways move d lengthens a bar by d² / 2l, which the linear step does not foresee.
            member.lengthening = dot(member.axis, across(bar, step));
            let sideways = across(bar, step) - member.axis * member.lengthening;
            let tension = bar.stiffness * dot(sideways, sideways) / (2.0 * member.length);
            pull(bar, tension * member.axis, bend);
        }
        matrix.solve(bend);
        true
    }

    /// Backtracks along x + α step + α² bend to a lower energy. Returns whether the first α did.
    #[inline(always)]
    fn line_search(&mut self) -> bool {
        let (mut share, mut longest, mut of_ground): (f64, f64, f64) = (1.0, 0.0, 0.0);
        let gravity = length(self.gravity);
        for ((contact, &step), mass) in self.contacts.iter().zip(&self.step).zip(&self.masses) {
            // Stop where the first ball to land has sunk as far as its own weight would take it.
            let rise = dot(contact.normal, step);
            if contact.depth <= 0.0 && rise < 0.0 {
                let sag = (mass * gravity).max(1e-3) / contact::STIFFNESS;
                share = share.min((contact.depth - sag) / rise);
            }
            if contact.is_active() {
                of_ground += contact.energy();
            }
            longest = longest.max(dot(step, step));
        }
        share = share.min(LONGEST_STEP / longest.sqrt());
        let energy = self.energy + of_ground;
        for attempt in 0..12 {
            let mut of_ground = 0.0;
            for (vertex, trial) in self.trial.iter_mut().enumerate() {
                *trial = self.positions[vertex]
                    + share * (self.step[vertex] + share * self.bend[vertex]);
                of_ground += self.contacts[vertex].energy_at(*trial);
            }
            let stored = self.measure_trial();
            if stored + of_ground <= energy + 1e-14 * (1.0 + energy.abs()) {
                self.update_duals(share);
                self.move_to_trial(stored);
                return attempt == 0;
            }
            share *= 0.4;
        }
        false
    }

    /// Updates the expected tensions and frictions, for this share of the step.
    #[inline(always)]
    fn update_duals(&mut self, share: f64) {
        for (bar, member) in self.bars.iter().zip(&mut self.members) {
            let stretch = member.length - bar.length + member.lengthening;
            member.tension += share * (bar.stiffness * stretch - member.tension);
        }
        for (contact, &step) in self.contacts.iter_mut().zip(&self.step) {
            contact.update_dual(step);
        }
    }
}
