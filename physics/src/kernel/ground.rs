//! Implicit penalty contact with the plane z = 0, with Coulomb friction.
//!
//! With w the point's velocity after the kick, less the velocity at which its springs would leave
//! it alone, and C the damping times the step, the impulse is −C w, cut to the friction cone.

use super::slot::Slot;
use super::{CONTACT_TIME, Faults, GROUND_STIFFNESS, Review, Shared, Stage};
use crate::ContactModel;
use crate::math::{Force, Mask, Mat3, Real, Sym3, Vec3};
use crate::model::Compiled;

/// A point is left out of a kick that would have to change its speed by more than this, in m/s,
/// to bring it to the ground.
const OUT_OF_REACH: f64 = 3.0;

/// The ground pushes a point out no faster than this, in m/s, so that a deep one is not launched.
const RECOVERY: f64 = 1.5;
/// An impulse may differ from its law by this share of the tree's weight over the step, on Earth.
/// It matters only at impacts and as modes change: a steady contact converges over the steps.
const TOLERANCE: f64 = 0.3;
/// A point that was left out of a pass may sink this many metres before the next kick.
const MISSED_DEPTH: f64 = 2e-3;
/// A point that lands is first guessed to have this share of the tree's mass behind it.
const LANDING_SHARE: f64 = 0.2;

/// The ground is stiff enough for all of a body's trees to stand on any one, if that is no more than
/// this many times the one's own mass. Beyond it, f32 would lose the tree beside its springs.
const HEAVIEST_LOAD: f64 = 300.0;

/// The outward speed at which a contact gives no force, and a factor on its damping.
///
/// Once in, that speed is where the spring and the damper cancel; before, it is the speed that just
/// closes the gap in this step. Where it would be over `fastest`, the damping rises instead, so
/// that a deep contact bears as much as ever but launches nothing.
#[inline(always)]
pub(super) fn yielding<R: Real>(
    depth: R,
    recovery_rate: R,
    inverse_step: R,
    fastest: f64,
) -> (R, R) {
    let speed = depth * R::select(depth.gt(R::zero()), recovery_rate, inverse_step);
    (speed.min(R::splat(fastest)), speed.times(1.0 / fastest).max(R::one()))
}

/// A contact's damping over its stiffness. An explicit spring is only stable if it takes a few steps to act.
fn contact_time(model: &Compiled, step: f64) -> f64 {
    CONTACT_TIME.max(if is_explicit(model) { 2.0 * step } else { step })
}

fn is_explicit(model: &Compiled) -> bool {
    model.world.contact_model == ContactModel::Explicit
}

impl<R: Real> Shared<R> {
    pub(super) fn set_ground(&mut self, lane: usize, model: &Compiled, step: f64) {
        let explicit = is_explicit(model);
        self.explicit.set(lane, explicit);
        self.recovery_rate.set(lane, 1.0 / contact_time(model, step));
        self.missed_speed
            .set(lane, if explicit { f64::NEG_INFINITY } else { -MISSED_DEPTH / step });
    }
}

impl<R: Real> Sole<R> {
    /// `corner_mass` is about the least mass that one footing has to stop.
    pub(super) fn set_springs(
        &mut self,
        lane: usize,
        model: &Compiled,
        tree_mass: f64,
        corner_mass: f64,
        step: f64,
    ) {
        let damping = GROUND_STIFFNESS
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

    pub(super) fn clear_springs(&mut self, lane: usize) {
        for number in [&mut self.damping, &mut self.tolerance, &mut self.guessed_mass] {
            number.set(lane, 0.0);
        }
    }
}

/// How a segment's solid meets the ground.
#[derive(Clone, Copy, Default)]
pub(super) struct Sole<R: Real> {
    /// The lanes that use each footing: a sphere has one, a capsule two and a box four.
    pub uses: [R::Mask; 4],
    pub friction: R,
    /// C
    damping: R,
    /// The impulse by which a footing may differ from its law.
    tolerance: R,
    /// Stands for the mass at a footing whose impulse has not been solved yet.
    guessed_mass: R,
    /// A bit for each footing that is within reach in some lane, and for each that presses.
    near: u32,
    pressing: u32,
}

/// One point of a solid against the ground.
#[derive(Clone, Copy, Default)]
pub(super) struct Footing<R: Real> {
    /// Given in the last pass.
    pub impulse: Vec3<R>,
    /// The force of the spring that holds a stuck point, over the damping.
    pub anchor: [R; 2],

