//! `sphyl render`: stills, filmstrips and films of creatures and models.

mod gait;
mod grid;
mod subject;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use rayon::prelude::*;

use crate::files;
use crate::film::{Film, Format};
use crate::input::against;
use crate::input::args::{self, number, size};
use crate::input::motion::Drive;
use crate::picture::{Image, Shot, Viewpoint};
use crate::recording::{FRAME_RATE, LONGEST_RECORDING, MAX_POSES, Recording};
use crate::terminal::failure::{Failures, bad_input};
use crate::terminal::{output, progress};
use grid::Grid;
use subject::Subject;

const MAX_SUBJECTS: usize = 64;
const MAX_FRAMES: usize = 36_000;
/// Players slow a GIF down if it asks for more frames a second than this.
const MAX_GIF_RATE: u32 = 50;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Creature files, run folders, zoo names or MJCF models (.xml); several make a grid
    #[arg(required = true, value_name = "CREATURE|MODEL")]
    subjects: Vec<PathBuf>,

    #[command(flatten)]
    against: against::Args,

    /// OUT.png, OUT.gif, or OUT.mp4 (which needs ffmpeg)
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,

    /// The whole picture, in pixels [default: 480x360 for a GIF, else 960x720; more for a grid]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[usize; 2]>,

    /// The moment to begin at [default: 0; for a PNG of a creature, the middle of its trial]
    #[arg(long, value_name = "S", value_parser = number(0.0..=LONGEST_RECORDING))]
    start: Option<f64>,

    /// Simulated seconds [default: the rest of the trial, or 10; for a strip, one cycle of the gait]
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

    /// Leave out the path of the centre of mass
    #[arg(long)]
    no_trail: bool,

    /// Leave out the name, the time and the distance
    #[arg(long)]
    no_captions: bool,

    /// The physics step, such as 1/240 [default: the creature's or the model's own]
    #[arg(long, value_name = "S", value_parser = args::step_size)]
    dt: Option<f64>,

    /// What sets a model's controls
    #[arg(long, value_enum, ignore_case = true, default_value_t = Drive::None, help_heading = "Models")]
    drive: Drive,

    /// Start from this keyframe instead of the rest pose
    #[arg(long, value_name = "NAME", help_heading = "Models")]
    keyframe: Option<String>,
}

fn moments(text: &str) -> Result<u8, &'static str> {
    let count = text.parse().ok().filter(|count| (2..=32).contains(count));
    count.ok_or("must be from 2 to 32; with no number, put --strip after the creatures")
}

#[derive(Clone, Copy, PartialEq)]
enum Product {
    Still,
    /// With this many moments.
    Strip(usize),
    Film(Format),
}

impl Product {
    fn asked_for(args: &Args) -> anyhow::Result<Self> {
        let extension = args.out.extension().unwrap_or_default().to_ascii_lowercase();
        let product = match extension.to_str() {
            Some("png") => args.strip.map_or(Self::Still, |count| Self::Strip(count.into())),
            Some("gif") => Self::Film(Format::Gif),
            Some("mp4") => Self::Film(Format::Mp4),
            _ => {
                let out = args.out.display();
                return Err(bad_input(format!("{out}: the name must end in .png, .gif or .mp4")));
            }
        };
        let is_film = matches!(product, Self::Film(_));
        ensure!(!is_film || args.strip.is_none(), bad_input("--strip: a filmstrip is a .png"));
        ensure!(
            product != Self::Film(Format::Gif) || args.fps.is_none_or(|rate| rate <= MAX_GIF_RATE),
            bad_input(format!("--fps: a GIF can show at most {MAX_GIF_RATE} frames a second"))
        );
        if !is_film && (args.fps.is_some() || args.speed.is_some()) {
            output::warn("--fps and --speed do nothing to a PNG");
        }
        Ok(product)
    }

    /// The seconds of a subject's motion to record for it.
    fn times(self, subject: &Subject<'_>, args: &Args) -> RangeInclusive<f64> {
        let whole = subject.duration().min(LONGEST_RECORDING);
        let under_way = if subject.is_driven(args) { whole.min(20.0) / 2.0 } else { 0.0 };
        let (start, length) = match self {
            Self::Still if subject.is_a_bout() => {
                (args.start.or(args.duration).unwrap_or(whole), 0.0)
            }
            // A still of a run of given length shows how it ends.
            Self::Still => (args.start.or(args.duration).unwrap_or(under_way), 0.0),
            Self::Strip(_) if !subject.is_a_bout() => {
                (args.start.unwrap_or(under_way), args.duration.unwrap_or(gait::TIME_NEEDED))
            }
            Self::Strip(_) | Self::Film(_) => {
                let start = args.start.unwrap_or(0.0);
                (start, args.duration.unwrap_or(if start < whole { whole - start } else { whole }))
            }
        };
        start..=start + length
    }

