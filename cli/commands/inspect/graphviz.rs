//! The genome and the brain in Graphviz's DOT language, in the colours of the pictures.

use sphyl_evolve::{Creature, Genome};
use sphyl_genome::cells::{self, Signal};
use sphyl_genome::graph::Reflection;
use sphyl_render::distinct_colour;

use super::description::{Description, Input, spelling};
use crate::terminal::failure::bad_input;
use crate::terminal::output::{count, printable};

const EXCITING: &str = "#2c323e";
const INHIBITING: &str = "#c83e58";

/// A label of these lines. Graphviz obeys backslashes and entities even between quotes.
fn label<S: AsRef<str>>(lines: impl IntoIterator<Item = S>) -> String {
    let escape = |line: S| {
        printable(line.as_ref()).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    format!("label=\"{}\"", lines.into_iter().map(escape).collect::<Vec<_>>().join("\\n"))
}

/// An outline in a gene's colour, filled with a tint of it.
fn colours(gene: usize) -> String {
    let hex = |colour: [u8; 3]| colour.map(|level| format!("{level:02x}")).concat();
    let tint = distinct_colour(gene).map(|level| 255 - (255 - level) / 4);
    format!("color=\"#{}\", fillcolor=\"#{}\"", hex(distinct_colour(gene)), hex(tint))
}

fn digraph(name: &str, title: String, statements: Vec<String>) -> String {
    let common = [
        format!(
            "graph [{title}, labelloc=t, rankdir=LR, fontname=Helvetica, pad=0.2, nodesep=0.2]"
        ),
        "node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11]".into(),
        format!("edge [fontname=Helvetica, fontsize=10, arrowsize=0.7, color=\"{EXCITING}\"]"),
    ];
    let lines: Vec<_> = common.into_iter().chain(statements).collect();
    format!("digraph {name} {{\n  {}\n}}", lines.join("\n  "))
}

/// A regulatory network. A dashed arrow is read in the neighbouring cells.
fn network(title: &str, genome: &cells::Genome) -> String {
    let mut statements = Vec::new();
    for (index, (role, rule, inputs)) in genome.wiring().enumerate() {
        let cases = (0..4).filter(|case| rule >> case & 1 == 1).map(|case| format!("{case:02b}"));
        let rule = match Vec::from_iter(cases) {
            cases if cases.is_empty() => "never on".into(),
            cases => format!("on if ab = {}", cases.join(", ")),
        };
        let lines = [format!("gene {index}: {role}"), rule];
        statements.push(format!("g{index} [{}, {}, penwidth=2]", label(lines), colours(index)));
        for (name, signal) in ["a", "b"].into_iter().zip(inputs) {
            let (from, style) = match signal {
                Signal::Own(gene) => (format!("g{gene}"), "solid"),
                Signal::Neighbour(gene) => (format!("g{gene}"), "dashed"),
                // Unquoted, `edge` is a keyword.
                place => (format!("\"{}\"", spelling(place)), "solid"),
            };
            statements.push(format!("{from} -> g{index} [label={name}, style={style}]"));
        }
    }
    digraph("genome", label([title]), statements)
}

pub(super) fn genome(title: &str, creature: &Creature) -> anyhow::Result<String> {
    let genome = match &creature.genome {
        Genome::Graph(genome) => genome,
        Genome::Cells(genome) => return Ok(network(title, genome)),
        _ => return Err(bad_input(format!("--dot genome: the genome of {title} is not a graph"))),
    };
    let grown = creature.grow().map(|phenotype| phenotype.genes);
    let mut statements = Vec::new();
    for (index, node) in genome.nodes.iter().enumerate() {
        let mut lines = vec![
            format!("gene {index}{}", if index == 0 { " (root)" } else { "" }),
            format!(
                "{} {:.2} x {:.2} x {:.2} m",
                spelling(node.role),
                node.size[0],
                node.size[1],
                node.size[2]
            ),
            format!("{} joint", spelling(node.joint)),
            format!(
                "{}, recursion limit {}",
                count(node.neurons.len(), "neuron"),
                node.recursion_limit
            ),
        ];
        let made = |genes: &Vec<usize>| genes.iter().filter(|&&gene| gene == index).count();
        lines.extend(grown.iter().map(|genes| format!("makes {}", count(made(genes), "part"))));
        statements.push(format!("g{index} [{}, {}, penwidth=2]", label(lines), colours(index)));
        for connection in &node.connections {
            let mut lines = vec![format!("scale {:.2}", connection.scale)];
            match connection.reflection {
                Reflection::Plain => {}
                Reflection::Ring(copies) => lines.push(format!("ring of {copies}")),
                other => lines.push(spelling(other)),
            }
            lines.extend(connection.terminal_only.then(|| "only at the end".into()));
            let style = if connection.terminal_only { "dashed" } else { "solid" };
            statements.push(format!(
                "g{index} -> g{} [{}, style={style}]",
                connection.target,
                label(lines)
            ));
        }
    }
    let facts = format!(
        "symmetry: {}, tempo {:.2} Hz, {}",
        spelling(genome.symmetry),
        genome.tempo,
        count(genome.central.len(), "central neuron")
    );
    Ok(digraph("genome", label([title, &facts]), statements))
}

pub(super) fn brain(title: &str, it: &Description) -> String {
    // Each cell's statement, with the part that it is in.
    let (mut cells, mut wires) = (Vec::new(), Vec::new());
    let mut wire = |input: &Input, target: &str, slot: &str| {
        let Input { source, weight } = input;
        let Some(source) = source else { return Some(format!("{slot}{weight:.2}")) };
        let colour = if *weight < 0.0 { INHIBITING } else { EXCITING };
        let label = label([format!("{slot}{weight:.2}")]);
        wires.push(format!(
            "{source} -> {target} [{label}, color=\"{colour}\", fontcolor=\"{colour}\"]"
        ));
        None
    };
    for (index, sensor) in it.sensors.iter().enumerate() {
        let label = label([format!("s{index} {}", sensor.feels)]);
        cells.push((
            Some(sensor.part),
            format!("s{index} [{label}, shape=ellipse, fillcolor=white]"),
        ));
    }
    for (index, neuron) in it.neurons.iter().enumerate() {
        let roles = if neuron.parameters.is_some() { [""; 3] } else { ["a ", "b ", "c "] };
        let (name, slots) = (format!("n{index}"), neuron.inputs.iter().zip(roles.iter().cycle()));
        let constants: Vec<_> =
            slots.filter_map(|(input, slot)| wire(input, &name, slot)).collect();
        let lines = [format!("{name} {}", neuron.function), constants.join("  ")];
        let label = label(lines.iter().filter(|line| !line.is_empty()));
        cells.push((neuron.part, format!("{name} [{label}, fillcolor=white]")));
    }
    for (index, joint) in it.joints.iter().enumerate() {
        let mut lines = vec![format!("j{index} {} {}", joint.motor, joint.axis)];
        let constant = wire(&joint.command, &format!("j{index}"), "");
        lines.extend(constant.map(|command| format!("always {command}")));
        let look = format!("style=filled, fillcolor=\"{EXCITING}\", fontcolor=white");
        cells.push((Some(joint.part), format!("j{index} [{}, {look}]", label(lines))));
    }

    let mut statements = Vec::new();
    for home in std::iter::once(None).chain((0..it.parts.len()).map(Some)) {
        let inside = cells.iter().filter(|(part, _)| *part == home);
        let inside: String = inside.map(|(_, cell)| format!("    {cell}\n")).collect();
        let (name, look) = match home {
            Some(part) => (format!("part {part}"), colours(it.parts[part].gene)),
            None => ("central".into(), "color=gray60, fillcolor=gray94".into()),
        };
        if !inside.is_empty() {
            let look = format!(
                "graph [{}, {look}, style=\"rounded,filled\", fontsize=11]",
                label([&name])
            );
            statements.push(format!("subgraph \"cluster {name}\" {{\n    {look}\n{inside}  }}"));
        }
    }
    statements.extend(wires);
    digraph("brain", label([title]), statements)
}
