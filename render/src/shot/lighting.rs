//! The colours of each kind of world, and how surfaces are shaded.

use sphyl_physics::World;
use sphyl_physics::glam::{Vec2, Vec3};

use crate::colour::{Rgb, linear};

/// Colours are in linear light, except that of text.
pub(super) struct Lighting {
    /// At the top of the picture and at the bottom. Distant ground fades into it.
    backdrop: [Vec3; 2],
    /// How bright the shafts of light are.
    shafts: f32,
    /// The chequer, in full light.
    squares: [Vec3; 2],
    sun: Vec3,
    /// The light from all above, and from all below.
    ambient: [Vec3; 2],
    /// Rim light: what surfaces reflect at a grazing angle.
    rim: Vec3,
    pub(super) trail: Vec3,
    pub(super) text: Rgb,
}

fn light(colour: Rgb) -> Vec3 {
    Vec3::from_array(linear(colour))
}

/// Rises from 0 at `low` to 1 at `high`, and is level at both.
#[inline]
pub(super) fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    let t = ((value - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// 0 at whole numbers, and 1 half way between.
#[inline]
pub(super) fn triangle_wave(phase: f32) -> f32 {
    // Adding 1.5 × 2²³ pushes the fraction out. `round` is a call on plain x86-64.
    const ROUNDER: f32 = 12_582_912.0;
    2.0 * (phase - (phase + ROUNDER - ROUNDER)).abs()
}

impl Lighting {
    pub(super) fn of(world: &World) -> Self {
        let land = Self {
            backdrop: [light([222, 232, 242]), light([236, 234, 228])],
            shafts: 0.0,
            squares: [light([238, 231, 216]), light([211, 202, 184])],
            sun: Vec3::new(0.80, 0.75, 0.66),
            ambient: [Vec3::new(0.42, 0.43, 0.50), Vec3::new(0.40, 0.33, 0.28)],
            rim: Vec3::splat(0.16),
            trail: light([22, 56, 108]),
            text: [44, 50, 62],
        };
        if world.water.is_none() {
            return land;
        }
        Self {
            backdrop: [light([26, 122, 156]), light([6, 34, 68])],
            shafts: 0.3,
            squares: [light([66, 128, 148]), light([50, 108, 132])],
            sun: Vec3::new(0.84, 0.82, 0.76),
            ambient: [Vec3::new(0.36, 0.40, 0.48), Vec3::new(0.12, 0.14, 0.26)],
            rim: Vec3::new(0.10, 0.45, 0.90),
            trail: light([170, 228, 244]),
            text: [214, 236, 246],
        }
    }

    /// The row that is `down` of the way down a picture with this half width and height in pixels.
    pub(super) fn backdrop(&self, down: f32, half_width: f32, height: f32) -> Backdrop {
        let up = 1.0 - down;
        // Shafts fan out from a point above and to the left, where the sun is.
        let angle = [0.7 - half_width / height, 1.0 / height].map(|across| across / (down + 1.3));
        let colour = self.backdrop[1].lerp(self.backdrop[0], up * up);
        Backdrop { colour, shafts: self.shafts * up, angle }
    }

    /// The mean of the chequer over a pixel's footprint, both given in squares: a square wave
    /// integrates to a triangle wave, and the chequer is the product of two.
    #[inline]
    pub(super) fn chequer(&self, centre: Vec2, footprint: Vec2) -> Vec3 {
        let width = 1.3 * footprint + 1e-4;
        let integral = |edge: Vec2| (edge / 2.0).map(triangle_wave);
        let waves = (integral(centre + width / 2.0) - integral(centre - width / 2.0)) / width;
        self.squares[0].lerp(self.squares[1], 0.5 + 0.5 * waves.x * waves.y)
    }

    /// The share of full light that level ground gets, from its shares of the sun and the sky.
    pub(super) fn on_ground(&self, (sun, sky): (f32, f32)) -> Vec3 {
        let ambient = 1.6 * self.ambient[0];
        (ambient * sky + self.sun * sun) / (ambient + self.sun)
    }

    /// The light that a solid reflects along `ray`: ambient, Lambert, Blinn-Phong and rim.
    pub(super) fn on_solid(
        &self,
        colour: Vec3,
        [ray, normal, up, to_sun]: [Vec3; 4],
        (sun, sky): (f32, f32),
    ) -> Vec3 {
        let power = |base: f32, doublings| (0..doublings).fold(base.max(0.0), |x, _| x * x);
        let facing = -normal.dot(ray);
        let sun = self.sun * sun * normal.dot(to_sun).max(0.0);
        let ambient = self.ambient[1].lerp(self.ambient[0], 0.5 + 0.5 * normal.dot(up));
        let ambient = ambient * sky * (0.7 + 0.35 * facing);
        let mirrored = normal.dot((to_sun - ray).normalize_or_zero());
        let gloss = 0.34 * power(mirrored, 7) + 0.06 * power(mirrored, 4);
        let rim = self.rim * (0.3 + colour) * sky * power(1.0 - facing, 2);
        colour * (ambient + sun) + sun * gloss + rim
    }
}

/// One row of the sky or the water.
pub(super) struct Backdrop {
    colour: Vec3,
    shafts: f32,
    /// The bearing from the sun at the left edge, and its change per pixel.
    angle: [f32; 2],
}

impl Backdrop {
    #[inline]
    pub(super) fn at(&self, x: f32) -> Vec3 {
        if self.shafts == 0.0 {
            return self.colour;
        }
        let angle = self.angle[0] + self.angle[1] * x;
        let ripple = |phase| smoothstep(0.0, 1.0, triangle_wave(phase));
        let shaft = ripple(5.3 * angle) * (0.4 + 0.6 * ripple(8.9 * angle + 0.3));
        self.colour * (1.0 + self.shafts * (shaft - 0.3))
    }
}
