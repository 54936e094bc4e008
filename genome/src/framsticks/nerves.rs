//! From Framsticks' neurons to a circuit. One of its steps is one tick.

use std::f64::consts::TAU;

use glam::DVec3;

use super::anatomy::Anatomy;
use super::blueprint::{Blueprint, Cell, rotation};
use super::classes::{Kind, is_known, is_muscle};
use super::settings::FramsticksSettings;
use crate::brain::{Circuit, Effector, Feeler, Input, Neuron, Response, Sensor, Source};
use crate::random::Draw;
use crate::stream;

/// `N` starts within this of its stated state, so that a loop of them need not rest at 0.
const FIRST_NOISE: f64 = 0.005;

/// Neuron i is cell i. The brain drops those that stand for sensors, and for muscles of one input.
pub(super) fn build_circuit(
    blueprint: &Blueprint,
    anatomy: &Anatomy,
    settings: &FramsticksSettings,
) -> Circuit {
    let source = |(index, cell): (usize, &Cell)| match cell.kind.class.as_str() {
        "*" => Some(Source::Constant),
        "N" | "Nu" | "Sin" | "Thr" | "D" | "Rnd" => Some(Source::Neuron(index)),
        class if is_muscle(class) || !is_known(class) => None,
        _ => sensor(cell, blueprint, anatomy, settings.stick_radius).map(Source::Sensor),
    };
    let sources: Vec<Option<Source>> = blueprint.cells.iter().enumerate().map(source).collect();
    let input = |&(cell, weight): &(usize, f64)| {
        sources[cell]
            .filter(|_| weight != 0.0)
            .map(|source| Input { source, weight: weight as f32 })
    };
    let neuron = |(index, cell): (usize, &Cell)| {
        let (response, state) =
            response(&cell.kind, stream(0, &[index as u64]).between([-1.0, 1.0]));
        let link = cell.part.and_then(|part| anatomy.carriers[part]);
        let inputs = cell.inputs.iter().filter_map(input).collect();
        Neuron { initial_state: state as f32, ..Neuron::summing(link, response, inputs) }
    };
    let neurons: Vec<Neuron> = blueprint.cells.iter().enumerate().map(neuron).collect();
    let effector = |&(cell, full_angle): &(usize, f64)| {
        let input = match neurons[cell].inputs[..] {
            [] => Input::SILENT,
            [only] => only,
            _ => Input { source: Source::Neuron(cell), weight: 1.0 },
        };
        Effector { input, gain: full_angle as f32 }
    };
    Circuit {
        effectors: anatomy.muscles.iter().map(effector).collect(),
        neurons,
        max_frequency: settings.frequency[1] as f32,
        motor_cutoff: Some(settings.muscle_cutoff as f32),
    }
}

/// With its first state. `noise` is from −1 to 1.
fn response(kind: &Kind, noise: f64) -> (Response, f64) {
    let get = |name| kind.get(name) as f32;
    match kind.class.as_str() {
        class @ ("N" | "Nu") => {
            let (force, inertia, steepness) = (get("fo"), get("in"), get("si"));
            let low = if class == "N" { -1.0 } else { 0.0 };
            (
                Response::Inertial { force, inertia, steepness, low },
                kind.get("s") + FIRST_NOISE * noise,
            )
        }
        "Sin" => (Response::Sine { step: get("f0") }, kind.get("t") / TAU),
        // It gives `hi` at the threshold too.
        "Thr" => {
            let threshold = get("t").next_down();
            (Response::Threshold { threshold, low: get("lo"), high: get("hi") }, 0.0)
        }
        "D" => (Response::Change, 0.0),
        "Rnd" => (Response::Noise, noise),
        _ => (Response::Total, 0.0),
    }
}

/// `None` if it is not on a stick or a part, as its class needs.
fn sensor(cell: &Cell, blueprint: &Blueprint, anatomy: &Anatomy, radius: f64) -> Option<Sensor> {
    let Cell { kind, part, stick, .. } = cell;
    let feeler = |link: usize, root: DVec3, reach: DVec3| {
        let to_link = anatomy.frames[link].inverse();
        Feeler::new(to_link * root, to_link.orientation * reach, radius)
    };
    if kind.class == "G" {
        let [a, b] =
            blueprint.sticks[(*stick)?].parts.map(|part| blueprint.parts[part].pose.position);
        let link = anatomy.links[(*stick)?];
        return Some(Sensor::Tilt { link, feeler: feeler(link, a, (b - a).normalize_or_zero()) });
    }
    let (pose, link) = (blueprint.parts[(*part)?].pose, anatomy.carriers[(*part)?]?);
    let aim =
        pose.orientation * rotation(DVec3::new(0.0, kind.get("ry"), kind.get("rz"))) * DVec3::X;
    let of_length = |length: f64| feeler(link, pose.position, aim * length);
    Some(match kind.class.as_str() {
        "Gpart" => Sensor::Tilt { link, feeler: of_length(1.0) },
        "S" => Sensor::Smell { link, feeler: of_length(0.0) },
        _ => Sensor::Whisker { link, feeler: of_length(kind.get("r")) },
    })
}
