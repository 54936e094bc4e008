//! Which trial each candidate gets next: the task's, one after another, and then confirming ones.
//!
//! Children are confirmed from the top down, until the top share of them all has been. Confirming
//! can only lower a score, so one that is under that share at first sight stays under it. This
//! matters most in generation 0, when every creature passes the threshold. With niches, all this
//! holds within each kind.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::apart::run_fairly;
use super::dispatch::Entry;
use super::{Candidate, Evaluation, NicheThresholds, Purpose};
use crate::settings::Config;
use crate::trial::{Execution, Kind, Record};

/// A round is a multiple of this many creatures, so that a small population needs few rounds. Who
/// is confirmed depends on it, so it cannot depend on the threads or the processor.
const ROUND_UNIT: usize = 8;

/// How many are confirmed.
#[derive(Clone, Copy)]
struct Quota {
    /// Rounds go on until so many confirmed creatures beat all the others.
    wanted: usize,
    round: usize,
}

impl Quota {
    const ALL: Self = Self { wanted: usize::MAX, round: usize::MAX };

    fn of(config: &Config) -> Self {
        let groups = if config.search.has_niches() { Kind::IN_ONE_WORLD } else { 1 };
        let share = config.confirm.share * f64::from(config.population) / groups as f64;
        let wanted = (share.round() as usize).max(1);
        Self { wanted, round: (2 * wanted).next_multiple_of(ROUND_UNIT.div_ceil(groups)) }
    }
}

/// Whose trial a record is of.
enum Key {
    /// The candidate's next of the task's trials.
    Trial {
        owner: usize,
        index: usize,
    },
    Confirmation {
        owner: usize,
        index: usize,
        repeats_first: bool,
    },
}

/// Candidates that vie to be confirmed: all of them, or those of one kind.
#[derive(Default)]
struct Group {
    /// Those that passed the threshold and are not being confirmed, by the bits of their fitness.
    passed: BTreeSet<(Reverse<u64>, usize)>,
    confirmed: Vec<usize>,
    /// How many may be confirmed in the rounds after the first.
    later_places: usize,
    /// Confirming trials that have not ended.
    running: usize,
}

struct Rounds<'a, 'c> {
    candidates: &'c mut [Candidate<'a>],
    evaluations: Vec<Evaluation>,
    quota: Quota,
    niches: Option<&'c NicheThresholds>,
    /// Candidates that have not had all the task's trials.
    unscored: usize,
    groups: BTreeMap<Option<Kind>, Group>,
}

