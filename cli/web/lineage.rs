//! The champion's line of descent, in pictures.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::Serialize;
use sphyl_evolve::{Ancestry, Config, Creature, Genome, Individual, Operator, Parent};
use sphyl_render::thumbnail;

use super::creature_details::Replay;
use crate::recording::record_trial;

/// A longer line is cut to the ancestors that mattered most.
const MOST_ANCESTORS: usize = 48;
/// These are shown first, and can be played.
const TURNING_POINTS: usize = 12;
/// The pictures of a turning point, of another ancestor, and of a parent that is not listed itself.
const PORTRAIT: [usize; 2] = [390, 260];
const SMALL_PORTRAIT: [usize; 2] = [240, 160];
const THUMBNAIL: [usize; 2] = [108, 72];
/// How far into its trial a creature is pictured, and for how long it is played, in seconds.
const PICTURE_TIME: f64 = 1.5;
const LONGEST_CLIP: f64 = 10.0;
/// Poses and contacts in a turning point's clip.
const CLIP_BUDGET: usize = 5_000;

#[derive(Serialize)]
pub(crate) struct Lineage {
    /// Of the whole line.
    length: usize,
    /// Whether the line stops before the champion, because its file does.
    cut_short: bool,
    #[serde(rename = "chapters")]
    ancestors: Vec<Ancestor>,
    /// By the individual's id. One that grows no body has none.
    portraits: BTreeMap<u64, Portrait>,
}

#[derive(Serialize)]
struct Ancestor {
    place: usize,
    generation: u32,
    operator: Operator,
    mutations: u32,
    child: Relative,
    parents: Vec<Relative>,
    turning_point: bool,
    replay: Option<Replay>,
}

#[derive(Serialize)]
struct Relative {
    id: u64,
    fitness: f64,
}

#[derive(Serialize)]
struct Portrait {
    parts: usize,
    /// In base64.
    png: String,
}

impl Lineage {
    /// `None` if no champion has been logged.
    pub(crate) fn new(ancestry: &Ancestry, settings: &Config, cut_short: bool) -> Option<Self> {
        let line = ancestry.line_of(ancestry.champions().last()?);
        let mut kept: Vec<(usize, bool)> = by_importance(&line)
            .into_iter()
            .take(MOST_ANCESTORS)
            .enumerate()
            .map(|(rank, place)| (place, rank < TURNING_POINTS))
            .collect();
        kept.sort_unstable();

        let mut pictured = BTreeMap::<u64, (&Genome, [usize; 2])>::new();
        for &(place, turning_point) in &kept {
            let child = line[place];
            pictured.insert(
                child.id,
                (&child.genome, if turning_point { PORTRAIT } else { SMALL_PORTRAIT }),
            );
            let parent = line[..place].last().map(|parent| (parent.id, &*parent.genome));
            let mate = child.origin.mate.as_ref();
            let mate = mate.and_then(|mate| Some((mate.id, mate.genome.as_deref()?)));
            for (id, genome) in parent.into_iter().chain(mate) {
                pictured.entry(id).or_insert((genome, THUMBNAIL));
            }
        }
        let portraits = pictured
            .into_par_iter()
            .filter_map(|(id, (genome, size))| Some((id, Portrait::new(genome, settings, size)?)))
            .collect();
        let ancestors = kept
            .into_par_iter()
            .map(|(place, turning_point)| {
                // It is shown against the first rival of the champion of its day.
                let champion = ancestry.champion_at(line[place].generation);
                let mut creature = Creature::of(line[place], settings);
                creature.title = champion.and_then(|champion| champion.title.clone());
                Ancestor::new(line[place], place, turning_point.then_some(&creature))
            })
            .collect();
        Some(Self { length: line.len(), cut_short, ancestors, portraits })
    }
}

/// Places in the line: its two ends, and then by how far each beat all that came before it.
fn by_importance(line: &[&Individual]) -> Vec<usize> {
    let mut record = 0.0;
    let advance = |individual: &&Individual| {
        let advance = individual.score.fitness - record;
        record = individual.score.fitness.max(record);
        advance
    };
    let mut importance: Vec<f64> = line.iter().map(advance).collect();
    importance[0] = f64::INFINITY;
    importance[line.len() - 1] = f64::INFINITY;
    let mut places: Vec<usize> = (0..line.len()).collect();
    places.sort_by(|&a, &b| importance[b].total_cmp(&importance[a]));
    places
}

impl Ancestor {
    /// A turning point comes with the creature to be played.
    fn new(child: &Individual, place: usize, played: Option<&Creature>) -> Self {
        let origin = &child.origin;
        let relative = |parent: &Parent| Relative { id: parent.id, fitness: parent.fitness };
        let replay = played.and_then(|creature| {
            Some(Replay::new(creature, &creature.grow().ok()?, LONGEST_CLIP, CLIP_BUDGET))
        });
        Self {
            place,
            generation: child.generation,
            operator: origin.operator,
            mutations: origin.mutations,
            child: Relative { id: child.id, fitness: child.score.fitness },
            parents: origin.parent.iter().chain(&origin.mate).map(relative).collect(),
            turning_point: played.is_some(),
            replay,
        }
    }
}

impl Portrait {
    fn new(genome: &Genome, settings: &Config, size: [usize; 2]) -> Option<Self> {
        let creature = Creature::new(genome.clone(), settings.clone());
        let phenotype = creature.grow().ok()?;
        let mut plan = creature.trial_plan(&phenotype);
        (plan.arena, plan.duration) = (None, plan.duration.min(PICTURE_TIME));
        let recording = record_trial(&phenotype, plan);
        let png = BASE64_STANDARD.encode(thumbnail(&recording, size));
        Some(Self { parts: recording.frames[0].links.len(), png })
    }
}
