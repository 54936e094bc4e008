//! From Framsticks' neurons to a circuit. One of its steps is one tick.

use std::f64::consts::TAU;

use glam::DVec3;

use super::body::BuiltBody;
use super::classes::{Kind, is_known, is_muscle};
use super::model::{Model, Neuro, rotation};
use super::settings::FramsticksSettings;
use crate::brain::{Circuit, Effector, Input, Neuron, Response, Sensor, SensorSite, Source};
use crate::random::Draw;
use crate::stream;

/// `N` starts within this of its stated state, so that a loop of them need not rest at 0.
const FIRST_NOISE: f64 = 0.005;

/// Neurons keep their numbers. The brain drops those of sensors, and of muscles with one input.
pub(super) fn build_circuit(
    model: &Model,
    built: &BuiltBody,
    settings: &FramsticksSettings,
) -> Circuit {
    let source = |(index, neuro): (usize, &Neuro)| match neuro.kind.class.as_str() {
        "*" => Some(Source::Constant),
        "N" | "Nu" | "Sin" | "Thr" | "D" | "Rnd" => Some(Source::Neuron(index)),
        class if is_muscle(class) || !is_known(class) => None,
        _ => sensor(neuro, model, built, settings.stick_radius).map(Source::Sensor),
    };
    let sources: Vec<Option<Source>> = model.neuros.iter().enumerate().map(source).collect();
    let input = |&(neuro, weight): &(usize, f64)| {
        sources[neuro]
            .filter(|_| weight != 0.0)
            .map(|source| Input { source, weight: weight as f32 })
    };
    let neuron = |(index, neuro): (usize, &Neuro)| {
        let (response, state) =
            response(&neuro.kind, stream(0, &[index as u64]).between([-1.0, 1.0]));
        let link = neuro.part.and_then(|part| built.carriers[part]);
        let inputs = neuro.inputs.iter().filter_map(input).collect();
        Neuron { initial_state: state as f32, ..Neuron::summing(link, response, inputs) }
    };
    let neurons: Vec<Neuron> = model.neuros.iter().enumerate().map(neuron).collect();
    let effector = |&(neuro, full_angle): &(usize, f64)| {
        let input = match neurons[neuro].inputs[..] {
            [] => Input::SILENT,
            [only] => only,
            _ => Input { source: Source::Neuron(neuro), weight: 1.0 },
        };
        Effector { input, gain: full_angle as f32 }
    };
    Circuit {
        effectors: built.muscles.iter().map(effector).collect(),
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
fn sensor(neuro: &Neuro, model: &Model, built: &BuiltBody, radius: f64) -> Option<Sensor> {
    let Neuro { kind, part, stick, .. } = neuro;
    let feeler = |link: usize, root: DVec3, reach: DVec3| {
        let to_link = built.frames[link].inverse();
        SensorSite::new(to_link * root, to_link.orientation * reach, radius)
    };
    if kind.class == "G" {
        let [a, b] = model.sticks[(*stick)?].parts.map(|part| model.parts[part].pose.position);
        let link = built.links[(*stick)?];
        return Some(Sensor::Tilt { link, feeler: feeler(link, a, (b - a).normalize_or_zero()) });
    }
    let (pose, link) = (model.parts[(*part)?].pose, built.carriers[(*part)?]?);
    let aim =
        pose.orientation * rotation(DVec3::new(0.0, kind.get("ry"), kind.get("rz"))) * DVec3::X;
    let of_length = |length: f64| feeler(link, pose.position, aim * length);
    Some(match kind.class.as_str() {
        "Gpart" => Sensor::Tilt { link, feeler: of_length(1.0) },
        "S" => Sensor::Smell { link, feeler: of_length(0.0) },
        _ => Sensor::Whisker { link, feeler: of_length(kind.get("r")) },
    })
}
