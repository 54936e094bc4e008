//! What a CREATURE argument stands for.

use std::path::Path;

use sphyl_evolve::Creature;
use sphyl_physics::PHYSICS_VERSION;

use crate::output;

/// A creature file, or a run folder's champion.
pub(crate) fn open(argument: &Path) -> anyhow::Result<Creature> {
    let creature = Creature::open(argument)?;
    if creature.physics_version != PHYSICS_VERSION {
        output::warn(format!(
            "{}: was scored by physics version {}, and this is {PHYSICS_VERSION}; it may move differently",
            argument.display(),
            creature.physics_version
        ));
    }
    Ok(creature)
}
