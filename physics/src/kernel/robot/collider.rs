//! A collider's place, and the points with which it can touch a plane.

use super::RobotLanes;
use crate::collide::Solid;
use crate::kernel::Kernel;
use crate::kernel::contact::SweptBounds;
use crate::kernel::slot::Frame;
use crate::math::{Mask, Mat3, Real, Vec3};
use crate::model::robot::{Collider, Outline};
use crate::pose::Pose;

/// The most points with which an outline touches a plane.
pub(super) const MAX_SUPPORTS: usize = 5;
/// A hull's vertex counts as touching within this many metres of the plane, or of the lowest one.
const TOUCHING: f64 = 5e-4;
/// A hull's points are at least this share of its size apart.
const SPACING: f64 = 0.05;

/// A frame within a segment's.
#[derive(Clone, Copy, Default)]
pub(super) struct PoseLanes<R: Real> {
    pub position: Vec3<R>,
    pub axes: Mat3<R>,
}

impl<R: Real> PoseLanes<R> {
    pub(super) fn set(&mut self, lane: usize, pose: Pose) {
        let axes = glam::DMat3::from_quat(pose.orientation);
        self.position.set(lane, pose.position);
        self.axes.x.set(lane, axes.x_axis);
        self.axes.y.set(lane, axes.y_axis);
        self.axes.z.set(lane, axes.z_axis);
    }

    /// In the ground's axes, from the segment's anchor.
    #[inline(always)]
    pub(super) fn placed(&self, frame: &Frame<R>) -> Self {
        let (to_ground, Mat3 { x, y, z }) = (&frame.axes, self.axes);
        let axes = Mat3 { x: to_ground.apply(x), y: to_ground.apply(y), z: to_ground.apply(z) };
        Self { position: to_ground.apply(self.position), axes }
    }
}

/// The numbers of a [`Collider`]. Those that every step reads come first.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct ColliderLanes<R: Real> {
    pub bounds: SweptBounds<R>,
    pub reach: R,
    pub margin: R,
    bounding_radius: R,
    pub core: Vec3<R>,
    pub pose: PoseLanes<R>,
    pub radius: R,
    pub outline_pose: PoseLanes<R>,
    pub half_size: Vec3<R>,
    pub inverse_weight: R,
}

/// A point of an outline, before any rounding by its radius.
#[derive(Clone, Copy, Default)]
pub(super) struct Support<R: Real> {
    pub lanes: R::Mask,
    /// From the segment's anchor.
    pub point: Vec3<R>,
    /// The point of the body that it keeps its distance from as the body rolls.
    pub pivot: Vec3<R>,
    /// Which of a hull's vertices it is.
    pub key: R,
}

/// Scratch space: the vertices of a hull that touch, and in which lanes.
pub(super) type NearVertices<R> = Vec<(usize, <R as Real>::Mask)>;

impl Outline {
    pub(super) fn supports(&self) -> usize {
        match self {
            Self::Field => 0,
            Self::Sphere | Self::Ellipsoid => 1,
            Self::Capsule => 2,
            Self::Box | Self::Cylinder => 4,
            Self::Hull(_) => MAX_SUPPORTS,
        }
    }
}

impl<R: Real> ColliderLanes<R> {
    pub(super) fn set(&mut self, lane: usize, collider: &Collider) {
        self.reach.set(lane, collider.reach);
        self.margin.set(lane, collider.margin);
        self.bounding_radius.set(lane, collider.core.with_x(0.0).length() + collider.radius);
        self.core.set(lane, collider.core);
        self.pose.set(lane, collider.pose);
        self.radius.set(lane, collider.radius);
        self.outline_pose.set(lane, collider.outline_pose);
        self.half_size.set(lane, collider.half_size);
        self.inverse_weight.set(lane, collider.inverse_weight);
    }

    /// As its bounds are, from the first tree's position.
    #[inline(always)]
    pub(super) fn solid(&self, frame: &Frame<R>) -> Solid<R> {
        let axes = self.pose.placed(frame).axes;
        Solid { centre: self.bounds.centre, axes, core: self.core, radius: self.radius }
    }

    /// By how much the outline's points are rounded.
    #[inline(always)]
    pub(super) fn rounding(&self, outline: &Outline) -> R {
        if matches!(outline, Outline::Sphere | Outline::Capsule) { self.radius } else { R::zero() }
    }

