//! Body plans: families of bodies, each drawn with its proportions and a rough gait at random.
//!
//! Growth at random hardly ever finds a trunk on four legs. These are ordinary genomes, in which
//! mutation may change anything. All face −x, with the tail toward +x.

mod organs;
mod sketch;

use std::f64::consts::FRAC_PI_2;

use sphyl_physics::JointType;

use self::organs::Posture;
use self::sketch::{STILL, Sketch};
use super::genes::{Connection, Genome, Reflection, Role, Symmetry};
use super::settings::{BodyPlan, GraphSettings};
use super::validate::SCALE;
use crate::Rng;
use crate::random::Draw;

/// A genome of this plan. It may have too many parts, or buried ones.
pub(super) fn draw(plan: BodyPlan, settings: &GraphSettings, rng: &mut Rng) -> Genome {
    let symmetry = rng.weighted(&[(Symmetry::Together, 1.0), (Symmetry::Alternating, 1.0)]);
    let [slowest, fastest] = settings.frequency;
    let tempo = rng.between([f64::midpoint(slowest, fastest), fastest]);
    // From magenta through red to green, which show against both sea and sand.
    let hue = rng.between([-0.2, 0.33]);
    let genome = Genome { nodes: Vec::new(), central: Vec::new(), tempo, symmetry };
    let mut sketch = Sketch { genome, settings, rng, hue };
    match plan {
        BodyPlan::Legged => sketch.legged(),
        BodyPlan::Finned => sketch.finned(),
        BodyPlan::Fish => sketch.fish(),
        BodyPlan::Radial => sketch.radial(),
        BodyPlan::Segmented => sketch.segmented(),
        BodyPlan::Worm => sketch.worm(),
    }
    sketch.genome
}

