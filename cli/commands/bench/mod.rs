//! `sphyl bench`: the same models and creatures in every engine, at several step sizes.

mod inputs;
mod plot;
mod standings;
mod tables;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use sphyl_engines::benchmark::{Benchmark, Measurement, Workload};
use sphyl_engines::{Engine, Family, Mujoco};

use self::inputs::Group;
use crate::input::args::{self, step_name};
use crate::input::model_file::ModelArgs;
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output;
use crate::terminal::progress::Progress;

const STEPS: [f64; 6] =
    [1.0 / 30.0, 1.0 / 60.0, 1.0 / 120.0, 1.0 / 240.0, 1.0 / 480.0, 1.0 / 960.0];
/// The step at which engines are compared, where there is room for only one.
const USUAL_STEP: f64 = 1.0 / 120.0;
const LONGEST_CHAIN: usize = 256;
const LONGEST_DURATION: f64 = 600.0;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// MJCF or URDF models or folders of them, creatures and runs; those in one folder share a table
    #[arg(value_name = "MODEL|CREATURE|RUN", required_unless_present = "links")]
    inputs: Vec<PathBuf>,

    /// Measure cost against link count instead, on chains of 2 to 256 links
    #[arg(long, conflicts_with_all = ["inputs", "plot", "fine_dt", "sample"])]
    links: bool,

    /// Any of sphyl, sphyl-alone, sphyl-hard, sphyl-explicit, rapier-impulse, rapier-multibody, mujoco,
    /// mujoco-stiff, mujoco-rk4 and mujoco-discrete [default: all that are installed]
    #[arg(long, alias = "engines", value_name = "NAME,...", value_delimiter = ',', value_parser = Engine::named)]
    engine: Vec<Engine>,

    /// Step sizes in seconds [default: 1/30,1/60,1/120,1/240,1/480,1/960; with --links, 1/120]
    #[arg(long, value_name = "S,...", value_delimiter = ',', value_parser = args::step_size)]
    dt: Vec<f64>,

    /// The step that errors are measured against, or `none` [default: 1/1920, or half the least --dt]
    #[arg(long, value_name = "S", value_parser = fine_step)]
    fine_dt: Option<FineStep>,

    /// Simulated seconds
    #[arg(long, value_name = "S", default_value = "2", value_parser = args::duration)]
    duration: f64,

    /// Give a slow engine its steps under 1/120 s and its runs in vacuum on only the first N inputs
    /// of each folder; N alone is for every engine but ours in lanes [default: 4]
    #[arg(long, value_name = "[ENGINE=]N,...", value_delimiter = ',', value_parser = sample)]
    sample: Vec<(Option<Engine>, usize)>,

    /// The error, in per cent of the travel, whose cost in CPU time is the headline
    #[arg(long, value_name = "PERCENT", default_value = "5", value_parser = args::number(0.001..=100.0))]
    error: f64,

    /// Print every figure too, for each engine's every setting and step
    #[arg(long, conflicts_with_all = ["json", "links"])]
    all: bool,

    /// The Python that has MuJoCo's wheel [default: SPHYL_PYTHON, or python3]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<OsString>,

    /// Plot error against CPU time
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    /// Print one JSON object per input
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Clone, Copy)]
struct FineStep(Option<f64>);

fn fine_step(text: &str) -> Result<FineStep, String> {
    (text != "none").then(|| args::step_size(text)).transpose().map(FineStep)
}

fn sample(text: &str) -> Result<(Option<Engine>, usize), String> {
    let (name, count) =
        text.split_once('=').map_or((None, text), |(name, count)| (Some(name), count));
    let count = count.parse().map_err(|_| "expected a whole number, or ENGINE=NUMBER")?;
    Ok((name.map(Engine::named).transpose()?, count))
}

/// A group's name, with each of its inputs' measurements.
struct Results<'a> {
    name: &'a str,
    workloads: &'a [Workload],
    inputs: &'a [Vec<Measurement>],
}

#[derive(Serialize)]
struct Report<'a> {
    file: String,
    links: usize,
    duration: f64,
    fine_dt: Option<f64>,
    results: &'a [Measurement],
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let benchmark = resolve(&args)?;
    if args.links {
        return chains(&benchmark, args.json);
    }
    let mut failures = Failures::default();
    let groups = inputs::load(&args.inputs, args.duration, args.model.options(), &mut failures);
    if groups.is_empty() {
        return failures.finish();
    }
    warn_of_omissions(&benchmark, &groups);
    let workloads: Vec<_> = groups.iter().map(|group| group.workloads.clone()).collect();
    let measured = benchmark.run(&workloads, progress());

    warn_of_refusals(&groups, &measured);
    let results: Vec<_> = groups
        .iter()
        .zip(&measured)
        .map(|(group, inputs)| Results { name: &group.name, workloads: &group.workloads, inputs })
        .collect();
    // Before the tables, whose reader may close the pipe.
    if let Some(path) = &args.plot {
        failures.keep(plot::write(path, &benchmark, &results));
    }
    if args.json {
        print_json(&benchmark, &groups, &measured)?;
    } else {
        output::line(tables::heading(&benchmark))?;
        standings::print_key(&benchmark, args.error)?;
        for group in &results {
            output::line(format!("\n== {}", output::printable(group.name)))?;
            standings::print(&benchmark, group, args.error)?;
            if args.all {
                tables::print(&benchmark, group)?;
            }
        }
    }
    failures.finish()
}

