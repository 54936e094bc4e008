//! Compares the levels of one key, within each combination of the others.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::head_to_head::Wins;
use super::statistics::{RankTest, holm, mann_whitney, median_interval, quantile};
use super::{AUDITED, Outcome, Results, Slot};
use crate::error::Error;
use crate::experiment::Override;
use crate::population::Creature;
use crate::settings::parse_number;
use crate::suggest::unknown_choice;
use crate::trial::Measures;

const MAX_PAIRS: usize = 100_000;
/// What is compared of competitors, unless a column is asked for: a champion's mean score in bouts
/// against the same panel of the study's champions.
pub const HEAD_TO_HEAD: &str = "head_to_head";
/// What is compared under [`Question::test`], unless a measure is asked for.
pub const TESTED: &str = "test";
/// The columns that, in a contest, tell as much of a run's own rivals as of its creatures.
const RELATIVE: [&str; 6] = ["best", "mean", AUDITED, TESTED, "cube_distance", "rival_distance"];

/// What to compare.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// The key whose levels are compared. Without it: the named conditions, or else the last key.
    pub by: Option<String>,
    /// A column of runs.csv. Without it: `best`, for ponds `mean_speed`, and for competitors
    /// [`HEAD_TO_HEAD`].
    pub column: Option<String>,
    /// Compare each level with this one only.
    pub against: Option<String>,
    /// Lump the levels of the other keys together.
    pub pool: bool,
    /// With any, every champion is scored again under these settings, and that is compared: its
    /// fitness, or its mean of the measure `column`.
    pub test: Vec<Override>,
}

/// The finished runs that share a level.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// Its level of each of [`Comparison::within`].
    pub within: Vec<String>,
    /// Its level of the key that is compared.
    pub label: String,
    /// What its values are: [`Comparison::column`], or [`HEAD_TO_HEAD`].
    pub column: String,
    /// Whether any of its runs is a contest.
    pub competes: bool,
    /// Its runs and their values, from the least.
    pub runs: Vec<(Slot, f64)>,
    /// The median of the values.
    pub median: f64,
    /// Its 95% bootstrap interval.
    pub interval: [f64; 2],
}

/// A test between two groups.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pair {
    /// Places in [`Comparison::groups`].
    pub groups: [usize; 2],
    /// Of the first against the second.
    pub test: RankTest,
    /// Its p, corrected for all the pairs of the comparison.
    pub p_holm: f64,
    /// The first's share of the wins, if champions of the two met. A tie counts half.
    pub bouts_won: Option<f64>,
}

/// The answer to a [`Question`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The key whose levels are compared.
    pub by: String,
    /// The column that was asked for, or `best`.
    pub column: String,
    /// The keys that are held equal in each pair.
    pub within: Vec<String>,
    /// Those with the same `within` are neighbours. None is empty.
    pub groups: Vec<Group>,
    /// The settings under which the champions were scored again, as `KEY=VALUE`, if any.
    pub tested_under: Vec<String>,
    /// Every test.
    pub pairs: Vec<Pair>,
}

impl Group {
    /// Whether its champions played the others that it is compared with.
    pub fn has_played(&self) -> bool {
        self.column == HEAD_TO_HEAD
    }

    /// Whether its runs' values in a column hold only against their own rivals.
    pub fn is_relative(&self, column: &str) -> bool {
        self.competes && RELATIVE.contains(&column)
    }

    fn values(&self) -> Vec<f64> {
        self.runs.iter().map(|run| run.1).collect()
    }

    fn summarise(&mut self) {
        self.runs.sort_by(|a, b| a.1.total_cmp(&b.1));
        let values = self.values();
        (self.median, self.interval) = (quantile(&values, 0.5), median_interval(&values));
    }
}

fn choose(flag: &str, word: &str, choices: &[&str]) -> Result<usize, Error> {
    match choices.iter().position(|choice| *choice == word) {
        Some(place) => Ok(place),
        None if choices.is_empty() => Err(Error::at(flag, "the study varies nothing")),
        None => Err(Error::at(flag, format!("it {}", unknown_choice(word, choices)))),
    }
}

