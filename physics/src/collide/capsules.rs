//! A capsule or sphere against another, or against a box.

use super::{Manifold, ManifoldPoint, Solid, boxes};
use crate::math::{Mask, Real, Vec3};

/// Capsules lie along each other, and need more than one point, when sin² of their angle is less.
const PARALLEL: f64 = 0.04;
/// A further point must be this share of the capsule's half length from the nearest one.
const DISTINCT: f64 = 0.25;

/// The nearest points of two line segments, each a direction and a half length, as distances from
/// their centres. `offset` leads from the first centre to the second.
#[inline(always)]
pub(crate) fn nearest_on_lines<R: Real>(
    offset: Vec3<R>,
    (a, a_reach): (Vec3<R>, R),
    (b, b_reach): (Vec3<R>, R),
) -> (R, R) {
    // Minimise |offset + t b − s a|²: solve for s, then clamp t and s in turn.
    let (cosine, along_a, along_b) = (a.dot(b), offset.dot(a), offset.dot(b));
    let s = along_a.minus(cosine, along_b) / R::one().minus(cosine, cosine).max(R::splat(R::NOISE));
    let t = (-along_b).plus(s.clamp(-a_reach, a_reach), cosine).clamp(-b_reach, b_reach);
    (along_a.plus(t, cosine).clamp(-a_reach, a_reach), t)
}

#[inline(always)]
pub(super) fn capsule_and_capsule<R: Real>(
    a: &Solid<R>,
    b: &Solid<R>,
    lanes: u32,
    manifold: &mut Manifold<R>,
) {
    let (offset, reach) = (b.centre - a.centre, a.core.x);
    let (nearest, _) = nearest_on_lines(offset, (a.axes.x, reach), (b.axes.x, b.core.x));
    let near = manifold.push_if_near(capsule_point(a, b, nearest, lanes));
    let cosine = a.axes.x.dot(b.axes.x);
    let parallel = near & R::one().minus(cosine, cosine).lt(R::splat(PARALLEL)).bits();
    if parallel != 0 {
        for side in [-b.core.x, b.core.x] {
            let end = (offset.dot(a.axes.x) + side).clamp(-reach, reach);
            let lanes = parallel & (end - nearest).abs().gt(reach.times(DISTINCT)).bits();
            if lanes != 0 {
                manifold.push_if_near(capsule_point(a, b, end, lanes));
            }
        }
    }
}

/// Between the point that is `s` along `a`'s core, and `b`.
#[inline(always)]
fn capsule_point<R: Real>(a: &Solid<R>, b: &Solid<R>, s: R, lanes: u32) -> ManifoldPoint<R> {
    let from_b = (a.centre - b.centre).plus(a.axes.x, s);
    let apart = from_b.minus(b.axes.x, from_b.dot(b.axes.x).clamp(-b.core.x, b.core.x));
    let distance = apart.length_squared().sqrt();
    let mut normal = apart * (R::one() / distance);
    let crossing = distance.lt(R::splat(R::NOISE));
    if crossing.bits() & lanes != 0 {
        let across = a.axes.x.cross(b.axes.x);
        let sine = across.length_squared().sqrt();
        let out = Vec3::select(sine.gt(R::splat(R::NOISE)), across * (R::one() / sine), a.axes.z);
        normal = Vec3::select(crossing, out, normal);
    }
    let depth = a.radius + b.radius - distance;
    let position = a.centre.plus(a.axes.x, s).minus(normal, a.radius - depth.times(0.5));
    ManifoldPoint { lanes, position, normal, depth }
}

/// A capsule's core, centre + t direction, in the frame of a box of this half size.
struct CoreInBox<R> {
    centre: Vec3<R>,
    direction: Vec3<R>,
    half: Vec3<R>,
}

impl<R: Real> CoreInBox<R> {
    /// From the box's nearest point to the core's point t.
    #[inline(always)]
    fn outside(&self, t: R) -> Vec3<R> {
        let (at, half) = (self.centre.plus(self.direction, t), self.half);
        let (x, y) = (at.x.clamp(-half.x, half.x), at.y.clamp(-half.y, half.y));
        at - Vec3::new(x, y, at.z.clamp(-half.z, half.z))
    }

