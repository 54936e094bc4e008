//! A box against a box, by the separating axis test and face clipping.

use glam::DVec3;

use super::capsules::nearest_on_lines;
use super::{MAX_POINTS, Manifold, ManifoldPoint, Solid};

/// An edge pair must beat the best face by this many metres, or resting boxes would rock.
const FACE_PREFERENCE: f64 = 2e-4;

enum Feature {
    FaceOfA(usize),
    FaceOfB(usize),
    Edges(usize, usize),
}

/// The axis along which the two cores are furthest apart, or overlap least.
struct Separation {
    gap: f64,
    /// From `b` toward `a`.
    normal: DVec3,
    feature: Feature,
}

/// `None` if the cores are more than `margin` apart.
fn separation(a: &Solid, b: &Solid, margin: f64) -> Option<Separation> {
    // In a's frame: `turn` holds b's axes, and `offset` leads from b to a.
    let to_a = a.axes.transpose();
    let (turn, offset) = (to_a * b.axes, to_a * (a.centre - b.centre));
    let spread = turn.abs();
    let gaps_a = offset.abs() - a.core - spread * b.core;
    let gaps_b = (turn.transpose() * offset).abs() - b.core - spread.transpose() * a.core;
    let (i, j) = (gaps_a.max_position(), gaps_b.max_position());
    let (mut gap, mut axis, mut feature) = if gaps_b[j] > gaps_a[i] + FACE_PREFERENCE {
        (gaps_b[j], turn.col(j), Feature::FaceOfB(j))
    } else {
        (gaps_a[i], DVec3::AXES[i], Feature::FaceOfA(i))
    };
    if gap > margin {
        return None;
    }

    let mut to_beat = gap + FACE_PREFERENCE;
    let (turn_rows, spread) = (turn.to_cols_array_2d(), spread.to_cols_array_2d());
    let (a_half, b_half, apart) = (a.core.to_array(), b.core.to_array(), offset.to_array());
    for i in 0..3 {
        let (i1, i2) = ((i + 1) % 3, (i + 2) % 3);
        for j in 0..3 {
            let (j1, j2) = ((j + 1) % 3, (j + 2) % 3);
            let length_squared = 1.0 - turn_rows[j][i] * turn_rows[j][i];
            let scaled_gap = (apart[i2] * turn_rows[j][i1] - apart[i1] * turn_rows[j][i2]).abs()
                - (a_half[i1] * spread[j][i2] + a_half[i2] * spread[j][i1])
                - (b_half[j1] * spread[j2][i] + b_half[j2] * spread[j1][i]);
            // Compare signed squares, to take a root only for a winner.
            if length_squared > 1e-4
                && scaled_gap * scaled_gap.abs() > to_beat * to_beat.abs() * length_squared
            {
                let length = length_squared.sqrt();
                gap = scaled_gap / length;
                if gap > margin {
                    return None;
                }
                to_beat = gap;
                axis = DVec3::AXES[i].cross(turn.col(j)) / length;
                feature = Feature::Edges(i, j);
            }
        }
    }
    let normal = a.axes * if axis.dot(offset) < 0.0 { -axis } else { axis };
    Some(Separation { gap, normal, feature })
}

pub(super) fn box_and_box(a: &Solid, b: &Solid, manifold: &mut Manifold) {
    let Some(Separation { gap, normal, feature }) = separation(a, b, manifold.margin) else {
        return;
    };
    match feature {
        Feature::FaceOfA(axis) => clip_to_face(a, axis, -normal, b, normal, manifold),
        Feature::FaceOfB(axis) => clip_to_face(b, axis, normal, a, normal, manifold),
        Feature::Edges(i, j) => {
            let (on_a, on_b) = (edge_toward(a, i, -normal), edge_toward(b, j, normal));
            let (along_a, along_b) = (a.axes.col(i), b.axes.col(j));
            let (s, t) = nearest_on_lines(on_b - on_a, (along_a, a.core[i]), (along_b, b.core[j]));
            let position = (on_a + along_a * s + on_b + along_b * t) / 2.0;
            manifold.push_if_near(ManifoldPoint { position, normal, depth: -gap });
        }
    }
}

