//! The ground as a scene shows it: chequered, and fading into the haze.

use sphyl_physics::Ground;
use sphyl_physics::glam::{DVec3, Mat3, Vec2, Vec3};

use super::{Occluders, Scene};
use crate::shot::camera::Camera;
use crate::shot::heightfield::{Heightfield, Surface};
use crate::shot::lighting::{Backdrop, smoothstep};
use crate::shot::primitive::Primitive;

/// The ground is lost in haze this many times as far away as the body.
const HAZE: f32 = 2.9;
/// Makes up for a height field's being darkened both by its own colour and by the chequer.
const TERRAIN_GAIN: f32 = 1.3;
/// The colour of steps and rubble, in linear light.
const STONE: Vec3 = Vec3::new(0.60, 0.54, 0.45);

/// Chequered ground.
pub(in crate::shot) struct Floor {
    /// How far it is below the eye.
    pub(super) depth: f32,
    /// Turns an offset from the eye into squares.
    to_squares: Mat3,
    /// Where the eye is, in squares.
    phase: Vec2,
    /// `None` if it is level.
    pub(super) heightfield: Option<Heightfield>,
}

impl Floor {
    /// `eye` is in the travel frame.
    pub(super) fn new(ground: &Ground, camera: &Camera, eye: DVec3) -> Self {
        let ground_from_travel = (camera.travel_from_world * ground.pose).inverse();
        let (scale, side) = (camera.body_size, square_side(camera.body_size));
        Self {
            depth: (eye.z / scale) as f32,
            to_squares: Mat3::from_quat(ground_from_travel.orientation.as_quat())
                * (scale / side) as f32,
            phase: (ground_from_travel * eye / side % 2.0).truncate().as_vec2(),
            heightfield: (!ground.is_level())
                .then(|| Heightfield::new(ground, camera.travel_from_world, eye, scale)),
        }
    }

    /// How far a point is above it.
    pub(in crate::shot) fn height_of(&self, point: Vec3) -> f32 {
        self.heightfield.as_ref().map_or(point.z + self.depth, |land| land.height_of(point))
    }

    /// No bump rises further from its plane.
    pub(super) fn highest(&self) -> f32 {
        self.heightfield.as_ref().map_or(0.0, |heightfield| heightfield.highest)
    }
}

/// The side of a square of the ground in metres: 1, 2 or 5 times a power of ten.
fn square_side(body_size: f64) -> f64 {
    let longest = body_size / 2.5;
    let power = libm::exp10(libm::log10(longest).floor());
    power * [5.0, 2.0].into_iter().find(|step| step * power <= longest).unwrap_or(1.0)
}

