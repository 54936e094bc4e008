//! A description for a person to read.

use super::description::{Description, Input, Policy};
use crate::terminal::output::printable;
use crate::terminal::table::Table;

/// Such as `0.50` or `-1.25 * n3`.
fn term(Input { source, weight }: &Input) -> String {
    source.as_ref().map_or(format!("{weight:.2}"), |source| format!("{weight:.2} * {source}"))
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

pub(super) fn all(title: &str, it: &Description) -> String {
    let heading = format!(
        "{}: {}, fitness {:.3}, born in generation {}\n{} parts, {:.1} kg, {:.2} m long",
        printable(title),
        it.task,
        it.fitness,
        it.generation,
        it.parts.len(),
        it.mass,
        it.body_length
    );
    let heading = match it.rivals.as_slice() {
        [] => heading,
        [first, others @ ..] => {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(", and {} more", others.len())
            };
            format!(
                "{heading}\nmet a rival of {} parts and {:.1} kg{more}",
                first.parts, first.mass
            )
        }
    };
    let heading = match &it.policy {
        Some(Policy { parameters, observations }) => format!(
            "{heading}\na trained controller of {parameters} parameters, which reads {observations} observations"
        ),
        None => heading,
    };
    let tables =
        [parts(it), joints(it), sensors(it), neurons(it)].map(|table| table.lines().join("\n"));
    // A genome with no notation of its own is pages of JSON, which the tables say better.
    let notation = it.genome.iter().filter(|text| !text.starts_with('{'));
    let genome = notation.flat_map(|text| text.lines()).map(printable);
    let genome = genome.collect::<Vec<_>>().join("\n");
    let sections = [heading, genome].into_iter().chain(tables).filter(|text| !text.is_empty());
    sections.collect::<Vec<_>>().join("\n\n")
}

fn parts(it: &Description) -> Table {
    let mut table =
        Table::new(&["part", "parent", "gene", "shape", "size (m)", "mass (kg)", "joint"]);
    for (index, part) in it.parts.iter().enumerate() {
        table.row([
            index.to_string(),
            or_dash(part.parent),
            part.gene.to_string(),
            part.shape.into(),
            part.size.map(|side| format!("{side:.2}")).join(" x "),
            format!("{:.2}", part.mass),
            part.joint.clone(),
        ]);
    }
    table
}

fn joints(it: &Description) -> Table {
    let mut table =
        Table::new(&["joint", "part", "axis", "limit", "motor", "torque (N m)", "command"]);
    for (index, joint) in it.joints.iter().enumerate() {
        table.row([
            format!("j{index}"),
            joint.part.to_string(),
            joint.axis.into(),
            or_dash(joint.limit.map(|limit| match joint.slides {
                true => format!("{:.0} mm", 1000.0 * limit),
                false => format!("{:.0} deg", limit.to_degrees()),
            })),
            joint.motor.into(),
            or_dash(joint.max_torque.map(|torque| format!("{torque:.1}"))),
            match joint.command.source {
                Some(_) => term(&joint.command),
                None => format!("{} always", term(&joint.command)),
            },
        ]);
    }
    table
}

fn sensors(it: &Description) -> Table {
    let mut table = Table::new(&["sensor", "part", "feels"]);
    for (index, sensor) in it.sensors.iter().enumerate() {
        table.row([format!("s{index}"), sensor.part.to_string(), sensor.feels.clone()]);
    }
    table
}

fn neurons(it: &Description) -> Table {
    let mut table = Table::new(&["neuron", "part", "phase", "computes"]);
    for (index, neuron) in it.neurons.iter().enumerate() {
        let inputs: Vec<_> = neuron.inputs.iter().map(term).collect();
        let mut arguments = inputs.join(if neuron.parameters.is_some() { " + " } else { ", " });
        for (name, value) in neuron.parameters.iter().flatten() {
            let comma = if arguments.is_empty() { "" } else { ", " };
            arguments += &format!("{comma}{name} {value:.2}");
        }
        table.row([
            format!("n{index}"),
            neuron.part.map_or("central".into(), |part| part.to_string()),
            or_dash(neuron.phase.map(|phase| format!("{phase:.2}"))),
            format!("{}({arguments})", neuron.function),
        ]);
    }
    table
}
