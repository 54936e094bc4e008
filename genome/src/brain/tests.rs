//! Each neuron function against its definition, worked in `f64`.

use std::f64::consts::TAU;

use super::function::{Function, SIGNAL_LIMIT};
use super::units::Oscillators;
use super::{Brain, Circuit, Effector, Input, Neuron, Response, Source};
use crate::random::Draw;
use crate::stream;

const H: f64 = 1.0 / 60.0;
const MAX_FREQUENCY: f64 = 2.5;

fn definition(function: Function, [a, b, c]: [f64; 3], s: &mut f64) -> f64 {
    use Function::*;
    let last = *s;
    *s = match function {
        Integrate => (last + a * H).clamp(-10.0, 10.0),
        Differentiate => a,
        Smooth => last + (a - last) * b.abs().min(1.0) / 4.0,
        Memory if b > 0.0 => a,
        OscillateWave | OscillateSaw => last + a.clamp(-MAX_FREQUENCY, MAX_FREQUENCY) * H,
        _ => last,
    };
    match function {
        Sum => a + b + c,
        Product => a * b * c,
        Divide if b.abs() < 1e-3 => 0.0,
        Divide => a / b,
        SumThreshold => (a + b - c).signum(),
        GreaterThan => (a - b).signum(),
        SignOf => a.signum(),
        Min => a.min(b).min(c),
        Max => a.max(b).max(c),
        Abs => a.abs(),
        If if a > 0.0 => b,
        If => c,
        Interpolate => a + (b - a) * c.clamp(0.0, 1.0),
        Sin => libm::sin(a),
        Cos => libm::cos(a),
        Atan => libm::atan(a),
        Log => libm::log(a.abs() + 1e-3),
        Expt => libm::exp(a),
        Sigmoid => libm::tanh(a),
        Differentiate => (a - last) / H,
        Integrate | Smooth | Memory => *s,
        OscillateWave => b * libm::sin(TAU * *s + c),
        OscillateSaw => b * (2.0 * (*s + c / TAU + 0.5).rem_euclid(1.0) - 1.0),
    }
}

#[test]
fn every_function_follows_its_definition() {
    let rng = &mut stream(1, &[]);
    for function in Function::ALL {
        let (mut state, mut exact_state) = (0.0, 0.0);
        for tick in 0..1000 {
            let inputs = [(); 3].map(|()| rng.between([-4.0, 4.0]) as f32);
            let output = function.apply(inputs, &mut state, MAX_FREQUENCY as f32);
            let exact = definition(function, inputs.map(f64::from), &mut exact_state);
            let error = (f64::from(output) - exact.clamp(-10.0, 10.0)).abs();
            assert!(error < 5e-5, "{function:?}{inputs:?} at tick {tick}: {output}, not {exact}");
        }
    }
}

#[test]
fn a_function_reads_exactly_as_many_inputs_as_its_arity() {
    let rng = &mut stream(2, &[]);
    for function in Function::ALL {
        for input in 0..3 {
            let matters = (0..100).any(|_| {
                let inputs = [(); 3].map(|()| rng.between([-1.0, 1.0]) as f32 * 0.15);
                let mut changed = inputs;
                changed[input] = -inputs[input] * 0.5;
                function.apply(inputs, &mut 0.1, 2.5) != function.apply(changed, &mut 0.1, 2.5)
            });
            assert_eq!(matters, input < function.arity(), "{function:?}, input {input}");
        }
    }
}

#[test]
fn outputs_are_finite_and_bounded_whatever_comes_in() {
    let extremes = [0.0, -0.0, 1e-40, -1.0, 1e30, f32::MIN, f32::INFINITY, f32::NAN];
    for function in Function::ALL {
        let mut state = 0.0;
        for case in 0..512 {
            let inputs = [case & 7, case >> 3 & 7, case >> 6].map(|digit| extremes[digit]);
            let output = function.apply(inputs, &mut state, 2.5);
            assert!(output.abs() <= SIGNAL_LIMIT, "{function:?}{inputs:?} gave {output}");
            assert!(!output.is_subnormal());
        }
    }
}