    /// Of half the squared distance. It rises with t, and is linear between the box's six planes.
    #[inline(always)]
    fn slope(&self, t: R) -> R {
        self.outside(t).dot(self.direction)
    }

    /// Where the core enters and leaves the slab between the two faces of an axis.
    #[inline(always)]
    fn crossings(&self, axis: usize) -> [R; 2] {
        let (direction, half) = (self.direction.to_array()[axis], self.half.to_array()[axis]);
        let inverse = R::one() / direction.abs().max(R::splat(1e-12));
        let centre = self.centre.to_array()[axis];
        let middle = R::select(direction.lt(R::zero()), centre, -centre);
        [(middle - half) * inverse, (middle + half) * inverse]
    }
}

#[inline(always)]
pub(super) fn capsule_and_box<R: Real>(
    capsule: &Solid<R>,
    block: &Solid<R>,
    lanes: u32,
    manifold: &mut Manifold<R>,
) {
    let (to_box, reach) = (block.axes.transpose(), capsule.core.x);
    let core = CoreInBox {
        centre: to_box.apply(capsule.centre - block.centre),
        direction: to_box.apply(capsule.axes.x),
        half: block.core,
    };
    let crossings = [core.crossings(0), core.crossings(1), core.crossings(2)];
    let (mut low, mut high) = ((-reach, core.slope(-reach)), (reach, core.slope(reach)));
    let mut nearest = R::select(low.1.lt(R::zero()), reach, -reach);
    let between = low.1.lt(R::zero()) & high.1.gt(R::zero());
    if between.bits() & lanes != 0 {
        for &t in crossings.as_flattened() {
            let (within, here) = (low.0.lt(t) & t.lt(high.0), core.slope(t));
            let (raises, lowers) = (within & here.lt(R::zero()), within & !here.lt(R::zero()));
            low = (R::select(raises, t, low.0), R::select(raises, here, low.1));
            high = (R::select(lowers, t, high.0), R::select(lowers, here, high.1));
        }
        nearest = R::select(between, low.0 - low.1 * (high.0 - low.0) / (high.1 - low.1), nearest);
    }
    let gap = core.outside(nearest).abs();
    let inside = lanes & gap.length_squared().lt(R::splat(1e-2 * R::NOISE)).bits();
    if inside != 0 {
        boxes::capsule_core_in_box(capsule, block, inside, manifold);
    }
    let near = manifold.push_if_near(box_point(capsule, block, &core, nearest, lanes & !inside));
    if near == 0 {
        return;
    }

    // A capsule that lies on a face also needs the ends of its stretch above that face.
    let on_x = !gap.x.lt(gap.y.max(gap.z));
    let on_y = !on_x & !gap.y.lt(gap.z);
    let (mut first, mut last) = (-reach, reach);
    for (axis, is_face) in [on_x, on_y, !(on_x | on_y)].into_iter().enumerate() {
        // One that lies along an edge crosses neither of the slabs beside it.
        let skips = is_face | core.direction.to_array()[axis].abs().lt(R::splat(1e-6));
        first = R::select(skips, first, first.max(crossings[axis][0]));
        last = R::select(skips, last, last.min(crossings[axis][1]));
    }
    for end in [first, last] {
        let lanes =
            near & (first.lt(last) & (end - nearest).abs().gt(reach.times(DISTINCT))).bits();
        if lanes != 0 {
            manifold.push_if_near(box_point(capsule, block, &core, end, lanes));
        }
    }
}

#[inline(always)]
fn box_point<R: Real>(
    capsule: &Solid<R>,
    block: &Solid<R>,
    core: &CoreInBox<R>,
    t: R,
    lanes: u32,
) -> ManifoldPoint<R> {
    let apart = core.outside(t);
    let distance = apart.length_squared().sqrt();
    let normal = block.axes.apply(apart * (R::one() / distance.nonzero()));
    let depth = capsule.radius - distance;
    let on_core = capsule.centre.plus(capsule.axes.x, t);
    let position = on_core.minus(normal, capsule.radius - depth.times(0.5));
    ManifoldPoint { lanes, position, normal, depth }
}
