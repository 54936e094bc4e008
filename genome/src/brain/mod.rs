//! A creature's controller: a [`Circuit`] compiled into flat arrays.

mod circuit;
mod function;

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec3;
use sphyl_physics::Simulation;

pub use circuit::{Circuit, Effector, Input, Neuron, Sensor, Source};
use function::tame;
pub use function::{Function, SIGNAL_LIMIT};

/// How many times a second a brain thinks, whatever the physics step.
pub const BRAIN_RATE: f64 = 60.0;

/// An [`Input`] whose source is a place in [`Brain::signals`].
#[derive(Clone, Copy, Debug, PartialEq)]
struct Wire {
    signal: u32,
    weight: f32,
}

impl Wire {
    #[inline(always)]
    fn read(self, signals: &[f32]) -> f32 {
        signals[self.signal as usize] * self.weight
    }
}

/// A running neuron.
#[derive(Clone, Debug, PartialEq)]
struct Cell {
    function: Function,
    wires: [Wire; 3],
    state: f32,
}

/// A running effector.
#[derive(Clone, Debug, PartialEq)]
struct Motor {
    wire: Wire,
    gain: f32,
    filters: [f32; 2],
}

/// A running controller. It holds its own state, so clone a fresh one for each trial.
#[derive(Clone, Debug, PartialEq)]
pub struct Brain {
    circuit: Arc<Circuit>,
    sensors: Vec<Sensor>,
    cells: Vec<Cell>,
    motors: Vec<Motor>,
    /// The neurons' outputs, then the sensors' readings, then 1.
    signals: Vec<f32>,
    /// Where the next signals are written while the last are read.
    next_signals: Vec<f32>,
    controls: Vec<f32>,
    /// The share of its error that a motor's filter removes in a tick.
    smoothing: f32,
}

impl Brain {
    /// Compiles a circuit, without the neurons that reach no effector.
    pub fn new(mut circuit: Circuit) -> Self {
        circuit.prune();
        let sensors = circuit.sensors();
        let first_sensor = circuit.neurons.len();
        let constant = first_sensor + sensors.len();
        let wire = |Input { source, weight }| {
            let signal = match source {
                Source::Neuron(index) => index,
                Source::Sensor(sensor) => first_sensor + sensors.partition_point(|&s| s < sensor),
                Source::Constant => constant,
            };
            Wire { signal: signal as u32, weight }
        };
        let cell = |neuron: &Neuron| Cell {
            function: neuron.function,
            wires: neuron.inputs.map(wire),
            state: neuron.initial_state,
        };
        let motor = |effector: &Effector| Motor {
            wire: wire(effector.input),
            gain: effector.gain,
            filters: [0.0; 2],
        };
        let mut signals = vec![0.0; constant + 1];
        signals[constant] = 1.0;
        Self {
            cells: circuit.neurons.iter().map(cell).collect(),
            motors: circuit.effectors.iter().map(motor).collect(),
            next_signals: signals.clone(),
            signals,
            controls: vec![0.0; circuit.effectors.len()],
            smoothing: -libm::expm1(-TAU * f64::from(circuit.motor_cutoff) / BRAIN_RATE) as f32,
            sensors,
            circuit: Arc::new(circuit),
        }
    }

    /// Its wiring, with only the neurons that reach an effector.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    /// What each of the circuit's neurons gave at the last tick.
    pub fn outputs(&self) -> &[f32] {
        &self.signals[..self.cells.len()]
    }

    /// Whether any effector reads a neuron or a sensor. If none does, the creature has no gait.
    pub fn drives_an_effector(&self) -> bool {
        self.circuit.effectors.iter().any(|effector| effector.input.source != Source::Constant)
    }

    /// One tick: reads the sensors, updates every neuron, and returns the controls, in the order
    /// of the body's actuators. `lights` are positions in the world.
    pub fn think(&mut self, sim: &(impl Simulation + ?Sized), lights: &[DVec3]) -> &[f32] {
        // Sensors are sorted, so a link's three views of one light share one look.
        let mut look = (None, DVec3::ZERO);
        let places = self.cells.len()..;
        let readings = self.signals[places.clone()].iter_mut().zip(&mut self.next_signals[places]);
        for (&sensor, (now, next)) in self.sensors.iter().zip(readings) {
            let reading = match sensor {
                Sensor::JointAngle { link, dof } => sim.joint_position(link, dof),
                Sensor::Contact { link, face } if sim.touched_faces(link).contains(face) => 1.0,
                Sensor::Contact { .. } => -1.0,
                Sensor::Light { link, light, axis } => {
                    if look.0 != Some((link, light)) {
                        let seen = lights.get(light).map(|&at| sim.link_pose(link).inverse() * at);
                        look = (Some((link, light)), seen.unwrap_or_default().normalize_or_zero());
                    }
                    look.1.to_array().get(axis).map_or(0.0, |&component| component as f32)
                }
            };
            *now = tame(reading, SIGNAL_LIMIT);
            *next = *now;
        }
        self.update();
        &self.controls
    }

    /// The part of a tick that needs no simulation. It is not generic, so it is compiled once.
    fn update(&mut self) {
        let max_frequency = self.circuit.max_frequency;
        for (cell, output) in self.cells.iter_mut().zip(&mut self.next_signals) {
            let [a, b, c] = cell.wires;
            let inputs = [a.read(&self.signals), b.read(&self.signals), c.read(&self.signals)];
            *output = cell.function.apply(inputs, &mut cell.state, max_frequency);
        }
        std::mem::swap(&mut self.signals, &mut self.next_signals);
        for (motor, control) in self.motors.iter_mut().zip(&mut self.controls) {
            // The offset keeps a filter that is left at rest from decaying into subnormals.
            let command = tame(motor.wire.read(&self.signals), 1.0) + 1e-20;
            let [first, second] = &mut motor.filters;
            *first += (command - *first) * self.smoothing;
            *second += (*first - *second) * self.smoothing;
            *control = *second * motor.gain;
        }
    }
}
