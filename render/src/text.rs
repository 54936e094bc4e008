//! Text and captions, in Noto Sans Mono.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::colour::Rgb;
use crate::image::Image;

const WEIGHT: FontWeight = FontWeight::Regular;
const HEIGHT: RasterHeight = RasterHeight::Size32;
const ADVANCE: usize = get_raster_width(WEIGHT, HEIGHT);
/// Each pixel is the mean of this many samples each way.
const SAMPLES: usize = 4;
/// The most lines that a caption takes above its last.
const EXTRA_LINES: usize = 2;

/// At most `room` letters. The middle is left out, since names often differ only at their ends.
#[doc(hidden)]
pub fn shortened(text: &str, room: usize) -> String {
    let letters: Vec<char> = text.chars().collect();
    if letters.len() <= room || room < 6 {
        return letters.iter().take(room).collect();
    }
    let kept = room - 2;
    let (start, end) = (&letters[..kept / 2], &letters[letters.len() - kept.div_ceil(2)..]);
    start.iter().chain(&['.'; 2]).chain(end).collect()
}

/// Lines of `room` letters, with only `last_room` in the last. They break after a comma, or else a
/// space, where that loses nothing.
fn wrapped(text: &str, room: usize, last_room: usize, extra_lines: usize) -> Vec<String> {
    let mut rest: Vec<char> = shortened(text, extra_lines * room + last_room).chars().collect();
    let mut lines = Vec::new();
    while rest.len() > last_room {
        let later_room = (extra_lines - lines.len() - 1) * room + last_room;
        let longest = room.min(rest.len());
        let shortest = rest.len().saturating_sub(later_room).max(1);
        let after = |mark: &[char]| (shortest..=longest).rfind(|&end| rest[..end].ends_with(mark));
        let end = after(&[',', ' ']).or_else(|| after(&[' '])).unwrap_or(longest);
        lines.push(rest.drain(..end).collect());
    }
    lines.push(rest.into_iter().collect());
    lines
}

/// Writes in both lower corners. A long `left` begins on the lines above. Where room is still short,
/// `right` is left out, and then the middle of `left`.
pub(crate) fn caption(image: &mut Image, left: &str, right: &str, colour: Rgb) {
    let height = (image.height.min(image.width) / 19).clamp(16, 64);
    let (margin, advance) = (height / 2, Image::letter_width(height));
    if image.height < 4 * height || image.width < 4 * height {
        return;
    }
    let room = (image.width - 2 * margin) / advance;
    let top = image.height - height - margin / 2;
    let right_letters = right.chars().count();
    let has_right = right_letters + left.chars().count().min(12) + 2 <= room;
    let last_room = if has_right { room - right_letters - 2 } else { room };
    // It covers a quarter of the picture at most.
    let extra_lines = (image.height / (4 * height) - 1).min(EXTRA_LINES);
    for (row, line) in wrapped(left, room, last_room, extra_lines).iter().rev().enumerate() {
        image.write(line, [margin, top - row * height], height, colour);
    }
    if has_right {
        image.write(right, [margin + (last_room + 2) * advance, top], height, colour);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_caption_wraps_and_then_loses_its_middle() {
        let name = "physics.dt=1/240, task=swim, seed 12";
        assert_eq!(wrapped("eel", 20, 8, 2), ["eel"]);
        assert_eq!(wrapped(name, 30, 16, 2), ["physics.dt=1/240, task=swim, ", "seed 12"]);
        assert_eq!(wrapped(name, 20, 8, 2), ["physics.dt=1/240, ", "task=swim, ", "seed 12"]);
        assert_eq!(wrapped(name, 30, 16, 0), ["physics..seed 12"]);
        for (room, last_room) in (1..40).flat_map(|room| (0..=room).map(move |last| (room, last))) {
            let lines = wrapped(name, room, last_room, 2);
            assert_eq!(lines.concat(), shortened(name, 2 * room + last_room));
            assert!(lines.iter().all(|line| line.len() <= room));
            assert!(lines.len() <= 3 && lines[lines.len() - 1].len() <= last_room);
        }
    }
}
