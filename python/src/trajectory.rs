//! A trial's motion as NumPy arrays.

use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sphyl::embedded::bad_input;
use sphyl_evolve::{Motion, Status, Trajectory, Trial, run_trials};

use crate::caller::interruptibly;
use crate::creature::Creature;

/// Puts an array of this shape into `arrays`.
pub(crate) fn put<T: Element>(
    arrays: &Bound<'_, PyDict>,
    name: &str,
    values: Vec<T>,
    shape: &[usize],
) -> PyResult<()> {
    arrays.set_item(name, PyArray1::from_vec(arrays.py(), values).reshape(shape)?)
}

/// The fields of `sphyl.Trajectory`.
pub(crate) fn fields(py: Python<'_>, trajectory: Trajectory) -> PyResult<Bound<'_, PyDict>> {
    let Trajectory { controls, motors, motion } = trajectory;
    let Motion { links, joints, time, .. } = motion;
    let (arrays, rows, joints) = (PyDict::new(py), time.len(), joints.len());
    let wide = |values: Vec<f32>| Vec::from_iter(values.into_iter().map(f64::from));
    let mut controls = wide(controls);
    // The last tick sets no control, so those of the one before still hold.
    controls.extend_from_within(controls.len().saturating_sub(motors)..);
    controls.resize(rows * motors, 0.0);
    let each: [(&str, Vec<f64>, &[usize]); 8] = [
        ("time", time, &[rows]),
        ("centre_of_mass", motion.centre_of_mass.into_flattened(), &[rows, 3]),
        ("link_positions", motion.link_positions.into_flattened(), &[rows, links, 3]),
        ("link_orientations", motion.link_orientations.into_flattened(), &[rows, links, 4]),
        ("ground_forces", motion.ground_forces.into_flattened(), &[rows, links, 3]),
        ("joint_positions", wide(motion.joint_positions), &[rows, joints]),
        ("joint_speeds", wide(motion.joint_speeds), &[rows, joints]),
        ("controls", controls, &[rows, motors]),
    ];
    each.into_iter().try_for_each(|(name, values, shape)| put(&arrays, name, values, shape))?;
    Ok(arrays)
}

/// Of a creature's first trial.
#[pyfunction]
pub(crate) fn trajectory<'py>(
    py: Python<'py>,
    creature: &Creature,
) -> PyResult<Bound<'py, PyDict>> {
    let trajectory = interruptibly(py, Some(1), |execution, _| {
        let phenotype = creature.grow()?;
        let plan = creature.0.trial_plan(&phenotype);
        let mut trajectory = Trajectory::new(&phenotype, &plan)?;
        let trial = Trial::new(&phenotype, plan).recorded_in(&mut trajectory);
        let records = run_trials(vec![trial], &execution).unwrap_or_default();
        if let Some(record) = records.iter().find(|record| record.status != Status::Ok) {
            let (status, time) = (record.status, record.measures.duration);
            return Err(bad_input(format!("the creature's trial ended {status}, at {time:.2} s")));
        }
        Ok(trajectory)
    })?;
    fields(py, trajectory)
}
