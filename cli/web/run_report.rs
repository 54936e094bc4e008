//! The report on a run, or on one creature.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use sphyl_evolve::{Audit, Config, Execution, Kind, audit};

use super::creature_details::Replay;
use super::measure_history::MeasureHistory;
use super::{CreatureDetails, Lineage, Overview, Page, RunData};
use crate::files;
use crate::terminal::output;

/// The seconds that are shown of each kind, and the poses and contacts of that clip.
const KIND_CLIP: f64 = 10.0;
const KIND_BUDGET: usize = 12_000;

#[derive(Serialize)]
struct Report<'a> {
    overview: Overview<'a>,
    champion: Option<CreatureDetails>,
    audit: Option<Audit>,
    #[serde(rename = "story")]
    lineage: Option<Lineage>,
    /// The best of each kind.
    kinds: Vec<(Kind, Replay)>,
    measures: MeasureHistory,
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
        kinds: data
            .gallery
            .par_iter()
            .filter_map(|(kind, best)| {
                Some((*kind, Replay::new(best, &best.grow().ok()?, KIND_CLIP, KIND_BUDGET)))
            })
            .collect(),
        measures: MeasureHistory::new(&data.sampled_champions()),
        settings: settings.map(Config::entries).unwrap_or_default(),
        version: env!("CARGO_PKG_VERSION"),
    };
    let html = Page { title: &data.title, entry: "report.js", served: false }.html(&report)?;
    files::write(out, html.as_bytes())?;
    output::note(format!("wrote {} ({:.1} MB)", out.display(), html.len() as f64 / 1e6));
    Ok(())
}
