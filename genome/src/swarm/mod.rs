//! A swarm's nine parameters as a genome, after BoidsSB (Sayama 2006).

mod text;

use serde::{Deserialize, Serialize};
use sphyl_physics::swarm::{Edges, Recipe, Space, Species};

use crate::encoding::within;
use crate::random::Draw;
use crate::{Brain, Encoding, GenomeError, Inviable, Mechanism, Phenotype, Rng};

/// The most species in one swarm.
const MAX_SPECIES: usize = 32;
/// This many mutations change every parameter; half as many are the paper's rate of 50%.
const MUTATIONS_FOR_ALL: f64 = 6.0;

/// A row of the paper's Table 1.
struct Parameter {
    symbol: &'static str,
    name: &'static str,
    range: [f64; 2],
}

const PARAMETERS: [Parameter; 9] = [
    Parameter { symbol: "N", name: "agents", range: [1.0, 500.0] },
    Parameter { symbol: "R", name: "radius", range: [0.0, 300.0] },
    Parameter { symbol: "Vn", name: "normal speed", range: [0.0, 20.0] },
    Parameter { symbol: "Vm", name: "max speed", range: [0.0, 40.0] },
    Parameter { symbol: "c1", name: "cohesion", range: [0.0, 1.0] },
    Parameter { symbol: "c2", name: "alignment", range: [0.0, 1.0] },
    Parameter { symbol: "c3", name: "separation", range: [0.0, 100.0] },
    Parameter { symbol: "c4", name: "pace keeping", range: [0.0, 1.0] },
    Parameter { symbol: "c5", name: "whim", range: [0.0, 0.5] },
];

/// The paper's Figure 1, and the nine swarms that its students bred, from Figure 3.
const FIGURES: [(&str, [f64; 9]); 10] = [
    ("school", [200.0, 30.0, 3.0, 5.0, 0.06, 0.5, 10.0, 0.45, 0.05]),
    ("blackhole", [437.0, 177.0, 10.6, 13.0, 0.42, 0.71, 0.0, 0.2, 0.17]),
    ("bouncing-ball", [162.0, 171.0, 20.0, 33.8, 1.0, 1.0, 16.8, 0.74, 0.26]),
    ("circles", [100.0, 98.0, 20.0, 24.5, 0.29, 0.0, 0.0, 0.85, 0.42]),
    ("dancing", [363.0, 296.0, 17.9, 14.9, 0.0, 1.0, 78.2, 0.52, 0.38]),
    ("diamond", [500.0, 300.0, 5.55, 34.7, 0.0, 0.84, 54.5, 0.13, 0.0]),
    ("ideal-gas", [141.0, 0.0, 2.92, 23.0, 0.11, 0.44, 89.2, 0.84, 0.39]),
    ("struggling-clusters", [106.0, 29.0, 18.0, 26.0, 0.83, 0.5, 100.0, 0.57, 0.1]),
    ("vigorous-ball", [154.0, 213.0, 5.16, 40.0, 0.11, 0.0, 0.29, 0.0, 0.25]),
    ("whirlpool", [367.0, 54.0, 20.0, 32.4, 0.23, 0.58, 80.0, 0.69, 0.41]),
];

/// The paper's swarms, by name.
pub fn presets() -> impl Iterator<Item = (&'static str, Genome)> {
    FIGURES
        .into_iter()
        .map(|(name, tuple)| (name, Genome { species: vec![Species::from_tuple(tuple)] }))
}

/// What a swarm inherits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Genome {
    /// BoidsSB has one; a Swarm Chemistry recipe may have several.
    #[doc(hidden)]
    pub species: Vec<Species>,
}

/// Where swarms live, and how they vary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SwarmSettings {
    /// What happens at the sides of the square.
    #[doc(hidden)]
    pub edges: Edges,
    /// The range in which N is drawn and mutated.
    pub agents: [u32; 2],
    /// The most that a mutation moves a parameter, as a share of its range.
    pub noise: f64,
}

impl Default for SwarmSettings {
    fn default() -> Self {
        Self { edges: Edges::default(), agents: [1, 500], noise: 0.25 }
    }
}

/// The encoding of swarms, under checked settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SwarmEncoding {
    settings: SwarmSettings,
}

