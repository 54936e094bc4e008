//! The running forms of neurons and effectors. The commonest come in blocks, which compile to
//! vector code.

use std::f32::consts::TAU;

use super::function::{TICK, sine, tame, wrap};
use super::response::Memory;
use super::{Effector, Function, Input, Neuron, Response, Rule, SIGNAL_LIMIT, Source};

/// How many numbers fit in every processor's vector registers.
pub(super) const BLOCK: usize = 4;

/// An [`Input`] whose source is a place among the brain's signals.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Wire {
    pub(super) signal: u32,
    pub(super) weight: f32,
}

impl Wire {
    #[inline(always)]
    fn read(self, signals: &[f32]) -> f32 {
        signals[self.signal as usize] * self.weight
    }
}

/// A neuron that computes a [`Function`].
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cell {
    function: Function,
    wires: [Wire; 3],
    state: f32,
}

impl Cell {
    pub(super) fn new(function: Function, neuron: &Neuron, wire: impl Fn(Input) -> Wire) -> Self {
        Self { function, wires: neuron.three_inputs().map(wire), state: neuron.initial_state }
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, signals: &[f32], max_frequency: f32) -> f32 {
        let [a, b, c] = self.wires;
        let inputs = [a.read(signals), b.read(signals), c.read(signals)];
        self.function.apply(inputs, &mut self.state, max_frequency)
    }
}

/// A neuron that gives a [`Response`].
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Summer {
    response: Response,
    wires: Box<[Wire]>,
    memory: Memory,
}

impl Summer {
    pub(super) fn new(response: Response, neuron: &Neuron, wire: impl Fn(Input) -> Wire) -> Self {
        let wires = neuron.inputs.iter().copied().map(wire).collect();
        Self { response, wires, memory: Memory::new(neuron.initial_state) }
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, signals: &[f32]) -> f32 {
        let sum = self.wires.iter().fold(0.0, |sum, wire| sum + wire.read(signals));
        self.response.apply(sum, &mut self.memory)
    }
}

/// A block of sine oscillators with constant inputs. Phases are in turns.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Waves {
    phase: [f32; BLOCK],
    step: [f32; BLOCK],
    amplitude: [f32; BLOCK],
    shift: [f32; BLOCK],
}

impl Waves {
    pub(super) fn can_run(neuron: &Neuron) -> bool {
        neuron.rule == Rule::Function(Function::OscillateWave)
            && neuron.inputs.iter().all(|input| input.source == Source::Constant)
    }

    pub(super) fn new<'a>(neurons: impl Iterator<Item = &'a Neuron>, max_frequency: f32) -> Self {
        let mut waves = Self::default();
        for (i, neuron) in neurons.enumerate() {
            let [frequency, amplitude, shift] = neuron.three_inputs().map(|input| input.weight);
            waves.phase[i] = neuron.initial_state;
            waves.step[i] = tame(frequency, max_frequency) * TICK;
            waves.amplitude[i] = amplitude;
            waves.shift[i] = shift * (1.0 / TAU);
        }
        waves
    }

    #[inline(always)]
    pub(super) fn tick(&mut self) -> [f32; BLOCK] {
        let mut outputs = [0.0; BLOCK];
        for (i, output) in outputs.iter_mut().enumerate() {
            self.phase[i] = wrap(self.phase[i] + self.step[i]);
            *output = tame(self.amplitude[i] * sine(self.phase[i] + self.shift[i]), SIGNAL_LIMIT);
        }
        outputs
    }
}

/// A block of effectors, each with its two filters.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Motors {
    wires: [Wire; BLOCK],
    gain: [f32; BLOCK],
    first: [f32; BLOCK],
    second: [f32; BLOCK],
}

impl Motors {
    pub(super) fn new(effectors: &[Effector], wire: impl Fn(Input) -> Wire) -> Self {
        let mut motors = Self::default();
        for (i, effector) in effectors.iter().enumerate() {
            (motors.wires[i], motors.gain[i]) = (wire(effector.input), effector.gain);
        }
        motors
    }

    pub(super) fn unfiltered(&self, signals: &[f32]) -> [f32; BLOCK] {
        std::array::from_fn(|i| tame(self.wires[i].read(signals), 1.0) * self.gain[i])
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, signals: &[f32], smoothing: f32) -> [f32; BLOCK] {
        let [a, b, c, d] = self.wires;
        let mut controls = [a.read(signals), b.read(signals), c.read(signals), d.read(signals)];
        for (i, control) in controls.iter_mut().enumerate() {
            // The offset keeps a filter that is left at rest from decaying into subnormals.
            let command = tame(*control, 1.0) + 1e-20;
            self.first[i] += (command - self.first[i]) * smoothing;
            self.second[i] += (self.first[i] - self.second[i]) * smoothing;
            *control = self.second[i] * self.gain[i];
        }
        controls
    }
}
