//! A box against a box, by the separating axis test and face clipping.

use glam::{DMat3, DVec3};

use super::capsules::nearest_on_lines;
use super::{MAX_POINTS, Manifold, ManifoldPoint, Solid};
use crate::math::{Mask, Mat3, Real, Vec3, lanes_of, unrolled, vectorized};

/// An edge pair must beat the best face by this many metres, or resting boxes would rock.
const FACE_PREFERENCE: f64 = 2e-4;

/// The axis along which two cores are furthest apart, or overlap least.
struct Separation<R> {
    gap: R,
    /// 0 to 2 for a face of `a`, 3 to 5 for one of `b`, and 6 + 3 i + j for their edges i and j.
    feature: R,
}

impl<R: Real> Separation<R> {
    #[inline(always)]
    fn of_faces(gaps: Vec3<R>, first: f64) -> Self {
        let best = R::select(gaps.y.gt(gaps.x), R::splat(first + 1.0), R::splat(first));
        let gap = gaps.x.max(gaps.y);
        let feature = R::select(gaps.z.gt(gap), R::splat(first + 2.0), best);
        Self { gap: gap.max(gaps.z), feature }
    }

    /// It stops at the faces if they show a gap of `margin` in all of `lanes`.
    #[inline(never)]
    fn find(a: &Solid<R>, b: &Solid<R>, margin: &R, lanes: u32) -> Self {
        vectorized!({
            // In a's frame: `turn` holds b's axes, and `offset` leads from b to a.
            let to_a = a.axes.transpose();
            let (x, y, z) = (to_a.apply(b.axes.x), to_a.apply(b.axes.y), to_a.apply(b.axes.z));
            let (turn, spread) = (Mat3 { x, y, z }, Mat3 { x: x.abs(), y: y.abs(), z: z.abs() });
            let offset = to_a.apply(a.centre - b.centre);
            let of_a = Self::of_faces(offset.abs() - a.core - spread.apply(b.core), 0.0);
            let from_b = turn.transpose().apply(offset).abs() - b.core;
            let of_b = Self::of_faces(from_b - spread.transpose().apply(a.core), 3.0);
            let is_b = of_b.gap.gt(of_a.gap + R::splat(FACE_PREFERENCE));
            let face_gap = R::select(is_b, of_b.gap, of_a.gap);
            let mut feature = R::select(is_b, of_b.feature, of_a.feature);
            if face_gap.lt(*margin).bits() & lanes == 0 {
                return Self { gap: face_gap, feature };
            }

            // Signed squares are compared, to take a root only for the winner.
            let to_beat = face_gap + R::splat(FACE_PREFERENCE);
            let mut best = to_beat * to_beat.abs();
            let turn = [x.to_array(), y.to_array(), z.to_array()];
            let spread = [spread.x.to_array(), spread.y.to_array(), spread.z.to_array()];
            let (a_half, b_half, apart) = (a.core.to_array(), b.core.to_array(), offset.to_array());
            unrolled!(i in [0, 3] {
                unrolled!(j in [0, 3] {
                    let (i1, i2, j1, j2) = ((i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3);
                    let length_squared = R::one().minus(turn[j][i], turn[j][i]);
                    let gap = (apart[i2] * turn[j][i1]).minus(apart[i1], turn[j][i2]).abs()
                        .minus(a_half[i1], spread[j][i2]).minus(a_half[i2], spread[j][i1])
                        .minus(b_half[j1], spread[j2][i]).minus(b_half[j2], spread[j1][i]);
                    let square = gap * gap.abs() / length_squared;
                    let wins = length_squared.gt(R::splat(1e-4)) & square.gt(best);
                    best = R::select(wins, square, best);
                    feature = R::select(wins, R::splat((6 + 3 * i + j) as f64), feature);
                });
            });
            let size = best.abs().sqrt();
            let edge_gap = R::select(best.lt(R::zero()), -size, size);
            Self { gap: R::select(feature.gt(R::splat(5.5)), edge_gap, face_gap), feature }
        })
    }
}

/// One lane of a [`Solid`]'s core.
struct Cuboid {
    centre: DVec3,
    axes: DMat3,
    core: DVec3,
}

impl Cuboid {
    fn of<R: Real>(solid: &Solid<R>, lane: usize) -> Self {
        let Solid { centre, axes, core, .. } = solid;
        Self { centre: centre.get(lane), axes: axes.get(lane), core: core.get(lane) }
    }
}

/// A feature's separating axis, from `b` toward `a`.
fn normal_of(feature: usize, a: &Cuboid, b: &Cuboid) -> DVec3 {
    let axis = match feature {
        0..3 => a.axes.col(feature),
        3..6 => b.axes.col(feature - 3),
        _ => {
            let across = a.axes.col(feature / 3 - 2).cross(b.axes.col(feature % 3));
            across / across.length_squared().sqrt()
        }
    };
    if axis.dot(a.centre - b.centre) < 0.0 { -axis } else { axis }
}

impl<R: Real> Manifold<R> {
    /// Gives one lane a point at `index`, which is at most the number of points so far.
    fn set(&mut self, index: usize, lane: usize, [position, normal]: [DVec3; 2], depth: f64) {
        if index == self.count {
            (self.points[index].lanes, self.count) = (0, index + 1);
        }
        let point: &mut ManifoldPoint<R> = &mut self.points[index];
        point.lanes |= 1 << lane;
        point.position.set(lane, position);
        point.normal.set(lane, normal);
        point.depth.set(lane, depth);
    }
}

#[inline(always)]
pub(super) fn box_and_box<R: Real>(
    a: &Solid<R>,
    b: &Solid<R>,
    lanes: u32,
    manifold: &mut Manifold<R>,
) {
    let (separation, first) = (Separation::find(a, b, &manifold.margin, lanes), manifold.count);
    for lane in lanes_of(lanes & separation.gap.lt(manifold.margin).bits()) {
        add_box_points(a, b, &separation, (lane, first), manifold);
    }
}

#[inline(never)]
fn add_box_points<R: Real>(
    a: &Solid<R>,
    b: &Solid<R>,
    Separation { gap, feature }: &Separation<R>,
    (lane, mut index): (usize, usize),
    manifold: &mut Manifold<R>,
) {
    let (a, b, feature) = (&Cuboid::of(a, lane), &Cuboid::of(b, lane), feature.get(lane) as usize);
    let (normal, margin) = (normal_of(feature, a, b), manifold.margin.get(lane));
    let mut add = |position: DVec3, depth: f64| {
        manifold.set(index, lane, [position, normal], depth);
        index += 1;
    };
    match feature {
        0..3 => clip_to_face(a, feature, -normal, b, margin, &mut add),
        3..6 => clip_to_face(b, feature - 3, normal, a, margin, &mut add),
        _ => {
            let (i, j) = (feature / 3 - 2, feature % 3);
            let (on_a, on_b) = (edge_toward(a, i, -normal), edge_toward(b, j, normal));
            let (along_a, along_b) = (a.axes.col(i), b.axes.col(j));
            let [offset, u, v] = [on_b - on_a, along_a, along_b].map(Vec3::splat);
            let (s, t) = nearest_on_lines(offset, (u, a.core[i]), (v, b.core[j]));
            add((on_a + along_a * s + on_b + along_b * t) / 2.0, -gap.get(lane));
        }
    }
}

/// A capsule whose very core is inside a box leaves by the shortest way.
#[inline(never)]
pub(super) fn capsule_core_in_box<R: Real>(
    capsule: &Solid<R>,
    block: &Solid<R>,
    lanes: u32,
    manifold: &mut Manifold<R>,
) {
    let Separation { gap, feature } =
        Separation::find(capsule, block, &R::splat(f64::INFINITY), lanes);
    let index = manifold.count;
    for lane in lanes_of(lanes) {
        let depth = capsule.radius.get(lane) - gap.get(lane);
        let (capsule, block) = (Cuboid::of(capsule, lane), Cuboid::of(block, lane));
        let (along, reach) = (capsule.axes.x_axis, capsule.core.x);
        let s = (block.centre - capsule.centre).dot(along).max(-reach).min(reach);
        let normal = normal_of(feature.get(lane) as usize, &capsule, &block);
        manifold.set(index, lane, [capsule.centre + along * s, normal], depth);
    }
}

/// The middle of the edge along `axis` that lies furthest toward `direction`.
fn edge_toward(solid: &Cuboid, axis: usize, direction: DVec3) -> DVec3 {
    let mut corner = solid.core.copysign(solid.axes.transpose() * direction);
    corner[axis] = 0.0;
    solid.centre + solid.axes * corner
}

/// Clips the face of `other` that looks at a face of `owner` to that face's rectangle, and
/// gives `add` each corner that is within the margin, with its depth.
fn clip_to_face(
    owner: &Cuboid,
    axis: usize,
    outward: DVec3,
    other: &Cuboid,
    margin: f64,
    add: &mut impl FnMut(DVec3, f64),
) {
    // Face coordinates: x and y across the face, z out of it.
    let (across, along) = ((axis + 1) % 3, (axis + 2) % 3);
    let face = DMat3::from_cols(owner.axes.col(across), owner.axes.col(along), outward);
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
        if point.z < margin {
            add(face_centre + face * point.with_z(point.z / 2.0), -point.z);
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
