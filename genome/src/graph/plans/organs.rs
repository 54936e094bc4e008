//! Spines, heads, legs and fins. Those in pairs give their connection, for the plan to place.

use std::f64::consts::FRAC_PI_2;

use sphyl_physics::JointType;

use super::sketch::{STILL, Sketch};
use crate::graph::body::END_OF_SIDE;
use crate::graph::genes::{Connection, Role};
use crate::random::Draw;

/// How a leg stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Posture {
    /// One part, slanting outward.
    Straight,
    /// Out, then down, as an insect's.
    Sprawled,
    /// Under the trunk, as a dog's foreleg...
    ElbowBack,
    /// ...and its hind leg.
    KneeForward,
}

impl Sketch<'_> {
    /// A row of tapering parts behind `front`, down which a wave runs.
    pub(super) fn spine(
        &mut self,
        front: usize,
        length: [f64; 2],
        parts: usize,
        limit: f64,
    ) -> usize {
        let spine = self.part(Role::Trunk, length, [0.0; 2]);
        let girth = self.genome.nodes[front].size[1] * self.rng.between([0.8, 0.95]);
        self.genome.nodes[spine].size[1..].fill(girth.max(self.settings.thickness[0]));
        self.drive(spine, JointType::Universal, limit, [STILL, (0.8, 0.0), (0.8, 0.0)]);
        self.join(front, Connection::at_tip(spine));
        self.repeat(spine, parts, [0.75, 0.9]);
        spine
    }

    /// A small welded part, raised a little before the trunk.
    pub(super) fn head(&mut self, trunk: usize) {
        let head = self.part(Role::Trunk, [0.0, 0.1], [0.1, 0.4]);
        let along = self.rng.between([-0.95, -0.8]);
        // From pointing out of the surface back to level.
        let pitch = -FRAC_PI_2 * (1.0 + along) / (1.0 - END_OF_SIDE);
        let connection = Connection { along, around: FRAC_PI_2, ..Connection::at_tip(head) };
        self.join(trunk, Connection { orientation: [0.0, pitch, 0.0], ..connection });
    }

    /// A leg swings about z. To clear the ground on its way forward, an upright one bends its knee
    /// and any other lifts from the hip. `length` is a share of the range.
    pub(super) fn leg(&mut self, posture: Posture, length: f64) -> Connection {
        let (thigh_length, droop, lift) = match posture {
            Posture::Straight => (0.4 + 0.6 * length, [0.7, 1.3], 0.6),
            Posture::Sprawled => (0.5 * length, [0.3, 0.8], 0.6),
            Posture::ElbowBack | Posture::KneeForward => (0.5 * length, [1.1, 1.4], 0.2),
        };
        let thigh = self.part(Role::Limb, [thigh_length; 2], [0.6, 1.0]);
        self.drive(thigh, JointType::Universal, 0.55, [STILL, (lift, -FRAC_PI_2), (0.8, 0.0)]);
        let slant = self.rng.between([0.2, 0.45]);
        let (rake, orientation, bend) = match posture {
            Posture::Straight => return self.sideways(thigh, droop, [0.0; 2]),
            Posture::Sprawled => (0.0, [FRAC_PI_2, 0.3 + slant, 0.0], (0.3, FRAC_PI_2)),
            Posture::ElbowBack => (-slant, [0.0, 0.0, 2.0 * slant], (0.8, FRAC_PI_2)),
            Posture::KneeForward => (slant, [0.0, 0.0, -2.0 * slant], (0.8, -FRAC_PI_2)),
        };
        let shin = self.part(Role::Limb, [0.3 + 0.7 * length; 2], [0.2, 0.5]);
        self.drive(shin, JointType::Revolute, 0.55, [STILL, STILL, bend]);
        self.join(thigh, Connection { orientation, ..Connection::at_tip(shin) });
        self.sideways(thigh, droop, [rake; 2])
    }

    /// A wing that flaps, with its leading edge turned into each stroke. A wide one may have a
    /// swept tip. `widest` is a share of
    /// the range.
    pub(super) fn flipper(&mut self, widest: f64) -> Connection {
        let fin = self.part(Role::Fin, [0.4, 1.0], [0.3 * widest, widest]);
        self.drive(fin, JointType::Spherical, 1.0, [(0.7, -FRAC_PI_2), (0.7, 0.0), (0.1, 0.0)]);
        if widest > 0.4 && self.rng.chance(0.5) {
            let tip = self.part(Role::Fin, [0.0, 0.4], [0.0; 2]);
            self.genome.nodes[tip].size[1] = 0.7 * self.genome.nodes[fin].size[1];
            self.drive(tip, JointType::Universal, 0.4, [STILL, (0.5, -FRAC_PI_2), (0.1, 0.0)]);
            let orientation = [0.0, 0.0, self.rng.between([-0.6, -0.2])];
            self.join(fin, Connection { orientation, ..Connection::at_tip(tip) });
        }
        self.sideways(fin, [0.0, 0.3], [-0.5, 0.1])
    }

    /// A limb that trails a blade, which lags behind it.
    pub(super) fn oar(&mut self) -> Connection {
        let shaft = self.part(Role::Limb, [0.1, 0.6], [0.5, 1.0]);
        let blade = self.part(Role::Fin, [0.2, 0.8], [0.3, 0.8]);
        self.set_on_edge(blade);
        for part in [shaft, blade] {
            self.drive(part, JointType::Revolute, 0.7, [STILL, STILL, (0.8, 0.0)]);
        }
        let lag = self.rng.between([0.15, 0.3]);
        self.join(
            shaft,
            Connection { lag, orientation: [0.0, 0.0, -0.4], ..Connection::at_tip(blade) },
        );
        self.sideways(shaft, [0.0, 0.2], [-1.0, -0.5])
    }
}
