//! Boids in a square, by the rule of BoidsSB (Sayama 2006) and Swarm Chemistry.
//!
//! Lengths are in the paper's units, and the unit of time is one step.
//!
//! ```
//! use sphyl_physics::swarm::{Recipe, Space, Species, Swarm};
//!
//! let school = Species::from_tuple([200.0, 30.0, 3.0, 5.0, 0.06, 0.5, 10.0, 0.45, 0.05]);
//! let mut swarm = Swarm::new(&Recipe { species: vec![school], space: Space::default() }, 1);
//! for _ in 0..100 {
//!     swarm.step();
//! }
//! assert!(swarm.order().max_speed <= 5.001);
//! ```

mod grid;
mod order;
mod simulation;
#[cfg(test)]
mod tests;

use glam::Vec2;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

pub use crate::simulation::Order;
use grid::{Grid, Neighbours};
pub use simulation::SwarmSimulation;

/// How many steps are shown in a second.
pub const STEP_RATE: u32 = 30;

/// Agents that follow one rule: the paper's nine parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Species {
    /// N: how many.
    pub agents: u32,
    /// R: each sees the others that are nearer than this.
    pub radius: f64,
    /// Vn: the speed that it likes.
    pub normal_speed: f64,
    /// Vm: the speed that it never exceeds.
    pub max_speed: f64,
    /// c1: the pull toward the mean position of those it sees.
    pub cohesion: f64,
    /// c2: the pull toward their mean velocity.
    pub alignment: f64,
    /// c3: the push away from each.
    pub separation: f64,
    /// c4: the share of the gap to its normal speed that it closes in a step.
    pub pace_keeping: f64,
    /// c5: the chance of a random swerve in a step.
    pub whim: f64,
}

impl Species {
    /// From (N, R, Vn, Vm, c1, c2, c3, c4, c5), in the order of the BoidsSB paper.
    pub fn from_tuple(tuple: [f64; 9]) -> Self {
        let [agents, radius, normal_speed, max_speed, cohesion, alignment, separation, ..] = tuple;
        let (agents, pace_keeping, whim) = (agents as u32, tuple[7], tuple[8]);
        Self {
            agents,
            radius,
            normal_speed,
            max_speed,
            cohesion,
            alignment,
            separation,
            pace_keeping,
            whim,
        }
    }

    /// The inverse of [`Species::from_tuple`].
    pub fn tuple(&self) -> [f64; 9] {
        [
            self.agents.into(),
            self.radius,
            self.normal_speed,
            self.max_speed,
            self.cohesion,
            self.alignment,
            self.separation,
            self.pace_keeping,
            self.whim,
        ]
    }

    /// Swarm Chemistry's sRGB colour: red for cohesion, green for alignment, blue for separation.
    pub fn colour(&self) -> [u8; 3] {
        [self.cohesion, self.alignment, self.separation / 100.0].map(|share| (204.0 * share) as u8)
    }
}

/// What happens to an agent at the side of the square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Edges {
    /// It stops at the wall, and turns back. The paper gives no rule, but only this one makes its
    /// Whirlpool whirl and its Diamond a diamond.
    #[default]
    Walls,
    /// It comes in at the opposite side, but cannot see through.
    Wrap,
    /// It comes in at the opposite side, and sees through: there are no edges.
    Torus,
    /// It carries on, as in Swarm Chemistry.
    Open,
}

/// The square from (0, 0) to (`side`, `side`).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    /// The paper's is 600.
    pub side: f32,
    /// What happens there.
    pub edges: Edges,
}

impl Default for Space {
    fn default() -> Self {
        Self { side: 600.0, edges: Edges::default() }
    }
}

impl Space {
    /// The length after which the view repeats.
    fn period(self) -> f32 {
        if self.edges == Edges::Torus { self.side } else { f32::INFINITY }
    }

    /// One coordinate of a position and its velocity, once the edges have acted.
    fn confine(self, place: f32, speed: f32) -> (f32, f32) {
        let side = self.side;
        match self.edges {
            Edges::Open => (place, speed),
            _ if (0.0..side).contains(&place) => (place, speed),
            // A tiny negative number rounds up to `side` itself.
            Edges::Wrap | Edges::Torus => (place.rem_euclid(side) % side, speed),
            // Mirroring the overshoot would keep agents from piling up in the corners.
            Edges::Walls => (place.clamp(0.0, side), -speed),
        }
    }
}

