//! `sphyl eval`: scores creatures again.

mod lines;
mod reach;
mod trace;

use std::path::{Path, PathBuf};

use sphyl_evolve::Override;

use crate::input::against::{self, Rival};
use crate::input::args::{self, LaneArgs};
use crate::input::stream;
use crate::scoring::{Outcome, Subject, score};
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output;
use crate::terminal::table::Table;
use trace::TraceFile;

/// Creatures are read and scored this many at a time.
const GROUP_SIZE: usize = 512;

#[derive(clap::Args)]
#[command(after_help = "Under its own settings a creature gets the fitness that was recorded, \
    with the same early stops and confirming trials. Under changed settings it gets one whole trial.")]
pub(crate) struct Args {
    /// Creature files, run folders for their champions, or names from the zoo; or - for JSON Lines
    /// on standard input
    #[arg(value_name = "CREATURE", required = true)]
    creatures: Vec<PathBuf>,

    /// Another task, such as swim, walk or follow-swim
    #[arg(long, value_name = "NAME")]
    task: Option<String>,

    /// Another physics step, in seconds, such as 0.005 or 1/240
    #[arg(long, value_name = "S", value_parser = args::step_size)]
    dt: Option<f64>,

    /// Another scored time, in seconds
    #[arg(long, value_name = "S", value_parser = args::duration)]
    duration: Option<f64>,

    /// Any other setting, such as physics.precision=f64; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// Hold every sensor at its first reading
    #[arg(long)]
    no_senses: bool,

    /// Print one JSON object for each creature, with every measure
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    tracing: trace::Args,

    #[command(flatten)]
    against: against::Args,

    #[command(flatten)]
    reach: reach::Args,

    #[command(flatten)]
    lanes: LaneArgs,
}

impl Args {
    fn overrides(&self) -> anyhow::Result<Vec<Override>> {
        let seconds = |value: Option<f64>| value.map(|value| format!("{value:?}"));
        let flags = [
            ("--task", "task", self.task.clone()),
            ("--dt", "physics.dt", seconds(self.dt)),
            ("--duration", "trial.duration", seconds(self.duration)),
            ("--no-senses", "trial.senses", self.no_senses.then(|| "false".into())),
        ];
        let mut overrides: Vec<Override> = (flags.into_iter())
            .filter_map(|(flag, key, value)| Some(Override::new(flag, key, &value?)))
            .collect();
        for assignment in &self.set {
            overrides.push(Override::parse("--set", assignment)?);
        }
        Ok(overrides)
    }
}

impl Outcome<'_> {
    const HEADINGS: [&'static str; 10] = [
        "creature",
        "task",
        "status",
        "fitness",
        "distance m",
        "duration s",
        "parts",
        "length m",
        "result",
        "kind",
    ];

    fn cells(&self) -> [String; 10] {
        let figures = self.task.figures(&self.measures);
        [
            self.file.into(),
            self.task.to_string(),
            self.reason.map_or_else(|| self.status.to_string(), |why| format!("inviable: {why}")),
            format!("{:.3}", self.fitness),
            format!("{:.2}", self.measures.distance),
            format!("{:.1}", self.measures.duration),
            self.measures.parts.to_string(),
            format!("{:.2}", self.measures.body_length),
            self.mean_return
                .map(|it| format!("mean return {}", it.round() + 0.0))
                .or(figures.first().map(ToString::to_string))
                .unwrap_or_default(),
            self.kind.map(|kind| kind.to_string()).unwrap_or_default(),
        ]
    }
}

/// A flag may suit one creature's settings and not another's. If it suits none, its fault is spelt
/// out only once.
fn open(
    path: &Path,
    rival: &Rival,
    overrides: &[Override],
    last_refusal: &mut String,
) -> anyhow::Result<Subject> {
    let mut subject = Subject::new(path, rival.meet(path)?, overrides).map_err(|error| {
        let is_repeat = std::mem::replace(last_refusal, error.to_string()) == *last_refusal;
        let cause = if is_repeat { "the flags do not suit it either" } else { last_refusal };
        bad_input(format!("{}: {cause}", path.display()))
    })?;
    if rival.is_given() && !subject.creature.settings.task.is_relative() {
        return Err(bad_input(format!("{}: --against needs the task compete", path.display())));
    }
    subject.as_recorded &= !rival.is_given();
    Ok(subject)
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (overrides, execution) = (args.overrides()?, args.lanes.execution());
    let rival = args.against.open()?;
    if stream::is_asked_for(&args.creatures)? {
        let is_plain = args.tracing.trace.is_none() && args.reach.test(args.duration).is_none();
        let refusal = "--trace, --reach and --against take files, not `-`";
        anyhow::ensure!(is_plain && !rival.is_given(), bad_input(refusal));
        return lines::run(&overrides, &execution);
    }
    if let Some(test) = args.reach.test(args.duration) {
        anyhow::ensure!(!rival.is_given(), bad_input("--against cannot be used with --reach"));
        return reach::run(&test, &args.creatures, &overrides, args.json, &execution);
    }
    let mut failures = Failures::default();
    let mut table = Table::new(&Outcome::HEADINGS);
    let mut trace = TraceFile::new(&args.tracing, args.creatures.len())?;
    let mut last_refusal = String::new();
    for (group, paths) in args.creatures.chunks(GROUP_SIZE).enumerate() {
        let mut subjects = Vec::new();
        for (number, path) in (1 + group * GROUP_SIZE..).zip(paths) {
            let Some(subject) = failures.keep(open(path, &rival, &overrides, &mut last_refusal))
            else {
                continue;
            };
            if let (Some(trace), Ok(candidate)) = (&mut trace, subject.candidate()) {
                trace.add(
                    number,
                    candidate.phenotype,
                    subject.creature.trial_plan(candidate.phenotype),
                )?;
            }
            subjects.push(subject);
        }
        for outcome in score(&subjects, &execution) {
            if args.json {
                output::json_line(&outcome)?;
            } else {
                table.row(outcome.cells());
            }
        }
    }
    trace.map(TraceFile::finish).transpose()?;
    table.print()?;
    failures.finish()
}
