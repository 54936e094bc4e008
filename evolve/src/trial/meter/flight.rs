//! The longest free flight, found from the path of the centre of mass alone, at no cost in poses.

use glam::DVec3;

use crate::trial::TrialPlan;

/// A flight of up to this many seconds is part of a gait. On Earth it would rise 4.9 m.
const LONGEST_HOP: f64 = 2.0;
/// So is one of up to this share of the trial, in which the gait is still seen to repeat.
const LONGEST_HOP_SHARE: f64 = 0.2;

/// Something at a time, in seconds.
#[derive(Clone, Copy)]
struct Sample {
    time: f64,
    value: f64,
}

/// Heights, velocities and gravity are along the normal of the ground's plane.
pub(super) struct FlightMeter {
    up: DVec3,
    gravity: f64,
    height: Sample,
    /// The mean between the last two heights.
    velocity: Option<Sample>,
    /// The seconds of the present flight, and of the longest.
    flight: f64,
    longest: f64,
}

impl FlightMeter {
    /// At time 0. `None` if there is no ground to fall to.
    pub(super) fn new(plan: &TrialPlan, centre: DVec3) -> Option<Self> {
        let up = plan.world.ground.as_ref()?.pose.orientation * DVec3::Z;
        let gravity = -plan.world.gravity.dot(up);
        let height = Sample { time: 0.0, value: centre.dot(up) };
        let meter = Self { up, gravity, height, velocity: None, flight: 0.0, longest: 0.0 };
        (gravity > 0.0).then_some(meter)
    }

    /// A creature is in flight while the ground bears less than half its weight: Δv/Δt < −g/2.
    pub(super) fn read(&mut self, time: f64, centre: DVec3) {
        if time == self.height.time {
            return;
        }
        let height = Sample { time, value: centre.dot(self.up) };
        let last = std::mem::replace(&mut self.height, height);
        let value = (height.value - last.value) / (time - last.time);
        let velocity = Sample { time: f64::midpoint(time, last.time), value };
        let Some(last) = self.velocity.replace(velocity) else { return };
        let interval = velocity.time - last.time;
        let is_flying = velocity.value - last.value < -0.5 * self.gravity * interval;
        self.flight = if is_flying { self.flight + interval } else { 0.0 };
        self.longest = self.longest.max(self.flight);
    }

    /// The measure `leap_penalty`, at the end of a trial that was planned to last `duration`.
    ///
    /// A flight of t seconds starts at v = g t / 2, and friction gives up to μ v along the ground.
    /// So a leap's speed grows as t. If it keeps a share (limit / t)², a longer one scores less.
    pub(super) fn leap_penalty(&self, duration: f64) -> f64 {
        // A flight that is under way lasts until it is back at the height that it left from.
        let velocity = self.velocity.filter(|_| self.flight > 0.0).map_or(0.0, |it| it.value);
        let longest = self.longest.max(2.0 * (self.flight + velocity / self.gravity));
        let kept = LONGEST_HOP.max(LONGEST_HOP_SHARE * duration) / longest;
        (1.0 - kept * kept).max(0.0)
    }
}