impl<'a, 'c> Rounds<'a, 'c> {
    /// `scored` are the evaluations before confirmation, if the task's trials were run elsewhere.
    fn run(
        candidates: &'c mut [Candidate<'a>],
        scored: Option<Vec<Evaluation>>,
        quota: Quota,
        niches: Option<&'c NicheThresholds>,
        execution: &Execution,
    ) -> Option<Self> {
        let (count, is_scored) = (candidates.len(), scored.is_some());
        let mut rounds = Self {
            candidates,
            evaluations: scored.unwrap_or_else(|| vec![Evaluation::inviable(); count]),
            quota,
            niches,
            unscored: count,
            groups: BTreeMap::new(),
        };
        let first = if is_scored {
            (0..count).for_each(|owner| rounds.rank(owner));
            rounds.confirmations_due()
        } else {
            (0..count).map(|owner| rounds.trial(owner, 0)).collect()
        };
        run_fairly(first, execution, |key, record| rounds.take_in(key, record))?;
        Some(rounds)
    }

    fn trial(&self, owner: usize, index: usize) -> Entry<'a, Key> {
        (Key::Trial { owner, index }, self.candidates[owner].trial(index))
    }

    /// The trials that this record calls for.
    fn take_in(&mut self, key: Key, record: Record) -> Vec<Entry<'a, Key>> {
        match key {
            Key::Trial { owner, index } => {
                let (candidate, evaluation) =
                    (&mut self.candidates[owner], &mut self.evaluations[owner]);
                if let Some(niches) = self.niches.filter(|_| index == 0) {
                    candidate.enter_niche(record.kind, niches);
                }
                match index {
                    0 => evaluation.trial = record,
                    _ => evaluation.further.push(record),
                }
                if candidate.is_due(index + 1, evaluation) {
                    return vec![self.trial(owner, index + 1)];
                }
                evaluation.fitness = candidate.fitness(evaluation);
                self.rank(owner);
            }
            Key::Confirmation { owner, index, repeats_first } => {
                let evaluation = &mut self.evaluations[owner];
                let ceiling = self.candidates[owner].ceiling(evaluation, &record, repeats_first);
                evaluation.fitness = evaluation.fitness.min(ceiling);
                evaluation.confirmations[index] = record;
                self.group_of(owner).running -= 1;
            }
        }
        self.confirmations_due()
    }

    fn group_of(&mut self, owner: usize) -> &mut Group {
        self.groups.entry(self.niches.and(self.evaluations[owner].trial.kind)).or_default()
    }

    fn rank(&mut self, owner: usize) {
        let fitness = self.evaluations[owner].fitness;
        self.unscored -= 1;
        if self.candidates[owner].needs_confirming(fitness) {
            // A fitness is never negative, so its bits are in its order.
            self.group_of(owner).passed.insert((Reverse(fitness.to_bits()), owner));
        }
    }

    /// Those of each creature that has a place in this round, however the unscored ones do.
    fn confirmations_due(&mut self) -> Vec<Entry<'a, Key>> {
        let mut due = Vec::new();
        for group in self.groups.values_mut() {
            while let Some(&(_, owner)) = group.passed.first() {
                // At worst every unscored creature outranks it, as those that are confirmed may.
                if group.confirmed.len() + self.unscored >= self.quota.round + group.later_places {
                    let fitness = |one: usize| self.evaluations[one].fitness;
                    let ahead = || {
                        group.confirmed.iter().filter(|&&one| fitness(one) > fitness(owner)).count()
                    };
                    if self.unscored + group.running > 0 || ahead() >= self.quota.wanted {
                        break;
                    }
                    group.later_places += self.quota.round;
                }
                group.passed.pop_first();
                group.confirmed.push(owner);
                let candidate = &self.candidates[owner];
                let confirmations =
                    candidate.config.task.definition().confirmations(candidate.config);
                self.evaluations[owner].confirmations =
                    vec![Record::inviable(); confirmations.len()];
                group.running += confirmations.len();
                due.extend(confirmations.into_iter().enumerate().map(|(index, it)| {
                    let key = Key::Confirmation { owner, index, repeats_first: it.repeats_first };
                    (key, candidate.assignment(Purpose::Confirmation { index }))
                }));
            }
        }
        due
    }
}

/// Scores the candidates, or gives `None` if `execution` stopped the work. No candidate's
/// evaluation depends on the others.
pub fn evaluate(candidates: &[Candidate<'_>], execution: &Execution) -> Option<Vec<Evaluation>> {
    Some(Rounds::run(&mut candidates.to_vec(), None, Quota::ALL, None, execution)?.evaluations)
}

/// Evaluates the candidates, and leaves each with the thresholds under which [`evaluate`] alone
/// gives the same evaluation. `scored` are their evaluations before confirmation, if the task's
/// trials were run elsewhere. `None` if the work was stopped.
pub(crate) fn evaluate_from_the_top(
    candidates: &mut [Candidate<'_>],
    scored: Option<Vec<Evaluation>>,
    niches: &NicheThresholds,
    config: &Config,
    execution: &Execution,
) -> Option<Vec<Evaluation>> {
    let niches = config.search.has_niches().then_some(niches);
    let Rounds { evaluations, groups, .. } =
        Rounds::run(candidates, scored, Quota::of(config), niches, execution)?;
    for (_, owner) in groups.into_values().flat_map(|group| group.passed) {
        candidates[owner].bars.iter_mut().for_each(|thresholds| thresholds.waived = true);
    }
    Some(evaluations)
}
