//! Draws a film's frames in parallel, and writes them as they come.

mod gif;
mod mp4;
mod palette;

use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use sphyl_evolve::Control;

use crate::files::Draft;
use crate::picture::Image;
use crate::terminal::failure::quiet_exit;
use crate::terminal::output;
use crate::terminal::signals::stop_on_signals;

/// The most pixels that are being drawn at once, which bounds the memory whatever the threads.
const PIXELS_IN_HAND: usize = 16 << 20;
/// How many frames a GIF's colours are chosen from.
const PALETTE_FRAMES: usize = 6;
/// Off a terminal, the time between lines of progress.
const LINE_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Gif,
    /// Through ffmpeg.
    Mp4,
}

pub(crate) struct Film<'a> {
    pub(crate) size: [usize; 2],
    /// Frames a second.
    pub(crate) rate: u32,
    /// At least one.
    pub(crate) frames: usize,
    /// Draws the frame with this number.
    pub(crate) draw: &'a (dyn Fn(usize) -> Image + Sync),
}

impl Film<'_> {
    /// Shows progress. After a failure or Ctrl-C, there is no new file.
    pub(crate) fn write(&self, path: &Path, format: Format) -> anyhow::Result<()> {
        let control = stop_on_signals(Control::default())?;
        let mut draft = Draft::of(path)?;
        let written = match format {
            Format::Gif => self.write_gif(&mut draft, &control),
            Format::Mp4 => self.write_mp4(&draft, &control),
        };
        if control.stopped() {
            output::note(format!("interrupted; {} was not written", path.display()));
            return Err(quiet_exit(130));
        }
        written.and_then(|()| draft.finish())
    }

    fn write_gif(&self, draft: &mut Draft, control: &Control) -> anyhow::Result<()> {
        let count = PALETTE_FRAMES.min(self.frames);
        let sample = |index| (self.draw)((2 * index + 1) * self.frames / (2 * count));
        let palette = palette::Palette::of((0..count).map(sample));
        let mut encoder = gif::Encoder::new(self.size, self.rate, palette)?;
        self.draw_all(control, |images| draft.append(&encoder.add(images)?))?;
        draft.append(&encoder.finish()?)
    }

    fn write_mp4(&self, draft: &Draft, control: &Control) -> anyhow::Result<()> {
        let mut ffmpeg = mp4::Ffmpeg::start(self.size, self.rate, draft.path())?;
        let fed = self.draw_all(control, |images| images.iter().try_for_each(|i| ffmpeg.add(i)));
        // If ffmpeg has failed, its own words say more than the broken pipe does.
        ffmpeg.finish().and(fed)
    }

    fn draw_all(
        &self,
        control: &Control,
        mut take: impl FnMut(&[Image]) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let style = ProgressStyle::with_template("{wide_bar} frame {pos}/{len}  {eta} left ")?;
        let bar = ProgressBar::new(self.frames as u64)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        let fitting = PIXELS_IN_HAND / (self.size[0] * self.size[1]);
        let at_once = fitting.clamp(1, 4 * rayon::current_num_threads());
        let mut last_line: Option<Instant> = None;
        for first in (0..self.frames).step_by(at_once).take_while(|_| !control.stopped()) {
            let end = self.frames.min(first + at_once);
            take(&(first..end).into_par_iter().map(self.draw).collect::<Vec<_>>())?;
            bar.set_position(end as u64);
            if bar.is_hidden() && last_line.is_none_or(|last| last.elapsed() > LINE_INTERVAL) {
                output::note(format!("frame {end}/{}", self.frames));
                last_line = Some(Instant::now());
            }
        }
        Ok(())
    }
}
