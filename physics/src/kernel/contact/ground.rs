//! Implicit penalty contact with the ground, with Coulomb friction. z is along the normal.
//!
//! With w the point's velocity after the velocity update, less the velocity at which its springs
//! would leave it alone, and C the damping times the step, the impulse is −C w, cut to the friction
//! cone.

use glam::DVec2;

use super::CONTACT_TIME;
use crate::kernel::Shared;
use crate::kernel::modes::{ModeCheck, Stage, Violations};
use crate::math::{Mask, Real, Vec3};
use crate::model::{Compiled, GROUND_STIFFNESS};
use crate::state::GroundContactState;
use crate::world::ContactModel;

/// A point is left out of a velocity update that would have to change its speed by more than this,
/// in m/s, to bring it to the ground.
pub(in crate::kernel) const SPECULATIVE_SPEED: f64 = 3.0;

/// The ground pushes a point out no faster than this, in m/s, so that a deep one is not launched.
const MAX_DEPENETRATION_SPEED: f64 = 1.5;
/// An impulse may differ from its law by this share of the tree's weight over the step, on Earth.
/// It matters only at impacts and as modes change: a steady contact converges over the steps.
const TOLERANCE: f64 = 0.3;
/// A point that was left out of a pass may sink this many metres before the next velocity update.
const MISSED_DEPTH: f64 = 2e-3;
/// A point that lands is first guessed to have this share of the tree's mass behind it.
const LANDING_SHARE: f64 = 0.2;

/// The ground is stiff enough for all of a body's trees to stand on any one, if that is no more
/// than this many times the one's own mass. Beyond it, f32 would lose the tree beside its springs.
const HEAVIEST_LOAD: f64 = 300.0;

/// The factor on the stiffness and the damping of [`ContactModel::Hard`].
const HARDNESS: f64 = 10.0;

/// The separating speed at which a contact gives no force, and a factor on its damping.
///
/// Once in, that speed is where the spring and the damper cancel; before, it is the speed that just
/// closes the gap in this step (a speculative contact). Where it would be over `fastest`, the
/// damping rises instead, so that a deep contact bears as much as ever but launches nothing.
#[inline(always)]
pub(in crate::kernel) fn contact_target<R: Real>(
    depth: R,
    recovery_rate: R,
    inverse_step: R,
    fastest: f64,
) -> (R, R) {
    let speed = depth * R::select(depth.gt(R::zero()), recovery_rate, inverse_step);
    (speed.min(R::splat(fastest)), speed.times(1.0 / fastest).max(R::one()))
}

/// A contact's damping over its stiffness. An explicit spring is only stable if it takes a few
/// steps to act.
fn contact_time(model: &Compiled, step: f64) -> f64 {
    CONTACT_TIME.max(if is_explicit(model) { 2.0 * step } else { step })
}

fn is_explicit(model: &Compiled) -> bool {
    model.world.contact_model == ContactModel::Explicit
}

impl<R: Real> Shared<R> {
    pub(in crate::kernel) fn set_ground(&mut self, lane: usize, model: &Compiled, step: f64) {
        let explicit = is_explicit(model);
        self.explicit.set(lane, explicit);
        self.recovery_rate.set(lane, 1.0 / contact_time(model, step));
        self.missed_speed
            .set(lane, if explicit { f64::NEG_INFINITY } else { -MISSED_DEPTH / step });
    }
}

impl<R: Real> ContactPoints<R> {
    /// `corner_mass` is about the least mass that one contact point has to stop.
    pub(in crate::kernel) fn set_springs(
        &mut self,
        lane: usize,
        model: &Compiled,
        tree_mass: f64,
        corner_mass: f64,
        step: f64,
    ) {
        let is_hard = model.world.contact_model == ContactModel::Hard;
        let damping = GROUND_STIFFNESS
            * if is_hard { HARDNESS } else { 1.0 }
            * model.mass.min(HEAVIEST_LOAD * tree_mass)
            * contact_time(model, step)
            * step;
        let explicit = is_explicit(model);
        // An explicit damper may do no more than stop its own link, and has no modes to find.
        self.damping.set(lane, if explicit { damping.min(corner_mass) } else { damping });
        self.tolerance
            .set(lane, if explicit { f64::INFINITY } else { TOLERANCE * tree_mass * 9.81 * step });
        self.guessed_mass.set(lane, 1.0 / (1.0 / damping + 1.0 / (LANDING_SHARE * tree_mass)));
    }

    pub(in crate::kernel) fn clear_springs(&mut self, lane: usize) {
        for number in [&mut self.damping, &mut self.tolerance, &mut self.guessed_mass] {
            number.set(lane, 0.0);
        }
    }
}

/// What the ground contact points of a segment's solid have in common.
#[derive(Clone, Copy, Default)]
pub(in crate::kernel) struct ContactPoints<R: Real> {
    /// The lanes that use each contact point: a sphere has one, a capsule two and a box four.
    pub uses: [R::Mask; 4],
    pub friction: R,
    /// C
    damping: R,
    /// The impulse by which a contact point may differ from its law.
    tolerance: R,
    /// Stands for the effective mass at a point whose impulse has not been solved yet.
    guessed_mass: R,
    /// A bit for each contact point that is within reach in some lane, and for each that presses.
    pub near: u32,
    pub pressing: u32,
}

