//! One instant, ready for rays: in the camera's travel frame, with the eye at the origin, in body sizes.

use sphyl_physics::glam::{DVec3, Mat3, Vec2, Vec3};

use super::camera::Camera;
use super::heightfield::{Heightfield, Surface};
use super::lighting::{Backdrop, Lighting, smoothstep};
use super::primitive::{Hit, Primitive, WIDEST_PENUMBRA};
use crate::colour::linear;
use crate::recording::{Recording, Solid};

/// Nothing nearer to the eye than this has a place in the picture.
const NEAR: f32 = 0.01;
/// The ground is lost in haze this many times as far away as the body.
const HAZE: f32 = 2.9;
/// The colour of steps and rubble, in linear light.
const STONE: Vec3 = Vec3::new(0.60, 0.54, 0.45);

pub(super) struct Scene<'a> {
    pub(super) camera: &'a Camera,
    pub(super) lighting: Lighting,
    pub(super) solids: Vec<Primitive>,
    /// In the travel frame, in metres.
    pub(super) eye: DVec3,
    /// From the eye to the body.
    pub(super) distance: f32,
    pub(super) focal_length: f32,
    pub(super) floor: Option<Floor>,
    /// Right, up and forward.
    axes: Mat3,
    middle: Vec2,
    up: Vec3,
    to_sun: Vec3,
    /// For each solid, the others that may shade it.
    neighbours: Vec<Occluders>,
}

/// The solids that may keep light from some surface: shadows, and ambient occlusion.
#[derive(Clone, Default)]
pub(super) struct Occluders {
    pub(super) from_sun: Vec<usize>,
    pub(super) from_sky: Vec<usize>,
}

/// Chequered ground.
pub(super) struct Floor {
    /// How far it is below the eye.
    pub(super) depth: f32,
    /// Turns an offset from the eye into squares.
    to_squares: Mat3,
    /// Where the eye is, in squares.
    phase: Vec2,
    /// `None` if it is level.
    heightfield: Option<Heightfield>,
}

impl Floor {
    /// How far a point is above it.
    pub(super) fn height_of(&self, point: Vec3) -> f32 {
        self.heightfield.as_ref().map_or(point.z + self.depth, |land| land.height_of(point))
    }

    /// No bump rises further from its plane.
    fn highest(&self) -> f32 {
        self.heightfield.as_ref().map_or(0.0, |heightfield| heightfield.highest)
    }
}

/// The corners of a rectangle in the picture, in pixels.
pub(super) type Area = (Vec2, Vec2);

/// The side of a square of the ground in metres: 1, 2 or 5 times a power of ten.
fn square_side(body_size: f64) -> f64 {
    let longest = body_size / 2.5;
    let power = libm::exp10(libm::log10(longest).floor());
    power * [5.0, 2.0].into_iter().find(|step| step * power <= longest).unwrap_or(1.0)
}

impl<'a> Scene<'a> {
    pub(super) fn new(recording: &Recording, camera: &'a Camera, time: f64) -> Self {
        let (eye, distance) = camera.eye(time);
        let (axes, scale) = (camera.axes.as_mat3(), camera.body_size);
        let floor = recording.world.ground.as_ref().filter(|_| eye.z > 0.0).map(|ground| {
            let (ground_from_travel, side) =
                ((camera.travel_from_world * ground.pose).inverse(), square_side(scale));
            Floor {
                depth: (eye.z / scale) as f32,
                to_squares: Mat3::from_quat(ground_from_travel.orientation.as_quat())
                    * (scale / side) as f32,
                phase: (ground_from_travel * eye / side % 2.0).truncate().as_vec2(),
                heightfield: (!ground.is_level())
                    .then(|| Heightfield::new(ground, camera.travel_from_world, eye, scale)),
            }
        });
        // The sun is high, on the left, and a little behind the camera.
        let up = match floor {
            Some(_) => Vec3::Z,
            None => (axes.y_axis - 0.4 * axes.z_axis).normalize(),
        };
        let to_sun = (up - 0.42 * axes.x_axis + 0.3 * axes.x_axis.cross(up)).normalize();

        let frame = recording.at(time);
        let place = |solid: &Solid| {
            let pose = camera.travel_from_world * frame.links[solid.link] * solid.pose;
            let (core, radius) = solid.geometry.core_and_radius();
            Primitive::new(
                ((pose.position - eye) / scale).as_vec3(),
                Mat3::from_quat(pose.orientation.normalize().as_quat()),
                ((core / scale).as_vec3(), (radius / scale) as f32),
                Vec3::from_array(linear(frame.colour_of(solid))),
                to_sun,
            )
        };
        let solids: Vec<Primitive> = recording.solids.iter().map(place).collect();
        Self {
            camera,
            lighting: Lighting::of(&recording.world),
            neighbours: (0..solids.len()).map(|index| neighbours(&solids, index, to_sun)).collect(),
            solids,
            eye,
            distance: (distance / scale) as f32,
            focal_length: camera.focal_length as f32,
            floor,
            axes,
            middle: Vec2::from_array(camera.size.map(|side| side as f32 / 2.0)),
            up,
            to_sun,
        }
    }

