//! `sphyl sweep --dry-run`: what a sweep would do, and what that would cost.

use std::collections::BTreeSet;
use std::time::Duration;

use sphyl_evolve::study::{Slot, Study, Sweep};

use crate::terminal::output::{self, count, figure};
use crate::terminal::progress::clock;

fn time(seconds: f64) -> String {
    clock(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn size(bytes: f64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB")];
    let (unit, name) = units.into_iter().find(|unit| bytes >= unit.0).unwrap_or((1e3, "kB"));
    format!("{} {name}", figure(bytes / unit))
}

pub(super) fn run(study: &Study, slots: &[Slot], sweep: &Sweep) -> anyhow::Result<()> {
    let pending = sweep.pending(study, slots);
    let conditions = slots.iter().map(|slot| slot.condition).collect::<BTreeSet<_>>().len();
    output::line(format!(
        "{} in {}: {} done, {} to do",
        count(slots.len(), "run"),
        count(conditions, "condition"),
        slots.len() - pending.len(),
        pending.len()
    ))?;
    if pending.is_empty() {
        return Ok(());
    }
    output::note("Sampling the first generations; the study's folder is not touched");
    // A sweep gives each run about one thread, and idle ones would spin on the CPU's clock.
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let forecast = alone.install(|| study.forecast(&pending, sweep))?;
    let threads = rayon::current_num_threads();
    output::line(format!("  CPU time     about {}", time(forecast.seconds)))?;
    output::line(format!("  longest run  about {} on one core", time(forecast.longest)))?;
    let wall = time(forecast.seconds / threads as f64);
    output::line(format!("  time here    about {wall} on {}", count(threads, "thread")))?;
    output::line(format!("  disk         about {}", size(forecast.bytes)))
}
