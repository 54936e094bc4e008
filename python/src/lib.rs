//! `sphyl._native`: what python/sphyl wraps, and `_native.pyi` declares. Each module uses only
//! those before it in this order: `errors`, `caller`, `delegate`, `creature`, `trajectory`, `trials`,
//! `runs`, `model`, `lanes`, `batch`, `tasks`.

mod batch;
mod caller;
mod creature;
mod delegate;
mod errors;
mod lanes;
mod model;
mod runs;
mod tasks;
mod trajectory;
mod trials;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        batch::{Batch, State},
        creature::{Creature, random, zoo},
        model::{Model, is_model},
        runs::{Folder, Plan, resume},
        tasks::Tasks,
        trajectory::trajectory,
        trials::{audit, evaluate, run_request, thread_count},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let python: Option<OsString> =
            module.py().import("sys")?.getattr("executable")?.extract()?;
        sphyl::embedded::seek_mujoco(python.unwrap_or_default());
        Ok(())
    }

    /// Runs the `sphyl` command, and gives its exit code. Call it once in a process.
    #[pyfunction]
    fn main(py: Python<'_>, words: Vec<OsString>, program: PathBuf) -> u8 {
        py.detach(|| sphyl::main(words.into_iter(), Some(&program)))
    }
}
