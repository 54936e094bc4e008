//! A config's `[search]` table.

use serde::{Deserialize, Serialize};

use crate::formula::Formula;

/// How parents are chosen and children made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchSettings {
    /// Who lives and who breeds.
    pub method: SearchMethod,
    /// Whether each [`Kind`](crate::Kind) has an equal share of the population, within which
    /// `method` runs.
    pub niches: Niching,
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
    /// For [`SearchMethod::Ars`] and [`SearchMethod::CmaEs`].
    pub optimiser: OptimiserSettings,
    /// The tuning that each newborn gets.
    pub learning: LearningSettings,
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
            niches: Niching::None,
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
            optimiser: OptimiserSettings::default(),
            learning: LearningSettings::default(),
        }
    }

    pub(crate) fn has_niches(&self) -> bool {
        self.niches != Niching::None
    }

    /// The formulas that give a creature its [`Score::place`](crate::Score::place), if any do.
    pub(crate) fn axes(&self) -> Option<[Formula; 2]> {
        let formulas = || [&self.map.x, &self.map.y].map(|text| Formula::new(text));
        (self.method == SearchMethod::MapElites).then(formulas)
    }
}

/// A way to choose who lives and who breeds: the value of `search.method`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SearchMethod {
    /// Taylor & Massey's: an elite survives, and tournaments choose the parents.
    Tournament,
    /// Tournaments in several populations, which now and then exchange their best.
    Islands,
    /// The young survive beside the fit, and a new body counts as young.
    AgeFitness,
    /// The fittest creature survives in each cell of a grid over two measures.
    MapElites,
    /// Tournaments, with each child mutated in its body or in its brain, but not in both.
    BodyOrBrain,
    /// Sims': an elite survives, and has offspring in proportion to its fitness.
    Proportional,
    /// GOLEM's: from nothing, with parents in proportion to fitness and random replacement.
    SteadyState,
    /// Augmented random search (Mania, Guy & Recht 2018), over a controller's weights.
    Ars,
    /// Hansen's CMA-ES, over a few hundred weights at most.
    CmaEs,
}

impl SearchMethod {
    /// Whether each generation is a few survivors and their children, who can be scored together.
    pub(crate) fn is_generational(self) -> bool {
        !matches!(self, Self::MapElites | Self::SteadyState) && !self.is_optimiser()
    }

    /// Whether it improves one vector of weights, and keeps no population.
    pub fn is_optimiser(self) -> bool {
        matches!(self, Self::Ars | Self::CmaEs)
    }
}

/// The value of `search.niches`. Where there are any, a child that is the first of its kind founds one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Niching {
    /// All kinds compete.
    None,
    /// A child joins the niche of its own kind, whatever its parent's was.
    Open,
    /// A child that is of another niche's kind than its parent's scores nothing. So one good line
    /// cannot take every niche by a token change, such as a pair of stubs. A niche that has long
    /// lagged far behind is open.
    Closed,
}

/// The settings of `search.method = "ars"` and `"cma-es"`. Each update tries `population` vectors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OptimiserSettings {
    /// Updates in a generation, which ends by scoring the controller.
    pub updates: u32,
    /// The deviation of the noise in each weight. CMA-ES starts from it.
    pub noise: f64,
    /// ARS's step size.
    pub step: f64,
    /// The best share of the directions, or of the vectors, that an update uses.
    pub top: f64,
    /// ARS's step and noise are halved in this many generations; 0 keeps them.
    pub half_life: u32,
    /// Its own trials last at most this many seconds; 0 for `trial.duration`.
    pub duration: f64,
    /// From this generation on, ARS takes small steps on longer trials; 0 for never.
    pub polish: u32,
}

impl Default for OptimiserSettings {
    fn default() -> Self {
        Self {
            updates: 5,
            noise: 0.05,
            step: 0.03,
            top: 0.5,
            half_life: 0,
            duration: 0.0,
            polish: 0,
        }
    }
}

/// Learning within a life: a newborn tries changes to its brain, and keeps those that score more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LearningSettings {
    /// How many changes it tries; 0 for no learning.
    pub tries: u32,
    /// Whether its children get the brain that it learned (Lamarck), or the one it was born with
    /// (Baldwin).
    pub inherited: bool,
}

impl Default for LearningSettings {
    fn default() -> Self {
        Self { tries: 0, inherited: true }
    }
}

/// The settings of `search.method = "islands"`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct IslandSettings {
    /// How many islands share the population; fewer if one would have under two creatures.
    pub count: u32,
    /// The generations between migrations.
    pub interval: u32,
    /// How many of an island's fittest are copied to the next.
    pub migrants: u32,
}

impl Default for IslandSettings {
    fn default() -> Self {
        Self { count: 5, interval: 10, migrants: 2 }
    }
}

/// The settings of `search.method = "age-fitness"`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AgeFitnessSettings {
    /// What sets a child's age to 0.
    pub new_body: NewBody,
    /// How many random creatures join each generation, at age 0.
    pub newcomers: u32,
    /// Whether a child's mutations are confined to its body or to its brain.
    pub body_or_brain: bool,
}

impl Default for AgeFitnessSettings {
    fn default() -> Self {
        Self { new_body: NewBody::Shape, newcomers: 1, body_or_brain: false }
    }
}

/// The change from its first parent that makes a child's body new.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NewBody {
    /// Any change at all.
    Shape,
    /// Its parts are joined in another tree.
    Plan,
    /// None does, so that age is the time since a random ancestor.
    Never,
}

/// The settings of `search.method = "map-elites"`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MapSettings {
    /// The measure, or the [`Formula`] of measures, along the map's width.
    pub x: String,
    /// The one along its height.
    pub y: String,
    /// The least and greatest `x`; what lies beyond goes to the end cells. If both are 0, the axis
    /// fits itself to the creatures.
    pub x_range: [f64; 2],
    /// The same for `y`.
    pub y_range: [f64; 2],
    /// The most cells along each axis.
    pub cells: u32,
}

impl Default for MapSettings {
    fn default() -> Self {
        let (x, y) = ("parts".into(), "body_length".into());
        Self { x, y, x_range: [0.0; 2], y_range: [0.0; 2], cells: 12 }
    }
}

impl MapSettings {
    /// Each axis as a heading: on one line, and with no sign first, which a spreadsheet would run.
    pub(crate) fn headings(&self) -> [String; 2] {
        [&self.x, &self.y].map(|text| {
            let line = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
            if line.starts_with(['-', '+']) { format!("({line})") } else { line }
        })
    }
}

/// CMA-ES's covariance has the square of this many numbers, and is factored at each update.
pub(crate) const MAX_CMA_PARAMETERS: usize = 512;