impl Scene<'_> {
    /// 1 near the body, and 0 where the haze hides the ground.
    fn visibility(&self, depth: f32, floor: &Floor) -> f32 {
        1.0 - smoothstep(0.95, HAZE, depth / self.distance.max(2.0 * floor.depth))
    }

    /// A pixel's size in squares: from where the rays of the next pixels meet the tangent plane.
    fn footprint(&self, to_squares: Mat3, ray: Vec3, depth: f32, normal: Vec3) -> Vec2 {
        let reach = |axis: Vec3| {
            let step = axis * (depth / self.focal_length);
            let step = step - ray * (step.dot(normal) / ray.dot(normal).min(-0.05));
            (to_squares * step).truncate().abs()
        };
        reach(self.axes.x_axis).max(reach(self.axes.y_axis))
    }

    /// The colour at a point of a model's height field, given its shares of the sun and the sky.
    pub(super) fn colour_of_terrain(
        &self,
        terrain: &Primitive,
        point: Vec3,
        normal: Vec3,
        (sun, sky): (f32, f32),
    ) -> Vec3 {
        let (lighting, scale) = (&self.lighting, self.camera.body_size);
        let (pixel, depth) = self.project(point).unwrap_or_default();
        let to_squares = terrain.axes.transpose() * (scale / square_side(scale)) as f32;
        let square = (to_squares * (point - terrain.centre)).truncate();
        let footprint = self.footprint(to_squares, point.normalize(), depth, normal);
        let colour = terrain.colour * lighting.chequer(square, footprint) * TERRAIN_GAIN;
        let facing = (normal.dot(self.to_sun) / self.up.dot(self.to_sun)).max(0.0);
        let light = lighting.on_ground((0.9 * sun * facing * facing * facing, sky));
        let height = 2.0 * self.middle.y;
        let backdrop = lighting.backdrop(pixel.y / height, self.middle.x, height).at(pixel.x);
        let clear = 1.0 - smoothstep(0.95, 2.0 * HAZE, depth / self.distance);
        backdrop.lerp(colour * light, clear * clear)
    }

    /// The colour of uneven ground at a pixel, and how much of it shows through the haze.
    fn heightfield_at(&self, pixel: Vec2, occluders: &Occluders) -> Option<(Vec3, f32)> {
        let floor = self.floor.as_ref()?;
        let heightfield = floor.heightfield.as_ref()?;
        let (ray, length) = self.ray(pixel).normalize_and_length();
        let furthest = HAZE * self.distance.max(2.0 * floor.depth) * length;
        let Surface { distance, normal, height, tone } = heightfield.surface(ray, furthest)?;
        let (point, depth) = (ray * distance, distance / length);
        let square = floor.phase + (floor.to_squares * point).truncate();
        let colour = match tone {
            Some(tone) => STONE * (0.85 + 0.3 * tone),
            None => {
                self.lighting.chequer(square, self.footprint(floor.to_squares, ray, depth, normal))
            }
        };
        // Slopes that face away from the sun are darker, and so are hollows.
        let (sun, sky) = self.light_reaching(point, normal, occluders);
        let is_shaded = heightfield.shades(point + normal * 1e-4, self.to_sun);
        let facing =
            if is_shaded { 0.0 } else { (normal.dot(self.to_sun) / self.to_sun.z).max(0.0) };
        // A block's sides see half the sky, and more of it on the sun's side.
        let sky =
            sky * tone.map_or(1.0, |_| 0.72 + 0.18 * normal.z + 0.15 * normal.dot(self.to_sun));
        let open = 0.92 + 0.4 * height / heightfield.highest.max(1e-9);
        let light = self.lighting.on_ground((0.9 * sun * facing * facing, sky * open.min(1.05)));
        let clear = self.visibility(depth, floor);
        Some((colour * light, clear * clear))
    }

    /// What lies behind the solids along one row of the picture.
    pub(in crate::shot) fn row(&self, y: f32) -> Row<'_> {
        let (height, ray) = (2.0 * self.middle.y, self.ray(Vec2::new(0.0, y)));
        let ground = self
            .floor
            .as_ref()
            .filter(|it| it.heightfield.is_none() && ray.z < 0.0)
            .and_then(|floor| {
                let depth = floor.depth / -ray.z;
                let clear = self.visibility(depth, floor);
                let (start, step) = (ray * depth, self.axes.x_axis * (depth / self.focal_length));
                let in_squares = |offset: Vec3| (floor.to_squares * offset).truncate();
                let slant = self.axes.y_axis.z / ray.z / self.focal_length;
                let up = self.axes.y_axis * (depth / self.focal_length);
                (clear > 0.0).then(|| GroundRow {
                    point: [start, step],
                    square: [floor.phase + in_squares(start), in_squares(step)],
                    to_next_row: [in_squares(up - start * slant), in_squares(-step * slant)],
                    opacity: clear * clear,
                })
            });
        Row {
            scene: self,
            y,
            backdrop: self.lighting.backdrop(y / height, self.middle.x, height),
            ground,
        }
    }
}

/// The camera is level, so level ground's depth is the same all along a row.
pub(in crate::shot) struct Row<'a> {
    scene: &'a Scene<'a>,
    y: f32,
    backdrop: Backdrop,
    ground: Option<GroundRow>,
}

/// Each pair is a value at the left edge, and its change per pixel.
struct GroundRow {
    point: [Vec3; 2],
    /// The same point in squares, and the way from it to the row above.
    square: [Vec2; 2],
    to_next_row: [Vec2; 2],
    /// How much of it shows through the haze.
    opacity: f32,
}

impl Row<'_> {
    #[inline]
    pub(in crate::shot) fn colour(&self, x: f32, occluders: &Occluders) -> Vec3 {
        let (lighting, backdrop) = (&self.scene.lighting, self.backdrop.at(x));
        let Some(ground) = &self.ground else {
            let uneven = self.scene.heightfield_at(Vec2::new(x, self.y), occluders);
            return uneven.map_or(backdrop, |(colour, opacity)| backdrop.lerp(colour, opacity));
        };
        let footprint =
            ground.square[1].abs().max((ground.to_next_row[0] + ground.to_next_row[1] * x).abs());
        let mut colour = lighting.chequer(ground.square[0] + ground.square[1] * x, footprint);
        if !occluders.from_sun.is_empty() || !occluders.from_sky.is_empty() {
            let point = ground.point[0] + ground.point[1] * x;
            colour *= lighting.on_ground(self.scene.light_reaching(point, Vec3::Z, occluders));
        }
        backdrop.lerp(colour, ground.opacity)
    }
}