/// One contact point of a solid against the ground.
#[derive(Clone, Copy, Default)]
pub(in crate::kernel) struct GroundContact<R: Real> {
    /// The tangential impulse (x, y) and the normal impulse (z) of the last pass.
    pub impulse: Vec3<R>,
    /// The force of the spring that holds a stuck point, over the damping.
    pub anchor: [R; 2],

    pub arm: Vec3<R>,
    /// C, or zero in a lane that is out of reach.
    damping: R,
    /// w, if the velocity update changed nothing.
    slip: Vec3<R>,
    /// In the present mode, the impulse is `base` − G × the point's change of velocity, with
    /// G = [xx xy 0; xy yy 0; 0 0 zz].
    pub base: Vec3<R>,
    pub xx: R,
    pub xy: R,
    pub yy: R,
    pub zz: R,
}

/// What the last pass, or the last step, says about a contact point.
struct Iterate<R: Real> {
    /// The point's change of velocity.
    change: Vec3<R>,
    touching: R::Mask,
    /// μ N
    friction_limit: R,
    /// Solve as stuck, whatever the slip.
    stuck: R::Mask,
}

impl<R: Real> GroundContact<R> {
    /// Linearises the friction law about the iterate, and returns the law's own impulse.
    ///
    /// In slip, the secant μ N / |w| only ever resists, but acts as an added mass. Newton's form
    /// takes that out along the slip, but can overshoot. As in Chan, Golub & Mulet's primal-dual
    /// method, we take out only as much as the last impulse already opposed the slip.
    #[inline(always)]
    fn choose_mode(&mut self, iterate: Iterate<R>, newton: R::Mask) -> [R; 2] {
        let Iterate { change, touching, friction_limit, stuck } = iterate;
        let (x, y) = (self.slip.x + change.x, self.slip.y + change.y);
        let inverse_speed = R::one() / (x * x).plus(y, y).sqrt().max(R::splat(1e-12));
        let coulomb = (friction_limit * inverse_speed).min(self.damping);
        let secant = R::select(stuck, self.damping, coulomb);
        let (ux, uy) = (x * inverse_speed, y * inverse_speed);
        let opposed = -(self.impulse.x * ux).plus(self.impulse.y, uy) * inverse_speed;
        let newton_term = opposed.clamp(R::zero(), secant).only(secant.lt(self.damping) & newton);
        let (newton_x, newton_y) = (newton_term * ux, newton_term * uy);
        (self.xx, self.xy, self.yy) =
            (secant.minus(newton_x, ux), -(newton_x * uy), secant.minus(newton_y, uy));
        self.zz = self.damping.only(touching);
        let along = (ux * change.x).plus(uy, change.y);
        self.base = -Vec3::new(
            (secant * self.slip.x).plus(newton_x, along),
            (secant * self.slip.y).plus(newton_y, along),
            self.zz * self.slip.z,
        );

        [-(coulomb * x), -(coulomb * y)]
    }

    /// Sims' way: the law's impulse at the speeds before the velocity update, whatever the velocity
    /// update does.
    #[inline(always)]
    fn make_explicit(&mut self, lanes: R::Mask, friction: R) {
        let Vec3 { x, y, z } = self.slip;
        let normal = (-(self.damping * z)).max(R::zero());
        let secant =
            (friction * normal / (x * x + y * y).sqrt().max(R::splat(1e-12))).min(self.damping);
        self.base = Vec3::select(lanes, Vec3::new(-(secant * x), -(secant * y), normal), self.base);
        for gain in [&mut self.xx, &mut self.xy, &mut self.yy, &mut self.zz] {
            *gain = gain.only(!lanes);
        }
    }
}

/// The position and velocity of a solid's point against the ground.
pub(in crate::kernel) struct ContactKinematics<R: Real> {
    /// Those that have the point.
    pub lanes: R::Mask,
    pub arm: Vec3<R>,
    pub depth: R,
    /// With z along the normal.
    pub velocity: Vec3<R>,
}

