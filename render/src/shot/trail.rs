//! The path of the centre of mass, as a line that fades with age.

use std::collections::BTreeMap;

use sphyl_physics::glam::{DVec3, Vec3};

use super::canvas::Canvas;
use super::lighting::smoothstep;
use super::scene::Scene;
use crate::recording::{FRAME_RATE, Recording};

/// How long the trail lasts, in frames.
const TRAIL_FRAMES: usize = 480;
/// In body sizes.
const TRAIL_RADIUS: f32 = 0.005;

/// It lies on the ground, if there is any.
pub(super) fn draw(canvas: &mut Canvas, scene: &Scene<'_>, recording: &Recording, time: f64) {
    let past = &recording.frames[..recording.frames.len().min((time * FRAME_RATE) as usize + 1)];
    let centres = past.iter().rev().take(TRAIL_FRAMES).map(|frame| frame.centre_of_mass);
    let project = |centre: DVec3| {
        let point = scene.place(scene.camera.travel_from_world * centre);
        let point =
            scene.floor.as_ref().map_or(point, |floor| point - Vec3::Z * floor.height_of(point));
        scene.project(point).filter(|&(_, depth)| depth > 0.3 * scene.distance)
    };
    let head = recording.at(time).centre_of_mass;
    let points: Vec<_> = std::iter::once(head).chain(centres).map(project).collect();

    // A pale line on a dark backdrop looks bolder.
    let (radius, max_opacity) = if recording.world.water.is_some() {
        (0.6 * TRAIL_RADIUS, 0.35)
    } else {
        (TRAIL_RADIUS, 0.7)
    };
    // Each pixel is painted once, by its strongest stroke, so that the joins do not show.
    let mut strokes = BTreeMap::<usize, (f32, f32)>::new();
    for (age, pair) in points.windows(2).enumerate() {
        let &[Some((from, depth)), Some((to, _))] = pair else { continue };
        let strength = max_opacity
            * (1.0 - age as f32 / TRAIL_FRAMES as f32)
            * smoothstep(0.3, 0.6, depth / scene.distance);
        let (radius, along) = (radius * scene.focal_length / depth, to - from);
        let margin = radius + 0.5;
        for (pixel, at) in canvas.within((from.min(to) - margin, from.max(to) + margin)) {
            let share = (at - from).dot(along) / along.length_squared().max(1e-9);
            let distance = at.distance(from + along * share.clamp(0.0, 1.0));
            let opacity = strength * (margin - distance).min(1.0);
            if opacity > strokes.get(&pixel).map_or(0.0, |stroke| stroke.0) {
                strokes.insert(pixel, (opacity, depth));
            }
        }
    }
    for (pixel, (opacity, depth)) in strokes {
        canvas.paint(pixel, scene.lighting.trail, opacity, depth);
    }
}
