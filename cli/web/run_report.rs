//! The report on a run, or on one creature.

use std::path::Path;

use serde::Serialize;
use sphyl_evolve::{Audit, Config, Execution, audit};

use super::{CreatureDetails, Lineage, Overview, Page, RunData};
use crate::files;
use crate::terminal::output;

#[derive(Serialize)]
struct Report<'a> {
    overview: Overview<'a>,
    champion: Option<CreatureDetails>,
    audit: Option<Audit>,
    #[serde(rename = "story")]
    lineage: Option<Lineage>,
    settings: Vec<(String, String)>,
    version: &'static str,
}

pub(crate) fn write(run: &Path, out: &Path) -> anyhow::Result<()> {
    let mut data = RunData::open(run)?;
    let grown = data.grow_champion();
    for notice in &data.notices {
        output::warn(format!("{}: {notice}", run.display()));
    }

    let champion = data.champion.as_ref().zip(grown.as_ref());
    let settings = data.settings();
    let report = Report {
        overview: data.overview(),
        champion: champion.map(|(creature, phenotype)| CreatureDetails::new(creature, phenotype)),
        audit: champion.and_then(|(creature, phenotype)| {
            audit(phenotype, &creature.trial_plan(phenotype), &Execution::default())
        }),
        lineage: settings.and_then(|settings| {
            Lineage::new(&data.ancestry, settings, data.ancestry_is_cut_short())
        }),
        settings: settings.map(Config::entries).unwrap_or_default(),
        version: env!("CARGO_PKG_VERSION"),
    };
    let html = Page { title: &data.title, entry: "report.js", served: false }.html(&report)?;
    files::write(out, html.as_bytes())?;
    output::note(format!("wrote {} ({:.1} MB)", out.display(), html.len() as f64 / 1e6));
    Ok(())
}
