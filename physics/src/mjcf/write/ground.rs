//! The ground as a plane with any blocks on it, or if it has bumps, as a height field.

use super::geom::surface;
use super::xml::Tag;
use crate::mjcf::Scene;
use crate::pose::Pose;
use crate::terrain::Lattice;

/// Samples in the shortest wavelength, and the most in all.
const PER_BUMP: f64 = 10.0;
const MOST_SAMPLES: usize = 400_000;
/// Heights are written as whole numbers up to this, which MuJoCo scales.
const LEVELS: f64 = 9999.0;
/// How deep the solid under the lowest hollow is, in metres.
const BASE: f64 = 1.0;

/// The height field's asset, if there is one, and the ground's geoms.
pub(super) fn tags(scene: &Scene, is_compliant: bool) -> (Option<Tag>, Vec<Tag>) {
    let Some(ground) = &scene.world.ground else { return (None, Vec::new()) };
    let geom = Tag::new("geom").text("name", "ground");
    let place = |geom: Tag, pose| {
        surface(geom.pose(pose), (ground.friction, ground.filter, &ground.surface), is_compliant)
    };
    let [low, high] = scene.terrain_area;
    let bumps = ground.terrain.as_ref().filter(|it| it.blocks.is_none() && it.highest() > 0.0);
    let Some(terrain) = bumps else {
        let plane = place(geom.text("type", "plane").text("size", "0 0 1"), ground.pose);
        let blocks = ground.blocks().map_or_else(Vec::new, |blocks| blocks.over([low, high]));
        let boxes = blocks.iter().map(|block| {
            let geom = Tag::new("geom").text("type", "box");
            place(geom.numbers("size", block.half_size.to_array()), ground.pose * block.pose)
        });
        return (None, std::iter::once(plane).chain(boxes).collect());
    };

    let lattice = Lattice::over([low, high], terrain.finest() / PER_BUMP, MOST_SAMPLES);
    let heights: Vec<f64> = lattice.places().map(|at| terrain.height(at)).collect();
    let lowest = heights.iter().copied().fold(f64::INFINITY, f64::min);
    let range = heights.iter().map(|height| height - lowest).fold(1e-9, f64::max);
    // MJCF lists the rows as in a picture, from the greatest y down.
    let rows = heights.chunks(lattice.counts[0]).rev();
    let half = (high - low) / 2.0;
    let field = Tag::new("hfield")
        .text("name", "terrain")
        .numbers("ncol", [lattice.counts[0] as f64])
        .numbers("nrow", [lattice.counts[1] as f64])
        .numbers("size", [half.x, half.y, range, BASE])
        .numbers("elevation", rows.flatten().map(|it| ((it - lowest) / range * LEVELS).round()));
    let pose = ground.pose * Pose::at(low.midpoint(high).extend(lowest));
    (Some(field), vec![place(geom.text("type", "hfield").text("hfield", "terrain"), pose)])
}
