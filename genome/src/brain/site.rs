//! The sensors that sit at a point of a link, and perhaps look one way from it.

use glam::DVec3;
use sphyl_physics::{Pose, Simulation};

const MICROMETRES: f64 = 1e6;
/// A whisker's ball touches the ground from this many metres above it, so that resting on it counts.
const SKIN: f64 = 0.005;
/// What a pressed whisker gives for each metre of depth.
const PRESSURE: f64 = 10.0;

/// Where a sensor sits: a ball on a link, and a line from its centre. It is kept in whole
/// micrometres, so that sensors can be sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SensorSite {
    centre: [i32; 3],
    line: [i32; 3],
    radius: i32,
}

fn metres(vector: [i32; 3]) -> DVec3 {
    DVec3::from_array(vector.map(f64::from)) / MICROMETRES
}

impl SensorSite {
    /// In the link's frame, in metres.
    pub fn new(centre: DVec3, line: DVec3, radius: f64) -> Self {
        let whole = |length: f64| libm::round(length * MICROMETRES) as i32;
        let [centre, line] = [centre, line].map(|vector| vector.to_array().map(whole));
        Self { centre, line, radius: whole(radius) }
    }

    pub(super) fn tilt(self, link: Pose) -> f32 {
        (link.orientation * metres(self.line)).z as f32
    }

    pub(super) fn touch(self, link: Pose, sim: &(impl Simulation + ?Sized)) -> f32 {
        let centre = link * metres(self.centre);
        let radius = f64::from(self.radius) / MICROMETRES;
        let gap = |point| sim.height_above_ground(point).map(|height| height - radius - SKIN);
        let reading = match (gap(centre), gap(centre + link.orientation * metres(self.line))) {
            (Some(near), _) if near <= 0.0 => -near * PRESSURE,
            (Some(near), Some(far)) if far < 0.0 => -near / (near - far),
            _ => -1.0,
        };
        reading as f32
    }

    pub(crate) fn ground_ahead(self, link: Pose, sim: &(impl Simulation + ?Sized)) -> f32 {
        let start = link * metres(self.centre);
        let end = start + (link.orientation * metres(self.line)).with_z(0.0);
        let heights = sim.height_above_ground(start).zip(sim.height_above_ground(end));
        heights.map_or(0.0, |(here, there)| (here - there) as f32)
    }

    pub(super) fn smell(self, link: Pose, sources: &[DVec3]) -> f32 {
        let nose = link * metres(self.centre);
        let strength: f64 = sources.iter().map(|source| 1.0 / source.distance_squared(nose)).sum();
        (1.0 - 1.0 / (1.0 + strength)) as f32
    }
}
