//! Released names that have since changed. `Simulation::gauges` is with its trait.

/// The released name of [`Diagnostics`](crate::Diagnostics).
pub type Gauges = crate::simulation::Diagnostics;
