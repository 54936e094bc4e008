//! The light that a follower heads for.

use sphyl_physics::glam::{DVec3, Vec2, Vec3};

use super::camera::LIGHT_RADIUS;
use super::canvas::Canvas;
use super::lighting::smoothstep;
use super::scene::Scene;
use crate::colour::{LIGHT_COLOUR, linear};
use crate::recording::Frame;

/// The halo's radius over the ball's.
const HALO: f32 = 3.5;
/// Between the dots of the beam, and their radius, in body sizes.
const DOT_SPACING: f64 = 0.2;
const DOT_RADIUS: f32 = 0.009;
const MOST_DOTS: u32 = 200;

/// A glowing ball, and a dotted beam from it to the body, which shows where it is when out of view.
pub(super) fn draw(canvas: &mut Canvas, scene: &Scene<'_>, frame: &Frame) {
    let Some(light) = frame.light else { return };
    let mut disc = |at: DVec3, radius: f32, colour: Vec3, opacity: &dyn Fn(f32, f32) -> f32| {
        let seen = scene.project(scene.place(scene.camera.travel_from_world * at));
        let Some((centre, depth)) = seen.filter(|seen| seen.1 > 0.1 * scene.distance) else {
            return;
        };
        let radius = (radius * scene.focal_length / depth).max(1.0);
        let margin = Vec2::splat(radius + 1.0);
        for (pixel, at) in canvas.within((centre - margin, centre + margin)) {
            canvas.paint(pixel, colour, opacity(at.distance(centre), radius), depth);
        }
    };
    let solid = |distance: f32, radius: f32| (radius + 0.5 - distance).clamp(0.0, 1.0);
    let glow = |distance: f32, radius: f32| 0.7 * smoothstep(1.0, 0.0, (distance / radius).sqrt());
    let (colour, radius) = (Vec3::from_array(linear(LIGHT_COLOUR)), LIGHT_RADIUS as f32);

    let beam = frame.centre_of_mass - light;
    let steps = beam.length() / (DOT_SPACING * scene.camera.body_size);
    for step in (1..steps as u32).rev().take(MOST_DOTS as usize) {
        disc(light + beam * (f64::from(step) / steps), DOT_RADIUS, colour, &solid);
    }
    disc(light, HALO * radius, colour, &glow);
    disc(light, radius, colour, &solid);
    disc(light, 0.7 * radius, Vec3::new(1.0, 0.97, 0.8), &solid);
}
