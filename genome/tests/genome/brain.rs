//! Grown brains at work.

use std::f64::consts::TAU;

use glam::DVec3;
use sphyl_genome::brain::{self, Function, Sensor};
use sphyl_genome::graph::*;
use sphyl_genome::{BRAIN_RATE, Encoding, Phenotype};

use crate::support::*;

/// Three parts in a row, whose joints obey `source`, all but unfiltered.
fn obeying(source: Source) -> Phenotype {
    let mut segment = node(3, vec![tip(0)]);
    segment.effectors[2] = read(source);
    let encoding = encoding(|s| (s.motor_cutoff, s.lights) = (1000.0, 1));
    encoding.grow(&genome(vec![segment])).unwrap()
}

/// The amplitude and the phase, in cycles, of each control at one frequency, once settled.
fn spectrum(mut creature: Phenotype, frequency: f64) -> Vec<(f64, f64)> {
    let puppet = Puppet::at_rest(&creature.body);
    let mut sums = vec![(0.0, 0.0); creature.body.actuators.len()];
    for tick in 1..=120 {
        let (sin, cos) = libm::sincos(TAU * frequency * f64::from(tick) / BRAIN_RATE);
        for (sum, &control) in sums.iter_mut().zip(creature.brain.think(&puppet, &[])) {
            if tick > 60 {
                *sum = (sum.0 + f64::from(control) * sin, sum.1 + f64::from(control) * cos);
            }
        }
    }
    sums.iter().map(|&(x, y)| (libm::hypot(x, y) / 30.0, libm::atan2(y, x) / TAU)).collect()
}

#[test]
fn a_lag_on_a_loop_sends_a_wave_down_the_chain() {
    let snake = genome(vec![node(6, vec![Connection { lag: 0.15, ..tip(0) }])]);
    let waves = spectrum(encoding(|_| {}).grow(&snake).unwrap(), 1.0);
    assert_eq!(waves.len(), 5);
    for neighbours in waves.windows(2) {
        assert!(neighbours[1].0 > 0.8);
        assert!(((neighbours[0].1 - neighbours[1].1).rem_euclid(1.0) - 0.15).abs() < 1e-4);
    }
}

#[test]
fn oscillators_are_capped_and_vibration_is_filtered_out() {
    let buzzer = Genome { tempo: 15.0, ..genome(vec![node(3, vec![tip(0)])]) };
    let capped = encoding(|s| (s.frequency, s.motor_cutoff) = ([0.5, 2.0], 5.0));
    assert!(spectrum(capped.grow(&buzzer).unwrap(), 2.0)[0].0 > 0.8);
    let uncapped = encoding(|s| (s.frequency, s.motor_cutoff) = ([0.5, 15.0], 5.0));
    let amplitude = spectrum(uncapped.grow(&buzzer).unwrap(), 15.0)[0].0;
    assert!((0.1..0.13).contains(&amplitude), "{amplitude}");
}

#[test]
fn inputs_reach_their_own_part_its_parent_and_its_child() {
    let angle = Signal::JointAngle(2);
    let cases = [
        (Source::Own(angle), [0.25, 0.5]),
        (Source::Parent(angle), [0.0, 0.25]),
        (Source::Child(0, angle), [0.5, 0.0]),
        (Source::Own(Signal::JointAngle(0)), [0.0, 0.0]),
        (Source::Own(Signal::Contact(5)), [-1.0, 1.0]),
        (Source::Own(Signal::Light { light: 0, axis: 2 }), [1.0, 1.0]),
        (Source::Own(Signal::Light { light: 1, axis: 2 }), [0.0, 0.0]),
    ];
    for (source, expected) in cases {
        let mut creature = obeying(source);
        let mut puppet = Puppet::at_rest(&creature.body);
        (puppet.angles[1][0], puppet.angles[2][0]) = (0.25, 0.5);
        puppet.faces[2].insert_facing(DVec3::NEG_Z);
        let controls = creature.brain.think(&puppet, &[DVec3::Z * 1e6]);
        let errors = controls.iter().zip(expected).map(|(got, wanted)| (got - wanted).abs());
        assert!(errors.sum::<f32>() < 1e-6, "{source:?} gave {controls:?}");
    }
}

#[test]
fn a_central_neuron_grows_once_and_reads_one_part() {
    let mut segment = node(4, vec![tip(0)]);
    segment.effectors[2] = read(Source::Central(9));
    let input = read(Source::Part { node: 0, instance: 2, signal: Signal::JointAngle(2) });
    let central = vec![Neuron { id: 9, function: Function::Abs, inputs: [input; 3] }];
    let brain = encoding(|_| {}).grow(&Genome { central, ..genome(vec![segment]) }).unwrap().brain;
    // Each part's oscillator reaches no effector, so is gone.
    let circuit = brain.circuit();
    assert_eq!(circuit.neurons.iter().map(|neuron| neuron.link).collect::<Vec<_>>(), [None]);
    assert_eq!(circuit.sensors(), [Sensor::JointAngle { link: 2, dof: 0 }]);
    assert!(circuit.effectors.iter().all(|e| e.input.source == brain::Source::Neuron(0)));
}

#[test]
fn constants_and_missing_neurons_drive_nothing() {
    assert!(obeying(Source::Own(Signal::Neuron(0))).brain.drives_an_effector());
    assert!(obeying(Source::Own(Signal::Contact(0))).brain.drives_an_effector());
    assert!(!obeying(Source::Own(Signal::Neuron(1))).brain.drives_an_effector());
    assert!(!obeying(Source::Constant).brain.drives_an_effector());
}
