//! One ball on the ground: a spring that pushes it out, and Coulomb's friction.
//!
//! Friction is a spring to an anchor until it pulls with μN, and a constant force beyond. That is
//! the gradient of a convex energy, so a minimum is a state in which no ball that sticks would slip.

use glam::{DMat3, DVec3};

use super::BALL_RADIUS;
use super::matrix::outer;
use crate::Ground;

/// Of the ground, both into it and along it, in N/m.
pub(super) const STIFFNESS: f64 = 50_000.0;
/// On the way to rest, a ball keeps its anchor unless it rises this many metres. A lesser hop is
/// the solver's own, and must not let the ball slip for free.
const LEAST_HOP: f64 = 5e-4;

#[derive(Clone, Debug)]
pub(super) struct BallContact {
    /// The ball touches where `normal · position` is less than `level`.
    pub(super) normal: DVec3,
    level: f64,
    /// μN, as last estimated.
    limit: f64,
    /// `None` in the air.
    anchor: Option<DVec3>,
    /// The expected friction, as a share of −`limit`. Keeping it apart from the slip lets Newton's
    /// method cross between stick and slip in a few steps (Chan, Golub & Mulet 1999).
    dual: DVec3,
    /// How far `limit` was last found to be out, and the share of that by which it moved.
    correction: (f64, f64),
}

impl BallContact {
    /// In the air, above the ground's plane if there is one.
    pub(super) fn new(ground: Option<&Ground>) -> Self {
        let normal = ground.map_or(DVec3::Z, |ground| ground.pose.orientation * DVec3::Z);
        let level = ground.map_or(f64::MIN, |it| normal.dot(it.pose.position) + BALL_RADIUS);
        Self { normal, level, limit: 0.0, anchor: None, dual: DVec3::ZERO, correction: (0.0, 1.0) }
    }

    /// Negative in the air.
    pub(super) fn depth(&self, at: DVec3) -> f64 {
        self.level - self.normal.dot(at)
    }

    /// N
    fn load(&self, at: DVec3) -> f64 {
        STIFFNESS * self.depth(at).max(0.0)
    }

    /// The way from the anchor along the ground, and how far the spring can stretch.
    fn slip(&self, at: DVec3) -> (DVec3, f64) {
        let way = self.anchor.map(|anchor| (at - anchor).reject_from_normalized(self.normal));
        (way.unwrap_or_default(), self.limit * (1.0 / STIFFNESS))
    }

    pub(super) fn energy(&self, at: DVec3) -> f64 {
        let (depth, (slip, reach)) = (self.depth(at).max(0.0), self.slip(at));
        let (distance, stretch) = (slip.length(), slip.length().min(reach));
        STIFFNESS * (0.5 * depth * depth + stretch * (distance - 0.5 * stretch))
    }

    pub(super) fn force(&self, at: DVec3) -> DVec3 {
        let (slip, reach) = self.slip(at);
        self.load(at) * self.normal - STIFFNESS * slip.clamp_length_max(reach)
    }

    /// The force's rate of change, negated. It is never indefinite.
    pub(super) fn stiffness(&self, at: DVec3) -> DMat3 {
        if self.anchor.is_none() {
            return DMat3::ZERO;
        }
        let (across, (slip, reach)) = (outer(self.normal, self.normal), self.slip(at));
        let pressing = if self.depth(at) > 0.0 { across * STIFFNESS } else { DMat3::ZERO };
        let (along, distance) = (DMat3::IDENTITY - across, slip.length());
        if self.limit == 0.0 {
            pressing
        } else if distance <= reach {
            pressing + along * STIFFNESS
        } else {
            let turned = outer(self.dual, slip / distance);
            pressing + (along - (turned + turned.transpose()) * 0.5) * (self.limit / distance)
        }
    }

    /// How far its friction is from what Coulomb's law gives for its present load, in newtons.
    pub(super) fn error(&self, at: DVec3, friction: f64) -> f64 {
        let pull = STIFFNESS * self.slip(at).0.length();
        (pull.min(self.limit) - pull.min(friction * self.load(at))).abs()
    }

    /// Moves the limit toward μN. Shorter moves calm a ball that would lift and land by turns.
    pub(super) fn correct(&mut self, at: DVec3, friction: f64) {
        let (miss, (last, share)) = (friction * self.load(at) - self.limit, self.correction);
        let share = if miss * last < 0.0 { 0.5 * share } else { (1.5 * share).min(1.0) };
        self.limit += share * miss;
        self.correction = (miss, share);
    }

    /// Notes that the ball has come to `at`. If it has landed, it holds there with a force of up
    /// to `hold` until its load is known.
    pub(super) fn touch_down(&mut self, at: DVec3, hold: f64) {
        let depth = self.depth(at);
        if self.anchor.is_none() && depth > 0.0 {
            (self.anchor, self.limit, self.dual) = (Some(at), hold, DVec3::ZERO);
        } else if depth < -LEAST_HOP {
            (self.anchor, self.limit) = (None, 0.0);
        }
    }

    /// Notes that the ball was asked to move by `step` from `from`.
    pub(super) fn update_dual(&mut self, from: DVec3, step: DVec3) {
        if self.limit == 0.0 {
            return;
        }
        let ((slip, reach), step) = (self.slip(from), step.reject_from_normalized(self.normal));
        let distance = slip.length();
        let outward = if distance > reach { slip.dot(step) / distance } else { 0.0 };
        self.dual =
            ((slip + step - self.dual * outward) / distance.max(reach)).clamp_length_max(1.0);
    }

    /// At rest, drags the anchor after a ball that has slipped. That is where friction's work is lost.
    pub(super) fn settle(&mut self, at: DVec3, friction: f64) {
        let (slip, reach) = self.slip(at);
        self.anchor = (self.depth(at) > 0.0).then(|| at - slip.clamp_length_max(reach));
        (self.limit, self.correction) = (friction * self.load(at), (0.0, 1.0));
    }
}
