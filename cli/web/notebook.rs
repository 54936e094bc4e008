//! A creature's player alone, for a frame in a notebook.

use serde_json::json;
use sphyl_evolve::Creature;
use sphyl_genome::Phenotype;
use sphyl_render::thumbnail;

use super::{Clip, Page};

/// The seconds that are shown at most, and the poses and contacts of that clip.
const LONGEST_CLIP: f64 = 20.0;
const CLIP_BUDGET: usize = 25_000;

/// The page, and a PNG for wherever no script may run.
pub fn page(creature: &Creature, phenotype: &Phenotype) -> anyhow::Result<(String, Vec<u8>)> {
    let plan = creature.trial_plan(phenotype);
    let (clip, recording) = Clip::record(phenotype, plan, LONGEST_CLIP, CLIP_BUDGET);
    let title = creature.name.as_deref().unwrap_or_default();
    let page = Page { title, entry: "notebook.js", served: false };
    Ok((page.html(&json!({ "title": title, "clip": clip }))?, thumbnail(&recording, [400, 300])))
}
