//! One instant, ready for rays: in the camera's travel frame, with the eye at the origin, in body sizes.

mod ground;

use std::ops::Range;
use std::sync::Arc;

use sphyl_physics::glam::{DVec3, Mat3, Vec2, Vec3};

use super::camera::Camera;
use super::lighting::{Lighting, smoothstep};
use super::primitive::{Hit, Primitive, WIDEST_PENUMBRA};
use super::shadow_map::ShadowMap;
use super::tracer::Tracer;
use crate::colour::linear;
use crate::recording::Recording;
use crate::solid::Solid;
use ground::Floor;
pub(super) use ground::Row;

/// Nothing nearer to the eye than this has a place in the picture.
const NEAR: f32 = 0.01;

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
    /// For each solid, whether it is the subject and not scenery.
    pub(super) framed: Vec<bool>,
    pub(super) has_skins: bool,
    /// Of the subject's skins, and of the scenery's, which may need a far coarser one.
    shadow_maps: Vec<ShadowMap>,
}

/// The solids that may keep light from some surface: shadows, and ambient occlusion.
#[derive(Clone, Default)]
pub(super) struct Occluders {
    pub(super) from_sun: Vec<usize>,
    pub(super) from_sky: Vec<usize>,
}

/// The corners of a rectangle in the picture, in pixels.
pub(super) type Area = (Vec2, Vec2);

impl<'a> Scene<'a> {
    pub(super) fn new(
        recording: &Recording,
        tracers: &[Option<Arc<Tracer>>],
        camera: &'a Camera,
        time: f64,
    ) -> Self {
        let (eye, distance) = camera.eye(time);
        let (axes, scale) = (camera.axes.as_mat3(), camera.body_size);
        let ground = recording.world.ground.as_ref().filter(|_| eye.z > 0.0);
        let floor = ground.map(|ground| Floor::new(ground, camera, eye));
        // The sun is high, on the left, and a little behind the camera.
        let up = match floor {
            Some(_) => Vec3::Z,
            None => (axes.y_axis - 0.4 * axes.z_axis).normalize(),
        };
        let to_sun = (up - 0.42 * axes.x_axis + 0.3 * axes.x_axis.cross(up)).normalize();

        let frame = recording.at(time);
        let place = |(solid, tracer): (&Solid, &Option<Arc<Tracer>>)| {
            let pose = camera.travel_from_world * frame.links[solid.link] * solid.pose;
            let (core, radius) = solid.geometry.core_and_radius();
            let mut placed = Primitive::new(
                ((pose.position - eye) / scale).as_vec3(),
                Mat3::from_quat(pose.orientation.normalize().as_quat()),
                ((core / scale).as_vec3(), (radius / scale) as f32),
                Vec3::from_array(linear(frame.colour_of(solid))),
                to_sun,
            );
            placed.tracer.clone_from(tracer);
            placed
        };
        let solids: Vec<Primitive> = recording.solids.iter().zip(tracers).map(place).collect();
        let framed: Vec<bool> = Solid::framed(&recording.solids).collect();
        let shadow_map = |of_subject: bool| {
            let solids = solids.iter().zip(&framed).filter(|&(solid, &is_framed)| {
                is_framed == of_subject && solid.tracer.is_some() && !solid.is_terrain()
            });
            ShadowMap::new(&solids.map(|(solid, _)| solid).collect::<Vec<_>>(), to_sun)
        };
        Self {
            camera,
            lighting: Lighting::of(&recording.world),
            neighbours: groups(&recording.solids)
                .flat_map(|group| group.clone().map(move |index| (index, group.clone())))
                .map(|(index, group)| neighbours(&solids, index, group, to_sun))
                .collect(),
            shadow_maps: [true, false].into_iter().filter_map(shadow_map).collect(),
            has_skins: tracers.iter().any(Option::is_some),
            framed,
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
        let mut first: Option<(usize, Hit)> = None;
        for &index in solids {
            let limit = first.map_or(f32::INFINITY, |(_, hit)| hit.distance);
            first = self.solids[index].hit(ray, limit).map(|hit| (index, hit)).or(first);
        }
        let first = first?;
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
        let sun = sun.chain(self.shadow_maps.iter().map(|map| map.sunlight(point, normal)));
        // A link may have a dozen skins in one place, which keep no more of the sky than one.
        let sky = if self.has_skins { sky.fold(1.0, f32::min) } else { sky.product() };
        (if normal.dot(self.to_sun) > 0.0 { sun.product() } else { 0.0 }, sky)
    }

    pub(super) fn colour_of_solid(&self, ray: Vec3, (index, hit): (usize, Hit)) -> Vec3 {
        let (solid, point) = (&self.solids[index], ray * hit.distance);
        let normal = solid.normal(point, hit.face);
        let (sun, mut sky) = self.light_reaching(point, normal, &self.neighbours[index]);
        if solid.is_terrain() {
            return self.colour_of_terrain(solid, point, normal, (sun, sky));
        }
        if let Some(floor) = &self.floor {
            let low = 1.0 - smoothstep(0.0, 0.1, floor.height_of(point));
            sky *= 1.0 - low * 0.3 * (1.0 - normal.z);
        }
        // Light that has bounced reaches even the deepest crease.
        let shares = (sun, 0.3 + 0.7 * sky);
        self.lighting.on_solid(solid.colour, [ray, normal, self.up, self.to_sun], shares)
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

/// The places of the solids of each group.
fn groups(solids: &[Solid]) -> impl Iterator<Item = Range<usize>> {
    solids.chunk_by(|a, b| a.group == b.group).scan(0, |end, group| {
        *end += group.len();
        Some(*end - group.len()..*end)
    })
}

fn neighbours(solids: &[Primitive], index: usize, group: Range<usize>, to_sun: Vec3) -> Occluders {
    let mut occluders = Occluders::default();
    let plain =
        group.map(|number| (number, &solids[number])).filter(|(_, other)| other.tracer.is_none());
    for (number, other) in plain.filter(|&(number, _)| number != index) {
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
