//! GOLEM's robots (Lipson & Pollack 2000): bars, ball joints, linear actuators and threshold neurons.

mod genes;
mod mutate;
mod settings;

use sphyl_physics::truss::{Piston, Truss};

pub use genes::Genome;
#[doc(hidden)]
pub use genes::{Actuator, Neuron};
pub use settings::{GolemSettings, MutationChances};

use crate::brain::{self, Circuit, Effector, Input, Response, Source};
use crate::random::Draw;
use crate::{BRAIN_RATE, Brain, Encoding, GenomeError, Inviable, Mechanism, Phenotype, Rng};

/// What [`Phenotype::genes`] holds for each kind of link, so that each kind has a colour.
const SLEEVE: usize = 0;
const ROD: usize = 1;
const BAR: usize = 2;
const BALL: usize = 3;

/// The encoding of trusses, under checked settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GolemEncoding {
    settings: GolemSettings,
}

impl GolemEncoding {
    /// Fails if a setting is out of its range.
    pub fn new(settings: GolemSettings) -> Result<Self, GenomeError> {
        settings.check()?;
        Ok(Self { settings })
    }

    /// Its vertices are where the genome has them, whatever the bars' lengths.
    fn truss(&self, genome: &Genome) -> Truss {
        // A rod stays in its sleeve.
        let piston = |&Actuator { bar, range, .. }: &Actuator| Piston {
            bar,
            range: range.min(genome.bars[bar].length / 2.0),
        };
        Truss {
            vertices: genome.vertices.clone(),
            bars: genome.bars.clone(),
            pistons: genome.actuators.iter().map(piston).collect(),
            piston_speed: self.settings.stroke / self.settings.cycle,
        }
    }

    /// An actuator extends while its neuron fires, and draws back while it does not.
    fn brain(&self, genome: &Genome, truss: &Truss) -> Brain {
        let input =
            |neuron, weight: f64| Input { source: Source::Neuron(neuron), weight: weight as f32 };
        let neuron = |neuron: &Neuron| {
            let inputs =
                neuron.weights.iter().enumerate().map(|(from, &weight)| input(from, weight));
            let response = Response::firing_above(neuron.threshold as f32);
            brain::Neuron::summing(
                None,
                response,
                inputs.filter(|input| input.weight != 0.0).collect(),
            )
        };
        let effector = |(actuator, piston): (&Actuator, &Piston)| Effector {
            input: input(actuator.neuron, 1.0),
            gain: piston.range as f32,
        };
        let circuit = Circuit {
            neurons: genome.neurons.iter().map(neuron).collect(),
            effectors: genome.actuators.iter().zip(&truss.pistons).map(effector).collect(),
            max_frequency: 0.0,
            motor_cutoff: None,
        };
        Brain::new(circuit).once_in((self.settings.cycle * BRAIN_RATE).round() as u32)
    }
}

impl Encoding for GolemEncoding {
    type Genome = Genome;

    /// A few bars, and a small network with random weights that drives some of them.
    fn random(&self, rng: &mut Rng) -> Genome {
        let mut genome = Genome::default();
        self.vary(&mut genome, mutate::add_bar, rng);
        for _ in 0..4 + rng.below(8) {
            let operator = [mutate::add_bar, mutate::split_bar, mutate::split_vertex][rng.below(3)];
            self.vary(&mut genome, operator, rng);
        }
        for _ in 0..2 + rng.below(3) {
            self.vary(&mut genome, mutate::add_neuron, rng);
            self.vary(&mut genome, mutate::attach, rng);
        }
        let weights = genome.neurons.iter_mut().flat_map(|neuron| &mut neuron.weights);
        weights.for_each(|weight| *weight = rng.between([-1.0, 1.0]));
        genome
    }

    /// The empty robot.
    fn simplest(&self, _: &mut Rng) -> Genome {
        Genome::default()
    }

    fn mutate(&self, genome: &mut Genome, count: usize, rng: &mut Rng) {
        (0..count).for_each(|_| self.mutate_once(genome, rng));
    }

    /// GOLEM has no mating. This gives `a`'s body to `b`'s network.
    fn crossover(&self, a: &Genome, b: &Genome, _: &mut Rng) -> Genome {
        let mut child = a.clone();
        if !b.neurons.is_empty() {
            child.neurons.clone_from(&b.neurons);
            child.actuators.iter_mut().for_each(|actuator| actuator.neuron %= b.neurons.len());
        }
        child
    }

    /// As [`Encoding::crossover`].
    fn graft(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.crossover(a, b, rng)
    }

    fn validate(&self, genome: &Genome) -> Result<(), GenomeError> {
        genome.check(&self.settings)
    }

    fn grow(&self, genome: &Genome) -> Result<Phenotype, Inviable> {
        self.validate(genome).map_err(|_| Inviable::Malformed)?;
        if genome.bars.is_empty() {
            return Err(Inviable::TooFewParts);
        }
        let mut truss = self.truss(genome);
        if !truss.unstress() {
            return Err(Inviable::Malformed);
        }
        let mut genes = vec![BALL; truss.vertices.len()];
        let is_driven = |bar| truss.pistons.iter().any(|piston| piston.bar == bar);
        genes.extend((0..truss.bars.len()).map(|bar| if is_driven(bar) { SLEEVE } else { BAR }));
        genes.extend(truss.pistons.iter().map(|_| ROD));
        let mut phenotype = Phenotype::new(truss.body(), self.brain(genome, &truss), genes);
        phenotype.mechanism = Mechanism::Truss(truss);
        Ok(phenotype)
    }
}
