//! A benchmark's progress: a bar on a terminal, and now and then a plain line anywhere else.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish};

use crate::terminal::output;

const LONGEST_SILENCE: Duration = Duration::from_secs(10);

pub(super) struct Progress {
    bar: ProgressBar,
    last_line: Mutex<Instant>,
}

impl Progress {
    pub(super) fn new() -> Self {
        let bar = ProgressBar::new(1).with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self { bar, last_line: Mutex::new(Instant::now()) }
    }

    pub(super) fn show(&self, done: usize, total: usize) {
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        if let Ok(mut last_line) = self.last_line.lock()
            && self.bar.is_hidden()
            && last_line.elapsed() > LONGEST_SILENCE
        {
            output::note(format!("{done} of {total} runs done; the longest come first"));
            *last_line = Instant::now();
        }
    }
}
