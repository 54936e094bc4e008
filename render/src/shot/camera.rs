//! A tracking camera, which follows a body smoothly and does not turn.
//!
//! It works in the "travel frame": the world, turned so that z is up and the body travels along x.

use std::ops::RangeInclusive;

use sphyl_physics::Pose;
use sphyl_physics::glam::{DMat3, DQuat, DVec3};

use crate::recording::{FRAME_RATE, Frame, Recording};
use crate::solid::Solid;

/// Of the ball that stands for a follower's light, in body sizes.
pub(super) const LIGHT_RADIUS: f64 = 0.08;
/// The focal length over the picture's mean side: a view about 30 degrees high.
const FOCAL_LENGTH: f64 = 1.6;
/// The most of the picture's width and height that the body fills.
const FILL: [f64; 2] = [0.8, 0.72];
/// In body sizes. Any nearer, a body that has curled up is hard to make out.
const LEAST_DISTANCE: f64 = 1.7;
/// The camera's motion is smoothed over this many frames each way, which hides a gait's wobble.
const SMOOTHING: usize = 120;

/// Where the camera stands, in degrees.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Viewpoint {
    /// 0 is ahead of the body, and 90 on its right.
    pub azimuth: f64,
    /// How far it looks down. By default 21, or 48 if the world is weightless.
    pub elevation: Option<f64>,
    /// Above 1, it magnifies.
    pub zoom: f64,
    /// Whether a follower's light is kept in the picture with it.
    pub with_light: bool,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self { azimuth: 62.0, elevation: None, zoom: 1.0, with_light: true }
    }
}

pub(super) struct Camera {
    pub(super) travel_from_world: Pose,
    /// Right, up and forward, in the travel frame.
    pub(super) axes: DMat3,
    /// The picture's width and height.
    pub(super) size: [usize; 2],
    /// In pixels.
    pub(super) focal_length: f64,
    /// The usual diagonal of the box around the body, in metres.
    pub(super) body_size: f64,
    first_frame: usize,
    /// For each frame from the first, the point looked at and the distance to it.
    path: Vec<(DVec3, f64)>,
}

impl Camera {
    pub(super) fn new<'a>(
        recording: &'a Recording,
        times: RangeInclusive<f64>,
        size: [usize; 2],
        viewpoint: Viewpoint,
    ) -> Self {
        let last = recording.frames.len() - 1;
        let first_frame = last.min((times.start() * FRAME_RATE) as usize);
        let last_frame = last.min((times.end() * FRAME_RATE).ceil() as usize);
        let frames = &recording.frames[first_frame..=last_frame];
        let diagonal = |frame| {
            let (low, high) = bounds(outline(recording, frame));
            low.distance(high)
        };
        let mut diagonals: Vec<f64> = frames.iter().map(diagonal).collect();
        diagonals.sort_by(f64::total_cmp);
        let body_size = diagonals[diagonals.len() / 2].max(1e-6);

        let recent = &recording.frames[first_frame.saturating_sub(SMOOTHING)..=last_frame];
        let travel_from_world = travel_frame(recording, recent, body_size);
        let elevation = if is_weightless(recording) { 48.0 } else { 21.0 };
        let axes = axes(viewpoint.azimuth, viewpoint.elevation.unwrap_or(elevation));
        let axes =
            upright(axes, travel_from_world.orientation * -recording.world.gravity, recording);
        let focal_length = FOCAL_LENGTH * ((size[0] * size[1]) as f64).sqrt();

        let in_travel_frame = |frame| {
            outline(recording, frame).map(|(point, radius)| (travel_from_world * point, radius))
        };
        // The ground beneath a body is framed with it, so that its shadow shows.
        let is_grounded = recording.world.ground.is_some()
            && frames
                .iter()
                .any(|frame| bounds(in_travel_frame(frame)).0.z.abs() < body_size / 2.0);
        let seen = |frame: &'a Frame| {
            let light = frame.light.filter(|_| viewpoint.with_light);
            let light = light.map(|at| (travel_from_world * at, 2.0 * LIGHT_RADIUS * body_size));
            let drop = |(point, radius): (DVec3, f64)| {
                (point.with_z((point.z - body_size).max(0.0)), radius)
            };
            let spheres = in_travel_frame(frame)
                .chain(in_travel_frame(frame).filter(move |_| is_grounded).map(drop));
            spheres.chain(light).map(|(point, radius)| (axes.transpose() * point, radius))
        };
        let targets =
            targets(&frames.iter().map(|f| bounds(seen(f))).collect::<Vec<_>>(), body_size);
        let slopes = [0, 1].map(|axis| FILL[axis] * size[axis] as f64 / 2.0 / focal_length);
        let least_distance = |(frame, &target): (_, &DVec3)| {
            let to_fit = |(point, radius): (DVec3, f64)| {
                let offset = point - target;
                let across = (offset.abs() + radius) / DVec3::new(slopes[0], slopes[1], 1.0);
                across.max_element() - offset.z
            };
            seen(frame).map(to_fit).fold(LEAST_DISTANCE * body_size, f64::max)
        };
        let distances =
            envelope(&frames.iter().zip(&targets).map(least_distance).collect::<Vec<_>>());
        let path = targets.into_iter().map(|target| axes * target).zip(distances).collect();
        let focal_length = focal_length * viewpoint.zoom;
        Self { travel_from_world, axes, size, focal_length, body_size, first_frame, path }
    }

    /// Moves its whole path by this much in the world.
    pub(super) fn shift(&mut self, by: DVec3) {
        let by = self.travel_from_world.orientation * by;
        self.path.iter_mut().for_each(|(target, _)| *target += by);
    }

    /// Where it is in the travel frame, and how far from the body.
    pub(super) fn eye(&self, time: f64) -> (DVec3, f64) {
        let last = self.path.len() - 1;
        let place = (time * FRAME_RATE - self.first_frame as f64).clamp(0.0, last as f64);
        let (before, after) = (self.path[place as usize], self.path[place.ceil() as usize]);
        let distance = before.1 + (after.1 - before.1) * place.fract();
        (before.0.lerp(after.0, place.fract()) - self.axes.z_axis * distance, distance)
    }
}

