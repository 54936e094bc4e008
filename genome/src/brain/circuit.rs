//! The description of a grown brain: sensors, neurons, effectors and their wiring.

use super::{Function, Response, SensorSite};

/// Something that a brain can sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Sensor {
    /// The position of one degree of freedom, in radians.
    JointAngle {
        /// The link that the joint moves.
        link: usize,
        /// Which of its degrees of freedom.
        dof: usize,
    },
    /// +1 while something presses on one face of a link, and −1 otherwise.
    Contact {
        /// The link.
        link: usize,
        /// From 0 to 5: +x, −x, +y, −y, +z, −z.
        face: usize,
    },
    /// One component of the unit vector from a link's origin to a light, in the link's axes.
    Light {
        /// The link.
        link: usize,
        /// Which light. One that is absent gives 0.
        light: usize,
        /// From 0 to 2: x, y, z.
        axis: usize,
    },
    /// How far a line rises, in metres: for one of 1 m, 0 when level and ±1 when upright.
    Tilt {
        /// The link.
        link: usize,
        /// The line.
        feeler: SensorSite,
    },
    /// −1 while a ball is farther from the ground than its line reaches, rising to 0 at a touch,
    /// and over 0 when it is pressed.
    Whisker {
        /// The link.
        link: usize,
        /// The ball and the line.
        feeler: SensorSite,
    },
    /// s / (1 + s), where s sums 1 / distance² over the lights.
    Smell {
        /// The link.
        link: usize,
        /// Its centre is the nose.
        feeler: SensorSite,
    },
    /// The speed of one degree of freedom, in rad/s.
    JointSpeed {
        /// The link that the joint moves.
        link: usize,
        /// Which of its degrees of freedom.
        dof: usize,
    },
    /// A link's spin about one of its own axes, in rad/s.
    Spin {
        /// The link.
        link: usize,
        /// From 0 to 2: x, y, z.
        axis: usize,
    },
    /// The velocity of a link's origin along one of its own axes, in m/s.
    Velocity {
        /// The link.
        link: usize,
        /// From 0 to 2: x, y, z.
        axis: usize,
    },
    /// How much higher the ground is under the end of a line than under its start, in metres.
    GroundAhead {
        /// The link.
        link: usize,
        /// The line.
        feeler: SensorSite,
    },
}

impl Sensor {
    /// The link that it sits on.
    pub fn link(self) -> usize {
        match self {
            Self::JointAngle { link, .. } | Self::Contact { link, .. } => link,
            Self::Light { link, .. } | Self::Tilt { link, .. } => link,
            Self::Whisker { link, .. } | Self::Smell { link, .. } => link,
            Self::JointSpeed { link, .. } | Self::Spin { link, .. } => link,
            Self::Velocity { link, .. } | Self::GroundAhead { link, .. } => link,
        }
    }
}

/// Where a signal comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// Always 1, so that the weight is the value.
    Constant,
    /// A sensor.
    Sensor(Sensor),
    /// A neuron, by its place in [`Circuit::neurons`].
    Neuron(usize),
}

/// A source times a weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    /// What is read.
    pub source: Source,
    /// What it is multiplied by.
    pub weight: f32,
}

impl Input {
    /// Always 0.
    pub const SILENT: Self = Self::constant(0.0);

    /// Always `value`.
    pub const fn constant(value: f32) -> Self {
        Self { source: Source::Constant, weight: value }
    }
}

/// What a neuron computes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rule {
    /// A function of up to three inputs, each in a role of its own. A missing one is 0.
    Function(Function),
    /// A response to the sum of any number of inputs.
    Response(Response),
}

impl Rule {
    /// Its name, as in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Function(function) => function.name(),
            Self::Response(response) => response.name(),
        }
    }

    /// Whether it has a rhythm of its own. Its state is then its phase, in turns.
    pub fn is_oscillator(self) -> bool {
        match self {
            Self::Function(function) => function.is_oscillator(),
            Self::Response(response) => matches!(response, Response::Sine { .. }),
        }
    }
}

/// One neuron of a grown brain.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neuron {
    /// The link that it belongs to, or `None` if it is central.
    pub link: Option<usize>,
    /// What it computes.
    pub rule: Rule,
    /// What it reads.
    pub inputs: Vec<Input>,
    /// Its state before the first tick. An oscillator's is its phase, in turns.
    pub initial_state: f32,
}

impl Neuron {
    /// One of Sims' neurons, which reads the first [`Function::arity`] of the inputs.
    pub fn new(link: Option<usize>, function: Function, inputs: [Input; 3]) -> Self {
        let inputs = inputs[..function.arity()].to_vec();
        Self { link, rule: Rule::Function(function), inputs, initial_state: 0.0 }
    }

