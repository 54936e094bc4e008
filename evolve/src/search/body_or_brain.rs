//! Tournaments, with each child's mutations confined to its body or to its brain, so that a good
//! change to one is not hidden by a bad change to the other.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_genome::{Rng, Scope};

use super::tournament::Tournament;
use super::{Recipe, Search};
use crate::population::Individual;
use crate::settings::Config;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BodyOrBrain(Tournament);

/// Tosses a coin for each child.
pub(super) fn confine(recipes: &mut [Recipe], rng: &mut Rng) {
    for recipe in recipes {
        recipe.scope = Some(if rng.random::<f64>() < 0.5 { Scope::Body } else { Scope::Brain });
    }
}

impl Search for BodyOrBrain {
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe> {
        let mut recipes = self.0.ask(config, rng);
        confine(&mut recipes, rng);
        recipes
    }

    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>) {
        self.0.tell(config, children);
    }

    fn population(&self) -> Vec<Arc<Individual>> {
        self.0.population()
    }

    fn rerank(&mut self, config: &Config, population: Vec<Arc<Individual>>) {
        self.0.rerank(config, population);
    }

    fn survivors(&self, config: &Config) -> Vec<Arc<Individual>> {
        self.0.survivors(config)
    }

    fn keep(&mut self, config: &Config, survivors: Vec<Arc<Individual>>) {
        self.0.keep(config, survivors);
    }
}
