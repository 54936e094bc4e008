//! MuJoCo's soft constraint as an impulse.
//!
//! Its force is D (−b v − k d r − a), with D = d / (1 − d) over the inverse weight. Over a step h
//! that is the impulse −D (h b v + h k d r + Δv), which is implicit as it stands.

use crate::math::{Mask, Real, lanes_of};
use crate::softness::{Cone, ContactLaw, Softness};

/// D is at most this many times the mass that it holds, or f32 would lose that mass beside it.
pub(super) const HARDEST: f64 = 2e4;

#[derive(Clone, Copy, Default)]
pub(super) struct SoftnessLanes<R> {
    /// h k and h b
    stiffness: R,
    pub damping: R,
    /// d at r = 0, and how much it gains over the width.
    near: R,
    rise: R,
    inverse_width: R,
    midpoint: R,
    power: R,
}

impl<R: Real> SoftnessLanes<R> {
    pub(super) fn set(&mut self, lane: usize, softness: &Softness, step: f64) {
        let (stiffness, damping) = softness.stiffness_and_damping(step);
        let [near, far, width, midpoint, power] = softness.bounded_impedance();
        let has_width = width > 1e-15;
        self.stiffness.set(lane, stiffness * step);
        self.damping.set(lane, damping * step);
        self.near.set(lane, if has_width { near } else { near.midpoint(far) });
        self.rise.set(lane, if has_width { far - near } else { 0.0 });
        self.inverse_width.set(lane, if has_width { 1.0 / width } else { 0.0 });
        self.midpoint.set(lane, midpoint);
        self.power.set(lane, power);
    }

    /// d / (1 − d) and h k d, where the constraint is out by `distance`.
    #[inline(always)]
    pub(super) fn at(&self, distance: R, lanes: u32) -> (R, R) {
        // Two power curves, which meet at the midpoint.
        let x = (distance.abs() * self.inverse_width).min(R::one());
        let is_late = x.gt(self.midpoint);
        let span = R::select(is_late, R::one() - self.midpoint, self.midpoint);
        let base = R::select(is_late, R::one() - x, x) / span;
        let mut powered = base * base;
        for lane in lanes_of(lanes & (self.power - R::splat(2.0)).abs().gt(R::zero()).bits()) {
            powered.set(lane, libm::pow(base.get(lane), self.power.get(lane)));
        }
        let y = R::select(is_late, R::one().minus(span, powered), span * powered);
        let impedance = self.near.plus(self.rise, y);
        (impedance / (R::one() - impedance), self.stiffness * impedance)
    }
}

/// A [`ContactLaw`].
#[derive(Clone, Copy, Default)]
pub(super) struct LawLanes<R: Real> {
    pub friction: R,
    pub margin: R,
    /// The margin and the gap.
    pub adhesion_reach: R,
    pub softness: SoftnessLanes<R>,
    /// The lanes whose cone is a pyramid. One with no friction is not.
    pub is_pyramid: R::Mask,
    pub impedance_ratio: R,
    /// D of each of a pyramid's edges, over that of a round cone.
    pub edge_share: R,
    /// How many edges the pyramid has for twisting and rolling, which here only push.
    pub further_edges: R,
}

impl<R: Real> LawLanes<R> {
    pub(super) fn set(&mut self, lane: usize, law: &ContactLaw, cone: Cone, step: f64) {
        let friction = law.sliding_friction();
        let is_pyramid = !cone.is_elliptic && law.dimensions > 1;
        let squared = friction.max(1e-5) * friction.max(1e-5);
        let edge_share = cone.impedance_ratio / (2.0 * squared * (1.0 + squared));
        self.friction.set(lane, friction);
        self.margin.set(lane, law.margin);
        self.adhesion_reach.set(lane, law.margin + law.gap);
        self.softness.set(lane, &law.softness, step);
        self.is_pyramid.set(lane, is_pyramid);
        self.impedance_ratio.set(lane, cone.impedance_ratio);
        self.edge_share.set(lane, if is_pyramid { edge_share } else { 1.0 });
        self.further_edges.set(lane, 2.0 * f64::from(law.dimensions.saturating_sub(3)));
    }
}
