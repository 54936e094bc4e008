//! `sphyl.Batch`: any bodies, stepped together. Python has checked the shapes and the indices.

use std::sync::{Arc, Mutex, PoisonError};

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sphyl::embedded::{bad_input, step_size, thread_count};
use sphyl_physics::glam::DVec3;
use sphyl_physics::{Arrays, Backend, Simulation};
use sphyl_render::{Frame, Solid, steady_view};

use crate::caller::interruptibly;
use crate::errors::briefly;
use crate::lanes::{Lanes, Vector};
use crate::model::{Compiled, Model};
use crate::trajectory::put;

/// Ctrl-C is looked for after about so many steps of single bodies.
const STEPS_BETWEEN_SIGNALS: u64 = 20_000;

/// One body at one instant.
#[pyclass(frozen, module = "sphyl")]
pub(crate) struct State {
    compiled: Arc<Compiled>,
    state: sphyl_physics::State,
    time: f64,
}

#[pymethods]
impl State {
    /// It never changes.
    fn __deepcopy__<'py>(own: Bound<'py, Self>, _memo: Bound<'py, PyAny>) -> Bound<'py, Self> {
        own
    }
}

#[pyclass(frozen, module = "sphyl._native")]
pub(crate) struct Batch(Mutex<Lanes>);

