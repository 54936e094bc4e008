//! What every kind of genome can do.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sphyl_physics::Body;
use sphyl_physics::swarm::Recipe;
use sphyl_physics::truss::Truss;
use thiserror::Error;

use crate::policy::Policy;
use crate::{Brain, Colours, Rng};

/// How many mutations are drawn in search of one within a [`Scope`].
const DRAWS_WITHIN_SCOPE: usize = 32;

/// The half of a creature that mutations are confined to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// Each mutation changes the body. A new part brings its own neurons.
    Body,
    /// The body stays exactly as it is.
    Brain,
}

/// A way to describe creatures: it draws genomes, varies them and grows them.
///
/// Given valid genomes, every operator returns a valid one.
pub trait Encoding {
    /// What is inherited.
    type Genome: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync;

    /// A genome with no ancestor.
    fn random(&self, rng: &mut Rng) -> Self::Genome;

    /// The genome for a search that starts from nothing. It need not grow.
    fn simplest(&self, rng: &mut Rng) -> Self::Genome {
        self.random(rng)
    }

    /// Applies `count` mutations in all.
    fn mutate(&self, genome: &mut Self::Genome, count: usize, rng: &mut Rng);

    /// Applies `count` mutations that all lie within `scope`.
    ///
    /// Genes need not be labelled: a mutation is drawn again until what grows from it shows that
    /// it is of the wanted kind. If none is found, that mutation is left out. A genome that does
    /// not grow has no body to keep, and mutates freely.
    fn mutate_only(&self, scope: Scope, genome: &mut Self::Genome, count: usize, rng: &mut Rng) {
        let Ok(mut creature) = self.grow(genome) else { return self.mutate(genome, count, rng) };
        for _ in 0..count {
            let draw = |_| {
                let mut mutant = genome.clone();
                self.mutate(&mut mutant, 1, rng);
                let grown = self.grow(&mutant).ok()?;
                let is_within = grown.has_the_body_of(&creature) == (scope == Scope::Brain);
                is_within.then_some((mutant, grown))
            };
            if let Some(found) = (0..DRAWS_WITHIN_SCOPE).find_map(draw) {
                (*genome, creature) = found;
            }
        }
    }

    /// A child with some of the genes of each parent.
    fn crossover(&self, a: &Self::Genome, b: &Self::Genome, rng: &mut Rng) -> Self::Genome;

    /// `a`, with a piece of `b` attached.
    fn graft(&self, a: &Self::Genome, b: &Self::Genome, rng: &mut Rng) -> Self::Genome;

    /// Checks a genome that came from outside. One that passes is safe to vary.
    fn validate(&self, genome: &Self::Genome) -> Result<(), GenomeError>;

    /// Fails if a valid genome describes a creature that is too large under any settings. Only an
    /// encoding in which a small genome can describe a vast body needs it.
    fn check_size(&self, _genome: &Self::Genome) -> Result<(), GenomeError> {
        Ok(())
    }

    /// The creature that a genome describes, or why there is none.
    fn grow(&self, genome: &Self::Genome) -> Result<Phenotype, Inviable>;

    /// A genome as a person reads, edits and copies it. Unless the encoding has a notation of its
    /// own, that is JSON.
    fn write_text(&self, genome: &Self::Genome) -> String {
        serde_json::to_string_pretty(genome).expect("a genome has a JSON form")
    }

    /// The valid genome that [`Encoding::write_text`], or a person, wrote.
    fn read_text(&self, text: &str) -> Result<Self::Genome, GenomeError> {
        let genome = serde_json::from_str(text)
            .map_err(|error| GenomeError::new("genome", error.to_string()))?;
        self.validate(&genome).map(|()| genome)
    }
}

