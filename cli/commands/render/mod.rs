//! `sphyl render`: stills, filmstrips and films of creatures, models and ponds.

mod cell;
mod gait;
mod grid;
mod growth;
mod layout;
mod pond;
mod subject;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::ensure;
use clap::FromArgMatches;
use rayon::prelude::*;
use sphyl_evolve::RunFolder;
use sphyl_render::{Film, Image, Recording, Viewpoint};

use crate::files;
use crate::files::film;
use crate::input::against;
use crate::input::args::{self, number, size};
use crate::input::{names, shown_model};
use crate::recording::{LONGEST_RECORDING, check_length, warn_if_unstable};
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::{output, progress};
use cell::cells;
use grid::Grid;
use layout::{Layout, Pace};
use subject::Subject;

const MAX_SUBJECTS: usize = 64;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Creature files, run folders, zoo names or models (.xml, .urdf); several make a grid, as
    /// the kinds of a menagerie do. A pond that is named alone is drawn whole
    #[arg(required = true, value_name = "CREATURE|MODEL")]
    subjects: Vec<PathBuf>,

    #[command(flatten)]
    against: against::Args,

    /// OUT.png, OUT.gif, or OUT.mp4 (which needs ffmpeg)
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,

    /// The whole picture, in pixels [default: 480x360 for a GIF, else 960x720; more for a grid
    /// or a pond]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[usize; 2]>,

    /// The moment to begin at [default: 0; for a PNG of a creature, the middle of its trial; for a
    /// pond, its last checkpoint]
    #[arg(long, value_name = "S", value_parser = number(0.0..=1e7))]
    start: Option<f64>,

    /// Simulated seconds [default: the rest of the trial, or 10; for a strip, one cycle of the
    /// gait; for a pond, 6]
    #[arg(long, value_name = "S", value_parser = number(0.01..=LONGEST_RECORDING))]
    duration: Option<f64>,

    /// Make the PNG a filmstrip of this many moments
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "6")]
    #[arg(value_parser = moments)]
    strip: Option<u8>,

    /// Pictures in each row of a grid or strip
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    columns: Option<u8>,

    /// A film's frames a second [default: 25 for a GIF, 30 for an MP4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=120))]
    fps: Option<u32>,

    /// How fast a film plays; 0.25 is slow motion [default: 1]
    #[arg(long, value_name = "X", value_parser = number(0.01..=100.0))]
    speed: Option<f64>,

    /// Where the camera stands, in degrees: 0 is ahead of the body, and 90 on its right
    #[arg(long, value_name = "DEG", value_parser = number(-360.0..=360.0))]
    #[arg(allow_negative_numbers = true, default_value_t = Viewpoint::default().azimuth)]
    azimuth: f64,

    /// How far the camera looks down, in degrees [default: 21, or 48 if weightless]
    #[arg(long, value_name = "DEG", value_parser = number(0.0..=90.0))]
    elevation: Option<f64>,

    /// Magnifies the view; below 1, shows more of the world
    #[arg(long, value_name = "X", default_value = "1", value_parser = number(0.1..=10.0))]
    zoom: f64,

    /// Show how a creature of the preset `cells` develops from its egg
    #[arg(long, conflicts_with_all = ["start", "duration", "dt"])]
    growth: bool,

    /// Leave out the path of the centre of mass
    #[arg(long)]
    no_trail: bool,

    /// Leave out the name, the time and the distance
    #[arg(long)]
    no_captions: bool,

    /// The physics step, such as 1/240 [default: the creature's or the model's own]
    #[arg(long, value_name = "S", value_parser = args::step_size)]
    dt: Option<f64>,

    #[command(flatten)]
    model: shown_model::Args,
}

impl Args {
    fn viewpoint(&self) -> Viewpoint {
        let mut viewpoint = Viewpoint::default();
        (viewpoint.azimuth, viewpoint.elevation) = (self.azimuth, self.elevation);
        (viewpoint.zoom, viewpoint.with_light) =
            (self.zoom, self.strip.is_none() && self.zoom <= 1.0);
        viewpoint
    }
}

/// The size of what was written, and its frames if it is a film.
type Written = ([usize; 2], Option<usize>);

fn moments(text: &str) -> Result<u8, &'static str> {
    let count = text.parse().ok().filter(|count| (2..=32).contains(count));
    count.ok_or("must be from 2 to 32; with no number, put --strip after the creatures")
}

/// Draws a run's gallery into its folder, if it has one.
pub fn draw_gallery(folder: &Path) -> anyhow::Result<()> {
    let folder = RunFolder::open(folder)?;
    if folder.gallery()?.is_empty() {
        return Ok(());
    }
    let (run_path, picture) = (folder.path().as_os_str(), folder.gallery_picture());
    let words = ["render".as_ref(), "--out".as_ref(), picture.as_os_str(), "--".as_ref(), run_path];
    let command = <Args as clap::Args>::augment_args(clap::Command::new("render"));
    run(Args::from_arg_matches(&command.try_get_matches_from(words)?)?)
}

