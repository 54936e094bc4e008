//! One ball on the ground: a spring that pushes it out, and Coulomb's friction.
//!
//! Friction is a spring to an anchor until it pulls with μN, and a constant force beyond. That is
//! the gradient of a convex energy, so a minimum is a state in which no ball that sticks would slip.

use glam::{DMat3, DVec3};

use super::matrix::outer;

/// Of the ground, both into it and along it, in N/m.
pub(super) const STIFFNESS: f64 = 50_000.0;

#[derive(Clone, Debug)]
pub(super) struct Grip {
    /// The ball touches where `normal · position` is less than `level`.
    pub(super) normal: DVec3,
    pub(super) level: f64,
    /// μN, as last estimated.
    pub(super) limit: f64,
    anchor: DVec3,
    /// The expected friction, as a share of −`limit`. Keeping it apart from the slip lets Newton's
    /// method cross between stick and slip in a few steps (Chan, Golub & Mulet 1999).
    dual: DVec3,
}

impl Grip {
    /// Far above any ground.
    pub(super) fn new(at: DVec3) -> Self {
        Self {
            normal: DVec3::Z,
            level: f64::NEG_INFINITY,
            limit: 0.0,
            anchor: at,
            dual: DVec3::ZERO,
        }
    }

    /// Negative in the air.
    pub(super) fn depth(&self, at: DVec3) -> f64 {
        self.level - self.normal.dot(at)
    }

    /// N
    pub(super) fn load(&self, at: DVec3) -> f64 {
        STIFFNESS * self.depth(at).max(0.0)
    }

    /// The way from the anchor along the ground, and how far the spring can stretch.
    fn slip(&self, at: DVec3) -> (DVec3, f64) {
        ((at - self.anchor).reject_from_normalized(self.normal), self.limit / STIFFNESS)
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

    /// Notes that the ball was asked to move by `step` from `from`, and has come to `to`.
    pub(super) fn follow(&mut self, from: DVec3, step: DVec3, to: DVec3) {
        if self.limit == 0.0 {
            // It will stick where it lands.
            if self.depth(from) <= 0.0 {
                self.anchor = to;
            }
            return;
        }
        let ((slip, reach), step) = (self.slip(from), step.reject_from_normalized(self.normal));
        let distance = slip.length();
        let outward = if distance > reach { slip.dot(step) / distance } else { 0.0 };
        self.dual =
            ((slip + step - self.dual * outward) / distance.max(reach)).clamp_length_max(1.0);
    }

    /// Drags the anchor after a ball that has slipped. That is where friction's work is lost.
    pub(super) fn settle(&mut self, at: DVec3) {
        let (slip, reach) = self.slip(at);
        self.anchor = at - slip.clamp_length_max(reach);
    }
}
