//! The creatures of one generation in the arena, and the bouts that each has had.

use std::sync::Arc;

use rand::seq::SliceRandom;
use sphyl_genome::{Phenotype, Rng};

use super::apart::run_fairly;
use super::pairing::{self, Matchup};
use super::{Assignment, Purpose, run_assignments};
use crate::encoding::Genome;
use crate::settings::Config;
use crate::trial::{Execution, Measures, Record, Status};

/// Bouts are prepared this many at a time, to bound the brains in memory.
const BOUTS_AT_ONCE: usize = 4096;

/// One creature's bouts.
#[derive(Clone, Default)]
pub(crate) struct BoutRecords {
    /// By their place among the creatures. Empty if it was unopposed.
    pub(crate) rivals: Vec<usize>,
    pub(crate) records: Vec<Record>,
}

pub(crate) struct Bouts<'a> {
    creatures: &'a [Arc<Phenotype>],
    genomes: &'a [Arc<Genome>],
    pub(crate) results: Vec<BoutRecords>,
    config: &'a Config,
    execution: &'a Execution,
}

/// The same bout from the other seat, as far as the task's own score goes.
fn mirrored(record: &Record) -> Record {
    let Measures { cube_distance, rival_distance, .. } = record.measures;
    let (cube_distance, rival_distance) = (rival_distance, cube_distance);
    let measures = Measures { cube_distance, rival_distance, ..Measures::default() };
    Record { steps: 0, measures, ..*record }
}

impl<'a> Bouts<'a> {
    pub(crate) fn new(
        creatures: &'a [Arc<Phenotype>],
        genomes: &'a [Arc<Genome>],
        config: &'a Config,
        execution: &'a Execution,
    ) -> Self {
        Self {
            creatures,
            genomes,
            results: vec![BoutRecords::default(); creatures.len()],
            config,
            execution,
        }
    }

    fn bout(&self, creature: usize, rival: Option<usize>) -> Assignment<'a> {
        Assignment {
            config: self.config,
            phenotype: &self.creatures[creature],
            rival: rival.map(|it| &self.creatures[it]),
            genomes: [Some(creature), rival].map(|it| Some(&*self.genomes[it?])),
            purpose: Purpose::Task { index: 0, early_stop: None },
            measuring: self.config.measuring(),
        }
    }

    /// Plays the bouts and records them. `None` if the work was stopped.
    pub(crate) fn play(&mut self, matchups: &[Matchup]) -> Option<()> {
        let is_bouts_own = |name: &str| name == "cube_distance" || name == "rival_distance";
        let can_mirror = self.config.task.definition().scores_only_cube_distances()
            && self.config.fitness.formula.measures().into_iter().all(is_bouts_own);
        for matchups in matchups.chunks(BOUTS_AT_ONCE) {
            let bouts = matchups.iter().map(|it| self.bout(it.creature, it.rival));
            let records = run_assignments(bouts.collect(), self.execution)?;
            // A side is played again by itself if the bout blew up, or if more is asked of it.
            let mut again = Vec::new();
            for (&Matchup { creature, rival, mutual }, record) in matchups.iter().zip(records) {
                let held = record.status == Status::Ok;
                let other = rival.filter(|_| mutual).map(|rival| {
                    (rival, Some(creature), (held && can_mirror).then(|| mirrored(&record)))
                });
                for (side, rival, record) in
                    std::iter::once((creature, rival, held.then_some(record))).chain(other)
                {
                    if record.is_none() {
                        let key = (side, self.results[side].records.len());
                        again.push((key, self.bout(side, rival)));
                    }
                    self.results[side].rivals.extend(rival);
                    self.results[side].records.push(record.unwrap_or_else(Record::inviable));
                }
            }
            run_fairly(again, self.execution, |(side, index), record| {
                self.results[side].records[index] = record;
                Vec::new()
            })?;
        }
        Some(())
    }

    /// N − 1 bouts, in rounds. Of two that tie, the first goes on.
    pub(crate) fn knock_out(&mut self, mut left: Vec<usize>, rng: &mut Rng) -> Option<()> {
        left.shuffle(rng);
        while left.len() > 1 {
            let (matchups, bye) = pairing::round(&left);
            self.play(&matchups)?;
            let last_score = |one: usize| {
                let last = self.results[one].records.last();
                last.map_or(0.0, |record| self.config.task.fitness(record, &self.config.fitness))
            };
            let winner = |&Matchup { creature, rival, .. }: &Matchup| {
                rival.filter(|&rival| last_score(rival) > last_score(creature)).unwrap_or(creature)
            };
            // In front, so that it does not have the next bye as well.
            left = bye.into_iter().chain(matchups.iter().map(winner)).collect();
        }
        Some(())
    }
}
