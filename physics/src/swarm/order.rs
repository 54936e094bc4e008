//! How orderly a swarm is.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2};

use super::{Edges, Swarm, nearest_image};
use crate::simulation::Order;

impl Swarm {
    /// The mean position. On a torus, the circular mean, which is right for a flock astride an edge.
    pub fn centre(&self) -> Vec2 {
        let (space, places) = (self.recipe.space, self.positions.iter().map(|at| at.as_dvec2()));
        if space.edges != Edges::Torus {
            return (places.sum::<DVec2>() / self.positions.len().max(1) as f64).as_vec2();
        }
        let turn = TAU / f64::from(space.side);
        Vec2::from_array([0, 1].map(|axis| {
            let sum: DVec2 = places.clone().map(|at| DVec2::from_angle(turn * at[axis])).sum();
            (libm::atan2(sum.y, sum.x).rem_euclid(TAU) / turn) as f32
        }))
    }

    /// At this step.
    pub fn order(&self) -> Order {
        let (centre, period) = (self.centre(), self.recipe.space.period());
        let (mut sum, mut headings) = (Order::default(), DVec2::ZERO);
        for (&at, velocity) in self.positions.iter().zip(&self.velocities) {
            let outward = (at - centre).map(|offset| nearest_image(offset, period)).as_dvec2();
            let velocity = velocity.as_dvec2();
            let heading = velocity.normalize_or_zero();
            sum.mean_speed += velocity.length();
            sum.max_speed = sum.max_speed.max(velocity.length());
            sum.rotation += outward.normalize_or_zero().perp_dot(heading);
            headings += heading;
        }
        let count = self.positions.len().max(1) as f64;
        Order {
            mean_speed: sum.mean_speed / count,
            polarization: headings.length() / count,
            rotation: sum.rotation / count,
            ..sum
        }
    }
}