    /// Finds the lowest points of the outline, `placed`, over a plane with the normal `up`. That
    /// plane is `floor` above the anchor, and no point beyond `slack` from it is needed.
    #[inline(always)]
    pub(super) fn find_supports(
        &self,
        (outline, placed): (&Outline, &PoseLanes<R>),
        (up, floor, slack): (Vec3<R>, R, R),
        lanes: R::Mask,
        (supports, near): (&mut [Support<R>; MAX_SUPPORTS], &mut NearVertices<R>),
    ) {
        let (centre, axes, half) = (placed.position, &placed.axes, self.half_size);
        let local_up = axes.transpose().apply(up);
        let at = |point, pivot| Support { lanes, point, pivot, key: R::zero() };
        match outline {
            Outline::Field => {}
            Outline::Sphere => supports[0] = at(centre, centre),
            Outline::Capsule => {
                let (one, other) = (centre.plus(axes.x, half.x), centre.minus(axes.x, half.x));
                (supports[0], supports[1]) = (at(one, one), at(other, other));
            }
            Outline::Box => {
                // The lower end of each of its four diagonals.
                let (x, y, z) = (axes.x * half.x, axes.y * half.y, axes.z * half.z);
                for (support, end) in
                    supports.iter_mut().zip([z + y + x, z + y - x, z - y + x, z - y - x])
                {
                    let corner = centre + Vec3::select(end.dot(up).gt(R::zero()), -end, end);
                    *support = at(corner, corner);
                }
            }
            Outline::Ellipsoid => {
                let scaled =
                    Vec3::new(local_up.x * half.x, local_up.y * half.y, local_up.z * half.z);
                let end = Vec3::new(scaled.x * half.x, scaled.y * half.y, scaled.z * half.z);
                let size = scaled.length_squared().nonzero().sqrt();
                supports[0] = at(centre.minus(axes.apply(end), R::one() / size), centre);
            }
            Outline::Cylinder => {
                // The lowest point of each rim, and two more at a third of a turn on the lower one.
                let tilt = (local_up.x * local_up.x).plus(local_up.y, local_up.y);
                let is_tilted = tilt.gt(R::splat(1e-10));
                let scale = -half.x / tilt.nonzero().sqrt();
                let x = R::select(is_tilted, local_up.x * scale, half.x);
                let y = (local_up.y * scale).only(is_tilted);
                let down = axes.z * R::select(local_up.z.gt(R::zero()), -half.z, half.z);
                let (lower, upper) = (centre + down, centre - down);
                let (radial, across) =
                    ((axes.x * x).plus(axes.y, y), (axes.y * x).minus(axes.x, y));
                let (back, side) = (lower.minus(radial, R::splat(0.5)), R::splat(0.75_f64.sqrt()));
                (supports[0], supports[1]) = (at(lower + radial, lower), at(upper + radial, upper));
                supports[2] = at(back.plus(across, side), lower);
                supports[3] = at(back.minus(across, side), lower);
            }
            Outline::Hull(vertices) => {
                let floor = floor - centre.dot(up);
                let lanes = lanes & (-half.dot(local_up.abs())).lt(floor + slack);
                *supports = Default::default();
                if lanes.any() {
                    let spacing = self.reach.times(SPACING);
                    find_vertices(vertices, (local_up, floor, spacing), lanes, (supports, near));
                    for support in supports {
                        support.point = axes.apply_onto(support.point, centre);
                        support.pivot = support.point;
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn vertex<R: Real>([x, y, z]: [f32; 3]) -> Vec3<R> {
    Vec3::new(R::splat(x.into()), R::splat(y.into()), R::splat(z.into()))
}

/// The vertex with the highest score so far.
struct Best<R: Real> {
    score: R,
    support: Support<R>,
}

impl<R: Real> Best<R> {
    /// Only a score over `least` counts.
    #[inline(always)]
    fn over(least: R) -> Self {
        Self { score: least, support: Support::default() }
    }

    #[inline(always)]
    fn offer(&mut self, index: usize, point: Vec3<R>, score: R, lanes: R::Mask) {
        let better = lanes & score.gt(self.score);
        self.score.update(better, score);
        self.support.lanes = self.support.lanes | better;
        self.support.point.update(better, point);
        self.support.key.update(better, R::splat(index as f64));
    }
}

/// The lowest vertex; then, of those that touch, the two ends of the patch and its two sides.
#[inline(always)]
fn find_vertices<R: Real>(
    vertices: &[[f32; 3]],
    (up, floor, spacing): (Vec3<R>, R, R),
    lanes: R::Mask,
    (supports, near): (&mut [Support<R>; MAX_SUPPORTS], &mut NearVertices<R>),
) {
    let mut lowest = Best::over(R::splat(-1e30));
    for (index, &point) in vertices.iter().enumerate() {
        let point = vertex(point);
        lowest.offer(index, point, -point.dot(up), lanes);
    }
    let highest = (-lowest.score).max(floor) + R::splat(TOUCHING);
    let mut end = Best::over(spacing * spacing);
    near.clear();
    for (index, &point) in vertices.iter().enumerate() {
        let point = vertex(point);
        let touches = lanes & point.dot(up).lt(highest);
        if touches.any() {
            near.push((index, touches));
            end.offer(index, point, (point - lowest.support.point).length_squared(), touches);
        }
    }
    (supports[0], supports[1]) = (lowest.support, end.support);
    if !end.support.lanes.any() {
        return;
    }

    let (mut other_end, has_end) = (Best::over(R::zero()), end.support.lanes);
    for &(index, touches) in near.iter() {
        let point = vertex(vertices[index]);
        other_end.offer(
            index,
            point,
            (point - end.support.point).length_squared(),
            touches & has_end,
        );
    }
    let across = up.cross(other_end.support.point - end.support.point);
    let least = spacing * other_end.score.sqrt();
    let (mut left, mut right) = (Best::over(least), Best::over(least));
    for &(index, touches) in near.iter() {
        let point = vertex(vertices[index]);
        let side = (point - end.support.point).dot(across);
        left.offer(index, point, side, touches & has_end);
        right.offer(index, point, -side, touches & has_end);
    }
    for (support, best) in supports[2..].iter_mut().zip([other_end, left, right]) {
        let apart = (best.support.point - lowest.support.point).length_squared();
        let lanes = best.support.lanes & apart.gt(spacing * spacing);
        *support = Support { lanes, ..best.support };
    }
}

impl<R: Real> RobotLanes<R> {
    #[inline(always)]
    pub(super) fn find_bounds(&mut self, kernel: &Kernel<R>) {
        for (lanes, collider) in self.colliders.iter_mut().zip(&self.layout.collisions.colliders) {
            let slot = &kernel.slots[self.slots[collider.segment]];
            let (axes, position) = (&slot.frame.axes, kernel.tree_position(slot));
            lanes.bounds = SweptBounds::of_collider(
                slot,
                (position, axes.apply(lanes.pose.position), axes.apply(lanes.pose.axes.x)),
                [lanes.core.x, lanes.bounding_radius, lanes.reach, lanes.margin],
                kernel.shared.step,
            );
        }
    }
}
