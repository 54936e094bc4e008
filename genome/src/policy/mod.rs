//! Controllers that are trained for one given body: a vector of parameters and a fixed design.
//!
//! controls = a pattern + scale × layers((observation − mean) / std). The pattern is the controls
//! at rest, with a rhythm if it has one, or else the output of a creature's own brain.

mod gymnasium;
mod layers;
mod rhythm;
mod senses;

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};
use sphyl_physics::{Actuator, Body, Drive, Simulation};

pub use self::gymnasium::{Environment, EnvironmentName, Outcome};
pub use self::layers::Layer;
use self::layers::Layers;
use self::rhythm::Rhythm;
use self::senses::Senses;
use crate::{BRAIN_RATE, Brain, Rng};

/// A brain's weights and phases move by this much for each unit of their parameters.
const BRAIN_GAIN: f32 = 1.5;
/// Frequencies are multiplied by e to this power for each unit of theirs.
const TEMPO_GAIN: f64 = 1.5;
/// Beside a pattern, unit noise in every weight of the feedback gives this much in each action.
const FEEDBACK_GAIN: f32 = 2.0;

/// What a policy is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ControllerKind {
    /// One layer.
    Linear,
    /// A hidden layer of tanh units, and then a linear one.
    Network,
    /// A rhythm in which limbs alternate, and a linear feedback.
    Oscillators,
    /// A creature's own brain with its weights and phases tuned, and a linear feedback.
    Brain,
}

/// What training finds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    /// The pattern's, and then the layers'.
    pub parameters: Vec<f32>,
    /// Of each observation that the layers read.
    pub mean: Vec<f32>,
    /// An observation whose deviation is 0 is not read.
    pub std: Vec<f32>,
}

/// What a [`Design`] is made from.
pub struct Parts<'a> {
    /// The body.
    pub body: &'a Body,
    /// Its own brain, if it is a creature.
    pub brain: Option<&'a Brain>,
    /// The controls that hold its rest pose.
    pub rest: Vec<f32>,
    /// With one, the observations and the rate of control are Gymnasium's.
    pub environment: Option<Arc<Environment>>,
    /// Whether the policy reads more of its observation than the positions and velocities.
    pub whole_observation: bool,
    /// The kind.
    pub kind: ControllerKind,
    /// A network's hidden units.
    pub hidden: usize,
    /// Whether a rhythm or a brain has its linear feedback.
    pub feedback: bool,
    /// The model's file, for its meshes.
    pub looks: String,
}

#[derive(Debug, PartialEq)]
enum Observer {
    Senses(Senses),
    /// With how many of its observations are read.
    Gymnasium(Arc<Environment>, usize),
}

/// All of a policy that training leaves alone.
#[derive(Debug, PartialEq)]
pub struct Design {
    observer: Observer,
    rhythm: Option<Rhythm>,
    brain: Option<Brain>,
    /// How many parameters the rhythm or the brain has. The first is the tempo.
    pattern_size: usize,
    layers: Layers,
    rest: Vec<f32>,
    /// The control for each unit of action.
    scales: Vec<f32>,
    ranges: Vec<[f32; 2]>,
    looks: String,
}

/// A servo's action is in radians, and any other in halves of its range.
fn scale(actuator: &Actuator) -> f32 {
    let half = actuator.control_range.map_or(1.0, |[low, high]| (high - low) / 2.0);
    let is_servo = matches!(actuator.drive, Drive::Servo { .. });
    (if is_servo { half.min(actuator.gear.abs()) } else { half }) as f32
}

