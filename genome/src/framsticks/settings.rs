//! What sticks and muscles are made of, and how genotypes vary.

use serde::{Deserialize, Serialize};

use super::classes::{is_known, is_muscle};
use super::model::{MAX_NEURONS, MAX_STICKS};
use super::syntax::MODIFIERS;
use super::warnings::quoted;
use crate::GenomeError;
use crate::encoding::within;

/// The physics that a genotype leaves open, and the reach of variation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FramsticksSettings {
    /// Of every stick, in metres.
    pub stick_radius: f64,
    /// Of every stick, whatever its length, in kg.
    pub stick_mass: f64,
    /// A part's friction coefficient is held to this.
    pub max_friction: f64,
    /// The greatest torque of a muscle of power 1, in N m.
    pub muscle_torque: f64,
    /// The speed at which a joint's damping takes all of that torque, in rad/s.
    pub muscle_speed: f64,
    /// A muscle gives all of its torque when it is this many radians from its aim.
    pub muscle_yield: f64,
    /// The corner of the low-pass filter on muscles' commands, in hertz.
    pub muscle_cutoff: f64,
    /// Of the springs that close one loop, together, in N/m.
    pub loop_stiffness: f64,
    /// Variation keeps the number of sticks from leaving this range.
    pub sticks: [usize; 2],
    /// The most neurons in brackets that variation gives a genotype.
    pub max_neurons: usize,
    /// The letters that mutation adds.
    pub modifiers: String,
    /// The classes that mutation adds, besides muscles.
    pub neuron_classes: Vec<String>,
    /// The range in which mutation keeps the frequency of `Sin`, in hertz.
    pub frequency: [f64; 2],
}

impl Default for FramsticksSettings {
    fn default() -> Self {
        Self {
            stick_radius: 0.07,
            stick_mass: 5.0,
            max_friction: 1.5,
            muscle_torque: 300.0,
            muscle_speed: 10.0,
            muscle_yield: 0.25,
            muscle_cutoff: 6.0,
            loop_stiffness: 1e4,
            sticks: [5, 12],
            max_neurons: 40,
            modifiers: "LlRrCcQqFfMm".into(),
            neuron_classes: ["N", "Sin", "G", "T", "*"].map(String::from).into(),
            frequency: [0.3, 2.0],
        }
    }
}

impl FramsticksSettings {
    /// Names the first setting that is out of its range.
    pub(super) fn check(&self) -> Result<(), GenomeError> {
        within("stick_radius", self.stick_radius, [0.005, 1.0])?;
        within("stick_mass", self.stick_mass, [0.01, 1e4])?;
        within("max_friction", self.max_friction, [0.0, 4.0])?;
        within("muscle_torque", self.muscle_torque, [0.01, 1e6])?;
        within("muscle_speed", self.muscle_speed, [0.1, 100.0])?;
        within("muscle_yield", self.muscle_yield, [0.01, 10.0])?;
        within("muscle_cutoff", self.muscle_cutoff, [0.1, 30.0])?;
        within("loop_stiffness", self.loop_stiffness, [1.0, 1e9])?;
        within("sticks", self.sticks[0], [1, MAX_STICKS])?;
        within("sticks", self.sticks[1], [self.sticks[0], MAX_STICKS])?;
        within("max_neurons", self.max_neurons, [2, MAX_NEURONS])?;
        within("frequency", self.frequency[0], [0.01, 9.0])?;
        within("frequency", self.frequency[1], [self.frequency[0], 9.0])?;
        if let Some(letter) = self.modifiers.chars().find(|&letter| !MODIFIERS.contains(letter)) {
            let problem = format!("may only have the letters {MODIFIERS}, not {letter:?}");
            return Err(GenomeError::new("modifiers", problem));
        }
        let stranger = self.neuron_classes.iter().find(|name| !is_known(name) || is_muscle(name));
        if stranger.is_some() || self.neuron_classes.is_empty() {
            let found = stranger.map_or("none".into(), |name| quoted(name));
            let problem = format!("must be classes such as N, Sin, G and T, not {found}");
            return Err(GenomeError::new("neuron_classes", problem));
        }
        Ok(())
    }
}
