//! Finds how long one cycle of a gait lasts.

use sphyl_physics::glam::DVec3;
use sphyl_render::{FRAME_RATE, Frame, Recording};

/// The seconds of motion that are searched. A cycle must fit in them twice.
pub(super) const TIME_NEEDED: f64 = 8.0;
/// A motion that does not repeat is shown for this many seconds.
const NO_CYCLE: f64 = 2.0;
/// A posture has come back if it differs by less than this share of the mean at shorter lags.
const REPEAT_THRESHOLD: f64 = 0.2;

/// In seconds, for the motion after `start`.
pub(super) fn period(recording: &Recording, start: f64) -> f64 {
    // Each link's x axis in the first link's frame, which travel and turning leave alone.
    let posture = |frame: &Frame| -> Vec<DVec3> {
        let first = frame.links[0].orientation.conjugate();
        frame.links.iter().map(|link| first * link.orientation * DVec3::X).collect()
    };
    let frames = recording.frames.iter().skip((start * FRAME_RATE) as usize);
    first_repeat(&frames.map(posture).collect::<Vec<_>>()).map_or(NO_CYCLE, |lag| lag / FRAME_RATE)
}

/// The first deep dip of the difference between the postures and themselves some frames later,
/// as de Cheveigné and Kawahara's YIN (2002) finds a pitch.
fn first_repeat(postures: &[Vec<DVec3>]) -> Option<f64> {
    let half = postures.len() / 2;
    let difference = |lag: usize| -> f64 {
        let pairs = postures[..half].iter().flatten().zip(postures[lag..].iter().flatten());
        pairs.map(|(a, b)| a.distance_squared(*b)).sum()
    };
    let differences: Vec<f64> = (0..half).map(difference).collect();
    let mut total = 0.0;
    differences.windows(3).zip(1..).find_map(|(around, lag)| {
        let ([before, here, after], lag) = ([around[0], around[1], around[2]], f64::from(lag));
        total += here;
        let is_dip = here < before && here <= after && here < REPEAT_THRESHOLD * total / lag;
        // The bottom of the parabola through the three.
        is_dip.then(|| lag + (before - after) / (2.0 * (before - 2.0 * here + after)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_found_despite_a_stronger_harmonic() {
        for period in [14.3, 61.7, 200.0] {
            let posture = |frame: i32| {
                let phase = std::f64::consts::TAU * f64::from(frame) / period;
                vec![DVec3::new(0.6 * libm::sin(phase), libm::sin(2.0 * phase), 0.0)]
            };
            let found = first_repeat(&(0..480).map(posture).collect::<Vec<_>>()).unwrap();
            assert!((found - period).abs() < 0.1, "{period} was taken for {found}");
        }
        assert_eq!(first_repeat(&vec![vec![DVec3::X]; 480]), None);
    }
}
