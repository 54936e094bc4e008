//! New creatures outside a run, for a caller's own search.

use sphyl_genome::{Encoding, stream};

use super::Creature;
use crate::encoding::policy::PolicySettings;
use crate::encoding::{AnyEncoding, Genome, GenomeSettings};
use crate::error::Error;
use crate::settings::Config;

/// The purposes of the random streams.
const RANDOM: u64 = 0x7261_6e64;
const MUTATION: u64 = 0x6d75_7461;

/// How a child is made.
#[derive(Clone, Copy)]
pub struct Variation<'a> {
    /// With one, the two are joined before the mutations.
    pub mate: Option<&'a Creature>,
    /// Whether that is by grafting, and not by crossover.
    pub graft: bool,
    /// How many mutations follow.
    pub mutations: usize,
}

#[doc(hidden)]
impl Creature {
    /// Endless random creatures.
    pub fn random(config: &Config, seed: u64) -> Result<impl Iterator<Item = Self>, Error> {
        let encoding = AnyEncoding::new(config)?;
        let genome = move |index| encoding.random(&mut stream(seed, &[RANDOM, index]));
        Ok((0..).map(move |index| Self::new(genome(index), config.clone())))
    }

    /// Endless children, with its settings. `place` tells it from other parents under the same seed.
    pub fn children<'a>(
        &'a self,
        Variation { mate, graft, mutations }: Variation<'a>,
        seed: u64,
        place: u64,
    ) -> Result<impl Iterator<Item = Self> + 'a, Error> {
        let encoding = AnyEncoding::new(&self.settings)?;
        if let Some(Err(error)) = mate.map(|mate| encoding.validate(&mate.genome)) {
            return Err(Error::at("the mate does not fit the first parent's settings", error));
        }
        Ok((0..).map(move |index| {
            let rng = &mut stream(seed, &[MUTATION, place, index]);
            let mut genome = match mate {
                Some(mate) if graft => encoding.graft(&self.genome, &mate.genome, rng),
                Some(mate) => encoding.crossover(&self.genome, &mate.genome, rng),
                None => self.genome.clone(),
            };
            encoding.mutate(&mut genome, mutations, rng);
            let mut child = Self::new(genome, self.settings.clone());
            child.generation = self.generation.saturating_add(1);
            child
        }))
    }

    /// The controller that training would start from under these settings.
    pub fn untrained(config: Config) -> Result<Self, Error> {
        let simplest = AnyEncoding::new(&config)?.simplest(&mut stream(config.seed, &[RANDOM]));
        let founder = config.founders.genomes().first().map(|it| Genome::clone(it));
        Ok(Self::new(founder.unwrap_or(simplest), config))
    }

    /// Itself if it is trained. Otherwise its body and brain as a policy, whose parameters are
    /// changes to that brain.
    fn as_policy(&self) -> Result<Self, Error> {
        let mut settings = self.settings.clone();
        if let GenomeSettings::Policy(_) = settings.genome {
            return Ok(Self::new(self.genome.clone(), settings));
        }
        let lights = settings.task.definition().lights();
        let policy = PolicySettings::of_creature(&settings.genome, &self.genome, lights);
        settings.genome = GenomeSettings::Policy(PolicySettings { feedback: false, ..policy });
        Self::untrained(settings)
    }

    /// The numbers of its controller that an optimiser may tune.
    pub fn parameters(&self) -> Result<Vec<f32>, Error> {
        let Genome::Policy(weights) = self.as_policy()?.genome else { return Ok(Vec::new()) };
        Ok(weights.parameters)
    }

    /// An unscored creature with the same body, and these in their place.
    pub fn with_parameters(&self, parameters: Vec<f32>) -> Result<Self, Error> {
        let mut tuned = self.as_policy()?;
        if let Genome::Policy(weights) = &mut tuned.genome {
            weights.parameters = parameters;
        }
        let valid = AnyEncoding::new(&tuned.settings)?.validate(&tuned.genome);
        valid.map_err(|error| Error::at(error.place, error.problem))?;
        tuned.name.clone_from(&self.name);
        Ok(tuned)
    }
}
