//! The choices that shape a biomorph encoding.

use serde::{Deserialize, Serialize};

use super::genes::SEGMENTS;
use crate::GenomeError;
use crate::encoding::within;

/// What biomorphs' bodies are made of, and how their genes vary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BiomorphSettings {
    /// Every tree is scaled so that its farthest point along any axis is this many metres out.
    pub size: f64,
    /// A body has at most this many of its genome's segments.
    pub max_segments: i32,
    /// Variation gives no body more branches than this. Each costs as much as a part.
    pub max_branches: usize,
    /// The share of mutations that change the gait or the joints, and not the drawing.
    pub gait_mutations: f64,
    /// Coulomb's coefficient, of every part.
    pub friction: f64,
    /// A branch's greatest torque, in N m.
    pub torque: f64,
    /// A servo's proportional gain, in greatest torques per radian.
    pub servo_stiffness: f64,
    /// A servo's derivative gain, in greatest torques per radian a second.
    pub servo_damping: f64,
    /// The corner of the low-pass filter on motor commands, in hertz.
    pub motor_cutoff: f64,
}

impl Default for BiomorphSettings {
    fn default() -> Self {
        Self {
            size: 3.0,
            max_segments: 4,
            max_branches: 255,
            gait_mutations: 0.3,
            friction: 0.7,
            torque: 100.0,
            servo_stiffness: 3.0,
            servo_damping: 0.3,
            motor_cutoff: 20.0,
        }
    }
}

impl BiomorphSettings {
    pub(super) fn check(&self) -> Result<(), GenomeError> {
        within("size", self.size, [0.1, 30.0])?;
        within("max_segments", self.max_segments, SEGMENTS)?;
        within("max_branches", self.max_branches, [7, 504])?;
        within("gait_mutations", self.gait_mutations, [0.0, 1.0])?;
        within("friction", self.friction, [0.0, 10.0])?;
        within("torque", self.torque, [0.01, 1e5])?;
        within("servo_stiffness", self.servo_stiffness, [0.01, 1000.0])?;
        within("servo_damping", self.servo_damping, [0.0, 100.0])?;
        within("motor_cutoff", self.motor_cutoff, [0.1, 1000.0])
    }
}
