//! The report on a run, or on one creature.

use std::path::Path;

use serde::Serialize;
use sphyl_evolve::{Audit, Config, Control, audit};

use super::{Overview, Page, Reading, Specimen, Story};
use crate::files;
use crate::terminal::output;

#[derive(Serialize)]
struct Report<'a> {
    overview: Overview<'a>,
    champion: Option<Specimen>,
    audit: Option<Audit>,
    story: Option<Story>,
    settings: Vec<(String, String)>,
    version: &'static str,
}

pub(crate) fn write(run: &Path, out: &Path) -> anyhow::Result<()> {
    let mut reading = Reading::open(run)?;
    let grown = reading.grow_champion();
    for notice in &reading.notices {
        output::warn(format!("{}: {notice}", run.display()));
    }

    let champion = reading.champion.as_ref().zip(grown.as_ref());
    let settings = reading.settings();
    let report = Report {
        overview: reading.overview(),
        champion: champion.map(|(creature, phenotype)| Specimen::new(creature, phenotype)),
        audit: champion.and_then(|(creature, phenotype)| {
            audit(phenotype, &creature.trial_plan(phenotype), &Control::default())
        }),
        story: settings.and_then(|settings| {
            Story::new(&reading.ancestry, settings, reading.ancestry_is_cut_short())
        }),
        settings: settings.map(Config::entries).unwrap_or_default(),
        version: env!("CARGO_PKG_VERSION"),
    };
    let html = Page { title: &reading.title, entry: "report.js", served: false }.html(&report)?;
    files::write(out, html.as_bytes())?;
    output::note(format!("wrote {} ({:.1} MB)", out.display(), html.len() as f64 / 1e6));
    Ok(())
}
