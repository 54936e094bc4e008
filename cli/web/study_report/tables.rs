//! A study's tables, for a page that may be narrow: the keys that are held equal head their rows,
//! and take no columns.

use serde::Serialize;
use sphyl_evolve::study::{Comparison, Group, Pair};

use crate::terminal::comparison::{SIGNIFICANCE, column_name, columns, ranked, stratum};
use crate::terminal::output::figure;

const MOST_ROWS: usize = 500;

#[derive(Serialize)]
pub(super) struct Table {
    caption: String,
    headings: Vec<String>,
    /// How many of the columns a narrow page keeps.
    essential: usize,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    /// The levels that are held equal.
    within: String,
    cells: Vec<String>,
    significant: bool,
}

/// The table of groups, and that of pairs with the higher of each first.
pub(super) fn tables(comparison: &Comparison) -> [Table; 2] {
    [groups(comparison), pairs(comparison)]
}

/// Whether they leave rows out.
pub(super) fn are_cut_short(comparison: &Comparison) -> bool {
    comparison.groups.len().max(comparison.pairs.len()) > MOST_ROWS
}

fn groups(comparison: &Comparison) -> Table {
    let row = |group: &Group| {
        let [median, low, high] = [group.median, group.interval[0], group.interval[1]].map(figure);
        let (label, runs) = (group.label.clone(), group.runs.len().to_string());
        let cells = vec![label, runs, median, format!("{low} to {high}")];
        Row { within: stratum(comparison, group), cells, significant: false }
    };
    let names: Vec<String> = columns(comparison).into_iter().map(column_name).collect();
    let median = format!("median {}", names.join(" or "));
    let headings = vec!["value".into(), "runs".into(), median, "95% interval".into()];
    let rows = comparison.groups.iter().take(MOST_ROWS).map(row).collect();
    let caption = format!("Each value of {}", comparison.by);
    Table { caption, essential: headings.len(), headings, rows }
}

fn pairs(comparison: &Comparison) -> Table {
    let has_bouts = comparison.groups.iter().any(Group::has_played);
    let row = |pair: &Pair| {
        let [a, b] = ranked(pair).map(|place| &comparison.groups[place]);
        let is_swapped = ranked(pair) != pair.groups;
        let of_a = |share: f64| format!("{:.2}", if is_swapped { 1.0 - share } else { share });
        let u = pair.test.u.max((a.runs.len() * b.runs.len()) as f64 - pair.test.u);
        let mut cells = vec![
            format!("{} vs {}", a.label, b.label),
            format!("{} vs {}", figure(a.median), figure(b.median)),
            figure(pair.p_holm),
        ];
        cells.extend(has_bouts.then(|| pair.bouts_won.map(of_a).unwrap_or_default()));
        cells.extend([of_a(pair.test.effect), figure(pair.test.p), u.to_string()]);
        Row { within: stratum(comparison, a), cells, significant: pair.p_holm < SIGNIFICANCE }
    };
    let mut headings = vec!["values", "medians", "p Holm"];
    headings.extend(has_bouts.then_some("bouts won"));
    let headings = headings.into_iter().chain(["effect", "p", "U"]).map(String::from).collect();
    let rows = comparison.pairs.iter().take(MOST_ROWS).map(row).collect();
    Table {
        caption: format!("Each pair of values of {}", comparison.by),
        headings,
        essential: 4,
        rows,
    }
}
