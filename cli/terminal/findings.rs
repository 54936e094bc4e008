//! What a study's comparison shows, in plain sentences. Every p in them is Holm's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sphyl_evolve::study::statistics::mann_whitney;
use sphyl_evolve::study::{Comparison, Group, Pair};

use crate::terminal::comparison::{
    SIGNIFICANCE, column_name, columns, level, ranked, score_name, stratum,
};
use crate::terminal::output::{count, figure};

/// The most sentences about single groups, and the most groups that one of them lists.
const MOST_SENTENCES: usize = 4;
const MOST_LISTED: usize = 3;

/// A group, and those that it is significantly above.
struct Lead<'a> {
    group: &'a Group,
    /// From the highest median.
    behind: Vec<&'a Group>,
    /// The greatest of its tests'.
    p: f64,
}

/// The first sentence says who won, or that none did.
pub(crate) fn findings(comparison: &Comparison) -> Vec<String> {
    let leads = leads(comparison);
    if leads.is_empty() {
        return no_difference(comparison);
    }
    let strata: Vec<&[Lead<'_>]> =
        leads.chunk_by(|a, b| a.group.within == b.group.within).collect();
    // Every stratum's first, before any stratum's second.
    let mut turns: Vec<_> = strata.iter().flat_map(|leads| leads.iter().enumerate()).collect();
    turns.sort_by_key(|(turn, _)| *turn);
    let told = turns.iter().take(MOST_SENTENCES).map(|(_, lead)| lead.sentence(comparison));
    let untold: usize = turns.iter().skip(MOST_SENTENCES).map(|(_, it)| it.behind.len()).sum();
    let more = (untold > 0).then(|| format!("The table has {}.", count(untold, "more such pair")));
    overall(comparison, &strata).into_iter().chain(told).chain(more).collect()
}

/// By stratum, and in each from the one that is above the most others, or has the highest median.
fn leads(comparison: &Comparison) -> Vec<Lead<'_>> {
    let mut leads = BTreeMap::new();
    for pair in comparison.pairs.iter().filter(|pair| pair.p_holm < SIGNIFICANCE) {
        let [ahead, behind] = ranked(pair);
        let group = &comparison.groups[ahead];
        let lead = leads.entry(ahead).or_insert(Lead { group, behind: Vec::new(), p: 0.0 });
        lead.behind.push(&comparison.groups[behind]);
        lead.p = lead.p.max(pair.p_holm);
    }
    let mut leads: Vec<Lead<'_>> = leads.into_values().collect();
    leads.iter_mut().for_each(|lead| lead.behind.sort_by(|a, b| b.median.total_cmp(&a.median)));
    for stratum in leads.chunk_by_mut(|a, b| a.group.within == b.group.within) {
        stratum.sort_by(|a, b| b.group.median.total_cmp(&a.group.median));
        stratum.sort_by_key(|lead| Reverse(lead.behind.len()));
    }
    leads
}

impl Lead<'_> {
    fn sentence(&self, comparison: &Comparison) -> String {
        let Self { group, behind, p } = self;
        let shared = stratum(comparison, group);
        let place = if shared.is_empty() { shared } else { format!("With {shared}: ") };
        let verb = if is_a_win(group) { "beats" } else { "is above" };
        let listed = &behind[..behind.len().min(MOST_LISTED)];
        let mut labels: Vec<String> = listed.iter().map(|group| group.label.clone()).collect();
        labels.extend(
            (behind.len() > MOST_LISTED).then(|| count(behind.len() - MOST_LISTED, "other")),
        );
        let medians: Vec<String> = listed.iter().map(|group| figure(group.median)).collect();
        format!(
            "{place}{} {verb} {}, with a median {} of {} against {} (p {} {}).",
            level(comparison, group),
            list(&labels),
            column_name(&group.column),
            figure(group.median),
            list(&medians),
            if behind.len() > 1 { "≤" } else { "=" },
            figure(*p),
        )
    }
}

/// Whether more of the group's column is better.
fn is_a_win(group: &Group) -> bool {
    score_name(&group.column).is_some() && !group.is_relative(&group.column)
}

/// Who leads how often, if there are tests in several strata.
fn overall(comparison: &Comparison, strata: &[&[Lead<'_>]]) -> Option<String> {
    let within = |pair: &Pair| &comparison.groups[pair.groups[0]].within;
    let tested = comparison.pairs.chunk_by(|a, b| within(a) == within(b)).count();
    let mut tally = BTreeMap::<String, usize>::new();
    for leads in strata {
        *tally.entry(level(comparison, leads[0].group)).or_default() += 1;
    }
    let mut tally: Vec<(String, usize)> = tally.into_iter().collect();
    tally.sort_by_key(|(_, times)| Reverse(*times));
    let ((first, times), others) = tally.split_first().filter(|_| tested > 1)?;
    let verb =
        if strata.iter().all(|leads| is_a_win(leads[0].group)) { "leads" } else { "is highest" };
    let kind = if comparison.within.len() > 1 { "combinations" } else { "values" };
    let keys = list(&comparison.within);
    let mut sentence = format!("{first} {verb} in {times} of the {tested} {kind} of {keys}");
    for (other, times) in others.iter().take(MOST_LISTED) {
        sentence += &format!(", {other} in {times}");
    }
    if tested > strata.len() {
        sentence += &format!("; in {}, no difference is significant", tested - strata.len());
    }
    Some(sentence + ".")
}

fn no_difference(comparison: &Comparison) -> Vec<String> {
    let Comparison { by, groups, pairs, .. } = comparison;
    let Some(least) = pairs.iter().map(|pair| pair.p_holm).reduce(f64::min) else {
        return vec!["There is no pair of conditions with finished runs to test.".into()];
    };
    let names: Vec<String> = columns(comparison).into_iter().map(column_name).collect();
    let (names, sign) =
        (names.join(" or "), if pairs.len() > 1 && least < 1.0 { "≥" } else { "=" });
    let least = figure(least);
    let none = format!(
        "No difference in {names} between the values of {by} is significant (p {sign} {least})."
    );
    // The p of the largest samples, if all of one were above all of the other.
    let sizes = pairs.iter().map(|pair| pair.groups.map(|place| groups[place].runs.len()));
    let [a, b] = sizes.max_by_key(|[a, b]| a * b).unwrap_or([1, 1]);
    let ranks: Vec<f64> = (0..a + b).map(|rank| rank as f64).collect();
    let is_hopeless = mann_whitney(&ranks[..a], &ranks[a..]).p * pairs.len() as f64 >= SIGNIFICANCE;
    let advice = is_hopeless.then(|| "With so few runs, none could be: add seeds.".into());
    std::iter::once(none).chain(advice).collect()
}

/// Such as `a, b and c`.
fn list(items: &[String]) -> String {
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