    pub arm: Vec3<R>,
    /// C, or zero in a lane that is out of reach.
    damping: R,
    /// w, if the kick changed nothing.
    slip: Vec3<R>,
    /// In the present mode, the impulse is `base` − G × the point's change of velocity, with
    /// G = [xx xy 0; xy yy 0; 0 0 zz].
    base: Vec3<R>,
    xx: R,
    xy: R,
    yy: R,
    zz: R,
}

/// What the last pass, or the last step, says about a footing.
struct Evidence<R: Real> {
    /// The point's change of velocity.
    change: Vec3<R>,
    touching: R::Mask,
    /// μ N
    grip: R,
    /// Solve as stuck, whatever the slip.
    stuck: R::Mask,
}

impl<R: Real> Footing<R> {
    /// Linearises the friction law about the evidence, and returns the law's own impulse.
    ///
    /// In slip, the secant μ N / |w| only ever resists, but acts as an added mass. Newton's form
    /// takes that out along the slip, but can overshoot. As in Chan, Golub & Mulet's primal-dual
    /// method, we take out only as much as the last impulse already opposed the slip.
    #[inline(always)]
    fn choose_mode(&mut self, evidence: Evidence<R>, newton: R::Mask) -> [R; 2] {
        let Evidence { change, touching, grip, stuck } = evidence;
        let (x, y) = (self.slip.x + change.x, self.slip.y + change.y);
        let inverse_speed = R::one() / (x * x).plus(y, y).sqrt().max(R::splat(1e-12));
        let lawful = (grip * inverse_speed).min(self.damping);
        let secant = R::select(stuck, self.damping, lawful);
        let (ux, uy) = (x * inverse_speed, y * inverse_speed);
        let opposed = -(self.impulse.x * ux).plus(self.impulse.y, uy) * inverse_speed;
        let relief = opposed.clamp(R::zero(), secant).only(secant.lt(self.damping) & newton);
        let (relief_x, relief_y) = (relief * ux, relief * uy);
        (self.xx, self.xy, self.yy) =
            (secant.minus(relief_x, ux), -(relief_x * uy), secant.minus(relief_y, uy));
        self.zz = self.damping.only(touching);
        let along = (ux * change.x).plus(uy, change.y);
        self.base = -Vec3::new(
            (secant * self.slip.x).plus(relief_x, along),
            (secant * self.slip.y).plus(relief_y, along),
            self.zz * self.slip.z,
        );

        [-(lawful * x), -(lawful * y)]
    }

    /// Adds its part of Jᵀ G J to each block of the segment's inertia. This is
    /// `SpatialInertia::shift`, written out for the zeros of G.
    #[inline(always)]
    pub(super) fn add_linear(&self, m: &mut Sym3<R>, impulse: &mut Force<R>) {
        (m.xx, m.xy, m.yy, m.zz) = (m.xx + self.xx, m.xy + self.xy, m.yy + self.yy, m.zz + self.zz);
        *impulse = impulse.plus_at(self.arm, self.base);
    }

