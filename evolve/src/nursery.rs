//! From recipes to scored individuals: breed, grow, and try those that are new.

use std::sync::Arc;

use rayon::prelude::*;
use sphyl_genome::{Encoding, Inviable, Phenotype, stream};

use crate::encoding::AnyEncoding;
use crate::search::{Parents, Recipe};
use crate::stats::Totals;
use crate::trial::tree_shape;
use crate::{
    Bars, Candidate, Config, Control, Genome, Individual, Operator, Origin, Parent, Score, Status,
    binary, judge,
};

/// The purpose of the random streams from which children are made.
const BIRTH: u64 = 2;
/// Children are raised this many at a time for each thread, to bound the grown bodies in memory.
const CHILDREN_PER_THREAD: usize = 1024;

/// What raising one generation needs.
pub(crate) struct Nursery<'a> {
    pub(crate) config: &'a Config,
    pub(crate) encoding: &'a AnyEncoding,
    pub(crate) control: &'a Control,
    pub(crate) generation: u32,
    pub(crate) bars: Bars,
}

enum Fate {
    Inviable(Inviable),
    /// No effector is wired to anything, so it cannot move.
    Undriven,
    /// It is the very creature that a parent was, and has that parent's score.
    Known(Score),
    /// It needs a trial. The number is its [`Score::body_plan`].
    New(Box<Phenotype>, u32),
}

fn body_plan(phenotype: &Phenotype) -> u32 {
    crc32fast::hash(&binary::encode(&tree_shape(&phenotype.body)))
}

impl Nursery<'_> {
    /// One individual for each recipe, numbered from `first_id`; `None` if the work was stopped.
    pub(crate) fn raise(
        &self,
        recipes: &[Recipe],
        first_id: u64,
        totals: &mut Totals,
    ) -> Option<Vec<Arc<Individual>>> {
        let mut children = Vec::with_capacity(recipes.len());
        for recipes in recipes.chunks(CHILDREN_PER_THREAD * rayon::current_num_threads()) {
            let first_id = first_id + children.len() as u64;
            let conceive = |(index, recipe): (usize, &Recipe)| {
                let child = self.breed(recipe, first_id + index as u64);
                let fate = self.grow(&child.genome, recipe);
                (child, fate)
            };
            let (mut born, fates): (Vec<_>, Vec<_>) =
                recipes.par_iter().enumerate().map(conceive).unzip();
            self.score(&mut born, &fates, totals)?;
            children.extend(born.into_iter().map(Arc::new));
            // Freeing the bodies on one thread would keep the others waiting.
            fates.into_par_iter().for_each(drop);
        }
        Some(children)
    }

    /// Each child has its own random stream, so that no result depends on the threads.
    fn breed(&self, recipe: &Recipe, id: u64) -> Individual {
        let (encoding, rng) = (self.encoding, &mut stream(self.config.seed, &[BIRTH, id]));
        let (operator, mut genome) = match &recipe.parents {
            Parents::None => (Operator::Random, encoding.random(rng)),
            Parents::Copy(parent) => (Operator::Copy, Genome::clone(&parent.genome)),
            Parents::Crossover(a, b) => {
                (Operator::Crossover, encoding.crossover(&a.genome, &b.genome, rng))
            }
            Parents::Graft(a, b) => (Operator::Graft, encoding.graft(&a.genome, &b.genome, rng)),
        };
        encoding.mutate(&mut genome, recipe.mutations as usize, rng);

        let remember =
            |one: &Individual, genome| Parent { id: one.id, fitness: one.score.fitness, genome };
        let [parent, mate] = recipe.parents.both();
        let origin = Origin {
            operator,
            mutations: recipe.mutations,
            parent: parent.map(|parent| remember(parent, None)),
            mate: mate.map(|mate| remember(mate, Some(mate.genome.clone()))),
        };
        let (generation, genome) = (self.generation, Arc::new(genome));
        Individual { id, generation, genome, score: Score::default(), origin }
    }

    fn grow(&self, genome: &Genome, recipe: &Recipe) -> Fate {
        let phenotype = match self.encoding.grow(genome) {
            Ok(phenotype) if phenotype.brain.drives_an_effector() => phenotype,
            Ok(_) => return Fate::Undriven,
            Err(reason) => return Fate::Inviable(reason),
        };
        let plan = body_plan(&phenotype);
        // Many mutations touch only genes that are not expressed.
        let is_twin = |parent: &&Arc<Individual>| {
            let grows_alike = || self.encoding.grow(&parent.genome).is_ok_and(|p| p == phenotype);
            parent.score.body_plan == plan && (*parent.genome == *genome || grows_alike())
        };
        match recipe.parents.both().into_iter().flatten().find(is_twin) {
            Some(twin) => Fate::Known(twin.score),
            None => Fate::New(Box::new(phenotype), plan),
        }
    }

    fn score(&self, born: &mut [Individual], fates: &[Fate], totals: &mut Totals) -> Option<()> {
        let (config, bars) = (self.config, Some(self.bars));
        let candidates = fates.iter().filter_map(|fate| match fate {
            Fate::New(phenotype, _) => Some(Candidate { phenotype, config, bars }),
            _ => None,
        });
        let candidates: Vec<Candidate<'_>> = candidates.collect();
        let mut judgements = judge(&candidates, self.control)?.into_iter();

        for (child, fate) in born.iter_mut().zip(fates) {
            match fate {
                Fate::Inviable(reason) => totals.reject(reason.name()),
                Fate::Undriven => totals.reject(Totals::UNDRIVEN),
                Fate::Known(score) => {
                    totals.reused += 1;
                    child.score = *score;
                }
                Fate::New(phenotype, body_plan) => {
                    let judgement = judgements.next()?;
                    if judgement.trial.status == Status::Inviable {
                        totals.reject(Inviable::Malformed.name());
                        continue;
                    }
                    totals.count(&judgement);
                    child.score = Score {
                        fitness: judgement.fitness,
                        distance: judgement.trial.measures.distance,
                        parts: phenotype.body.links.len() as u32,
                        body_plan: *body_plan,
                        bars: self.bars,
                    };
                }
            }
        }
        Some(())
    }
}
