//! The four lists that make a robot.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use sphyl_physics::truss::Bar;

use super::GolemSettings;
use super::settings::STIFFNESSES;
use crate::GenomeError;
use crate::encoding::within;

/// No coordinate is larger, in metres.
const FARTHEST: f64 = 1000.0;

/// A robot. The default is the empty one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Genome {
    /// The ball joints, in metres.
    #[doc(hidden)]
    pub vertices: Vec<DVec3>,
    /// What joins them. No two join the same pair.
    #[doc(hidden)]
    pub bars: Vec<Bar>,
    /// The network.
    #[doc(hidden)]
    pub neurons: Vec<Neuron>,
    /// At most one to a bar.
    #[doc(hidden)]
    pub actuators: Vec<Actuator>,
}

/// It fires in the next cycle if the weights of the neurons that fire now add up to more than its
/// threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Neuron {
    /// From −1 to 1.
    pub threshold: f64,
    /// One for every neuron, itself included, from −1 to 1.
    pub weights: Vec<f64>,
}

/// Lets a neuron lengthen a bar.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Actuator {
    /// Which bar.
    pub bar: usize,
    /// Which neuron.
    pub neuron: usize,
    /// The most that it extends, in metres. It never extends by more than half its bar.
    pub range: f64,
}

fn one_of(place: &str, index: usize, count: usize, list: &str) -> Result<(), GenomeError> {
    if index < count {
        return Ok(());
    }
    Err(GenomeError::new(
        place,
        format!("is {index}, but there are only {count} {list}, counted from 0"),
    ))
}

impl Genome {
    pub(super) fn check(&self, settings: &GolemSettings) -> Result<(), GenomeError> {
        within("the number of vertices", self.vertices.len(), [0, settings.max_vertices])?;
        within("the number of bars", self.bars.len(), [0, settings.max_bars])?;
        within("the number of neurons", self.neurons.len(), [0, settings.max_neurons])?;
        within("the number of actuators", self.actuators.len(), [0, self.bars.len()])?;
        for (index, vertex) in self.vertices.iter().enumerate() {
            let mut coordinates = ["x", "y", "z"].into_iter().zip(vertex.to_array());
            let checked =
                coordinates.try_for_each(|(axis, at)| within(axis, at, [-FARTHEST, FARTHEST]));
            checked.map_err(|error| error.inside("vertices", index))?;
        }
        for index in 0..self.bars.len() {
            self.check_bar(index, settings).map_err(|error| error.inside("bars", index))?;
        }
        for (index, neuron) in self.neurons.iter().enumerate() {
            self.check_neuron(neuron).map_err(|error| error.inside("neurons", index))?;
        }
        for index in 0..self.actuators.len() {
            self.check_actuator(index).map_err(|error| error.inside("actuators", index))?;
        }
        Ok(())
    }

    fn check_bar(&self, index: usize, settings: &GolemSettings) -> Result<(), GenomeError> {
        let Bar { ends: [a, b], length, stiffness } = self.bars[index];
        one_of("ends", a.max(b), self.vertices.len(), "vertices")?;
        let is_twin = |other: &Bar| other.ends == [a, b] || other.ends == [b, a];
        if self.vertices[a] == self.vertices[b] || self.bars[..index].iter().any(is_twin) {
            return Err(GenomeError::new("ends", "must be two places that no other bar joins"));
        }
        within("length", length, settings.bar_length)?;
        within("stiffness", stiffness, STIFFNESSES)
    }

    fn check_neuron(&self, neuron: &Neuron) -> Result<(), GenomeError> {
        if neuron.weights.len() != self.neurons.len() {
            let problem = format!("must have one for each of the {} neurons", self.neurons.len());
            return Err(GenomeError::new("weights", problem));
        }
        neuron.weights.iter().try_for_each(|&weight| within("weights", weight, [-1.0, 1.0]))?;
        within("threshold", neuron.threshold, [-1.0, 1.0])
    }

    fn check_actuator(&self, index: usize) -> Result<(), GenomeError> {
        let Actuator { bar, neuron, range } = self.actuators[index];
        one_of("bar", bar, self.bars.len(), "bars")?;
        one_of("neuron", neuron, self.neurons.len(), "neurons")?;
        if self.actuators[..index].iter().any(|other| other.bar == bar) {
            return Err(GenomeError::new("bar", "already has an actuator"));
        }
        within("range", range, [0.0, 1.0])
    }
}