impl<R: Real> GroundContact<R> {
    /// Sets up the law for this velocity update, and guesses the mode. Returns whether it presses
    /// in some lane, or `None` if it is out of reach in all.
    #[inline(always)]
    pub(in crate::kernel) fn prepare(
        &mut self,
        ContactKinematics { lanes, arm, depth, velocity }: ContactKinematics<R>,
        points: &ContactPoints<R>,
        shared: &mut Shared<R>,
    ) -> Option<bool> {
        shared.max_penetration = depth.only(lanes).max(shared.max_penetration);
        let (target_speed, stiffening) = contact_target(
            depth,
            shared.recovery_rate,
            shared.inverse_step,
            MAX_DEPENETRATION_SPEED,
        );
        self.arm = arm;
        self.slip = velocity - Vec3::new(self.anchor[0], self.anchor[1], target_speed);

        let last = self.impulse;
        let loaded = last.z.gt(R::zero());
        let near = lanes & shared.running & (loaded | self.slip.z.lt(R::splat(SPECULATIVE_SPEED)));
        if !near.any() {
            (self.impulse, self.anchor) = (Vec3::default(), [R::zero(); 2]);
            return None;
        }
        self.damping =
            (points.damping * R::select(shared.explicit, R::one(), stiffening)).only(near);
        let friction = points.friction.only(shared.friction_on);
        let landing = (-self.slip.z * points.guessed_mass).max(R::zero());
        let friction_limit = friction * R::select(loaded, last.z, landing);
        let touching = near & (loaded | self.slip.z.lt(R::zero()));
        if !touching.any() && !shared.any_explicit {
            (self.base, [self.xx, self.xy, self.yy, self.zz]) = Default::default();
            return Some(false);
        }
        let stuck = R::Mask::default();
        self.choose_mode(
            Iterate { change: Vec3::default(), touching, friction_limit, stuck },
            near,
        );
        if shared.any_explicit {
            self.make_explicit(shared.explicit, friction);
        }
        Some(touching.any())
    }

    /// Records what it gave for the point's `change` of velocity, and checks that against the law.
    /// Returns whether it would press in some lane in another pass.
    #[inline(always)]
    pub(in crate::kernel) fn check(
        &mut self,
        change: Vec3<R>,
        (points, shared): (&ContactPoints<R>, &Shared<R>),
        ModeCheck { stage, lanes, choose }: ModeCheck<R>,
        violations: &mut Violations<R>,
    ) -> bool {
        let slip = self.slip + change;
        let was_touching = self.zz.gt(R::zero());
        let may_touch =
            if stage >= Stage::Weaken { was_touching } else { self.damping.gt(R::zero()) };
        let touching = may_touch & slip.z.lt(R::zero());
        if !(touching | was_touching).any() && !shared.any_explicit {
            self.impulse.update(lanes, Vec3::default());
            return false;
        }

        let friction = points.friction.only(shared.friction_on);
        let newton = if stage == Stage::Newton { lanes } else { R::Mask::default() };
        let gave = Vec3::new(
            self.base.x.minus(self.xx, change.x).minus(self.xy, change.y),
            self.base.y.minus(self.xy, change.x).minus(self.yy, change.y),
            self.base.z.minus(self.zz, change.z),
        );
        self.impulse.update(lanes, gave);

        let normal = R::select(was_touching, gave.z, -slip.z * points.guessed_mass)
            .max(R::zero())
            .only(touching);
        // Friction that pushed along the slip has overshot a stop.
        let stuck = (gave.x * slip.x).plus(gave.y, slip.y).gt(R::zero()) & touching & newton;
        let mut iterate = Iterate { change, touching, friction_limit: friction * normal, stuck };
        if stage >= Stage::Secant {
            // Friction can drive a point in so hard that its contact pulls (Painlevé's paradox). Once
            // released it would pass through the ground, so it is first tried without friction.
            let rubs = (self.xx + self.yy).gt(R::zero());
            iterate.touching = touching | was_touching & rubs;
            if stage >= Stage::Weaken {
                iterate.friction_limit = iterate.friction_limit.only(rubs);
            }
        }
        let mut next = *self;
        let [x, y] = next.choose_mode(iterate, newton);
        let error = (x - gave.x).abs() + (y - gave.y).abs() + (normal - gave.z).abs();
        let missed = touching & slip.z.lt(shared.missed_speed);
        violations.inexact =
            violations.inexact | was_touching & error.gt(points.tolerance) | missed & !was_touching;
        violations.forbidden =
            violations.forbidden | (-gave.z).only(!touching).gt(points.tolerance.times(0.25));
        if choose {
            if shared.any_explicit {
                next.make_explicit(shared.explicit, friction);
            }
            self.base.update(lanes, next.base);
            self.xx.update(lanes, next.xx);
            self.xy.update(lanes, next.xy);
            self.yy.update(lanes, next.yy);
            self.zz.update(lanes, next.zz);
        }
        self.zz.gt(R::zero()).any()
    }

    #[inline(always)]
    pub(in crate::kernel) fn move_anchor(&mut self, rate: R) {
        // Stuck or sliding, the anchor spring takes over the friction from its damper.
        let (loaded, compliance) =
            (self.impulse.z.gt(R::zero()), R::one() / self.damping.nonzero());
        for (anchor, impulse) in self.anchor.iter_mut().zip([self.impulse.x, self.impulse.y]) {
            *anchor = anchor.plus((-*anchor).plus(impulse, compliance), rate).only(loaded);
        }
    }

    pub(in crate::kernel) fn set_state(&mut self, lane: usize, state: &GroundContactState) {
        self.impulse.set(lane, state.impulse);
        self.anchor[0].set(lane, state.anchor.x);
        self.anchor[1].set(lane, state.anchor.y);
    }

    pub(in crate::kernel) fn state(&self, lane: usize) -> GroundContactState {
        let anchor = DVec2::new(self.anchor[0].get(lane), self.anchor[1].get(lane));
        GroundContactState { impulse: self.impulse.get(lane), anchor }
    }
}
