//! Quadratic drag and lift on a box.
//!
//! Across each pair of faces, the pressure at a point is −½ ρ (C |u| + the uniform terms) u, where
//! u is the point's speed along the normal. The uniform terms, lift and skin friction, go by the
//! velocity of the centre. All are resistances, so that none can add energy.

use glam::DVec3;

use crate::math::{Mat3, Real, SpatialInertia, Sym3, Vec3, unrolled};
use crate::water::{BoxDrag, Water};

/// Each side of a face is sampled at its middle and this far either way. With these weights, the
/// rule is exact for cubics and for |x|³: for a face that turns about an edge, or about its middle.
const NODE: f64 = 0.75;
const OUTER: f64 = 8.0 / 27.0;
const MIDDLE: f64 = 11.0 / 27.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Plate<R: Real> {
    /// Those that have such a box. In the rest, every coefficient is zero.
    pub lanes: u32,
    /// Times the step, force per speed² along each axis: of pressure, of skin friction, and of lift
    /// at a slope of 1.
    pressure: Vec3<R>,
    skin: Vec3<R>,
    lift: Vec3<R>,
    lift_slopes: Vec3<R>,
    /// From the centre to the outer samples.
    reach: Vec3<R>,

    /// The resistance to spin, and between spin and velocity, in the box's axes.
    angular: Sym3<R>,
    coupling: Mat3<R>,
}

impl<R: Real> Plate<R> {
    /// `half` is the core, which only in a box has no zero; `scale` is ½ ρ × the step.
    pub(super) fn set(&mut self, lane: usize, half: DVec3, water: &Water, scale: f64) {
        let quadratic = water.box_drag == BoxDrag::Quadratic;
        let used = half.min_element() > 0.0 && (quadratic || water.lift > 0.0);
        if !used && self.lanes >> lane & 1 == 0 {
            return;
        }
        self.lanes = self.lanes & !(1 << lane) | u32::from(used) << lane;
        let half = if used { half } else { DVec3::ZERO };
        let faces = DVec3::new(half.y * half.z, half.x * half.z, half.x * half.y) * (4.0 * scale);
        let dragged = if quadratic { faces } else { DVec3::ZERO };
        let (normal, slopes) = water.lift_slopes(half);
        self.pressure.set(lane, dragged * Water::FACE_DRAG);
        self.skin.set(lane, (dragged.element_sum() - dragged) * (2.0 * Water::SKIN_FRICTION));
        self.lift.set(lane, faces * normal);
        self.lift_slopes.set(lane, slopes);
        self.reach.set(lane, half * NODE);
    }

    /// From the motion in the box's axes. Returns the resistance to velocity along each.
    #[inline(always)]
    pub(super) fn find_coefficients(&mut self, velocity: Vec3<R>, spin: Vec3<R>) -> Vec3<R> {
        let Vec3 { x, y, z } = self.lift_slopes;
        let flow = Vec3::new(x * velocity.x, y * velocity.y, z * velocity.z);
        let uniform = (self.skin * velocity.length_squared().sqrt())
            .plus(self.lift, flow.length_squared().sqrt())
            .to_array();
        let (v, w) = (velocity.to_array(), spin.to_array());
        let (reach, pressure) = (self.reach.to_array(), self.pressure.to_array());
        let [mut linear, mut diagonal, mut product] = [[R::zero(); 3]; 3];
        let mut coupling = [[R::zero(); 3]; 3];
        unrolled!(k in [0, 3] {
            // At r = s reach_i e_i + t reach_j e_j, u = v_k + t ω_i reach_j − s ω_j reach_i.
            let (i, j) = ((k + 1) % 3, (k + 2) % 3);
            let (per_s, per_t) = (-(w[j] * reach[i]), w[i] * reach[j]);
            let (low, mid, high) =
                (moments(v[k] - per_s, per_t), moments(v[k], per_t), moments(v[k] + per_s, per_t));
            let (sum, difference) = ((high + low) * R::splat(OUTER), (high - low) * R::splat(OUTER));
            let (whole, c) = (sum.plus(mid, R::splat(MIDDLE)), pressure[k]);
            let spread = uniform[k].times(2.0 * OUTER);
            linear[k] = uniform[k].plus(c, whole.x);
            coupling[k][i] = c * whole.y * reach[j];
            coupling[k][j] = -(c * difference.x * reach[i]);
            diagonal[i] = diagonal[i].plus(spread.plus(c, whole.z), reach[j] * reach[j]);
            diagonal[j] = diagonal[j].plus(spread.plus(c, sum.x), reach[i] * reach[i]);
            product[k] = -(c * difference.y * reach[i] * reach[j]);
        });
        let ([xx, yy, zz], [yz, xz, xy]) = (diagonal, product);
        self.angular = Sym3 { xx, yy, zz, xy, xz, yz };
        let [x, y, z] = coupling;
        self.coupling = Mat3 { x: vector(x), y: vector(y), z: vector(z) };
        vector(linear)
    }

    /// Adds all but the resistance to velocity, about the centre and in the world's axes.
    #[inline(always)]
    pub(super) fn add_to(&self, inertia: &mut SpatialInertia<R>, axes: &Mat3<R>) {
        inertia.angular += rotated(axes, &self.angular.full()).symmetric();
        inertia.coupling += rotated(axes, &self.coupling);
    }
}

/// The means of |u|, t |u| and t² |u| over the samples u = `middle` + t `per_t`, t = −1, 0, 1.
#[inline(always)]
fn moments<R: Real>(middle: R, per_t: R) -> Vec3<R> {
    let (low, high) = ((middle - per_t).abs(), (middle + per_t).abs());
    let outer = (high + low).times(OUTER);
    Vec3::new(outer.plus(middle.abs(), R::splat(MIDDLE)), (high - low).times(OUTER), outer)
}

#[inline(always)]
fn vector<R: Real>([x, y, z]: [R; 3]) -> Vec3<R> {
    Vec3::new(x, y, z)
}

/// R M Rᵀ
#[inline(always)]
fn rotated<R: Real>(axes: &Mat3<R>, m: &Mat3<R>) -> Mat3<R> {
    let left = Mat3 { x: axes.apply(m.x), y: axes.apply(m.y), z: axes.apply(m.z) };
    let rows = axes.transpose();
    Mat3 { x: left.apply(rows.x), y: left.apply(rows.y), z: left.apply(rows.z) }
}
