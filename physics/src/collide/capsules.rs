//! A capsule or sphere against another, or against a box.

use glam::DVec3;

use super::{Manifold, ManifoldPoint, Solid, boxes};

/// Capsules lie along each other, and need more than one point, when sin² of their angle is less.
const PARALLEL: f64 = 0.04;
/// A further point must be this share of the capsule's half length from the nearest one.
const DISTINCT: f64 = 0.25;

/// The nearest points of the two cores' x axes, as distances from each centre.
pub(super) fn nearest_on_lines(
    offset: DVec3,
    (a, a_reach): (DVec3, f64),
    (b, b_reach): (DVec3, f64),
) -> (f64, f64) {
    // Minimise |offset + t b − s a|²: solve for s, then clamp t and s in turn.
    let (cosine, along_a, along_b) = (a.dot(b), offset.dot(a), offset.dot(b));
    let s = ((along_a - cosine * along_b) / (1.0 - cosine * cosine).max(1e-12)).max(-a_reach);
    let t = (s.min(a_reach) * cosine - along_b).max(-b_reach).min(b_reach);
    ((t * cosine + along_a).max(-a_reach).min(a_reach), t)
}

pub(super) fn capsule_and_capsule(a: &Solid, b: &Solid, manifold: &mut Manifold) {
    let (a_axis, b_axis) = (a.axes.x_axis, b.axes.x_axis);
    let offset = b.centre - a.centre;
    let point_at = |s: f64| {
        let on_a = a.centre + a_axis * s;
        let t = (on_a - b.centre).dot(b_axis).max(-b.core.x).min(b.core.x);
        let apart = on_a - (b.centre + b_axis * t);
        let distance = apart.length_squared().sqrt();
        let normal = if distance > 1e-9 {
            apart / distance
        } else {
            a_axis.cross(b_axis).normalize_or(a.axes.z_axis)
        };
        let depth = a.radius + b.radius - distance;
        ManifoldPoint { position: on_a - normal * (a.radius - depth / 2.0), normal, depth }
    };
    let (nearest, _) = nearest_on_lines(offset, (a_axis, a.core.x), (b_axis, b.core.x));
    let cosine = a_axis.dot(b_axis);
    if manifold.push_if_near(point_at(nearest)) && 1.0 - cosine * cosine < PARALLEL {
        for side in [-b.core.x, b.core.x] {
            let end = (offset.dot(a_axis) + side).max(-a.core.x).min(a.core.x);
            if (end - nearest).abs() > DISTINCT * a.core.x {
                manifold.push_if_near(point_at(end));
            }
        }
    }
}

pub(super) fn capsule_and_box(capsule: &Solid, block: &Solid, manifold: &mut Manifold) {
    // In the box's frame, the capsule's core is centre + t direction.
    let to_box = block.axes.transpose();
    let (centre, direction) =
        (to_box * (capsule.centre - block.centre), to_box * capsule.axes.x_axis);
    let (half, reach) = (block.core, capsule.core.x);
    let outside = |t: f64| {
        let point = centre + direction * t;
        point - point.max(-half).min(half)
    };

    // The slope of the squared distance rises with t, and is linear between the box's six planes.
    let slope = |t: f64| outside(t).dot(direction);
    let (mut low, mut high) = ((-reach, slope(-reach)), (reach, slope(reach)));
    let crossings = [(-half - centre) / direction, (half - centre) / direction];
    let nearest = if low.1 >= 0.0 {
        low.0
    } else if high.1 <= 0.0 {
        high.0
    } else {
        for t in crossings.iter().flat_map(DVec3::to_array) {
            if low.0 < t && t < high.0 {
                let here = slope(t);
                *(if here < 0.0 { &mut low } else { &mut high }) = (t, here);
            }
        }
        low.0 - low.1 * (high.0 - low.0) / (high.1 - low.1)
    };
    let gap = outside(nearest);
    if gap.length_squared() < 1e-14 {
        return boxes::capsule_core_in_box(capsule, block, manifold);
    }

    let point_at = |t: f64| {
        let apart = outside(t);
        let distance = apart.length();
        let (normal, depth) = (block.axes * (apart / distance), capsule.radius - distance);
        let on_core = capsule.centre + capsule.axes.x_axis * t;
        ManifoldPoint { position: on_core - normal * (capsule.radius - depth / 2.0), normal, depth }
    };
    if manifold.push_if_near(point_at(nearest)) {
        // A capsule that lies on a face also needs the ends of its stretch above that face.
        let face = gap.abs().max_position();
        let (mut first, mut last) = (-reach, reach);
        for axis in (0..3).filter(|&axis| axis != face && direction[axis] != 0.0) {
            first = first.max(crossings[0][axis].min(crossings[1][axis]));
            last = last.min(crossings[0][axis].max(crossings[1][axis]));
        }
        for end in [first, last] {
            if first < last && (end - nearest).abs() > DISTINCT * reach {
                manifold.push_if_near(point_at(end));
            }
        }
    }
}
