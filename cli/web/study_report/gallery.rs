//! Champions from each group of a study, with a picture and a clip.

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::Serialize;
use sphyl_evolve::Creature;
use sphyl_evolve::study::{Comparison, Group, Slot, Study};
use sphyl_render::thumbnail;

use crate::terminal::comparison::{column_name, level, stratum};
use crate::web::Clip;

const MOST_CHAMPIONS: usize = 48;
const MOST_OF_A_GROUP: usize = 4;
const PICTURE_SIZE: [usize; 2] = [330, 220];
const LONGEST_CLIP: f64 = 10.0;
/// Poses and contacts: about 120 kB.
const CLIP_BUDGET: usize = 6000;

#[derive(Serialize)]
struct Champion {
    seed: u64,
    folder: String,
    /// In the column that is compared; 1 is the highest.
    rank: usize,
    value: f64,
    parts: usize,
    /// Its task's own figure, such as `jump 0.92 m`.
    headline: Option<String>,
    /// A body that does not grow has neither.
    png: Option<String>,
    clip: Option<Clip>,
}

#[derive(Serialize)]
pub(super) struct Shelf {
    title: String,
    /// What its champions' values are.
    column: String,
    runs: usize,
    champions: Vec<Champion>,
}

fn champion(study: &Study, (slot, value): (Slot, f64), rank: usize) -> anyhow::Result<Champion> {
    let creature = Creature::open(&study.run_folder(slot))?;
    let (seed, folder) = (slot.seed, study.run_name(slot));
    let mut champion =
        Champion { seed, folder, rank, value, parts: 0, headline: None, png: None, clip: None };
    if let Ok(phenotype) = creature.grow() {
        let plan = creature.trial_plan(&phenotype);
        let (clip, recording) = Clip::record(&phenotype, plan, LONGEST_CLIP, CLIP_BUDGET);
        champion.headline = creature.headline(&phenotype).map(|figure| figure.to_string());
        champion.parts = phenotype.body.links.len();
        champion.png = Some(BASE64_STANDARD.encode(thumbnail(&recording, PICTURE_SIZE)));
        champion.clip = Some(clip);
    }
    Ok(champion)
}

/// From each group, runs at even ranks from its highest to its lowest, and not just its best.
pub(super) fn shelves(study: &Study, comparison: &Comparison) -> anyhow::Result<Vec<Shelf>> {
    let groups = &comparison.groups[..comparison.groups.len().min(MOST_CHAMPIONS)];
    let shelf = |group: &Group| {
        let runs = group.runs.len();
        let count = (MOST_CHAMPIONS / groups.len()).min(MOST_OF_A_GROUP).min(runs);
        let ranks = (0..count).into_par_iter().map(|k| 1 + k * (runs - 1) / (count - 1).max(1));
        let champions = ranks.map(|rank| champion(study, group.runs[runs - rank], rank));
        let title = [stratum(comparison, group), level(comparison, group)];
        let title =
            title.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
        Ok(Shelf {
            title,
            column: column_name(&group.column),
            runs,
            champions: champions.collect::<anyhow::Result<_>>()?,
        })
    };
    groups.par_iter().map(shelf).collect()
}