/// A capsule whose very core is inside a box leaves by the shortest way.
pub(super) fn capsule_core_in_box(capsule: &Solid, block: &Solid, manifold: &mut Manifold) {
    if let Some(Separation { gap, normal, .. }) = separation(capsule, block, f64::INFINITY) {
        let along = capsule.axes.x_axis;
        let s = (block.centre - capsule.centre).dot(along).max(-capsule.core.x).min(capsule.core.x);
        let position = capsule.centre + along * s;
        manifold.push_if_near(ManifoldPoint { position, normal, depth: capsule.radius - gap });
    }
}

/// The middle of the edge along `axis` that lies furthest toward `direction`.
fn edge_toward(solid: &Solid, axis: usize, direction: DVec3) -> DVec3 {
    let mut corner = solid.core.copysign(solid.axes.transpose() * direction);
    corner[axis] = 0.0;
    solid.centre + solid.axes * corner
}

/// Clips the face of `other` that looks at a face of `owner` to that face's rectangle.
fn clip_to_face(
    owner: &Solid,
    axis: usize,
    outward: DVec3,
    other: &Solid,
    normal: DVec3,
    manifold: &mut Manifold,
) {
    // Face coordinates: x and y across the face, z out of it.
    let (across, along) = ((axis + 1) % 3, (axis + 2) % 3);
    let face = glam::DMat3::from_cols(owner.axes.col(across), owner.axes.col(along), outward);
    let face_centre = owner.centre + outward * owner.core[axis];
    let to_face = face.transpose();
    let edges = to_face * other.axes;
    let facing = edges.row(2).abs().max_position();
    let half_edge = |k: usize| edges.col((facing + k) % 3) * other.core[(facing + k) % 3];
    let middle =
        to_face * (other.centre - face_centre) - half_edge(0) * edges.col(facing).z.signum();
    let (u, v) = (half_edge(1), half_edge(2));

    let (mut polygon, mut clipped) = ([DVec3::ZERO; MAX_POINTS], [DVec3::ZERO; MAX_POINTS]);
    polygon[..4].copy_from_slice(&[middle + u + v, middle - u + v, middle - u - v, middle + u - v]);
    let (width, height) = (owner.core[across], owner.core[along]);
    let count = clip(&polygon[..4], &mut clipped, |p| p.x - width);
    let count = clip(&clipped[..count], &mut polygon, |p| -p.x - width);
    let count = clip(&polygon[..count], &mut clipped, |p| p.y - height);
    let count = clip(&clipped[..count], &mut polygon, |p| -p.y - height);
    for point in &polygon[..count] {
        if point.z < manifold.margin {
            let position = face_centre + face * point.with_z(point.z / 2.0);
            manifold.push_if_near(ManifoldPoint { position, normal, depth: -point.z });
        }
    }
}

/// Sutherland and Hodgman: keeps the part of a convex polygon where `beyond` is not positive.
fn clip(polygon: &[DVec3], kept: &mut [DVec3; MAX_POINTS], beyond: impl Fn(DVec3) -> f64) -> usize {
    let Some(mut previous) = polygon.last().copied() else { return 0 };
    let mut count = 0;
    let mut keep = |point: DVec3| {
        if count < MAX_POINTS {
            kept[count] = point;
            count += 1;
        }
    };
    for &point in polygon {
        let (from, to) = (beyond(previous), beyond(point));
        if (from > 0.0) != (to > 0.0) {
            keep(previous + (point - previous) * (from / (from - to)));
        }
        if to <= 0.0 {
            keep(point);
        }
        previous = point;
    }
    count
}
