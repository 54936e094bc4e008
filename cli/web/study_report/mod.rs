//! `sphyl report` on a study: a web page, and its figures as SVG files beside it.

mod figures;
mod gallery;
mod tables;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sphyl_evolve::study::{Comparison, Group, Study};

use crate::files;
use crate::input::names::short_name;
use crate::input::question::QuestionArgs;
use crate::terminal::comparison::{RELATIVE, column_name, legend, level, stratum};
use crate::terminal::findings::findings;
use crate::terminal::output::{self, count};
use crate::web::Page;
use figures::{COLOURS, Series};

const MOST_PANELS: usize = 24;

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
    /// Whether its curves are of a contest's own scores.
    relative: bool,
}

/// assets/study.js describes the same data for its script.
#[derive(Serialize)]
struct Report<'a> {
    title: &'a str,
    summary: String,
    notices: Vec<String>,
    findings: Vec<String>,
    panels: Vec<Panel>,
    tables: [tables::Table; 2],
    legend: String,
    shelves: Vec<gallery::Shelf>,
    /// Those that every condition shares.
    settings: Vec<(String, String)>,
    version: &'static str,
}

/// Draws a panel, and writes its figures as `STEM-curves-N.svg` and `STEM-runs-N.svg`.
fn panel(
    study: &Study,
    comparison: &Comparison,
    groups: &[Group],
    (out, number): (&Path, usize),
) -> anyhow::Result<Panel> {
    // Only the columns of stats.csv have a history.
    let cost = study.cost_column(groups[0].runs[0].0);
    let has_history = comparison.column != cost
        && comparison.tested_under.is_empty()
        && !study.curve(&groups[0], &comparison.column)?.is_empty();
    let curved = if has_history { &comparison.column } else { study.usual_column() };
    // A level has one colour in every panel, if there are enough to go round.
    let mut levels: Vec<&str> = Vec::new();
    for group in &comparison.groups {
        if levels.len() <= COLOURS.len() && !levels.contains(&group.label.as_str()) {
            levels.push(&group.label);
        }
    }
    let mut series = Vec::new();
    for (place, group) in groups.iter().enumerate() {
        let shared = levels.iter().position(|level| *level == group.label);
        let colour = COLOURS[shared.filter(|_| levels.len() <= COLOURS.len()).unwrap_or(place)];
        let name = level(comparison, group);
        series.push(Series { group, name, colour, curve: study.curve(group, curved)? });
    }

    let title = stratum(comparison, &groups[0]);
    let save = |kind: &str, column: &str, svg: String| {
        let mut name = out.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{kind}-{number}.svg"));
        files::write(&out.with_file_name(&name), svg.as_bytes())?;
        let (file, svg) = (name.to_string_lossy().into(), BASE64_STANDARD.encode(svg));
        anyhow::Ok(Figure { title: format!("{column} by {}", comparison.by), file, svg })
    };
    let is_relative = |column: &str| groups.iter().any(|group| group.is_relative(column));
    let axis = |column: &str| {
        column_name(column) + if is_relative(column) { ", against its own rivals" } else { "" }
    };
    let relative = is_relative(curved);
    let (curved, last) = (axis(curved), axis(&groups[0].column));
    Ok(Panel {
        relative,
        curves: save("curves", &curved, figures::curves(&title, [cost, &curved], &series)?)?,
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
    let shelves = gallery::shelves(&study, &comparison)?;

    let mut notices = Vec::new();
    if done < all {
        notices.push(format!("{} of {all} runs are not done, and are left out.", all - done));
    }
    if comparison.groups.iter().any(|group| group.is_relative(&group.column)) {
        notices.push(RELATIVE.into());
    }
    let is_too_long = tables::are_cut_short(&comparison);
    if is_too_long || chunks.len() > MOST_PANELS || shelves.len() < comparison.groups.len() {
        notices.push("Only the first conditions are shown; `sphyl compare` gives all.".into());
    }

    let title = short_name(folder);
    let varied = study.keys().join(" × ");
    let varied = if varied.is_empty() { varied } else { format!(" ({varied})") };
    let conditions = count(study.conditions().len(), "condition");
    let report = Report {
        title: &title,
        summary: format!("A study of {} in {conditions}{varied}", count(all, "run")),
        notices,
        findings: findings(&comparison),
        panels,
        tables: tables::tables(&comparison),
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
