//! The encoding of a trained controller. Its settings hold the body, and a genome only the weights.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use sphyl_genome::policy::{ControllerKind, Design, Environment, EnvironmentName, Parts, Policy};
use sphyl_genome::{Brain, Encoding, GenomeError, Inviable, Phenotype, Rng, normal, within};
use sphyl_physics::mjcf::{self, Options};
use sphyl_physics::{JointKind, World};

use super::GenomeSettings;

pub(super) type Genome = sphyl_genome::policy::Weights;

const MAX_PARAMETERS: usize = 1_000_000;
/// The deviation that one mutation gives every parameter, under a search that mutates.
const MUTATION: f64 = 0.02;
/// Reading a body can take a second, and every check of the settings asks for it.
const BODIES_KEPT: usize = 16;

/// A body, and the design of its controller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicySettings {
    pub(crate) controller: ControllerKind,
    /// A network's hidden units.
    pub(crate) hidden: usize,
    /// Whether oscillators or a brain have a linear feedback from the senses.
    pub(crate) feedback: bool,
    pub(crate) env: EnvironmentName,
    /// Whether the policy reads what Ant and Humanoid observe beyond positions and velocities.
    pub(crate) whole_observation: bool,
    /// The model's file, from which pictures take its meshes while it is there.
    pub(crate) looks: String,
    /// MJCF that needs no other file, or a [`StoredCreature`].
    pub(crate) body: String,
}

impl Default for PolicySettings {
    fn default() -> Self {
        Self {
            controller: ControllerKind::Linear,
            hidden: 16,
            feedback: true,
            env: EnvironmentName::None,
            whole_observation: false,
            looks: String::new(),
            body: String::new(),
        }
    }
}

/// The creature whose body is trained.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredCreature {
    settings: GenomeSettings,
    genome: super::Genome,
}

#[derive(Debug)]
struct Built {
    /// Without its policy.
    phenotype: Phenotype,
    design: Arc<Design>,
    gymnasium: Option<(World, Arc<Environment>)>,
}

/// Grows the one body, under any weights.
#[derive(Clone, Debug)]
pub struct PolicyEncoding(Arc<Built>);

impl PolicySettings {
    /// A creature's body under its own brain, which sees at least so many `lights`.
    pub(crate) fn of_creature(
        settings: &GenomeSettings,
        genome: &super::Genome,
        lights: usize,
    ) -> Self {
        let mut stored = StoredCreature { settings: settings.clone(), genome: genome.clone() };
        stored.settings.see_lights(lights);
        let body = serde_json::to_string(&stored).expect("a creature has a JSON form");
        Self { body, controller: ControllerKind::Brain, ..Self::default() }
    }

    pub(super) fn gymnasium(&self) -> Option<(World, Arc<Environment>)> {
        self.built().ok()?.gymnasium.clone()
    }

    fn built(&self) -> Result<Arc<Built>, GenomeError> {
        static KEPT: Mutex<Vec<(PolicySettings, Arc<Built>)>> = Mutex::new(Vec::new());
        let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, built)) = kept().iter().find(|(settings, _)| settings == self) {
            return Ok(built.clone());
        }
        let (built, mut kept) = (Arc::new(self.build()?), kept());
        kept.insert(0, (self.clone(), built.clone()));
        kept.truncate(BODIES_KEPT);
        Ok(built)
    }

    fn build(&self) -> Result<Built, GenomeError> {
        within("hidden", self.hidden, [1, 1024])?;
        let is_creature = self.body.trim_start().starts_with('{');
        let unfit = |cause: String| GenomeError::new("body", cause);
        let (phenotype, rest, scene) = match self.body.trim() {
            "" => {
                return Err(unfit("is empty; `sphyl train BODY --print-config` writes one".into()));
            }
            text if is_creature => {
                let phenotype = grow_stored(text).map_err(unfit)?;
                let rest = vec![0.0; phenotype.body.actuators.len()];
                (phenotype, rest, None)
            }
            text => {
                let mut options = Options::default();
                options.compliant = true;
                let scene = mjcf::parse_with(text, options)
                    .map_err(|it| unfit(format!("is no model: {it}")))?;
                let mut rest = vec![0.0; scene.body.actuators.len()];
                let stored = scene.keyframes.first().into_iter().flat_map(|key| &key.ctrl);
                rest.iter_mut().zip(stored).for_each(|(rest, &control)| *rest = control as f32);
                let genes = (0..scene.body.links.len()).collect();
                (Phenotype::new(scene.body.clone(), Brain::empty(), genes), rest, Some(scene))
            }
        };
        let body = &phenotype.body;
        if body.actuators.is_empty() {
            return Err(unfit("has no actuator, so there is nothing to train".into()));
        }
        let gymnasium = match (self.env, scene) {
            (EnvironmentName::None, _)
                if body.links[0].joints.iter().any(|it| it.kind == JointKind::Free) =>
            {
                None
            }
            (EnvironmentName::None, _) => {
                return Err(unfit("has no free joint, so it needs an `env`".into()));
            }
            (name, scene) => {
                let misfit = |cause: &str| {
                    GenomeError::new(
                        "env",
                        format!("is {name}, which the body does not fit: {cause}"),
                    )
                };
                let scene = scene.ok_or_else(|| misfit("it is a creature, and not a model"))?;
                let environment =
                    Environment::new(name, body, scene.timestep).map_err(|it| misfit(&it))?;
                Some((scene.world, Arc::new(environment)))
            }
        };
        let design = Design::new(Parts {
            body,
            brain: is_creature.then_some(&phenotype.brain),
            rest,
            environment: gymnasium.as_ref().map(|(_, environment)| environment.clone()),
            whole_observation: self.whole_observation,
            kind: self.controller,
            hidden: self.hidden,
            feedback: self.feedback,
            looks: self.looks.clone(),
        });
        let design = Arc::new(design.map_err(|cause| GenomeError::new("controller", cause))?);
        if design.sizes().0 > MAX_PARAMETERS {
            let cause = format!(
                "would have {} parameters; the limit is {MAX_PARAMETERS}",
                design.sizes().0
            );
            return Err(GenomeError::new("controller", cause));
        }
        Ok(Built { phenotype, design, gymnasium })
    }
}

