//! One ball on the ground: a penalty spring that pushes it out, and Coulomb's friction.
//!
//! Friction is a spring to an anchor until it pulls with μN, and a constant force beyond. That is
//! the gradient of a convex energy, so a minimum is a state in which no ball that sticks would slip.

use glam::{DVec3, DVec4};

use super::BALL_RADIUS;
use super::block::{Block, dot, length};
use crate::world::Ground;

/// Of the ground, both into it and along it, in N/m.
pub(super) const STIFFNESS: f64 = 50_000.0;
/// On the way to rest, a ball keeps its anchor unless it rises this many metres. A lesser hop is
/// the solver's own, and must not let the ball slip for free.
const LEAST_HOP: f64 = 5e-4;

#[derive(Clone, Copy, Debug)]
pub(super) struct BallContact {
    /// The ball touches where `normal · position` is less than `level`.
    pub(super) normal: DVec4,
    level: f64,
    /// μN, as last estimated.
    limit: f64,
    /// `None` in the air.
    anchor: Option<DVec4>,
    /// The expected friction, as a share of −`limit`. Keeping it apart from the slip lets Newton's
    /// method cross between stick and slip in a few steps (Chan, Golub & Mulet 1999).
    dual: DVec4,
    /// How far `limit` was last found to be out, and the share of that by which it moved.
    correction: (f64, f64),
    /// Where the ball is now: how deep (negative in the air), and its way from the anchor.
    pub(super) depth: f64,
    slip: DVec4,
    distance: f64,
}

#[inline(always)]
fn clamp_length(vector: DVec4, most: f64) -> DVec4 {
    if dot(vector, vector) > most * most { most * (vector / length(vector)) } else { vector }
}

impl BallContact {
    /// In the air, above the ground's plane if there is one.
    pub(super) fn new(ground: Option<&Ground>) -> Self {
        let normal = ground.map_or(DVec3::Z, |ground| ground.pose.orientation * DVec3::Z);
        Self {
            normal: normal.extend(0.0),
            level: ground.map_or(f64::MIN, |it| normal.dot(it.pose.position) + BALL_RADIUS),
            limit: 0.0,
            anchor: None,
            dual: DVec4::ZERO,
            correction: (0.0, 1.0),
            depth: f64::MIN,
            slip: DVec4::ZERO,
            distance: 0.0,
        }
    }

    /// Whether it feels any force.
    #[inline(always)]
    pub(super) fn is_active(&self) -> bool {
        self.anchor.is_some()
    }

    #[inline(always)]
    fn tangential(&self, vector: DVec4) -> DVec4 {
        vector - self.normal * dot(vector, self.normal)
    }

    /// The depth, the slip and its length, if the ball were at `at`.
    #[inline(always)]
    fn measure(&self, at: DVec4) -> (f64, DVec4, f64) {
        let depth = self.level - dot(self.normal, at);
        let Some(anchor) = self.anchor else { return (depth, DVec4::ZERO, 0.0) };
        let slip = self.tangential(at - anchor);
        (depth, slip, length(slip))
    }

    /// N
    #[inline(always)]
    fn load(&self) -> f64 {
        STIFFNESS * self.depth.max(0.0)
    }

    /// How far the friction's spring can stretch.
    #[inline(always)]
    fn reach(&self) -> f64 {
        self.limit * (1.0 / STIFFNESS)
    }

    #[inline(always)]
    fn energy_of(&self, depth: f64, distance: f64) -> f64 {
        let (depth, stretch) = (depth.max(0.0), distance.min(self.reach()));
        STIFFNESS * (0.5 * depth * depth + stretch * (distance - 0.5 * stretch))
    }

    #[inline(always)]
    pub(super) fn energy(&self) -> f64 {
        self.energy_of(self.depth, self.distance)
    }

    #[inline(always)]
    pub(super) fn energy_at(&self, at: DVec4) -> f64 {
        let (depth, _, distance) = self.measure(at);
        self.energy_of(depth, distance)
    }

    #[inline(always)]
    pub(super) fn force(&self) -> DVec4 {
        self.load() * self.normal - STIFFNESS * clamp_length(self.slip, self.reach())
    }

    /// The force's rate of change, negated, if it is active. It is never indefinite.
    #[inline(always)]
    pub(super) fn stiffness(&self) -> Block {
        let across = Block::outer(self.normal, self.normal);
        let mut total = if self.depth > 0.0 { across * STIFFNESS } else { Block::default() };
        let mut along = Block::diagonal(1.0);
        along -= across;
        if self.limit != 0.0 && self.distance <= self.reach() {
            total += along * STIFFNESS;
        } else if self.limit != 0.0 {
            let direction = self.slip / self.distance;
            let mut turned = Block::outer(self.dual, direction);
            turned += Block::outer(direction, self.dual);
            along -= turned * 0.5;
            total += along * (self.limit / self.distance);
        }
        total
    }

    /// How far its friction is from what Coulomb's law gives for its present load, in newtons.
    #[inline(always)]
    pub(super) fn error(&self, friction: f64) -> f64 {
        let pull = STIFFNESS * self.distance;
        (pull.min(self.limit) - pull.min(friction * self.load())).abs()
    }

    /// Moves the limit toward μN. Shorter moves calm a ball that would lift and land by turns.
    #[inline(always)]
    pub(super) fn correct(&mut self, friction: f64) {
        let (miss, (last, share)) = (friction * self.load() - self.limit, self.correction);
        let share = if miss * last < 0.0 { 0.5 * share } else { (1.5 * share).min(1.0) };
        self.limit += share * miss;
        self.correction = (miss, share);
    }

    /// Notes that the ball has come to `at`. If it has landed, it holds there with a force of up
    /// to `hold` until its load is known.
    #[inline(always)]
    pub(super) fn move_to(&mut self, at: DVec4, hold: f64) {
        (self.depth, self.slip, self.distance) = self.measure(at);
        if self.anchor.is_none() && self.depth > 0.0 {
            (self.anchor, self.limit, self.dual) = (Some(at), hold, DVec4::ZERO);
        } else if self.depth < -LEAST_HOP {
            (self.anchor, self.limit, self.slip, self.distance) = (None, 0.0, DVec4::ZERO, 0.0);
        }
    }

    /// Notes that the ball was asked to move by `step`.
    #[inline(always)]
    pub(super) fn update_dual(&mut self, step: DVec4) {
        if self.limit == 0.0 {
            return;
        }
        let (Self { slip, distance, dual, .. }, reach) = (*self, self.reach());
        let step = self.tangential(step);
        let outward = if distance > reach { dot(slip, step) / distance } else { 0.0 };
        self.dual = clamp_length((slip + step - dual * outward) / distance.max(reach), 1.0);
    }

    /// At rest, drags the anchor after a ball that has slipped. That is where friction's work is lost.
    #[inline(always)]
    pub(super) fn settle(&mut self, at: DVec4, friction: f64) {
        let (depth, slip, _) = self.measure(at);
        self.anchor = (depth > 0.0).then_some(at - clamp_length(slip, self.reach()));
        (self.depth, self.slip, self.distance) = self.measure(at);
        (self.limit, self.correction) = (friction * self.load(), (0.0, 1.0));
    }
}