/// Checks a tuple against Table 1.
fn check(tuple: [f64; 9]) -> Result<(), GenomeError> {
    for (value, Parameter { symbol, name, range }) in tuple.into_iter().zip(PARAMETERS) {
        within(&format!("{name} ({symbol})"), value, range)?;
    }
    if tuple[0].fract() != 0.0 {
        return Err(GenomeError::new("agents (N)", format!("must be whole, not {}", tuple[0])));
    }
    Ok(())
}

/// With few enough decimals to read and type.
fn tidy(tuple: [f64; 9]) -> Species {
    let mut tuple = tuple.map(|value| (value * 1000.0).round() / 1000.0);
    tuple[0] = tuple[0].round();
    Species::from_tuple(tuple)
}

impl SwarmEncoding {
    /// Fails if a setting is out of its range.
    pub fn new(settings: SwarmSettings) -> Result<Self, GenomeError> {
        within("agents", settings.agents[1], [1, 500])?;
        within("agents", settings.agents[0], [1, settings.agents[1]])?;
        within("noise", settings.noise, [0.0, 1.0])?;
        Ok(Self { settings })
    }

    /// What the engine needs to run a genome.
    #[doc(hidden)]
    pub fn recipe(&self, genome: &Genome) -> Recipe {
        let space = Space { edges: self.settings.edges, ..Space::default() };
        Recipe { species: genome.species.clone(), space }
    }

    fn ranges(&self) -> [[f64; 2]; 9] {
        let mut ranges = PARAMETERS.map(|parameter| parameter.range);
        ranges[0] = self.settings.agents.map(f64::from);
        ranges
    }
}

impl Encoding for SwarmEncoding {
    type Genome = Genome;

    fn random(&self, rng: &mut Rng) -> Genome {
        Genome { species: vec![tidy(self.ranges().map(|range| rng.between(range)))] }
    }

    /// Each parameter gains noise with the chance `count` / 6, and at least one does.
    fn mutate(&self, genome: &mut Genome, count: usize, rng: &mut Rng) {
        for species in genome.species.iter_mut().filter(|_| count > 0) {
            let mut chosen = [(); 9].map(|()| rng.chance(count as f64 / MUTATIONS_FOR_ALL));
            if !chosen.contains(&true) {
                chosen[rng.below(9)] = true;
            }
            let mut tuple = species.tuple();
            for (index, [low, high]) in self.ranges().into_iter().enumerate() {
                if chosen[index] {
                    let reach = self.settings.noise * (high - low);
                    tuple[index] = (tuple[index] + rng.between([-reach, reach])).clamp(low, high);
                }
            }
            *species = tidy(tuple);
        }
    }

    /// Each parameter comes from either parent.
    fn crossover(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        let mix = |(a, b): (&Species, &Species)| {
            let tuples = [a.tuple(), b.tuple()];
            Species::from_tuple(std::array::from_fn(|index| tuples[rng.below(2)][index]))
        };
        Genome { species: a.species.iter().zip(b.species.iter().cycle()).map(mix).collect() }
    }

    /// A swarm has no pieces to attach, so this is a crossover.
    fn graft(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.crossover(a, b, rng)
    }

    fn validate(&self, genome: &Genome) -> Result<(), GenomeError> {
        within("the number of species", genome.species.len(), [1, MAX_SPECIES])?;
        let mut species = genome.species.iter().enumerate();
        species
            .try_for_each(|(index, one)| check(one.tuple()).map_err(|e| e.inside("species", index)))
    }

    fn grow(&self, genome: &Genome) -> Result<Phenotype, Inviable> {
        self.validate(genome).map_err(|_| Inviable::Malformed)?;
        let recipe = self.recipe(genome);
        let genes = recipe.species_of_agents().collect();
        let mut phenotype = Phenotype::new(recipe.body(1), Brain::empty(), genes);
        phenotype.mechanism = Mechanism::Swarm(recipe);
        Ok(phenotype)
    }

    fn write_text(&self, genome: &Genome) -> String {
        text::write(genome)
    }

    /// Reads the paper's tuple, a Swarm Chemistry recipe, or lines such as `cohesion = 0.5`.
    fn read_text(&self, text: &str) -> Result<Genome, GenomeError> {
        let genome = text::read(text)?;
        self.validate(&genome).map(|()| genome)
    }
}