/// The label that `word` is, or else the one that is the same number, as 1/200 is 0.005.
fn find_label<'a>(word: &str, labels: &[&'a str]) -> Result<&'a str, Error> {
    let number = parse_number(word);
    let same = labels.iter().position(|label| number.is_some() && parse_number(label) == number);
    Ok(labels[choose("--against", word, labels).or_else(|error| same.ok_or(error))?])
}

impl Results<'_> {
    /// The place among the study's keys of the one that is compared, if it has any.
    fn compared_key(&self, question: &Question) -> Result<Option<usize>, Error> {
        let keys: Vec<&str> = self.study.keys().iter().map(String::as_str).collect();
        match &question.by {
            Some(key) => choose("--by", key, &keys).map(Some),
            None => Ok(keys.len().checked_sub(1)),
        }
    }

    fn competes(&self, (slot, _): &(Slot, f64)) -> bool {
        self.study.conditions()[slot.condition].settings.task.is_relative()
    }

    /// Runs that are not done, or lack the column, are left out. [`AUDITED`] needs
    /// [`Results::audit`] first. `on_played` is told how many champions have had their bouts, and
    /// of how many, if any play.
    pub fn compare(
        &self,
        question: &Question,
        mut on_played: impl FnMut(usize, usize),
    ) -> Result<Comparison, Error> {
        let (keys, by) = (self.study.keys(), self.compared_key(question)?);
        let is_test = !question.test.is_empty();
        let usual = if is_test { TESTED } else { self.study.usual_column() };
        let column = question.column.as_deref().unwrap_or(usual);
        let known = if is_test {
            [Measures::NAMES, &[TESTED]].concat()
        } else {
            [self.columns(), vec![AUDITED]].concat()
        };
        choose("--column", column, &known)?;
        let others = (0..keys.len()).filter(|&key| Some(key) != by && !question.pool);
        let others: Vec<usize> = others.collect();
        let label = |condition: usize, key: Option<usize>| {
            key.map_or("all", |key| &self.study.conditions()[condition].levels[key].label)
        };

        // Strata and levels keep the order in which the study first met them.
        let (mut strata, mut levels) = (BTreeMap::new(), BTreeMap::new());
        let places: Vec<(usize, usize)> = (0..self.study.conditions().len())
            .map(|condition| {
                let within: Vec<&str> = others.iter().map(|&k| label(condition, Some(k))).collect();
                let stratum = *strata.entry(within).or_insert(condition);
                (stratum, *levels.entry(label(condition, by)).or_insert(condition))
            })
            .collect();
        let labels: Vec<&str> = levels.keys().copied().collect();
        let baseline =
            question.against.as_deref().map(|word| find_label(word, &labels)).transpose()?;
        let value = |outcome: &Outcome| match column {
            AUDITED => outcome.audit.as_ref().map(|audit| audit.fitness),
            _ => outcome.get(column),
        };
        let mut samples = BTreeMap::<_, Vec<(Slot, f64)>>::new();
        let values = match is_test {
            true => self.test(&question.test, column)?,
            false => self.done().filter_map(|(slot, one)| Some((slot, value(one)?))).collect(),
        };
        for (slot, value) in values {
            samples.entry(places[slot.condition]).or_default().push((slot, value));
        }

        let group = |((stratum, level), runs): ((usize, usize), Vec<(Slot, f64)>)| Group {
            within: others.iter().map(|&key| label(stratum, Some(key)).into()).collect(),
            label: label(level, by).into(),
            column: column.into(),
            competes: runs.iter().any(|run| self.competes(run)),
            runs,
            median: f64::NAN,
            interval: [f64::NAN; 2],
        };
        let mut groups: Vec<Group> = samples.into_iter().map(group).collect();
        let pairs = pairs(&groups, baseline)?;
        let wins = match question.column {
            None if !is_test => self.play_contests(&mut groups, &mut on_played)?,
            _ => Wins::new(),
        };
        groups.par_iter_mut().for_each(Group::summarise);
        Ok(Comparison {
            by: by.map_or("runs", |by| &keys[by]).into(),
            column: column.into(),
            within: others.iter().map(|&key| keys[key].clone()).collect(),
            tested_under: question
                .test
                .iter()
                .map(|it| format!("{}={}", it.key, it.value))
                .collect(),
            pairs: test_pairs(&groups, pairs, &wins),
            groups,
        })
    }

    /// Each champion's fitness under other settings, or its mean of a measure over those trials.
    fn test(&self, overrides: &[Override], column: &str) -> Result<Vec<(Slot, f64)>, Error> {
        let test = |slot: Slot| {
            let evaluation = Creature::open(&self.study.run_folder(slot))?.tested(overrides)?;
            let values: Option<Vec<f64>> =
                evaluation.records().map(|it| it.measures.get(column)).collect();
            Ok((
                slot,
                values.map_or(evaluation.fitness, |it| it.iter().sum::<f64>() / it.len() as f64),
            ))
        };
        let tested: Vec<_> =
            Vec::from_iter(self.done().map(|(slot, _)| slot)).into_par_iter().map(test).collect();
        tested.into_iter().collect()
    }

    /// Where groups are compared and all their runs are contests, bouts give the values.
    fn play_contests(
        &self,
        groups: &mut [Group],
        on_played: &mut dyn FnMut(usize, usize),
    ) -> Result<Wins, Error> {
        let (mut done, mut total) = (0, 0);
        for stratum in groups.chunk_by_mut(|a, b| a.within == b.within) {
            let runs = || stratum.iter().flat_map(|group| &group.runs);
            if stratum.len() > 1 && runs().all(|run| self.competes(run)) {
                total += runs().count();
                stratum.iter_mut().for_each(|group| group.column = HEAD_TO_HEAD.into());
            }
        }
        let (mut wins, mut start) = (Wins::new(), 0);
        for stratum in groups.chunk_by_mut(|a, b| a.within == b.within) {
            let places = start..start + stratum.len();
            start = places.end;
            if stratum[0].has_played() {
                let runs = places.zip(stratum.iter_mut().map(|group| &mut group.runs)).collect();
                self.study.play_head_to_head(runs, &mut wins, &mut |champions| {
                    done += champions;
                    on_played(done, total);
                })?;
            }
        }
        Ok(wins)
    }
}

