//! Text and captions, in Noto Sans Mono.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::colour::Rgb;
use crate::image::Image;

const WEIGHT: FontWeight = FontWeight::Regular;
const HEIGHT: RasterHeight = RasterHeight::Size32;
const ADVANCE: usize = get_raster_width(WEIGHT, HEIGHT);
/// Each pixel is the mean of this many samples each way.
const SAMPLES: usize = 4;

/// Writes in both lower corners. Where room is short, `right` goes first, then the end of `left`.
pub(crate) fn caption(image: &mut Image, left: &str, right: &str, colour: Rgb) {
    let height = (image.height.min(image.width) / 19).clamp(16, 64);
    let (margin, advance) = (height / 2, Image::letter_width(height));
    if image.height < 4 * height || image.width < 4 * height {
        return;
    }
    let room = (image.width - 2 * margin) / advance;
    let top = image.height - height - margin / 2;
    let mut left: Vec<char> = left.chars().collect();
    let right: Vec<char> = right.chars().collect();
    let has_right = right.len() + left.len().min(12) + 2 <= room;
    let room = if has_right { room - right.len() - 2 } else { room };
    if left.len() > room {
        left.truncate(room.saturating_sub(2));
        left.extend(['.'; 2]);
    }
    image.write(&String::from_iter(left), [margin, top], height, colour);
    if has_right {
        image.write(
            &String::from_iter(right),
            [margin + (room + 2) * advance, top],
            height,
            colour,
        );
    }
}

impl Image {
    /// The width of a letter of this height, in pixels.
    pub fn letter_width(height: usize) -> usize {
        (ADVANCE * height).div_ceil(HEIGHT.val())
    }

    /// Writes from a top left corner, leaving out the letters that would not fit.
    pub fn write(&mut self, text: &str, [left, top]: [usize; 2], height: usize, colour: Rgb) {
        let advance = Self::letter_width(height);
        let room = if top + height <= self.height { self.width.saturating_sub(left) } else { 0 };
        for (place, letter) in text.chars().take(room / advance).enumerate() {
            draw(self, letter, [left + place * advance, top], [advance, height], colour);
        }
    }
}

fn draw(image: &mut Image, letter: char, corner: [usize; 2], size: [usize; 2], colour: Rgb) {
    let letter = if letter.is_whitespace() { ' ' } else { letter };
    let glyph = [letter, '?'].into_iter().find_map(|letter| get_raster(letter, WEIGHT, HEIGHT));
    let Some(glyph) = glyph else { return };
    let source = |pixel: usize, sample: usize| {
        (2 * (pixel * SAMPLES + sample) + 1) * HEIGHT.val() / (2 * SAMPLES * size[1])
    };
    for (x, y) in (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))) {
        let sample = |index: usize| {
            let level = glyph.pixel(source(x, index % SAMPLES), source(y, index / SAMPLES));
            usize::from(level.unwrap_or(0))
        };
        let cover = (0..SAMPLES * SAMPLES).map(sample).sum::<usize>() / (SAMPLES * SAMPLES);
        let pixel = &mut image.pixels[(corner[1] + y) * image.width + corner[0] + x];
        for (channel, level) in pixel.iter_mut().zip(colour) {
            *channel =
                ((usize::from(*channel) * (255 - cover) + usize::from(level) * cover) / 255) as u8;
        }
    }
}
