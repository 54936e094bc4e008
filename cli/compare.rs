//! `sphyl compare`: medians, tests and effect sizes between the conditions of a study.

use std::path::PathBuf;

use indicatif::ProgressBar;
use serde::Serialize;
use sphyl_evolve::Control;
use sphyl_evolve::study::{AUDITED, Comparison, Group, Pair, Question, Results, Study};

use crate::failure::bad_input;
use crate::output::{self, Table, printable};
use crate::output::{count, figure};

/// The flags that say what to compare, here and in a study's report.
#[derive(clap::Args, Default, PartialEq)]
pub(crate) struct QuestionArgs {
    /// The varied key whose values are compared [default: `condition`, or the last one varied]
    #[arg(long, value_name = "KEY")]
    by: Option<String>,

    /// The column of runs.csv to compare, such as distance or evaluations [default: best]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,

    /// Compare the fitness that survives an audit; audits are made once, and kept
    #[arg(long, conflicts_with = "column")]
    audited: bool,

    /// Compare each value with this one only
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    against: Option<String>,

    /// Lump the other varied keys together, instead of comparing within each of their values
    #[arg(long)]
    pool: bool,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The study's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    #[command(flatten)]
    question: QuestionArgs,

    /// Print one JSON object for each pair
    #[arg(long)]
    json: bool,
}

impl QuestionArgs {
    /// Makes any audits that it needs, and warns of runs that are left out.
    pub(crate) fn answer(&self, results: &mut Results<'_>) -> anyhow::Result<Comparison> {
        let (folder, done) = (results.study.folder().display(), results.done().count());
        if done == 0 {
            return Err(bad_input(format!("{folder}: no run is done yet; see `sphyl status`")));
        }
        let column = self.audited.then(|| AUDITED.into()).or(self.column.clone());
        let (by, against) = (self.by.clone(), self.against.clone());
        let question = Question { by, column, against, pool: self.pool };
        // A mistake in a flag is found before any audit is made.
        let mut comparison = results.compare(&question)?;
        if comparison.column == AUDITED && results.unaudited() > 0 {
            output::note(format!("Auditing {}", count(results.unaudited(), "champion")));
            let bar = ProgressBar::new(results.unaudited() as u64);
            results.audit(&Control::default(), || bar.inc(1))?;
            bar.finish_and_clear();
            comparison = results.compare(&question)?;
        }
        // A study may be looked at where it cannot be written.
        let _ = results.mend_table();
        let used: usize = comparison.groups.iter().map(|group| group.runs.len()).sum();
        if used < results.runs.len() {
            let (missing, all) = (results.runs.len() - used, count(results.runs.len(), "run"));
            let why = if used < done { "not done, or lack the column" } else { "not done" };
            output::warn(format!("{folder}: {missing} of {all} are left out: they are {why}"));
        }
        Ok(comparison)
    }
}

#[derive(Serialize)]
struct Line<'a> {
    a: &'a str,
    b: &'a str,
    u: f64,
    p: f64,
    p_holm: f64,
    effect: f64,
    exact: bool,
    by: &'a str,
    column: &'a str,
    within: serde_json::Map<String, serde_json::Value>,
    n_a: usize,
    n_b: usize,
    median_a: f64,
    median_b: f64,
    interval_a: [f64; 2],
    interval_b: [f64; 2],
}

impl<'a> Line<'a> {
    fn new(comparison: &'a Comparison, pair: &Pair) -> Self {
        let [a, b] = pair.groups.map(|place| &comparison.groups[place]);
        let levels = a.within.iter().map(|level| level.as_str().into());
        Self {
            a: &a.label,
            b: &b.label,
            u: pair.test.u,
            p: pair.test.p,
            p_holm: pair.p_holm,
            effect: pair.test.effect,
            exact: pair.test.exact,
            by: &comparison.by,
            column: &comparison.column,
            within: comparison.within.iter().cloned().zip(levels).collect(),
            n_a: a.runs.len(),
            n_b: b.runs.len(),
            median_a: a.median,
            median_b: b.median,
            interval_a: a.interval,
            interval_b: b.interval,
        }
    }
}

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

fn print_table(rows: &[Vec<String>]) -> anyhow::Result<()> {
    let headings: Vec<String> = rows[0].iter().map(|heading| printable(heading)).collect();
    let mut table = Table::new(&headings.iter().map(String::as_str).collect::<Vec<_>>());
    rows[1..].iter().for_each(|row| table.row(row.iter().cloned()));
    table.print()
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let study = Study::open(&args.folder)?;
    let comparison = args.question.answer(&mut study.results())?;
    if comparison.pairs.is_empty() {
        output::warn("there is no pair of conditions with finished runs to test");
    }
    if args.json {
        let mut lines = comparison.pairs.iter().map(|pair| Line::new(&comparison, pair));
        return lines.try_for_each(|line| output::json_line(&line));
    }
    let [groups, pairs] = tables(&comparison);
    print_table(&groups)?;
    if !comparison.pairs.is_empty() {
        output::line("")?;
        print_table(&pairs)?;
        output::line(format!("\n{}", legend(&comparison)))?;
    }
    Ok(())
}
