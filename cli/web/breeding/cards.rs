//! What the page shows of a set: each candidate's motion and genes, and a picture for the history.

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::Serialize;
use sphyl_evolve::breeding::{Candidates, Role, Step};
use sphyl_evolve::{Creature, Genome, Measures, Task, TrialPlan};
use sphyl_genome::{Mechanism, Phenotype};
use sphyl_render::thumbnail;

use super::swarms;
use crate::recording::{is_about_travel, record_and_measure, record_trial};
use crate::web::Clip;

/// The seconds that a body moves before its clip begins again.
const CLIP_DURATION: f64 = 12.0;
/// Poses: 30 frames a second for a body of up to 64 links.
const CLIP_BUDGET: usize = 64 * 361;
const PORTRAIT_SIZE: [usize; 2] = [132, 88];
const PORTRAIT_TIME: f64 = 0.6;

#[derive(Serialize)]
pub(super) struct Card {
    role: Role,
    name: Option<String>,
    task: Task,
    genes: String,
    /// The URL of its drawing, if its encoding has one.
    drawing: Option<String>,
    /// A swarm has none: its frames are streamed.
    clip: Option<Clip>,
    /// From start to end of the clip, in m/s.
    speed: f64,
    /// What its caption gives in place of that, if its task is not about travel.
    headline: Option<String>,
}

fn plan(creature: &Creature, phenotype: &Phenotype, duration: f64) -> TrialPlan {
    let mut plan = creature.trial_plan(phenotype);
    plan.duration = duration;
    plan
}

fn svg_url(svg: &str) -> String {
    format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(svg))
}

fn drawing(creature: &Creature) -> Option<String> {
    let Genome::Biomorph(genome) = &creature.genome else { return None };
    Some(svg_url(&genome.svg()))
}

fn headline(creature: &Creature, measures: &Measures) -> Option<String> {
    let task = Some(creature.settings.task).filter(|&task| !is_about_travel(task))?;
    task.figures(measures).first().map(ToString::to_string)
}

/// Simulates the bodies, in one batch.
pub(super) fn cards(set: &Candidates) -> anyhow::Result<Vec<Card>> {
    let grown = set.members.iter().map(|member| member.creature.grow());
    let grown: Vec<Phenotype> = grown.collect::<Result<_, _>>()?;
    let has_clip = |phenotype: &Phenotype| !matches!(phenotype.mechanism, Mechanism::Swarm(_));
    let bodies = grown.iter().zip(&set.members).filter(|(phenotype, _)| has_clip(phenotype));
    let bodies = bodies
        .map(|(phenotype, member)| (phenotype, plan(&member.creature, phenotype, CLIP_DURATION)));
    let mut recordings = record_and_measure(&bodies.collect::<Vec<_>>()).into_iter();
    let recordings: Vec<_> = grown
        .iter()
        .map(|phenotype| has_clip(phenotype).then(|| recordings.next()).flatten())
        .collect();

    let cards = set.members.par_iter().zip(recordings).map(|(member, recording)| Card {
        role: member.role,
        name: member.creature.name.clone(),
        task: member.creature.settings.task,
        genes: member.creature.genome_text(),
        drawing: drawing(&member.creature),
        speed: recording.as_ref().map_or(0.0, |(it, _)| it.distance(CLIP_DURATION) / CLIP_DURATION),
        headline: recording.as_ref().and_then(|(_, measures)| headline(&member.creature, measures)),
        clip: recording.map(|(recording, _)| Clip::light(recording, CLIP_BUDGET)),
    });
    Ok(cards.collect())
}

/// The URL of a small picture of the candidate that a set was made from.
pub(super) fn portrait(set: &Candidates) -> anyhow::Result<String> {
    let place = if let Step::Edit(place) = set.step { place } else { 0 };
    let creature = &set.members[place].creature;
    if let Some(drawing) = drawing(creature) {
        return Ok(drawing);
    }
    let phenotype = creature.grow()?;
    if let Mechanism::Swarm(recipe) = &phenotype.mechanism {
        return Ok(svg_url(&swarms::snapshot(recipe)));
    }
    let recording = record_trial(&phenotype, plan(creature, &phenotype, PORTRAIT_TIME));
    let png = thumbnail(&recording, PORTRAIT_SIZE);
    Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)))
}
