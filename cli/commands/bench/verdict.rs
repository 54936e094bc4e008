//! Where Sphyl loses and where it wins, in the same words.

use sphyl_engines::benchmark::{Benchmark, Comparison, Engine, Metric};

use super::tables::{figure, label};
use super::{Results, USUAL_STEP, step_name};
use crate::terminal::output;
use crate::terminal::table::Table;

pub(super) fn print(benchmark: &Benchmark, results: &Results<'_>) -> anyhow::Result<()> {
    // One body at a time is the same engine.
    let is_other = |engine: &Engine| !matches!(engine, Engine::Sphyl | Engine::SphylAlone);
    let others: Vec<Engine> = benchmark.engines.iter().copied().filter(is_other).collect();
    if others.is_empty() || !benchmark.engines.contains(&Engine::Sphyl) {
        return Ok(());
    }
    for (heading, we_win) in [("Sphyl loses on", false), ("Sphyl wins on", true)] {
        let mut table =
            Table::new(&[heading, "against", "at steps", "ours : theirs, on the same inputs"]);
        let comparisons = Metric::ALL
            .into_iter()
            .flat_map(|metric| others.iter().map(move |&other| (metric, other)));
        let rows: Vec<_> = comparisons
            .filter_map(|(metric, other)| row(benchmark, results, metric, other, we_win))
            .collect();
        output::line("")?;
        if rows.is_empty() {
            output::line(format!("{heading} nothing."))?;
        }
        rows.into_iter().for_each(|row| table.row(row));
        table.print()?;
    }
    Ok(())
}

/// The steps at which one side is ahead, with the figures of the one nearest the usual step.
fn row(
    benchmark: &Benchmark,
    results: &Results<'_>,
    metric: Metric,
    other: Engine,
    we_win: bool,
) -> Option<[String; 4]> {
    let winner = Some(if we_win { Engine::Sphyl } else { other });
    let won = |(number, &dt): (usize, &f64)| {
        let comparison = Comparison::of(results.inputs, other, dt, metric)?;
        (comparison.winner == winner).then_some((number, dt, comparison))
    };
    let wins: Vec<_> = benchmark.steps.iter().enumerate().filter_map(won).collect();
    let distance = |dt: f64| (dt / USUAL_STEP).max(USUAL_STEP / dt);
    let &(_, dt, Comparison { ours, theirs, .. }) =
        wins.iter().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;

    let stretches = wins.chunk_by(|a, b| a.0 + 1 == b.0).map(|stretch| match stretch {
        [first, .., last] => format!("{} to {}", step_name(first.1), step_name(last.1)),
        _ => step_name(stretch[0].1),
    });
    let (name, unit, _) = label(metric);
    let figures = format!("{} : {} {unit}", figure(metric, ours), figure(metric, theirs));
    Some([
        name.into(),
        other.to_string(),
        stretches.collect::<Vec<_>>().join(", "),
        format!("{} at {}", figures.trim_end(), step_name(dt)),
    ])
}
