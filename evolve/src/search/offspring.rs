//! From recipes to scored individuals: reproduce, grow, and try those that are new.

use std::sync::Arc;

use rayon::prelude::*;
use sphyl_genome::{Encoding, Inviable, Phenotype, stream};

use super::{BySpecies, Parents, Recipe};
use crate::binary;
use crate::encoding::{AnyEncoding, Genome};
use crate::evaluate::{Candidate, Evaluation, NicheThresholds, evaluate_from_the_top};
use crate::formula::Formula;
use crate::population::{Individual, Operator, Origin, Parent, Score, Thresholds, Totals};
use crate::settings::Config;
use crate::trial::{Execution, Kind, Status};

/// The purpose of the random streams from which children are made.
const BIRTH: u64 = 2;
/// Children are made this many at a time, to bound the grown bodies in memory. Who is confirmed
/// depends on it, so it cannot depend on the threads.
pub(super) const CHILDREN_AT_ONCE: usize = 8192;

/// Makes and scores one generation's children.
pub(crate) struct Offspring<'a> {
    pub(crate) config: &'a Config,
    pub(crate) encoding: &'a AnyEncoding,
    pub(crate) execution: &'a Execution,
    pub(crate) generation: u32,
}

/// What a generation came to.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) born: BySpecies,
    /// The survivors, if they were scored again.
    pub(crate) rescored: Option<BySpecies>,
    /// One who takes the lead.
    pub(crate) champion: Option<Arc<Individual>>,
}

impl Outcome {
    /// Where scores keep, the lead passes only to a child that beats the champion.
    pub(crate) fn of(children: Vec<Arc<Individual>>, champion: Option<&Arc<Individual>>) -> Self {
        let beats = |best: &&Arc<Individual>| {
            champion.is_none_or(|old| best.score.fitness > old.score.fitness)
        };
        let champion = fittest(&children).filter(beats).cloned();
        Self { born: vec![children], rescored: None, champion }
    }
}

/// Of equals, the first.
pub(crate) fn fittest(individuals: &[Arc<Individual>]) -> Option<&Arc<Individual>> {
    individuals
        .iter()
        .reduce(|best, next| if next.score.fitness > best.score.fitness { next } else { best })
}

/// What came of growing a child.
pub(super) enum Grown {
    /// It is not worth a trial, for this reason.
    Rejected(&'static str),
    /// It is the very creature that a parent was, and has that parent's score.
    Known(Score),
    /// It needs a trial, under these thresholds. Its first parent was of this kind.
    New(Box<Phenotype>, Thresholds, Option<Kind>),
}

/// Its [`Score::body_plan`].
fn body_plan(phenotype: &Phenotype) -> u32 {
    crc32fast::hash(&binary::encode(&phenotype.body.tree_shape()))
}

/// The child of a recipe, not yet scored. Each has its own random stream, so that no result
/// depends on the threads.
pub(crate) fn reproduce(
    encoding: &AnyEncoding,
    seed: u64,
    generation: u32,
    recipe: &Recipe,
    id: u64,
) -> Individual {
    let rng = &mut stream(seed, &[BIRTH, id]);
    let (operator, mut genome) = match &recipe.parents {
        Parents::None if recipe.simplest => (Operator::Random, encoding.simplest(rng)),
        Parents::None => (Operator::Random, encoding.random(rng)),
        Parents::Founder(genome) => (Operator::Founder, Genome::clone(genome)),
        Parents::Copy(parent) => (Operator::Copy, Genome::clone(parent.heritable())),
        Parents::Crossover(a, b) => {
            (Operator::Crossover, encoding.crossover(a.heritable(), b.heritable(), rng))
        }
        Parents::Graft(a, b) => {
            (Operator::Graft, encoding.graft(a.heritable(), b.heritable(), rng))
        }
    };
    let count = recipe.mutations as usize;
    match recipe.scope.filter(|_| count > 0) {
        Some(scope) => encoding.mutate_only(scope, &mut genome, count, rng),
        None => encoding.mutate(&mut genome, count, rng),
    }

    let remember =
        |one: &Individual, genome| Parent { id: one.id, fitness: one.score.fitness, genome };
    let [parent, mate] = recipe.parents.both();
    let origin = Origin {
        mutations: recipe.mutations,
        parent: parent.map(|parent| remember(parent, None)),
        mate: mate.map(|mate| remember(mate, Some(mate.genome.clone()))),
        ..Origin::new(operator)
    };
    Individual {
        id,
        generation,
        genome: Arc::new(genome),
        score: Score::default(),
        origin,
        title: None,
    }
}

impl Offspring<'_> {
    /// One individual for each recipe, numbered from `first_id`, up to the one that uses the run's
    /// last evaluation. `None` if the work was stopped.
    pub(crate) fn produce(
        &self,
        recipes: &[Recipe],
        niches: &NicheThresholds,
        first_id: u64,
        totals: &mut Totals,
    ) -> Option<Vec<Arc<Individual>>> {
        let mut children = Vec::with_capacity(recipes.len());
        for recipes in recipes.chunks(CHILDREN_AT_ONCE) {
            let first_id = first_id + children.len() as u64;
            let make = |index: usize, recipe: &Recipe| {
                let (seed, id) = (self.config.seed, first_id + index as u64);
                let mut child = reproduce(self.encoding, seed, self.generation, recipe, id);
                let outcome = self.grow(&mut child, recipe);
                (child, outcome)
            };
            let (mut born, outcomes): (Vec<_>, Vec<_>) =
                self.each(recipes, make)?.into_iter().unzip();
            let last = self.last_within_budget(&outcomes, totals);
            born.truncate(last.map_or(outcomes.len(), |last| last + 1));
            self.score(&outcomes[..born.len()], niches, &mut born, totals)?;
            self.tune(&mut born, recipes, niches, totals)?;
            children.extend(born.into_iter().map(Arc::new));
            // Freeing the bodies on one thread would keep the others waiting.
            outcomes.into_par_iter().for_each(drop);
            if last.is_some() {
                break;
            }
        }
        Some(children)
    }

