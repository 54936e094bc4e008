//! Scores and audits, and the worker's end of an executor.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes};
use rayon::prelude::*;
use sphyl::embedded;
use sphyl_evolve::{Request, Status, Tried};

use crate::caller::interruptibly;
use crate::creature::{Creature, Settings, overrides};
use crate::delegate::{Delegate, connect};
use crate::errors::briefly;
use crate::trajectory::fields;

/// As a JSON list.
#[pyfunction]
pub(crate) fn evaluate(
    py: Python<'_>,
    creatures: Vec<PyRef<'_, Creature>>,
    settings: Settings,
    delegate: Option<Delegate>,
    threads: Option<usize>,
) -> PyResult<String> {
    let creatures = creatures.iter().map(|it| it.0.clone()).collect();
    interruptibly(py, threads, |execution, caller| {
        embedded::evaluate(creatures, &overrides(&settings), &connect(execution, delegate, caller))
    })
}

/// As a JSON list.
#[pyfunction]
pub(crate) fn audit(
    py: Python<'_>,
    creatures: Vec<Py<Creature>>,
    threads: Option<usize>,
) -> PyResult<String> {
    interruptibly(py, threads, |execution, _| {
        let audit = |creature: &Py<Creature>| {
            let phenotype = creature.get().grow()?;
            let plan = creature.get().0.trial_plan(&phenotype);
            Ok(sphyl_evolve::audit(&phenotype, &plan, &execution))
        };
        let audits = creatures.par_iter().map(audit).collect::<anyhow::Result<Vec<_>>>()?;
        Ok(serde_json::to_string(&audits)?)
    })
}

/// The reply to a request. `function` takes the measures of each trial that held, and the fields of
/// its trajectory or None.
#[pyfunction]
pub(crate) fn run_request<'py>(
    py: Python<'py>,
    request: &[u8],
    function: Option<Bound<'py, PyAny>>,
    with_trajectories: bool,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut all = interruptibly(py, threads, |execution, _| {
        Ok(Request::decode(request)?.run(with_trajectories, &execution)?.unwrap_or_default())
    })?;
    for tried in all.iter_mut().filter(|tried| tried.record.status == Status::Ok) {
        let Some(function) = &function else { break };
        let measures = tried.record.measures.named().chain([("score", tried.score)]);
        let trajectory = tried.trajectory.take().map(|it| fields(py, it)).transpose()?;
        tried.function = Some(function.call1((measures.into_py_dict(py)?, trajectory))?.extract()?);
    }
    Ok(PyBytes::new(py, &Tried::reply(all)))
}

#[pyfunction]
pub(crate) fn thread_count(py: Python<'_>, threads: Option<usize>) -> PyResult<usize> {
    briefly(py, || embedded::thread_count(threads))
}
