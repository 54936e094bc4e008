//! A compliant contact with the ground, by MuJoCo's law. z is along the normal.
//!
//! With u the point's change of velocity plus its soft constraint's own terms, the impulse is minus
//! the gradient of a convex cost of u. That cost is homogeneous of degree two, so the impulse is
//! −H u for its Hessian H, and Newton's method only has to find H.

use super::softness::{HARDEST, LawLanes};
use crate::kernel::modes::{ModeCheck, Stage, Violations};
use crate::math::{Mask, Real, Sym3, Vec3};

#[derive(Clone, Copy, Default)]
pub(super) struct SoftContact<R: Real> {
    /// u, if the velocity update changed nothing.
    pub slip: Vec3<R>,
    /// D along the normal, or of one edge of a pyramid, and D along a round cone's tangents. They
    /// are zero in a lane that does not touch.
    gain: R,
    tangent_gain: R,
    friction: R,
    /// H, in the present mode.
    pub hessian: Sym3<R>,
}

impl<R: Real> SoftContact<R> {
    /// `velocity` is the point's, and `drift` its change that no generalised speed accounts for.
    /// Returns whether it touches in some lane.
    #[inline(always)]
    pub(super) fn prepare(
        &mut self,
        (depth, velocity, drift): (R, Vec3<R>, Vec3<R>),
        (law, friction, weight): (&LawLanes<R>, R, R),
        lanes: R::Mask,
    ) -> bool {
        let distance = -(depth + law.margin);
        let touches = lanes & distance.lt(R::zero());
        if !touches.any() {
            return false;
        }
        let (hardness, stiffness) = law.softness.at(distance, touches.bits());
        let most = R::splat(HARDEST);
        self.gain = ((hardness * law.edge_share).min(most) * weight).only(touches);
        self.tangent_gain = ((hardness * law.impedance_ratio).min(most) * weight).only(touches);
        self.friction = friction;
        self.slip = drift.plus(velocity, law.softness.damping);
        self.slip.z = self.slip.z.plus(stiffness, distance);
        self.slip = self.slip.only(touches);
        self.hessian = self.hessian_at(self.slip, law, &Sym3::default());
        true
    }

    /// Where sliding would turn back from that of the Hessian `before`, it has overshot a stop, and
    /// is solved as stuck.
    #[inline(always)]
    fn hessian_at(&self, u: Vec3<R>, law: &LawLanes<R>, before: &Sym3<R>) -> Sym3<R> {
        let mut hessian = Sym3::default();
        if law.is_pyramid.any() {
            hessian = self.pyramid(u, law, before);
        }
        if (!law.is_pyramid & self.gain.gt(R::zero())).any() {
            hessian.update(!law.is_pyramid, self.round_cone(u, before));
        }
        hessian.only(self.gain.gt(R::zero()))
    }

    /// Each edge, n ± μ t, pushes if u is against it.
    #[inline(always)]
    fn pyramid(&self, u: Vec3<R>, law: &LawLanes<R>, before: &Sym3<R>) -> Sym3<R> {
        let (mut sums, mut differences) = ([R::zero(); 2], [R::zero(); 2]);
        for (axis, (along, was)) in [(u.x, before.xz), (u.y, before.yz)].into_iter().enumerate() {
            let plus = u.z.plus(self.friction, along).lt(R::zero());
            let minus = u.z.minus(self.friction, along).lt(R::zero());
            let turned = plus & was.lt(R::zero()) | minus & was.gt(R::zero());
            let (plus, minus) = (self.gain.only(plus | turned), self.gain.only(minus | turned));
            (sums[axis], differences[axis]) = (plus + minus, plus - minus);
        }
        let (friction, further) = (self.friction, self.gain.only(u.z.lt(R::zero())));
        Sym3 {
            xx: sums[0] * friction * friction,
            yy: sums[1] * friction * friction,
            zz: (sums[0] + sums[1]).plus(further, law.further_edges),
            xz: differences[0] * friction,
            yz: differences[1] * friction,
            xy: R::zero(),
        }
    }

    /// Stuck, the cost is ½ uᵀ D u. Sliding, it is ½ D' s², with s = uₙ − μ |uₜ| and
    /// D' = Dₙ / (1 + μ² Dₙ / Dₜ).
    #[inline(always)]
    fn round_cone(&self, u: Vec3<R>, before: &Sym3<R>) -> Sym3<R> {
        let &Self { gain, tangent_gain, friction, .. } = self;
        let speed = (u.x * u.x).plus(u.y, u.y).sqrt();
        let inverse_speed = R::one() / speed.max(R::splat(1e-15));
        let (x, y, ratio) =
            (u.x * inverse_speed, u.y * inverse_speed, gain / tangent_gain.nonzero());
        let inside = u.z.minus(friction, speed);
        let turned = (x * before.xz).plus(y, before.yz).gt(R::zero());
        let stuck = speed.plus(friction * ratio, u.z).lt(R::zero()) | turned;

        let sliding_gain = gain / R::one().plus(friction * friction, ratio);
        let normal = Vec3::new(-(friction * x), -(friction * y), R::one());
        let across = Vec3::new(-y, x, R::zero());
        let sliding = Sym3::outer(normal * sliding_gain, normal)
            .plus_outer(across * -(sliding_gain * inside * friction * inverse_speed), across);
        let holding = Sym3 { xx: tangent_gain, yy: tangent_gain, zz: gain, ..Sym3::default() };
        Sym3::select(stuck, holding, sliding).only(inside.lt(R::zero()))
    }

    /// Returns what it gave for the point's `change` of velocity, and checks that against the law.
    #[inline(always)]
    pub(super) fn check(
        &mut self,
        change: Vec3<R>,
        (law, tolerance): (&LawLanes<R>, R),
        ModeCheck { stage, lanes, choose }: ModeCheck<R>,
        violations: &mut Violations<R>,
    ) -> Vec3<R> {
        let u = (self.slip + change).only(self.gain.gt(R::zero()));
        let gave = -self.hessian.apply(u);
        let exact = self.hessian_at(u, law, &Sym3::default());
        let error = (exact.apply(u) + gave).abs();
        let pulls = (-gave.z).gt(tolerance);
        violations.inexact = violations.inexact | (error.x + error.y + error.z).gt(tolerance);
        violations.forbidden = violations.forbidden | pulls;
        if choose {
            let next = match stage {
                Stage::Newton => self.hessian_at(u, law, &self.hessian),
                Stage::Secant | Stage::Refine => (self.hessian + exact) * R::splat(0.5),
                Stage::Weaken | Stage::Release => self.hessian.only(!pulls),
            };
            self.hessian.update(lanes, next);
        }
        gave
    }
}
