//! A creature's controller: a [`Circuit`] compiled into flat arrays.

mod circuit;
mod compat;
mod function;
mod response;
mod site;
mod snapshot;
#[cfg(test)]
mod tests;
mod units;

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec3;
use sphyl_physics::{Faces, Pose, Simulation};

pub use circuit::{Circuit, Effector, Input, Neuron, Rule, Sensor, Source};
pub use compat::Feeler;
use function::saturate;
pub use function::{Function, SIGNAL_LIMIT};
pub use response::Response;
pub use site::SensorSite;
use units::{BLOCK, Connection, Effectors, FunctionUnit, Oscillators, SumUnit};

/// How many times a second a brain is updated, whatever the physics step.
pub const BRAIN_RATE: f64 = 60.0;

/// A running controller. It holds its own state, so clone a fresh one for each trial.
#[derive(Clone, Debug, PartialEq)]
pub struct Brain {
    circuit: Arc<Circuit>,
    sensors: Vec<Sensor>,
    /// The link and degree of freedom of each joint sensor. Those come first among the sensors.
    dofs: Vec<(usize, usize)>,
    oscillators: Vec<Oscillators>,
    function_units: Vec<FunctionUnit>,
    sum_units: Vec<SumUnit>,
    effectors: Vec<Effectors>,
    /// The outputs of the oscillators, function units and sum units, then the sensors, then 1.
    signals: Vec<f32>,
    /// Where the next signals are written while the last are read.
    next_signals: Vec<f32>,
    controls: Vec<[f32; BLOCK]>,
    /// The share of its error that a motor's filter removes in a tick.
    smoothing: Option<f32>,
    /// The ticks for which it holds its controls after each update, and how many of them are left.
    hold: u32,
    hold_left: u32,
    /// Whether its sensors keep their first readings, and whether they have taken those.
    is_numb: bool,
    has_sensed: bool,
}

impl Brain {
    /// Compiles a circuit, without the neurons that reach no effector.
    pub fn new(mut circuit: Circuit) -> Self {
        circuit.prune();
        Self::compile(circuit)
    }

    fn compile(circuit: Circuit) -> Self {
        let Circuit { neurons, effectors, max_frequency, motor_cutoff } = &circuit;
        // Like follows like, which the branch predictor prefers.
        let mut order: Vec<usize> = (0..neurons.len()).collect();
        order.sort_by_key(|&i| match neurons[i].rule {
            Rule::Function(function) => (!Oscillators::can_run(&neurons[i]), function as u8),
            Rule::Response(_) => (true, u8::MAX),
        });
        let (oscillators, others) =
            order.split_at(order.partition_point(|&i| Oscillators::can_run(&neurons[i])));
        let first_unit = oscillators.len().next_multiple_of(BLOCK);
        let mut places = vec![0; neurons.len()];
        for (&neuron, place) in oscillators.iter().zip(0..).chain(others.iter().zip(first_unit..)) {
            places[neuron] = place;
        }

        let sensors = circuit.sensors();
        let first_sensor = first_unit + others.len();
        let constant = first_sensor + sensors.len();
        let connect = |Input { source, weight }| {
            let signal = match source {
                Source::Neuron(index) => places[index],
                Source::Sensor(sensor) => first_sensor + sensors.partition_point(|&s| s < sensor),
                Source::Constant => constant,
            };
            Connection { signal: signal as u32, weight }
        };
        let block =
            |block: &[usize]| Oscillators::new(block.iter().map(|&i| &neurons[i]), *max_frequency);
        let joint_dof = |sensor: &Sensor| match *sensor {
            Sensor::JointAngle { link, dof } => Some((link, dof)),
            _ => None,
        };
        let mut signals = vec![0.0; constant + 1];
        signals[constant] = 1.0;
        let (mut function_units, mut sum_units) = (Vec::new(), Vec::new());
        for &i in others {
            let neuron = &neurons[i];
            match neuron.rule {
                Rule::Function(function) => {
                    function_units.push(FunctionUnit::new(function, neuron, connect))
                }
                Rule::Response(response) => {
                    signals[places[i]] = response.first_output(neuron.initial_state);
                    sum_units.push(SumUnit::new(response, neuron, connect));
                }
            }
        }
        Self {
            oscillators: oscillators.chunks(BLOCK).map(block).collect(),
            function_units,
            sum_units,
            effectors: effectors
                .chunks(BLOCK)
                .map(|block| Effectors::new(block, connect))
                .collect(),
            next_signals: signals.clone(),
            signals,
            controls: vec![[0.0; BLOCK]; effectors.len().div_ceil(BLOCK)],
            smoothing: motor_cutoff
                .map(|corner| -libm::expm1(-TAU * f64::from(corner) / BRAIN_RATE) as f32),
            dofs: sensors.iter().map_while(joint_dof).collect(),
            sensors,
            circuit: Arc::new(circuit),
            hold: 0,
            hold_left: 0,
            is_numb: false,
            has_sensed: false,
        }
    }

    /// A brain with no neurons and no effectors.
    pub fn empty() -> Self {
        Self::new(Circuit::new(Vec::new(), Vec::new(), 0.0))
    }

    /// The same brain, updating only on the first of every so many ticks.
    pub fn once_in(self, ticks: u32) -> Self {
        Self { hold: ticks.saturating_sub(1), ..self }
    }

    /// The same brain, with every sensor held at its first reading.
    pub fn without_senses(self) -> Self {
        Self { is_numb: true, ..self }
    }

