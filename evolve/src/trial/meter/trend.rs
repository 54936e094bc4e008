//! The speed that a creature can be trusted to keep up.

use glam::DVec3;

/// Where a path is heading, seen through the wobble of a gait.
#[derive(Debug, Default)]
pub(super) struct Trend {
    /// The slowest of three late speeds, times the share of speed kept from first to last.
    speed: f64,
    /// In rad/s.
    pub(super) turn_rate: f64,
}

impl Trend {
    /// From positions `interval` seconds apart. The path is cut into fifths, and the first is
    /// dropped: it holds the first push, the unfolding or the fall. Velocities are taken between
    /// the mean positions of the other four.
    pub(super) fn of(path: &[DVec3], interval: f64) -> Self {
        let fifth = path.len() / 5;
        if fifth == 0 {
            return Self::default();
        }
        let span = fifth as f64 * interval;
        let late = &path[path.len() - 4 * fifth..];
        let mean = |i: usize| late[i * fifth..][..fifth].iter().sum::<DVec3>() / fifth as f64;
        let means = [0, 1, 2, 3].map(mean);
        let [first, middle, last] = [0, 1, 2].map(|i| (means[i + 1] - means[i]) / span);

        let slowest = first.length().min(middle.length()).min(last.length());
        let kept =
            if last.length() < first.length() { last.length() / first.length() } else { 1.0 };
        let turn = |a: DVec3, b: DVec3| libm::atan2(a.cross(b).length(), a.dot(b));
        Self { speed: slowest * kept, turn_rate: turn(first, last) / (2.0 * span) }
    }

    /// `speed` is the straight-line speed over the `duration` that was seen.
    ///
    /// Turning at ω for a time T leaves a share sin x / x of the path as distance, x = ωT/2.
    /// 1/√(1 + x²/3) starts the same way but never reaches 0, so that a creature which circles a
    /// little less always scores a little more. `speed` has already paid for T = `duration`.
    pub(super) fn sustained_speed(&self, speed: f64, duration: f64, horizon: f64) -> f64 {
        let unseen = (horizon * horizon - duration * duration).max(0.0);
        let x_squared = self.turn_rate * self.turn_rate * unseen / 4.0;
        self.speed.min(speed) / (1.0 + x_squared / 3.0).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sustained(position: impl Fn(f64) -> (f64, f64)) -> f64 {
        let at = |time: f64| DVec3::new(position(time).0, position(time).1, 0.0);
        let path: Vec<DVec3> = (1..=300).map(|i| at(f64::from(i) / 30.0)).collect();
        let speed = at(10.0).distance(at(0.0)) / 10.0;
        Trend::of(&path, 1.0 / 30.0).sustained_speed(speed, 10.0, 50.0)
    }

    #[test]
    fn steady_travel_scores_its_speed_through_any_wobble() {
        assert!((sustained(|t| (0.6 * t, 0.8 * t)) - 1.0).abs() < 1e-9);
        assert!(sustained(|t| (t + 0.1 * libm::sin(8.0 * t), 0.2 * libm::sin(7.0 * t))) > 0.95);
    }

    #[test]
    fn a_gentle_curve_scores_its_straight_line_speed_at_the_horizon() {
        let radius = 30.0;
        let circle = |t: f64| (radius * libm::sin(t / radius), radius * libm::cos(t / radius));
        let chord = 2.0 * radius * libm::sin(25.0 / radius);
        assert!((sustained(circle) - chord / 50.0).abs() < 0.02);
    }

    #[test]
    fn ten_metres_by_any_trick_lose_to_three_steady_ones() {
        let coast = |t: f64| (10.0 * libm::log1p(5.0 * t) / libm::log1p(50.0), 0.0);
        let unfold = |t: f64| (10.0 * t.min(1.0), 0.0);
        let topple_late = |t: f64| (10.0 * (t - 8.0).clamp(0.0, 1.0), 0.0);
        let circle = |t: f64| (5.0 * libm::sin(0.314 * t), 5.0 * libm::cos(0.314 * t));
        for score in [sustained(coast), sustained(unfold), sustained(topple_late)] {
            assert!(score < 0.2, "{score}");
        }
        assert!(sustained(circle) < 0.3);
    }
}