/// Rolls a camera that is level with sloping ground until it is level with the world.
fn upright(axes: DMat3, up: DVec3, recording: &Recording) -> DMat3 {
    let slopes = recording.world.ground.as_ref().is_some_and(|ground| !ground.is_level());
    match axes.z_axis.cross(up).try_normalize().filter(|_| slopes) {
        Some(right) => DMat3::from_cols(right, right.cross(axes.z_axis), axes.z_axis),
        None => axes,
    }
}

fn is_weightless(recording: &Recording) -> bool {
    recording.world.ground.is_none() && recording.world.gravity == DVec3::ZERO
}

/// Spheres, as centre and radius, whose convex hull holds all that is to be framed.
fn outline<'a>(recording: &'a Recording, frame: &'a Frame) -> impl Iterator<Item = (DVec3, f64)> {
    let solids = recording.solids.iter().zip(Solid::framed(&recording.solids));
    solids.filter(|&(_, is_framed)| is_framed).flat_map(|(solid, _)| {
        let pose = frame.links[solid.link] * solid.pose;
        let (core, radius) = solid.geometry.core_and_radius();
        let sign = |corner: usize, bit: usize| (corner >> bit & 1) as f64 * 2.0 - 1.0;
        let extremes = solid.skin.as_ref().map(|skin| &skin.extremes);
        (0..extremes.map_or(if radius > 0.0 { 2 } else { 8 }, Vec::len)).map(move |index| {
            let corner = || core * DVec3::from_array([0, 1, 2].map(|bit| sign(index, bit)));
            (pose * extremes.map_or_else(corner, |points| points[index]), radius)
        })
    })
}

fn bounds(spheres: impl Iterator<Item = (DVec3, f64)>) -> (DVec3, DVec3) {
    let boxes = spheres.map(|(centre, radius)| (centre - radius, centre + radius));
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((DVec3::ZERO, DVec3::ONE))
}

fn travel_frame(recording: &Recording, frames: &[Frame], body_size: f64) -> Pose {
    let travel = frames[frames.len() - 1].centre_of_mass - frames[0].centre_of_mass;
    let heading = |travel: DVec3| {
        if travel.length() > body_size / 10.0 { travel.normalize() } else { DVec3::X }
    };
    let turn = |orientation| Pose::new(DVec3::ZERO, orientation);
    if !is_weightless(recording) {
        let up = -recording.world.gravity.normalize_or(DVec3::NEG_Z);
        let level = match &recording.world.ground {
            Some(ground) => ground.pose.inverse(),
            None => turn(DQuat::from_rotation_arc(up, DVec3::Z)),
        };
        let heading = heading((level.orientation * travel).with_z(0.0));
        return turn(DQuat::from_rotation_z(-libm::atan2(heading.y, heading.x))) * level;
    }
    // With no up, roll until the body's widest sweep lies flat: the principal axis across x.
    let along = DQuat::from_rotation_arc(heading(travel), DVec3::X);
    let (mut yy_less_zz, mut yz) = (0.0, 0.0);
    for frame in frames {
        for (point, _) in outline(recording, frame) {
            let offset = along * (point - frame.centre_of_mass);
            yy_less_zz += offset.y * offset.y - offset.z * offset.z;
            yz += offset.y * offset.z;
        }
    }
    turn(DQuat::from_rotation_x(-libm::atan2(2.0 * yz, yy_less_zz) / 2.0) * along)
}

