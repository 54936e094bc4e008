//! Creatures, and their variation.

use std::path::{Path, PathBuf};

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use sphyl::embedded::{self, bad_input};
use sphyl_evolve::{Override, Variation};
use sphyl_genome::Phenotype;

use crate::caller::interruptibly;
use crate::errors::{briefly, exception, value_error};

/// Each is a place for messages, a key and a value as the command line would have it.
pub(crate) type Settings = Vec<(String, String, String)>;

pub(crate) fn overrides(settings: &Settings) -> Vec<Override> {
    settings.iter().map(|(place, key, value)| Override::new(place, key, value)).collect()
}

#[pyclass(frozen, eq, module = "sphyl._native")]
#[derive(PartialEq)]
pub(crate) struct Creature(pub(crate) sphyl_evolve::Creature);

impl Creature {
    pub(crate) fn grow(&self) -> anyhow::Result<Phenotype> {
        self.0.grow().map_err(|reason| bad_input(format!("the creature grows no body: {reason}")))
    }
}

#[pymethods]
impl Creature {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        interruptibly(py, Some(1), |_, _| embedded::open_creature(&path)).map(Self)
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, text: &str) -> PyResult<Self> {
        briefly(py, || Ok(sphyl_evolve::Creature::from_json(text, Path::new("the text"))?))
            .map(Self)
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        briefly(py, || embedded::write_file(&path, self.0.to_json().as_bytes()))
    }

    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    fn named(&self, name: Option<String>) -> PyResult<Self> {
        let most = sphyl_evolve::Creature::MAX_NAME_LENGTH;
        if name.as_ref().is_some_and(|name| name.chars().count() > most) {
            return Err(value_error(format!("a name has at most {most} characters")));
        }
        let mut creature = self.0.clone();
        creature.name = name;
        Ok(Self(creature))
    }

    #[getter]
    fn fitness(&self) -> f64 {
        self.0.fitness
    }

    #[getter]
    fn generation(&self) -> u32 {
        self.0.generation
    }

    #[getter]
    fn task(&self) -> &str {
        self.0.settings.task.name()
    }

    /// None if it does not grow.
    #[getter]
    fn parts(&self) -> usize {
        self.0.grow().map_or(0, |phenotype| phenotype.body.links.len())
    }

    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        Ok(PyArray1::from_vec(py, self.0.parameters().map_err(exception)?))
    }

    fn with_parameters(&self, parameters: PyReadonlyArray1<'_, f32>) -> PyResult<Self> {
        self.0.with_parameters(parameters.as_array().to_vec()).map(Self).map_err(exception)
    }

    fn with_settings(&self, py: Python<'_>, settings: Settings) -> PyResult<Self> {
        briefly(py, || {
            let settings = self.0.settings.with(&overrides(&settings))?;
            let mut creature = sphyl_evolve::Creature::new(self.0.genome.clone(), settings);
            (creature.name, creature.generation) = (self.0.name.clone(), self.0.generation);
            // Reading it back checks the genome against the new settings.
            let text = creature.to_json();
            Ok(Self(sphyl_evolve::Creature::from_json(&text, Path::new("under those settings"))?))
        })
    }

    fn child(
        &self,
        mate: Option<PyRef<'_, Self>>,
        graft: bool,
        mutations: usize,
        seed: u64,
        place: u64,
    ) -> PyResult<Option<Self>> {
        let variation = Variation { mate: mate.as_ref().map(|it| &it.0), graft, mutations };
        Ok(self.0.children(variation, seed, place).map_err(exception)?.next().map(Self))
    }

    /// The player's page, and a PNG.
    fn notebook(&self, py: Python<'_>) -> PyResult<(String, Vec<u8>)> {
        interruptibly(py, None, |_, _| embedded::notebook_page(&self.0, &self.grow()?))
    }
}

#[pyfunction]
pub(crate) fn random(
    py: Python<'_>,
    count: usize,
    file: Option<PathBuf>,
    settings: Settings,
    seed: u64,
) -> PyResult<Vec<Creature>> {
    interruptibly(py, Some(1), |execution, _| {
        let config = embedded::config_sources(file, overrides(&settings)).resolve()?;
        let creatures = sphyl_evolve::Creature::random(&config, seed)?.take(count);
        Ok(creatures.take_while(|_| !execution.stopped()).map(Creature).collect())
    })
}

#[pyfunction]
pub(crate) fn zoo() -> Vec<(&'static str, &'static str)> {
    embedded::zoo()
}
