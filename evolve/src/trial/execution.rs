//! How trials are carried out. Nothing here changes a result.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use sphyl_physics::{Backend, LaneUsage};

use super::Precision;

/// How many creatures a thread steps at once. It never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lanes {
    /// As many as the processor can.
    #[default]
    Widest,
    /// Four. On x86 this is the path for processors without AVX2, and many times slower.
    Narrow,
}

/// Has a search's trials run by others: other processes, or a caller who scores them.
pub trait Delegate: Debug + Send + Sync + RefUnwindSafe {
    /// The most trials in a request.
    fn request_size(&self) -> usize;

    /// Whether replies hold the value of the formula `function`.
    fn has_function(&self) -> bool;

    /// The reply of a [`Request`](crate::Request) to each, in order. `None` stops the work.
    fn run(&self, requests: Vec<Vec<u8>>) -> Option<Vec<Vec<u8>>>;
}

/// How work is carried out, as opposed to what it computes. Threads are those of the current
/// rayon pool.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Execution {
    /// How many creatures a thread steps at once.
    pub lanes: Lanes,
    /// Set it, from any thread or a signal handler, to abandon the work in hand.
    pub stop: Arc<AtomicBool>,
    /// How full the lanes have been so far, for the benchmarks.
    #[doc(hidden)]
    pub usage: Arc<Mutex<LaneUsage>>,
    #[doc(hidden)]
    pub delegate: Option<Arc<dyn Delegate>>,
}

impl Execution {
    /// Whether the work has been told to stop.
    pub fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// The same lanes, for brief work that must not be left half done.
    pub(crate) fn unstoppable(&self) -> Self {
        Self { lanes: self.lanes, ..Self::default() }
    }

    #[doc(hidden)]
    pub fn has_function(&self) -> bool {
        self.delegate.as_ref().is_some_and(|delegate| delegate.has_function())
    }

    pub(crate) fn backend(&self, precision: Precision) -> Backend {
        match (precision, self.lanes) {
            (Precision::F64, _) => Backend::Reference,
            (Precision::F32, Lanes::Widest) => Backend::Widest,
            (Precision::F32, Lanes::Narrow) => Backend::Narrow,
        }
    }
}