/// A grown creature.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Phenotype {
    /// If it is articulated: one free root at the origin, then the other links, depth first.
    pub body: Body,
    /// Its controller, at the first tick.
    pub brain: Brain,
    /// For each link, the gene that made it.
    pub genes: Vec<usize>,
    /// The colours that its brain drives, if it has genes for any.
    pub colours: Option<Colours>,
    /// What moves its links.
    pub mechanism: Mechanism,
    /// A trained controller, which acts in the brain's place.
    #[doc(hidden)]
    pub policy: Option<Box<Policy>>,
}

/// The physics that a body obeys. Each runs behind [`Simulation`](sphyl_physics::Simulation).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Mechanism {
    /// The joints and masses of the body itself.
    Articulated,
    /// The links are the balls and bars of a truss, which moves quasi-statically.
    #[doc(hidden)]
    Truss(Truss),
    /// The links are the agents of a swarm.
    #[doc(hidden)]
    Swarm(Recipe),
}

impl Phenotype {
    /// Whether the two differ at most in how they are controlled.
    pub fn has_the_body_of(&self, other: &Self) -> bool {
        self.body == other.body && self.mechanism == other.mechanism
    }

    /// Whether its body alone says how it moves, so that any engine could run it.
    pub fn is_articulated(&self) -> bool {
        self.mechanism == Mechanism::Articulated
    }

    /// Whether anything could set it in motion. If not, it needs no trial.
    pub fn can_move(&self) -> bool {
        self.brain.drives_an_effector()
            || self.policy.is_some()
            || matches!(self.mechanism, Mechanism::Swarm(_))
    }

    /// A jointed body under a brain.
    pub fn new(body: Body, brain: Brain, genes: Vec<usize>) -> Self {
        Self { body, brain, genes, colours: None, mechanism: Mechanism::Articulated, policy: None }
    }
}

/// Why a genome gives no creature.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Inviable {
    /// It would grow more parts than allowed.
    #[error("it has too many parts")]
    TooManyParts,
    /// It grows fewer parts than required.
    #[error("it has too few parts")]
    TooFewParts,
    /// A part, or the centre, has more neurons than allowed.
    #[error("it has too many neurons")]
    TooManyNeurons,
    /// At rest, two parts that collide are inside each other.
    #[error("one of its parts is buried in another")]
    BuriedPart,
    /// It fails [`Encoding::validate`].
    #[error("its genome is malformed")]
    Malformed,
}

impl Inviable {
    /// Every reason.
    pub const ALL: &[Self] = &[
        Self::TooManyParts,
        Self::TooFewParts,
        Self::TooManyNeurons,
        Self::BuriedPart,
        Self::Malformed,
    ];

    /// A name that will not change, for a column or a key.
    pub fn name(self) -> &'static str {
        match self {
            Self::TooManyParts => "too_many_parts",
            Self::TooFewParts => "too_few_parts",
            Self::TooManyNeurons => "too_many_neurons",
            Self::BuriedPart => "buried_part",
            Self::Malformed => "malformed",
        }
    }
}

/// A fault in a genome, or in an encoding's settings.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{place}: {problem}")]
#[non_exhaustive]
pub struct GenomeError {
    /// The field, such as `nodes[2].size` or `max_parts`.
    pub place: String,
    /// What is wrong with it.
    pub problem: String,
}

impl GenomeError {
    /// A fault at `place`.
    pub fn new(place: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { place: place.into(), problem: problem.into() }
    }

    /// The same fault, seen from the item of a list that holds it.
    pub(crate) fn inside(self, list: &str, index: usize) -> Self {
        Self { place: format!("{list}[{index}].{}", self.place), ..self }
    }
}

/// Checks that a value lies in a closed range, which NaN never does.
pub fn within<T>(place: &str, value: T, [low, high]: [T; 2]) -> Result<(), GenomeError>
where
    T: PartialOrd + std::fmt::Debug,
{
    if low <= value && value <= high {
        return Ok(());
    }
    let nearest = if value > high { &high } else { &low };
    let range = format!("must be from {low:?} to {high:?}, not {value:?}");
    Err(GenomeError::new(place, format!("{range}; the nearest valid value is {nearest:?}")))
}
