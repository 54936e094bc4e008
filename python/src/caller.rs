//! Long work runs on threads of its own. The thread that called runs all Python code meanwhile, and
//! looks for signals, which only it can do.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::Context;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sphyl::embedded::{quietly, thread_count};
use sphyl_evolve::Execution;

use crate::errors::{briefly, exception, warn};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// That of the command's main thread, for which the limits on nesting were chosen.
const STACK_SIZE: usize = 8 << 20;

/// Rayon's global pool is never used: a forked process would wait for threads that it lacks.
pub(crate) fn pool(threads: usize) -> anyhow::Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build();
    pool.with_context(|| format!("cannot start {threads} threads"))
}

type Call = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

/// The way to the thread that called.
#[derive(Clone, Debug)]
pub(crate) struct Caller(Sender<Call>);

impl Caller {
    /// Runs `call` there. `None` if it raises, or anything has: the work is then being stopped.
    pub(crate) fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let (sender, answer) = mpsc::channel();
        self.0.send(Box::new(move |py| call(py).map(|value| drop(sender.send(value))))).ok()?;
        answer.recv().ok()
    }
}

/// Does `work` in a new pool. The first exception, from a call or a signal, stops its `Execution`,
/// and is raised once the work has wound up.
pub(crate) fn interruptibly<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce(Execution, Caller) -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let pool = briefly(py, || pool(thread_count(threads)?))?;
    let (execution, (sender, mut calls)) = (Execution::default(), mpsc::channel::<Call>());
    let (stop, mut outcome, mut raised) = (execution.stop.clone(), None, None);
    pool.in_place_scope(|scope| {
        scope.spawn(|_| {
            // The loop below ends when the last sender is dropped, so one outlives the work.
            let caller = Caller(sender);
            outcome = Some(quietly(|| work(execution, caller.clone())));
        });
        loop {
            let calls = &mut calls;
            let done = match py.detach(move || calls.recv_timeout(SIGNAL_INTERVAL)) {
                Err(RecvTimeoutError::Disconnected) => break,
                _ if raised.is_some() => Ok(()),
                Ok(call) => py.check_signals().and_then(|()| call(py)),
                Err(RecvTimeoutError::Timeout) => py.check_signals(),
            };
            if let Err(error) = done {
                stop.store(true, Ordering::Relaxed);
                raised = Some(error);
            }
        }
    });
    let (result, warnings) = outcome.expect("the scope has waited for the work");
    raised.map_or(Ok(()), Err)?;
    warn(py, warnings)?;
    result.map_err(exception)
}
