//! What a search asks for.

use std::sync::Arc;

use rand::RngExt;
use sphyl_genome::{Rng, Scope, normal};

use crate::encoding::Genome;
use crate::population::{Individual, Thresholds};
use crate::settings::Config;

/// How to make one child.
pub(crate) struct Recipe {
    pub(crate) parents: Parents,
    pub(crate) mutations: u32,
    /// What the mutations are confined to, if anything.
    pub(crate) scope: Option<Scope>,
    /// What the child is held to.
    pub(crate) thresholds: Thresholds,
    /// Whether a child with no parents is the simplest genome, and not a random one.
    pub(crate) simplest: bool,
}

pub(crate) enum Parents {
    None,
    /// A genome from outside the run.
    Founder(Arc<Genome>),
    Copy(Arc<Individual>),
    Crossover(Arc<Individual>, Arc<Individual>),
    Graft(Arc<Individual>, Arc<Individual>),
}

impl Parents {
    /// The first parent and the mate.
    pub(crate) fn both(&self) -> [Option<&Arc<Individual>>; 2] {
        match self {
            Self::None | Self::Founder(_) => [None, None],
            Self::Copy(parent) => [Some(parent), None],
            Self::Crossover(parent, mate) | Self::Graft(parent, mate) => [Some(parent), Some(mate)],
        }
    }
}

impl Recipe {
    pub(crate) fn new(parents: Parents, mutations: u32) -> Self {
        Self { parents, mutations, scope: None, thresholds: Thresholds::default(), simplest: false }
    }

    /// A creature with no ancestor.
    pub(crate) fn random() -> Self {
        Self::new(Parents::None, 0)
    }

    /// A copy, a crossover or a graft, and its number of mutations, at the odds of the settings.
    pub(crate) fn draw(
        parent: &Arc<Individual>,
        mate: &Arc<Individual>,
        config: &Config,
        rng: &mut Rng,
    ) -> Self {
        let (settings, parent, mate) = (&config.search, parent.clone(), mate.clone());
        let parents = match rng.random::<f64>() {
            draw if draw < settings.crossover => Parents::Crossover(parent, mate),
            draw if draw < settings.crossover + settings.graft => Parents::Graft(parent, mate),
            _ => Parents::Copy(parent),
        };
        let mutations = settings.mutations + settings.mutations_deviation * normal(rng);
        Self::new(parents, mutations.round().max(0.0) as u32)
    }

    /// A child of any two of `parents`, or a random creature if there are none.
    pub(crate) fn among(parents: &[Arc<Individual>], config: &Config, rng: &mut Rng) -> Self {
        if parents.is_empty() {
            return Self::random();
        }
        let [parent, mate] = [(); 2].map(|()| &parents[pick(parents.len(), rng)]);
        Self::draw(parent, mate, config, rng)
    }

    pub(crate) fn held_to(self, thresholds: Thresholds) -> Self {
        Self { thresholds, ..self }
    }
}

/// Any index below `count`.
pub(super) fn pick(count: usize, rng: &mut Rng) -> usize {
    (rng.random::<f64>() * count as f64) as usize
}

/// Puts the founders in the places of generation 0's random creatures: each once as it is, and then
/// mutants of them.
pub(crate) fn place_founders(recipes: &mut [Recipe], config: &Config) {
    let (genomes, mutations) =
        (config.founders.genomes(), config.search.mutations.round().max(1.0));
    let vacant = recipes.iter_mut().filter(|recipe| matches!(recipe.parents, Parents::None));
    for (index, (recipe, genome)) in vacant.zip(genomes.iter().cycle()).enumerate() {
        recipe.parents = Parents::Founder(genome.clone());
        recipe.mutations = if index < genomes.len() { 0 } else { mutations as u32 };
    }
}
