//! The creatures of one generation in the arena, and the bouts that each has had.

use std::sync::Arc;

use rand::seq::SliceRandom;
use sphyl_genome::{Phenotype, Rng};

use super::pairing::{self, Meeting};
use crate::trial::run_fairly;
use crate::{Candidate, Config, Control, Measures, Record, Status, Trial, run_trials};

/// Bouts are prepared this many at a time, to bound the brains in memory.
const BOUTS_AT_ONCE: usize = 4096;

/// One creature's bouts.
#[derive(Clone, Default)]
pub(super) struct Card {
    /// By their place in the field. Empty if it was unopposed.
    pub(super) rivals: Vec<usize>,
    pub(super) records: Vec<Record>,
}

pub(super) struct Field<'a> {
    pub(super) creatures: &'a [Arc<Phenotype>],
    pub(super) cards: Vec<Card>,
    config: &'a Config,
    control: &'a Control,
}

/// The same bout from the other seat, as far as the task's own score goes.
fn mirrored(record: &Record) -> Record {
    let Measures { cube_distance, rival_distance, .. } = record.measures;
    let (cube_distance, rival_distance) = (rival_distance, cube_distance);
    let measures = Measures { cube_distance, rival_distance, ..Measures::default() };
    Record { steps: 0, measures, ..*record }
}

impl<'a> Field<'a> {
    pub(super) fn new(
        creatures: &'a [Arc<Phenotype>],
        config: &'a Config,
        control: &'a Control,
    ) -> Self {
        Self { creatures, cards: vec![Card::default(); creatures.len()], config, control }
    }

    fn trial(&self, creature: usize, rival: Option<usize>) -> Trial<'a> {
        let (phenotype, rival) = (&*self.creatures[creature], rival.map(|it| &self.creatures[it]));
        let candidate = Candidate::new(phenotype, self.config, None).sparing();
        candidate.under(self.config.trial_plan(), rival)
    }

    /// Plays the bouts and enters them on the cards. `None` if the work was stopped.
    pub(super) fn play(&mut self, meetings: &[Meeting]) -> Option<()> {
        let is_bouts_own = |name: &str| name == "cube_distance" || name == "rival_distance";
        let can_mirror = self.config.task == crate::Task::Compete
            && self.config.fitness.formula.measures().into_iter().all(is_bouts_own);
        for meetings in meetings.chunks(BOUTS_AT_ONCE) {
            let trials = meetings.iter().map(|it| self.trial(it.creature, it.rival)).collect();
            // A side is played again by itself if the bout blew up, or if more is asked of it.
            let (mut entries, mut again) = (Vec::new(), Vec::new());
            for (meeting, record) in meetings.iter().zip(run_trials(trials, self.control)?) {
                let Meeting { creature, rival, mutual } = *meeting;
                let held = record.status == Status::Ok;
                let other = rival.filter(|_| mutual).map(|rival| {
                    (rival, Some(creature), (held && can_mirror).then(|| mirrored(&record)))
                });
                for entry in std::iter::once((creature, rival, held.then_some(record))).chain(other)
                {
                    if entry.2.is_none() {
                        again.push(self.trial(entry.0, entry.1));
                    }
                    entries.push(entry);
                }
            }
            let mut again = run_fairly(again, self.control)?.into_iter();
            for (creature, rival, record) in entries {
                self.cards[creature].rivals.extend(rival);
                self.cards[creature].records.push(record.or_else(|| again.next())?);
            }
        }
        Some(())
    }

    /// N − 1 bouts, in rounds. Of two that tie, the first goes on.
    pub(super) fn knock_out(&mut self, mut left: Vec<usize>, rng: &mut Rng) -> Option<()> {
        left.shuffle(rng);
        while left.len() > 1 {
            let (meetings, bye) = pairing::round(&left);
            self.play(&meetings)?;
            let last_score = |one: usize| {
                let last = self.cards[one].records.last();
                last.map_or(0.0, |record| self.config.task.fitness(record, &self.config.fitness))
            };
            let winner = |&Meeting { creature, rival, .. }: &Meeting| {
                rival.filter(|&rival| last_score(rival) > last_score(creature)).unwrap_or(creature)
            };
            // In front, so that it does not have the next bye as well.
            left = bye.into_iter().chain(meetings.iter().map(winner)).collect();
        }
        Some(())
    }
}
