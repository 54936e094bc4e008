//! `sphyl sim`: runs MJCF and URDF models with no brain, many at once.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::ValueEnum;
use rayon::prelude::*;
use serde::Serialize;
use sphyl_engines::NO_RAPIER;
#[cfg(feature = "rapier")]
use sphyl_engines::{Rapier, RapierJoints};
use sphyl_physics::glam::DVec3;
use sphyl_physics::{
    Backend, Batch, ContactModel, Diagnostics, Model, OpenLoop, OpenLoopEpisode, OpenLoopOutcome,
    State, Totals,
};

use crate::input::args;
use crate::input::controls::Controls;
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

    /// The physics engine; the others are there to compare with
    #[arg(long, value_enum, ignore_case = true, default_value_t = Engine::Sphyl)]
    engine: Engine,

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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Engine {
    /// Our own
    Sphyl,
    /// Our own, with explicit contact springs as Sims had them
    SphylExplicit,
    /// Rapier, with constraints between free bodies
    RapierImpulse,
    /// Rapier, in joint coordinates
    RapierMultibody,
}

#[cfg(feature = "rapier")]
impl Engine {
    fn rapier_joints(self) -> Option<RapierJoints> {
        match self {
            Self::RapierImpulse => Some(RapierJoints::Impulse),
            Self::RapierMultibody => Some(RapierJoints::Multibody),
            Self::Sphyl | Self::SphylExplicit => None,
        }
    }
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
    if matches!(args.engine, Engine::RapierImpulse | Engine::RapierMultibody) {
        if !cfg!(feature = "rapier") {
            return Err(bad_input(format!("--engine: {NO_RAPIER}")));
        } else if matches!(args.precision, Precision::F64) {
            return Err(bad_input("--precision f64: Rapier is built in f32 only"));
        }
    }
    if args.engine == Engine::SphylExplicit && args.model.options().compliant {
        return Err(bad_input("--compliance model: sphyl-explicit has its own law of contact"));
    }
    let controls = args.controls.as_deref().map(Controls::read).transpose()?;

    // A model that is given many times, as to fill a batch, is read once.
    let mut seen = HashSet::new();
    let paths: Vec<_> = args.models.iter().filter(|path| seen.insert(path.as_os_str())).collect();
    let prepared: Vec<_> =
        paths.par_iter().map(|path| prepare(path, &args, controls.as_ref())).collect();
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
    let reports = match args.engine {
        Engine::Sphyl | Engine::SphylExplicit => simulate(&jobs, backend),
        Engine::RapierImpulse | Engine::RapierMultibody => {
            let results: Vec<_> = jobs.par_iter().map(|job| in_rapier(job, args.engine)).collect();
            results.into_iter().filter_map(|report| failures.keep(report)).collect()
        }
    };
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
    controls: Option<&Controls>,
) -> anyhow::Result<Job<'a>> {
    let mut file = ModelFile::load(path, args.model.options(), args.vacuum)?;
    if args.engine == Engine::SphylExplicit {
        file.scene.world.contact_model = ContactModel::Explicit;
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
    #[cfg(feature = "rapier")]
    if let Some(joints) = args.engine.rapier_joints() {
        let omissions = Rapier::omissions(&file.scene.body, &file.scene.world, joints);
        warnings.extend(omissions.map(|omissions| format!("Rapier {omissions}")));
    }
    Ok(Job { path, file, start, schedule, warnings })
}

/// Every worker fills its lanes from one queue. A batch costs what its largest model costs, and
/// less if its trees are alike, so the queue is sorted by size and then by shape.
fn simulate(jobs: &[&Job<'_>], backend: Backend) -> Vec<Report> {
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    order.sort_by_cached_key(|&index| {
        (jobs[index].file.model.batch_key(), Reverse(jobs[index].schedule.steps()))
    });
    let queue = Mutex::new(order.into_iter());
    let next_episode = || {
        let index = queue.lock().ok()?.next()?;
        let Job { file, start, schedule, .. } = jobs[index];
        Some((index, OpenLoopEpisode::new(file.model.clone(), start.clone(), schedule.clone())))
    };
    let by_worker = rayon::broadcast(|_| {
        let mut reports = Vec::new();
        let finish = |index: usize, OpenLoopOutcome { end, diagnostics, .. }| {
            let model = &jobs[index].file.model;
            let end = end.map(|end| (model.totals(&end), (model.qpos(&end), model.qvel(&end))));
            reports.push((index, report(jobs[index], diagnostics, end)));
        };
        Batch::new(backend).run(std::iter::from_fn(next_episode), finish);
        reports
    });
    let mut reports: Vec<_> = by_worker.into_iter().flatten().collect();
    reports.sort_by_key(|&(index, _)| index);
    reports.into_iter().map(|(_, report)| report).collect()
}

#[cfg(feature = "rapier")]
fn in_rapier(job: &Job<'_>, engine: Engine) -> anyhow::Result<Report> {
    use sphyl_physics::Simulation;
    use sphyl_physics::mjcf::Scene;

    let joints = engine.rapier_joints().unwrap_or(RapierJoints::Multibody);
    let ModelFile { scene: Scene { body, world, .. }, model, .. } = &job.file;
    let (qpos, qvel) = (model.qpos(&job.start), model.qvel(&job.start));
    let mut rapier = Rapier::in_state(body, world, joints, job.schedule.dt(), &qpos, &qvel)
        .map_err(|error| bad_input(format!("{}: {error}", job.path.display())))?;
    let energy_start = rapier.energy();
    rapier.run_open_loop(job.schedule.clone());
    let end = (!rapier.diverged()).then(|| (rapier.totals(), rapier.coordinates()));
    let max_joint_gap = rapier.max_joint_gap();
    Ok(Report { energy_start, max_joint_gap, ..report(job, rapier.diagnostics(), end) })
}

#[cfg(not(feature = "rapier"))]
fn in_rapier(_: &Job<'_>, _: Engine) -> anyhow::Result<Report> {
    Err(bad_input(NO_RAPIER))
}

/// The totals, `qpos` and `qvel` of a motion that did not diverge.
type End = (Totals, (Vec<f64>, Vec<f64>));

fn report(job: &Job<'_>, diagnostics: Diagnostics, end: Option<End>) -> Report {
    let first = job.file.model.totals(&job.start);
    if diagnostics.dropped_contacts > 0 {
        let file = job.path.display();
        output::warn(format!(
            "{file}: its solids touched at over 256 points at once, and the rest were left out"
        ));
    }
    let (last, coordinates) = end.unzip();
    let (qpos, qvel) = coordinates.unzip();
    Report {
        file: job.path.display().to_string(),
        status: if last.is_some() { "ok" } else { "unstable" },
        steps: diagnostics.steps,
        dt: job.schedule.dt(),
        mass: first.mass,
        com_start: first.centre_of_mass,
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
        max_joint_gap: 0.0,
        qpos,
        qvel,
    }
}

fn table(reports: &[Report]) -> Table {
    let mut table = Table::new(&[
        "file",
        "status",
        "steps",
        "moved (m)",
        "energy change (J)",
        "top speed (m/s)",
        "in ground (mm)",
        "in itself (mm)",
    ]);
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
        ]);
    }
    table
}