    fn grid(self, subjects: usize, args: &Args) -> anyhow::Result<Grid> {
        let (cells, columns, cell) = match (self, subjects) {
            (Self::Strip(count), 1) => (count, Grid::columns_for(count), [480, 360]),
            (Self::Strip(count), _) => (count * subjects, count, [320, 240]),
            (Self::Film(Format::Gif), 1) => (1, 1, [480, 360]),
            (Self::Film(Format::Gif), _) => (subjects, Grid::columns_for(subjects), [360, 270]),
            (_, 1) => (1, 1, [960, 720]),
            _ => (subjects, Grid::columns_for(subjects), [640, 480]),
        };
        Grid::new(cells, args.columns.map_or(columns, usize::from), args.size, cell)
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (started, product) = (Instant::now(), Product::asked_for(&args)?);
    ensure!(
        args.subjects.len() <= MAX_SUBJECTS,
        bad_input(format!("one picture holds at most {MAX_SUBJECTS} creatures or models"))
    );
    let mut failures = Failures::default();
    let rival = args.against.open()?;
    let opened = args.subjects.iter().map(|path| Subject::open(path, &rival, &args));
    let subjects: Vec<_> = opened.filter_map(|subject| failures.keep(subject)).collect();
    if subjects.is_empty() {
        return failures.finish();
    }
    let grid = product.grid(subjects.len(), &args)?;
    let mut times: Vec<_> = subjects.iter().map(|subject| product.times(subject, &args)).collect();
    let end = times.iter().map(|times| *times.end()).fold(0.0, f64::max);
    let links: usize = subjects.iter().map(Subject::links).sum();
    let longest = MAX_POSES / (links as f64 * FRAME_RATE);
    ensure!(
        end <= longest,
        bad_input(format!("--duration: {links} links can be followed for at most {longest:.0} s"))
    );

    let what = if let Product::Film(format) = product {
        let start = *times[0].start();
        times.fill(start..=end);
        let rate = args.fps.unwrap_or(if format == Format::Gif { 25 } else { 30 });
        let interval = args.speed.unwrap_or(1.0) / f64::from(rate);
        let frames = (((end - start) / interval).round() as usize).max(1);
        ensure!(
            frames <= MAX_FRAMES,
            bad_input(format!(
                "a film has at most {MAX_FRAMES} frames, and --duration, --fps and --speed ask for {frames}"
            ))
        );
        let recordings = record(&subjects, &times, &args)?;
        let views = views(&subjects, &recordings, times, &grid, &args);
        let draw = |frame: usize| {
            grid.compose(views.iter().map(|view| view.draw(start + frame as f64 * interval, 1)))
        };
        Film { size: grid.size, rate, frames, draw: &draw }.write(&args.out, format)?;
        format!(", {frames} frames")
    } else {
        let recordings = record(&subjects, &times, &args)?;
        let moments = if let Product::Strip(count) = product { count } else { 1 };
        if moments > 1 && args.duration.is_none() {
            let each = times.iter_mut().zip(&recordings).zip(&subjects);
            for ((times, recording), _) in each.filter(|(_, subject)| !subject.is_a_bout()) {
                *times = *times.start()..=times.start() + gait::period(recording, *times.start());
            }
        }
        let views = views(&subjects, &recordings, times, &grid, &args);
        let image = grid.compose(views.iter().flat_map(|view| view.spread(moments)));
        files::write(&args.out, &image.png())?;
        String::new()
    };
    let ([width, height], took) = (grid.size, progress::clock(started.elapsed()));
    output::note(format!("wrote {} ({width} x {height}{what}) in {took}", args.out.display()));
    failures.finish()
}

fn record(
    subjects: &[Subject<'_>],
    times: &[RangeInclusive<f64>],
    args: &Args,
) -> anyhow::Result<Vec<Recording>> {
    let record =
        |(subject, times): (&Subject<'_>, &RangeInclusive<f64>)| subject.record(*times.end(), args);
    let recordings: Vec<_> =
        subjects.par_iter().zip(times).map(record).collect::<Result<_, _>>()?;
    for (subject, recording) in subjects.iter().zip(&recordings) {
        recording.warn_if_unstable(subject.path);
    }
    Ok(recordings)
}

/// One subject's cell of the picture.
struct View<'a> {
    shot: Shot<'a>,
    recording: &'a Recording,
    times: RangeInclusive<f64>,
    /// `None` for no captions.
    name: Option<&'a str>,
}

fn views<'a>(
    subjects: &'a [Subject<'_>],
    recordings: &'a [Recording],
    times: Vec<RangeInclusive<f64>>,
    grid: &Grid,
    args: &Args,
) -> Vec<View<'a>> {
    let viewpoint = Viewpoint {
        azimuth: args.azimuth,
        elevation: args.elevation,
        zoom: args.zoom,
        with_light: args.strip.is_none() && args.zoom <= 1.0,
    };
    let view = |((subject, recording), times): ((&'a Subject<'_>, _), RangeInclusive<f64>)| {
        let mut shot = Shot::new(recording, times.clone(), grid.cell, viewpoint);
        shot.trail = !args.no_trail;
        View { shot, recording, times, name: (!args.no_captions).then_some(&subject.name) }
    };
    subjects.iter().zip(recordings).zip(times).map(view).collect()
}

impl View<'_> {
    /// The time in the caption has this many decimals.
    fn draw(&self, time: f64, decimals: usize) -> Image {
        let mut image = self.shot.draw(time);
        if let Some(name) = self.name {
            let figures = if self.recording.unstable && time > self.recording.duration() {
                "blew up".into()
            } else {
                format!("{time:.decimals$} s {:4.1} m", self.recording.distance(time))
            };
            self.shot.caption(&mut image, name, &figures);
        }
        image
    }

    /// Evenly through its times, leaving out the end, which in a cycle is the start again.
    fn spread(&self, moments: usize) -> impl Iterator<Item = Image> {
        let interval = (self.times.end() - self.times.start()) / moments as f64;
        let decimals = if moments > 1 { 2 } else { 1 };
        (0..moments).map(move |k| self.draw(self.times.start() + k as f64 * interval, decimals))
    }
}
