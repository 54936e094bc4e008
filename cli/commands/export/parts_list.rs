//! A truss's bars and actuators as CSV, for whoever assembles the print.

use sphyl_genome::brain::{Circuit, Source};
use sphyl_physics::glam::DVec3;
use sphyl_physics::truss::Truss;

const HEADER: &str =
    "bar,from,to,length_mm,from_x,from_y,from_z,to_x,to_y,to_z,actuator,range_mm,neuron\n";

/// A row for each bar. `millimetres` gives a point's place in the STL file.
pub(super) fn csv(
    truss: &Truss,
    circuit: &Circuit,
    millimetres: impl Fn(DVec3) -> DVec3,
) -> String {
    let mut text = String::from(HEADER);
    for (index, bar) in truss.bars.iter().enumerate() {
        let [from, to] = bar.ends;
        text += &format!("{index},{from},{to},{:.2}", 1000.0 * bar.length);
        for end in bar.ends {
            let DVec3 { x, y, z } = millimetres(truss.vertices[end]);
            text += &format!(",{x:.2},{y:.2},{z:.2}");
        }
        text += &match truss.pistons.iter().position(|piston| piston.bar == index) {
            Some(actuator) => {
                let neuron = match circuit.effectors[actuator].input.source {
                    Source::Neuron(neuron) => format!("n{neuron}"),
                    _ => String::new(),
                };
                format!(",{actuator},{:.2},{neuron}\n", 1000.0 * truss.pistons[actuator].range)
            }
            None => ",,,\n".into(),
        };
    }
    text
}
