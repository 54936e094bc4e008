//! What kind of picture or film the flags ask for, and so its times and its grid.

use std::ops::RangeInclusive;

use anyhow::ensure;

use super::grid::Grid;
use super::subject::Subject;
use super::{Args, gait};
use crate::files::film::Format;
use crate::recording::LONGEST_RECORDING;
use crate::terminal::failure::bad_input;
use crate::terminal::output;

/// Players slow a GIF down if it asks for more frames a second than this.
const MAX_GIF_RATE: u32 = 50;
const MAX_FRAMES: usize = 36_000;

/// The moments that are drawn.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub(super) frames: usize,
    /// The simulated seconds from one to the next.
    pub(super) interval: f64,
    /// How many a film shows in a second.
    pub(super) rate: u32,
}

impl Pace {
    pub(super) fn of_film(format: Format, duration: f64, args: &Args) -> anyhow::Result<Self> {
        let rate = args.fps.unwrap_or(if format == Format::Gif { 25 } else { 30 });
        let interval = args.speed.unwrap_or(1.0) / f64::from(rate);
        let frames = ((duration / interval).round() as usize).max(1);
        ensure!(
            frames <= MAX_FRAMES,
            bad_input(format!(
                "a film has at most {MAX_FRAMES} frames, and --duration, --fps and --speed ask for {frames}"
            ))
        );
        Ok(Self { frames, interval, rate })
    }

    pub(super) fn of_strip(frames: usize, interval: f64) -> Self {
        Self { frames, interval, rate: 0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Still,
    /// With this many moments.
    Strip(usize),
    Film(Format),
}

impl Layout {
    pub(super) fn asked_for(args: &Args) -> anyhow::Result<Self> {
        let picture = args.strip.map_or(Self::Still, |count| Self::Strip(count.into()));
        let layout = Format::of(&args.out)?.map_or(picture, Self::Film);
        let is_film = matches!(layout, Self::Film(_));
        ensure!(!is_film || args.strip.is_none(), bad_input("--strip: a filmstrip is a .png"));
        ensure!(
            layout != Self::Film(Format::Gif) || args.fps.is_none_or(|rate| rate <= MAX_GIF_RATE),
            bad_input(format!("--fps: a GIF can show at most {MAX_GIF_RATE} frames a second"))
        );
        if !is_film && (args.fps.is_some() || args.speed.is_some()) {
            output::warn("--fps and --speed do nothing to a PNG");
        }
        Ok(layout)
    }

    /// The seconds of a subject's motion to record for it.
    pub(super) fn times(self, subject: &Subject<'_>, args: &Args) -> RangeInclusive<f64> {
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

    /// For one subject, whose pictures usually have this size.
    pub(super) fn grid_of(self, cell: [usize; 2], args: &Args) -> anyhow::Result<Grid> {
        let cells = if let Self::Strip(count) = self { count } else { 1 };
        Grid::new(
            cells,
            args.columns.map_or(Grid::columns_for(cells), usize::from),
            args.size,
            cell,
        )
    }

    pub(super) fn grid(self, subjects: usize, args: &Args) -> anyhow::Result<Grid> {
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
