//! `sphyl status`: which runs of a study are done, running, failed and left.

use std::path::PathBuf;

use serde_json::json;
use sphyl_evolve::study::{Results, Slot, State, Study};

use crate::terminal::output::{self, count, printable};
use crate::terminal::table::Table;

const STATES: [&str; 4] = ["done", "running", "failed", "left"];
/// The most runs that are listed by name, of each of those running and those failed.
const LISTED: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The study's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Print one JSON object: the counts, and each run
    #[arg(long)]
    json: bool,
}

/// Its place in [`STATES`].
fn kind(state: &State) -> usize {
    match state {
        State::Done(_) => 0,
        State::Running => 1,
        State::Failed(_) => 2,
        State::Left => 3,
    }
}

fn counts(runs: &[(Slot, State)]) -> [usize; 4] {
    std::array::from_fn(|wanted| runs.iter().filter(|run| kind(&run.1) == wanted).count())
}

fn print_json(Results { study, runs, .. }: &Results<'_>) -> anyhow::Result<()> {
    let describe = |(slot, state): &(Slot, State)| {
        let condition = &study.conditions()[slot.condition];
        let labels = condition.levels.iter().map(|level| json!(level.label));
        let is_done = matches!(state, State::Done(_));
        json!({
            "levels": study.keys().iter().cloned().zip(labels).collect::<serde_json::Map<_, _>>(),
            "seed": slot.seed,
            "state": STATES[kind(state)],
            "progress": if is_done { 1.0 } else { study.share_done(*slot) },
            "error": if let State::Failed(cause) = state { Some(cause) } else { None },
            "folder": study.run_name(*slot),
        })
    };
    let [done, running, failed, left] = counts(runs);
    let runs: Vec<_> = runs.iter().map(describe).collect();
    output::json_line(&json!({
        "total": runs.len(), "done": done, "running": running, "failed": failed, "left": left,
        "runs": runs,
    }))
}

fn print_table(Results { study, runs, .. }: &Results<'_>) -> anyhow::Result<()> {
    let keys: Vec<String> = study.keys().iter().map(|key| printable(key)).collect();
    let mut table = Table::new(&keys.iter().map(String::as_str).chain(STATES).collect::<Vec<_>>());
    for runs in runs.chunk_by(|a, b| a.0.condition == b.0.condition) {
        let levels = &study.conditions()[runs[0].0.condition].levels;
        let labels = levels.iter().map(|level| level.label.clone());
        table.row(labels.chain(counts(runs).map(|number| number.to_string())));
    }
    table.print()?;
    let [done, running, failed, left] = counts(runs);
    let total = count(runs.len(), "run");
    output::line(format!("{total}: {done} done, {running} running, {failed} failed, {left} left"))?;

    for (wanted, all) in [(1, running), (2, failed)] {
        for (slot, state) in runs.iter().filter(|run| kind(&run.1) == wanted).take(LISTED) {
            let detail = match state {
                State::Failed(cause) => printable(&cause.replace('\n', ". ")),
                _ => format!("{:.0}%", (100.0 * study.share_done(*slot)).floor()),
            };
            output::line(format!("  {} {}: {detail}", STATES[wanted], study.run_name(*slot)))?;
        }
        if all > LISTED {
            output::line(format!("  and {} more; --json lists every run", all - LISTED))?;
        }
    }
    Ok(())
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let study = Study::open(&args.folder)?;
    let results = study.results();
    if let Some(warning) = results.physics_warning() {
        output::warn(format!("{}: {warning}", args.folder.display()));
    }
    // A study may be looked at where it cannot be written.
    let _ = results.mend_table();
    if args.json { print_json(&results) } else { print_table(&results) }
}