impl Design {
    /// The error says why the parts make no policy.
    pub fn new(parts: Parts<'_>) -> Result<Self, &'static str> {
        let Parts { body, kind, .. } = parts;
        let observer = match parts.environment {
            Some(environment) => {
                let size = environment.observations(parts.whole_observation);
                Observer::Gymnasium(environment, size)
            }
            None => Observer::Senses(Senses::new(body)),
        };
        // Body plans face −x, and robots +x.
        let forward = if parts.brain.is_some() { -1.0 } else { 1.0 };
        let rhythm = (kind == ControllerKind::Oscillators).then(|| Rhythm::new(body, forward));
        let brain = match kind {
            ControllerKind::Brain => {
                Some(parts.brain.ok_or("is `brain`, but a model has none")?.clone())
            }
            _ => None,
        };
        let of_brain =
            brain.as_ref().map(|brain| brain.circuit().sets_frequency().filter(|it| !it).count());
        let pattern_size = rhythm.as_ref().map(Rhythm::size).or(of_brain).map_or(0, |it| it + 1);
        let (inputs, gain) = match &observer {
            _ if pattern_size > 0 && !parts.feedback => (0, 1.0),
            Observer::Gymnasium(_, size) => (*size, 1.0),
            Observer::Senses(senses) => {
                (senses.size(), FEEDBACK_GAIN / (senses.size() as f32).sqrt())
            }
        };
        let hidden = if kind == ControllerKind::Network { parts.hidden } else { 0 };
        let range = |it: &Actuator| it.control_range.unwrap_or([-1e9, 1e9]).map(|end| end as f32);
        let is_gymnasium = matches!(observer, Observer::Gymnasium(..));
        Ok(Self {
            layers: Layers::new(inputs, hidden, body.actuators.len(), gain),
            scales: body
                .actuators
                .iter()
                .map(|it| if is_gymnasium { 1.0 } else { scale(it) })
                .collect(),
            ranges: body.actuators.iter().map(range).collect(),
            rest: parts.rest,
            looks: parts.looks,
            observer,
            rhythm,
            brain,
            pattern_size,
        })
    }

    /// How many parameters it has, and how many observations its layers read.
    pub fn sizes(&self) -> (usize, usize) {
        (self.pattern_size + self.layers.size(), self.layers.inputs())
    }

    /// Those of a policy that only plays its pattern.
    pub fn untrained(&self, rng: &mut Rng) -> Weights {
        let inputs = self.layers.inputs();
        let parameters = [vec![0.0; self.pattern_size], self.layers.silent(rng)].concat();
        Weights { parameters, mean: vec![0.0; inputs], std: vec![1.0; inputs] }
    }

    /// The model's file, for its meshes; may be empty.
    pub fn looks(&self) -> &str {
        &self.looks
    }

    /// The Gymnasium task whose observations it reads.
    pub fn environment(&self) -> Option<EnvironmentName> {
        if let Observer::Gymnasium(it, _) = &self.observer { Some(it.name) } else { None }
    }

    /// Seconds between two controls.
    fn period(&self) -> f64 {
        match &self.observer {
            Observer::Gymnasium(environment, _) => environment.period,
            Observer::Senses(_) => 1.0 / BRAIN_RATE,
        }
    }

    /// All its frequencies change together, or its oscillators would drift apart.
    fn tuned_brain(&self, parameters: &[f32], tempo: f64) -> Option<Brain> {
        let mut brain = self.brain.clone()?;
        let (mut own, mut changes) = (brain.parameters(), parameters[1..].iter());
        for (value, sets_frequency) in own.iter_mut().zip(brain.circuit().sets_frequency()) {
            match sets_frequency {
                true => *value *= tempo as f32,
                false => *value += BRAIN_GAIN * changes.next()?,
            }
        }
        brain.set_parameters(&own);
        Some(brain)
    }
}

/// The sums from which observations' means and deviations follow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    /// How many there were.
    pub count: f64,
    /// Of each observation, and of its square.
    pub sums: Vec<[f64; 2]>,
}

/// A running controller. It holds its own state, so clone a fresh one for each trial.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    design: Arc<Design>,
    weights: Weights,
    /// 1 / std
    gains: Vec<f32>,
    brain: Option<Brain>,
    /// In hertz, and each actuator's weights on the sine and the cosine.
    frequency: f64,
    waves: Vec<[f32; 2]>,
    ticks: u32,
    is_numb: bool,
    observation: Vec<f32>,
    normalised: Vec<f32>,
    hidden: Vec<f32>,
    controls: Vec<f32>,
    /// Of all that it has observed.
    pub moments: Moments,
}

impl Policy {
    /// # Panics
    /// If the weights are not of the design's [sizes](Design::sizes).
    pub fn new(design: Arc<Design>, weights: Weights) -> Self {
        assert_eq!(
            (weights.parameters.len(), weights.mean.len()),
            design.sizes(),
            "the weights' sizes"
        );
        let pattern = &weights.parameters[..design.pattern_size];
        let tempo = pattern.first().map_or(1.0, |&it| libm::exp(TEMPO_GAIN * f64::from(it)));
        let inputs = design.layers.inputs();
        Self {
            gains: weights.std.iter().map(|&std| if std > 0.0 { 1.0 / std } else { 0.0 }).collect(),
            brain: design.tuned_brain(pattern, tempo),
            frequency: design.rhythm.as_ref().map_or(0.0, |rhythm| rhythm.frequency * tempo),
            waves: design.rhythm.as_ref().map_or_else(Vec::new, |it| it.waves(&pattern[1..])),
            ticks: 0,
            is_numb: false,
            observation: Vec::new(),
            normalised: vec![0.0; inputs],
            hidden: Vec::new(),
            controls: vec![0.0; design.rest.len()],
            moments: Moments { count: 0.0, sums: vec![[0.0; 2]; inputs] },
            design,
            weights,
        }
    }

    /// All of it that training leaves alone.
    pub fn design(&self) -> &Arc<Design> {
        &self.design
    }

