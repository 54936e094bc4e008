//! Mends the ghost contacts that a solid makes with the hidden sides of flush boxes.

use crate::collide::{ManifoldPoint, Solid};
use crate::kernel::LaneBody;
use crate::math::{Real, lanes_of};
use crate::model::Seam;

/// Turns each point that a seam hides into one on the shared face, or takes it out.
/// `seams_of` gives those of a lane's first or second solid.
#[inline(never)]
pub(in crate::kernel) fn mend_ghost_contacts<R: Real>(
    points: &mut [ManifoldPoint<R>],
    bodies: &[Option<LaneBody>],
    solids: &[Solid<R>; 2],
    seams_of: impl Fn(&LaneBody, usize) -> &[Seam],
) {
    for point in points {
        for lane in lanes_of(point.lanes) {
            let Some(body) = &bodies[lane] else { continue };
            for (side, sign) in [(0, -1.0), (1, 1.0)] {
                // In the frame of this side's solid.
                let (tile, other) = (&solids[side], &solids[1 - side]);
                let (centre, axes) = (tile.centre.get(lane), tile.axes.get(lane));
                let [middle, other_centre] = [point.position, other.centre]
                    .map(|at| axes.transpose() * (at.get(lane) - centre));
                let outward = axes.transpose() * point.normal.get(lane) * sign;
                let half_depth = outward * (point.depth.get(lane) / 2.0);
                let seams = seams_of(body, side);
                let surface = middle + half_depth;
                let hiding =
                    |normal| seams.iter().filter(move |it| it.hides(surface, normal, other_centre));
                if hiding(outward).next().is_none() {
                    continue;
                }

                let radius = other.radius.get(lane);
                let on_core = middle - half_depth + outward * radius;
                let lowest = radius - 2.0 * point.depth.get(lane).max(0.0);
                // Tiles in a row also share the faces that the next row hides.
                let mut faces = hiding(outward).filter_map(|seam| seam.face_under(on_core, lowest));
                let Some((face, height)) = faces.find(|&(face, _)| hiding(face).next().is_none())
                else {
                    point.lanes &= !(1 << lane);
                    break;
                };
                point
                    .position
                    .set(lane, centre + axes * (on_core - face * (radius + height) / 2.0));
                point.normal.set(lane, axes * face * sign);
                point.depth.set(lane, radius - height);
            }
        }
    }
}
