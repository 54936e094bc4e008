//! The encodings that a run can use, behind one type. A new one is a line in the list at the end.

pub(crate) mod policy;
pub(crate) mod robot;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sphyl_genome::policy::Environment;
use sphyl_genome::{Encoding, GenomeError, Inviable, Phenotype, Rng, Scope};
use sphyl_genome::{biomorph, cells, custom, framsticks, golem, graph, swarm};
use sphyl_physics::World;

macro_rules! encodings {
    ($($(#[$doc:meta])* $name:ident($module:ident, $encoding:ident, $settings:ident),)*) => {
        /// A genome of any encoding.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Genome {
            $($(#[$doc])* $name($module::Genome),)*
        }

        /// An encoding's name and its settings: a config's `[genome]` table.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "encoding", rename_all = "kebab-case")]
        #[non_exhaustive]
        #[allow(clippy::large_enum_variant, reason = "a run has one")]
        pub enum GenomeSettings {
            $($(#[$doc])* $name($module::$settings),)*
        }

        /// The encoding that a config chooses. It refuses the genomes of any other in
        /// [`Encoding::validate`] and [`Encoding::grow`], and varying one leaves it as it is.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        #[allow(clippy::large_enum_variant, reason = "a run has one")]
        pub enum AnyEncoding {
            $($(#[$doc])* $name($module::$encoding),)*
        }

        impl Genome {
            /// Its encoding's name, as `genome.encoding` spells it.
            pub fn encoding(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => stringify!($module),)*
                }
            }
        }

        impl GenomeSettings {
            /// The value of `genome.encoding`.
            pub fn encoding(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => stringify!($module),)*
                }
            }

            pub(crate) fn build(&self) -> Result<AnyEncoding, GenomeError> {
                match self.clone() {
                    $(Self::$name(settings) => {
                        $module::$encoding::new(settings).map(AnyEncoding::$name)
                    })*
                }
            }
        }

        impl Encoding for AnyEncoding {
            type Genome = Genome;

            fn random(&self, rng: &mut Rng) -> Genome {
                match self {
                    $(Self::$name(it) => Genome::$name(it.random(rng)),)*
                }
            }

            fn simplest(&self, rng: &mut Rng) -> Genome {
                match self {
                    $(Self::$name(it) => Genome::$name(it.simplest(rng)),)*
                }
            }

            fn mutate(&self, genome: &mut Genome, count: usize, rng: &mut Rng) {
                match (self, genome) {
                    $((Self::$name(it), Genome::$name(genome)) => it.mutate(genome, count, rng),)*
                    _ => {}
                }
            }

            fn mutate_only(&self, scope: Scope, genome: &mut Genome, count: usize, rng: &mut Rng) {
                match (self, genome) {
                    $((Self::$name(it), Genome::$name(genome)) => {
                        it.mutate_only(scope, genome, count, rng)
                    })*
                    _ => {}
                }
            }

            fn crossover(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
                match (self, a, b) {
                    $((Self::$name(it), Genome::$name(a), Genome::$name(b)) => {
                        Genome::$name(it.crossover(a, b, rng))
                    })*
                    _ => a.clone(),
                }
            }

            fn graft(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
                match (self, a, b) {
                    $((Self::$name(it), Genome::$name(a), Genome::$name(b)) => {
                        Genome::$name(it.graft(a, b, rng))
                    })*
                    _ => a.clone(),
                }
            }

            fn validate(&self, genome: &Genome) -> Result<(), GenomeError> {
                match (self, genome) {
                    $((Self::$name(it), Genome::$name(genome)) => it.validate(genome),)*
                    $((Self::$name(_), other) => Err(foreign(other, stringify!($module))),)*
                }
            }

            fn check_size(&self, genome: &Genome) -> Result<(), GenomeError> {
                match (self, genome) {
                    $((Self::$name(it), Genome::$name(genome)) => it.check_size(genome),)*
                    _ => self.validate(genome),
                }
            }

            fn grow(&self, genome: &Genome) -> Result<Phenotype, Inviable> {
                match (self, genome) {
                    $((Self::$name(it), Genome::$name(genome)) => it.grow(genome),)*
                    _ => Err(Inviable::Malformed),
                }
            }

            fn write_text(&self, genome: &Genome) -> String {
                match (self, genome) {
                    $((Self::$name(it), Genome::$name(genome)) => it.write_text(genome),)*
                    _ => String::new(),
                }
            }

            fn read_text(&self, text: &str) -> Result<Genome, GenomeError> {
                match self {
                    $(Self::$name(it) => it.read_text(text).map(Genome::$name),)*
                }
            }
        }
    };
}

fn foreign(genome: &Genome, expected: &str) -> GenomeError {
    GenomeError::new(genome.encoding(), format!("the settings are for the {expected} encoding"))
}

impl GenomeSettings {
    /// The model and the Gymnasium task that a policy is for, if it is for one.
    pub(crate) fn gymnasium(&self) -> Option<(World, Arc<Environment>)> {
        let Self::Policy(settings) = self else { return None };
        settings.gymnasium()
    }

    /// Lets brains see at least this many lights, if the encoding has light sensors.
    pub(crate) fn see_lights(&mut self, lights: usize) {
        match self {
            Self::Graph(settings) => settings.lights = settings.lights.max(lights),
            Self::Cells(settings) => settings.lights = settings.lights.max(lights.min(1)),
            _ => {}
        }
    }
}

impl Default for GenomeSettings {
    fn default() -> Self {
        Self::Graph(Default::default())
    }
}

encodings! {
    /// Sims' nested directed graph.
    Graph(graph, GraphEncoding, GraphSettings),
    /// Dawkins' biomorphs.
    Biomorph(biomorph, BiomorphEncoding, BiomorphSettings),
    /// The parameters of a swarm of boids.
    Swarm(swarm, SwarmEncoding, SwarmSettings),
    /// GOLEM's trusses.
    Golem(golem, GolemEncoding, GolemSettings),
    /// Framsticks' stick creatures.
    Framsticks(framsticks, FramsticksEncoding, FramsticksSettings),
    /// A program's own, from [`sphyl_genome::custom::register`].
    Custom(custom, CustomEncoding, CustomSettings),
    /// The weights of a controller for one given body, as `sphyl train` finds them.
    Policy(policy, PolicyEncoding, PolicySettings),
    /// Dellaert and Beer's regulatory network, from which a body develops.
    Cells(cells, CellsEncoding, CellsSettings),
}