impl Batch {
    pub(crate) fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Lanes) -> anyhow::Result<T> + Send,
    ) -> PyResult<T> {
        briefly(py, || work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

/// A copy of a matrix, which no other Python thread can change while the lock is released.
pub(crate) struct Rows<T> {
    values: Vec<T>,
    width: usize,
}

impl<T: numpy::Element + Copy> Rows<T> {
    pub(crate) fn new(array: &PyReadonlyArray2<'_, T>) -> Self {
        let array = array.as_array();
        Self { values: array.iter().copied().collect(), width: array.ncols() }
    }

    /// The first `length` numbers of a row.
    pub(crate) fn row(&self, row: usize, length: usize) -> &[T] {
        &self.values[row * self.width..][..length]
    }
}

/// Arrays with a row of equal length for each body, padded with zeros.
struct Padded {
    name: &'static str,
    /// Of a row.
    shape: Vec<usize>,
    values: Vec<f64>,
}

impl Padded {
    fn set(&mut self, index: usize, values: impl IntoIterator<Item = f64>, is_lost: bool) {
        let row = &mut self.values[index * self.shape.iter().product::<usize>()..];
        row.iter_mut()
            .zip(values)
            .for_each(|(place, it)| *place = if is_lost { f64::NAN } else { it });
    }
}

fn read(lanes: &mut Lanes) -> anyhow::Result<([Padded; 7], Vec<bool>)> {
    let sizes = |it: &Compiled| [it.model.nq(), it.model.nv(), it.scene.body.links.len()];
    let most = |at: usize| (0..lanes.len()).map(|it| sizes(&lanes.member(it).compiled)[at]).max();
    let [nq, nv, links] = [0, 1, 2].map(|at| most(at).unwrap_or(0));
    let shapes: [(_, &[usize]); 7] = [
        ("qpos", &[nq]),
        ("qvel", &[nv]),
        ("link_positions", &[links, 3]),
        ("link_orientations", &[links, 4]),
        ("contact_forces", &[links, 3]),
        ("centre_of_mass", &[3]),
        ("time", &[]),
    ];
    let mut padded = shapes.map(|(name, shape)| {
        let values = vec![0.0; lanes.len() * shape.iter().product::<usize>()];
        Padded { name, shape: shape.into(), values }
    });
    let each = lanes.each(|Vector { batch, members }| {
        let mut arrays = Arrays::default();
        batch.read(&mut arrays);
        (arrays, Vec::from_iter(members.iter().map(|member| member.index)))
    })?;
    let mut diverged = vec![false; lanes.len()];
    let [qpos, qvel, positions, orientations, forces, centres, times] = &mut padded;
    for (arrays, indices) in each {
        let mut first = [0; 3];
        for (index, &is_lost) in indices.into_iter().zip(&arrays.diverged) {
            let member = lanes.member(index);
            let counts = sizes(&member.compiled);
            let [q, v, links] = [0, 1, 2].map(|at| first[at]..first[at] + counts[at]);
            first = [q.end, v.end, links.end];
            times.set(index, [member.time()], false);
            qpos.set(index, arrays.qpos[q].iter().copied(), is_lost);
            qvel.set(index, arrays.qvel[v].iter().copied(), is_lost);
            let poses = arrays.link_poses[links.clone()].iter();
            positions.set(index, poses.clone().flat_map(|it| it.position.to_array()), is_lost);
            let turns = poses.map(|it| it.orientation).flat_map(|it| [it.w, it.x, it.y, it.z]);
            orientations.set(index, turns, is_lost);
            forces.set(
                index,
                arrays.contact_forces[links].iter().flat_map(DVec3::to_array),
                is_lost,
            );
            centres.set(index, lanes.lane(index).centre_of_mass().to_array(), is_lost);
            diverged[index] = is_lost;
        }
    }
    Ok((padded, diverged))
}

#[pymethods]
impl Batch {
    /// Each model comes with its step.
    #[new]
    fn new(
        py: Python<'_>,
        bodies: Vec<(PyRef<'_, Model>, f64)>,
        is_double: bool,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let bodies = Vec::from_iter(bodies.iter().map(|(model, dt)| (model.0.clone(), *dt)));
        briefly(py, || {
            for (_, dt) in &bodies {
                step_size(&dt.to_string())
                    .map_err(|it| bad_input(format!("a step of {dt} s {it}")))?;
            }
            let backend = if is_double { Backend::Reference } else { Backend::Widest };
            Ok(Self(Mutex::new(Lanes::new(bodies, backend, thread_count(threads)?))))
        })
    }

    fn step(
        &self,
        py: Python<'_>,
        controls: Option<PyReadonlyArray2<'_, f32>>,
        mut steps: u64,
    ) -> PyResult<()> {
        let mut controls = controls.as_ref().map(Rows::new);
        loop {
            let given = controls.take();
            steps -= self.with(py, |lanes| {
                let now = steps.min(STEPS_BETWEEN_SIGNALS.div_ceil(lanes.len() as u64));
                lanes.each(|vector| {
                    for (lane, member) in vector.members.iter().enumerate() {
                        let Some(given) = &given else { break };
                        let own = given.row(member.index, member.compiled.model.nu());
                        vector.batch.lane(lane).set_controls(own);
                    }
                    vector.step(now);
                })?;
                Ok(now)
            })?;
            if steps == 0 {
                return Ok(());
            }
            py.check_signals()?;
        }
    }

    fn read<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let ((padded, diverged), arrays) = (self.with(py, read)?, PyDict::new(py));
        let count = diverged.len();
        for Padded { name, shape, values } in padded {
            put(&arrays, name, values, &[&[count], &shape[..]].concat())?;
        }
        put(&arrays, "diverged", diverged, &[count])?;
        Ok(arrays)
    }

    /// With coordinates, a row for each index. If one is refused, nothing changes.
    fn reset(
        &self,
        py: Python<'_>,
        indices: Vec<usize>,
        coordinates: Option<[PyReadonlyArray2<'_, f64>; 2]>,
    ) -> PyResult<()> {
        let coordinates = coordinates.map(|both| both.each_ref().map(Rows::new));
        self.with(py, |lanes| {
            let state = |(row, &index): (usize, &usize)| {
                let model = &lanes.member(index).compiled.model;
                let state = coordinates.as_ref().map(|[qpos, qvel]| {
                    model.state(qpos.row(row, model.nq()), qvel.row(row, model.nv()))
                });
                state.transpose().map_err(|error| bad_input(format!("body {index}: {error}")))
            };
            let states = indices.iter().enumerate().map(state).collect::<Result<Vec<_>, _>>()?;
            for (&index, state) in indices.iter().zip(states) {
                let (vector, lane) = lanes.find(index);
                vector.restart(lane, state.as_ref());
            }
            Ok(())
        })
    }

    fn save(&self, py: Python<'_>, indices: Vec<usize>) -> PyResult<Vec<State>> {
        self.with(py, |lanes| {
            let save = |index: usize| {
                let cause = format!("body {index} has diverged, so it has no state to save");
                anyhow::ensure!(!lanes.lane(index).diverged(), bad_input(cause));
                let (state, member) = (lanes.lane(index).state(), lanes.member(index));
                Ok(State { compiled: member.compiled.clone(), state, time: member.time() })
            };
            indices.into_iter().map(save).collect()
        })
    }

    /// If one is refused, nothing changes.
    fn restore(&self, py: Python<'_>, states: Vec<(usize, Py<State>)>) -> PyResult<()> {
        self.with(py, |lanes| {
            for (index, state) in &states {
                let (own, given) = (&lanes.member(*index).compiled, &state.get().compiled);
                let fits = Arc::ptr_eq(own, given)
                    || (&own.scene.body, &own.scene.world)
                        == (&given.scene.body, &given.scene.world);
                anyhow::ensure!(
                    fits,
                    bad_input(format!("body {index}: the state is another model's"))
                );
            }
            for (index, state) in &states {
                let (vector, lane) = lanes.find(*index);
                vector.load(lane, &state.get().state, state.get().time);
            }
            Ok(())
        })
    }

    fn render<'py>(
        &self,
        py: Python<'py>,
        index: usize,
        width: usize,
        height: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (compiled, frame) = self.with(py, |lanes| {
            let compiled = lanes.member(index).compiled.clone();
            let (lane, links) = (lanes.lane(index), compiled.scene.body.links.len());
            let frame = (!lane.diverged()).then(|| Frame::of(&lane, links));
            Ok((compiled, frame))
        })?;
        let pixels = interruptibly(py, None, |_, _| {
            let Compiled { scene, model, start, colours, .. } = &*compiled;
            let solids = Solid::of_body(&scene.body, colours);
            anyhow::ensure!(!solids.is_empty(), bad_input("the body has no solids to draw"));
            let rest = Frame::new(model.link_poses(start), model.totals(start).centre_of_mass);
            let now = frame.unwrap_or_else(|| rest.clone());
            let image = steady_view(&scene.world, solids, rest, now, [width, height]);
            Ok(image.pixels().as_flattened().to_vec())
        })?;
        Ok(PyArray1::from_vec(py, pixels).reshape([height, width, 3])?.into_any())
    }
}
