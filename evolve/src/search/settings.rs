//! A config's `[search]` table, and its limits.

use serde::{Deserialize, Serialize};

use super::{AgeFitnessSettings, IslandSettings, MapSettings, SearchMethod};
use crate::Measures;
use crate::config::{Fault, fault, unknown_choice, within};

/// How parents are chosen and children made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchSettings {
    /// Who lives and who breeds.
    pub method: SearchMethod,
    /// The share of a generation that passes to the next unchanged.
    pub elite: f64,
    /// Whether creatures with exactly the same fitness take only one place in the elite.
    pub distinct_elite: bool,
    /// How many creatures compete to be a parent.
    pub tournament: u32,
    /// The chance that the fittest of them wins.
    pub fitter_wins: f64,
    /// The share of children made by crossover.
    pub crossover: f64,
    /// The share of children made by grafting. The rest are copies.
    pub graft: f64,
    /// The mean number of mutations in a child.
    pub mutations: f64,
    /// Its standard deviation.
    pub mutations_deviation: f64,
    /// For [`SearchMethod::Islands`].
    pub islands: IslandSettings,
    /// For [`SearchMethod::AgeFitness`].
    pub age_fitness: AgeFitnessSettings,
    /// For [`SearchMethod::MapElites`].
    pub map: MapSettings,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self { method: SearchMethod::AgeFitness, distinct_elite: true, ..Self::taylor_massey() }
    }
}

impl SearchSettings {
    /// The search of Taylor & Massey (2001).
    pub fn taylor_massey() -> Self {
        Self {
            method: SearchMethod::Tournament,
            elite: 0.2,
            distinct_elite: false,
            tournament: 2,
            fitter_wins: 0.9,
            crossover: 0.3,
            graft: 0.3,
            mutations: 2.0,
            mutations_deviation: 2.0,
            islands: IslandSettings::default(),
            age_fitness: AgeFitnessSettings::default(),
            map: MapSettings::default(),
        }
    }

    /// The measures that give a creature its [`Score::place`](crate::Score::place), if any do.
    pub(crate) fn measures(&self) -> Option<[&str; 2]> {
        (self.method == SearchMethod::MapElites).then(|| self.map.measures())
    }

    pub(crate) fn find_fault(&self) -> Result<(), Fault> {
        within("search.elite", self.elite, 0.0..=0.95)?;
        within("search.tournament", self.tournament, 1..=100)?;
        within("search.fitter_wins", self.fitter_wins, 0.0..=1.0)?;
        within("search.crossover", self.crossover, 0.0..=1.0)?;
        within("search.graft", self.graft, 0.0..=1.0)?;
        within("search.mutations", self.mutations, 0.0..=100.0)?;
        within("search.mutations_deviation", self.mutations_deviation, 0.0..=100.0)?;
        within("search.islands.count", self.islands.count, 1..=1000)?;
        within("search.islands.interval", self.islands.interval, 1..=10_000_000)?;
        within("search.islands.migrants", self.islands.migrants, 0..=1000)?;
        within("search.age_fitness.newcomers", self.age_fitness.newcomers, 0..=50_000)?;
        within("search.map.cells", self.map.cells, 2..=100)?;
        if self.crossover + self.graft > 1.0 + 1e-9 {
            let cause = "`search.crossover` and `search.graft` add up to more than 1";
            return fault(&["search.crossover", "search.graft"], cause.into());
        }
        self.find_fault_in_map()
    }

    fn find_fault_in_map(&self) -> Result<(), Fault> {
        let MapSettings { x, y, x_range, y_range, .. } = &self.map;
        let measures = Measures::NAMES;
        for (key, name, range) in [("search.map.x", x, x_range), ("search.map.y", y, y_range)] {
            if !measures.contains(&name.as_str()) {
                return fault(&[key], format!("`{key}` {}", unknown_choice(name, measures)));
            }
            let key = format!("{key}_range");
            range.iter().try_for_each(|&end| within(&key, end, -1e12..=1e12))?;
            if range[1] - range[0] < 1e-12 && *range != [0.0; 2] {
                let cause = "must be [least, greatest], or [0, 0] to fit the creatures";
                return fault(&[&key], format!("`{key}` {cause}"));
            }
        }
        if x == y {
            let cause = format!("`search.map.x` and `search.map.y` are both `{x}`");
            return fault(&["search.map.x", "search.map.y"], cause);
        }
        Ok(())
    }
}
