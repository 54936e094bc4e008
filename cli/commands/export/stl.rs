//! A creature's rest pose as STL, with a list of parts if it is a truss.

use std::path::{Path, PathBuf};

use sphyl_genome::brain::{Circuit, Source};
use sphyl_genome::{Mechanism, Phenotype};
use sphyl_physics::glam::DVec3;
use sphyl_physics::truss::Truss;
use sphyl_render::stl;

use super::Subject;
use crate::files::csv;

#[rustfmt::skip]
const HEADINGS: [&str; 13] = [
    "bar", "from", "to", "length_mm", "from_x", "from_y", "from_z", "to_x", "to_y", "to_z",
    "actuator", "range_mm", "neuron",
];

pub(super) fn files(subject: &Subject<'_>, out: &Path) -> anyhow::Result<Vec<(PathBuf, Vec<u8>)>> {
    let Phenotype { body, brain, mechanism, .. } = &subject.phenotype;
    let mut files = vec![(out.into(), stl::encode(body))];
    if let Mechanism::Truss(truss) = mechanism {
        let list = parts_list(truss, brain.circuit(), stl::coordinates(body))?;
        files.push((out.with_extension("parts.csv"), list));
    }
    Ok(files)
}

/// A row for each bar, for whoever assembles the print. `in_file` gives a point's place in the STL.
fn parts_list(
    truss: &Truss,
    circuit: &Circuit,
    in_file: impl Fn(DVec3) -> DVec3,
) -> anyhow::Result<Vec<u8>> {
    let rounded = |millimetres: f64| format!("{millimetres:.2}");
    let rows = truss.bars.iter().enumerate().map(|(index, bar)| {
        let mut row = [index, bar.ends[0], bar.ends[1]].map(|number| number.to_string()).to_vec();
        row.push(rounded(1000.0 * bar.length));
        row.extend(
            bar.ends.iter().flat_map(|&end| in_file(truss.vertices[end]).to_array()).map(rounded),
        );
        if let Some(actuator) = truss.pistons.iter().position(|piston| piston.bar == index) {
            row.extend([actuator.to_string(), rounded(1000.0 * truss.pistons[actuator].range)]);
            if let Source::Neuron(neuron) = circuit.effectors[actuator].input.source {
                row.push(format!("n{neuron}"));
            }
        }
        row.resize(HEADINGS.len(), String::new());
        row
    });
    csv::to_bytes(HEADINGS, rows)
}
