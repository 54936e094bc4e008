//! MAP-Elites (Mouret & Clune): a grid over two measures keeps the fittest creature of each cell,
//! and all of those breed equally.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::Rng;

use super::ranking::{Ranking, rank};
use super::{Recipe, Search};
use crate::population::{Archive, Elite, Individual, Thresholds};
use crate::settings::{Config, MapSettings};

/// The narrowest cell of an axis that fits itself to the creatures: 2⁻²⁰.
const NARROWEST: f64 = 1.0 / 1_048_576.0;

/// Cell i reaches from `origin` + i `width` up to the next, for i from `first` to `last`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Axis {
    origin: f64,
    width: f64,
    first: i64,
    last: i64,
}

impl Axis {
    fn fixed([least, greatest]: [f64; 2], cells: u32) -> Self {
        let width = (greatest - least) / f64::from(cells);
        Self { origin: least, width, first: 0, last: i64::from(cells) - 1 }
    }

    /// Doubles the width until the values fit. Cells then merge in pairs and never split, so the
    /// archive is the one that the final grid would have made of the same creatures.
    fn stretched(self, values: impl Iterator<Item = f64> + Clone, cells: u32) -> Self {
        let least = values.clone().reduce(f64::min).unwrap_or(0.0);
        let greatest = values.reduce(f64::max).unwrap_or(0.0);
        let mut width = self.width.max(NARROWEST);
        while (greatest / width).floor() - (least / width).floor() >= f64::from(cells) {
            width *= 2.0;
        }
        let [first, last] = [least, greatest].map(|value| (value / width).floor() as i64);
        Self { origin: 0.0, width, first, last }
    }

    fn cell(self, value: f64) -> i64 {
        (((value - self.origin) / self.width).floor() as i64).clamp(self.first, self.last)
    }

    fn bounds(self, value: f64) -> [f64; 2] {
        [0.0, 1.0].map(|end| self.origin + (self.cell(value) as f64 + end) * self.width)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MapElites {
    /// One for each filled cell, ranked.
    elites: Vec<Arc<Individual>>,
    axes: [Axis; 2],
}

impl Search for MapElites {
    fn ask(&self, config: &Config, rng: &mut Rng) -> Vec<Recipe> {
        // A slow creature may still be the best of its cell, so only the motionless are stopped.
        let thresholds =
            Thresholds { distance: 0.0, ..Ranking::whole(&self.elites, config).thresholds(config) };
        let recipe = |_| Recipe::among(&self.elites, config, rng).held_to(thresholds);
        (0..config.population).map(recipe).collect()
    }

    fn tell(&mut self, config: &Config, children: Vec<Arc<Individual>>) {
        let Self { elites, axes } = self;
        elites.extend(children.into_iter().filter(|child| child.score.fitness > 0.0));
        rank(elites);

        let MapSettings { x_range, y_range, cells, .. } = config.search.map;
        for (index, range) in [x_range, y_range].into_iter().enumerate() {
            let values = elites.iter().map(|one| one.score.place[index]);
            axes[index] = match range[0] < range[1] {
                true => Axis::fixed(range, cells),
                false => axes[index].stretched(values, cells),
            };
        }
        let mut taken = BTreeSet::new();
        elites.retain(|one| taken.insert([0, 1].map(|i| axes[i].cell(one.score.place[i]))));
    }

    fn rerank(&mut self, config: &Config, population: Vec<Arc<Individual>>) {
        self.elites.clear();
        self.tell(config, population);
    }

    fn fits(&self, _: &Config) -> bool {
        let mut places = self.elites.iter().flat_map(|one| one.score.place);
        places.all(f64::is_finite) && self.axes.iter().all(|axis| axis.first <= axis.last)
    }

    fn population(&self) -> Vec<Arc<Individual>> {
        self.elites.clone()
    }

    fn archive(&self, config: &Config) -> Option<Archive> {
        let elite = |one: &Arc<Individual>| Elite {
            id: one.id,
            fitness: one.score.fitness,
            confirmed: one.score.confirmed,
            generation: one.generation,
            place: one.score.place,
            cell: [0, 1].map(|i| self.axes[i].bounds(one.score.place[i])),
        };
        let measures = config.search.map.headings();
        Some(Archive { measures, elites: self.elites.iter().map(elite).collect() })
    }
}
