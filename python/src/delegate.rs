//! Hands trials to a Python object: python/sphyl/_delegate.py.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use sphyl_evolve::Execution;

use crate::caller::Caller;

#[derive(Debug, FromPyObject)]
pub(crate) struct Delegate {
    run: Py<PyAny>,
    request_size: usize,
    has_function: bool,
}

#[derive(Debug)]
struct Connected(AssertUnwindSafe<Arc<Delegate>>, Caller);

impl sphyl_evolve::Delegate for Connected {
    fn request_size(&self) -> usize {
        self.0.request_size
    }

    fn has_function(&self) -> bool {
        self.0.has_function
    }

    fn run(&self, requests: Vec<Vec<u8>>) -> Option<Vec<Vec<u8>>> {
        let delegate = Arc::clone(&self.0);
        self.1.ask(move |py| {
            let requests = Vec::from_iter(requests.iter().map(|it| PyBytes::new(py, it)));
            delegate.run.bind(py).call1((requests,))?.extract()
        })
    }
}

pub(crate) fn connect(
    mut execution: Execution,
    delegate: Option<Delegate>,
    caller: Caller,
) -> Execution {
    if let Some(delegate) = delegate {
        execution.delegate = Some(Arc::new(Connected(AssertUnwindSafe(delegate.into()), caller)));
    }
    execution
}
