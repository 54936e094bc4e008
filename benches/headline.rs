//! The headline ratios, each against its rival timed in the same run. Use a quiet machine.
//!
//!     cargo bench --bench headline -- [--write] [--quick] [sim] [evolve]

mod support;

use std::fmt::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::Value;
use support::{Options, output, sphyl};

const RIVALS: [&str; 3] = ["mujoco", "rapier-impulse", "rapier-multibody"];
/// The engines take turns this many times, because a shared machine's speed wanders.
const ROUNDS: usize = 5;
/// `sim` takes only milliseconds, so a turn of it is the mean of this many runs.
const REPEATS: usize = 10;

fn main() -> anyhow::Result<()> {
    let Some(options) = Options::parse() else { return Ok(()) };
    let duration = if options.quick { 2 } else { 10 };
    options.section("sim", || sim_table(duration))?;
    options.section("evolve", || evolve_table(duration, if options.quick { 10 } else { 100 }))
}

fn json_lines(text: &str) -> anyhow::Result<Vec<Value>> {
    text.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}

/// An engine's bare step on a family at 1/120 s, in seconds; `None` if it is not installed.
fn bare_step(engine: &str, family: &str, duration: u32) -> Option<f64> {
    let flags = "--threads 1 --dt 1/120 --fine-dt none --sample 0 --json";
    let words =
        format!("bench benches/corpus/{family} --engine {engine} --duration {duration} {flags}");
    let reports = json_lines(&output(&mut sphyl(&words)).ok()?).ok()?;
    let time = |report: &Value| report["results"][0]["seconds_per_step"].as_f64();
    let times: Vec<f64> = reports.iter().filter_map(time).collect();
    Some(times.iter().sum::<f64>() / times.len() as f64)
}

/// The whole `sim` process, from reading its files to printing, per step taken.
fn sim_step(family: &str, duration: u32) -> anyhow::Result<f64> {
    let files =
        std::fs::read_dir(format!("benches/corpus/{family}"))?.map(|entry| Ok(entry?.path()));
    let mut sim =
        sphyl(&format!("sim --drive sine --dt 1/120 --duration {duration} --threads 1 --json"));
    sim.args(files.collect::<anyhow::Result<Vec<_>>>()?);
    let (mut seconds, mut steps) = (0.0, 0.0);
    for _ in 0..REPEATS {
        let started = Instant::now();
        let text = output(&mut sim)?;
        seconds += started.elapsed().as_secs_f64();
        steps +=
            json_lines(&text)?.iter().filter_map(|report| report["steps"].as_f64()).sum::<f64>();
    }
    Ok(seconds / steps)
}

fn median(mut times: Vec<f64>) -> Option<f64> {
    times.sort_by(f64::total_cmp);
    times.get(times.len() / 2).copied()
}

fn against(ours: f64, theirs: Option<f64>) -> String {
    theirs.map_or("not installed".into(), |theirs| {
        format!("{:.1} µs, **{:.1}×**", 1e6 * theirs, theirs / ours)
    })
}

fn sim_table(duration: u32) -> anyhow::Result<String> {
    let mut table = format!(
        "| Family | `sphyl sim` | sphyl-alone | {} |\n|---|---|---|---|---|---|\n",
        RIVALS.join(" | ")
    );
    for family in ["capsule", "box"] {
        let engines: Vec<_> = ["sphyl-alone"].into_iter().chain(RIVALS).collect();
        let (mut ours, mut theirs) = (Vec::new(), vec![Vec::new(); engines.len()]);
        for _ in 0..ROUNDS {
            ours.push(sim_step(family, duration)?);
            for (times, engine) in theirs.iter_mut().zip(&engines) {
                times.extend(bare_step(engine, family, duration));
            }
        }
        let ours = median(ours).context("there were no rounds")?;
        let others: Vec<_> = theirs.into_iter().map(|times| against(ours, median(times))).collect();
        writeln!(table, "| {family} | {:.2} µs | {} |", 1e6 * ours, others.join(" | "))?;
    }
    Ok(table)
}

/// A whole `sphyl evolve` process.
struct Run {
    seconds: f64,
    steps: f64,
    /// Where the system tells.
    peak_megabytes: Option<f64>,
}

impl Run {
    fn time(flags: &str) -> anyhow::Result<Self> {
        eprintln!("sphyl evolve {flags}");
        let folder = tempfile::tempdir()?;
        let out = folder.path().join("run");
        let mut evolve = sphyl(&format!("evolve --seed 1 {flags} --out"));
        let started = Instant::now();
        let mut process = evolve.arg(&out).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut peak_megabytes = None;
        let status = loop {
            peak_megabytes = peak_memory(process.id()).or(peak_megabytes);
            match process.try_wait()? {
                Some(status) => break status,
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        };
        let seconds = started.elapsed().as_secs_f64();
        ensure!(status.success(), "{evolve:?} ended with {status}");
        let steps = last_of_column(&std::fs::read_to_string(out.join("stats.csv"))?, "steps");
        Ok(Self { seconds, steps: steps.context("stats.csv has no steps")?, peak_megabytes })
    }

    fn row(&self, name: &str, ratio: &str) -> String {
        let memory = self.peak_megabytes.map_or("-".into(), |peak| format!("{peak:.0} MB"));
        let (seconds, millions) = (self.seconds, self.steps / 1e6);
        format!("| {name} | {seconds:.1} s | {millions:.1} million | {memory} | {ratio} |\n")
    }

    fn growth_from(&self, base: &Self) -> String {
        format!(
            "**{:.1}×** the time, for {:.1}× the steps",
            self.seconds / base.seconds,
            self.steps / base.steps
        )
    }
}

fn peak_memory(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn last_of_column(csv: &str, name: &str) -> Option<f64> {
    let column = csv.lines().next()?.split(',').position(|heading| heading == name)?;
    csv.lines().last()?.split(',').nth(column)?.parse().ok()
}

fn evolve_table(duration: u32, generations: u32) -> anyhow::Result<String> {
    let paper = format!("--preset taylor-massey --task walk --generations {generations}");
    let one = Run::time(&format!("{paper} --threads 1"))?;
    let per_step = one.seconds / one.steps;
    let mujoco = against(per_step, bare_step("mujoco", "capsule", duration));
    let two = Run::time(&format!("{paper} --threads 2"))?;
    let mut table = String::from(
        "| Run | Time | Physics steps | Peak memory | Ratio |\n|---|---|---|---|---|\n",
    );
    table += &one.row(
        &format!("`taylor-massey` walk, 300 × {generations}, one thread"),
        &format!("{:.2} µs a step; MuJoCo's stepping alone: {mujoco}", 1e6 * per_step),
    );
    table += &two
        .row("the same, two threads", &format!("**{:.2}×** as fast", one.seconds / two.seconds));
    for task in ["swim", "walk", "compete"] {
        let run = Run::time(&format!("--task {task} --generations {generations}"))?;
        table += &run.row(&format!("default {task}, 300 × {generations}"), "");
    }

    let (population, generations) = (60, generations / 10);
    let sized = |population, generations| {
        Run::time(&format!("--task swim --population {population} --generations {generations}"))
    };
    let base = sized(population, generations)?;
    table += &base.row(&format!("swim, {population} × {generations}"), "");
    for (population, generations) in
        [(10 * population, generations), (population, 10 * generations)]
    {
        let run = sized(population, generations)?;
        table += &run.row(&format!("swim, {population} × {generations}"), &run.growth_from(&base));
    }
    Ok(table)
}
