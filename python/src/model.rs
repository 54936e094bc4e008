//! A body in its world, ready to be stepped.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use sphyl::embedded::{self, bad_input};
use sphyl_physics::mjcf::{self, Options, Scene};
use sphyl_physics::{JointKind, State};
use sphyl_render::{Rgb, colours_by_depth};

use crate::creature::Creature;
use crate::errors::{briefly, warn};

pub(crate) struct Compiled {
    pub(crate) scene: Scene,
    pub(crate) model: sphyl_physics::Model,
    /// What a reset gives.
    pub(crate) start: State,
    pub(crate) start_controls: Vec<f32>,
    pub(crate) colours: Vec<Rgb>,
}

#[pyclass(frozen, module = "sphyl._native")]
pub(crate) struct Model(pub(crate) Arc<Compiled>);

impl Model {
    fn new(
        scene: Scene,
        keyframe: Option<&str>,
        colours: Option<Vec<Rgb>>,
    ) -> anyhow::Result<Self> {
        let model = sphyl_physics::Model::new(&scene.body, &scene.world).map_err(bad_input)?;
        let key = keyframe.map(|name| embedded::find_keyframe(&scene, name));
        let key = key.transpose().map_err(bad_input)?;
        let start = key.map(|key| model.state(&key.qpos, &key.qvel)).transpose();
        let start = start.map_err(bad_input)?.unwrap_or_else(|| model.rest_state());
        let mut start_controls =
            Vec::from_iter(key.iter().flat_map(|key| &key.ctrl).map(|&it| it as f32));
        start_controls.resize(model.nu(), 0.0);
        let colours = colours.unwrap_or_else(|| colours_by_depth(&scene.body));
        Ok(Self(Arc::new(Compiled { scene, model, start, start_controls, colours })))
    }
}

fn options(compliant: bool, floating: bool, visuals: bool) -> Options {
    let mut options = Options::default();
    (options.compliant, options.floating, options.visuals) = (compliant, floating, visuals);
    options
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn open(
        py: Python<'_>,
        path: PathBuf,
        compliant: bool,
        floating: bool,
        visuals: bool,
        keyframe: Option<&str>,
    ) -> PyResult<Self> {
        let options = options(compliant, floating, visuals);
        briefly(py, || Self::new(embedded::open_model(&path, options)?, keyframe, None))
    }

    #[staticmethod]
    fn parse(
        py: Python<'_>,
        text: &str,
        compliant: bool,
        visuals: bool,
        keyframe: Option<&str>,
    ) -> PyResult<Self> {
        let options = options(compliant, false, visuals);
        let scene = briefly(py, || mjcf::parse_with(text, options).map_err(bad_input))?;
        warn(py, scene.warnings.iter().map(ToString::to_string).collect())?;
        briefly(py, || Self::new(scene, keyframe, None))
    }

    /// Alone in its own world, as it is set down for its first trial.
    #[staticmethod]
    fn of_creature(py: Python<'_>, creature: &Creature) -> PyResult<Self> {
        briefly(py, || {
            let (phenotype, mut plan) = (creature.grow()?, creature.0.settings.trial_plan());
            let refusal = "a truss or a swarm has no joints, so it cannot be stepped in a batch";
            anyhow::ensure!(phenotype.is_articulated(), bad_input(refusal));
            (plan.arena, plan.nudge) = (None, None);
            let name = creature.0.name.clone().unwrap_or_default();
            let scene = Scene::new(name, plan.place(&phenotype.body), plan.world, plan.dt);
            Self::new(scene, None, Some(embedded::link_colours(&phenotype)))
        })
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.scene.name
    }

    #[getter]
    fn timestep(&self) -> f64 {
        self.0.scene.timestep
    }

    /// nq, nv and nu.
    #[getter]
    fn sizes(&self) -> (usize, usize, usize) {
        (self.0.model.nq(), self.0.model.nv(), self.0.model.nu())
    }

    #[getter]
    fn link_names(&self) -> Vec<&str> {
        self.0.scene.body.links.iter().map(|link| link.name.as_str()).collect()
    }

    #[getter]
    fn actuator_names(&self) -> Vec<&str> {
        self.0.scene.body.actuators.iter().map(|actuator| actuator.name.as_str()).collect()
    }

    #[getter]
    fn control_ranges(&self) -> Vec<[f64; 2]> {
        let unlimited = [f64::NEG_INFINITY, f64::INFINITY];
        self.0.scene.controls.iter().map(|control| control.range.unwrap_or(unlimited)).collect()
    }

    /// Whether `qpos` begins with a free joint's position.
    #[getter]
    fn is_free(&self) -> bool {
        let mut joints = self.0.scene.body.links.iter().flat_map(|link| &link.joints);
        joints.next().is_some_and(|joint| joint.kind == JointKind::Free)
    }
}

#[pyfunction]
pub(crate) fn is_model(path: PathBuf) -> bool {
    embedded::is_model(&path)
}
