//! Scores for champions whose fitness holds only against their own rivals.
//!
//! Every champion meets the same panel, which is drawn evenly from all the groups. So no score
//! depends on the group that its run is in, and runs can be ranked as independent ones are. Scores
//! against the other group alone would mirror each other, and make p too small.

use std::collections::BTreeMap;
use std::sync::Arc;

use sphyl_genome::Phenotype;

use super::{Slot, Study};
use crate::error::Error;
use crate::evaluate::{Candidate, evaluate};
use crate::settings::Config;
use crate::store::RunFolder;
use crate::trial::{Execution, Progress};

/// The most champions on a panel, and so the most bouts for each run.
pub const PANEL: usize = 16;
/// Champions are grown this many at a time, to bound the brains in memory.
const CHAMPIONS_AT_ONCE: usize = 64;

/// For two groups, the bouts that the first won against the second. A tie is half a win for each.
pub(super) type Wins = BTreeMap<[usize; 2], f64>;

/// A champion on the panel. It is met in its own arena, with its own physics.
struct Host {
    group: usize,
    settings: Config,
    phenotype: Arc<Phenotype>,
}

impl Study {
    /// `None` if the champion grows no body.
    fn competitor(&self, slot: Slot) -> Result<Option<(Config, Phenotype)>, Error> {
        let champion = RunFolder::open(&self.run_folder(slot))?.champion()?;
        Ok(champion.grow().ok().map(|phenotype| (champion.settings, phenotype)))
    }

    /// Each group's first run, then each group's second, and so on.
    fn panel(&self, groups: &[(usize, &mut Vec<(Slot, f64)>)]) -> Result<Vec<Host>, Error> {
        let mut queue = Vec::new();
        for (group, runs) in groups {
            let mut slots: Vec<Slot> = runs.iter().map(|run| run.0).collect();
            slots.sort();
            queue.extend(slots.into_iter().enumerate().map(|(turn, slot)| (turn, *group, slot)));
        }
        queue.sort();
        let host = |(_, group, slot)| {
            let host = |(settings, grown)| Host { group, settings, phenotype: Arc::new(grown) };
            self.competitor(slot).map(|grown| grown.map(host)).transpose()
        };
        queue.into_iter().filter_map(host).take(PANEL).collect()
    }

    /// Replaces each run's value by its champion's mean score against the panel, from 0 to 2. Each
    /// group comes with the number that it has in `wins`. `on_played` is told of champions done.
    pub(super) fn play_head_to_head(
        &self,
        mut groups: Vec<(usize, &mut Vec<(Slot, f64)>)>,
        wins: &mut Wins,
        on_played: &mut dyn FnMut(usize),
    ) -> Result<(), Error> {
        let panel = self.panel(&groups)?;
        let mut runs = Vec::new();
        for (group, own) in &mut groups {
            runs.extend(own.iter_mut().map(|run| (*group, run)));
        }
        for runs in runs.chunks_mut(CHAMPIONS_AT_ONCE) {
            let guests = runs.iter().map(|(_, run)| self.competitor(run.0));
            let guests: Vec<_> = guests.collect::<Result<_, _>>()?;
            let mut bouts = Vec::new();
            for (_, guest) in guests.iter().flatten() {
                bouts.extend(panel.iter().map(|host| {
                    let rival = std::slice::from_ref(&host.phenotype);
                    Candidate::new(guest, &host.settings, None).against(rival)
                }));
            }
            let bouts = evaluate(&bouts, &Execution::default()).expect("nothing can stop them");
            // Sims' score, and not a formula, which may differ between the conditions.
            let mut scores = bouts.iter().map(|bout| Progress::Bout.of(&bout.trial.measures));
            for ((group, (_, value)), guest) in runs.iter_mut().zip(&guests) {
                let mut total = 0.0;
                for host in &panel {
                    let score = guest.as_ref().and_then(|_| scores.next()).unwrap_or(0.0);
                    let won = if score == 1.0 { 0.5 } else { f64::from(score > 1.0) };
                    *wins.entry([*group, host.group]).or_default() += won;
                    *wins.entry([host.group, *group]).or_default() += 1.0 - won;
                    total += score;
                }
                *value = total / panel.len().max(1) as f64;
            }
            on_played(runs.len());
        }
        Ok(())
    }
}
