//! The kinds of rough ground, each made from a height, a length and a seed.

use std::cell::RefCell;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use sphyl_genome::{Rng, stream};
use sphyl_physics::{Blocks, Pose, Ripple, Terrain};

/// The most seeds that `world.terrain_seed` may list.
pub(crate) const MAX_TERRAINS: usize = 64;
/// The purpose of the random stream that shapes the terrain.
const TERRAIN: u64 = 0x7E44;
/// The longest ripple is this many times `bump_length`, and the shortest that many times shorter.
const SPREAD: f64 = 4.0 / 3.0;

// Lengths from here on are in units of `bump_length`.
/// Steps and rubble repeat after this distance.
const PERIOD: f64 = 12.0;
/// The ground is level this far from the origin, so that a creature starts standing.
const CLEARING: f64 = 1.0;
/// Blocks reach this far below the plane, so that nothing is pushed out underneath.
const FOOTING: f64 = 0.25;
/// Treads along each axis in a period, with the clearing.
const TREADS: usize = 16;
/// A tread runs this far under a higher one, so that there is no crack at the foot of a riser.
const TUCK: f64 = 0.2;
/// Blocks of rubble along each axis in a period, and the steepest that a top slopes each way.
const STONES: usize = 24;
const STEEPEST_TOP: f64 = 0.3;

/// The kind of rough ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TerrainKind {
    /// Smooth hills and hollows.
    Bumps,
    /// Level treads, in flights that go up and down along both x and y.
    Steps,
    /// Tilted blocks of many sizes, strewn over the plane.
    Rubble,
}

/// All that a terrain is made from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Recipe {
    pub(super) kind: TerrainKind,
    pub(super) height: f64,
    pub(super) length: f64,
    pub(super) seed: u64,
}

impl TerrainKind {
    /// The most `roughness` for each metre of `bump_length`.
    pub(crate) fn steepest(self) -> f64 {
        match self {
            // The steepest places are then cliffs.
            Self::Bumps => 0.08,
            Self::Steps | Self::Rubble => 0.5,
        }
    }
}

impl Recipe {
    /// Every trial's plan asks for it, so the last few are kept.
    pub(super) fn terrain(self) -> Terrain {
        thread_local!(static KEPT: RefCell<Vec<(Recipe, Terrain)>> = const { RefCell::new(Vec::new()) });
        KEPT.with_borrow_mut(|kept| {
            let known = kept.iter().position(|(recipe, _)| *recipe == self);
            let place = known.unwrap_or_else(|| {
                kept.insert(0, (self, self.make()));
                kept.truncate(MAX_TERRAINS);
                0
            });
            kept[place].1.clone()
        })
    }

    fn make(self) -> Terrain {
        let (rng, mut terrain) = (&mut stream(self.seed, &[TERRAIN]), Terrain::default());
        let boxes = match self.kind {
            TerrainKind::Bumps => {
                terrain.ripples = self.ripples(rng);
                return terrain;
            }
            TerrainKind::Steps => steps(self.height / self.length, rng),
            TerrainKind::Rubble => rubble(self.height / self.length, rng),
        };
        let in_metres = |(pose, half_size): (Pose, DVec3)| {
            (Pose { position: pose.position * self.length, ..pose }, half_size * self.length)
        };
        let blocks = Blocks::new(PERIOD * self.length, boxes.into_iter().map(in_metres));
        terrain.blocks = blocks.map(Arc::new);
        terrain
    }

    /// Of equal height, one in each sixth of the compass, so that no way is an easy one.
    fn ripples(self, rng: &mut Rng) -> [Ripple; Terrain::RIPPLES] {
        let (count, first) = (Terrain::RIPPLES as f64, PI * rng.random::<f64>());
        std::array::from_fn(|index| {
            let bearing = first + PI * (index as f64 + 0.6 * rng.random::<f64>()) / count;
            let wavelength = self.length * libm::pow(SPREAD, 2.0 * rng.random::<f64>() - 1.0);
            let (sin, cos) = libm::sincos(bearing);
            Ripple {
                number: DVec2::new(cos, sin) * (TAU / wavelength),
                // The mean square of a sum of n sines of amplitude a is n a² / 2.
                amplitude: self.height * (2.0 / count).sqrt(),
                phase: TAU * rng.random::<f64>(),
            }
        })
    }
}

fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.random::<f64>()
}

/// The treads along one axis: each one's level, and where it starts and ends. The first is the
/// clearing, and the rest go up and down in flights.
fn flights(rng: &mut Rng) -> Vec<(usize, [f64; 2])> {
    let mut levels = Vec::new();
    while levels.len() < TREADS {
        let risers = (between(rng, 2.0, 5.0) as usize).min((TREADS - levels.len()) / 2);
        levels.extend((0..risers).chain((1..=risers).rev()));
    }
    let widths: Vec<f64> = (1..TREADS).map(|_| between(rng, 1.0, 1.6)).collect();
    let scale = (PERIOD - 2.0 * CLEARING) / widths.iter().sum::<f64>();
    let mut edges = vec![-CLEARING, CLEARING];
    widths.iter().for_each(|width| edges.push(edges[edges.len() - 1] + width * scale));
    let tread = |index: usize| {
        let tuck = |beside: usize| if levels[beside % TREADS] > levels[index] { TUCK } else { 0.0 };
        (
            levels[index],
            [edges[index] - tuck(index + TREADS - 1), edges[index + 1] + tuck(index + 1)],
        )
    };
    (0..TREADS).map(tread).collect()
}

/// A tread's level is the sum of its levels along x and y, so each of its sides is one riser.
fn steps(rise: f64, rng: &mut Rng) -> Vec<(Pose, DVec3)> {
    let (along_x, along_y, mut boxes) = (flights(rng), flights(rng), Vec::new());
    for &(row, y) in &along_y {
        for &(column, x) in along_x.iter().filter(|(column, _)| row + column > 0) {
            let low = DVec3::new(x[0], y[0], -FOOTING);
            let high = DVec3::new(x[1], y[1], rise * (row + column) as f64);
            boxes.push((Pose::at(low.midpoint(high)), (high - low) / 2.0));
        }
    }
    boxes
}

/// One block near each point of a grid. The middles of their tops are `height` high on average.
fn rubble(height: f64, rng: &mut Rng) -> Vec<(Pose, DVec3)> {
    let stone = |index: usize| {
        let point = DVec2::new((index % STONES) as f64, (index / STONES) as f64);
        let jitter = DVec2::new(between(rng, -0.4, 0.4), between(rng, -0.4, 0.4));
        let at = (point + jitter) * (PERIOD / STONES as f64) - PERIOD / 2.0;
        let half = DVec2::new(between(rng, 0.15, 0.33), between(rng, 0.12, 0.24));
        let top = height * between(rng, 0.4, 1.6);
        let steepest = (0.4 * top / half).min(DVec2::splat(STEEPEST_TOP));
        let slope = steepest * DVec2::new(between(rng, -1.0, 1.0), between(rng, -1.0, 1.0));
        let turn = DQuat::from_rotation_z(between(rng, 0.0, PI))
            * DQuat::from_rotation_arc(DVec3::Z, slope.extend(1.0).normalize());
        let half_height = (top + FOOTING) / 2.0;
        let pose = Pose::new(at.extend(top) - turn * DVec3::Z * half_height, turn.normalize());
        (at.length() > CLEARING + half.length()).then_some((pose, half.extend(half_height)))
    };
    (0..STONES * STONES).filter_map(stone).collect()
}