    /// Its wiring, with only the neurons that reach an effector.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    /// Each neuron's weights and, if it is an oscillator, its phase; then each effector's weight.
    pub fn parameters(&self) -> Vec<f32> {
        Circuit::clone(&self.circuit).parameters_mut().map(|parameter| *parameter).collect()
    }

    /// Starts again from the first tick, with the same wiring and other [`Brain::parameters`].
    ///
    /// # Panics
    /// If they are not as many.
    pub fn set_parameters(&mut self, parameters: &[f32]) {
        let mut circuit = Circuit::clone(&self.circuit);
        assert_eq!(circuit.parameters_mut().count(), parameters.len(), "the number of parameters");
        circuit.parameters_mut().zip(parameters).for_each(|(old, &new)| *old = new);
        *self = Self { hold: self.hold, is_numb: self.is_numb, ..Self::compile(circuit) };
    }

    /// Whether any effector reads a neuron or a sensor. If none does, the creature has no gait.
    pub fn drives_an_effector(&self) -> bool {
        self.circuit.effectors.iter().any(|effector| effector.input.source != Source::Constant)
    }

    /// One tick: reads the sensors, updates every neuron, and returns the controls, in the order
    /// of the body's actuators. `lights` are positions in the world.
    pub fn think(&mut self, sim: &(impl Simulation + ?Sized), lights: &[DVec3]) -> &[f32] {
        if self.is_numb && std::mem::replace(&mut self.has_sensed, true) {
            return self.tick();
        }
        // Sensors are sorted, so those of a link share one read of its faces or its pose.
        let mut touched = (None, Faces::default());
        let (mut eye, mut look) = ((None, Pose::IDENTITY), (None, DVec3::ZERO));
        let places =
            self.oscillators.len() * BLOCK + self.function_units.len() + self.sum_units.len()..;
        if !self.dofs.is_empty() {
            sim.read_joint_positions(
                &self.dofs,
                &mut self.signals[places.clone()][..self.dofs.len()],
            );
        }
        let readings = self.signals[places.clone()].iter_mut().zip(&mut self.next_signals[places]);
        for (&sensor, (now, next)) in self.sensors.iter().zip(readings) {
            let reading = match sensor {
                Sensor::JointAngle { .. } => *now,
                Sensor::Contact { link, face } => {
                    if touched.0 != Some(link) {
                        touched = (Some(link), sim.touched_faces(link));
                    }
                    if touched.1.contains(face) { 1.0 } else { -1.0 }
                }
                Sensor::Light { link, light, axis } => {
                    if eye.0 != Some(link) {
                        eye = (Some(link), sim.link_pose(link));
                    }
                    if look.0 != Some((link, light)) {
                        let toward =
                            lights.get(light).map_or(DVec3::ZERO, |&at| at - eye.1.position);
                        let seen = eye.1.orientation.conjugate() * toward.normalize_or_zero();
                        look = (Some((link, light)), seen);
                    }
                    look.1.to_array().get(axis).map_or(0.0, |&component| component as f32)
                }
                Sensor::Tilt { link, feeler } => feeler.tilt(sim.link_pose(link)),
                Sensor::Whisker { link, feeler } => feeler.touch(sim.link_pose(link), sim),
                Sensor::Smell { link, feeler } => feeler.smell(sim.link_pose(link), lights),
                Sensor::JointSpeed { link, dof } => sim.joint_speed(link, dof),
                Sensor::Spin { link, axis } | Sensor::Velocity { link, axis } => {
                    let (spin, velocity) = sim.link_velocity(link);
                    let felt = if matches!(sensor, Sensor::Spin { .. }) { spin } else { velocity };
                    let felt = sim.link_pose(link).orientation.conjugate() * felt;
                    felt.to_array().get(axis).map_or(0.0, |&component| component as f32)
                }
                Sensor::GroundAhead { link, feeler } => {
                    feeler.ground_ahead(sim.link_pose(link), sim)
                }
            };
            *now = saturate(reading, SIGNAL_LIMIT);
            *next = *now;
        }
        self.tick()
    }

    /// One tick without a simulation, in which the sensors keep their last readings.
    pub fn tick(&mut self) -> &[f32] {
        if self.hold_left == 0 {
            self.update();
        }
        self.hold_left = self.hold_left.checked_sub(1).unwrap_or(self.hold);
        &self.controls.as_flattened()[..self.circuit.effectors.len()]
    }

    fn update(&mut self) {
        let (of_oscillators, others) =
            self.next_signals.split_at_mut(self.oscillators.len() * BLOCK);
        let (of_functions, of_sums) = others.split_at_mut(self.function_units.len());
        for (oscillators, outputs) in
            self.oscillators.iter_mut().zip(of_oscillators.as_chunks_mut().0)
        {
            *outputs = oscillators.tick();
        }
        for (unit, output) in self.function_units.iter_mut().zip(of_functions) {
            *output = unit.tick(&self.signals, self.circuit.max_frequency);
        }
        for (unit, output) in self.sum_units.iter_mut().zip(of_sums) {
            *output = unit.tick(&self.signals);
        }
        std::mem::swap(&mut self.signals, &mut self.next_signals);
        for (effectors, controls) in self.effectors.iter_mut().zip(&mut self.controls) {
            *controls = match self.smoothing {
                Some(smoothing) => effectors.tick(&self.signals, smoothing),
                None => effectors.unfiltered(&self.signals),
            };
        }
    }
}
