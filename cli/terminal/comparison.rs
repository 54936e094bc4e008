//! A study's comparison as rows of text, which its report shows too.

use sphyl_evolve::study::{Comparison, Group, Pair};

use crate::terminal::output::{count, figure};

/// The table of groups and the table of pairs. The first row of each holds its headings.
pub(crate) fn tables(comparison: &Comparison) -> [Vec<Vec<String>>; 2] {
    let Comparison { by, column, within, groups, pairs, .. } = comparison;
    let headings = |own: &[&str]| {
        within.iter().cloned().chain(own.iter().map(|&heading| heading.into())).collect()
    };
    let group_row = |group: &Group| {
        let [median, low, high] = [group.median, group.interval[0], group.interval[1]].map(figure);
        let own = [group.label.clone(), group.runs.len().to_string(), median, low, high];
        [&group.within[..], &own].concat()
    };
    let pair_row = |Pair { groups: places, test, p_holm, .. }: &Pair| {
        let [a, b] = places.map(|place| &groups[place]);
        let numbers =
            [test.u.to_string(), figure(test.p), figure(*p_holm), format!("{:.2}", test.effect)];
        [&a.within[..], &[a.label.clone(), b.label.clone()], &numbers].concat()
    };
    let group_headings = headings(&[by, "runs", &format!("median {column}"), "95% from", "to"]);
    let pair_headings = headings(&["a", "b", "U", "p", "p Holm", "effect"]);
    [
        std::iter::once(group_headings).chain(groups.iter().map(group_row)).collect(),
        std::iter::once(pair_headings).chain(pairs.iter().map(pair_row)).collect(),
    ]
}

/// What the table of pairs means.
pub(crate) fn legend(comparison: &Comparison) -> String {
    format!(
        "p is from a two-sided Mann-Whitney test, and Holm's is corrected for {}.\n\
         The effect is the chance that a run of a is above a run of b (Vargha and Delaney's A).",
        count(comparison.pairs.len(), "test")
    )
}
