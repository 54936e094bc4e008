//! The biomorphs and swarms that have names.

use sphyl_evolve::{Config, Creature, Genome};
use sphyl_genome::{biomorph, swarm};

/// Letters alone, in lower case, so that "Ideal gas" is `ideal-gas`.
fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The swarm of this name, not yet scored.
pub(super) fn swarm(text: &str) -> Option<Creature> {
    let (name, genome) = swarm::presets().find(|(name, _)| plain(name) == plain(text))?;
    let mut creature = Creature::new(Genome::Swarm(genome), Config::swarm());
    creature.name = Some(name.into());
    Some(creature)
}

/// The biomorph of this name, not yet scored.
pub(super) fn biomorph(word: &str) -> Option<Creature> {
    let &(name, genome) = biomorph::PRESETS.iter().find(|it| word.eq_ignore_ascii_case(it.0))?;
    let mut creature = Creature::new(Genome::Biomorph(genome), Config::biomorph());
    creature.name = Some(name.into());
    Some(creature)
}