    /// What it was made with.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The creature's own brain as it is tuned, if that is its pattern.
    pub fn brain(&self) -> Option<&Brain> {
        self.brain.as_ref()
    }

    /// The controls that hold the body's rest pose.
    pub fn rest(&self) -> &[f32] {
        &self.design.rest
    }

    /// The same policy, with every sensor held at its first reading.
    pub fn without_senses(self) -> Self {
        Self { is_numb: true, brain: self.brain.map(Brain::without_senses), ..self }
    }

    /// One tick: a control for each actuator, within its range.
    pub fn control(&mut self, simulation: &dyn Simulation, lights: &[DVec3]) -> &[f32] {
        if !(self.normalised.is_empty() || self.is_numb && self.ticks > 0) {
            self.observe(simulation, lights);
        }
        let Self { design, weights, controls, .. } = self;
        let parameters = &weights.parameters[design.pattern_size..];
        design.layers.apply(parameters, &self.normalised, &mut self.hidden, controls);
        if !self.waves.is_empty() {
            let (sin, cos) =
                libm::sincos(TAU * self.frequency * f64::from(self.ticks) * design.period());
            for (action, [a, b]) in controls.iter_mut().zip(&self.waves) {
                *action += a * sin as f32 + b * cos as f32;
            }
        }
        let pattern =
            self.brain.as_mut().map_or(&design.rest[..], |it| it.think(simulation, lights));
        for (index, control) in controls.iter_mut().enumerate() {
            let [low, high] = design.ranges[index];
            *control = (pattern[index] + design.scales[index] * *control).clamp(low, high);
        }
        self.ticks += 1;
        &self.controls
    }

    fn observe(&mut self, simulation: &dyn Simulation, lights: &[DVec3]) {
        let observation = &mut self.observation;
        observation.clear();
        match &self.design.observer {
            Observer::Senses(senses) => senses.read(simulation, lights, observation),
            Observer::Gymnasium(environment, size) => {
                let whole = *size > environment.observations(false);
                environment.observe(simulation, &self.controls, whole, observation);
            }
        }
        let scaling = self.weights.mean.iter().zip(&self.gains);
        for ((normalised, raw), (mean, gain)) in
            self.normalised.iter_mut().zip(&*observation).zip(scaling)
        {
            *normalised = (raw - mean) * gain;
        }
        self.moments.count += 1.0;
        for ([sum, squares], &raw) in self.moments.sums.iter_mut().zip(&*observation) {
            (*sum, *squares) = (*sum + f64::from(raw), *squares + f64::from(raw) * f64::from(raw));
        }
    }

    /// As plain layers that give the controls; `None` if a brain is part of it.
    pub fn flattened(&self) -> Option<Flattened> {
        let Self { design, weights, .. } = self;
        let mut layers = design.layers.listed(&weights.parameters[design.pattern_size..]);
        let (mut names, environment) = match &design.observer {
            Observer::Senses(senses) => (senses.names(), None),
            Observer::Gymnasium(environment, _) => (environment.names(), Some(environment.name)),
        };
        let read = |index: usize| weights.std.get(index).is_some_and(|&std| std > 0.0);
        for row in &mut layers[0].weights {
            *row =
                (0..names.len()).map(|index| if read(index) { row[index] } else { 0.0 }).collect();
        }
        if !self.waves.is_empty() {
            names.extend(["sin(2 pi frequency t)".into(), "cos(2 pi frequency t)".into()]);
            layers[0].weights.iter_mut().zip(&self.waves).for_each(|(row, wave)| row.extend(wave));
        }
        let last = layers.last_mut()?;
        for (index, (row, bias)) in last.weights.iter_mut().zip(&mut last.bias).enumerate() {
            row.iter_mut().for_each(|weight| *weight *= design.scales[index]);
            *bias = design.rest[index] + design.scales[index] * *bias;
        }
        let each = |numbers: &[f32], other| {
            (0..names.len()).map(|it| if read(it) { numbers[it] } else { other }).collect()
        };
        self.brain.is_none().then(|| Flattened {
            version: 1,
            environment,
            period: design.period(),
            frequency: (!self.waves.is_empty()).then_some(self.frequency),
            mean: each(&weights.mean, 0.0),
            std: each(&weights.std, 1.0),
            observations: names.clone(),
            ranges: design.ranges.clone(),
            layers,
        })
    }
}

/// A policy as its file has it.
#[derive(Serialize)]
pub struct Flattened {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<EnvironmentName>,
    period: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    frequency: Option<f64>,
    observations: Vec<String>,
    mean: Vec<f32>,
    std: Vec<f32>,
    layers: Vec<Layer>,
    ranges: Vec<[f32; 2]>,
}