    /// A neuron that responds to the sum of its inputs.
    pub fn summing(link: Option<usize>, response: Response, inputs: Vec<Input>) -> Self {
        Self { link, rule: Rule::Response(response), inputs, initial_state: 0.0 }
    }

    /// The three inputs of a [`Function`].
    pub(super) fn three_inputs(&self) -> [Input; 3] {
        std::array::from_fn(|i| self.inputs.get(i).copied().unwrap_or(Input::SILENT))
    }
}

/// What sets one actuator's control: its input, clamped to ±1, smoothed, times its gain.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effector {
    /// The command.
    pub input: Input,
    /// The control at a full command.
    pub gain: f32,
}

impl Effector {
    /// Sets the control to `gain` at a full command.
    pub fn new(input: Input, gain: f32) -> Self {
        Self { input, gain }
    }
}

/// A brain's wiring.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Circuit {
    /// In any order: each reads what the others gave at the last tick.
    pub neurons: Vec<Neuron>,
    /// One for each of the body's actuators, in their order.
    pub effectors: Vec<Effector>,
    /// No oscillator runs faster than this, in hertz.
    pub max_frequency: f32,
    /// Commands pass through two first-order low-pass filters with this corner, in hertz.
    /// With `None` they pass unfiltered.
    pub motor_cutoff: Option<f32>,
}

impl Circuit {
    /// Its commands pass unfiltered.
    pub fn new(neurons: Vec<Neuron>, effectors: Vec<Effector>, max_frequency: f32) -> Self {
        Self { neurons, effectors, max_frequency, motor_cutoff: None }
    }

    /// The sensors that are read, each once, in order.
    pub fn sensors(&self) -> Vec<Sensor> {
        let of_neurons = self.neurons.iter().flat_map(|neuron| &neuron.inputs);
        let inputs = of_neurons.chain(self.effectors.iter().map(|effector| &effector.input));
        let sensor = |input: &Input| match input.source {
            Source::Sensor(sensor) => Some(sensor),
            _ => None,
        };
        let mut sensors: Vec<_> = inputs.filter_map(sensor).collect();
        sensors.sort_unstable();
        sensors.dedup();
        sensors
    }

    pub(super) fn parameters_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        let of_neurons =
            self.neurons.iter_mut().flat_map(|Neuron { rule, inputs, initial_state, .. }| {
                let phase = rule.is_oscillator().then_some(initial_state);
                inputs.iter_mut().map(|input| &mut input.weight).chain(phase)
            });
        of_neurons.chain(self.effectors.iter_mut().map(|effector| &mut effector.input.weight))
    }

    /// For each of the parameters, whether it sets an oscillator's frequency.
    pub(crate) fn sets_frequency(&self) -> impl Iterator<Item = bool> {
        let of_neurons = self.neurons.iter().flat_map(|Neuron { rule, inputs, .. }| {
            let is_paced = matches!(rule, Rule::Function(function) if function.is_oscillator());
            let count = inputs.len() + usize::from(rule.is_oscillator());
            (0..count).map(move |index| is_paced && index == 0)
        });
        of_neurons.chain(self.effectors.iter().map(|_| false))
    }

    /// Drops the neurons that reach no effector, and silences the inputs that carry nothing.
    pub(super) fn prune(&mut self) {
        let mut all = std::mem::take(&mut self.neurons);
        let mut places = vec![None; all.len()];
        let mut follow = |input: Input, kept: &mut Vec<Neuron>| match input.source {
            _ if input.weight == 0.0 => Input::SILENT,
            Source::Neuron(old) if old >= all.len() => Input::SILENT,
            Source::Neuron(old) => {
                let place = *places[old].get_or_insert_with(|| {
                    let inputs = std::mem::take(&mut all[old].inputs);
                    kept.push(Neuron { inputs, ..all[old] });
                    kept.len() - 1
                });
                Input { source: Source::Neuron(place), ..input }
            }
            _ => input,
        };
        let kept = &mut self.neurons;
        for effector in &mut self.effectors {
            effector.input = follow(effector.input, kept);
        }
        let mut next = 0;
        while let Some(neuron) = kept.get_mut(next) {
            let mut inputs = std::mem::take(&mut neuron.inputs);
            match neuron.rule {
                Rule::Function(function) => inputs.resize(function.arity(), Input::SILENT),
                Rule::Response(_) => inputs.retain(|input| input.weight != 0.0),
            }
            inputs.iter_mut().for_each(|input| *input = follow(*input, kept));
            kept[next].inputs = inputs;
            next += 1;
        }
    }
}
