//! Who descends from whom: what a run must remember of it, and the log that it writes.
//!
//! Most lines die out within a few generations, so ancestors wait in memory and are logged only
//! when a champion descends from them, or when their line has lasted too long to keep waiting.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Individual;

/// The generations that an ancestor waits in memory. It is this that bounds a run's memory.
const LONGEST_WAIT: u32 = 64;

/// One entry of the log of ancestry.
pub(crate) enum LineageEntry {
    Individual(Arc<Individual>),
    /// The individual with this id took the lead, as it was last logged.
    Champion(u64),
}

/// The ancestors of the living that have not been logged.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lineage {
    waiting: BTreeMap<u64, Arc<Individual>>,
    /// Those of the living that have been logged.
    logged: BTreeSet<u64>,
}

fn parent_id(individual: &Individual) -> Option<u64> {
    individual.origin.parent.as_ref().map(|parent| parent.id)
}

impl Lineage {
    /// Notes that `parent` is the first parent of a child.
    pub(crate) fn add_parent(&mut self, parent: &Arc<Individual>) {
        if !self.logged.contains(&parent.id) {
            self.waiting.entry(parent.id).or_insert_with(|| parent.clone());
        }
    }

    /// Logs a new champion, and its line of first parents.
    pub(crate) fn add_champion(&mut self, champion: &Arc<Individual>, log: &mut Vec<LineageEntry>) {
        let mut next = Some(champion.clone());
        while let Some(individual) = next {
            next = parent_id(&individual).and_then(|id| self.waiting.remove(&id));
            self.logged.insert(individual.id);
            log.push(LineageEntry::Individual(individual));
        }
        log.push(LineageEntry::Champion(champion.id));
    }

    /// Forgets the lines that have died out, and logs the ancestors that have waited too long.
    pub(crate) fn prune(
        &mut self,
        living: &[Arc<Individual>],
        now: u32,
        log: &mut Vec<LineageEntry>,
    ) {
        let mut unclaimed = std::mem::take(&mut self.waiting);
        for individual in living {
            let mut next = parent_id(individual);
            while let Some(ancestor) = next.and_then(|id| unclaimed.remove(&id)) {
                next = parent_id(&ancestor);
                if now.saturating_sub(ancestor.generation) < LONGEST_WAIT {
                    self.waiting.insert(ancestor.id, ancestor);
                } else {
                    self.logged.insert(ancestor.id);
                    log.push(LineageEntry::Individual(ancestor));
                }
            }
        }
        let living = living.iter().map(|individual| individual.id);
        self.logged = living.filter(|id| self.logged.contains(id)).collect();
    }
}

/// Every champion of a run, and each one's line of first parents.
#[derive(Clone, Debug, Default)]
pub struct Ancestry {
    individuals: BTreeMap<u64, Arc<Individual>>,
    champions: Vec<Arc<Individual>>,
    damage: Option<String>,
}

impl Ancestry {
    /// From a log's entries, up to the first that is damaged.
    pub(crate) fn of(log: impl Iterator<Item = Result<LineageEntry, String>>) -> Self {
        let mut ancestry = Self::default();
        for entry in log {
            match entry {
                Ok(LineageEntry::Individual(one)) => drop(ancestry.individuals.insert(one.id, one)),
                Ok(LineageEntry::Champion(id)) => {
                    ancestry.champions.extend(ancestry.individuals.get(&id).cloned());
                }
                Err(cause) => return Self { damage: Some(cause), ..ancestry },
            }
        }
        ancestry
    }

    /// Each individual that took the lead, in order. It led from [`Individual::champion_since`] on.
    pub fn champions(&self) -> &[Arc<Individual>] {
        &self.champions
    }

    /// The leader at the end of a generation.
    pub fn champion_at(&self, generation: u32) -> Option<&Individual> {
        self.champions
            .iter()
            .rfind(|champion| champion.champion_since() <= generation)
            .map(Arc::as_ref)
    }

    /// The line of first parents from a random creature down to `individual`, oldest first.
    pub fn line_of<'a>(&'a self, individual: &'a Individual) -> Vec<&'a Individual> {
        let parent = |child: &&Individual| {
            let id = parent_id(child).filter(|&id| id < child.id)?;
            self.individuals.get(&id).map(Arc::as_ref)
        };
        let mut line: Vec<_> = std::iter::successors(Some(individual), parent).collect();
        line.reverse();
        line
    }

    /// Why the log could not be read to its end, if it could not. A last entry that is still being
    /// written is no damage.
    pub fn damage(&self) -> Option<&str> {
        self.damage.as_deref()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use sphyl_genome::{Encoding, stream};

    use super::*;
    use crate::encoding::AnyEncoding;
    use crate::population::{Operator, Origin, Parent, Score};
    use crate::settings::Config;

    /// Two islands never share an ancestor, and only one has champions until the very end.
    #[test]
    fn memory_stays_bounded_and_every_line_is_whole() {
        let rng = &mut stream(1, &[]);
        let genome = Arc::new(AnyEncoding::new(&Config::default()).unwrap().random(rng));
        let born = |generation: u32, place: usize, parent: Option<&Arc<Individual>>| {
            let parent = parent.map(|one| Parent { id: one.id, fitness: 0.0, genome: None });
            let origin = Origin { parent, ..Origin::new(Operator::Copy) };
            let (id, genome) = (u64::from(generation) * 20 + place as u64, genome.clone());
            Arc::new(Individual {
                id,
                generation,
                genome,
                score: Score::default(),
                origin,
                title: None,
            })
        };
        let (mut lineage, mut log) = (Lineage::default(), Vec::new());
        let mut living: Vec<_> = (0..20).map(|place| born(0, place, None)).collect();
        for generation in 1..1000 {
            let child = |place: usize| {
                let parent = &living[place / 10 * 10 + rng.random_range(0..10)];
                lineage.add_parent(parent);
                born(generation, place, Some(parent))
            };
            living = (0..20).map(child).collect();
            match generation {
                999 => lineage.add_champion(&living[15], &mut log),
                _ if generation % 7 == 0 => lineage.add_champion(&living[0], &mut log),
                _ => {}
            }
            lineage.prune(&living, generation, &mut log);
            assert!(lineage.waiting.len() < 300 && lineage.logged.len() <= 20);
        }

        let ancestry = Ancestry::of(log.into_iter().map(Ok));
        assert_eq!(ancestry.champions().len(), 143);
        for champion in ancestry.champions() {
            assert_eq!(ancestry.line_of(champion).len(), champion.generation as usize + 1);
        }
        assert!(ancestry.individuals.len() < 4000, "of 20,000 born");
    }
}
