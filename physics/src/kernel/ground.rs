//! Implicit penalty contact with the plane z = 0, with Coulomb friction.
//!
//! With w the point's velocity after the kick, less the velocity at which its springs would leave
//! it alone, and C the damping times the step, the impulse is −C w, cut to the friction cone.

use super::slot::Slot;
use super::{Faults, Kernel, Shared, Stage, tuning};
use crate::math::{Force, Mask, Mat3, Real, SpatialInertia, Sym3, Vec3};

/// A point is left out of a kick that would have to change its speed by more than this, in m/s,
/// to bring it to the ground.
const OUT_OF_REACH: f64 = 3.0;

/// The outward speed at which a contact gives no force. Once in, that is where the spring and the
/// damper cancel; before, it is the speed that just closes the gap in this step.
#[inline(always)]
pub(super) fn yield_speed<R: Real>(depth: R, recovery_rate: R, inverse_step: R) -> R {
    depth * R::select(depth.gt(R::zero()), recovery_rate, inverse_step)
}

/// How a segment's solid meets the ground.
#[derive(Clone, Copy, Default)]
pub(super) struct Sole<R: Real> {
    /// The lanes that use each footing: a sphere has one, a capsule two and a box four.
    pub uses: [R::Mask; 4],
    pub friction: R,
    /// C
    pub damping: R,
}

/// One point of a solid against the ground.
#[derive(Clone, Copy, Default)]
pub(super) struct Footing<R: Real> {
    /// Given in the last pass.
    pub impulse: Vec3<R>,
    /// The force of the spring that holds a stuck point, over the damping.
    pub anchor: [R; 2],

    /// Whether any lane is within reach, and whether any presses.
    near: bool,
    pressing: bool,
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
    fn choose_mode(&mut self, evidence: Evidence<R>, newton: bool) -> [R; 2] {
        let Evidence { change, touching, grip, stuck } = evidence;
        let (x, y) = (self.slip.x + change.x, self.slip.y + change.y);
        let inverse_speed = R::one() / (x * x + y * y).sqrt().max(R::splat(1e-12));
        let lawful = (grip * inverse_speed).min(self.damping);
        let secant = R::select(stuck, self.damping, lawful);
        let (ux, uy) = (x * inverse_speed, y * inverse_speed);
        let opposed = -(self.impulse.x * ux + self.impulse.y * uy) * inverse_speed;
        let relief = opposed.clamp(R::zero(), secant).only(secant.lt(self.damping));
        let relief = if newton { relief } else { R::zero() };
        (self.xx, self.xy, self.yy) =
            (secant - relief * ux * ux, -(relief * ux * uy), secant - relief * uy * uy);
        self.zz = self.damping.only(touching);
        self.base = Vec3::new(
            self.xx * change.x + self.xy * change.y - secant * x,
            self.xy * change.x + self.yy * change.y - secant * y,
            -(self.zz * self.slip.z),
        );
        self.pressing = touching.any();
        [-(lawful * x), -(lawful * y)]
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
        self.pressing = true;
    }
}

