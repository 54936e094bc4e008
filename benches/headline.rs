//! The headline ratios, each against its rival timed in the same run. Use a quiet machine.
//!
//!     cargo bench --bench headline -- [--write] [--quick] [sim] [evolve] [pond] [release] [lanes]
//!
//! `release` needs `SPHYL_RELEASE`, the path of the first release's binary.

mod support;

use std::ffi::OsStr;
use std::fmt::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::Value;
use sphyl_evolve::{Config, Evolution, Execution};
use support::{Options, output, sphyl};

const RIVALS: [&str; 3] = ["mujoco", "rapier-impulse", "rapier-multibody"];
/// The engines take turns this many times, because a shared machine's speed wanders.
const ROUNDS: usize = 5;
/// `sim` takes only milliseconds, so a turn of it is the mean of this many runs.
const REPEATS: usize = 10;
const SEED: u64 = 1;

fn main() -> anyhow::Result<()> {
    let Some(options) = Options::parse() else { return Ok(()) };
    let duration = if options.quick { 2 } else { 10 };
    options.section("sim", || sim_table(duration))?;
    let generations = if options.quick { 10 } else { 100 };
    options.section("evolve", || evolve_table(duration, generations))?;
    options.section("pond", || pond_table(duration, 18 * generations))?;
    if let Some(release) = std::env::var_os("SPHYL_RELEASE") {
        options.section("release", || release_table(&release, generations))?;
    }
    options.section("lanes", || lanes_table(generations))
}

fn json_lines(text: &str) -> anyhow::Result<Vec<Value>> {
    text.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}

/// The time of an engine's step alone, on a family at 1/120 s, in seconds; `None` if it is not installed.
fn stepping_time(engine: &str, family: &str, duration: u32) -> Option<f64> {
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
                times.extend(stepping_time(engine, family, duration));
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
    /// Its stats.csv.
    stats: String,
    /// Where the system tells.
    peak_megabytes: Option<f64>,
}

impl Run {
    fn time(flags: &str) -> anyhow::Result<Self> {
        Self::time_of(sphyl(""), flags)
    }

    fn time_of(mut evolve: Command, flags: &str) -> anyhow::Result<Self> {
        eprintln!("{} evolve {flags}", evolve.get_program().display());
        let folder = tempfile::tempdir()?;
        let out = folder.path().join("run");
        evolve.args(format!("evolve --seed {SEED} {flags} --out").split_whitespace());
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
        let stats = std::fs::read_to_string(out.join("stats.csv"))?;
        Ok(Self { seconds, stats, peak_megabytes })
    }

    fn column(&self, name: &str) -> Vec<f64> {
        let mut rows = self.stats.lines().map(|line| line.split(','));
        let place = rows.next().and_then(|mut names| names.position(|heading| heading == name));
        let place = place.unwrap_or_else(|| panic!("stats.csv has no {name}"));
        rows.filter_map(|mut cells| cells.nth(place)?.parse().ok()).collect()
    }

    fn steps(&self) -> f64 {
        self.column("steps").pop().expect("a run has a generation")
    }

    fn memory(&self) -> String {
        self.peak_megabytes.map_or("-".into(), |peak| format!("{peak:.0} MB"))
    }

    fn row(&self, name: &str, ratio: &str) -> String {
        let (seconds, millions, memory) = (self.seconds, self.steps() / 1e6, self.memory());
        format!("| {name} | {seconds:.1} s | {millions:.1} million | {memory} | {ratio} |\n")
    }

    fn growth_from(&self, base: &Self) -> String {
        format!(
            "**{:.1}×** the time, for {:.1}× the steps",
            self.seconds / base.seconds,
            self.steps() / base.steps()
        )
    }
}

