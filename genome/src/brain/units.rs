//! The running forms of neurons and effectors. The commonest come in blocks, which compile to
//! vector code.

use std::f32::consts::TAU;

use super::function::{TICK, saturate, sine, wrap};
use super::response::Memory;
use super::{Effector, Function, Input, Neuron, Response, Rule, SIGNAL_LIMIT, Source};

/// How many numbers fit in every processor's vector registers.
pub(super) const BLOCK: usize = 4;

/// An [`Input`] whose source is a place among the brain's signals.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Connection {
    pub(super) signal: u32,
    pub(super) weight: f32,
}

impl Connection {
    #[inline(always)]
    fn read(self, signals: &[f32]) -> f32 {
        signals[self.signal as usize] * self.weight
    }
}

/// A neuron that computes a [`Function`].
#[derive(Clone, Debug, PartialEq)]
pub(super) struct FunctionUnit {
    function: Function,
    connections: [Connection; 3],
    pub(super) state: f32,
}

impl FunctionUnit {
    pub(super) fn new(
        function: Function,
        neuron: &Neuron,
        connect: impl Fn(Input) -> Connection,
    ) -> Self {
        Self {
            function,
            connections: neuron.three_inputs().map(connect),
            state: neuron.initial_state,
        }
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, signals: &[f32], max_frequency: f32) -> f32 {
        let [a, b, c] = self.connections;
        let inputs = [a.read(signals), b.read(signals), c.read(signals)];
        self.function.apply(inputs, &mut self.state, max_frequency)
    }
}

/// A neuron that gives a [`Response`].
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SumUnit {
    response: Response,
    connections: Box<[Connection]>,
    pub(super) memory: Memory,
}

impl SumUnit {
    pub(super) fn new(
        response: Response,
        neuron: &Neuron,
        connect: impl Fn(Input) -> Connection,
    ) -> Self {
        let connections = neuron.inputs.iter().copied().map(connect).collect();
        Self { response, connections, memory: Memory::new(neuron.initial_state) }
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, signals: &[f32]) -> f32 {
        let sum = self.connections.iter().fold(0.0, |sum, connect| sum + connect.read(signals));
        self.response.apply(sum, &mut self.memory)
    }
}

/// A block of sine oscillators with constant inputs. Phases are in turns.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Oscillators {
    pub(super) phase: [f32; BLOCK],
    step: [f32; BLOCK],
    amplitude: [f32; BLOCK],
    shift: [f32; BLOCK],
}

impl Oscillators {
    pub(super) fn can_run(neuron: &Neuron) -> bool {
        neuron.rule == Rule::Function(Function::OscillateWave)
            && neuron.inputs.iter().all(|input| input.source == Source::Constant)
    }

    pub(super) fn new<'a>(neurons: impl Iterator<Item = &'a Neuron>, max_frequency: f32) -> Self {
        let mut oscillators = Self::default();
        for (i, neuron) in neurons.enumerate() {
            let [frequency, amplitude, shift] = neuron.three_inputs().map(|input| input.weight);
            oscillators.phase[i] = neuron.initial_state;
            oscillators.step[i] = saturate(frequency, max_frequency) * TICK;
            oscillators.amplitude[i] = amplitude;
            oscillators.shift[i] = shift * (1.0 / TAU);
        }
        oscillators
    }

    #[inline(always)]
    pub(super) fn tick(&mut self) -> [f32; BLOCK] {
        let mut outputs = [0.0; BLOCK];
        for (i, output) in outputs.iter_mut().enumerate() {
            self.phase[i] = wrap(self.phase[i] + self.step[i]);
            *output =
                saturate(self.amplitude[i] * sine(self.phase[i] + self.shift[i]), SIGNAL_LIMIT);
        }
        outputs
    }
}

/// A block of effectors, each with its two filters.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Effectors {
    connections: [Connection; BLOCK],
    gain: [f32; BLOCK],
    pub(super) first: [f32; BLOCK],
    pub(super) second: [f32; BLOCK],
}

impl Effectors {
    pub(super) fn new(effectors: &[Effector], connect: impl Fn(Input) -> Connection) -> Self {
        let mut block = Self::default();
        for (i, effector) in effectors.iter().enumerate() {
            (block.connections[i], block.gain[i]) = (connect(effector.input), effector.gain);
        }
        block
    }

    pub(super) fn unfiltered(&self, signals: &[f32]) -> [f32; BLOCK] {
        std::array::from_fn(|i| saturate(self.connections[i].read(signals), 1.0) * self.gain[i])
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, signals: &[f32], smoothing: f32) -> [f32; BLOCK] {
        let [a, b, c, d] = self.connections;
        let mut controls = [a.read(signals), b.read(signals), c.read(signals), d.read(signals)];
        for (i, control) in controls.iter_mut().enumerate() {
            // The offset keeps a filter that is left at rest from decaying into subnormals.
            let command = saturate(*control, 1.0) + 1e-20;
            self.first[i] += (command - self.first[i]) * smoothing;
            self.second[i] += (self.first[i] - self.second[i]) * smoothing;
            *control = self.second[i] * self.gain[i];
        }
        controls
    }
}
