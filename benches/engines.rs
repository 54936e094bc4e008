//! Every engine on the corpus and the zoo, and on chains: the tables and the plot of the docs.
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

fn main() -> anyhow::Result<()> {
    let Some(options) = Options::parse() else { return Ok(()) };
    options.section("engines", || {
        let plot = if options.write {
            "docs/benchmarks.svg"
        } else {
            concat!(env!("CARGO_TARGET_TMPDIR"), "/benchmarks.svg")
        };
        let flags = if options.quick { QUICK } else { FULL };
        let mut bench = sphyl(&format!("bench {CORPUS} {flags}"));
        let tables = output(
            bench.args(CHAMPIONS.map(|name| format!("zoo/{name}.json"))).args(["--plot", plot]),
        )?;
        eprintln!("The plot is {plot}");
        Ok(format!("Run with `{flags}`.\n\n{}", as_markdown(&tables)))
    })?;
    options.section("links", || Ok(format!("```text\n{}```", output(&mut sphyl("bench --links"))?)))
}

/// Each group's tables under a heading.
fn as_markdown(tables: &str) -> String {
    let mut groups = tables.split("\n== ");
    let versions = format!("{}.\n", groups.next().unwrap_or_default().trim_end());
    let headed = groups.filter_map(|group| group.split_once('\n'));
    headed.fold(versions, |page, (name, tables)| {
        page + &format!("\n### {name}\n\n```text\n{tables}```\n")
    })
}
