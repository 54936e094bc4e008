//! Every engine on the corpus and the zoo, and on chains: the docs' tables, plot and results.
//!
//!     cargo bench --bench engines -- [--write] [--quick] [engines] [links]

mod support;

use support::{Options, output, sphyl};

const CORPUS: &str = "benches/corpus/capsule benches/corpus/box benches/corpus/harsh";
/// The zoo's swimmers and walkers.
const CHAMPIONS: [&str; 5] = ["bounder", "eel", "hopper", "scuttler", "tadpole"];
/// Sized so that the whole takes about four minutes on two cores.
const FULL: &str = "--duration 10 --sample 10,rapier-multibody=3";
const QUICK: &str = "--duration 2 --sample 4,rapier-multibody=2";
const COLUMNS: &str = "workload,engine,steps_per_second,time_us,blow_ups,runs,in_ground_mm,\
    in_itself_mm,joint_gap_mm,drift_mm,energy_percent,error_percent,error_runs";

fn main() -> anyhow::Result<()> {
    let Some(options) = Options::parse() else { return Ok(()) };
    options.section("engines", || {
        let (plot, results) = if options.write {
            ("docs/benchmarks.svg", "benches/results.csv")
        } else {
            (
                concat!(env!("CARGO_TARGET_TMPDIR"), "/benchmarks.svg"),
                concat!(env!("CARGO_TARGET_TMPDIR"), "/results.csv"),
            )
        };
        let flags = if options.quick { QUICK } else { FULL };
        let mut bench = sphyl(&format!("bench {CORPUS} {flags}"));
        let tables = output(
            bench.args(CHAMPIONS.map(|name| format!("zoo/{name}.json"))).args(["--plot", plot]),
        )?;
        std::fs::write(results, as_csv(&tables))?;
        eprintln!("The plot is {plot}, and the results are {results}");
        let versions = tables.lines().next().unwrap_or_default();
        Ok(format!("{}\nRun with `{flags}`. {versions}.", losses(&tables)))
    })?;
    options.section("links", || Ok(format!("```text\n{}```", output(&mut sphyl("bench --links"))?)))
}

/// The rows of every printed table whose heading starts with these words, each with its workload.
fn rows<'a>(tables: &'a str, heading: &'a str) -> impl Iterator<Item = (&'a str, Vec<&'a str>)> {
    let groups = tables.split("\n== ").skip(1).filter_map(|group| group.split_once('\n'));
    groups.flat_map(move |(path, text)| {
        let workload = path.rsplit('/').next().unwrap_or(path);
        let table = text.lines().skip_while(move |line| !line.starts_with(heading)).skip(1);
        table.take_while(|line| !line.is_empty()).map(move |line| {
            (workload, line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect())
        })
    })
}

/// Every cell is a plain name or a number. A spreadsheet would take `1/30` or `4/64` for a date.
fn as_csv(tables: &str) -> String {
    rows(tables, "engine ").fold(format!("{COLUMNS}\n"), |csv, (workload, cells)| {
        let cells = cells.into_iter().enumerate().map(|cell| match cell {
            (1, step) => step.trim_start_matches("1/").into(),
            (_, "-") => String::new(),
            (_, "blown") => "inf".into(),
            (_, cell) => cell.replace('/', ","),
        });
        csv + &format!("{workload},{}\n", Vec::from_iter(cells).join(","))
    })
}

fn losses(tables: &str) -> String {
    let head = "| Workload | Sphyl loses on | Against | At steps | Ours : theirs, on the same inputs |\n\
        |---|---|---|---|---|\n";
    rows(tables, "Sphyl loses on ").fold(head.into(), |table: String, (workload, cells)| {
        table + &format!("| {workload} | {} |\n", cells.join(" | "))
    })
}
