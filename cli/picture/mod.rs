//! Draws recordings on the CPU, by casting rays.
//!
//! A [`Shot`] is a recording with a camera. For each instant it lays the solids out as a `Scene`,
//! casts a ray through each pixel (and more on edges), then paints the trail and specks on top.

mod beacon;
mod camera;
mod canvas;
mod image;
mod landscape;
mod lettering;
mod light;
mod marks;
mod overlay;
mod scene;
mod solid;

use std::ops::RangeInclusive;

use camera::Camera;
pub(crate) use camera::Viewpoint;
use canvas::Canvas;
pub(crate) use image::{Image, Rgb};
pub(crate) use overlay::Label;
use scene::Scene;

use crate::recording::Recording;

/// A recording, and a camera that follows it.
pub(crate) struct Shot<'a> {
    recording: &'a Recording,
    camera: Camera,
    pub(crate) trail: bool,
}

impl<'a> Shot<'a> {
    /// Keeps the body framed through `times`, in a picture of this width and height.
    pub(crate) fn new(
        recording: &'a Recording,
        times: RangeInclusive<f64>,
        size: [usize; 2],
        viewpoint: Viewpoint,
    ) -> Self {
        Self { recording, camera: Camera::new(recording, times, size, viewpoint), trail: true }
    }

    pub(crate) fn draw(&self, time: f64) -> Image {
        let scene = Scene::new(self.recording, &self.camera, time);
        let mut canvas = Canvas::of(&scene);
        if self.trail {
            marks::trail(&mut canvas, &scene, self.recording, time);
        }
        if self.recording.world.water.is_some() {
            marks::specks(&mut canvas, &scene);
        }
        beacon::draw(&mut canvas, &scene, &self.recording.at(time));
        canvas.image()
    }

    /// Writes in the lower corners of a picture that this shot drew.
    pub(crate) fn caption(&self, image: &mut Image, left: &str, right: &str) {
        lettering::caption(image, left, right, light::Look::of(&self.recording.world).ink);
    }
}

/// A PNG of a recording's last instant.
pub(crate) fn portrait(recording: &Recording, size: [usize; 2]) -> Vec<u8> {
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
