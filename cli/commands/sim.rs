//! `sphyl sim`: runs MJCF and URDF models with no brain, many at once.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use rayon::prelude::*;
use serde::Serialize;
use sphyl_engines::{Course, Ending, Engine, EngineError, Family};
use sphyl_physics::glam::DVec3;
use sphyl_physics::{Backend, Model, OpenLoop, State};

use crate::input::args;
use crate::input::controls::Controls;
use crate::input::engine::EngineArgs;
use crate::input::model_file::{ModelArgs, ModelFile};
use crate::input::motion::{Drive, find_keyframe, motion};
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::output;
use crate::terminal::table::Table;

const DURATION: f64 = 10.0;
/// The keyframe from which the controls that `export` writes begin.
const START: &str = "start";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// MJCF or URDF models
    #[arg(required = true, value_name = "MODEL.{xml,urdf}")]
    models: Vec<PathBuf>,

    /// The step in seconds, such as 0.005 or 1/240 [default: each model's timestep]
    #[arg(long, value_name = "S", value_parser = args::step_size)]
    dt: Option<f64>,

    /// Simulated seconds [default: 10, or as long as --controls lasts]
    #[arg(long, value_name = "S", value_parser = args::duration)]
    duration: Option<f64>,

    /// What sets the controls
    #[arg(long, value_enum, ignore_case = true, default_value_t = Drive::None)]
    drive: Drive,

    /// Replay the controls that `export` writes: `time`, and a column for each actuator
    #[arg(long, value_name = "FILE.csv", conflicts_with = "drive")]
    controls: Option<PathBuf>,

    /// Start from this keyframe [default: the rest pose; with --controls, `start` if there is one]
    #[arg(long, value_name = "NAME")]
    keyframe: Option<String>,

    /// Remove gravity, ground and fluid
    #[arg(long)]
    vacuum: bool,

    #[command(flatten)]
    model: ModelArgs,

    /// The arithmetic
    #[arg(long, value_enum, ignore_case = true, default_value_t = Precision::F32)]
    precision: Precision,

    #[command(flatten)]
    engine: EngineArgs,

    /// Print one JSON object per model
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Precision {
    /// The tuned path that evolution uses
    F32,
    /// The reference path
    F64,
}

/// One model, ready to run.
struct Job<'a> {
    path: &'a Path,
    file: ModelFile,
    start: State,
    schedule: OpenLoop,
    /// Beside those of its file.
    warnings: Vec<String>,
}

/// A motion that diverged has no end, and so no values for the fields that describe one.
#[derive(Serialize)]
struct Report {
    file: String,
    status: &'static str,
    steps: u64,
    dt: f64,
    mass: f64,
    com_start: DVec3,
    com_end: Option<DVec3>,
    momentum: Option<DVec3>,
    angular_momentum: Option<DVec3>,
    energy_start: f64,
    energy_end: Option<f64>,
    max_speed: f64,
    max_penetration: f64,
    max_self_penetration: f64,
    max_effort: f64,
    motor_work: f64,
    max_joint_gap: f64,
    qpos: Option<Vec<f64>>,
    qvel: Option<Vec<f64>>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let engine = args.engine.open()?;
    if engine.family() == Family::Rapier && matches!(args.precision, Precision::F64) {
        return Err(bad_input("--precision f64: Rapier is built in f32 only"));
    }
    if engine.contact_model().is_some() && args.model.options().compliant {
        return Err(bad_input(format!("--compliance model: {engine} has its own law of contact")));
    }
    let controls = args.controls.as_deref().map(Controls::read).transpose()?;

    // A model that is given many times, as to fill a batch, is read once.
    let mut seen = HashSet::new();
    let paths: Vec<_> = args.models.iter().filter(|path| seen.insert(path.as_os_str())).collect();
    let prepared: Vec<_> =
        paths.par_iter().map(|path| prepare(path, &args, engine, controls.as_ref())).collect();
    let mut failures = Failures::default();
    let prepared: Vec<_> = prepared.into_iter().filter_map(|job| failures.keep(job)).collect();
    for job in &prepared {
        job.file.print_warnings();
        job.warnings.iter().for_each(|it| output::warn(format!("{}: {it}", job.path.display())));
    }
    let by_path: HashMap<_, _> = prepared.iter().map(|job| (job.path.as_os_str(), job)).collect();
    let jobs: Vec<&Job<'_>> =
        args.models.iter().filter_map(|path| by_path.get(path.as_os_str()).copied()).collect();

