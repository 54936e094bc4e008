//! The seam behind which a brain, a learned policy or recorded commands stand.

use glam::DVec3;
use sphyl_genome::Brain;
use sphyl_genome::policy::{Policy, Weights};
use sphyl_physics::Simulation;

/// Turns what a body senses into its actuators' controls, 60 times a simulated second.
///
/// ```
/// use sphyl_evolve::Controller;
/// use sphyl_physics::{Simulation, glam::DVec3};
///
/// /// Pulls a hinge back toward 0.
/// struct Proportional {
///     gain: f32,
///     controls: [f32; 1],
/// }
///
/// impl Controller for Proportional {
///     fn control(&mut self, simulation: &dyn Simulation, _lights: &[DVec3]) -> &[f32] {
///         self.controls = [-self.gain * simulation.joint_position(1, 0)];
///         &self.controls
///     }
///
///     fn parameters(&self) -> Vec<f32> {
///         vec![self.gain]
///     }
///
///     fn set_parameters(&mut self, parameters: &[f32]) {
///         self.gain = parameters[0];
///     }
/// }
/// ```
pub trait Controller: Send {
    /// One tick: a control for each of the body's actuators, in their order. `lights` are
    /// positions in the world.
    fn control(&mut self, simulation: &dyn Simulation, lights: &[DVec3]) -> &[f32];

    /// All that an optimiser may tune.
    fn parameters(&self) -> Vec<f32> {
        Vec::new()
    }

    /// Takes as many numbers as [`Controller::parameters`] gives, before a trial begins.
    fn set_parameters(&mut self, _parameters: &[f32]) {}
}

impl Controller for Brain {
    fn control(&mut self, simulation: &dyn Simulation, lights: &[DVec3]) -> &[f32] {
        self.think(simulation, lights)
    }

    fn parameters(&self) -> Vec<f32> {
        Brain::parameters(self)
    }

    fn set_parameters(&mut self, parameters: &[f32]) {
        Brain::set_parameters(self, parameters);
    }
}

impl Controller for Policy {
    fn control(&mut self, simulation: &dyn Simulation, lights: &[DVec3]) -> &[f32] {
        Policy::control(self, simulation, lights)
    }

    fn parameters(&self) -> Vec<f32> {
        self.weights().parameters.clone()
    }

    fn set_parameters(&mut self, parameters: &[f32]) {
        let weights = Weights { parameters: parameters.into(), ..self.weights().clone() };
        *self = Self::new(self.design().clone(), weights);
    }
}

/// So that its owner can read what it has observed, once the trial is over.
impl Controller for &mut Policy {
    fn control(&mut self, simulation: &dyn Simulation, lights: &[DVec3]) -> &[f32] {
        Policy::control(self, simulation, lights)
    }
}
