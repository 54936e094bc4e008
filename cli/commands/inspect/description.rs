//! A grown creature in plain numbers and names: what `--json` prints.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use sphyl_evolve::{Creature, Genome, Task};
use sphyl_genome::Phenotype;
use sphyl_genome::brain::{self, Circuit, Rule, Source};
use sphyl_physics::{Actuator, Body, Drive, Geometry, JointKind, JointType, Link};

const AXES: [&str; 3] = ["x", "y", "z"];
const FACES: [&str; 6] = ["+x", "-x", "+y", "-y", "+z", "-z"];

#[derive(Serialize)]
pub(super) struct Description {
    file: String,
    name: Option<String>,
    pub(super) task: Task,
    pub(super) fitness: f64,
    pub(super) generation: u32,
    pub(super) mass: f64,
    pub(super) body_length: f64,
    /// The genome's text form, if it is no graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) genome: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) policy: Option<Policy>,
    /// Those that its fitness was won against.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) rivals: Vec<Rival>,
    pub(super) parts: Vec<Part>,
    pub(super) joints: Vec<Joint>,
    pub(super) sensors: Vec<Sensor>,
    pub(super) neurons: Vec<Neuron>,
}

/// A trained controller.
#[derive(Serialize)]
pub(super) struct Policy {
    pub(super) parameters: usize,
    pub(super) observations: usize,
}

#[derive(Serialize)]
pub(super) struct Rival {
    pub(super) parts: usize,
    pub(super) mass: f64,
}

#[derive(Serialize)]
pub(super) struct Part {
    pub(super) parent: Option<usize>,
    pub(super) gene: usize,
    pub(super) shape: &'static str,
    /// Length, width and height.
    pub(super) size: [f64; 3],
    pub(super) mass: f64,
    /// How it is joined to its parent.
    pub(super) joint: String,
}

/// One driven degree of freedom.
#[derive(Serialize)]
pub(super) struct Joint {
    pub(super) part: usize,
    pub(super) axis: &'static str,
    pub(super) slides: bool,
    /// Either way, in radians; or how far it slides, in metres.
    pub(super) limit: Option<f64>,
    pub(super) motor: &'static str,
    pub(super) max_torque: Option<f64>,
    pub(super) command: Input,
}

#[derive(Serialize)]
pub(super) struct Sensor {
    pub(super) part: usize,
    pub(super) feels: String,
}

#[derive(Serialize)]
pub(super) struct Neuron {
    /// `None` if it is central.
    pub(super) part: Option<usize>,
    pub(super) function: &'static str,
    /// Only for a neuron that responds to the sum of its inputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) parameters: Option<BTreeMap<&'static str, f32>>,
    pub(super) inputs: Vec<Input>,
    /// Where in its cycle an oscillator starts, in turns.
    pub(super) phase: Option<f32>,
}

#[derive(Serialize)]
pub(super) struct Input {
    /// Such as `s0` for a sensor or `n3` for a neuron. With none, the weight is a constant.
    pub(super) source: Option<String>,
    pub(super) weight: f32,
}

impl Description {
    pub(super) fn of(path: &Path, creature: &Creature, phenotype: &Phenotype) -> Self {
        let (body, circuit): (_, &Circuit) = (&phenotype.body, phenotype.brain.circuit());
        let sensors = circuit.sensors();
        let input = |input: &brain::Input| Input {
            source: match input.source {
                Source::Neuron(index) => Some(format!("n{index}")),
                Source::Sensor(it) => Some(format!("s{}", sensors.partition_point(|s| *s < it))),
                _ => None,
            },
            weight: input.weight,
        };
        let neuron = |neuron: &brain::Neuron| Neuron {
            part: neuron.link,
            function: neuron.rule.name(),
            parameters: match neuron.rule {
                Rule::Response(response) => Some(response.parameters().into_iter().collect()),
                _ => None,
            },
            inputs: neuron.inputs.iter().map(input).collect(),
            phase: neuron.rule.is_oscillator().then_some(neuron.initial_state),
        };
        let motors = body.actuators.iter().zip(&circuit.effectors);
        let (low, high) = body.rest_bounds();
        Self {
            file: path.display().to_string(),
            name: creature.name.clone(),
            task: creature.settings.task,
            fitness: creature.fitness,
            generation: creature.generation,
            rivals: (creature.rivals().iter())
                .map(|rival| Rival { parts: rival.body.links.len(), mass: rival.body.mass() })
                .collect(),
            policy: (phenotype.policy.as_ref().map(|it| it.design().sizes()))
                .map(|(parameters, observations)| Policy { parameters, observations }),
            mass: body.mass(),
            body_length: low.distance(high),
            genome: (!matches!(creature.genome, Genome::Graph(_))).then(|| creature.genome_text()),
            parts: body.links.iter().zip(&phenotype.genes).map(part).collect(),
            joints: motors.map(|(motor, fed)| joint(body, motor, input(&fed.input))).collect(),
            sensors: sensors.iter().map(|&felt| sensor(body, felt)).collect(),
            neurons: circuit.neurons.iter().map(neuron).collect(),
        }
    }
}

