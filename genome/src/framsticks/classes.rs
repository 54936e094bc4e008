//! The classes of neuron that are run, and their parameters.

use std::f64::consts::{PI, TAU};

use super::warnings::Notes;

pub(super) const BEND: &str = "|";
pub(super) const TWIST: &str = "@";

/// A name, a default and a range.
pub(super) type Parameter = (&'static str, f64, [f64; 2]);

const ANY: [f64; 2] = [-1e6, 1e6];
const RANGE: Parameter = ("r", 1.0, [0.0, 1.0]);
const PITCH: Parameter = ("ry", 0.0, [-2.0 * PI, 2.0 * PI]);
const YAW: Parameter = ("rz", 0.0, [-2.0 * PI, 2.0 * PI]);

/// In the order in which f0 lists them. `None` for a class that is not run.
pub(super) fn parameters(class: &str) -> Option<&'static [Parameter]> {
    Some(match class {
        "N" | "Nu" => &[
            ("in", 0.8, [0.0, 1.0]),
            ("fo", 0.04, [0.0, 999.0]),
            ("si", 2.0, [-99999.0, 99999.0]),
            ("s", 0.0, [-1.0, 1.0]),
        ],
        "Sin" => &[("f0", TAU / 100.0, [-1.0, 1.0]), ("t", 0.0, [0.0, TAU])],
        "Thr" => &[("t", 0.0, ANY), ("lo", 0.0, ANY), ("hi", 1.0, ANY)],
        "T" | "Tproximity" => &[RANGE, PITCH, YAW],
        "Gpart" => &[PITCH, YAW],
        BEND => &[("p", 0.25, [0.01, 1.0]), RANGE],
        TWIST => &[("p", 1.0, [0.01, 1.0])],
        "*" | "D" | "Rnd" | "G" | "S" | "Tcontact" => &[],
        _ => return None,
    })
}

pub(super) fn is_known(class: &str) -> bool {
    parameters(class).is_some()
}

pub(super) fn is_muscle(class: &str) -> bool {
    class == BEND || class == TWIST
}

/// Whether it needs no input and has no rhythm, so that f1 can make it a neuron's private input.
pub(super) fn is_receptor(class: &str) -> bool {
    matches!(class, "*" | "Rnd" | "G" | "Gpart" | "S" | "T" | "Tcontact" | "Tproximity")
}

/// A class, and the parameters that were written for it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Kind {
    pub(super) class: String,
    pub(super) written: Vec<(&'static str, f64)>,
}

impl Kind {
    pub(super) fn new(class: &str) -> Self {
        Self { class: class.into(), written: Vec::new() }
    }

    pub(super) fn parameter(&self, name: &str) -> Option<Parameter> {
        parameters(&self.class)?.iter().copied().find(|parameter| parameter.0 == name)
    }

    /// Clamps the value, and replaces any earlier one. A name that the class lacks is ignored.
    pub(super) fn set(&mut self, name: &str, value: f64) {
        if let Some((name, _, [low, high])) = self.parameter(name) {
            self.written.retain(|written| written.0 != name);
            self.written.push((name, value.clamp(low, high)));
        }
    }

    /// As `set`, noting any value that it replaces or clamps.
    pub(super) fn read(&mut self, name: &str, value: f64, notes: &mut Notes) {
        if let Some((_, old)) = self.written.iter().find(|old| old.0 == name && old.1 != value) {
            notes.dropped.push(format!("`{name}` is given again, so {old} is dropped"));
        }
        self.set(name, value);
        notes.clamped(name, value, self.get(name));
    }

    /// As `set`, unless a value was written.
    pub(super) fn suggest(&mut self, name: &str, value: f64) {
        if self.written.iter().all(|written| written.0 != name) {
            self.set(name, value);
        }
    }

    /// 0 for a name that the class lacks.
    pub(super) fn get(&self, name: &str) -> f64 {
        let written = self.written.iter().find(|written| written.0 == name).map(|found| found.1);
        written.or_else(|| self.parameter(name).map(|parameter| parameter.1)).unwrap_or(0.0)
    }
}
