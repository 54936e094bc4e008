//! A genome that is being drawn, and the genes that all plans are made of.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, EulerRot};
use sphyl_physics::JointType;

use crate::Rng;
use crate::brain::Function;
use crate::graph::body::{END_OF_SIDE, outward};
use crate::graph::genes::{
    Colour, ColourEffector, Connection, Genome, Input, Neuron, Node, Reflection, Role, Signal,
    Source,
};
use crate::graph::settings::GraphSettings;
use crate::graph::validate::TILT;
use crate::random::Draw;

/// A turn about one axis: its share of the joint's range, and its phase in radians.
type Stroke = (f64, f64);
pub(super) const STILL: Stroke = (0.0, 0.0);

pub(super) struct Sketch<'a> {
    pub(super) genome: Genome,
    pub(super) settings: &'a GraphSettings,
    pub(super) rng: &'a mut Rng,
    pub(super) hue: f64,
}

impl Sketch<'_> {
    /// A new node. Its length and width are drawn between these shares of their ranges.
    pub(super) fn part(&mut self, role: Role, length: [f64; 2], width: [f64; 2]) -> usize {
        let (ranges, shares) = (self.settings.sizes(role), [length, width, [0.3, 1.0]]);
        let size = std::array::from_fn(|axis| {
            let [least, greatest] = ranges[axis];
            self.rng.between(shares[axis].map(|share| least + share * (greatest - least)))
        });
        let (shift, saturation, brightness) = match role {
            Role::Trunk => (0.0, 0.72, 0.92),
            Role::Limb => (0.04, 0.66, 0.72),
            Role::Fin => (0.03, 0.62, 1.0),
        };
        let [hue, saturation, brightness] =
            [(self.hue + shift).rem_euclid(1.0), saturation, brightness]
                .map(|rest| ColourEffector { rest, input: Input::default() });
        let colour = Some(Colour { hue, saturation, brightness });
        self.genome.nodes.push(Node { colour, ..Node::new(role, size) });
        self.genome.nodes.len() - 1
    }

    /// Makes a fin thin along y instead of z.
    pub(super) fn set_on_edge(&mut self, fin: usize) {
        self.genome.nodes[fin].size.swap(1, 2);
    }

    /// Gives a node a joint, and an oscillator for each axis. All the numbers are varied a little.
    pub(super) fn drive(
        &mut self,
        node: usize,
        joint: JointType,
        limit: f64,
        strokes: [Stroke; 3],
    ) {
        let (node, [least, greatest]) = (&mut self.genome.nodes[node], self.settings.joint_limit);
        node.joint = joint;
        for (axis, (share, phase)) in strokes.into_iter().enumerate() {
            node.joint_limits[axis] = (limit * self.rng.between([0.7, 1.3])).clamp(least, greatest);
            let phase = libm::remainder(phase + self.rng.between([-0.4, 0.4]), 2.0 * PI);
            let tempo = Input { source: Source::Tempo, weight: 1.0 };
            let inputs = [tempo, Input::constant(1.0), Input::constant(phase)];
            let id = axis as u8;
            node.neurons.push(Neuron { id, function: Function::OscillateWave, inputs });
            let weight = share * self.rng.between([0.6, 1.25]);
            node.effectors[axis] = Input { source: Source::Own(Signal::Neuron(id)), weight };
        }
    }

    /// Makes a chain of `parts` out of a node, each later in its stroke than the last.
    pub(super) fn repeat(&mut self, node: usize, parts: usize, scale: [f64; 2]) {
        if parts > 1 {
            let (scale, lag) = (self.rng.between(scale), self.rng.between([0.1, 0.28]));
            self.genome.nodes[node].recursion_limit = parts;
            self.join(node, Connection { scale, lag, ..Connection::at_tip(node) });
        }
    }

    pub(super) fn join(&mut self, parent: usize, connection: Connection) {
        self.genome.nodes[parent].connections.push(connection);
    }

    /// A pair that points outward, then down by `droop`, then forward by `rake`. A turn about z
    /// swings it forward, and one about y down or inward.
    pub(super) fn sideways(
        &mut self,
        target: usize,
        droop: [f64; 2],
        rake: [f64; 2],
    ) -> Connection {
        let (droop, rake) = (self.rng.between(droop), self.rng.between(rake));
        let wanted = DQuat::from_rotation_z(FRAC_PI_2)
            * DQuat::from_rotation_y(droop)
            * DQuat::from_rotation_z(rake);
        let around = -0.3 * droop;
        let (yaw, pitch, twist) =
            (outward(FRAC_PI_2, around).inverse() * wanted).to_euler(EulerRot::ZYX);
        let [pitch, yaw] = [pitch, yaw].map(|tilt| tilt.clamp(TILT[0], TILT[1]));
        let (orientation, reflection) = ([twist, pitch, yaw], Reflection::Paired);
        Connection { around, orientation, reflection, ..Connection::at_tip(target) }
    }

    /// The value of `along` that spreads pairs evenly down a trunk's side.
    pub(super) fn place_of_pair(&mut self, pair: usize, pairs: usize) -> f64 {
        match pairs {
            1 => self.rng.between([-END_OF_SIDE, -0.1]),
            _ => END_OF_SIDE * (2.0 * pair as f64 / (pairs - 1) as f64 - 1.0),
        }
    }

    /// How far each pair runs behind the last, in cycles: most often half, as in a trot.
    pub(super) fn gait_lag(&mut self) -> f64 {
        if self.rng.chance(0.6) { 0.5 } else { self.rng.between([-0.5, 0.5]) }
    }
}