fn axes(azimuth: f64, elevation: f64) -> DMat3 {
    let (sin, cos) = libm::sincos(azimuth.to_radians());
    let (rise, run) = libm::sincos(elevation.to_radians());
    let (right, forward) = (DVec3::new(sin, cos, 0.0), DVec3::new(-cos * run, sin * run, -rise));
    DMat3::from_cols(right, right.cross(forward), forward)
}

/// What to look at in each frame, given the body's bounds. If it stays put, so does the camera.
fn targets(boxes: &[(DVec3, DVec3)], body_size: f64) -> Vec<DVec3> {
    let (low, high) = bounds(boxes.iter().flat_map(|&(low, high)| [(low, 0.0), (high, 0.0)]));
    let largest = boxes.iter().fold(DVec3::ZERO, |most, (low, high)| most.max(*high - *low));
    if (high - low - largest).length() < 0.3 * body_size {
        return vec![low.midpoint(high); boxes.len()];
    }
    // A weighted straight-line fit around each frame. Unlike a mean, it does not lag at the ends.
    let fit = |frame: usize| {
        let ([mut w, mut wt, mut wtt], [mut wp, mut wtp]) = ([0.0; 3], [DVec3::ZERO; 2]);
        for (other, t, weight) in around(frame, boxes.len()) {
            let centre = boxes[other].0.midpoint(boxes[other].1);
            (w, wt, wtt) = (w + weight, wt + weight * t, wtt + weight * t * t);
            (wp, wtp) = (wp + weight * centre, wtp + weight * t * centre);
        }
        (wtt * wp - wt * wtp) / (w * wtt - wt * wt)
    };
    (0..boxes.len()).map(fit).collect()
}

/// A smooth curve that is never below the values: their running maximum, blurred as widely.
fn envelope(values: &[f64]) -> Vec<f64> {
    let count = values.len();
    let peak = |frame| around(frame, count).map(|(other, ..)| values[other]).fold(0.0, f64::max);
    let peaks: Vec<f64> = (0..count).map(peak).collect();
    let blur = |frame| {
        let total: f64 = around(frame, count).map(|(.., weight)| weight).sum();
        around(frame, count).map(|(other, _, weight)| weight * peaks[other]).sum::<f64>() / total
    };
    (0..count).map(blur).collect()
}

/// The frames near one: each one's number, its offset t from −1 to 1, and the weight (1 − t²)³.
fn around(frame: usize, count: usize) -> impl Iterator<Item = (usize, f64, f64)> {
    (frame.saturating_sub(SMOOTHING)..count.min(frame + SMOOTHING + 1)).map(move |other| {
        let t = (other as f64 - frame as f64) / SMOOTHING as f64;
        let bump = 1.0 - t * t;
        (other, t, bump * bump * bump)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_target_follows_the_travel_and_ignores_the_gait() {
        let centre = |frame: usize| DVec3::X * frame as f64 / FRAME_RATE;
        let sway = |frame: usize| 0.3 * libm::sin(frame as f64 / FRAME_RATE * 7.0) * DVec3::Y;
        let at = |frame| (centre(frame) + sway(frame) - 0.5, centre(frame) + sway(frame) + 0.5);
        let targets = targets(&(0..600).map(at).collect::<Vec<_>>(), 1.0);
        for (frame, target) in targets.iter().enumerate() {
            assert!((target.x - centre(frame).x).abs() < 1e-9, "frame {frame}");
            assert!(target.y.abs() < if (120..480).contains(&frame) { 0.003 } else { 0.3 });
        }
    }

    #[test]
    fn the_distance_is_smooth_and_never_too_short() {
        let needed: Vec<f64> = (0..600).map(|frame| if frame == 300 { 2.0 } else { 1.0 }).collect();
        let distances = envelope(&needed);
        assert!(distances.iter().zip(&needed).all(|(given, needed)| given + 1e-12 >= *needed));
        assert!(distances.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.01));
    }
}
