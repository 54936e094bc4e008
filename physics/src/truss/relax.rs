//! Finds the nearest minimum of E = Σ ½ k δ² − Σ m g·x + the ground's springs and friction.
//!
//! GOLEM steps down the gradient. Bars are a million times stiffer than a swinging limb, so that
//! takes thousands of steps; we take Newton's, damped by μ M (Levenberg and Marquardt). As the
//! damping is in proportion to mass, only outside forces ever move the centre of mass.

use glam::{DMat3, DVec3};

use super::grip::{self, Grip};
use super::matrix::{Matrix, outer};
use super::{BALL_RADIUS, Bar, STRENGTH};
use crate::{Ground, World};

/// A truss that is not at rest after this many of Newton's steps is judged unstable.
const MAX_STEPS: u32 = 1000;
/// At rest, no vertex would gain speed faster than this, in m/s².
const TOLERANCE: f64 = 0.005;
/// The least and the first damping, in 1/s². Under gravity, a free vertex falls g/μ in one step.
const DAMPING: [f64; 2] = [0.1, 100.0];
/// No vertex moves farther in one step, in metres.
const LONGEST_STEP: f64 = 0.05;
/// Friction's limits are set anew until none is out by more than this share of the truss's weight...
const LOAD_TOLERANCE: f64 = 0.002;
/// ...or this many times.
const MAX_ROUNDS: u32 = 24;

#[derive(Clone, Debug)]
pub(super) struct Relaxation {
    pub(super) positions: Vec<DVec3>,
    pub(super) bars: Vec<Bar>,
    pub(super) masses: Vec<f64>,
    pub(super) grips: Vec<Grip>,
    /// Coulomb's coefficient.
    pub(super) friction: f64,
    gravity: DVec3,
    ground: Option<Ground>,
    /// Each bar's expected tension. Half-way to a minimum, the true one says little about buckling.
    tensions: Vec<f64>,
    damping: f64,
    steps_left: u32,
    matrix: Matrix,
    step: Vec<DVec3>,
    /// What keeps the bars' lengths as they turn through `step`.
    bend: Vec<DVec3>,
    trial: Vec<DVec3>,
}

/// From a bar's first end to its second, as a direction and a length.
fn span(bar: &Bar, positions: &[DVec3]) -> (DVec3, f64) {
    let offset = positions[bar.ends[1]] - positions[bar.ends[0]];
    let length = offset.length().max(1e-9);
    (offset / length, length)
}

fn pull(bar: &Bar, force: DVec3, forces: &mut [DVec3]) {
    forces[bar.ends[0]] += force;
    forces[bar.ends[1]] -= force;
}

impl Relaxation {
    pub(super) fn new(positions: &[DVec3], bars: &[Bar], masses: Vec<f64>, world: &World) -> Self {
        Self {
            positions: positions.to_vec(),
            bars: bars.to_vec(),
            masses,
            grips: positions.iter().map(|&at| Grip::new(at)).collect(),
            friction: 0.0,
            gravity: world.gravity,
            ground: world.ground.clone(),
            tensions: vec![0.0; bars.len()],
            damping: DAMPING[1],
            steps_left: 0,
            matrix: Matrix::new(positions.len()),
            step: positions.to_vec(),
            bend: positions.to_vec(),
            trial: positions.to_vec(),
        }
    }

    /// Positive if the bar is stretched, in newtons.
    pub(super) fn tension(&self, bar: usize) -> f64 {
        let bar = &self.bars[bar];
        bar.stiffness * (span(bar, &self.positions).1 - bar.length)
    }

    pub(super) fn is_broken(&self) -> bool {
        (0..self.bars.len()).any(|bar| self.tension(bar).abs() > STRENGTH)
    }

    /// Elastic plus gravitational.
    pub(super) fn stored_energy(&self, positions: &[DVec3]) -> f64 {
        let strain = |bar: &Bar| {
            let stretch = span(bar, positions).1 - bar.length;
            0.5 * bar.stiffness * stretch * stretch
        };
        let fall =
            positions.iter().zip(&self.masses).map(|(at, mass)| mass * self.gravity.dot(*at));
        self.bars.iter().map(strain).sum::<f64>() - fall.sum::<f64>()
    }

    fn energy(&self, positions: &[DVec3]) -> f64 {
        let of_ground = self.grips.iter().zip(positions).map(|(grip, &at)| grip.energy(at));
        self.stored_energy(positions) + of_ground.sum::<f64>()
    }

    /// Comes to rest. Friction depends on the loads that it helps to decide, so the two take turns.
    /// False if no rest was found.
    pub(super) fn relax(&mut self) -> bool {
        let weight = self.gravity.length() * self.masses.iter().sum::<f64>();
        self.steps_left = MAX_STEPS;
        self.find_ground();
        for round in 0..MAX_ROUNDS {
            if !self.minimise() {
                return false;
            }
            let mut error = self.find_ground() * grip::STIFFNESS;
            let limit = |grip: &Grip, at| self.friction * grip.load(at);
            for (grip, &at) in self.grips.iter().zip(&self.positions) {
                error = error.max((limit(grip, at) - grip.limit).abs());
            }
            let is_done = error <= LOAD_TOLERANCE * weight;
            // Half steps calm a ball that would otherwise lift and land by turns.
            let share = if is_done || round < 2 { 1.0 } else { 0.5 };
            for (grip, &at) in self.grips.iter_mut().zip(&self.positions) {
                if is_done || round + 1 == MAX_ROUNDS {
                    grip.settle(at);
                }
                grip.limit += share * (limit(grip, at) - grip.limit);
            }
            if is_done {
                break;
            }
        }
        true
    }