/// The places of the groups that are to be tested against each other.
fn pairs(groups: &[Group], baseline: Option<&str>) -> Result<Vec<[usize; 2]>, Error> {
    let (mut pairs, mut start) = (Vec::new(), 0);
    for stratum in groups.chunk_by(|a, b| a.within == b.within) {
        let places = start..start + stratum.len();
        for a in places.clone() {
            let is_wanted =
                |&b: &usize| baseline.map_or(a < b, |it| a != b && groups[b].label == it);
            pairs.extend(places.clone().filter(is_wanted).map(|b| [a, b]));
            if pairs.len() > MAX_PAIRS {
                let cause =
                    format!("there are over {MAX_PAIRS} pairs; choose a level with --against");
                return Err(Error::at("--by", cause));
            }
        }
        start = places.end;
    }
    Ok(pairs)
}

fn test_pairs(groups: &[Group], pairs: Vec<[usize; 2]>, wins: &Wins) -> Vec<Pair> {
    let test = |&[a, b]: &[usize; 2]| mann_whitney(&groups[a].values(), &groups[b].values());
    let tests: Vec<RankTest> = pairs.par_iter().map(test).collect();
    let corrected = holm(&tests.iter().map(|test| test.p).collect::<Vec<_>>());
    let rows = pairs.into_iter().zip(tests).zip(corrected);
    let share = |[a, b]: [usize; 2]| wins.get(&[a, b]).map(|won| won / (won + wins[&[b, a]]));
    rows.map(|((groups, test), p_holm)| Pair { groups, test, p_holm, bouts_won: share(groups) })
        .collect()
}
