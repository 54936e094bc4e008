//! A study's comparison as rows of text, and the words that its report shares.

use sphyl_evolve::study::{Comparison, Group, HEAD_TO_HEAD, PANEL, Pair};

use crate::terminal::output::{count, figure};

/// A difference is significant if Holm's p is under this.
pub(crate) const SIGNIFICANCE: f64 = 0.05;

/// The caution that goes with a contest's own scores.
pub(crate) const RELATIVE: &str = "A score in a contest holds only against that run's own rivals, \
    so a higher one does not mean a better creature. Without --column or --audited, conditions \
    that all compete are compared by playing their champions against each other.";

/// The levels that a group shares with those that it is compared with, such as `task = swim`.
pub(crate) fn stratum(comparison: &Comparison, group: &Group) -> String {
    let levels = comparison.within.iter().zip(&group.within);
    levels.map(|(key, level)| format!("{key} = {level}")).collect::<Vec<_>>().join(", ")
}

/// A group's own level with its key, such as `population = 80`.
pub(crate) fn level(comparison: &Comparison, group: &Group) -> String {
    format!("{} = {}", comparison.by, group.label)
}

/// A column in words, if it is a score: one in which more is better.
pub(crate) fn score_name(column: &str) -> Option<String> {
    match column {
        "best" | "mean" | "audited" | "test" => Some(format!("{column} fitness")),
        HEAD_TO_HEAD => Some("head-to-head score".into()),
        _ => None,
    }
}

/// Any column in words.
pub(crate) fn column_name(column: &str) -> String {
    score_name(column).unwrap_or_else(|| column.into())
}

/// The columns that the groups' values are of. Only where some have played are there two.
pub(crate) fn columns(comparison: &Comparison) -> Vec<&str> {
    let is_used = |column: &&str| comparison.groups.iter().any(|group| group.column == *column);
    [comparison.column.as_str(), HEAD_TO_HEAD].into_iter().filter(is_used).collect()
}

/// The places of a pair's groups, the one whose runs rank higher first.
pub(crate) fn ranked(&Pair { groups: [a, b], test, .. }: &Pair) -> [usize; 2] {
    if test.effect < 0.5 { [b, a] } else { [a, b] }
}

/// The table of groups and the table of pairs. The first row of each holds its headings.
pub(crate) fn tables(comparison: &Comparison) -> [Vec<Vec<String>>; 2] {
    let Comparison { by, within, groups, pairs, .. } = comparison;
    let headings = |own: &[&str]| {
        within.iter().cloned().chain(own.iter().map(|&heading| heading.into())).collect()
    };
    let group_row = |group: &Group| {
        let [median, low, high] = [group.median, group.interval[0], group.interval[1]].map(figure);
        let own = [group.label.clone(), group.runs.len().to_string(), median, low, high];
        [&group.within[..], &own].concat()
    };
    let pair_row = |pair: &Pair| {
        let Pair { groups: places, test, p_holm, bouts_won, .. } = pair;
        let [a, b] = places.map(|place| &groups[place]);
        let numbers =
            [test.u.to_string(), figure(test.p), figure(*p_holm), format!("{:.2}", test.effect)];
        let mut row = [&a.within[..], &[a.label.clone(), b.label.clone()], &numbers].concat();
        row.extend(bouts_won.map(|share| format!("{share:.2}")));
        row
    };
    let column = columns(comparison).join(" or ");
    let group_headings = headings(&[by, "runs", &format!("median {column}"), "95% from", "to"]);
    let mut pair_headings: Vec<String> = headings(&["a", "b", "U", "p", "p Holm", "effect"]);
    pair_headings.extend(groups.iter().any(Group::has_played).then(|| "bouts won".into()));
    [
        std::iter::once(group_headings).chain(groups.iter().map(group_row)).collect(),
        std::iter::once(pair_headings).chain(pairs.iter().map(pair_row)).collect(),
    ]
}

/// What the table of pairs means.
pub(crate) fn legend(comparison: &Comparison) -> String {
    let tests = count(comparison.pairs.len(), "test");
    let mut legend = format!(
        "p is from a two-sided Mann-Whitney test, and Holm's is corrected for {tests}.\n\
         The effect is the chance that a run of the first is above a run of the second (Vargha and \
         Delaney's A)."
    );
    if comparison.groups.iter().any(Group::has_played) {
        legend += &format!(
            "\nA contest's fitness holds only against its own rivals, so the champions played each \
             other.\nA head-to-head score is a champion's mean, from 0 to 2, against the same panel \
             of up to {PANEL}, each in its own arena.\nBouts won is the first's share of those \
             between the two."
        );
    }
    legend
}
