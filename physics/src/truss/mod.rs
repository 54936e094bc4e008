//! Elastic bars on ball joints, moving quasi-statically, after GOLEM (Lipson & Pollack 2000).
//!
//! A [`Truss`] has no momentum. Each step of a [`TrussSimulation`] lengthens or shortens its
//! pistons a little, and then lets it sink to the nearest minimum of its energy.

mod block;
mod contact;
mod matrix;
mod relax;
mod simulation;
#[cfg(test)]
mod tests;

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::actuator::{Actuator, Drive};
use crate::body::{Body, Link};
use crate::geometry::Geometry;
use crate::joint::{Joint, JointKind};
use crate::pose::Pose;
use crate::shape::Shape;
use crate::world::World;
use relax::Relaxation;
pub use simulation::TrussSimulation;

/// Of the ball at each vertex, in metres. Only the balls touch the ground.
pub const BALL_RADIUS: f64 = 0.012;
/// In metres.
const BAR_RADIUS: f64 = 0.005;
/// Of the sleeve that a piston slides in, in metres.
const SLEEVE_RADIUS: f64 = 0.009;
/// The share of a piston's bar that its sleeve covers.
const SLEEVE_LENGTH: f64 = 0.6;
/// The force that breaks a bar, in newtons: GOLEM's plastic yields at 19 MPa.
const STRENGTH: f64 = 19e6 * PI * BAR_RADIUS * BAR_RADIUS;

/// A spring between two vertices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bar {
    /// Two different vertices.
    pub ends: [usize; 2],
    /// At rest, in metres.
    pub length: f64,
    /// In N/m.
    pub stiffness: f64,
}

/// A bar that can lengthen. Its control is the extension that is wanted, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piston {
    /// Which bar. A bar may have only one.
    pub bar: usize,
    /// The most that it extends, in metres.
    pub range: f64,
}

/// Vertices joined by bars, which may form loops. Indices that are out of range cause a panic.
#[derive(Clone, Debug, PartialEq)]
pub struct Truss {
    /// Where the ball joints are.
    pub vertices: Vec<DVec3>,
    /// What joins them.
    pub bars: Vec<Bar>,
    /// In the order of their controls.
    pub pistons: Vec<Piston>,
    /// How fast a piston moves, in m/s.
    pub piston_speed: f64,
}

/// A capsule along x, between two distances from its link's origin.
fn rod(radius: f64, from: f64, to: f64) -> Shape {
    let geometry = Geometry::Capsule { radius, half_length: (to - from).abs() / 2.0 };
    Shape::new(geometry, Pose::at(DVec3::X * from.midpoint(to)))
}

/// A bar's frame: at its first end, with x toward its second.
fn bar_pose([from, to]: [DVec3; 2]) -> Pose {
    Pose::new(from, DQuat::from_rotation_arc(DVec3::X, (to - from).normalize_or(DVec3::X)))
}

impl Truss {
    /// Moves the vertices to the nearest place where the bars are least strained, with no weight
    /// and no ground. False if there is none that the bars could bear.
    pub fn unstress(&mut self) -> bool {
        let masses = vec![0.02; self.vertices.len()];
        let mut relaxation = Relaxation::new(&self.vertices, &self.bars, masses, &World::vacuum());
        let holds = relaxation.relax() && !relaxation.is_broken();
        if holds {
            self.vertices = relaxation.positions.iter().map(|at| at.truncate()).collect();
        }
        holds
    }

    /// Its solids, for weighing, drawing and printing. The links are the vertices, then the bars,
    /// then the pistons' rods. Nothing in it holds them together.
    pub fn body(&self) -> Body {
        let free =
            |pose, shape| Link::new(None, pose, vec![Joint::new(JointKind::Free)], vec![shape]);
        let ball = Shape::new(Geometry::Sphere { radius: BALL_RADIUS }, Pose::IDENTITY);
        let balls = self.vertices.iter().map(|&at| free(Pose::at(at), ball.clone()));
        let bar = |bar: &Bar| {
            free(bar_pose(bar.ends.map(|end| self.vertices[end])), rod(BAR_RADIUS, 0.0, bar.length))
        };
        let mut body = Body::new(balls.chain(self.bars.iter().map(bar)).collect(), Vec::new());
        for piston in &self.pistons {
            let (sleeve, length) = (self.vertices.len() + piston.bar, self.bars[piston.bar].length);
            let slide = Joint {
                range: Some([0.0, piston.range]),
                ..Joint::new(JointKind::Slide(DVec3::X))
            };
            let sleeve_shape = vec![rod(SLEEVE_RADIUS, 0.0, SLEEVE_LENGTH * length)];
            let shapes = std::mem::replace(&mut body.links[sleeve].shapes, sleeve_shape);
            let drive = Drive::Servo { kp: self.bars[piston.bar].stiffness, kv: 0.0 };
            let control_range = Some([0.0, piston.range]);
            body.actuators
                .push(Actuator { control_range, ..Actuator::new(body.links.len(), 0, drive) });
            body.links.push(Link::new(Some(sleeve), Pose::IDENTITY, vec![slide], shapes));
        }
        body
    }

    /// The mass that each vertex carries: its ball, and half of each of its bars.
    fn masses(&self, body: &Body) -> Vec<f64> {
        let (balls, rest) = body.links.split_at(self.vertices.len());
        let mut masses: Vec<f64> = balls.iter().map(Link::mass).collect();
        let owners =
            self.bars.iter().chain(self.pistons.iter().map(|piston| &self.bars[piston.bar]));
        for (link, bar) in rest.iter().zip(owners) {
            bar.ends.iter().for_each(|&end| masses[end] += link.mass() / 2.0);
        }
        masses
    }
}
