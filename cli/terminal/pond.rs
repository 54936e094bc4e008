//! A pond with its progress shown, and what is printed when it ends.

use std::time::Instant;

use anyhow::bail;
use sphyl_evolve::pond::{Census, Pond};
use sphyl_evolve::{Execution, PondRun};

use crate::terminal::failure::stopped;
use crate::terminal::output::{self, count};
use crate::terminal::progress::{LONG_INTERVAL, Progress, clock};
use crate::terminal::shell::typed;
use crate::terminal::summary::suggest;

pub(super) fn live(run: PondRun, execution: &Execution) -> anyhow::Result<()> {
    let (folder, pond) = (typed(run.folder()), run.pond());
    if let Some(warning) = run.physics_warning() {
        output::warn(format!("{folder}: {warning}"));
    }
    pond.config().pond_warning().into_iter().for_each(output::warn);
    let (first, total) = (pond.time(), pond.config().pond.duration);
    if !pond.has_begun() {
        let founders = count(pond.config().population as usize, "founder");
        output::note(format!("Filling a pond with {founders}, for {total} s, in {folder}"));
    } else if !pond.is_finished() {
        output::note(format!("Resuming {folder} after {first} of {total} s"));
    }

    let (started, progress) = (Instant::now(), Progress::new("{msg:66}", LONG_INTERVAL));
    let mut last_tenth = -1.0;
    let outcome = run.live(execution, |&Census { time, population, food, mean_speed, .. }| {
        let mut text =
            format!("{time}/{total} s  {population} alive  {food} food  {mean_speed:.3} m/s");
        if time > first {
            let left = started.elapsed().mul_f64((total - time).max(0.0) / (time - first));
            text += &format!("  {} left", clock(left));
        }
        let tenth = (10.0 * time / total).floor();
        progress.show(
            time as u64,
            total as u64,
            text,
            tenth > std::mem::replace(&mut last_tenth, tenth),
        );
    });
    drop(progress);
    let pond = outcome.map_err(|error| {
        if error.is_bad_input() { error.into() } else { stopped(error, &folder) }
    })?;
    let (time, took) = (pond.time(), started.elapsed());
    if !pond.is_finished() {
        bail!("interrupted; {time} of {total} s are saved: `sphyl resume {folder}` continues");
    } else if pond.is_extinct() {
        return report_extinction(&pond, &folder);
    }
    let pace = (time - first) / took.as_secs_f64();
    let pace = if time > first { format!(", at {pace:.1} times real time") } else { String::new() };
    output::line(format!("Finished {time} s in {}{pace}: {folder}", clock(took)))?;
    summarise(&pond, &folder)
}

fn report_extinction(pond: &Pond, folder: &str) -> anyhow::Result<()> {
    let Census { time, births, .. } = pond.census();
    let births = count(births as usize, "birth");
    output::line(format!(
        "The pond is extinct: its last swimmer died at {time} s, after {births}: {folder}"
    ))?;
    output::line(
        "More founders, a greater pond.reach or a lower pond.metabolism give a pond a better chance.",
    )?;
    suggest(&[(format!("sphyl report {folder} -o pond.html"), "see its curves")])
}

fn summarise(pond: &Pond, folder: &str) -> anyhow::Result<()> {
    let Census { time, population, births, mean_generation, kinds, .. } = pond.census();
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|&(_, number)| std::cmp::Reverse(number));
    let kinds: Vec<String> =
        kinds.iter().map(|(kind, number)| format!("{number} {kind}")).collect();
    let births = count(births as usize, "birth");
    output::line(format!(
        "  swimmers  {population} alive, after {births}; on average of generation {mean_generation:.1}"
    ))?;
    output::line(format!("  kinds     {}", kinds.join(", ")))?;
    output::line(format!(
        "  speed     {:.3} m/s toward their goals, over their lives",
        pond.lifelong_speed()
    ))?;
    suggest(&[
        (format!("sphyl view {folder}"), "watch it, and follow a swimmer"),
        (format!("sphyl report {folder} -o pond.html"), "write its curves and kinds as a web page"),
        (format!("sphyl render {folder} -o pond.gif"), "film it"),
        (format!("sphyl resume {folder} --duration {}", 2.0 * time), "let it go on"),
    ])
}
