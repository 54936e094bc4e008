//! Every engine on the corpus and the zoo, and on chains: the docs' tables, plot and results.
//!
//!     cargo bench --bench engines -- [--write] [--quick] [engines] [links]

mod support;

use support::{Options, output, sphyl};

const CORPUS: &str = "benches/corpus/capsule benches/corpus/box benches/corpus/harsh";
/// The zoo's swimmers and walkers.
const CHAMPIONS: &str = "bounder hopper quadruped hexapod biped crawler eel tadpole paddler fish";
/// Sized so that the whole takes about three minutes on two cores.
const FULL: &str = "--duration 2 --sample 12";
const QUICK: &str = "--duration 1 --sample 2";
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
        let mut bench = sphyl(&format!("bench {CORPUS} {flags} --all"));
        let tables = output(
            bench
                .args(CHAMPIONS.split(' ').map(|name| format!("zoo/{name}.json")))
                .args(["--plot", plot]),
        )?;
        std::fs::write(results, as_csv(&tables))?;
        eprintln!("The plot is {plot}, and the results are {results}");
        Ok(format!("{}\n\nRun with `{flags}`.", standings(&tables)))
    })?;
    options.section("links", || {
        Ok(format!(
            "```text\n{}```",
            output(&mut sphyl(
                "bench --links --engine sphyl,sphyl-alone,rapier-impulse,rapier-multibody,mujoco"
            ))?
        ))
    })
}

/// Each workload's name, with the standings and the table of every figure that were printed for it.
fn groups(tables: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    tables.split("\n== ").skip(1).filter_map(|group| {
        let (path, text) = group.split_once('\n')?;
        let (standings, all) = text.split_once("\n\n")?;
        Some((path.rsplit('/').next()?, standings, all))
    })
}

/// Every cell is a plain name or a number. A spreadsheet would take `1/30` or `4/64` for a date.
fn as_csv(tables: &str) -> String {
    let rows =
        groups(tables).flat_map(|(name, _, all)| all.lines().skip(2).map(move |it| (name, it)));
    rows.fold(format!("{COLUMNS}\n"), |csv, (workload, row)| {
        let cells = row.split_whitespace().enumerate().map(|cell| match cell {
            (1, step) => step.trim_start_matches("1/").into(),
            (_, "-") => String::new(),
            (_, "blown") => "inf".into(),
            (_, cell) => cell.replace('/', ","),
        });
        csv + &format!("{workload},{}\n", Vec::from_iter(cells).join(","))
    })
}

fn standings(tables: &str) -> String {
    let key = tables.split("\n== ").next().unwrap_or_default();
    let each = groups(tables).map(|(name, standings, _)| format!("\n== {name}\n{standings}\n"));
    format!("```text\n{key}{}```", String::from_iter(each))
}