    /// Does `work` to each item and its index, on all threads. `None` if that was stopped.
    pub(super) fn each<T: Sync, U: Send>(
        &self,
        items: &[T],
        work: impl Fn(usize, &T) -> U + Sync,
    ) -> Option<Vec<U>> {
        let unless_stopped = |(index, item)| (!self.execution.stopped()).then(|| work(index, item));
        items.par_iter().enumerate().map(unless_stopped).collect()
    }

    /// The one of these that would use the run's last evaluation.
    fn last_within_budget(&self, outcomes: &[Grown], totals: &Totals) -> Option<usize> {
        let before_last = self.config.evaluations.checked_sub(totals.evaluations + 1)?;
        let mut tried =
            (0..outcomes.len()).filter(|&index| matches!(outcomes[index], Grown::New(..)));
        tried.nth(usize::try_from(before_last).ok()?)
    }

    /// A creature that can move, or the name of the reason why there is none.
    pub(super) fn grow_driven(&self, genome: &Genome) -> Result<Phenotype, &'static str> {
        let phenotype = self.encoding.grow(genome).map_err(Inviable::name)?;
        if phenotype.can_move() { Ok(phenotype) } else { Err(Totals::UNDRIVEN) }
    }

    fn grow(&self, child: &mut Individual, recipe: &Recipe) -> Grown {
        match self.grow_driven(&child.genome) {
            Ok(phenotype) => match self.find_twin(child, &phenotype, recipe) {
                Some(score) => Grown::Known(score),
                None => {
                    let kind = recipe.parents.both()[0].and_then(|parent| parent.score.kind);
                    Grown::New(Box::new(phenotype), recipe.thresholds, kind)
                }
            },
            Err(reason) => Grown::Rejected(reason),
        }
    }

    /// The score of a parent that was the very same creature. Also notes in the child's origin how
    /// its body differs from its first parent's.
    pub(super) fn find_twin(
        &self,
        child: &mut Individual,
        phenotype: &Phenotype,
        recipe: &Recipe,
    ) -> Option<Score> {
        let plan = body_plan(phenotype);
        for (index, parent) in recipe.parents.both().into_iter().flatten().enumerate() {
            if parent.score.body_plan != plan {
                continue;
            }
            let Ok(grown) = self.encoding.grow(&parent.genome) else { continue };
            if index == 0 {
                child.origin.new_plan = false;
                child.origin.new_shape = !phenotype.has_the_body_of(&grown);
            }
            // Many mutations touch only genes that are not expressed.
            if grown == *phenotype {
                return Some(parent.score);
            }
        }
        None
    }

    pub(super) fn score(
        &self,
        outcomes: &[Grown],
        niches: &NicheThresholds,
        born: &mut [Individual],
        totals: &mut Totals,
    ) -> Option<()> {
        let config = self.config;
        let genomes = Vec::from_iter(born.iter().map(|child| child.genome.clone()));
        let candidates =
            outcomes.iter().zip(&genomes).filter_map(|(outcome, genome)| match outcome {
                Grown::New(phenotype, thresholds, kind) => Some(
                    Candidate::new(phenotype, config, Some(*thresholds))
                        .grown_from(genome, &[])
                        .born_of(*kind)
                        .measuring_only_what_is_read(),
                ),
                _ => None,
            });
        let mut candidates: Vec<Candidate<'_>> = candidates.collect();
        let evaluations =
            evaluate_from_the_top(&mut candidates, None, niches, config, self.execution)?;
        let mut evaluated = candidates.iter().zip(evaluations);

        for (child, outcome) in born.iter_mut().zip(outcomes) {
            match outcome {
                Grown::Rejected(reason) => totals.reject(reason),
                Grown::Known(score) => {
                    totals.reused += 1;
                    child.score = *score;
                }
                Grown::New(..) => {
                    let (candidate, evaluation) = evaluated.next()?;
                    if evaluation.trial.status == Status::Inviable {
                        totals.reject(Inviable::Malformed.name());
                        continue;
                    }
                    totals.count(&evaluation);
                    child.score = score_of(candidate, &evaluation);
                }
            }
        }
        Some(())
    }
}

pub(super) fn score_of(candidate: &Candidate<'_>, evaluation: &Evaluation) -> Score {
    let measures = &evaluation.trial.measures;
    let Config { task, fitness, search, .. } = candidate.config;
    let place = |axis: Formula| {
        let value = axis.value(task.definition().fitness(measures, fitness), measures);
        if value.is_finite() { value.max(-Formula::MAX_VALUE) } else { 0.0 }
    };
    Score {
        fitness: if candidate.is_stray { 0.0 } else { evaluation.fitness },
        distance: task.progress().of(measures),
        parts: candidate.phenotype.body.links.len() as u32,
        body_plan: body_plan(candidate.phenotype),
        place: search.axes().map(|axes| axes.map(place)).unwrap_or_default(),
        kind: evaluation.trial.kind.filter(|_| search.has_niches()),
        confirmed: !evaluation.confirmations.is_empty(),
        bars: candidate.bars.unwrap_or_default(),
        ..Score::default()
    }
}
