//! One task of a Slurm job array: its share of a study's runs, and the time-limit signal.

use std::env;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail, ensure};
use sphyl_evolve::study::{Slot, Study, Sweep};

use super::progress::SweepProgress;
use crate::terminal::failure::bad_input;
use crate::terminal::output::{self, count};
use crate::terminal::signals::stop_on_signals;

/// A task that has been restarted this often, and then makes no progress, is not requeued again.
const MAX_IDLE_RESTARTS: u32 = 3;

/// A run, as a job script names it.
pub(super) fn name(slot: Slot) -> String {
    format!("{}:{}", slot.condition, slot.seed)
}

/// The reverse of [`name`].
pub(super) fn parse(text: &str) -> Result<Slot, &'static str> {
    let slot = |(condition, seed): (&str, &str)| {
        Some(Slot { condition: condition.parse().ok()?, seed: seed.parse().ok()? })
    };
    text.split_once(':').and_then(slot).ok_or("expected CONDITION:SEED")
}

/// The flag is set when Slurm warns of the time limit, which also stops the sweep.
fn listen(sweep: &Sweep) -> anyhow::Result<Arc<AtomicBool>> {
    stop_on_signals(sweep.execution.clone())?;
    let warned = Arc::<AtomicBool>::default();
    #[cfg(unix)]
    for flag in [&warned, &sweep.execution.stop] {
        signal_hook::flag::register(signal_hook::consts::SIGUSR1, flag.clone())?;
    }
    Ok(warned)
}

fn requeue() -> anyhow::Result<()> {
    // SLURM_JOB_ID would name the whole array in its last task.
    let (Ok(job), Ok(task)) = (env::var("SLURM_ARRAY_JOB_ID"), env::var("SLURM_ARRAY_TASK_ID"))
    else {
        bail!("the work is saved, but this is no task of a job array, so it cannot be requeued");
    };
    output::note("The time limit is near: the work is saved, and the task is requeued");
    let status = Command::new("scontrol").args(["requeue", &format!("{job}_{task}")]).status();
    // Slurm may end scontrol, with the rest of the task, before it has returned.
    let code = status.context("cannot run scontrol")?.code();
    ensure!(code.is_none_or(|code| code == 0), "the task was not requeued; submit the study again");
    Ok(())
}

pub(super) fn run(folder: &Path, slots: &[Slot], sweep: &Sweep) -> anyhow::Result<()> {
    let warned = listen(sweep)?;
    let study = &Study::open(folder)?;
    let is_known = |slot: &Slot| {
        study.conditions().get(slot.condition).is_some_and(|it| it.seeds.contains(&slot.seed))
    };
    if let Some(slot) = slots.iter().find(|slot| !is_known(slot)) {
        return Err(bad_input(format!("--job {}: the study has no such run", name(*slot))));
    }
    let pending = sweep.pending(study, slots);
    let threads = count(rayon::current_num_threads(), "thread");
    output::note(format!("{} to do, on {threads}", count(pending.len(), "run")));
    let progress = SweepProgress::new(study, &pending, 0);
    sweep.run(study, &pending, |slot, event| progress.show(slot, event))?;
    let tally = progress.finish();

    if tally.done + tally.failed + tally.yielded < pending.len() {
        ensure!(warned.load(Ordering::Relaxed), "interrupted; the work is saved");
        let restarts = env::var("SLURM_RESTART_COUNT").ok().and_then(|count| count.parse().ok());
        ensure!(
            tally.has_advanced || restarts.unwrap_or(0) < MAX_IDLE_RESTARTS,
            "no generation fits in the time limit; submit the study again with a longer --time"
        );
        return requeue();
    }
    ensure!(tally.failed == 0, "{} failed", count(tally.failed, "run"));
    output::note(format!("{} done", count(tally.done, "run")));
    Ok(())
}
