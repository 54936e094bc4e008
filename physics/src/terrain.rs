//! Rough ground: smooth bumps or sharp-edged blocks, without end.

mod blocks;

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, DVec3};

pub use self::blocks::{Block, Blocks, RayHit};

/// A ripple of height `amplitude` sin(`number` · (x, y) + `phase`).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ripple {
    /// Points across the crests. Its length is 2π over the wavelength, in 1/m.
    pub number: DVec2,
    /// In metres.
    pub amplitude: f64,
    /// In radians.
    pub phase: f64,
}

/// Heights over the ground's plane, in the ground's frame: a sum of ripples, or blocks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terrain {
    /// Those that are not needed have no amplitude.
    #[doc(hidden)]
    pub ripples: [Ripple; Self::RIPPLES],
    /// If there are any, the ripples are ignored.
    #[doc(hidden)]
    pub blocks: Option<Arc<Blocks>>,
}

impl Terrain {
    /// How many ripples are added up.
    pub const RIPPLES: usize = 6;

    /// The height at a place.
    pub fn height(&self, at: DVec2) -> f64 {
        if let Some(blocks) = &self.blocks {
            return blocks.top(at).0;
        }
        self.ripples.iter().map(|it| it.amplitude * libm::sin(it.number.dot(at) + it.phase)).sum()
    }

    /// The unit vector out of the ground at a place.
    pub fn normal(&self, at: DVec2) -> DVec3 {
        if let Some(blocks) = &self.blocks {
            return blocks.top(at).1;
        }
        let slope =
            |it: &Ripple| it.number * it.amplitude * libm::cos(it.number.dot(at) + it.phase);
        (-self.ripples.iter().map(slope).sum::<DVec2>()).extend(1.0).normalize()
    }

    /// No bump is higher than this, and no hollow deeper.
    pub fn highest(&self) -> f64 {
        if let Some(blocks) = &self.blocks {
            return blocks.highest();
        }
        self.ripples.iter().map(|it| it.amplitude.abs()).sum()
    }

    /// The shortest wavelength, or the width of the narrowest block; infinite if the ground is flat.
    pub fn finest(&self) -> f64 {
        if let Some(blocks) = &self.blocks {
            let widths = blocks.tile().iter().map(|it| 2.0 * it.half_size.truncate().min_element());
            return widths.fold(f64::INFINITY, f64::min);
        }
        let present = self.ripples.iter().filter(|it| it.amplitude != 0.0);
        TAU / present.map(|it| it.number.length()).fold(0.0, f64::max)
    }
}

/// Evenly spaced places on the ground's plane, at which a terrain is sampled for other programs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lattice {
    /// The corners with the least and the greatest x and y.
    pub area: [DVec2; 2],
    /// How many places there are along x and along y; at least two.
    pub counts: [usize; 2],
}

impl Lattice {
    /// With this spacing, or a wider one if there would be more than `most` places.
    pub fn over(area: [DVec2; 2], spacing: f64, most: usize) -> Self {
        let size = area[1] - area[0];
        let count = |spacing: f64| (size / spacing).to_array().map(|cells| cells as usize + 2);
        let mut spacing = spacing.max(size.max_element() / most as f64);
        while count(spacing)[0] * count(spacing)[1] > most.max(4) {
            spacing *= 1.1;
        }
        Self { area, counts: count(spacing) }
    }

    /// Row by row, with x changing fastest.
    pub fn places(&self) -> impl DoubleEndedIterator<Item = DVec2> + use<> {
        let ([low, high], [columns, rows]) = (self.area, self.counts);
        let cell = (high - low) / DVec2::new(columns as f64 - 1.0, rows as f64 - 1.0);
        (0..columns * rows)
            .map(move |i| low + cell * DVec2::new((i % columns) as f64, (i / columns) as f64))
    }
}
