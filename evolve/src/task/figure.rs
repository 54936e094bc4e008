//! The few numbers that say how well a creature does its task.

use std::fmt;

use serde::Serialize;

use crate::trial::Measures;

/// One number for people to read. In a caption it is shown as `jump 0.92 m`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// A word or two, as a heading.
    pub name: &'static str,
    /// In `unit`.
    pub value: f64,
    /// Such as `m/s`, or empty for a pure number.
    pub unit: &'static str,
    /// A few words that stand under it where there is room.
    pub note: String,
}

impl Figure {
    /// A figure with these fields.
    pub fn new(
        name: &'static str,
        value: f64,
        unit: &'static str,
        note: impl Into<String>,
    ) -> Self {
        Self { name, value, unit, note: note.into() }
    }

    /// How fast and how far a creature went from its start.
    pub(super) fn of_travel(measures: &Measures) -> Vec<Self> {
        let Measures { speed, distance, duration, body_length, .. } = *measures;
        let pace = if body_length > 0.0 { speed / body_length } else { 0.0 };
        vec![
            Self::new("Speed", speed, "m/s", format!("{pace:.2} body lengths a second")),
            Self::new("Distance", distance, "m", format!("in {duration:.1} s")),
        ]
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, value, unit, .. } = self;
        f.write_str(format!("{} {value:.2} {unit}", name.to_lowercase()).trim_end())
    }
}