/// The shortest of the offsets that differ by a `period`.
#[inline(always)]
fn nearest_image(offset: f32, period: f32) -> f32 {
    let above = if offset > 0.5 * period { period } else { 0.0 };
    let below = if offset < -0.5 * period { period } else { 0.0 };
    offset - above + below
}

/// All that decides a swarm's motion, but for chance.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    /// Agents are numbered species by species.
    pub species: Vec<Species>,
    /// Where they are.
    pub space: Space,
}

impl Recipe {
    /// Each agent's place in `species`.
    pub fn species_of_agents(&self) -> impl Iterator<Item = usize> + '_ {
        let members = |(index, one): (usize, &Species)| (0..one.agents).map(move |_| index);
        self.species.iter().enumerate().flat_map(members)
    }
}

/// A swarm in motion. Its steps are the same on every processor.
#[derive(Clone, Debug)]
pub struct Swarm {
    recipe: Recipe,
    positions: Vec<Vec2>,
    velocities: Vec<Vec2>,
    rng: Xoshiro256PlusPlus,
    grid: Grid,
}

/// Uniform in a square of this side about the origin.
fn scatter(side: f32, rng: &mut Xoshiro256PlusPlus) -> Vec2 {
    side * (Vec2::new(rng.random(), rng.random()) - 0.5)
}

impl Swarm {
    /// Scatters the agents over the middle of the square, half its side each way.
    pub fn new(recipe: &Recipe, seed: u64) -> Self {
        let (mut rng, half) = (Xoshiro256PlusPlus::seed_from_u64(seed), recipe.space.side / 2.0);
        let start = |_| (scatter(half, &mut rng) + half, scatter(10.0, &mut rng));
        let (positions, velocities) = recipe.species_of_agents().map(start).unzip();
        Self { recipe: recipe.clone(), positions, velocities, rng, grid: Grid::default() }
    }

    /// Every agent steers by what it sees, and then all move.
    pub fn step(&mut self) {
        let Self { recipe, positions, velocities, rng, grid } = self;
        let reach = recipe.species.iter().map(|species| species.radius as f32).fold(0.0, f32::max);
        // The grid keeps its own copy of the old state.
        grid.fill(positions, velocities, reach, recipe.space);
        for (agent, species) in recipe.species_of_agents().enumerate() {
            let species = &recipe.species[species];
            let seen = grid.neighbours(agent, species.radius as f32);
            let velocity = steer(species, velocities[agent], seen, rng);
            let moved = positions[agent] + velocity;
            let [x, y] = [0, 1].map(|axis| recipe.space.confine(moved[axis], velocity[axis]));
            (positions[agent], velocities[agent]) = (Vec2::new(x.0, y.0), Vec2::new(x.1, y.1));
        }
    }

    /// What it was made from.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// One for each agent.
    pub fn positions(&self) -> &[Vec2] {
        &self.positions
    }

    /// One for each agent, in units a step.
    pub fn velocities(&self) -> &[Vec2] {
        &self.velocities
    }
}

/// An agent's next velocity.
fn steer(species: &Species, old: Vec2, seen: Neighbours, rng: &mut Xoshiro256PlusPlus) -> Vec2 {
    let [_, _, normal, limit, cohesion, alignment, separation, pace_keeping, whim] =
        species.tuple().map(|value| value as f32);
    let acceleration = if seen.count == 0.0 {
        scatter(1.0, rng)
    } else {
        // a = c1 (x̄ − x) + c2 (v̄ − v) + c3 Σ (x − xj) / |x − xj|²
        let flocking = cohesion * (seen.offset / seen.count)
            + alignment * (seen.velocity / seen.count - old)
            - separation * seen.crowding;
        if rng.random::<f32>() < whim { flocking + scatter(10.0, rng) } else { flocking }
    };
    let cap = |v: Vec2| if v.length() > limit { v * (limit / v.length()) } else { v };
    let velocity = cap(old + acceleration);
    let speed = velocity.length().max(0.001);
    // Capped again, since Vn may be more than Vm.
    cap(velocity + velocity * (pace_keeping * (normal - speed) / speed))
}
