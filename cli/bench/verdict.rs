//! Where Sphyl loses and where it wins, in the same words.

use sphyl_evolve::benchmark::{Benchmark, Contest, Engine, Metric};

use super::tables::{figure, label};
use super::{Results, USUAL_STEP, step_name};
use crate::output::{self, Table};

pub(super) fn print(benchmark: &Benchmark, results: &Results<'_>) -> anyhow::Result<()> {
    // One body at a time is the same engine, and no rival.
    let is_rival = |engine: &Engine| !matches!(engine, Engine::Sphyl | Engine::SphylAlone);
    let rivals: Vec<Engine> = benchmark.engines.iter().copied().filter(is_rival).collect();
    if rivals.is_empty() || !benchmark.engines.contains(&Engine::Sphyl) {
        return Ok(());
    }
    for (heading, we_win) in [("Sphyl loses on", false), ("Sphyl wins on", true)] {
        let mut table =
            Table::new(&[heading, "against", "at steps", "ours : theirs, on the same inputs"]);
        let contests = Metric::ALL
            .into_iter()
            .flat_map(|metric| rivals.iter().map(move |&rival| (metric, rival)));
        let rows: Vec<_> = contests
            .filter_map(|(metric, rival)| row(benchmark, results, metric, rival, we_win))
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
    rival: Engine,
    we_win: bool,
) -> Option<[String; 4]> {
    let winner = Some(if we_win { Engine::Sphyl } else { rival });
    let won = |(number, &dt): (usize, &f64)| {
        let contest = Contest::of(results.inputs, rival, dt, metric)?;
        (contest.winner == winner).then_some((number, dt, contest))
    };
    let wins: Vec<_> = benchmark.steps.iter().enumerate().filter_map(won).collect();
    let distance = |dt: f64| (dt / USUAL_STEP).max(USUAL_STEP / dt);
    let &(_, dt, Contest { ours, theirs, .. }) =
        wins.iter().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;

    let stretches = wins.chunk_by(|a, b| a.0 + 1 == b.0).map(|stretch| match stretch {
        [first, .., last] => format!("{} to {}", step_name(first.1), step_name(last.1)),
        _ => step_name(stretch[0].1),
    });
    let (name, unit, _) = label(metric);
    let figures = format!("{} : {} {unit}", figure(metric, ours), figure(metric, theirs));
    Some([
        name.into(),
        rival.to_string(),
        stretches.collect::<Vec<_>>().join(", "),
        format!("{} at {}", figures.trim_end(), step_name(dt)),
    ])
}