#[test]
fn names_are_those_in_files() {
    for function in Function::ALL {
        assert_eq!(serde_json::to_value(function).unwrap(), function.name());
    }
}

#[test]
fn a_block_of_steady_waves_gives_the_bits_that_single_neurons_do() {
    let rng = &mut stream(3, &[]);
    let mut neurons = [(); 4].map(|()| Neuron {
        initial_state: rng.between([-2.0, 2.0]) as f32,
        ..Neuron::new(
            None,
            Function::OscillateWave,
            [4.0, 15.0, 15.0].map(|most| Input::constant(rng.between([-most, most]) as f32)),
        )
    });
    let mut oscillators = Oscillators::new(neurons.iter(), 2.5);
    for _ in 0..1000 {
        let singly = neurons.each_mut().map(|neuron| {
            let inputs = neuron.three_inputs().map(|input| input.weight);
            Function::OscillateWave.apply(inputs, &mut neuron.initial_state, 2.5)
        });
        assert_eq!(oscillators.tick(), singly);
    }
}

fn from_neuron(index: usize, weight: f32) -> Input {
    Input { source: Source::Neuron(index), weight }
}

/// A brain whose controls are its neurons' outputs.
fn transparent(neurons: Vec<Neuron>) -> Brain {
    let effectors = (0..neurons.len()).map(|i| Effector { input: from_neuron(i, 1.0), gain: 1.0 });
    let effectors = effectors.collect();
    Brain::new(Circuit { neurons, effectors, max_frequency: 2.5, motor_cutoff: None })
}

#[test]
fn a_ring_of_threshold_neurons_passes_one_pulse_round() {
    // The first fires only when all five others are silent.
    let inhibition = (0..6).map(|i| from_neuron(i, -1.0)).collect();
    let mut neurons = vec![Neuron::summing(None, Response::firing_above(-0.5), inhibition)];
    let follower =
        |i| Neuron::summing(None, Response::firing_above(0.5), vec![from_neuron(i, 1.0)]);
    neurons.extend((0..5).map(follower));
    let mut brain = transparent(neurons);
    for tick in 0..30 {
        let expected: Vec<f32> = (0..6).map(|i| f32::from(tick % 7 == i)).collect();
        assert_eq!(brain.tick(), expected, "tick {tick}");
    }
}

#[test]
fn responses_follow_their_definitions() {
    let inertial = Response::Inertial { force: 0.04, inertia: 0.8, steepness: 2.0, low: -1.0 };
    let reading = |response, weight| Neuron::summing(None, response, vec![from_neuron(0, weight)]);
    let mut brain = transparent(vec![
        Neuron::summing(None, Response::Sine { step: 0.05 }, vec![Input::constant(0.02)]),
        reading(inertial, 3.0),
        reading(Response::Change, 1.0),
        reading(Response::Total, -0.5),
        reading(Response::Noise, 0.0),
    ]);
    let wave = |tick: i32| libm::sin(0.07 * f64::from(tick.max(0)));
    let (mut state, mut speed, mut noise) = (0.0, 0.0, [0.0; 2]);
    for tick in 1..=1000 {
        let last = wave(tick - 1);
        speed = 0.04 * (3.0 * last - state) + 0.8 * speed;
        state += speed;
        let logistic = 2.0 / (1.0 + libm::exp(-2.0 * state)) - 1.0;
        let outputs: Vec<f64> = brain.tick().iter().map(|&output| output.into()).collect();
        let exact = [wave(tick), logistic, last - wave(tick - 2), -0.5 * last];
        for (output, exact) in outputs.iter().zip(exact) {
            assert!((output - exact).abs() < 1e-3, "tick {tick}: {outputs:?} lacks {exact}");
        }
        noise = [noise[0] + outputs[4] / 1000.0, noise[1] + outputs[4] * outputs[4] / 1000.0];
    }
    assert!(noise[0].abs() < 0.06 && (noise[1] - 1.0 / 3.0).abs() < 0.04, "moments {noise:?}");
}
