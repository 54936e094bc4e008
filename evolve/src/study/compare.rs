//! Compares the levels of one key, within each combination of the others.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::statistics::{RankTest, holm, mann_whitney, median_interval, quantile, sorted};
use super::{AUDITED, Outcome, Results, Slot};
use crate::error::Error;
use crate::settings::parse_number;
use crate::suggest::unknown_choice;

const MAX_PAIRS: usize = 100_000;

/// What to compare.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// The key whose levels are compared. Without it: the named conditions, or else the last key.
    pub by: Option<String>,
    /// A column of runs.csv. Without it: `best`.
    pub column: Option<String>,
    /// Compare each level with this one only.
    pub against: Option<String>,
    /// Lump the levels of the other keys together.
    pub pool: bool,
}

/// The finished runs that share a level.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// Its level of each of [`Comparison::within`].
    pub within: Vec<String>,
    /// Its level of the key that is compared.
    pub label: String,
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
}

/// The answer to a [`Question`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The key whose levels are compared.
    pub by: String,
    /// The column that is compared.
    pub column: String,
    /// The keys that are held equal in each pair.
    pub within: Vec<String>,
    /// Those with the same `within` are neighbours. None is empty.
    pub groups: Vec<Group>,
    /// Every test.
    pub pairs: Vec<Pair>,
}

impl Group {
    fn values(&self) -> Vec<f64> {
        self.runs.iter().map(|run| run.1).collect()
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

    /// Runs that are not done, or lack the column, are left out. [`AUDITED`] needs
    /// [`Results::audit`] first.
    pub fn compare(&self, question: &Question) -> Result<Comparison, Error> {
        let (keys, by) = (self.study.keys(), self.compared_key(question)?);
        let column = question.column.as_deref().unwrap_or("best");
        choose("--column", column, &[self.columns(), vec![AUDITED]].concat())?;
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
        for (slot, value) in self.done().filter_map(|(slot, one)| Some((slot, value(one)?))) {
            samples.entry(places[slot.condition]).or_default().push((slot, value));
        }

        let summarise = |((stratum, level), mut runs): ((usize, usize), Vec<(Slot, f64)>)| {
            runs.sort_by(|a, b| a.1.total_cmp(&b.1));
            let values = sorted(runs.iter().map(|run| run.1).collect());
            Group {
                within: others.iter().map(|&key| label(stratum, Some(key)).into()).collect(),
                label: label(level, by).into(),
                median: quantile(&values, 0.5),
                interval: median_interval(&values),
                runs,
            }
        };
        let groups: Vec<Group> = samples.into_par_iter().map(summarise).collect();
        Ok(Comparison {
            by: by.map_or("runs", |by| &keys[by]).into(),
            column: column.into(),
            within: others.iter().map(|&key| keys[key].clone()).collect(),
            pairs: test_pairs(&groups, baseline)?,
            groups,
        })
    }
}

fn test_pairs(groups: &[Group], baseline: Option<&str>) -> Result<Vec<Pair>, Error> {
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
    let test = |&[a, b]: &[usize; 2]| mann_whitney(&groups[a].values(), &groups[b].values());
    let tests: Vec<RankTest> = pairs.par_iter().map(test).collect();
    let corrected = holm(&tests.iter().map(|test| test.p).collect::<Vec<_>>());
    let rows = pairs.into_iter().zip(tests).zip(corrected);
    Ok(rows.map(|((groups, test), p_holm)| Pair { groups, test, p_holm }).collect())
}