    /// Takes the plane beneath each ball. Returns how far that moved the ground under any that touch.
    fn find_ground(&mut self) -> f64 {
        let Some(ground) = &self.ground else { return 0.0 };
        let mut moved: f64 = 0.0;
        for (grip, &at) in self.grips.iter_mut().zip(&self.positions) {
            let before = grip.depth(at).max(0.0);
            let place = (ground.pose.inverse() * at).truncate();
            let tilt = ground.terrain.as_ref().map_or(DVec3::Z, |terrain| terrain.normal(place));
            grip.normal = ground.pose.orientation * tilt;
            grip.level = grip.normal.dot(at) - ground.height_of(at) * tilt.z + BALL_RADIUS;
            moved = moved.max((grip.depth(at).max(0.0) - before).abs());
        }
        moved
    }

    fn minimise(&mut self) -> bool {
        let mut energy = self.energy(&self.positions);
        while !self.is_balanced() {
            if self.steps_left == 0 || !energy.is_finite() {
                return false;
            }
            self.steps_left -= 1;
            let lower = self.find_step().then(|| self.descend(energy)).flatten();
            let factor = if lower.is_some_and(|(_, at_once)| at_once) { 0.25 } else { 4.0 };
            self.damping = (self.damping * factor).max(DAMPING[0]);
            energy = lower.map_or(energy, |(energy, _)| energy);
        }
        true
    }

    /// Leaves the net force on each vertex in `step`.
    fn is_balanced(&mut self) -> bool {
        let forces = &mut self.step;
        for (vertex, force) in forces.iter_mut().enumerate() {
            *force = self.masses[vertex] * self.gravity
                + self.grips[vertex].force(self.positions[vertex]);
        }
        for bar in &self.bars {
            let (axis, length) = span(bar, &self.positions);
            pull(bar, bar.stiffness * (length - bar.length) * axis, forces);
        }
        forces.iter().zip(&self.masses).all(|(force, mass)| force.length() <= TOLERANCE * mass)
    }

    /// Turns the forces in `step` into Newton's step. False if the truss is too unstable for one.
    fn find_step(&mut self) -> bool {
        let Self { matrix, positions, step, bend, .. } = self;
        matrix.clear();
        for (vertex, grip) in self.grips.iter().enumerate() {
            let damping = DMat3::IDENTITY * (self.damping * self.masses[vertex]);
            matrix.add(vertex, vertex, damping + grip.stiffness(positions[vertex]));
        }
        for (bar, tension) in self.bars.iter().zip(&self.tensions) {
            // K = k n nᵀ + (T / l) (1 − n nᵀ)
            let ((axis, length), [a, b]) = (span(bar, positions), bar.ends);
            let sideways = tension / length;
            let block = outer(axis, axis) * (bar.stiffness - sideways) + DMat3::IDENTITY * sideways;
            matrix.add(a, a, block);
            matrix.add(b, b, block);
            matrix.add(a, b, -block);
        }
        if !matrix.factor() {
            return false;
        }
        matrix.solve(step);

        bend.fill(DVec3::ZERO);
        for bar in &self.bars {
            // A sideways move d lengthens a bar by d² / 2l, which the linear step does not foresee.
            let (axis, length) = span(bar, positions);
            let sideways = (step[bar.ends[1]] - step[bar.ends[0]]).reject_from_normalized(axis);
            pull(bar, bar.stiffness * sideways.length_squared() / (2.0 * length) * axis, bend);
        }
        matrix.solve(bend);
        true
    }

    /// Goes along x + α step + α² bend to a lower energy. Returns that, and whether the first α did.
    fn descend(&mut self, energy: f64) -> Option<(f64, bool)> {
        let mut share: f64 = 1.0;
        for (vertex, grip) in self.grips.iter().enumerate() {
            // Stop where the first ball to land has sunk as far as its own weight would take it.
            let sag = (self.masses[vertex] * self.gravity.length()).max(1e-3) / grip::STIFFNESS;
            let (depth, step) = (grip.depth(self.positions[vertex]), self.step[vertex]);
            if depth <= 0.0 && grip.normal.dot(step) < 0.0 {
                share = share.min((depth - sag) / grip.normal.dot(step));
            }
            share = share.min(LONGEST_STEP / step.length());
        }
        for attempt in 0..12 {
            for (vertex, trial) in self.trial.iter_mut().enumerate() {
                *trial = self.positions[vertex]
                    + share * (self.step[vertex] + share * self.bend[vertex]);
            }
            let lower = self.energy(&self.trial);
            if lower <= energy + 1e-14 * (1.0 + energy.abs()) {
                self.accept(share);
                return Some((lower, attempt == 0));
            }
            share *= 0.4;
        }
        None
    }

    fn accept(&mut self, share: f64) {
        for (bar, tension) in self.bars.iter().zip(&mut self.tensions) {
            let (axis, length) = span(bar, &self.positions);
            let stretch =
                length - bar.length + axis.dot(self.step[bar.ends[1]] - self.step[bar.ends[0]]);
            *tension += share * (bar.stiffness * stretch - *tension);
        }
        for (vertex, grip) in self.grips.iter_mut().enumerate() {
            grip.follow(self.positions[vertex], self.step[vertex], self.trial[vertex]);
        }
        std::mem::swap(&mut self.positions, &mut self.trial);
    }
}
