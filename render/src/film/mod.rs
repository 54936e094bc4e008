//! Draws a film's frames in parallel, and encodes them as they come.

mod gif;
mod mp4;
mod palette;

use std::io::{self, ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::Path;

use rayon::prelude::*;

use crate::image::Image;

/// The most pixels that are being drawn at once, which bounds the memory whatever the threads.
const MAX_PIXELS_AT_ONCE: usize = 16 << 20;
/// How many frames a GIF's colours are chosen from.
const PALETTE_FRAMES: usize = 6;

/// A sequence of pictures, each drawn when it is needed.
///
/// While it is written, `progress` is told how many frames are done. If it breaks, the writing ends
/// with an error of the kind [`ErrorKind::Interrupted`].
pub struct Film<'a> {
    size: [usize; 2],
    rate: u32,
    frames: usize,
    draw: &'a (dyn Fn(usize) -> Image + Sync),
}

impl<'a> Film<'a> {
    /// `draw` gives the frame with some number, in `size` pixels. `rate` is in frames a second.
    ///
    /// # Panics
    /// If a side, the rate or the number of frames is 0.
    pub fn new(
        size: [usize; 2],
        rate: u32,
        frames: usize,
        draw: &'a (dyn Fn(usize) -> Image + Sync),
    ) -> Self {
        assert!(!size.contains(&0) && rate > 0 && frames > 0, "a film cannot be empty");
        Self { size, rate, frames, draw }
    }

    /// How many frames it has.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// Writes a looping GIF with one palette of 255 colours.
    pub fn write_gif(
        &self,
        out: impl Write,
        progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let count = PALETTE_FRAMES.min(self.frames);
        let sample = |index| (self.draw)((2 * index + 1) * self.frames / (2 * count));
        let palette = palette::Palette::of((0..count).map(sample));
        let mut encoder = gif::Encoder::new(out, self.size, self.rate, palette)?;
        self.draw_all(progress, |images| encoder.add(images))?;
        encoder.finish()
    }

    /// Writes an MP4 through `ffmpeg`, which must be on the PATH.
    pub fn write_mp4(
        &self,
        path: &Path,
        progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let mut ffmpeg = mp4::Ffmpeg::start(self.size, self.rate, path)?;
        let sent = self.draw_all(progress, |images| images.iter().try_for_each(|i| ffmpeg.add(i)));
        // If ffmpeg has failed, its own message says more than the broken pipe does.
        ffmpeg.finish().and(sent)
    }

    fn draw_all(
        &self,
        mut progress: impl FnMut(usize) -> ControlFlow<()>,
        mut encode: impl FnMut(&[Image]) -> io::Result<()>,
    ) -> io::Result<()> {
        let fitting = MAX_PIXELS_AT_ONCE / (self.size[0] * self.size[1]);
        let at_once = fitting.clamp(1, 4 * rayon::current_num_threads());
        for first in (0..self.frames).step_by(at_once) {
            let end = self.frames.min(first + at_once);
            encode(&(first..end).into_par_iter().map(self.draw).collect::<Vec<_>>())?;
            if progress(end).is_break() {
                return Err(ErrorKind::Interrupted.into());
            }
        }
        Ok(())
    }
}