    /// A point of the travel frame, in this scene's terms.
    pub(super) fn place(&self, point: DVec3) -> Vec3 {
        ((point - self.eye) / self.camera.body_size).as_vec3()
    }

    /// The way through a pixel, scaled to go one unit forward.
    pub(super) fn ray(&self, pixel: Vec2) -> Vec3 {
        let slope = (pixel - self.middle) / self.focal_length;
        self.axes * Vec3::new(slope.x, -slope.y, 1.0)
    }

    /// A point's pixel and its depth, unless it is behind the eye.
    pub(super) fn project(&self, point: Vec3) -> Option<(Vec2, f32)> {
        let seen = self.axes.transpose() * point;
        let pixel = self.middle + Vec2::new(seen.x, -seen.y) * (self.focal_length / seen.z);
        (seen.z > NEAR).then_some((pixel, seen.z))
    }

    fn area(&self, points: impl Iterator<Item = Vec3>) -> Area {
        let everywhere = (Vec2::NEG_INFINITY, Vec2::INFINITY);
        let areas = points.map(|point| self.project(point).map_or(everywhere, |(at, _)| (at, at)));
        areas.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or(everywhere)
    }

    /// Where a solid may be seen.
    pub(super) fn area_of(&self, solid: &Primitive) -> Area {
        self.area(corners(solid, 0.0))
    }

    /// Where its shadow may fall on the ground.
    pub(super) fn area_shadowed_by(&self, solid: &Primitive, floor: &Floor) -> Area {
        let depths = [floor.depth - floor.highest(), floor.depth + floor.highest()];
        let cast = |at: Vec3| depths.map(|depth| at - self.to_sun * (at.z + depth) / self.to_sun.z);
        self.area(corners(solid, WIDEST_PENUMBRA).flat_map(cast))
    }

    /// Where it may occlude the ambient light on the ground, if it is low enough to.
    pub(super) fn area_occluded_by(&self, solid: &Primitive, floor: &Floor) -> Option<Area> {
        if floor.highest() > 0.0 {
            return Some(self.area(corners(solid, solid.occlusion_reach())));
        }
        let lowest = solid.centre.z - (solid.axes.abs() * solid.core).z;
        let (height, limit) =
            ((lowest + floor.depth).max(0.0), solid.radius + solid.occlusion_reach());
        let spread = (height < limit).then(|| (limit * limit - height * height).sqrt())?;
        Some(
            self.area(
                corners(solid, spread - solid.radius).map(|point| point.with_z(-floor.depth)),
            ),
        )
    }

