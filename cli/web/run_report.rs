//! The report on a run, a pond or one creature.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::Serialize;
use sphyl_evolve::{Audit, Config, Execution, Kind, RunFolder, audit};
use sphyl_render::Viewpoint;

use super::creature_details::Replay;
use super::measure_history::MeasureHistory;
use super::{CreatureDetails, Lineage, Overview, Page, RunData};
use crate::files;
use crate::recording::pond::{self, Scene};
use crate::terminal::output;

/// The seconds that are shown of each kind, and the poses and contacts of that clip.
const KIND_CLIP: f64 = 10.0;
const KIND_BUDGET: usize = 12_000;
const POND_PICTURE: [usize; 2] = [1400, 860];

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
    /// A PNG of a whole pond, in base64.
    pond: Option<String>,
    settings: Vec<(String, String)>,
    version: &'static str,
}

pub(crate) fn write(run: &Path, out: &Path) -> anyhow::Result<()> {
    let mut data = RunData::open(run)?;
    let grown = data.grow_champion();
    let pond_folder = RunFolder::open(run).ok().filter(RunFolder::is_pond);
    let pond = pond_folder.as_ref().and_then(|folder| visit_pond(folder, &mut data));
    for notice in &data.notices {
        output::warn(format!("{}: {notice}", run.display()));
    }

    let champion = data.champion.as_ref().zip(grown.as_ref());
    let settings = data.settings();
    let leaders = if pond_folder.is_some() { Vec::new() } else { data.sampled_champions() };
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
        measures: MeasureHistory::new(&leaders),
        pond,
        settings: if pond_folder.is_some() { data.config() } else { settings }
            .map(Config::entries)
            .unwrap_or_default(),
        version: env!("CARGO_PKG_VERSION"),
    };
    let html = Page { title: &data.title, entry: "report.js", served: false }.html(&report)?;
    files::write(out, html.as_bytes())?;
    output::note(format!("wrote {} ({:.1} MB)", out.display(), html.len() as f64 / 1e6));
    Ok(())
}

/// Gives `data` the fastest of each kind, and draws the pond if any swimmer is alive.
fn visit_pond(folder: &RunFolder, data: &mut RunData) -> Option<String> {
    let mut pond = data.keep(folder, pond::open(folder, None)).filter(|it| !it.is_extinct())?;
    data.gallery = pond.gallery();
    data.gallery.par_iter_mut().for_each(|(_, creature)| drop(creature.score()));
    let footage = pond.watch(&Execution::default());
    let scene = Scene::new(&footage, &pond.config().pond, 0..1);
    let picture = scene.draw(0, &pond.config().pond, (POND_PICTURE, Viewpoint::default()), None);
    Some(BASE64_STANDARD.encode(picture.png()))
}