impl Sketch<'_> {
    fn legged(&mut self) {
        let pairs = self.rng.weighted(&[(1, 1.5), (2, 3.0), (3, 1.0)]);
        let has_waist = pairs == 2 && self.rng.chance(0.4);
        let length = if has_waist || pairs == 1 { [0.15, 0.45] } else { [0.7, 1.0] };
        let chest = self.part(Role::Trunk, length, [0.1, 0.6]);
        let hips = if has_waist { self.spine(chest, length, 1, 0.4) } else { chest };
        let posture = self.rng.weighted(&[
            (Posture::Straight, 1.0),
            (Posture::Sprawled, if pairs == 3 { 6.0 } else { 1.5 }),
            (Posture::ElbowBack, 4.0),
        ]);
        let (length, lag) = (self.rng.between([0.0, 0.6]), self.gait_lag());
        let mut leg = self.leg(posture, length);
        for pair in 0..pairs {
            // Two pairs have a node each, so that fore and hind legs can differ, as a mammal's do.
            if (pair, pairs) == (1, 2) {
                let is_mammal = posture == Posture::ElbowBack;
                leg = self.leg(if is_mammal { Posture::KneeForward } else { posture }, length);
            }
            let (along, lag) =
                (self.place_of_pair(pair, pairs), libm::remainder(lag * pair as f64, 1.0));
            self.join(if pair == 0 { chest } else { hips }, Connection { along, lag, ..leg });
        }
        self.head(chest);
        // A biped props itself on its tail.
        if pairs == 1 || self.rng.chance(0.4) {
            let (length, droop) =
                if pairs == 1 { ([0.7, 1.0], [0.7, 1.2]) } else { ([0.2, 0.8], [-0.7, 0.0]) };
            let tail = self.part(Role::Limb, length, [0.2, 0.8]);
            self.drive(tail, JointType::Universal, 0.4, [STILL, (0.6, 0.0), (0.6, 0.0)]);
            let orientation = [0.0, self.rng.between(droop), 0.0];
            self.join(hips, Connection { orientation, ..Connection::at_tip(tail) });
        }
        if pairs == 2 && self.rng.chance(0.6) {
            self.genome.symmetry = Symmetry::Alternating;
        }
    }

    fn finned(&mut self) {
        let pairs = self.rng.weighted(&[(1, 1.0), (2, 2.0), (3, 0.5)]);
        let trunk = self.part(Role::Trunk, [if pairs == 1 { 0.4 } else { 0.75 }, 1.0], [0.3, 0.9]);
        let are_oars = self.rng.chance(if pairs == 1 { 0.5 } else { 0.2 });
        let fin =
            if are_oars { self.oar() } else { self.flipper(if pairs == 1 { 1.0 } else { 0.5 }) };
        let lag = self.gait_lag();
        for pair in 0..pairs {
            let (along, lag) =
                (self.place_of_pair(pair, pairs), libm::remainder(lag * pair as f64, 1.0));
            self.join(trunk, Connection { along, lag, ..fin });
        }
        self.head(trunk);
        if self.rng.chance(0.7) {
            self.genome.symmetry = Symmetry::Together;
        }
    }

    fn fish(&mut self) {
        let body = self.part(Role::Trunk, [0.5, 1.0], [0.6, 1.0]);
        let segments = 1 + self.rng.below(3);
        let tail = self.spine(body, [0.1, 0.5], segments, 0.4);
        let fin = self.part(Role::Fin, [0.1, 0.6], [0.7, 1.0]);
        self.drive(fin, JointType::Universal, 0.6, [STILL, (0.8, 0.0), (0.8, 0.0)]);
        if self.genome.symmetry == Symmetry::Alternating {
            self.set_on_edge(fin);
        }
        let lag = self.rng.between([0.15, 0.3]);
        self.join(
            tail,
            Connection { terminal_only: true, scale: SCALE[1], lag, ..Connection::at_tip(fin) },
        );
        if self.rng.chance(0.8) {
            let pectoral = self.part(Role::Fin, [0.0, 0.3], [0.0, 0.2]);
            self.drive(pectoral, JointType::Universal, 0.3, [STILL, (0.4, 0.0), (0.4, 0.0)]);
            let connection = self.sideways(pectoral, [0.2, 0.6], [-0.9, -0.4]);
            self.join(body, Connection { along: -0.2, ..connection });
        }
        if self.rng.chance(0.7) {
            let dorsal = self.part(Role::Fin, [0.0, 0.2], [0.1, 0.5]);
            self.set_on_edge(dorsal);
            let orientation = [0.0, self.rng.between([0.5, 0.9]), 0.0];
            let connection =
                Connection { along: 0.1, around: FRAC_PI_2, ..Connection::at_tip(dorsal) };
            self.join(body, Connection { orientation, ..connection });
        }
    }

    fn radial(&mut self) {
        let bell = self.part(Role::Trunk, [0.0, 0.3], [0.8, 1.0]);
        let is_flat = self.rng.chance(0.75);
        let arm = self.part(if is_flat { Role::Fin } else { Role::Limb }, [0.0, 0.5], [0.0, 0.2]);
        if is_flat {
            self.set_on_edge(arm);
        }
        self.drive(arm, JointType::Revolute, 0.5, [STILL, STILL, (0.8, 0.0)]);
        let parts = 2 + self.rng.below(2);
        self.repeat(arm, parts, [0.9, 1.1]);
        let connection = self.sideways(arm, [0.0; 2], [-1.1, -0.6]);
        let reflection = Reflection::Ring(3 + self.rng.below(4));
        self.join(bell, Connection { along: 0.4, reflection, ..connection });
    }

    fn segmented(&mut self) {
        let head = self.part(Role::Trunk, [0.0, 0.2], [0.3, 0.7]);
        let segments = 3 + self.rng.below(4);
        let segment = self.spine(head, [0.1, 0.4], segments, 0.2);
        self.genome.nodes[segment].connections[0].scale = self.rng.between([0.93, 1.0]);
        let limb = if self.rng.chance(0.6) {
            let has_knees = segments <= 4 && self.rng.chance(0.6);
            let length = self.rng.between([0.0, 0.5]);
            self.leg(if has_knees { Posture::Sprawled } else { Posture::Straight }, length)
        } else {
            self.flipper(0.3)
        };
        self.join(segment, Connection { along: 0.0, ..limb });
    }

    fn worm(&mut self) {
        let head = self.part(Role::Trunk, [0.1, 0.6], [0.1, 0.5]);
        let segments = 3 + self.rng.below(7);
        let segment = self.spine(head, [0.2, 0.7], segments, 0.7);
        self.genome.nodes[segment].connections[0].scale = self.rng.between([0.9, 1.0]);
        // Waves in both planes, a quarter of a cycle apart, make a helix.
        if self.rng.chance(0.25) {
            self.genome.symmetry = Symmetry::Free;
            self.genome.nodes[segment].neurons[1].inputs[2].weight = FRAC_PI_2;
        }
    }
}
