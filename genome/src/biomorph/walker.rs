//! The original's test walker: a flat box on four legs, each with a hip and a knee. It is not scaled.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_3, PI};

use glam::DVec3;
use sphyl_physics::{Geometry, Pose, Shape};

use super::assembly::{Hinge, Part, assemble};
use super::gait::Swing;
use super::{BiomorphSettings, Genome, Line};
use crate::Phenotype;

const TORSO_HALF_SIZE: DVec3 = DVec3::new(0.6, 0.25, 0.12);
const TORSO_MASS: f64 = 5.0;
/// Each hip's x and y, and its leg's phase: front left and right, then back left and right.
const LEGS: [(f64, f64, f64); 4] =
    [(0.5, 0.2, 0.0), (0.5, -0.2, PI), (-0.5, 0.2, FRAC_PI_2), (-0.5, -0.2, 3.0 * FRAC_PI_2)];
const BONE_LENGTH: f64 = 0.6;

struct LegSegment {
    half_width: f64,
    mass: f64,
    strength: f64,
    swing: Swing,
}

/// The thigh and the shin.
const BONES: [LegSegment; 2] = [
    LegSegment {
        half_width: 0.06,
        mass: 1.0,
        strength: 1.5,
        swing: Swing { share: 1.0, phase: 0.0 },
    },
    LegSegment {
        half_width: 0.05,
        mass: 0.5,
        strength: 1.0,
        swing: Swing { share: 0.8, phase: FRAC_PI_3 },
    },
];

/// A leg's hip is 0, its knee 1 and its foot 2.
fn joint(x: f64, y: f64, number: usize) -> DVec3 {
    DVec3::new(x, y, -TORSO_HALF_SIZE.z - BONE_LENGTH * number as f64)
}

pub(super) fn grow(genome: &Genome, settings: &BiomorphSettings) -> Phenotype {
    let cuboid =
        |half_size, centre| vec![Shape::new(Geometry::Box { half_size }, Pose::at(centre))];
    let solids = cuboid(TORSO_HALF_SIZE, DVec3::ZERO);
    let mut parts = vec![Part { solids, mass: TORSO_MASS, gene: 0, hinge: None }];
    for (x, y, phase) in LEGS {
        for (number, &LegSegment { half_width, mass, strength, swing }) in BONES.iter().enumerate()
        {
            let (at, parent) = (joint(x, y, number), if number == 0 { 0 } else { parts.len() - 1 });
            let half_size = DVec3::new(half_width, half_width, BONE_LENGTH / 2.0);
            let solids = cuboid(half_size, at.midpoint(joint(x, y, number + 1)));
            let swing = Swing { phase: phase + swing.phase, ..swing };
            let hinge = Some(Hinge { parent, at, axis: DVec3::Y, strength, swing });
            parts.push(Part { solids, mass, gene: number + 1, hinge });
        }
    }
    assemble(parts, genome, settings)
}

/// The torso's outline, and the two near legs.
pub(super) fn side_view() -> Vec<Line> {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|(x, z)| TORSO_HALF_SIZE * DVec3::new(x, 0.0, z));
    let torso = (0..4).map(|side| Line::new(corners[side], corners[(side + 1) % 4], 0));
    let legs = LEGS.iter().step_by(2).flat_map(|&(x, y, _)| {
        [0, 1].map(|bone| Line::new(joint(x, y, bone), joint(x, y, bone + 1), bone as i32 + 1))
    });
    torso.chain(legs).collect()
}
