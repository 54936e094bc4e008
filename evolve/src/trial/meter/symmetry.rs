//! Bilateral symmetry: how much of a body its own mirror image covers.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat3, DVec3};
use sphyl_physics::Body;

/// How many points stand for the body's volume.
const POINTS: usize = 512;
/// How many evenly spaced mirrors are tried, besides those that the body's shape suggests.
const MIRRORS: u32 = 36;
/// At most this many solids suggest a mirror through their own centre.
const SUGGESTING_SOLIDS: usize = 16;
/// 1/g, 1/g² and 1/g³, where g⁴ = g + 1: their multiples fill a cube evenly (Roberts' R3 sequence).
const STRIDE: DVec3 =
    DVec3::new(0.819_172_513_396_164, 0.671_043_606_703_789, 0.549_700_477_901_97);

/// A solid in the rest pose: a box, line or point, grown by a radius.
struct Solid {
    centre: DVec3,
    axes: DMat3,
    core: DVec3,
    radius: f64,
    volume: f64,
    /// Its second moments of volume about its centre, along its axes.
    spread: DVec3,
}

impl Solid {
    fn holds_local(&self, point: DVec3) -> bool {
        (point.abs() - self.core).max(DVec3::ZERO).length_squared() <= self.radius * self.radius
    }

    fn holds(&self, point: DVec3) -> bool {
        self.holds_local(self.axes.transpose() * (point - self.centre))
    }

    /// Points spread evenly through it.
    fn points(&self, count: usize) -> impl Iterator<Item = DVec3> {
        let in_cube = |index: usize| (STRIDE * index as f64 + 0.5).fract() * 2.0 - 1.0;
        // Any solid fills over half of the box around it.
        let in_box = (1..16 + 4 * count).map(move |i| in_cube(i) * (self.core + self.radius));
        let inside = in_box.filter(|&point| self.holds_local(point));
        inside.take(count).map(|point| self.centre + self.axes * point)
    }
}

/// The solids, about the centre of their volume.
fn solids(body: &Body) -> Vec<Solid> {
    let mut solids = Vec::new();
    for (link, link_pose) in body.links.iter().zip(body.rest_poses()) {
        solids.extend(link.shapes.iter().map(|shape| {
            let (pose, geometry) = (link_pose * shape.pose, shape.geometry);
            let ((core, radius), volume) = (geometry.core_and_radius(), geometry.volume());
            let moments = geometry.unit_moments();
            let spread = volume * (moments.element_sum() / 2.0 - moments);
            let axes = DMat3::from_quat(pose.orientation);
            Solid { centre: pose.position, axes, core, radius, volume, spread }
        }));
    }
    let volume: f64 = solids.iter().map(|solid| solid.volume).sum();
    let centre = solids.iter().map(|solid| solid.centre * solid.volume).sum::<DVec3>() / volume;
    solids.iter_mut().for_each(|solid| solid.centre -= centre);
    solids
}

/// The bearings of the mirrors' normals, likeliest first. A true mirror is square to a principal
/// axis; where those are not defined, as in a starfish, it passes through a solid.
fn bearings(solids: &[Solid]) -> impl Iterator<Item = f64> {
    let (mut xx_less_yy, mut xy) = (0.0, 0.0);
    for Solid { centre, axes, volume, spread, .. } in solids {
        let own = (0..3).map(|axis| (axes.col(axis), spread[axis]));
        for (arm, weight) in own.chain([(*centre, *volume)]) {
            xx_less_yy += weight * (arm.x * arm.x - arm.y * arm.y);
            xy += weight * arm.x * arm.y;
        }
    }
    let principal = libm::atan2(2.0 * xy, xx_less_yy) / 2.0;
    let through = |solid: &Solid| libm::atan2(solid.centre.y, solid.centre.x) + FRAC_PI_2;
    let suggested = solids.iter().take(SUGGESTING_SOLIDS).map(through);
    let even = (0..MIRRORS).map(move |i| principal + PI * f64::from(i) / f64::from(MIRRORS));
    [principal + FRAC_PI_2].into_iter().chain(suggested).chain(even)
}

/// The share of the volume of the rest pose whose image lies inside the body, for the best of the
/// upright mirrors through its centre.
pub(super) fn symmetry(body: &Body) -> f64 {
    let solids = solids(body);
    let volume: f64 = solids.iter().map(|solid| solid.volume).sum();
    let mut points = Vec::with_capacity(POINTS);
    let mut volume_so_far = 0.0;
    for solid in &solids {
        volume_so_far += solid.volume;
        let due = (POINTS as f64 * volume_so_far / volume).round() as usize;
        points.extend(solid.points(due.saturating_sub(points.len())));
    }

    let mut fewest_misses = points.len();
    for bearing in bearings(&solids) {
        let normal = DVec3::new(libm::cos(bearing), libm::sin(bearing), 0.0);
        let images = points.iter().map(|point| point.reflect(normal));
        let misses = images.filter(|&image| !solids.iter().any(|solid| solid.holds(image)));
        fewest_misses = misses.take(fewest_misses).count();
    }
    (points.len() - fewest_misses) as f64 / points.len().max(1) as f64
}