/// Every check of the flags, before any work.
fn resolve(args: &Args) -> anyhow::Result<Benchmark> {
    if args.duration > LONGEST_DURATION {
        return Err(bad_input(format!("--duration: must be at most {LONGEST_DURATION} seconds")));
    }
    let mut steps = match (args.dt.len(), args.links) {
        (0, true) => vec![USUAL_STEP],
        (0, false) => STEPS.to_vec(),
        (2.., true) => return Err(bad_input("--dt: --links takes one step size")),
        _ => args.dt.clone(),
    };
    steps.sort_by(|a, b| b.total_cmp(a));
    steps.dedup();
    let least = steps[steps.len() - 1];
    let fine_step = args.fine_dt.map_or(Some((least / 2.0).min(1.0 / 1920.0)), |fine| fine.0);
    if fine_step.is_some_and(|fine| fine >= least) {
        return Err(bad_input(format!(
            "--fine-dt: must be under the least --dt, {}",
            step_name(least)
        )));
    }
    if let Some(path) = &args.plot {
        plot::check(path, fine_step.is_some())?;
    }

    let mut benchmark = Benchmark::new(find_engines(args)?, steps, args.duration);
    benchmark.fine_step = fine_step;
    let for_all =
        args.sample.iter().rfind(|sample| sample.0.is_none()).map_or(4, |sample| sample.1);
    let slow = Engine::ALL.into_iter().filter(|engine| !engine.is_batched());
    let named = args.sample.iter().filter_map(|&(engine, count)| Some((engine?, count)));
    benchmark.samples = slow.map(|engine| (engine, for_all)).chain(named).collect();
    Ok(benchmark)
}

/// An engine that is missing is an error if it was asked for by name, and otherwise a note.
fn find_engines(args: &Args) -> anyhow::Result<Vec<Engine>> {
    args.python.iter().for_each(Mujoco::seek_in);
    let (named, mut engines, mut noted) = (!args.engine.is_empty(), Vec::new(), None::<Family>);
    for engine in Engine::ALL.into_iter().filter(|engine| !named || args.engine.contains(engine)) {
        match engine.check() {
            Ok(()) => engines.push(engine),
            Err(cause) if named => anyhow::bail!("--engine {engine}: {cause}"),
            Err(_) if noted.replace(engine.family()) == Some(engine.family()) => {}
            Err(cause) => output::note(format!("{engine} is left out: {cause}")),
        }
    }
    Ok(engines)
}

/// Shows how many runs are done, until it is dropped.
fn progress() -> impl Fn(usize, usize) + Sync {
    let progress = Progress::new("{msg}", Duration::from_secs(10));
    move |done, total| {
        let text = format!("{done} of {total} runs done; the longest come first");
        progress.show(done as u64, total as u64, text, false);
    }
}

fn chains(benchmark: &Benchmark, json: bool) -> anyhow::Result<()> {
    let costs = benchmark.chains(LONGEST_CHAIN, progress())?;
    if json {
        costs.iter().try_for_each(output::json_line)
    } else {
        tables::print_chains(benchmark, &costs)
    }
}

fn warn_of_omissions(benchmark: &Benchmark, groups: &[Group]) {
    let inputs = groups.iter().flat_map(|group| group.files.iter().zip(&group.workloads));
    for ((_, file), workload) in inputs {
        for engine in &benchmark.engines {
            if let Some(omissions) = workload.omissions(*engine) {
                output::warn(format!("{}: {engine} {omissions}", file.display()));
            }
        }
    }
}

fn warn_of_refusals(groups: &[Group], measured: &[Vec<Vec<Measurement>>]) {
    for ((_, file), input) in
        groups.iter().flat_map(|group| &group.files).zip(measured.iter().flatten())
    {
        for of_engine in input.chunk_by(|a, b| a.engine == b.engine) {
            if let Some(cause) = of_engine.iter().find_map(|one| one.cause.as_ref()) {
                output::warn(format!(
                    "{}: {} cannot run it: {cause}",
                    file.display(),
                    of_engine[0].engine
                ));
            }
        }
    }
}

fn print_json(
    benchmark: &Benchmark,
    groups: &[Group],
    measured: &[Vec<Vec<Measurement>>],
) -> anyhow::Result<()> {
    let inputs = groups.iter().flat_map(|group| group.files.iter().zip(&group.workloads));
    let mut inputs: Vec<_> = inputs.zip(measured.iter().flatten()).collect();
    inputs.sort_by_key(|&((&(place, _), _), _)| place);
    inputs.into_iter().try_for_each(|(((_, file), workload), results)| {
        output::json_line(&Report {
            file: file.display().to_string(),
            links: workload.links(),
            duration: benchmark.duration,
            fine_dt: benchmark.fine_step,
            results,
        })
    })
}