/// A name from a creature file.
pub(super) fn spelling(value: impl Serialize) -> String {
    let name = serde_json::to_value(value).unwrap_or_default();
    name.as_str().unwrap_or_default().into()
}

fn part((link, &gene): (&Link, &usize)) -> Part {
    let geometry = link.shapes.first().map(|shape| shape.geometry);
    let (core, radius) = geometry.map(Geometry::core_and_radius).unwrap_or_default();
    let kinds = |joints: &[sphyl_physics::Joint]| joints.iter().map(|j| j.kind).collect::<Vec<_>>();
    let fits = |kind: &JointType| kinds(&kind.joints([1.0; 3])) == kinds(&link.joints);
    let other = match kinds(&link.joints)[..] {
        [JointKind::Free] => "free",
        [JointKind::Slide(_)] => "slide",
        [JointKind::Hinge(_)] => "hinge",
        [JointKind::Hinge(_), JointKind::Hinge(_)] => "two-hinges",
        _ => "other",
    };
    Part {
        parent: link.parent,
        gene,
        shape: match geometry {
            Some(Geometry::Sphere { .. }) => "sphere",
            Some(Geometry::Capsule { .. }) => "capsule",
            Some(Geometry::Box { .. }) => "box",
            Some(_) => "solid",
            None => "none",
        },
        size: (2.0 * (core + radius)).to_array(),
        mass: link.mass(),
        joint: JointType::ALL.into_iter().find(fits).map_or(other.into(), spelling),
    }
}

/// The axis of one of a link's degrees of freedom, whether it slides, and its stop.
fn freedom(link: &Link, dof: usize) -> (&'static str, bool, Option<f64>) {
    let mut all = link.joints.iter().flat_map(|joint| {
        (0..joint.kind.degrees_of_freedom()).map(move |nth| {
            let axis = match joint.kind {
                JointKind::Hinge(axis) | JointKind::Slide(axis) => axis.abs().max_position(),
                _ => nth % 3,
            };
            let slides = matches!(joint.kind, JointKind::Slide(_));
            (AXES[axis], slides, joint.range.map(|range| range[1]))
        })
    });
    all.nth(dof).unwrap_or(("?", false, None))
}

fn joint(body: &Body, motor: &Actuator, command: Input) -> Joint {
    let (axis, slides, limit) = freedom(&body.links[motor.link], motor.dof);
    Joint {
        part: motor.link,
        axis,
        slides,
        limit,
        motor: if motor.drive == Drive::Torque { "torque" } else { "servo" },
        max_torque: motor.force_range.map(|range| range[1] * motor.gear.abs()),
        command,
    }
}

fn sensor(body: &Body, sensor: brain::Sensor) -> Sensor {
    let feels = match sensor {
        brain::Sensor::JointAngle { link, dof } => {
            format!("angle {}", freedom(&body.links[link], dof).0)
        }
        brain::Sensor::Contact { face, .. } => format!("touch {}", FACES[face]),
        brain::Sensor::Light { light, axis, .. } => format!("light {light} {}", AXES[axis]),
        brain::Sensor::Tilt { .. } => "tilt".into(),
        brain::Sensor::Whisker { .. } => "whisker".into(),
        brain::Sensor::Smell { .. } => "smell".into(),
        brain::Sensor::JointSpeed { link, dof } => {
            format!("joint speed {}", freedom(&body.links[link], dof).0)
        }
        brain::Sensor::Spin { axis, .. } => format!("spin {}", AXES[axis]),
        brain::Sensor::Velocity { axis, .. } => format!("velocity {}", AXES[axis]),
        brain::Sensor::GroundAhead { .. } => "ground ahead".into(),
        other => format!("{other:?}"),
    };
    Sensor { part: sensor.link(), feels }
}
