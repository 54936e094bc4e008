//! Particles that hang still in water, and so show motion when the camera moves too.

use sphyl_physics::glam::{DVec3, Vec2, Vec3};

use super::canvas::Canvas;
use super::lighting::smoothstep;
use super::scene::Scene;

/// In body sizes, as is the next.
const RADIUS: f32 = 0.0032;
/// Each cube of water with this side holds one particle.
const SPACING: f64 = 0.33;

/// They are sharp near the body and blurred away from it.
pub(super) fn draw(canvas: &mut Canvas, scene: &Scene<'_>) {
    // Water far wider than the body, as around parts that drift apart, gets fewer and larger ones.
    let coarse = (scene.distance / 6.0).max(1.0);
    let coarse = (coarse as u32).next_power_of_two() as f32;
    let (side, reach) = (SPACING * f64::from(coarse) * scene.camera.body_size, 7);
    let focus =
        scene.eye + scene.camera.axes.z_axis * f64::from(scene.distance) * scene.camera.body_size;
    let middle = (focus / side).floor();
    let steps = || -reach..=reach;
    let cubes = steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| [x, y, z])));
    for cube in cubes.map(|cube| middle + DVec3::from_array(cube.map(f64::from))) {
        let [x, y, z, size] = hash(cube);
        let position = (cube + Vec3::new(x, y, z).as_dvec3()) * side;
        let Some((centre, depth)) = scene.project(scene.place(position)) else { continue };
        let far = (position.distance(focus) / side / f64::from(reach)) as f32;
        let fade = (1.0 - smoothstep(0.5, 1.0, far)) * smoothstep(0.3, 0.6, depth / scene.distance);
        if fade == 0.0 || scene.floor.is_some() && position.z < 0.0 {
            continue;
        }
        let sharp = RADIUS * coarse * (0.5 + size) * scene.focal_length / depth;
        let blur = 0.006 * scene.focal_length * (1.0 - scene.distance / depth).abs();
        let radius = Vec2::new(sharp, blur).length().max(0.8);
        let opacity = 0.5 * fade * (sharp / radius) * (sharp / radius);
        for (pixel, at) in canvas.within((centre - radius - 0.7, centre + radius + 0.7)) {
            let cover = 1.0 - smoothstep(0.6 * radius - 0.5, radius + 0.7, at.distance(centre));
            canvas.paint(pixel, scene.lighting.trail, opacity * cover, depth);
        }
    }
}

/// Four numbers from 0 to 1 that depend only on the cube, by SplitMix64's mixing function.
fn hash(cube: DVec3) -> [f32; 4] {
    let mix = |state: u64, value: f64| {
        let z = state.wrapping_add(value as i64 as u64).wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ z >> 31
    };
    let bits = cube.to_array().into_iter().fold(0, mix);
    [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16) / 65536.0)
}
