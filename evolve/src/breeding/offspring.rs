//! From picks to the children that are shown: ask the search, grow, preview, keep the best.

use std::sync::Arc;

use rayon::prelude::*;
use sphyl_genome::{Encoding, Mechanism, Phenotype, stream};

use super::by_eye::{BATCH, ByEye};
use super::preview::Preview;
use super::{Member, Role};
use crate::encoding::AnyEncoding;
use crate::error::Error;
use crate::population::{Creature, Individual, Operator, Origin, Score};
use crate::search::{Search, reproduce};
use crate::settings::Config;

/// The least [`Preview::difference`] and [`Preview::liveliness`] that the eye notices in a small picture.
const VISIBLE_DIFFERENCE: f64 = 0.04;
const VISIBLE_MOTION: f64 = 0.03;
/// Random creatures are the farthest travellers of at least this many batches...
const LEAST_RANDOM_BATCHES: usize = 3;
/// ...and no candidates are chosen from more than this many.
const MOST_RANDOM_BATCHES: usize = 16;
const MOST_BATCHES: usize = 3;

/// What the children of one set of candidates share.
pub(super) struct Parentage<'a> {
    pub(super) config: &'a Config,
    /// Of this set alone.
    pub(super) seed: u64,
    pub(super) generation: u32,
    pub(super) mutations: u32,
}

struct Child {
    individual: Individual,
    /// `None` for one that is not previewed.
    preview: Option<Preview>,
}

impl Parentage<'_> {
    /// Up to `count` children of no parent, one or two. All are viable and of distinct genomes, and
    /// if enough can be found they move and visibly differ from their parents and each other.
    pub(super) fn children(
        &self,
        parents: &[&Creature],
        count: usize,
    ) -> Result<Vec<Member>, Error> {
        let encoding = AnyEncoding::new(self.config)?;
        let mut search = ByEye::new(self.mutations);
        search.tell(self.config, parents.iter().zip(0..).map(picked).collect());
        let known = self.preview(&encoding, search.population().iter().map(|one| (**one).clone()));

        let liveliness = known.iter().flat_map(|one| &one.preview).map(Preview::liveliness);
        let least_motion = liveliness.fold(VISIBLE_MOTION, |least, own| least.min(own / 2.0));
        let (mut chosen, mut spare) = (Vec::<Child>::new(), Vec::new());
        let (least_batches, most_batches) = match parents {
            [] => (LEAST_RANDOM_BATCHES, MOST_RANDOM_BATCHES),
            _ => (1, MOST_BATCHES),
        };
        for batch in 0..most_batches {
            if batch >= least_batches && chosen.len() >= count {
                break;
            }
            let recipes = search.ask(self.config, &mut stream(self.seed, &[]));
            let born = recipes.iter().zip((batch * BATCH) as u64..);
            let born = born
                .map(|(recipe, id)| reproduce(&encoding, self.seed, self.generation, recipe, id));
            for child in self.preview(&encoding, born) {
                let mut others = known.iter().chain(&chosen);
                let twin = |other: &Child| other.individual.genome == child.individual.genome;
                if others.clone().chain(&spare).any(twin) {
                    continue;
                }
                let is_dull = child.preview.as_ref().is_some_and(|preview| {
                    let is_like = |other: &Preview| preview.difference(other) < VISIBLE_DIFFERENCE;
                    preview.liveliness() < least_motion
                        || others.any(|other| other.preview.as_ref().is_some_and(is_like))
                });
                if is_dull { &mut spare } else { &mut chosen }.push(child);
            }
        }
        if parents.is_empty() {
            let travel =
                |child: &Child| child.preview.as_ref().map_or(0.0, |preview| preview.travel);
            for children in [&mut chosen, &mut spare] {
                children.sort_by(|a, b| travel(b).total_cmp(&travel(a)));
            }
        }
        let children = chosen.iter().chain(&spare).take(count);
        Ok(children.map(|child| self.member(&child.individual)).collect())
    }

    /// Those that grow and whose simulation holds.
    fn preview(&self, encoding: &AnyEncoding, all: impl Iterator<Item = Individual>) -> Vec<Child> {
        let grow = |one: Individual| encoding.grow(&one.genome).ok().map(|grown| (one, grown));
        let (grown, phenotypes): (Vec<Individual>, Vec<Phenotype>) =
            all.collect::<Vec<_>>().into_par_iter().filter_map(grow).unzip();
        if !phenotypes.iter().all(has_a_preview) {
            return grown
                .into_iter()
                .map(|individual| Child { individual, preview: None })
                .collect();
        }
        let previews = Preview::of_all(&phenotypes.iter().collect::<Vec<_>>(), self.config);
        let child = |(individual, preview): (Individual, Option<Preview>)| {
            preview.is_some().then_some(Child { individual, preview })
        };
        grown.into_iter().zip(previews).filter_map(child).collect()
    }

    fn member(&self, child: &Individual) -> Member {
        let role = match child.origin.operator {
            Operator::Random => Role::Random,
            Operator::Crossover | Operator::Graft => Role::Child,
            _ => Role::Mutant,
        };
        Member { role, creature: Creature::of(child, self.config) }
    }
}

/// A swarm has no parts to compare, and always moves.
fn has_a_preview(phenotype: &Phenotype) -> bool {
    !matches!(phenotype.mechanism, Mechanism::Swarm(_))
}

/// A pick, as the search is told of it.
fn picked((creature, id): (&&Creature, u64)) -> Arc<Individual> {
    Arc::new(Individual {
        title: None,
        id,
        generation: creature.generation,
        genome: Arc::new(creature.genome.clone()),
        score: Score { fitness: 1.0, ..Score::default() },
        origin: Origin::new(Operator::Random),
    })
}
