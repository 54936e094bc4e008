//! Sims' nested directed graph ("Evolving Virtual Creatures", 1994).
//!
//! A [`Genome`] is a graph of nodes, which may have cycles. Growth walks it from the first
//! node and makes one part per visit, each with its own copy of its node's neurons.

mod body;
mod body_genes;
mod brain_genes;
mod circuit;
mod collect;
mod colour_genes;
mod expression;
mod genes;
mod mate;
mod mutate;
mod plans;
mod reflex;
mod room;
mod settings;
mod tree;
mod validate;

use sphyl_physics::Body;

pub use genes::Genome;
#[doc(hidden)]
pub use genes::{
    Colour, ColourEffector, Connection, Input, Neuron, Node, Reflection, Role, Signal, Source,
    Symmetry,
};
pub use settings::{BodyPlan, EffectorKind, GraphSettings, MutationWeights, PartShape};

use crate::random::Draw;
use crate::{Brain, Encoding, GenomeError, Inviable, Phenotype, Rng};
use tree::Part;

/// Parts that overlap by more than this at rest, in metres, are buried.
const OVERLAP_TOLERANCE: f64 = 1e-3;

/// How many bodies are drawn from a plan in search of one that fits.
const PLAN_DRAWS: usize = 16;

/// Sims' encoding, under checked settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GraphEncoding {
    settings: GraphSettings,
}

impl GraphEncoding {
    /// Fails as [`GraphSettings::check`] does.
    pub fn new(settings: GraphSettings) -> Result<Self, GenomeError> {
        settings.check()?;
        Ok(Self { settings })
    }

    /// What it was made with.
    pub fn settings(&self) -> &GraphSettings {
        &self.settings
    }

    /// The body of a valid genome, however few its parts.
    fn grow_body(&self, genome: &Genome) -> Result<(Vec<Part>, Body), Inviable> {
        let parts = tree::unroll(genome, self.settings.max_parts);
        if parts.len() > self.settings.max_parts {
            return Err(Inviable::TooManyParts);
        }
        let body = body::build_body(genome, &parts, &self.settings);
        if body.deepest_overlap() > OVERLAP_TOLERANCE {
            return Err(Inviable::BuriedPart);
        }
        Ok((parts, body))
    }

    /// The creature of a genome whose nodes and connections are known to be in order.
    pub(crate) fn build(&self, genome: &Genome) -> Result<Phenotype, Inviable> {
        let (parts, body) = self.grow_body(genome)?;
        if parts.len() < self.settings.min_parts {
            return Err(Inviable::TooFewParts);
        }
        let (circuit, colours) = circuit::build_circuit(genome, &parts, &body, &self.settings);
        let genes = parts.iter().map(|part| part.node).collect();
        Ok(Phenotype { colours, ..Phenotype::new(body, Brain::new(circuit), genes) })
    }

    /// Adds nodes and connections to one part, keeping those that fit, up to a random size.
    fn unplanned(&self, rng: &mut Rng) -> Genome {
        let settings = &self.settings;
        let least = settings.min_parts.max(2);
        let wanted = least + rng.below(settings.max_parts - least + 1);
        let (mut genome, mut size) = (body_genes::single_part(settings, rng), 1);
        for _ in 0..20 + 2 * wanted {
            let mut larger = genome.clone();
            let [node, other] = [(); 2].map(|()| rng.below(genome.nodes.len()));
            match rng.weighted(&[(None, 5.0), (Some(node), 4.0), (Some(other), 1.0)]) {
                None => body_genes::add_node(&mut larger, node, settings, rng),
                Some(target) => {
                    body_genes::add_connection(&mut larger, [node, target], settings, rng)
                }
            };
            match self.grow_body(&larger) {
                Ok((parts, _)) if (size + 1..=wanted).contains(&parts.len()) => {
                    (genome, size) = (larger, parts.len())
                }
                _ => {}
            }
            if size >= wanted {
                break;
            }
        }
        genome
    }

    /// A body of one of the plans. If the settings have no room for it, one grows at random.
    fn planned(&self, rng: &mut Rng) -> Genome {
        let GraphSettings { plans, .. } = &self.settings;
        let plan = plans[rng.below(plans.len())];
        let mut draws = (0..PLAN_DRAWS).map(|_| plans::draw(plan, &self.settings, rng));
        let fitting = draws.find(|genome| self.fits(genome));
        fitting.unwrap_or_else(|| self.unplanned(rng))
    }

    /// Whether its body would not be rejected.
    fn fits(&self, genome: &Genome) -> bool {
        self.grow_body(genome).is_ok_and(|(parts, _)| parts.len() >= self.settings.min_parts)
    }

    /// The first draw whose body would not be rejected, or else the last.
    fn retry(&self, mut draw: impl FnMut() -> Genome) -> Genome {
        for _ in 0..self.settings.retries {
            let genome = draw();
            if self.fits(&genome) {
                return genome;
            }
        }
        draw()
    }
}

impl Encoding for GraphEncoding {
    type Genome = Genome;

    fn random(&self, rng: &mut Rng) -> Genome {
        let settings = &self.settings;
        let mut genome =
            if settings.plans.is_empty() { self.unplanned(rng) } else { self.planned(rng) };
        genome.collect_garbage(settings.max_nodes);
        colour_genes::add_missing_colours(&mut genome, settings, rng);
        reflex::add_random_reflexes(&mut genome, settings, rng);
        genome
    }

    /// With the `colour` setting, nodes that lack colour genes get them, even if `count` is 0.
    fn mutate(&self, genome: &mut Genome, count: usize, rng: &mut Rng) {
        for _ in 0..count {
            *genome = self.retry(|| {
                let mut mutant = genome.clone();
                mutate::mutate_once(&mut mutant, &self.settings, rng);
                mutant
            });
        }
        colour_genes::add_missing_colours(genome, &self.settings, rng);
    }

    fn crossover(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.retry(|| mate::crossover(a, b, &self.settings, rng))
    }

    fn graft(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.retry(|| mate::graft(a, b, &self.settings, rng))
    }

    fn validate(&self, genome: &Genome) -> Result<(), GenomeError> {
        validate::validate(genome)
    }

    fn check_size(&self, genome: &Genome) -> Result<(), GenomeError> {
        genome.check_size()
    }

    fn grow(&self, genome: &Genome) -> Result<Phenotype, Inviable> {
        self.validate(genome).map_err(|_| Inviable::Malformed)?;
        if genome.homes().any(|home| genome.neurons(home).len() > self.settings.neuron_limit(home))
        {
            return Err(Inviable::TooManyNeurons);
        }
        self.build(genome)
    }
}