    /// The first of these solids that a unit ray meets above the ground.
    pub(super) fn first_hit(&self, ray: Vec3, solids: &[usize]) -> Option<(usize, Hit)> {
        let hits = solids.iter().filter_map(|&index| Some((index, self.solids[index].hit(ray)?)));
        let first = hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))?;
        let buried = |floor: &Floor| match &floor.heightfield {
            Some(heightfield) => heightfield.hit(ray, first.1.distance).is_some(),
            None => -ray.z * first.1.distance > floor.depth,
        };
        (!self.floor.as_ref().is_some_and(buried)).then_some(first)
    }

    /// The shares of the sun and of the sky that reach a point.
    fn light_reaching(&self, point: Vec3, normal: Vec3, occluders: &Occluders) -> (f32, f32) {
        let sun = occluders.from_sun.iter().map(|&index| self.solids[index].sunlight(point));
        let sky =
            occluders.from_sky.iter().map(|&index| self.solids[index].skylight(point, normal));
        (if normal.dot(self.to_sun) > 0.0 { sun.product() } else { 0.0 }, sky.product())
    }

    pub(super) fn colour_of_solid(&self, ray: Vec3, (index, hit): (usize, Hit)) -> Vec3 {
        let (solid, point) = (&self.solids[index], ray * hit.distance);
        let normal = solid.normal(point, hit.face);
        let (sun, mut sky) = self.light_reaching(point, normal, &self.neighbours[index]);
        if let Some(floor) = &self.floor {
            let low = 1.0 - smoothstep(0.0, 0.1, floor.height_of(point));
            sky *= 1.0 - low * 0.3 * (1.0 - normal.z);
        }
        // Light that has bounced reaches even the deepest crease.
        let shares = (sun, 0.3 + 0.7 * sky);
        self.lighting.on_solid(solid.colour, [ray, normal, self.up, self.to_sun], shares)
    }

    /// 1 near the body, and 0 where the haze hides the ground.
    fn visibility(&self, depth: f32, floor: &Floor) -> f32 {
        1.0 - smoothstep(0.95, HAZE, depth / self.distance.max(2.0 * floor.depth))
    }

    /// The colour of uneven ground at a pixel, and how much of it shows through the haze.
    fn heightfield_at(&self, pixel: Vec2, occluders: &Occluders) -> Option<(Vec3, f32)> {
        let floor = self.floor.as_ref()?;
        let heightfield = floor.heightfield.as_ref()?;
        let (ray, length) = self.ray(pixel).normalize_and_length();
        let furthest = HAZE * self.distance.max(2.0 * floor.depth) * length;
        let Surface { distance, normal, height, tone } = heightfield.surface(ray, furthest)?;
        let (point, depth) = (ray * distance, distance / length);
        // Where the rays of the next pixels meet the tangent plane.
        let reach = |axis: Vec3| {
            let step = axis * (depth / self.focal_length);
            let step = step - ray * (step.dot(normal) / ray.dot(normal).min(-0.05));
            (floor.to_squares * step).truncate().abs()
        };
        let square = floor.phase + (floor.to_squares * point).truncate();
        let colour = match tone {
            Some(tone) => STONE * (0.85 + 0.3 * tone),
            None => {
                self.lighting.chequer(square, reach(self.axes.x_axis).max(reach(self.axes.y_axis)))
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
    pub(super) fn row(&self, y: f32) -> Row<'_> {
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
pub(super) struct Row<'a> {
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
    pub(super) fn colour(&self, x: f32, occluders: &Occluders) -> Vec3 {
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

/// Of the box around a solid, with a margin.
fn corners(solid: &Primitive, margin: f32) -> impl Iterator<Item = Vec3> {
    let half = solid.core + solid.radius + margin;
    (0..8).map(move |corner| {
        let signs = [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
        solid.centre + solid.axes * (half * Vec3::from_array(signs))
    })
}

fn neighbours(solids: &[Primitive], index: usize, to_sun: Vec3) -> Occluders {
    let mut occluders = Occluders::default();
    for (number, other) in solids.iter().enumerate().filter(|&(number, _)| number != index) {
        let (offset, reach) =
            (other.centre - solids[index].centre, other.reach + solids[index].reach);
        let off_the_ray = offset - to_sun * offset.dot(to_sun).max(0.0);
        occluders
            .from_sun
            .extend((off_the_ray.length() < reach + WIDEST_PENUMBRA).then_some(number));
        occluders
            .from_sky
            .extend((offset.length() < reach + other.occlusion_reach()).then_some(number));
    }
    occluders
}