    let backend = match args.precision {
        Precision::F32 => Backend::Widest,
        Precision::F64 => Backend::Reference,
    };
    let courses = jobs.iter().map(|Job { file, start, schedule, .. }| Course {
        scene: &file.scene,
        model: &file.model,
        start,
        schedule,
    });
    let endings = engine.follow(&Vec::from_iter(courses), backend);
    let reports = jobs.iter().zip(endings).filter_map(|(job, it)| failures.keep(report(job, it)));
    let reports = Vec::from_iter(reports);
    if args.json {
        reports.iter().try_for_each(output::json_line)?;
    } else {
        table(&reports).print()?;
    }
    failures.finish()
}

fn prepare<'a>(
    path: &'a Path,
    args: &Args,
    engine: Engine,
    controls: Option<&Controls>,
) -> anyhow::Result<Job<'a>> {
    let mut file = ModelFile::load(path, args.model.options(), args.vacuum)?;
    if let Some(contact_model) = engine.contact_model() {
        file.scene.world.contact_model = contact_model;
        file.model = Model::new(&file.scene.body, &file.scene.world)?;
    }
    let start = controls.and_then(|_| find_keyframe(&file.scene, START).ok()).map(|_| START);
    let keyframe = args.keyframe.as_deref().or(start);
    let duration = args.duration.or(controls.and_then(Controls::duration)).unwrap_or(DURATION);
    let (start, mut schedule) = motion(path, &file, args.dt, keyframe, args.drive, duration)?;

    let mut warnings = Vec::new();
    if let Some(controls) = controls {
        let held = keyframe.and_then(|name| find_keyframe(&file.scene, name).ok());
        let replay = controls.of(path, &file.scene, held.map_or(&[], |it| &it.ctrl))?;
        schedule = schedule.replaying(replay.rows);
        warnings.extend(replay.warning);
    }
    let omissions = engine.omissions(&file.scene.body, &file.scene.world);
    warnings.extend(omissions.map(|omissions| format!("{} {omissions}", engine.family())));
    let has_own_contacts = file.scene.warnings.iter().any(|it| it.to_string().contains("solref"));
    if has_own_contacts && engine.family() == Family::Mujoco && engine != Engine::MujocoStiff {
        warnings.push(format!("{engine} has MuJoCo's default contacts in place of those"));
    }
    Ok(Job { path, file, start, schedule, warnings })
}

fn report(job: &Job<'_>, ending: Result<Ending, EngineError>) -> anyhow::Result<Report> {
    let Ending { first, last, diagnostics, max_joint_gap } =
        ending.map_err(|error| bad_input(format!("{}: {error}", job.path.display())))?;
    let own = job.file.model.totals(&job.start);
    if diagnostics.dropped_contacts > 0 {
        let file = job.path.display();
        output::warn(format!(
            "{file}: its solids touched at over 256 points at once, and the rest were left out"
        ));
    }
    let (last, coordinates) = last.unzip();
    let (qpos, qvel) = coordinates.unzip();
    Ok(Report {
        file: job.path.display().to_string(),
        status: if last.is_some() { "ok" } else { "unstable" },
        steps: diagnostics.steps,
        dt: job.schedule.dt(),
        mass: own.mass,
        com_start: own.centre_of_mass,
        com_end: last.map(|totals| totals.centre_of_mass),
        momentum: last.map(|totals| totals.momentum),
        angular_momentum: last.map(|totals| totals.angular_momentum),
        energy_start: first.kinetic_energy + first.potential_energy,
        energy_end: last.map(|totals| totals.kinetic_energy + totals.potential_energy),
        max_speed: diagnostics.max_speed,
        max_penetration: diagnostics.max_penetration,
        max_self_penetration: diagnostics.max_self_penetration,
        max_effort: diagnostics.max_effort,
        motor_work: diagnostics.motor_work,
        max_joint_gap,
        qpos,
        qvel,
    })
}

fn table(reports: &[Report]) -> Table {
    let headings = [
        "file",
        "status",
        "steps",
        "moved (m)",
        "energy change (J)",
        "top speed (m/s)",
        "in ground (mm)",
        "in itself (mm)",
        "joint gap (mm)",
    ];
    let has_gaps = reports.iter().any(|report| report.max_joint_gap > 0.0);
    let mut table = Table::new(&headings[..headings.len() - usize::from(!has_gaps)]);
    for report in reports {
        let if_ended = |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.3}"));
        let peak = |value: f64| report.com_end.map_or("-".into(), |_| format!("{value:.1}"));
        table.row([
            report.file.clone(),
            report.status.into(),
            report.steps.to_string(),
            if_ended(report.com_end.map(|end| end.distance(report.com_start))),
            if_ended(report.energy_end.map(|end| end - report.energy_start)),
            peak(report.max_speed),
            peak(1e3 * report.max_penetration),
            peak(1e3 * report.max_self_penetration),
            peak(1e3 * report.max_joint_gap),
        ]);
    }
    table
}
