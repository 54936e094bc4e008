//! `sphyl report` on a study: a web page, and its figures as SVG files beside it.

mod figures;
mod gallery;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sphyl_evolve::study::{Comparison, Group, Study};

use crate::files;
use crate::input::names::short_name;
use crate::input::question::QuestionArgs;
use crate::terminal::comparison::{legend, tables};
use crate::terminal::output::{self, count};
use crate::web::Page;
use figures::{COLOURS, Series};

const MOST_PANELS: usize = 24;
/// The most rows of a table, with its headings.
const MOST_ROWS: usize = 501;

#[derive(Serialize)]
struct Figure {
    title: String,
    file: String,
    /// In base64.
    svg: String,
}

/// The two figures of some levels that share their other keys.
#[derive(Serialize)]
struct Panel {
    curves: Figure,
    spread: Figure,
}

/// assets/study.js describes the same data for its script.
#[derive(Serialize)]
struct Report<'a> {
    title: &'a str,
    summary: String,
    notices: Vec<String>,
    column: &'a str,
    panels: Vec<Panel>,
    tables: [Vec<Vec<String>>; 2],
    legend: String,
    shelves: Vec<gallery::Shelf>,
    /// Those that every condition shares.
    settings: Vec<(String, String)>,
    version: &'static str,
}

/// The levels that a group shares with those that it is compared with, such as `task = swim`.
fn stratum(comparison: &Comparison, group: &Group) -> String {
    let levels = comparison.within.iter().zip(&group.within);
    levels.map(|(key, level)| format!("{key} = {level}")).collect::<Vec<_>>().join(", ")
}

/// Draws a panel, and writes its figures as `STEM-curves-N.svg` and `STEM-runs-N.svg`.
fn panel(
    study: &Study,
    comparison: &Comparison,
    groups: &[Group],
    (out, number): (&Path, usize),
) -> anyhow::Result<Panel> {
    // Only the columns of stats.csv have a history.
    let has_history = comparison.column != "evaluations"
        && !study.curve(&groups[0], &comparison.column)?.is_empty();
    let curved = if has_history { &comparison.column } else { "best" };
    // A level has one colour in every panel, if there are enough to go round.
    let mut levels: Vec<&str> = Vec::new();
    for group in &comparison.groups {
        if levels.len() <= COLOURS.len() && !levels.contains(&group.label.as_str()) {
            levels.push(&group.label);
        }
    }
    let mut series = Vec::new();
    for (place, group) in groups.iter().enumerate() {
        let level = levels.iter().position(|level| *level == group.label);
        let colour = COLOURS[level.filter(|_| levels.len() <= COLOURS.len()).unwrap_or(place)];
        series.push(Series { group, colour, curve: study.curve(group, curved)? });
    }

    let title = stratum(comparison, &groups[0]);
    let save = |kind: &str, column: &str, svg: String| {
        let mut name = out.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{kind}-{number}.svg"));
        files::write(&out.with_file_name(&name), svg.as_bytes())?;
        let (file, svg) = (name.to_string_lossy().into(), BASE64_STANDARD.encode(svg));
        anyhow::Ok(Figure { title: format!("{column} by {}", comparison.by), file, svg })
    };
    let axis = |column: &str| match column {
        "best" | "mean" | "audited" => format!("{column} fitness"),
        _ => column.into(),
    };
    let (curved, last) = (axis(curved), axis(&comparison.column));
    Ok(Panel {
        curves: save("curves", &curved, figures::curves(&title, &curved, &series)?)?,
        spread: save("runs", &last, figures::spread(&title, &last, &series)?)?,
    })
}

fn shared_settings(study: &Study) -> Vec<(String, String)> {
    let mut all = study.conditions().iter().map(|condition| condition.settings.entries());
    let mut shared = all.next().unwrap_or_default();
    shared.retain(|(key, _)| key != "seed");
    all.for_each(|entries| shared.retain(|entry| entries.contains(entry)));
    shared
}

pub(crate) fn write(folder: &Path, question: &QuestionArgs, out: &Path) -> anyhow::Result<()> {
    let study = Study::open(folder)?;
    let mut results = study.results();
    let comparison = question.answer(&mut results)?;
    let (done, all) = (results.done().count(), results.runs.len());

    let strata = comparison.groups.chunk_by(|a, b| a.within == b.within);
    let chunks: Vec<&[Group]> = strata.flat_map(|groups| groups.chunks(COLOURS.len())).collect();
    let drawn = (1..=MOST_PANELS).zip(&chunks);
    let panels = drawn.map(|(number, groups)| panel(&study, &comparison, groups, (out, number)));
    let panels: Vec<Panel> = panels.collect::<Result<_, _>>()?;
    let mut tables = tables(&comparison);
    let shelves = gallery::shelves(&study, &comparison)?;

    let mut notices = Vec::new();
    if done < all {
        notices.push(format!("{} of {all} runs are not done, and are left out.", all - done));
    }
    let is_too_long = tables.iter().any(|rows| rows.len() > MOST_ROWS);
    if is_too_long || chunks.len() > MOST_PANELS || shelves.len() < comparison.groups.len() {
        notices.push("Only the first conditions are shown; `sphyl compare` gives all.".into());
    }
    tables.iter_mut().for_each(|rows| rows.truncate(MOST_ROWS));

    let title = short_name(folder);
    let varied = study.keys().join(" × ");
    let varied = if varied.is_empty() { varied } else { format!(" ({varied})") };
    let conditions = count(study.conditions().len(), "condition");
    let report = Report {
        title: &title,
        summary: format!("A study of {} in {conditions}{varied}", count(all, "run")),
        notices,
        column: &comparison.column,
        panels,
        tables,
        legend: legend(&comparison),
        shelves,
        settings: shared_settings(&study),
        version: env!("CARGO_PKG_VERSION"),
    };
    let html = Page { title: &title, entry: "study.js", served: false }.html(&report)?;
    files::write(out, html.as_bytes())?;
    let (size, figures) = (html.len() as f64 / 1e6, 2 * report.panels.len());
    output::note(format!(
        "wrote {} ({size:.1} MB), and {figures} SVG files beside it",
        out.display()
    ));
    Ok(())
}
