//! One of Gymnasium's six tasks, for every body of a batch.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use sphyl::embedded::environment_name;
use sphyl_genome::policy::{Environment, Outcome};
use sphyl_genome::{Rng, stream};
use sphyl_physics::Simulation;

use crate::batch::{Batch, Rows};
use crate::errors::value_error;
use crate::lanes::Vector;
use crate::model::Model;

/// The numbers that are reported beside each observation.
const COLUMNS: [&str; 10] = [
    "reward",
    "terminated",
    "diverged",
    "x_position",
    "y_position",
    "x_velocity",
    "reward_forward",
    "reward_survive",
    "reward_ctrl",
    "reward_contact",
];

/// The observations, and a row of [`COLUMNS`] for each.
type Report<'py> = (Bound<'py, PyArray2<f64>>, Bound<'py, PyArray2<f64>>);

#[derive(Default)]
struct Readings {
    observations: Vec<f32>,
    columns: Vec<[f64; COLUMNS.len()]>,
}

#[pyclass(frozen, module = "sphyl._native")]
pub(crate) struct Tasks {
    environment: Environment,
    /// `qpos` and `qvel`, before the noise of a reset.
    rest: [Vec<f64>; 2],
    control_ranges: Vec<[f32; 2]>,
    #[pyo3(get)]
    dt: f64,
    /// For each body's resets.
    streams: Vec<Mutex<Rng>>,
}

impl Tasks {
    fn stream(&self, index: usize) -> MutexGuard<'_, Rng> {
        self.streams[index].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn step_vector(&self, vector: &mut Vector, actions: &Rows<f32>) -> Readings {
        let Self { environment, control_ranges, dt, .. } = self;
        let action = |index: usize| actions.row(index, control_ranges.len());
        let mut starts = Vec::with_capacity(vector.members.len());
        for (lane, member) in vector.members.iter().enumerate() {
            let mut lane = vector.batch.lane(lane);
            starts.push(environment.progress(&lane));
            lane.set_controls(action(member.index));
        }
        vector.step((environment.period / dt).round() as u64);
        let (mut readings, mut clipped) = (Readings::default(), Vec::new());
        readings.observations.reserve(starts.len() * self.observation_size());
        for (lane, (member, start)) in vector.members.iter().zip(starts).enumerate() {
            let (lane, action) = (vector.batch.lane(lane), action(member.index));
            if lane.diverged() {
                readings.observations.extend(std::iter::repeat_n(0.0, self.observation_size()));
                readings.columns.push([0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
                continue;
            }
            // An action is charged for as it was given, and acts as it is clipped.
            clipped.clear();
            clipped.extend(
                action.iter().zip(control_ranges).map(|(it, &[low, high])| it.clamp(low, high)),
            );
            environment.observe(&lane, &clipped, true, &mut readings.observations);
            let [x, y] = environment.position(&lane).to_array();
            let outcome = environment.outcome(&lane, action, x - start);
            let Outcome { reward, forward_reward, healthy_reward, terminated, .. } = outcome;
            readings.columns.push([
                reward,
                terminated.into(),
                0.0,
                x,
                y,
                (x - start) / environment.period,
                forward_reward,
                healthy_reward,
                -outcome.control_cost,
                -outcome.contact_cost,
            ]);
        }
        readings
    }

    fn reset_vector(&self, vector: &mut Vector, is_chosen: &[bool]) -> anyhow::Result<Readings> {
        let mut readings = Readings::default();
        for lane in 0..vector.members.len() {
            let member = &vector.members[lane];
            if !is_chosen[member.index] {
                continue;
            }
            let [mut qpos, mut qvel] = self.rest.clone();
            self.environment.reset(&mut qpos, &mut qvel, &mut self.stream(member.index));
            let state = member.compiled.model.state(&qpos, &qvel)?;
            vector.load(lane, &state, 0.0);
            let lane = vector.batch.lane(lane);
            self.environment.observe(&lane, &[], true, &mut readings.observations);
            let [x, y] = self.environment.position(&lane).to_array();
            readings.columns.push([0.0, 0.0, 0.0, x, y, 0.0, 0.0, 0.0, 0.0, 0.0]);
        }
        Ok(readings)
    }

    /// The bodies are alike, so their vectors are in their order.
    fn report<'py>(&self, py: Python<'py>, each: &[Readings]) -> PyResult<Report<'py>> {
        let count = each.iter().map(|it| it.columns.len()).sum();
        let mut observations = Vec::with_capacity(count * self.observation_size());
        each.iter()
            .for_each(|it| observations.extend(it.observations.iter().map(|&it| f64::from(it))));
        let columns = each.iter().flat_map(|it| it.columns.as_flattened()).copied();
        Ok((
            PyArray1::from_vec(py, observations).reshape([count, self.observation_size()])?,
            PyArray1::from_iter(py, columns).reshape([count, COLUMNS.len()])?,
        ))
    }
}

#[pymethods]
impl Tasks {
    #[classattr]
    const COLUMNS: [&'static str; COLUMNS.len()] = COLUMNS;
    #[classattr]
    const LENGTH: u32 = Environment::LENGTH;

    /// For a batch of `count` of this model, at the step `dt`.
    #[new]
    fn new(name: &str, model: &Model, count: usize) -> PyResult<Self> {
        let (name, scene) = (environment_name(name).map_err(value_error)?, &model.0.scene);
        let environment = Environment::new(name, &scene.body, scene.timestep).map_err(|cause| {
            value_error(format!("the model does not fit the task {name}: {cause}"))
        })?;
        let (compiled, rest) = (&model.0.model, &model.0.start);
        let range = |range: Option<[f64; 2]>| {
            range.map_or([f32::MIN, f32::MAX], |it| it.map(|end| end as f32))
        };
        Ok(Self {
            environment,
            rest: [compiled.qpos(rest), compiled.qvel(rest)],
            control_ranges: scene.body.actuators.iter().map(|it| range(it.control_range)).collect(),
            dt: name.step(scene.timestep),
            streams: (0..count).map(|_| Mutex::new(stream(0, &[]))).collect(),
        })
    }

    #[getter]
    fn period(&self) -> f64 {
        self.environment.period
    }

    #[getter]
    fn observation_size(&self) -> usize {
        self.environment.observations(true)
    }

    fn seed(&self, index: usize, seed: u64) {
        *self.stream(index) = stream(seed, &[]);
    }

    fn step<'py>(
        &self,
        py: Python<'py>,
        batch: &Batch,
        actions: PyReadonlyArray2<'_, f32>,
    ) -> PyResult<Report<'py>> {
        let actions = Rows::new(&actions);
        self.report(py, &batch.with(py, |lanes| lanes.each(|it| self.step_vector(it, &actions)))?)
    }

    /// It reports on those that are chosen.
    fn reset<'py>(
        &self,
        py: Python<'py>,
        batch: &Batch,
        is_chosen: PyReadonlyArray1<'_, bool>,
    ) -> PyResult<Report<'py>> {
        let is_chosen = is_chosen.as_array().to_vec();
        let each = batch.with(py, |lanes| {
            lanes
                .each(|it| self.reset_vector(it, &is_chosen))?
                .into_iter()
                .collect::<Result<Vec<_>, _>>()
        })?;
        self.report(py, &each)
    }
}
