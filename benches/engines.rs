//! Every engine on the corpus and the zoo, and on chains: the tables and the plot of the docs.
//!
//!     cargo bench --bench engines -- [--write] [--quick] [engines] [links]

mod support;

use support::{Options, output, sphyl};

const CORPUS: &str = "benches/corpus/capsule benches/corpus/box benches/corpus/harsh";
/// Evolved champions: the creature files here.
const ZOO: &str = "zoo";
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
        let tables = output(bench.args(champions()).args(["--plot", plot]))?;
        eprintln!("The plot is {plot}");
        Ok(format!("Run with `{flags}`.\n\n{}", as_markdown(&tables)))
    })?;
    options.section("links", || Ok(format!("```text\n{}```", output(&mut sphyl("bench --links"))?)))
}

fn champions() -> Vec<std::path::PathBuf> {
    let files = std::fs::read_dir(ZOO).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|end| end == "json")).collect();
    files.sort();
    files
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
