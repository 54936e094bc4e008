//! The founders, and mating.

use glam::{DQuat, DVec3};
use rand::RngExt;
use rayon::prelude::*;
use sphyl_genome::{Rng, normal, stream};

use super::swimmer::Swimmer;
use super::{Goal, MATING, PLACING, Pond, Sought};
use crate::search::{Recipe, place_founders, reproduce};

/// How many genomes are drawn for a founder, in search of one that can move.
const FOUNDER_DRAWS: u64 = 20;

/// Every orientation is as likely.
fn any_orientation(rng: &mut Rng) -> DQuat {
    DQuat::from_array([(); 4].map(|()| normal(rng))).normalize()
}

impl Pond {
    pub(super) fn found(&mut self) {
        let (config, count) = (&self.config, self.config.population);
        let mut recipes: Vec<Recipe> = (0..count).map(|_| Recipe::random()).collect();
        place_founders(&mut recipes, config);
        // A search has no use for clones, but a pond without variation is an experiment.
        if config.search.mutations == 0.0 {
            recipes.iter_mut().for_each(|recipe| recipe.mutations = 0);
        }
        let founder = |(id, recipe): (usize, &Recipe)| {
            let id = id as u64;
            let mut swimmer = (0..FOUNDER_DRAWS).find_map(|draw| {
                let mut drawn = reproduce(&self.encoding, config.seed, 0, recipe, draw << 48 | id);
                drawn.id = id;
                self.hatch(drawn)
            })?;
            let (life, rng) = (&mut swimmer.life, &mut stream(config.seed, &[PLACING, id]));
            (life.position, life.orientation) = (config.pond.anywhere(rng), any_orientation(rng));
            life.energy = config.pond.hunger;
            Some(swimmer)
        };
        let founders: Vec<Swimmer> = recipes.par_iter().enumerate().filter_map(founder).collect();
        self.add_to_gene_pool(&founders);
        self.ledger.champion = founders.first().map(|it| it.life.individual.clone());
        (self.swimmers, self.ledger.next_id) = (founders, count.into());
        self.add_food(self.config.pond.max_food as usize / 2);
    }

    /// Those that have reached their mates, the oldest suitor first. None mates twice in a turn.
    fn couples(&self, goals: &[Option<Goal>]) -> Vec<[usize; 2]> {
        let (pond, swimmers) = (&self.config.pond, &self.swimmers);
        let is_alive = |it: &Swimmer| !it.is_unstable && it.life.energy > 0.0;
        let mut is_free: Vec<bool> = swimmers.iter().map(is_alive).collect();
        let couple = |(suitor, goal): (usize, &Option<Goal>)| {
            let Sought::Mate(mate) = goal.as_ref()?.sought else { return None };
            let way = pond.offset(swimmers[suitor].life.position, swimmers[mate].life.position);
            (way.length() <= 2.0 * pond.reach && is_free[suitor] && is_free[mate]).then(|| {
                (is_free[suitor], is_free[mate]) = (false, false);
                [suitor, mate]
            })
        };
        let room = (pond.capacity as usize).saturating_sub(swimmers.len());
        goals.iter().enumerate().filter_map(couple).take(room).collect()
    }

    /// The children that live. Each parent gives half its energy, whether or not the child does.
    pub(super) fn mate(&mut self, goals: &[Option<Goal>]) -> Vec<Swimmer> {
        let couples = self.couples(goals);
        let first_id = self.ledger.next_id;
        let conceive = |(place, &couple): (usize, _)| self.child(couple, first_id + place as u64);
        let children: Vec<Option<Swimmer>> = couples.par_iter().enumerate().map(conceive).collect();
        for (couple, child) in couples.iter().zip(&children) {
            for &parent in couple {
                let life = &mut self.swimmers[parent].life;
                life.energy /= 2.0;
                life.children = life.children.saturating_add(child.is_some().into());
            }
        }
        let children: Vec<Swimmer> = children.into_iter().flatten().collect();
        self.ledger.next_id += couples.len() as u64;
        self.ledger.births += children.len() as u64;
        self.ledger.stillbirths += (couples.len() - children.len()) as u64;
        self.add_to_gene_pool(&children);
        children
    }

    fn child(&self, mut couple: [usize; 2], id: u64) -> Option<Swimmer> {
        let (config, pool) = (&self.config, &self.ledger.gene_pool);
        let rng = &mut stream(config.seed, &[MATING, id]);
        // The first parent gives most of the genes, so either may be that.
        if rng.random() {
            couple.reverse();
        }
        let [a, b] = couple.map(|parent| &self.swimmers[parent].life);
        let [first, second] = match config.pond.heredity {
            true => [&a.individual, &b.individual],
            false => [(); 2].map(|()| &pool[rng.random_range(0..pool.len() as u32) as usize]),
        };
        let (recipe, generation) =
            (Recipe::draw(first, second, config, rng), a.individual.generation.saturating_add(1));
        let mut child =
            self.hatch(reproduce(&self.encoding, config.seed, generation, &recipe, id))?;
        let between: DVec3 = a.position + config.pond.offset(a.position, b.position) / 2.0;
        let life = &mut child.life;
        (life.position, life.orientation) = (config.pond.wrapped(between), any_orientation(rng));
        life.parents = Some([a.individual.id, b.individual.id]);
        life.energy = (a.energy + b.energy) / 2.0;
        Some(child)
    }

    /// Without heredity, each of the last `population` births is as likely to give its genes. The
    /// dead count too: drawing only from the living would still select for staying alive.
    fn add_to_gene_pool(&mut self, born: &[Swimmer]) {
        if !self.config.pond.heredity {
            let pool = &mut self.ledger.gene_pool;
            pool.extend(born.iter().map(|it| it.life.individual.clone()));
            pool.drain(..pool.len().saturating_sub(self.config.population as usize));
        }
    }
}
