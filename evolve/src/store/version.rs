//! What is said of a file that another version of Sphyl wrote.

use sphyl_physics::PHYSICS_VERSION;

/// The rest of a sentence about a file whose format has the version `found`.
pub(crate) fn other_format(found: i64, known: u32) -> String {
    let remedy = if found > i64::from(known) { "; it needs a newer sphyl" } else { "" };
    format!("has format version {found}, and this sphyl reads version {known}{remedy}")
}

/// The rest of a sentence about scores that the physics version `found` gave, unless that is ours.
pub(crate) fn other_physics(found: u32) -> Option<String> {
    (found != PHYSICS_VERSION)
        .then(|| format!("was scored by physics version {found}, and this is {PHYSICS_VERSION}"))
}
