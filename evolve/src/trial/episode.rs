//! A trial of one of Gymnasium's tasks, whose controller keeps the task's own clock.

use std::sync::Arc;

use serde::Serialize;
use sphyl_genome::policy::{Environment, Outcome};
use sphyl_physics::{Backend, Batch, Model, ModelError, Simulation};

use super::{Controller, Measures};

pub(super) struct Episode {
    environment: Arc<Environment>,
    /// How many controls it has set, and the last.
    actions: u32,
    controls: Vec<f32>,
    progress: f64,
    reward: f64,
    healthy_reward: f64,
    pub(super) is_over: bool,
}

impl Episode {
    pub(super) fn new(environment: Arc<Environment>) -> Self {
        let (actions, controls, progress, reward, healthy_reward, is_over) = Default::default();
        Self { environment, actions, controls, progress, reward, healthy_reward, is_over }
    }

    /// The steps before its next control, which falls on the nearest boundary between two.
    pub(super) fn due(&self, dt: f64) -> u64 {
        if self.is_over {
            u64::MAX
        } else {
            (f64::from(self.actions) * self.environment.period / dt + 0.5) as u64
        }
    }

    /// Rewards the last control, and sets the next unless the episode ends.
    pub(super) fn act(
        &mut self,
        controller: &mut dyn Controller,
        simulation: &mut impl Simulation,
    ) {
        let progress = self.environment.progress(simulation);
        let advance = progress - std::mem::replace(&mut self.progress, progress);
        if self.actions > 0 {
            let outcome = self.environment.outcome(simulation, &self.controls, advance);
            self.reward += outcome.reward;
            self.healthy_reward += outcome.healthy_reward;
            self.is_over = outcome.terminated;
        }
        if !self.is_over {
            self.controls.clear();
            self.controls.extend(controller.control(simulation, &[]));
            simulation.set_controls(&self.controls);
            self.actions += 1;
        }
    }

    pub(super) fn controls(&self) -> &[f32] {
        &self.controls
    }

    pub(super) fn report(&self, measures: &mut Measures) {
        (measures.reward, measures.healthy_reward) = (self.reward, self.healthy_reward);
    }
}

/// One control of a Gymnasium task, from a given state.
#[derive(Serialize)]
pub struct Transition {
    /// Before the control, as after a reset.
    observation: Vec<f32>,
    next_observation: Vec<f32>,
    #[serde(flatten)]
    outcome: Outcome,
}

impl Transition {
    /// In f64, at the step `dt`.
    pub fn new(
        environment: &Environment,
        (model, dt): (&Model, f64),
        [qpos, qvel, controls]: [&[f64]; 3],
    ) -> Result<Self, ModelError> {
        let (mut batch, controls) =
            (Batch::new(Backend::Reference), Vec::from_iter(controls.iter().map(|&it| it as f32)));
        batch.load(0, model, &model.state(qpos, qvel)?, dt);
        let (mut observation, mut next_observation) = (Vec::new(), Vec::new());
        environment.observe(&batch.lane(0), &[], true, &mut observation);
        let start = environment.progress(&batch.lane(0));
        batch.lane(0).set_controls(&controls);
        (0..(environment.period / dt).round() as u64).for_each(|_| batch.step());
        let lane = batch.lane(0);
        environment.observe(&lane, &controls, true, &mut next_observation);
        let outcome = environment.outcome(&lane, &controls, environment.progress(&lane) - start);
        Ok(Self { observation, next_observation, outcome })
    }
}
