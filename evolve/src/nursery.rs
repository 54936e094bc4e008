//! From recipes to scored individuals: conceive, grow, and try those that are new.

use std::sync::Arc;

use rayon::prelude::*;
use sphyl_genome::{Encoding, Inviable, Phenotype, stream};

use crate::confirmation::judge_from_the_top;
use crate::encoding::AnyEncoding;
use crate::search::{BySpecies, Parents, Recipe};
use crate::stats::Totals;
use crate::{
    Bars, Candidate, Config, Control, Genome, Individual, Judgement, Operator, Origin, Parent,
    Score, Status, binary,
};

/// The purpose of the random streams from which children are made.
const BIRTH: u64 = 2;
/// Children are raised this many at a time, to bound the grown bodies in memory. Who is confirmed
/// depends on it, so it cannot depend on the threads.
const BROOD_SIZE: usize = 8192;

/// What raising one generation needs.
pub(crate) struct Nursery<'a> {
    pub(crate) config: &'a Config,
    pub(crate) encoding: &'a AnyEncoding,
    pub(crate) control: &'a Control,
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
        let fitter = |a: &Individual, b: &Individual| a.score.fitness > b.score.fitness;
        let best =
            children.iter().reduce(|best, next| if fitter(next, best) { next } else { best });
        let champion = best.filter(|best| champion.is_none_or(|old| fitter(best, old))).cloned();
        Self { born: vec![children], rescored: None, champion }
    }
}

enum Fate {
    /// It is not worth a trial, for this reason.
    Rejected(&'static str),
    /// It is the very creature that a parent was, and has that parent's score.
    Known(Score),
    /// It needs a trial, under these bars.
    New(Box<Phenotype>, Bars),
}

/// Its [`Score::body_plan`].
pub(crate) fn body_plan(phenotype: &Phenotype) -> u32 {
    crc32fast::hash(&binary::encode(&phenotype.body.tree_shape()))
}

/// The child of a recipe, not yet scored. Each has its own random stream, so that no result
/// depends on the threads.
pub(crate) fn conceive(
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
        Parents::Copy(parent) => (Operator::Copy, Genome::clone(&parent.genome)),
        Parents::Crossover(a, b) => {
            (Operator::Crossover, encoding.crossover(&a.genome, &b.genome, rng))
        }
        Parents::Graft(a, b) => (Operator::Graft, encoding.graft(&a.genome, &b.genome, rng)),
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

impl Nursery<'_> {
    /// One individual for each recipe, numbered from `first_id`, up to the one that uses the run's
    /// last evaluation. `None` if the work was stopped.
    pub(crate) fn raise(
        &self,
        recipes: &[Recipe],
        first_id: u64,
        totals: &mut Totals,
    ) -> Option<Vec<Arc<Individual>>> {
        let mut children = Vec::with_capacity(recipes.len());
        for recipes in recipes.chunks(BROOD_SIZE) {
            let first_id = first_id + children.len() as u64;
            let bear = |(index, recipe): (usize, &Recipe)| {
                let (seed, id) = (self.config.seed, first_id + index as u64);
                let mut child = conceive(self.encoding, seed, self.generation, recipe, id);
                let fate = self.grow(&mut child, recipe);
                (child, fate)
            };
            let (mut born, fates): (Vec<_>, Vec<_>) =
                recipes.par_iter().enumerate().map(bear).unzip();
            let last = self.last_within_budget(&fates, totals);
            born.truncate(last.map_or(fates.len(), |last| last + 1));
            self.score(&fates[..born.len()], &mut born, totals)?;
            children.extend(born.into_iter().map(Arc::new));
            // Freeing the bodies on one thread would keep the others waiting.
            fates.into_par_iter().for_each(drop);
            if last.is_some() {
                break;
            }
        }
        Some(children)
    }

    /// The one of these that would use the run's last evaluation.
    fn last_within_budget(&self, fates: &[Fate], totals: &Totals) -> Option<usize> {
        let before_last = self.config.evaluations.checked_sub(totals.evaluations + 1)?;
        let mut tried = (0..fates.len()).filter(|&index| matches!(fates[index], Fate::New(..)));
        tried.nth(usize::try_from(before_last).ok()?)
    }

    /// A creature that can move, or the name of the reason why there is none.
    pub(crate) fn grow_driven(&self, genome: &Genome) -> Result<Phenotype, &'static str> {
        let phenotype = self.encoding.grow(genome).map_err(Inviable::name)?;
        if phenotype.can_move() { Ok(phenotype) } else { Err(Totals::UNDRIVEN) }
    }

    fn grow(&self, child: &mut Individual, recipe: &Recipe) -> Fate {
        match self.grow_driven(&child.genome) {
            Ok(phenotype) => match self.find_twin(child, &phenotype, recipe) {
                Some(score) => Fate::Known(score),
                None => Fate::New(Box::new(phenotype), recipe.bars),
            },
            Err(reason) => Fate::Rejected(reason),
        }
    }

    /// The score of a parent that was the very same creature. Also notes in the child's origin how
    /// its body differs from its first parent's.
    pub(crate) fn find_twin(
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
            let Ok(elder) = self.encoding.grow(&parent.genome) else { continue };
            if index == 0 {
                child.origin.new_plan = false;
                child.origin.new_shape = !phenotype.has_the_body_of(&elder);
            }
            // Many mutations touch only genes that are not expressed.
            if elder == *phenotype {
                return Some(parent.score);
            }
        }
        None
    }

    fn score(&self, fates: &[Fate], born: &mut [Individual], totals: &mut Totals) -> Option<()> {
        let config = self.config;
        let candidates = fates.iter().filter_map(|fate| match fate {
            Fate::New(phenotype, bars) => {
                Some(Candidate::new(phenotype, config, Some(*bars)).sparing())
            }
            _ => None,
        });
        let mut candidates: Vec<Candidate<'_>> = candidates.collect();
        let judgements = judge_from_the_top(&mut candidates, config, self.control)?;
        let mut judged = candidates.iter().zip(judgements);

        for (child, fate) in born.iter_mut().zip(fates) {
            match fate {
                Fate::Rejected(reason) => totals.reject(reason),
                Fate::Known(score) => {
                    totals.reused += 1;
                    child.score = *score;
                }
                Fate::New(..) => {
                    let (candidate, judgement) = judged.next()?;
                    if judgement.trial.status == Status::Inviable {
                        totals.reject(Inviable::Malformed.name());
                        continue;
                    }
                    totals.count(&judgement);
                    child.score = score_of(candidate, &judgement);
                }
            }
        }
        Some(())
    }
}

pub(crate) fn score_of(candidate: &Candidate<'_>, judgement: &Judgement) -> Score {
    let measures = &judgement.trial.measures;
    let place = |names: [&str; 2]| names.map(|name| measures.get(name).unwrap_or_default());
    Score {
        fitness: judgement.fitness,
        distance: candidate.config.task.progress().of(measures),
        parts: candidate.phenotype.body.links.len() as u32,
        body_plan: body_plan(candidate.phenotype),
        place: candidate.config.search.measures().map(place).unwrap_or_default(),
        confirmed: !judgement.confirmations.is_empty(),
        bars: candidate.bars.unwrap_or_default(),
    }
}
