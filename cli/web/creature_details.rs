//! All that a page shows of one creature.

use serde::Serialize;
use sphyl_evolve::{Creature, Figure, Kind, Measures, Record, Task, Trial};
use sphyl_genome::Phenotype;

use super::clip::Clip;
use super::graphs::{self, GenomeGraph, Unit};
use crate::recording::link_colours;

/// The seconds of a trial that are shown at most.
const LONGEST_CLIP: f64 = 30.0;
/// Poses and contacts: about a megabyte.
const CLIP_BUDGET: usize = 50_000;
/// A swarm or a large body may exceed the budget, to keep this many frames: 10 s at half the rate.
const LEAST_FRAMES: usize = 301;

/// A creature's motion, and the numbers that are shown beside it.
#[derive(Serialize)]
pub(super) struct Replay {
    generation: u32,
    fitness: f64,
    task: Task,
    /// Whether `fitness` holds only against its own rivals.
    relative: bool,
    figures: Vec<Figure>,
    measures: Measures,
    kind: Option<Kind>,
    parts: usize,
    clip: Clip,
}

impl Replay {
    /// Simulates its trial. `longest` and `budget` are those of [`Clip::record`].
    pub(super) fn new(
        creature: &Creature,
        phenotype: &Phenotype,
        longest: f64,
        budget: usize,
    ) -> Self {
        let plan = creature.trial_plan(phenotype);
        let task = creature.settings.task;
        let Record { measures, kind, .. } = Trial::new(phenotype, plan.clone()).run();
        Self {
            generation: creature.generation,
            fitness: creature.fitness,
            task,
            relative: task.is_relative(),
            figures: task.figures(&measures),
            measures,
            kind,
            parts: phenotype.body.links.len(),
            clip: Clip::record(phenotype, plan, longest, budget).0,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct CreatureDetails {
    name: Option<String>,
    #[serde(flatten)]
    replay: Replay,
    colours: Vec<[u8; 3]>,
    genome: Option<GenomeGraph>,
    /// The genome's text form, if it is no graph.
    genome_text: Option<String>,
    brain: Vec<Unit>,
}

impl CreatureDetails {
    /// Simulates its trial.
    pub(crate) fn new(creature: &Creature, phenotype: &Phenotype) -> Self {
        let budget = CLIP_BUDGET.max(LEAST_FRAMES * phenotype.body.links.len());
        let genome = GenomeGraph::new(&creature.genome, phenotype);
        Self {
            name: creature.name.clone(),
            replay: Replay::new(creature, phenotype, LONGEST_CLIP, budget),
            colours: link_colours(phenotype),
            genome_text: genome.is_none().then(|| creature.genome_text()),
            genome,
            brain: graphs::brain_units(phenotype),
        }
    }
}