    /// B = r× G
    #[inline(always)]
    pub(super) fn add_coupling(&self, b: &mut Mat3<R>) {
        let &Self { arm: r, xx, xy, yy, zz, .. } = self;
        b.x = Vec3::new(
            b.x.x.minus(r.z, xy),
            b.x.y.plus(r.z, xx),
            b.x.z.plus(r.x, xy).minus(r.y, xx),
        );
        b.y = Vec3::new(
            b.y.x.minus(r.z, yy),
            b.y.y.plus(r.z, xy),
            b.y.z.plus(r.x, yy).minus(r.y, xy),
        );
        (b.z.x, b.z.y) = (b.z.x.plus(r.y, zz), b.z.y.minus(r.x, zz));
    }

    /// A = −r× G r×
    #[inline(always)]
    pub(super) fn add_angular(&self, a: &mut Sym3<R>) {
        let &Self { arm: r, xx, xy, yy, zz, .. } = self;
        let (xz, yz) = ((r.x * xy).minus(r.y, xx), (r.x * yy).minus(r.y, xy));
        a.xz = a.xz.minus(r.z, yz);
        a.yz = a.yz.plus(r.z, xz);
        a.zz = a.zz.plus(r.x, yz).minus(r.y, xz);
        let (height, zx) = (r.z * r.z, r.y * zz);
        a.xx = a.xx.plus(r.y, zx).plus(height, yy);
        a.xy = a.xy.minus(r.x, zx).minus(height, xy);
        a.yy = a.yy.plus(r.x * zz, r.x).plus(height, xx);
    }

    /// Sims' way: the law's impulse at the speeds before the kick, whatever the kick does.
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

impl<R: Real> Slot<R> {
    /// `height` is that of the tree's position.
    #[inline(always)]
    pub(super) fn prepare_footings(&mut self, shared: &mut Shared<R>, height: R) {
        let Self { frame, build, sole, bias, wiring, footings, .. } = self;
        (sole.near, sole.pressing) = (0, 0);
        if wiring.footings == 0 {
            return;
        }
        let friction = sole.friction.only(shared.friction_on);
        let along = frame.axes.x * build.core.x;
        let mut ends = [along, -along, along, along];
        if wiring.footings > 2 {
            // A box can only touch with the lower end of each of its four diagonals.
            let (y, z) = (frame.axes.y * build.core.y, frame.axes.z * build.core.z);
            ends = [along + (z + y), (z + y) - along, along + (z - y), (z - y) - along];
            for end in &mut ends {
                *end = Vec3::select(sole.uses[3] & end.z.gt(R::zero()), -*end, *end);
            }
        }
        let clearance = height + frame.anchor.z - build.radius;
        let swing_spin = bias.spin * bias.curve_time;
        for (k, footing) in footings[..wiring.footings].iter_mut().enumerate() {
            let end = frame.arm + ends[k];
            let depth = -(clearance + end.z);
            shared.max_penetration = depth.only(sole.uses[k]).max(shared.max_penetration);

            footing.arm = Vec3 { z: end.z - build.radius, ..end };
            let (yielding, stiffening) =
                yielding(depth, shared.recovery_rate, shared.inverse_step, RECOVERY);
            let [anchor_x, anchor_y] = footing.anchor;
            let velocity = bias.drift.at(footing.arm).plus_cross(swing_spin, bias.spin.cross(end));
            footing.slip = velocity - Vec3::new(anchor_x, anchor_y, yielding);

            let last = footing.impulse;
            let loaded = last.z.gt(R::zero());
            let near = sole.uses[k]
                & shared.running
                & (loaded | footing.slip.z.lt(R::splat(OUT_OF_REACH)));
            if !near.any() {
                (footing.impulse, footing.anchor) = (Vec3::default(), [R::zero(); 2]);

                continue;
            }
            footing.damping =
                (sole.damping * R::select(shared.explicit, R::one(), stiffening)).only(near);
            let landing = (-footing.slip.z * sole.guessed_mass).max(R::zero());
            let grip = friction * R::select(loaded, last.z, landing);
            let touching = near & (loaded | footing.slip.z.lt(R::zero()));
            let evidence =
                Evidence { change: Vec3::default(), touching, grip, stuck: R::Mask::default() };
            sole.near |= 1 << k;
            sole.pressing |= u32::from(evidence.touching.any()) << k;
            footing.choose_mode(evidence, near);
            if shared.any_explicit {
                footing.make_explicit(shared.explicit, friction);
            }
        }
    }

