//! Draws recordings by casting rays.
//!
//! For each instant a [`Shot`] lays the solids out as a `Scene`, casts a ray through each pixel (and
//! more on edges), then paints the trail, any particles and any light on top.

mod bvh;
mod camera;
mod canvas;
mod heightfield;
mod lighting;
mod particles;
mod primitive;
mod scene;
mod shadow_map;
mod target_light;
mod tracer;
mod trail;

use std::ops::RangeInclusive;
use std::sync::Arc;

use sphyl_physics::glam::{DVec3, Vec2};
use sphyl_physics::{Geometry, Pose, Water, World};

use crate::image::Image;
use crate::recording::{FRAME_RATE, Frame, Recording};
use crate::solid::Solid;
use crate::text;
use camera::Camera;
pub use camera::Viewpoint;
use canvas::Canvas;
use scene::Scene;
use tracer::Tracer;

/// Text that is centred on a point of the world.
pub struct Label {
    text: String,
    at: DVec3,
}

impl Label {
    /// The font has the Latin alphabets; any other letter is drawn as `?`.
    pub fn new(text: String, at: DVec3) -> Self {
        Self { text, at }
    }
}

/// A recording, and a camera that follows it.
pub struct Shot<'a> {
    recording: &'a Recording,
    camera: Camera,
    /// For each solid that has a skin.
    tracers: Vec<Option<Arc<Tracer>>>,
    /// Whether the path of the centre of mass is drawn, as it is at first.
    pub trail: bool,
}

impl<'a> Shot<'a> {
    /// Keeps the body framed through `times`, in a picture of this width and height.
    pub fn new(
        recording: &'a Recording,
        times: RangeInclusive<f64>,
        size: [usize; 2],
        viewpoint: Viewpoint,
    ) -> Self {
        let camera = Camera::new(recording, times, size, viewpoint);
        let tracers = Tracer::of_each(&recording.solids, camera.body_size);
        Self { recording, camera, tracers, trail: true }
    }

    /// From an upright camera that frames a box and does not move. Shadows and the specks in water
    /// suit a body of `body_size` metres.
    #[doc(hidden)]
    pub fn fixed(
        recording: &'a Recording,
        [low, high]: [DVec3; 2],
        body_size: f64,
        size: [usize; 2],
        viewpoint: Viewpoint,
    ) -> Self {
        let (mut upright, centre) = (World::vacuum(), low.midpoint(high));
        upright.gravity = DVec3::NEG_Z;
        let frame = Frame::new(vec![Pose::at(centre)], centre);
        let solid =
            Solid::new(Geometry::Box { half_size: high - centre }, 0, Pose::IDENTITY, [0; 3]);
        let framed = Recording::new(upright, vec![solid], vec![frame]);
        let mut camera = Camera::new(&framed, 0.0..=0.0, size, viewpoint);
        camera.body_size = body_size;
        let tracers = Tracer::of_each(&recording.solids, body_size);
        Self { recording, camera, tracers, trail: false }
    }

    /// The instant at `time`, in seconds.
    pub fn draw(&self, time: f64) -> Image {
        let scene = Scene::new(self.recording, &self.tracers, &self.camera, time);
        let mut canvas = Canvas::of(&scene);
        if self.trail {
            trail::draw(&mut canvas, &scene, self.recording, time);
        }
        if self.recording.world.water.is_some() {
            particles::draw(&mut canvas, &scene);
        }
        target_light::draw(&mut canvas, &scene, &self.recording.at(time));
        canvas.image()
    }

    /// One instant with labels, and with the trails of other recordings in place of its own. Only their
    /// centres of mass are read. Letters are `height` pixels high.
    pub fn draw_labelled(
        &self,
        time: f64,
        trails: &[&Recording],
        labels: &[Label],
        height: usize,
    ) -> Image {
        let scene = Scene::new(self.recording, &self.tracers, &self.camera, time);
        let mut canvas = Canvas::of(&scene);
        for recording in trails {
            trail::draw(&mut canvas, &scene, recording, time);
        }
        let mut image = canvas.image();
        for Label { text, at } in labels {
            let place = scene.place(self.camera.travel_from_world * *at);
            let Some((pixel, _)) = scene.project(place) else { continue };
            let width = text.chars().count() * Image::letter_width(height);
            let corner = pixel - Vec2::new(width as f32, height as f32) / 2.0;
            image.write(text, [corner.x as usize, corner.y as usize], height, scene.lighting.text);
        }
        image
    }

    /// Writes in the lower corners of a picture that this shot drew.
    pub fn caption(&self, image: &mut Image, left: &str, right: &str) {
        text::caption(image, left, right, lighting::Lighting::of(&self.recording.world).text);
    }
}

/// A PNG of a recording's last instant.
pub fn thumbnail(recording: &Recording, size: [usize; 2]) -> Vec<u8> {
    let end = recording.duration();
    let mut shot = Shot::new(
        recording,
        end..=end,
        size,
        Viewpoint { with_light: false, ..Viewpoint::default() },
    );
    shot.trail = false;
    shot.draw(end).png()
}

/// One instant of a motion whose future is not known. The camera frames the `rest` pose and moves
/// with the centre of mass, so it neither turns nor zooms with the gait.
pub fn steady_view(
    world: &World,
    solids: Vec<Solid>,
    rest: Frame,
    now: Frame,
    size: [usize; 2],
) -> Image {
    let (mut world, travel) = (world.clone(), now.centre_of_mass - rest.centre_of_mass);
    if world.ground.is_none() && world.fluid.is_some() {
        // Only the specks in water show that a swimmer gets anywhere.
        world.water.get_or_insert(Water::new(1000.0));
    }
    let recording = Recording::new(world, solids, vec![rest, now]);
    let viewpoint = Viewpoint { zoom: 0.85, ..Viewpoint::default() };
    let mut shot = Shot::new(&recording, 0.0..=0.0, size, viewpoint);
    shot.camera.shift(travel);
    shot.trail = false;
    shot.draw(1.0 / FRAME_RATE)
}