impl<R: Real> Kernel<R> {
    #[inline(always)]
    pub(super) fn prepare_ground(&mut self) {
        let shared = &mut self.shared;
        let (half_step, inverse_step) = (shared.step.times(0.5), R::one() / shared.step.nonzero());
        let any_explicit = shared.explicit.any();
        for tree in &self.trees {
            for slot in &mut self.slots[tree.slots.clone()] {
                let Slot { frame, build, sole, bias, wiring, footings, .. } = slot;
                let friction = sole.friction.only(shared.friction_on);
                let (x, y, z) = (
                    frame.axes.x * build.core.x,
                    frame.axes.y * build.core.y,
                    frame.axes.z * build.core.z,
                );
                let ends = [x + y + z, y - x + z, x - y + z, z - x - y];
                for (k, footing) in footings[..wiring.footings].iter_mut().enumerate() {
                    // A box can only touch with the lower end of each of its four diagonals.
                    let flip = sole.uses[3] & ends[k].z.gt(R::zero());
                    let end = frame.arm + Vec3::select(flip, -ends[k], ends[k]);
                    let depth = build.radius - (tree.position.z + frame.anchor.z + end.z);
                    shared.max_penetration = depth.only(sole.uses[k]).max(shared.max_penetration);

                    footing.arm = Vec3 { z: end.z - build.radius, ..end };
                    let swing = bias.spin.cross(bias.spin.cross(end)) * half_step;
                    let yielding = yield_speed(depth, shared.recovery_rate, inverse_step);
                    let [anchor_x, anchor_y] = footing.anchor;
                    footing.slip = bias.drift.at(footing.arm) + swing
                        - Vec3::new(anchor_x, anchor_y, yielding);

                    let last = footing.impulse;
                    let loaded = last.z.gt(R::zero());
                    let near = sole.uses[k]
                        & shared.running
                        & (loaded | footing.slip.z.lt(R::splat(OUT_OF_REACH)));
                    footing.near = near.any();
                    if !footing.near {
                        (footing.impulse, footing.anchor) = (Vec3::default(), [R::zero(); 2]);
                        footing.pressing = false;
                        continue;
                    }
                    footing.damping = sole.damping.only(near);
                    let landing = (-footing.slip.z * shared.guessed_mass).max(R::zero());
                    let grip = friction * R::select(loaded, last.z, landing);
                    let evidence = Evidence {
                        change: Vec3::default(),
                        touching: near & (loaded | footing.slip.z.lt(R::zero())),
                        grip,
                        stuck: loaded
                            & (last.x * last.x + last.y * last.y).lt((grip * grip).times(0.8)),
                    };
                    footing.choose_mode(evidence, true);
                    if any_explicit {
                        footing.make_explicit(shared.explicit, friction);
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn review_ground(&mut self, stage: Stage, lanes: R::Mask, faults: &mut Faults<R>) {
        let shared = &self.shared;
        let any_explicit = shared.explicit.any();
        let (mut error, mut pull) = (R::zero(), R::zero());
        for tree in &self.trees {
            for slot in &mut self.slots[tree.slots.clone()] {
                let friction = slot.sole.friction.only(shared.friction_on);
                for footing in &mut slot.footings[..slot.wiring.footings] {
                    if !footing.near {
                        continue;
                    }
                    let change = slot.solve.change.at(footing.arm);
                    let gave = footing.base
                        - Vec3::new(
                            footing.xx * change.x + footing.xy * change.y,
                            footing.xy * change.x + footing.yy * change.y,
                            footing.zz * change.z,
                        );
                    footing.impulse = Vec3::select(lanes, gave, footing.impulse);

                    let slip = footing.slip + change;
                    let was_touching = footing.zz.gt(R::zero());
                    let may_touch = if stage >= Stage::Weaken {
                        was_touching
                    } else {
                        footing.damping.gt(R::zero())
                    };
                    let touching = may_touch & slip.z.lt(R::zero());
                    let normal = R::select(was_touching, gave.z, -slip.z * shared.guessed_mass)
                        .max(R::zero())
                        .only(touching);
                    let grip = friction * normal;
                    // Friction that pushed along the slip has overshot a stop.
                    let reversed = (gave.x * slip.x + gave.y * slip.y).gt(R::zero());
                    let stuck = if stage == Stage::Newton && tuning().k[3] > 0.0 {
                        reversed & touching
                    } else {
                        R::Mask::default()
                    };
                    let [x, y] = footing.choose_mode(
                        Evidence { change, touching, grip, stuck },
                        stage == Stage::Newton,
                    );
                    error = ((x - gave.x).abs() + (y - gave.y).abs() + (normal - gave.z).abs())
                        .max(error);
                    pull = (-gave.z).only(!touching).max(pull);
                    if any_explicit {
                        footing.make_explicit(shared.explicit, friction);
                    }
                }
            }
        }
        super::stat(8, (error.gt(shared.tolerance) & lanes).bits().count_ones());
        super::stat(9, (pull.gt(shared.tolerance.times(0.25)) & lanes).bits().count_ones());
        faults.inexact = faults.inexact | error.gt(shared.tolerance) & !shared.explicit;
        faults.forbidden = faults.forbidden | pull.gt(shared.tolerance.times(0.25));
    }
}

impl<R: Real> Slot<R> {
    /// Adds Jᵀ G J to the segment's inertia, and each base impulse to its own.
    #[inline(always)]
    pub(super) fn add_footings(&mut self) {
        for footing in &self.footings[..self.wiring.footings] {
            if !footing.pressing {
                continue;
            }
            // `SpatialInertia::seen_from`, written out for the zeros of G.
            let &Footing { arm: r, xx, xy, yy, zz, .. } = footing;
            let coupling = Mat3 {
                x: Vec3::new(-(r.z * xy), r.z * xx, r.x * xy - r.y * xx),
                y: Vec3::new(-(r.z * yy), r.z * xy, r.x * yy - r.y * xy),
                z: Vec3::new(r.y * zz, -(r.x * zz), R::zero()),
            };
            self.solve.inertia += SpatialInertia {
                angular: coupling.transpose().crossed_by(r).symmetric(),
                coupling,
                linear: Sym3 { xx, xy, yy, zz, ..Sym3::default() },
            };
            self.solve.impulse += Force::acting_at(r, footing.base);
        }
    }

    /// Moves the anchors, and returns the ground's whole impulse about the segment's anchor.
    #[inline(always)]
    pub(super) fn commit_footings(&mut self, shared: &Shared<R>) -> Force<R> {
        let mut total = Force::default();
        let (rate, compliance) =
            (shared.recovery_rate * shared.step, R::one() / self.sole.damping.nonzero());
        for footing in &mut self.footings[..self.wiring.footings] {
            if footing.near {
                total += Force::acting_at(footing.arm, footing.impulse);
                // Stuck or sliding, the anchor spring takes over the friction from its damper.
                let loaded = footing.impulse.z.gt(R::zero());
                for (anchor, impulse) in
                    footing.anchor.iter_mut().zip([footing.impulse.x, footing.impulse.y])
                {
                    *anchor = (*anchor + (impulse * compliance - *anchor) * rate).only(loaded);
                }
            }
        }
        total
    }
}