/// A run that has a gallery stands for the best of each kind.
fn creatures_in(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let gallery = RunFolder::open(path).map_or(Ok(Vec::new()), |run| run.gallery())?;
    let files: Vec<PathBuf> = gallery.into_iter().map(|(_, file)| file).collect();
    Ok(if files.is_empty() { vec![path.to_owned()] } else { files })
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (started, layout) = (Instant::now(), Layout::asked_for(&args)?);
    let mut failures = Failures::default();
    let is_pond = |path: &Path| RunFolder::open(path).is_ok_and(|folder| folder.is_pond());
    let written = match &args.subjects[..] {
        [path] if args.growth => Some(growth::draw(path, layout, &args)?),
        _ if args.growth => return Err(bad_input("--growth: shows one creature at a time")),
        [path] if is_pond(path) => Some(pond::draw(path, layout, &args)?),
        _ => draw_subjects(layout, &args, &mut failures)?,
    };
    if let Some(([width, height], frames)) = written {
        let frames = frames.map(|frames| format!(", {frames} frames")).unwrap_or_default();
        let (out, took) = (args.out.display(), progress::clock(started.elapsed()));
        output::note(format!("wrote {out} ({width} x {height}{frames}) in {took}"));
    }
    failures.finish()
}

/// Writes the frames that `draw` gives as a film, or as the cells of one picture.
fn write(
    layout: Layout,
    grid: &Grid,
    Pace { frames, rate, .. }: Pace,
    args: &Args,
    draw: &(dyn Fn(usize) -> Image + Sync),
) -> anyhow::Result<Written> {
    if let Layout::Film(format) = layout {
        film::write(&args.out, &Film::new(grid.size, rate, frames, draw), format)?;
        return Ok((grid.size, Some(frames)));
    }
    files::write(&args.out, &grid.compose((0..frames).map(draw)).png())?;
    Ok((grid.size, None))
}

/// `None` if none could be opened.
fn draw_subjects(
    layout: Layout,
    args: &Args,
    failures: &mut Failures,
) -> anyhow::Result<Option<Written>> {
    ensure!(
        args.start.is_none_or(|start| start <= LONGEST_RECORDING),
        bad_input(format!("--start: must be a number from 0 to {LONGEST_RECORDING}"))
    );
    let paths: Vec<PathBuf> = args
        .subjects
        .iter()
        .filter_map(|path| failures.keep(creatures_in(path)))
        .flatten()
        .collect();
    ensure!(
        paths.len() <= MAX_SUBJECTS,
        bad_input(format!("one picture holds at most {MAX_SUBJECTS} creatures or models"))
    );
    let rival = args.against.open()?;
    let opened = paths.iter().map(|path| Subject::open(path, &rival, args));
    let mut subjects: Vec<_> = opened.filter_map(|subject| failures.keep(subject)).collect();
    if subjects.is_empty() {
        return Ok(None);
    }
    let named: Vec<_> = subjects.iter().map(|it| (it.path, it.name.clone())).collect();
    subjects.iter_mut().zip(names::distinct(&named)).for_each(|(it, name)| it.name = name);
    let grid = layout.grid(subjects.len(), args)?;
    let mut times: Vec<_> = subjects.iter().map(|subject| layout.times(subject, args)).collect();
    let end = times.iter().map(|times| *times.end()).fold(0.0, f64::max);
    check_length(subjects.iter().map(Subject::links).sum(), end)?;

    if let Layout::Film(format) = layout {
        let start = *times[0].start();
        times.fill(start..=end);
        let pace = Pace::of_film(format, end - start, args)?;
        let recordings = record(&subjects, &times)?;
        let cells = cells(&subjects, &recordings, times, &grid, args);
        let draw = |frame: usize| {
            grid.compose(
                cells.iter().map(|cell| cell.draw(start + frame as f64 * pace.interval, 1)),
            )
        };
        return write(layout, &grid, pace, args, &draw).map(Some);
    }
    let recordings = record(&subjects, &times)?;
    let moments = if let Layout::Strip(count) = layout { count } else { 1 };
    if moments > 1 && args.duration.is_none() {
        let each = times.iter_mut().zip(&recordings).zip(&subjects);
        for ((times, recording), _) in each.filter(|(_, subject)| !subject.is_a_bout()) {
            *times = *times.start()..=times.start() + gait::period(recording, *times.start());
        }
    }
    let cells = cells(&subjects, &recordings, times, &grid, args);
    let image = grid.compose(cells.iter().flat_map(|cell| cell.spread(moments)));
    files::write(&args.out, &image.png())?;
    Ok(Some((grid.size, None)))
}

fn record(
    subjects: &[Subject<'_>],
    times: &[RangeInclusive<f64>],
) -> anyhow::Result<Vec<Recording>> {
    let record =
        |(subject, times): (&Subject<'_>, &RangeInclusive<f64>)| subject.record(*times.end());
    let recordings: Vec<_> =
        subjects.par_iter().zip(times).map(record).collect::<Result<_, _>>()?;
    for (subject, recording) in subjects.iter().zip(&recordings) {
        warn_if_unstable(recording, subject.path);
    }
    Ok(recordings)
}
