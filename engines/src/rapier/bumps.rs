//! Endless bumps, as square height fields.

use glam::{DQuat, DVec2, DVec3};
use rapier3d::parry::shape::HeightFieldFlags;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::ColliderBuilder;
use sphyl_physics::{Pose, Terrain};

use super::convert::vector;

/// Cells in the shortest wavelength, and along a tile.
const PER_BUMP: f64 = 10.0;
const CELLS: usize = 64;

fn width(terrain: &Terrain) -> f64 {
    CELLS as f64 * terrain.finest().min(1e3) / PER_BUMP
}

/// The tiles under a box, whose corners are in the ground's frame.
pub(super) fn tiles_under(
    terrain: &Terrain,
    corners: [DVec3; 2],
) -> impl Iterator<Item = [i32; 2]> + use<> {
    let [low, high] = corners.map(|it| (it.truncate() / width(terrain)).round().to_array());
    let across = |axis: usize| low[axis] as i32..=high[axis] as i32;
    let rows = across(1);
    across(0).flat_map(move |x| rows.clone().map(move |y| [x, y]))
}

/// A tile, and where it is in the ground's frame.
pub(super) fn tile(terrain: &Terrain, number: [i32; 2]) -> (ColliderBuilder, Pose) {
    let (width, centre) = (width(terrain), DVec2::from(number.map(f64::from)) * width(terrain));
    let along = |index: usize| width * (index as f64 / CELLS as f64 - 0.5);
    // Rapier's heights are along y, its columns along x and its rows along z, which is our −y.
    let height =
        |row, column| terrain.height(centre + DVec2::new(along(column), -along(row))) as f32;
    let field = ColliderBuilder::heightfield_with_flags(
        Array2::from_fn(CELLS + 1, CELLS + 1, height),
        vector(DVec3::new(width, 1.0, width)),
        HeightFieldFlags::FIX_INTERNAL_EDGES,
    );
    (field, Pose::new(centre.extend(0.0), DQuat::from_rotation_arc(DVec3::Y, DVec3::Z)))
}