    #[inline(always)]
    pub(super) fn review_footings(
        &mut self,
        shared: &Shared<R>,
        Review { stage, choose }: Review,
        lanes: R::Mask,
        faults: &mut Faults<R>,
    ) {
        let friction = self.sole.friction.only(shared.friction_on);
        let newton = if stage == Stage::Newton { lanes } else { R::Mask::default() };
        let mut pressing = 0;
        for k in super::lanes_of(self.sole.near) {
            let footing = &mut self.footings[k % 4];
            let change = self.solve.change.at(footing.arm);
            let gave = Vec3::new(
                footing.base.x.minus(footing.xx, change.x).minus(footing.xy, change.y),
                footing.base.y.minus(footing.xy, change.x).minus(footing.yy, change.y),
                footing.base.z.minus(footing.zz, change.z),
            );
            footing.impulse.update(lanes, gave);

            let slip = footing.slip + change;
            let was_touching = footing.zz.gt(R::zero());
            let may_touch =
                if stage >= Stage::Weaken { was_touching } else { footing.damping.gt(R::zero()) };
            let touching = may_touch & slip.z.lt(R::zero());
            let normal = R::select(was_touching, gave.z, -slip.z * self.sole.guessed_mass)
                .max(R::zero())
                .only(touching);
            // Friction that pushed along the slip has overshot a stop.
            let stuck = (gave.x * slip.x).plus(gave.y, slip.y).gt(R::zero()) & touching & newton;
            pressing |= u32::from(touching.any()) << k;
            let mut discarded = *footing;
            let footing = if choose { footing } else { &mut discarded };
            let [x, y] = footing
                .choose_mode(Evidence { change, touching, grip: friction * normal, stuck }, newton);
            let error = (x - gave.x).abs() + (y - gave.y).abs() + (normal - gave.z).abs();
            let missed = touching & slip.z.lt(shared.missed_speed);
            faults.inexact = faults.inexact
                | was_touching & error.gt(self.sole.tolerance)
                | missed & !was_touching;
            faults.forbidden =
                faults.forbidden | (-gave.z).only(!touching).gt(self.sole.tolerance.times(0.25));
            if shared.any_explicit {
                footing.make_explicit(shared.explicit, friction);
            }
        }
        if choose {
            self.sole.pressing = if shared.any_explicit { self.sole.near } else { pressing };
        }
    }

    /// The footings that press in some lane.
    #[inline(always)]
    pub(super) fn pressing(&self) -> impl Iterator<Item = &Footing<R>> {
        super::lanes_of(self.sole.pressing).map(|index| &self.footings[index % 4])
    }

    /// Moves the anchors, and returns the ground's whole impulse about the segment's anchor.
    #[inline(always)]
    pub(super) fn commit_footings(&mut self, shared: &Shared<R>) -> Force<R> {
        let mut total = Force::default();
        let rate = shared.recovery_rate * shared.step;
        for k in super::lanes_of(self.sole.near) {
            let footing = &mut self.footings[k % 4];
            total = total.plus_at(footing.arm, footing.impulse);
            // Stuck or sliding, the anchor spring takes over the friction from its damper.
            let (loaded, compliance) =
                (footing.impulse.z.gt(R::zero()), R::one() / footing.damping.nonzero());
            for (anchor, impulse) in
                footing.anchor.iter_mut().zip([footing.impulse.x, footing.impulse.y])
            {
                *anchor = anchor.plus((-*anchor).plus(impulse, compliance), rate).only(loaded);
            }
        }
        total
    }
}
