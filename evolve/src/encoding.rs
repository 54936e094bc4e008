//! The encodings that a run can use, behind one type. A new one is a variant here.

use serde::{Deserialize, Serialize};
use sphyl_genome::graph::{self, GraphEncoding};
use sphyl_genome::{Encoding, GenomeError, Inviable, Phenotype, Rng};

use crate::{Config, Error};

/// A genome of any encoding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Genome {
    /// Sims' nested directed graph.
    Graph(graph::Genome),
}

/// The encoding that a config chooses.
#[derive(Clone, Debug)]
pub(crate) enum AnyEncoding {
    Graph(GraphEncoding),
}

impl AnyEncoding {
    pub(crate) fn new(config: &Config) -> Result<Self, Error> {
        config.check()?;
        let graph = GraphEncoding::new(config.genome.clone());
        graph.map(Self::Graph).map_err(|error| Error::at("settings", error))
    }
}

impl Encoding for AnyEncoding {
    type Genome = Genome;

    fn random(&self, rng: &mut Rng) -> Genome {
        let Self::Graph(encoding) = self;
        Genome::Graph(encoding.random(rng))
    }

    fn mutate(&self, genome: &mut Genome, count: usize, rng: &mut Rng) {
        let (Self::Graph(encoding), Genome::Graph(genome)) = (self, genome);
        encoding.mutate(genome, count, rng);
    }

    fn crossover(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        let (Self::Graph(encoding), Genome::Graph(a), Genome::Graph(b)) = (self, a, b);
        Genome::Graph(encoding.crossover(a, b, rng))
    }

    fn graft(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        let (Self::Graph(encoding), Genome::Graph(a), Genome::Graph(b)) = (self, a, b);
        Genome::Graph(encoding.graft(a, b, rng))
    }

    fn validate(&self, genome: &Genome) -> Result<(), GenomeError> {
        let (Self::Graph(encoding), Genome::Graph(genome)) = (self, genome);
        encoding.validate(genome)
    }

    fn grow(&self, genome: &Genome) -> Result<Phenotype, Inviable> {
        let (Self::Graph(encoding), Genome::Graph(genome)) = (self, genome);
        encoding.grow(genome)
    }
}
