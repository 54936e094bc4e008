//! A swarm in metres and seconds, so that it can be tried and drawn as any body is.

use glam::{DVec3, Vec2};

use super::{Order, Recipe, STEP_RATE, Swarm};
use crate::body::{Body, Link};
use crate::geometry::Geometry;
use crate::joint::{Joint, JointKind};
use crate::pose::Pose;
use crate::shape::Shape;
use crate::simulation::{ContactPoint, Diagnostics, Faces, Simulation};

/// The paper's unit is taken for a centimetre.
const METRES: f64 = 0.01;
const AGENT_RADIUS: f64 = 0.04;

/// A [`Swarm`] as a [`Simulation`] with one link for each agent.
#[derive(Clone, Debug)]
pub struct SwarmSimulation {
    swarm: Swarm,
    dt: f64,
    ticks: u64,
    diagnostics: Diagnostics,
}

impl Recipe {
    /// A ball for each agent, where a [`SwarmSimulation`] with this seed starts.
    pub fn body(&self, seed: u64) -> Body {
        let simulation = SwarmSimulation::new(self, seed, 1.0);
        let ball = Shape::new(Geometry::Sphere { radius: AGENT_RADIUS }, Pose::IDENTITY);
        let link = |agent| {
            let free = vec![Joint::new(JointKind::Free)];
            Link::new(None, simulation.link_pose(agent), free, vec![ball.clone()])
        };
        Body::new((0..simulation.swarm.positions.len()).map(link).collect(), Vec::new())
    }
}

impl SwarmSimulation {
    /// `dt` is the time that [`SwarmSimulation::step`] lets pass. The swarm steps at its own rate.
    pub fn new(recipe: &Recipe, seed: u64, dt: f64) -> Self {
        Self { swarm: Swarm::new(recipe, seed), dt, ticks: 0, diagnostics: Diagnostics::default() }
    }

    /// Lets `dt` pass.
    pub fn step(&mut self) {
        self.ticks += 1;
        let due = (self.ticks as f64 * self.dt * f64::from(STEP_RATE) + 1e-6) as u64;
        while self.diagnostics.steps < due {
            self.swarm.step();
            self.diagnostics.steps += 1;
        }
    }

    fn in_world(&self, at: Vec2) -> DVec3 {
        (METRES * (at - self.swarm.recipe.space.side / 2.0).as_dvec2()).extend(AGENT_RADIUS)
    }
}

/// Agents have no motors, joints, contacts or energy.
impl Simulation for SwarmSimulation {
    fn set_controls(&mut self, _: &[f32]) {}

    fn set_motors(&mut self, _: bool) {}

    fn set_friction(&mut self, _: bool) {}

    fn halt(&mut self) {}

    fn joint_position(&self, _: usize, _: usize) -> f32 {
        0.0
    }

    fn touched_faces(&self, _: usize) -> Faces {
        Faces::default()
    }

    fn link_pose(&self, link: usize) -> Pose {
        Pose::at(self.in_world(self.swarm.positions[link]))
    }

    fn centre_of_mass(&self) -> DVec3 {
        self.in_world(self.swarm.centre())
    }

    fn energy(&self) -> f64 {
        0.0
    }

    fn contacts(&self) -> Vec<ContactPoint> {
        Vec::new()
    }

    fn diagnostics(&self) -> Diagnostics {
        self.diagnostics
    }

    fn diverged(&self) -> bool {
        false
    }

    fn order(&self) -> Option<Order> {
        Some(self.swarm.order())
    }
}