fn grow_stored(text: &str) -> Result<Phenotype, String> {
    let StoredCreature { settings, genome } =
        serde_json::from_str(text).map_err(|error| format!("is no creature: {error}"))?;
    if matches!(settings, GenomeSettings::Policy(_)) {
        return Err("is itself a trained creature".into());
    }
    let encoding = settings.build().map_err(|error| format!("has a wrong setting: {error}"))?;
    encoding.validate(&genome).map_err(|error| format!("has a wrong gene: {error}"))?;
    let phenotype = encoding.grow(&genome).map_err(|reason| format!("does not grow: {reason}"))?;
    match phenotype.is_articulated() {
        true => Ok(phenotype),
        false => Err("is a truss or a swarm, and only jointed bodies can be trained".into()),
    }
}

impl PolicyEncoding {
    pub(super) fn new(settings: PolicySettings) -> Result<Self, GenomeError> {
        settings.built().map(Self)
    }

    pub(crate) fn design(&self) -> &Arc<Design> {
        &self.0.design
    }
}

impl Encoding for PolicyEncoding {
    type Genome = Genome;

    fn random(&self, rng: &mut Rng) -> Genome {
        let mut genome = self.simplest(rng);
        self.mutate(&mut genome, 4, rng);
        genome
    }

    fn simplest(&self, rng: &mut Rng) -> Genome {
        self.0.design.untrained(rng)
    }

    fn mutate(&self, genome: &mut Genome, count: usize, rng: &mut Rng) {
        let deviation = MUTATION * (count as f64).sqrt();
        genome.parameters.iter_mut().for_each(|it| *it += (deviation * normal(rng)) as f32);
    }

    fn crossover(&self, a: &Genome, b: &Genome, _: &mut Rng) -> Genome {
        let means = a.parameters.iter().zip(&b.parameters).map(|(a, b)| a.midpoint(*b));
        Genome { parameters: means.collect(), ..a.clone() }
    }

    fn graft(&self, a: &Genome, b: &Genome, rng: &mut Rng) -> Genome {
        self.crossover(a, b, rng)
    }

    fn validate(&self, genome: &Genome) -> Result<(), GenomeError> {
        let (parameters, inputs) = self.0.design.sizes();
        let lists = [
            ("parameters", &genome.parameters, parameters),
            ("mean", &genome.mean, inputs),
            ("std", &genome.std, inputs),
        ];
        for (name, numbers, wanted) in lists {
            if numbers.len() != wanted {
                let cause =
                    format!("has {} numbers, and this controller takes {wanted}", numbers.len());
                return Err(GenomeError::new(name, cause));
            }
            numbers.iter().try_for_each(|&number| within(name, number, [-1e12, 1e12]))?;
        }
        Ok(())
    }

    fn grow(&self, genome: &Genome) -> Result<Phenotype, Inviable> {
        self.validate(genome).map_err(|_| Inviable::Malformed)?;
        let (policy, mut phenotype) =
            (Policy::new(self.0.design.clone(), genome.clone()), self.0.phenotype.clone());
        phenotype.brain = policy.brain().cloned().unwrap_or_else(Brain::empty);
        phenotype.policy = Some(Box::new(policy));
        Ok(phenotype)
    }
}