fn peak_memory(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn evolve_table(duration: u32, generations: u32) -> anyhow::Result<String> {
    let paper = format!("--preset taylor-massey --task walk --generations {generations}");
    let one = Run::time(&format!("{paper} --threads 1"))?;
    let per_step = one.seconds / one.steps();
    let mujoco = against(per_step, stepping_time("mujoco", "capsule", duration));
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

fn pond_table(duration: u32, seconds: u32) -> anyhow::Result<String> {
    const THREADS: f64 = 2.0;
    let mut table = String::from(
        "| Pond | Mean swimmers | Time | Against real time | Peak memory | A swimmer's step | MuJoCo's stepping alone |\n|---|---|---|---|---|---|---|\n",
    );
    let dt = Config::from_toml("task = 'pond'", "settings".as_ref())?.physics.dt;
    let mujoco = stepping_time("mujoco", "box", duration);
    let full = "--set pond.capacity=500 --set pond.food=56 --set pond.max_food=8000";
    for (name, flags) in [("default", ""), ("kept full", full)] {
        let run = Run::time(&format!(
            "--task pond --threads {THREADS} --set pond.duration={seconds} {flags}"
        ))?;
        let populations = run.column("population");
        let swimmers = populations.iter().sum::<f64>() / populations.len() as f64;
        let simulated = run.column("time").pop().context("the pond has no census")?;
        let per_step = THREADS * run.seconds / (swimmers * simulated / dt);
        writeln!(
            table,
            "| {name}, {simulated} s | {swimmers:.0} | {:.1} s | **{:.1}×** | {} | {:.2} µs | {} |",
            run.seconds,
            simulated / run.seconds,
            run.memory(),
            1e6 * per_step,
            against(per_step, mujoco)
        )?;
    }
    Ok(table)
}

/// Default runs on one thread, each beside the same command of the first release. Their creatures
/// differ if the physics does, so the time of a step is given too.
fn release_table(release: &OsStr, generations: u32) -> anyhow::Result<String> {
    let mut table = String::from(
        "| Default run, one thread | 0.1 | This version | Ratio | Ratio for a step | Peak memory |\n|---|---|---|---|---|---|\n",
    );
    // A competition costs as much in each generation, and six times what the others do.
    for (task, generations) in
        [("swim", generations), ("walk", generations), ("compete", generations / 5)]
    {
        let flags = format!("--task {task} --generations {generations} --threads 1");
        let (then, now) = (Run::time_of(Command::new(release), &flags)?, Run::time(&flags)?);
        let ratio = then.seconds / now.seconds;
        let memory = now.memory();
        writeln!(
            table,
            "| {task}, 300 × {generations} | {:.1} s | {:.1} s | **{ratio:.2}×** | {:.2}× | {memory} |",
            then.seconds,
            now.seconds,
            ratio * now.steps() / then.steps()
        )?;
    }
    Ok(table)
}

/// The share of lane-steps that step a creature, and in brackets the share of their room for parts
/// that a real part takes.
fn lanes_table(generations: u32) -> anyhow::Result<String> {
    let mut table =
        String::from("| Default run | 1 thread | 2 threads | 16 threads |\n|---|---|---|---|\n");
    for (task, generations) in
        [("swim", generations / 2), ("walk", generations / 2), ("compete", generations / 10)]
    {
        let settings = format!("task = '{task}' \n generations = {generations} \n seed = {SEED}");
        write!(table, "| {task}, 300 × {generations} |")?;
        for threads in [1, 2, 16] {
            let mut evolution = Evolution::new(Config::from_toml(&settings, "settings".as_ref())?)?;
            let execution = Execution::default();
            rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| {
                while !evolution.is_finished() {
                    evolution.advance(&execution);
                }
            });
            let usage = *execution.usage.lock().expect("no trial panicked");
            let share = |busy: u64, all: u64| 100.0 * busy as f64 / all as f64;
            let lanes = share(usage.busy_lane_steps, usage.lane_steps);
            write!(
                table,
                " {lanes:.0}% ({:.0}%) |",
                share(usage.busy_part_steps, usage.part_steps)
            )?;
        }
        table.push('\n');
    }
    Ok(table)
}
