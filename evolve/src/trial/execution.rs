//! How trials are carried out. Nothing here changes a result.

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
}

impl Execution {
    /// Whether the work has been told to stop.
    pub fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    pub(super) fn backend(&self, precision: Precision) -> Backend {
        match (precision, self.lanes) {
            (Precision::F64, _) => Backend::Reference,
            (Precision::F32, Lanes::Widest) => Backend::Widest,
            (Precision::F32, Lanes::Narrow) => Backend::Narrow,
        }
    }
}
