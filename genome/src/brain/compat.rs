//! Released names of what has been renamed.

/// The former name of [`SensorSite`](super::SensorSite).
pub type Feeler = super::SensorSite;
