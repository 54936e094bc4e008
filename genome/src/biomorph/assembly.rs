//! Assembles links, and gives each hinge its servo and its two neurons.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec3;
use sphyl_physics::{Actuator, Body, Drive, Joint, JointKind, Link, Pose, Shape};

use super::gait::Swing;
use super::genes::FREQUENCY;
use super::{BiomorphSettings, Genome};
use crate::brain::{Circuit, Effector, Function, Input, Neuron, Source};
use crate::{Brain, Phenotype};

/// A swing is at most this many radians either side of its middle.
const WIDEST_SWING: f64 = 1.2;
/// A hinge's stops lie this many radians beyond its swing, so that a limp body keeps its shape.
const SLACK: f64 = 0.1;

/// One rigid part. All positions are in the root's frame, at rest.
pub(super) struct Part {
    pub(super) solids: Vec<Shape>,
    /// In kg, spread over the solids by volume.
    pub(super) mass: f64,
    /// Chooses its colour.
    pub(super) gene: usize,
    /// `None` for the root.
    pub(super) hinge: Option<Hinge>,
}

pub(super) struct Hinge {
    pub(super) parent: usize,
    pub(super) at: DVec3,
    pub(super) axis: DVec3,
    /// Its greatest torque, as a multiple of a branch's.
    pub(super) strength: f64,
    pub(super) swing: Swing,
}

/// The parts must be depth first.
pub(super) fn assemble(
    parts: Vec<Part>,
    genome: &Genome,
    settings: &BiomorphSettings,
) -> Phenotype {
    let origins: Vec<DVec3> = parts
        .iter()
        .map(|part| part.hinge.as_ref().map_or(DVec3::ZERO, |hinge| hinge.at))
        .collect();
    let genes = parts.iter().map(|part| part.gene).collect();
    let (mut links, mut actuators) = (Vec::new(), Vec::new());
    let mut circuit = Circuit {
        neurons: Vec::new(),
        effectors: Vec::new(),
        max_frequency: FREQUENCY[1] as f32,
        motor_cutoff: Some(settings.motor_cutoff as f32),
    };
    for (index, Part { mut solids, mass, hinge, .. }) in parts.into_iter().enumerate() {
        let density = mass / solids.iter().map(|solid| solid.geometry.volume()).sum::<f64>();
        for solid in &mut solids {
            solid.pose.position -= origins[index];
            (solid.density, solid.friction) = (density, settings.friction);
        }
        let Some(Hinge { parent, at, axis, strength, swing }) = hinge else {
            links.push(Link::new(None, Pose::IDENTITY, vec![Joint::new(JointKind::Free)], solids));
            continue;
        };
        let [low, high] = wire(&mut circuit, index, swing, genome);
        let mut joint = Joint::new(JointKind::Hinge(axis));
        joint.range = Some([low - SLACK, high + SLACK]);
        links.push(Link::new(Some(parent), Pose::at(at - origins[parent]), vec![joint], solids));

        let torque = strength * settings.torque;
        let (kp, kv) = (settings.servo_stiffness * torque, settings.servo_damping * torque);
        let mut actuator = Actuator::new(index, 0, Drive::Servo { kp, kv });
        (actuator.control_range, actuator.force_range) =
            (Some([low, high]), Some([-torque, torque]));
        actuators.push(actuator);
    }
    let mut body = Body::new(links, actuators);
    // Branches of a biomorph cross each other even at rest.
    body.self_collision = false;
    Phenotype::new(body, Brain::new(circuit), genes)
}

/// Adds one joint's neurons and effector, and gives the range of its target.
///
/// The original commands a speed, v sin(ωt + ψ). From rest that integrates to the angle
/// (v/ω) (cos ψ − cos(ωt + ψ)), at which the servo aims.
fn wire(circuit: &mut Circuit, link: usize, swing: Swing, genome: &Genome) -> [f64; 2] {
    let reach = (swing.share * genome.amplitude / (TAU * genome.frequency)).min(WIDEST_SWING);
    let middle = libm::cos(swing.phase);
    let constant = |value: f64| Input::constant(value as f32);
    let output = |neuron| Input { source: Source::Neuron(neuron), weight: 1.0 };
    let neuron = |function, inputs| Neuron::new(Some(link), function, inputs);
    // −cos x = sin(x − π/2). An effector takes ±1, so the terms are halved and its gain doubled.
    let shift = libm::remainder(swing.phase - FRAC_PI_2, TAU);
    let wave = circuit.neurons.len();
    circuit.neurons.extend([
        neuron(Function::OscillateWave, [genome.frequency, 0.5, shift].map(constant)),
        neuron(Function::Sum, [output(wave), constant(middle / 2.0), Input::SILENT]),
    ]);
    circuit.effectors.push(Effector { input: output(wave + 1), gain: (2.0 * reach) as f32 });
    [reach * (middle - 1.0), reach * (middle + 1.0)]
}
