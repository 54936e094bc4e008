//! Every figure of the benchmark, for a person.

use sphyl_engines::benchmark::{Benchmark, ChainCost, Engine, Metric, Summary};

use super::Results;
use crate::input::args::step_name;
use crate::terminal::output;
use crate::terminal::table::Table;

/// What a metric is called, the unit that it is shown in, and how many of those make an SI unit.
pub(super) fn label(metric: Metric) -> (&'static str, &'static str, f64) {
    match metric {
        Metric::Time => ("time", "us", 1e6),
        Metric::BlowUps => ("blow-ups", "", 1.0),
        Metric::Penetration => ("in ground", "mm", 1e3),
        Metric::SelfPenetration => ("in itself", "mm", 1e3),
        Metric::JointGap => ("joint gap", "mm", 1e3),
        Metric::Drift => ("drift", "mm", 1e3),
        Metric::EnergyError => ("energy", "%", 100.0),
        Metric::Error => ("error", "%", 100.0),
    }
}

/// In its unit, to two or three digits.
pub(super) fn figure(metric: Metric, value: f64) -> String {
    match value * label(metric).2 {
        count if metric == Metric::BlowUps => format!("{count}"),
        shown if shown >= 1e6 => "blown".into(),
        shown if shown >= 9.95 => format!("{shown:.0}"),
        shown if shown >= 0.995 => format!("{shown:.1}"),
        shown if shown >= 0.005 => format!("{shown:.2}"),
        _ => "0".into(),
    }
}

/// What was run, in which versions.
pub(super) fn heading(benchmark: &Benchmark) -> String {
    let mut versions = Vec::from_iter(benchmark.engines.iter().map(|it| it.family().release()));
    versions.dedup();
    let build = if cfg!(debug_assertions) { " (not a release build)" } else { "" };
    format!("{}{build}; {} simulated seconds", versions.join(", "), benchmark.duration)
}

pub(super) fn print(
    benchmark: &Benchmark,
    Results { inputs, .. }: &Results<'_>,
) -> anyhow::Result<()> {
    let mut headings = vec!["engine".to_owned(), "step".into()];
    for metric in Metric::ALL {
        let (name, unit, _) = label(metric);
        headings.push(format!("{name} {unit}").trim_end().into());
    }
    headings.push("of".into());
    let mut table = Table::new(&headings.iter().map(String::as_str).collect::<Vec<_>>());
    for &engine in &benchmark.engines {
        for &dt in &benchmark.steps {
            let summary = |metric| Summary::of(inputs, engine, dt, metric);
            let cell = |metric| match summary(metric) {
                Some(Summary { value, count, .. }) if metric == Metric::BlowUps => {
                    format!("{value}/{count}")
                }
                Some(Summary { value, .. }) => figure(metric, value),
                None => "-".into(),
            };
            let pairs = summary(Metric::Error).map_or(0, |error| error.count).to_string();
            table.row(
                [engine.to_string(), step_name(dt)]
                    .into_iter()
                    .chain(Metric::ALL.map(cell))
                    .chain([pairs]),
            );
        }
    }
    let errors = benchmark.fine_step.map_or(String::new(), |fine| {
        format!(" Error is against the engine's own {} s.", step_name(fine))
    });
    output::line(format!("\nMean CPU time per step; the rest are medians.{errors}"))?;
    table.print()
}

pub(super) fn print_chains(benchmark: &Benchmark, costs: &[ChainCost]) -> anyhow::Result<()> {
    let names: Vec<String> = benchmark.engines.iter().map(Engine::to_string).collect();
    let headings: Vec<&str> =
        std::iter::once("links").chain(names.iter().map(String::as_str)).collect();
    let mut table = Table::new(&headings);
    let mut lengths: Vec<usize> = costs.iter().map(|cost| cost.links).collect();
    lengths.sort_unstable();
    lengths.dedup();
    for links in lengths {
        let cell = |&engine: &Engine| {
            let cost = costs.iter().find(|cost| cost.links == links && cost.engine == engine);
            let per_link =
                |cost: &ChainCost| cost.seconds_per_step.unwrap_or(f64::INFINITY) / links as f64;
            match cost.map(per_link) {
                Some(seconds) if seconds < 1e-6 => format!("{:.3}", 1e6 * seconds),
                Some(seconds) => figure(Metric::Time, seconds),
                None => "-".into(),
            }
        };
        table.row(std::iter::once(links.to_string()).chain(benchmark.engines.iter().map(cell)));
    }
    output::line(format!("{} at {} s", heading(benchmark), step_name(benchmark.steps[0])))?;
    output::line("CPU microseconds per step and link, which stay the same if cost is linear.")?;
    output::line("An engine stops at the first chain whose step takes it over 1 ms.")?;
    table.print()
}
