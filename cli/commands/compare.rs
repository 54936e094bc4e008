//! `sphyl compare`: medians, tests and effect sizes between the conditions of a study.

use std::path::PathBuf;

use serde::Serialize;
use sphyl_evolve::study::{Comparison, Pair, Study};

use crate::input::question::QuestionArgs;
use crate::terminal::comparison::{legend, tables};
use crate::terminal::findings::findings;
use crate::terminal::output::{self, printable};
use crate::terminal::table::Table;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    bouts_won: Option<f64>,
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
            column: &a.column,
            within: comparison.within.iter().cloned().zip(levels).collect(),
            n_a: a.runs.len(),
            n_b: b.runs.len(),
            median_a: a.median,
            median_b: b.median,
            interval_a: a.interval,
            interval_b: b.interval,
            bouts_won: pair.bouts_won,
        }
    }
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
    if !comparison.pairs.is_empty() {
        findings(&comparison).iter().try_for_each(|sentence| output::line(printable(sentence)))?;
        output::line("")?;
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
