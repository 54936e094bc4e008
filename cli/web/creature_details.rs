//! All that a page shows of one creature.

use serde::Serialize;
use sphyl_evolve::{Creature, Measures, Task, Trial};
use sphyl_genome::Phenotype;

use super::clip::Clip;
use super::graphs::{self, GenomeGraph, Unit};
use crate::recording::{link_colours, record_trial};

/// The seconds of a trial that are shown at most.
const LONGEST_CLIP: f64 = 30.0;
/// Poses and contacts: about a megabyte.
const CLIP_BUDGET: usize = 50_000;
/// A swarm or a large body may exceed the budget, to keep this many frames: 10 s at half the rate.
const LEAST_FRAMES: usize = 301;

#[derive(Serialize)]
pub(crate) struct CreatureDetails {
    name: Option<String>,
    generation: u32,
    fitness: f64,
    task: Task,
    measures: Measures,
    colours: Vec<[u8; 3]>,
    clip: Clip,
    genome: Option<GenomeGraph>,
    /// The genome's text form, if it is no graph.
    genome_text: Option<String>,
    brain: Vec<Unit>,
}

impl CreatureDetails {
    /// Simulates its trial.
    pub(crate) fn new(creature: &Creature, phenotype: &Phenotype) -> Self {
        let mut plan = creature.trial_plan(phenotype);
        let measures = Trial::new(phenotype, plan.clone()).run().measures;
        plan.duration = plan.duration.min(LONGEST_CLIP);
        let budget = CLIP_BUDGET.max(LEAST_FRAMES * phenotype.body.links.len());
        let genome = GenomeGraph::new(&creature.genome, phenotype);
        Self {
            name: creature.name.clone(),
            generation: creature.generation,
            fitness: creature.fitness,
            task: creature.settings.task,
            colours: link_colours(phenotype),
            clip: Clip::new(&record_trial(phenotype, plan), measures.mass, budget),
            measures,
            genome_text: genome.is_none().then(|| creature.genome_text()),
            genome,
            brain: graphs::brain_units(phenotype),
        }
    }
}
