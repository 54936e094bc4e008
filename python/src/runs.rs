//! Starting, resuming and reading runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::prelude::*;
use sphyl::embedded::{self, Destination, Training, bad_input};
use sphyl_evolve::{Config, Execution, Run, RunFolder, RunLength};

use crate::caller::{Caller, interruptibly};
use crate::creature::{Creature, Settings, overrides};
use crate::delegate::{Delegate, connect};
use crate::errors::{briefly, warn};

/// The checked settings of a run that has not begun.
#[pyclass(frozen, module = "sphyl._native")]
pub(crate) struct Plan(Config);

#[derive(FromPyObject)]
enum Body {
    Creature(Py<Creature>),
    File(PathBuf),
}

#[pymethods]
impl Plan {
    #[staticmethod]
    fn evolution(py: Python<'_>, file: Option<PathBuf>, settings: Settings) -> PyResult<Self> {
        let sources = embedded::config_sources(file, overrides(&settings));
        interruptibly(py, Some(1), |_, _| Ok(Self(sources.resolve()?)))
    }

    #[staticmethod]
    fn training(
        py: Python<'_>,
        body: Body,
        env: Option<&str>,
        file: Option<PathBuf>,
        settings: Settings,
    ) -> PyResult<Self> {
        interruptibly(py, Some(1), |_, _| {
            let env = env.map(embedded::environment_name).transpose();
            let env = env.map_err(|cause| bad_input(format!("env: {cause}")))?;
            let training =
                Training { env, file: file.as_deref(), overrides: &overrides(&settings) };
            Ok(Self(match &body {
                Body::Creature(it) => training.of_creature(&it.get().0, Path::new("the creature")),
                Body::File(path) => training.of_file(path),
            }?))
        })
    }

    fn untrained(&self, py: Python<'_>) -> PyResult<Creature> {
        briefly(py, || Ok(Creature(sphyl_evolve::Creature::untrained(self.0.clone())?)))
    }

    fn run(
        &self,
        py: Python<'_>,
        out: Option<PathBuf>,
        force: bool,
        watcher: Py<PyAny>,
        delegate: Option<Delegate>,
        threads: Option<usize>,
    ) -> PyResult<()> {
        interruptibly(py, threads, |execution, caller| {
            let execution = connect(execution, delegate, caller.clone());
            self.0.check_has_generations()?;
            let run = Destination { out, force }.create(self.0.clone(), &execution)?.evolution()?;
            finish(run, watcher, &execution, &caller)
        })
    }
}

#[pyfunction]
pub(crate) fn resume(
    py: Python<'_>,
    folder: PathBuf,
    generations: Option<u32>,
    watcher: Py<PyAny>,
    delegate: Option<Delegate>,
    threads: Option<usize>,
) -> PyResult<()> {
    interruptibly(py, threads, |execution, caller| {
        let execution = connect(execution, delegate, caller.clone());
        // Taking up a pond would put its statistics back to its checkpoint.
        let config = RunFolder::open(&folder).and_then(|run| run.config());
        config.iter().try_for_each(Config::check_has_generations)?;
        let run = embedded::resume(&folder, generations.map(RunLength::Generations), &execution)?;
        finish(run.evolution()?, watcher, &execution, &caller)
    })
}

/// Takes a run to its end. `watcher` is a `Progress` of python/sphyl/_runs.py.
fn finish(
    run: Run,
    watcher: Py<PyAny>,
    execution: &Execution,
    caller: &Caller,
) -> anyhow::Result<()> {
    let (folder, config) = (run.folder().to_owned(), run.evolution().config());
    let physics = run.physics_warning().map(|it| format!("{}: {it}", folder.display()));
    let warnings = physics.into_iter().chain(config.world.warning().map(Into::into)).collect();
    let start = (folder.clone(), run.evolution().generations(), config.generations);
    let watcher = Arc::new(watcher);
    let first = watcher.clone();
    caller.ask(move |py| warn(py, warnings).and_then(|()| first.call_method1(py, "start", start)));
    let evolution = run.evolve(execution, |row| {
        let (watcher, row) = (watcher.clone(), (row.generation, row.best, row.mean));
        caller.ask(move |py| watcher.call_method1(py, "show", row));
    })?;
    if evolution.is_finished() { embedded::draw_gallery(&folder) } else { Ok(()) }
}

/// A run folder, for reading.
#[pyclass(frozen, module = "sphyl._native")]
pub(crate) struct Folder(RunFolder);

#[pymethods]
impl Folder {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        briefly(py, || Ok(Self(RunFolder::open(&path)?)))
    }

    /// As JSON.
    fn settings(&self, py: Python<'_>) -> PyResult<String> {
        briefly(py, || Ok(serde_json::to_string(&self.0.config()?)?))
    }

    /// The columns and the rows.
    fn stats(&self, py: Python<'_>) -> PyResult<(Vec<String>, Vec<Vec<f64>>)> {
        let table = briefly(py, || Ok(self.0.stats()?))?;
        warn(py, table.damage.iter().map(|damage| format!("stats.csv: {damage}")).collect())?;
        Ok((table.columns, table.rows))
    }

    fn population(&self, py: Python<'_>) -> PyResult<Vec<Creature>> {
        let (config, living) = briefly(py, || Ok(self.0.population()?))?;
        Ok(living.iter().map(|one| Creature(sphyl_evolve::Creature::of(one, &config))).collect())
    }

    fn gallery(&self, py: Python<'_>) -> PyResult<Vec<(String, PathBuf)>> {
        let gallery = briefly(py, || Ok(self.0.gallery()?))?;
        Ok(gallery.into_iter().map(|(kind, file)| (kind.to_string(), file)).collect())
    }
}
