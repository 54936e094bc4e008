//! The creatures that have lately been on a map. A run deletes an elite's file as soon
//! as another takes its cell, while a page may show it for some time yet.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use sphyl_evolve::{Archive, Creature, RunFolder};

/// How long an elite is kept after it was last on the map.
const KEPT_FOR: Duration = Duration::from_secs(120);

/// By id, each with when it was last listed.
#[derive(Default)]
pub(super) struct RecentElites(BTreeMap<u64, (Instant, Creature)>);

impl RecentElites {
    /// Reads the elites that are new. If the run has replaced one already, it is taken off the map.
    pub(super) fn keep(&mut self, folder: &RunFolder, archive: &mut Archive, running: bool) {
        let now = Instant::now();
        archive.elites.retain(|elite| {
            let known = self.0.remove(&elite.id).map(|(_, creature)| creature);
            let known = known.filter(|creature| creature.fitness == elite.fitness);
            let creature = known.or_else(|| Creature::open(&folder.path().join(elite.file())).ok());
            creature.map(|creature| self.0.insert(elite.id, (now, creature))).is_some() || !running
        });
        self.0.retain(|_, (listed, _)| now - *listed < KEPT_FOR);
    }

    pub(super) fn get(&self, id: u64) -> Option<&Creature> {
        self.0.get(&id).map(|(_, creature)| creature)
    }
}
