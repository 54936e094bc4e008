//! Ground that is rough or slopes. Rays are marched or cast to it, which level ground does not need.

use std::sync::Arc;

use sphyl_physics::glam::{DMat3, DVec3, Vec2, Vec3};
use sphyl_physics::{Blocks, Ground, Pose, RayHit};

use super::lighting::triangle_wave;

/// Rays advance by at least this share of the shortest wavelength.
const STEP: f32 = 0.1;
const MOST_STEPS: usize = 200;

/// A ripple as the scene has it: from the eye, in body sizes and in turns.
struct Ripple {
    number: Vec2,
    amplitude: f32,
    phase: f32,
}

pub(super) struct Heightfield {
    /// How far the ground's plane is below the eye.
    depth: f32,
    ripples: Vec<Ripple>,
    /// No bump rises further from the plane.
    pub(super) highest: f32,
    step: f32,
    blocks: Option<PlacedBlocks>,
}

/// Steps or rubble, with what takes the scene's points into the ground's frame.
struct PlacedBlocks {
    blocks: Arc<Blocks>,
    eye: DVec3,
    /// It also turns body sizes into metres.
    to_ground: DMat3,
    scale: f64,
}

impl PlacedBlocks {
    fn in_ground(&self, point: Vec3) -> DVec3 {
        self.eye + self.to_ground * point.as_dvec3()
    }

    fn cast(&self, from: Vec3, ray: Vec3, limit: f32) -> Option<RayHit> {
        self.blocks.cast(self.in_ground(from), self.to_ground * ray.as_dvec3(), limit.into())
    }
}

/// The ground where a ray meets it.
pub(super) struct Surface {
    pub(super) distance: f32,
    pub(super) normal: Vec3,
    /// Over the ground's plane.
    pub(super) height: f32,
    /// On a block, how light it is, from 0 to 1.
    pub(super) tone: Option<f32>,
}

/// sin 2πt to within 2e-4, from the triangle wave that has its peaks.
#[inline]
fn sine(turns: f32) -> f32 {
    let x = 2.0 * triangle_wave(turns + 0.25) - 1.0;
    x * (1.570_63 - x * x * (0.643_23 - 0.072_71 * x * x))
}

impl Heightfield {
    /// `eye` is in the travel frame, and `scale` is the body's size; both are in metres.
    pub(super) fn new(ground: &Ground, travel_from_world: Pose, eye: DVec3, scale: f64) -> Self {
        let travel_from_ground = travel_from_world * ground.pose;
        let (terrain, turn) = (ground.terrain.clone().unwrap_or_default(), std::f64::consts::TAU);
        let ground_from_travel = travel_from_ground.inverse();
        let eye_at = (ground_from_travel * eye).truncate();
        let ripple = |it: &sphyl_physics::Ripple| Ripple {
            number: (travel_from_ground.orientation * it.number.extend(0.0) * (scale / turn))
                .truncate()
                .as_vec2(),
            amplitude: (it.amplitude / scale) as f32,
            phase: ((it.number.dot(eye_at) + it.phase) / turn).fract() as f32,
        };
        let ripples = &terrain.ripples;
        Self {
            depth: (eye.z / scale) as f32,
            ripples: ripples.iter().filter(|it| it.amplitude != 0.0).map(ripple).collect(),
            highest: (terrain.highest() / scale) as f32,
            step: STEP * (terrain.finest() / scale) as f32,
            blocks: terrain.blocks.map(|blocks| PlacedBlocks {
                blocks,
                eye: ground_from_travel * eye,
                to_ground: DMat3::from_quat(ground_from_travel.orientation) * scale,
                scale,
            }),
        }
    }

    /// The height of the bumps at a point, over the ground's plane.
    fn bump(&self, point: Vec3) -> f32 {
        if let Some(placed) = &self.blocks {
            return (placed.blocks.top(placed.in_ground(point).truncate()).0 / placed.scale) as f32;
        }
        let at = point.truncate();
        self.ripples.iter().map(|it| it.amplitude * sine(it.number.dot(at) + it.phase)).sum()
    }

    /// How far a point is above the ground.
    pub(super) fn height_of(&self, point: Vec3) -> f32 {
        point.z + self.depth - self.bump(point)
    }

    fn normal(&self, point: Vec3) -> Vec3 {
        let at = point.truncate();
        let slope =
            |it: &Ripple| it.number * it.amplitude * sine(it.number.dot(at) + it.phase + 0.25);
        (-std::f32::consts::TAU * self.ripples.iter().map(slope).sum::<Vec2>())
            .extend(1.0)
            .normalize()
    }

    /// Whether a block keeps the sun from a point, which should be just off the surface.
    pub(super) fn shades(&self, point: Vec3, to_sun: Vec3) -> bool {
        self.blocks.as_ref().is_some_and(|it| it.cast(point, to_sun, f32::INFINITY).is_some())
    }

    /// What a unit ray from the eye meets short of `limit`.
    pub(super) fn surface(&self, ray: Vec3, limit: f32) -> Option<Surface> {
        let Some(placed) = &self.blocks else {
            let distance = self.hit(ray, limit)?;
            let (normal, height) = (self.normal(ray * distance), self.bump(ray * distance));
            return Some(Surface { distance, normal, height, tone: None });
        };
        let RayHit { distance, normal, block } = placed.cast(Vec3::ZERO, ray, limit)?;
        // The sides of two blocks may lie in one plane, so only tops have tones of their own.
        let tone = |index| if normal.z > 0.5 { (index as f32 * 0.618_034).fract() } else { 0.5 };
        Some(Surface {
            distance: distance as f32,
            normal: (placed.to_ground.transpose() * normal / placed.scale).as_vec3(),
            height: self.depth + ray.z * distance as f32,
            tone: block.map(tone),
        })
    }

    /// How far a unit ray from the eye goes before it meets the ground, if less than `limit`.
    pub(super) fn hit(&self, ray: Vec3, limit: f32) -> Option<f32> {
        if let Some(placed) = &self.blocks {
            return placed.cast(Vec3::ZERO, ray, limit).map(|hit| hit.distance as f32);
        }
        let to_tops = self.depth - self.highest;
        let start = if to_tops > 0.0 { to_tops / (-ray.z).max(1e-9) } else { 0.0 };
        if self.ripples.is_empty() || start >= limit {
            return (start < limit).then_some(start);
        }
        let at = |distance: f32| (distance, self.height_of(ray * distance));
        let mut above = at(start);
        for _ in 0..MOST_STEPS {
            let mut below = at(above.0 + self.step.min(4.0 * self.highest).max(0.3 * above.1));
            if below.1 <= 0.0 {
                let between = |(a, over): (f32, f32), (b, under): (f32, f32)| {
                    a + (b - a) * (over / (over - under).max(1e-9)).clamp(0.0, 1.0)
                };
                let middle = at(between(above, below));
                *(if middle.1 > 0.0 { &mut above } else { &mut below }) = middle;
                return Some(between(above, below)).filter(|&distance| distance < limit);
            }
            above = below;
            if above.0 >= limit {
                break;
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_sine_is_a_sine() {
        for turns in (-200..200).map(|step| step as f32 * 0.0137) {
            assert!((sine(turns) - libm::sinf(std::f32::consts::TAU * turns)).abs() < 3e-4);
        }
    }
}
