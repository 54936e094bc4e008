//! A looping GIF with one palette, whose frames hold only the pixels that have changed.

use std::io::{self, Write};

use rayon::prelude::*;

use super::palette::{Palette, TRANSPARENT};
use crate::colour::Rgb;
use crate::image::Image;

/// A pixel is not painted again until a channel has moved by more than this.
const TOLERANCE: u8 = 2;

pub(super) struct Encoder<W: Write> {
    file: gif::Encoder<W>,
    size: [u16; 2],
    rate: usize,
    frames: usize,
    palette: Palette,
    /// For each pixel, the true colour that it was last painted for, and the entry that it got.
    shown: Vec<(Rgb, u8)>,
}

impl<W: Write> Encoder<W> {
    pub(super) fn new(out: W, size: [usize; 2], rate: u32, palette: Palette) -> io::Result<Self> {
        let [Ok(width), Ok(height)] = size.map(u16::try_from) else {
            return Err(io::Error::other("a GIF's sides are at most 65535 pixels"));
        };
        let shown = vec![([0; 3], TRANSPARENT); size[0] * size[1]];
        let mut file = gif::Encoder::new(out, width, height, &palette.table()).map_err(io_error)?;
        file.set_repeat(gif::Repeat::Infinite).map_err(io_error)?;
        Ok(Self { file, size: [width, height], rate: rate as usize, frames: 0, palette, shown })
    }

    pub(super) fn add(&mut self, images: &[Image]) -> io::Result<()> {
        let mut frames: Vec<_> = images.iter().map(|image| self.frame(image)).collect();
        frames.par_iter_mut().for_each(gif::Frame::make_lzw_pre_encoded);
        frames.iter().try_for_each(|it| self.file.write_lzw_pre_encoded_frame(it)).map_err(io_error)
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.file.into_inner().map(drop).map_err(io_error)
    }

    fn frame(&mut self, image: &Image) -> gif::Frame<'static> {
        let mut entries = vec![TRANSPARENT; image.pixels.len()];
        let rows = entries.par_chunks_mut(image.width).zip(self.shown.par_chunks_mut(image.width));
        rows.enumerate().for_each(|(y, (entries, shown))| {
            let colours = &image.pixels[y * image.width..];
            for (x, (old, &colour)) in shown.iter_mut().zip(colours).enumerate() {
                let moved = |channel: usize| colour[channel].abs_diff(old.0[channel]) > TOLERANCE;
                if moved(0) || moved(1) || moved(2) || old.1 == TRANSPARENT {
                    let entry = self.palette.entry(colour, x, y);
                    if entry != old.1 {
                        entries[x] = entry;
                    }
                    *old = (colour, entry);
                }
            }
        });
        // Delays are whole hundredths of a second, so each makes up for the rounding before it.
        let hundredths = |frames: usize| (100 * frames + self.rate / 2) / self.rate;
        let delay = (hundredths(self.frames + 1) - hundredths(self.frames)) as u16;
        self.frames += 1;
        let [width, height] = self.size;
        let frame = gif::Frame::from_indexed_pixels(width, height, entries, Some(TRANSPARENT));
        gif::Frame { delay, dispose: gif::DisposalMethod::Keep, ..frame }
    }
}

fn io_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
