//! The 255 colours of a GIF, and an ordered dither that holds still from frame to frame.

use std::sync::atomic::{AtomicU64, Ordering};

use sphyl_physics::glam::Vec3;

use crate::colour::Rgb;
use crate::image::Image;

/// The entry that no colour gets.
pub(super) const TRANSPARENT: u8 = 255;
/// Bayer's thresholds.
const DITHER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
/// How much a dither's noise counts as error, beside the error in its mean.
const NOISE_COST: f32 = 0.12;
/// A dither must save this much squared error, since it costs bytes.
const LEAST_GAIN: f32 = 2.0;
const CACHE_BITS: u32 = 18;

/// A colour that occurs, and how much it matters.
type Sample = (Vec3, f32);

pub(super) struct Palette {
    colours: Vec<Vec3>,
    /// By hash: a colour, a byte that marks the slot as used, then its [`Palette::mix`].
    cache: Vec<AtomicU64>,
}

impl Palette {
    /// Splits the cluster of greatest variance until there are enough, then runs k-means.
    pub(super) fn of(images: impl Iterator<Item = Image>) -> Self {
        let samples = samples(images);
        let mut clusters = vec![Cluster::of(samples.clone())];
        while clusters.len() < usize::from(TRANSPARENT) {
            clusters.sort_by(|a, b| a.spread.element_sum().total_cmp(&b.spread.element_sum()));
            let Some(widest) = clusters.pop_if(|cluster| cluster.spread.max_element() > 0.1) else {
                break;
            };
            let axis = widest.spread.max_position();
            let is_low = |(colour, _): &Sample| colour[axis] < widest.mean[axis];
            let halves: (Vec<_>, Vec<_>) = widest.samples.iter().copied().partition(is_low);
            clusters.extend([halves.0, halves.1].map(Cluster::of));
        }
        let mut colours: Vec<Vec3> = clusters.iter().map(|cluster| cluster.mean).collect();
        for _ in 0..3 {
            let mut members = vec![Vec::new(); colours.len()];
            samples.iter().for_each(|&sample| members[nearest(&colours, sample.0)].push(sample));
            members.retain(|samples| !samples.is_empty());
            colours =
                members.into_iter().map(|samples| Cluster::of(samples).mean.round()).collect();
        }
        Self { colours, cache: (0..1 << CACHE_BITS).map(|_| AtomicU64::new(0)).collect() }
    }

    /// Red, green and blue for all 256 entries.
    pub(super) fn table(&self) -> Vec<u8> {
        let levels = self.colours.iter().flat_map(|colour| colour.to_array());
        levels.map(|level| level as u8).chain(std::iter::repeat(0)).take(3 * 256).collect()
    }

    /// The entry that stands for a colour at a pixel.
    pub(super) fn entry(&self, colour: Rgb, x: usize, y: usize) -> u8 {
        // Without the last bits, far fewer colours have to be worked out.
        let [r, g, b] = colour.map(|level| level & !1);
        let key = u32::from_le_bytes([r, g, b, 1]);
        let slot = &self.cache[(key.wrapping_mul(0x9E37_79B1) >> (32 - CACHE_BITS)) as usize];
        let mut known = slot.load(Ordering::Relaxed);
        if known as u32 != key {
            let [near, far, share] = self.mix(Vec3::from_array([r, g, b].map(f32::from)) + 0.5);
            known = u64::from_le_bytes([r, g, b, 1, near, far, share, 0]);
            slot.store(known, Ordering::Relaxed);
        }
        let [.., near, far, share, _] = known.to_le_bytes();
        if DITHER[y % 4][x % 4] < share { far } else { near }
    }

    /// The nearest entry, the best to mix with it, and how many sixteenths of that to use.
    fn mix(&self, colour: Vec3) -> [u8; 3] {
        let near = nearest(&self.colours, colour);
        let error = colour - self.colours[near];
        let (mut least, mut best) = (error.length_squared() - LEAST_GAIN, (near, 0.0));
        for (far, &other) in self.colours.iter().enumerate() {
            let step = other - self.colours[near];
            let share = (error.dot(step) / step.length_squared().max(1.0)).max(0.0);
            let noise = share * (1.0 - share) * step.length_squared();
            let cost = (error - step * share).length_squared() + NOISE_COST * noise;
            if cost < least {
                (least, best) = (cost, (far, share));
            }
        }
        [near as u8, best.0 as u8, (16.0 * best.1).round() as u8]
    }
}

fn nearest(colours: &[Vec3], colour: Vec3) -> usize {
    let distances = colours.iter().map(|other| other.distance_squared(colour)).enumerate();
    distances.fold((0, f32::INFINITY), |best, next| if next.1 < best.1 { next } else { best }).0
}

/// The mean colour in each cell of a 64³ grid. Weights grow more slowly than counts, so that a
/// small creature gets colours against a wide background.
fn samples(images: impl Iterator<Item = Image>) -> Vec<Sample> {
    let mut cells = vec![[0_u64; 4]; 1 << 18];
    for [r, g, b] in images.flat_map(|image| image.pixels).map(|pixel| pixel.map(u64::from)) {
        let cell = &mut cells[((r >> 2) << 12 | (g >> 2) << 6 | b >> 2) as usize];
        *cell = [cell[0] + r, cell[1] + g, cell[2] + b, cell[3] + 1];
    }
    let sample = |[r, g, b, count]: [f32; 4]| (Vec3::new(r, g, b) / count, libm::powf(count, 0.7));
    cells.iter().filter(|cell| cell[3] > 0).map(|cell| sample(cell.map(|sum| sum as f32))).collect()
}

struct Cluster {
    samples: Vec<Sample>,
    mean: Vec3,
    /// The weighted sum of squared differences from the mean.
    spread: Vec3,
}

impl Cluster {
    fn of(samples: Vec<Sample>) -> Self {
        let total: f32 = samples.iter().map(|(_, weight)| weight).sum();
        let mean: Vec3 = samples.iter().map(|&(colour, weight)| colour * (weight / total)).sum();
        let square = |&(colour, weight): &Sample| (colour - mean) * (colour - mean) * weight;
        Self { mean, spread: samples.iter().map(square).sum(), samples }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dither_keeps_the_mean_between_two_entries() {
        let images = [100, 120].map(|level| Image::filled([4, 4], [level; 3]));
        let palette = Palette::of(images.into_iter());
        let table = palette.table();
        for level in 100..=120 {
            let shown = |pixel: usize| {
                table[3 * usize::from(palette.entry([level; 3], pixel % 4, pixel / 4))]
            };
            let mean = (0..16).map(|pixel| f32::from(shown(pixel))).sum::<f32>() / 16.0;
            assert!((mean - f32::from(level)).abs() <= 2.0, "{level} is shown as {mean}");
        }
    }
}
