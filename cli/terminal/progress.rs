//! Progress: a bar on a terminal, and now and then a plain line anywhere else.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::terminal::output;

/// The time between plain lines, for work that may take hours.
pub(crate) const LONG_INTERVAL: Duration = Duration::from_secs(30);

/// The bar is cleared when this is dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
    interval: Duration,
    last_line: Mutex<Instant>,
}

impl Progress {
    /// `label` is indicatif's template for what stands beside the bar, where `{msg}` is the text
    /// that [`Progress::show`] is given. Plain lines come at least once in each `interval`.
    pub(crate) fn new(label: &str, interval: Duration) -> Self {
        let style = ProgressStyle::with_template(&format!("{{wide_bar}} {label}"));
        let bar = ProgressBar::new(1)
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self { bar, interval, last_line: Mutex::new(Instant::now()) }
    }

    /// With `is_due`, a plain line does not wait for the interval to pass.
    pub(crate) fn show(&self, done: u64, total: u64, text: String, is_due: bool) {
        let mut last_line = self.last_line.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.bar.is_hidden() {
            self.bar.set_length(total);
            self.bar.set_position(done);
            self.bar.set_message(text);
        } else if is_due || last_line.elapsed() > self.interval {
            output::note(text);
            *last_line = Instant::now();
        }
    }

    /// Prints a line above the bar.
    pub(crate) fn note(&self, text: String) {
        self.bar.suspend(|| output::note(text));
    }
}

/// Such as `42 s`, `3 min 05 s` or `2 h 10 min`.
pub(crate) fn clock(time: Duration) -> String {
    match time.as_secs() {
        0..10 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ 10..60 => format!("{seconds} s"),
        seconds @ 60..3600 => format!("{} min {:02} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {:02} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// Does work whose length is not known, and says what it is if it is not done at once.
pub(crate) fn meanwhile<T>(text: &str, work: impl FnOnce() -> T) -> T {
    let (started, (working, ended)) = (Instant::now(), mpsc::channel::<()>());
    let show = move || {
        let (spinner, mut is_told) = (ProgressBar::new_spinner(), false);
        while ended.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
            if !spinner.is_hidden() {
                spinner.set_message(format!("{text}: {}", clock(started.elapsed())));
            } else if started.elapsed().as_secs() >= 10 && !std::mem::replace(&mut is_told, true) {
                output::note(text);
            }
        }
        spinner.finish_and_clear();
    };
    std::thread::scope(|scope| {
        let _working = working;
        // Without a thread to spare, the work is done in silence.
        let _ = std::thread::Builder::new().spawn_scoped(scope, show);
        work()
    })
}
