//! What robots can be, and how they vary.

use serde::{Deserialize, Serialize};

use crate::GenomeError;
use crate::encoding::within;

/// In N/m.
pub(super) const STIFFNESSES: [f64; 2] = [10.0, 1e6];

/// The `[genome]` table of the `golem` encoding. Lengths are in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GolemSettings {
    /// The most ball joints.
    pub max_vertices: usize,
    /// The most bars.
    pub max_bars: usize,
    /// The most neurons.
    pub max_neurons: usize,
    /// The shortest and the longest bar.
    pub bar_length: [f64; 2],
    /// Of a new bar, in N/m.
    pub stiffness: f64,
    /// The seconds that one cycle of the network is taken to last.
    pub cycle: f64,
    /// The most that an actuator moves in a cycle.
    pub stroke: f64,
    /// A new actuator's range is drawn between these.
    pub actuator_range: [f64; 2],
    /// How often each mutation happens.
    pub mutations: MutationChances,
}

/// The chance of each kind of mutation. All are tried again until one has happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MutationChances {
    /// A small change in a bar's length, or in a weight or threshold.
    pub nudge: f64,
    /// A dangling bar or an unconnected neuron comes or goes.
    pub add_or_remove: f64,
    /// A vertex or a bar is split in two.
    pub split: f64,
    /// A neuron is attached to a bar, or detached.
    pub attach_or_detach: f64,
}

impl Default for GolemSettings {
    fn default() -> Self {
        Self {
            max_vertices: 10,
            max_bars: 24,
            max_neurons: 8,
            bar_length: [0.03, 0.6],
            stiffness: 50_000.0,
            cycle: 0.5,
            stroke: 0.01,
            actuator_range: [0.01, 0.05],
            mutations: MutationChances::default(),
        }
    }
}

impl Default for MutationChances {
    fn default() -> Self {
        Self { nudge: 0.1, add_or_remove: 0.01, split: 0.03, attach_or_detach: 0.03 }
    }
}

impl GolemSettings {
    pub(super) fn check(&self) -> Result<(), GenomeError> {
        within("max_vertices", self.max_vertices, [2, 64])?;
        within("max_bars", self.max_bars, [1, 192])?;
        within("max_neurons", self.max_neurons, [1, 64])?;
        within("bar_length", self.bar_length[0], [0.025, 5.0])?;
        within("bar_length", self.bar_length[1], [2.0 * self.bar_length[0], 10.0])?;
        within("stiffness", self.stiffness, STIFFNESSES)?;
        within("cycle", self.cycle, [0.1, 60.0])?;
        within("stroke", self.stroke, [1e-4, 1.0])?;
        within("actuator_range", self.actuator_range[1], [0.0, 1.0])?;
        within("actuator_range", self.actuator_range[0], [0.0, self.actuator_range[1]])?;
        let MutationChances { nudge, add_or_remove, split, attach_or_detach } = self.mutations;
        within("mutations.nudge", nudge, [0.0, 1.0])?;
        within("mutations.add_or_remove", add_or_remove, [0.0, 1.0])?;
        within("mutations.split", split, [0.0, 1.0])?;
        within("mutations.attach_or_detach", attach_or_detach, [0.0, 1.0])
    }
}
