//! A shot of several bodies, each with a trail of its own, and with words at places in the world.

use sphyl_physics::glam::{DVec3, Vec2};

use super::canvas::Canvas;
use super::scene::Scene;
use super::{Image, Shot, marks};
use crate::recording::Recording;

/// Words centred on a point of the world.
pub(crate) struct Label {
    pub(crate) text: String,
    pub(crate) at: DVec3,
}

impl Shot<'_> {
    /// Only the centres of mass of `trails` are read. Letters are `height` pixels high.
    pub(crate) fn draw_labelled(
        &self,
        time: f64,
        trails: &[&Recording],
        labels: &[Label],
        height: usize,
    ) -> Image {
        let scene = Scene::new(self.recording, &self.camera, time);
        let mut canvas = Canvas::of(&scene);
        for trail in trails {
            marks::trail(&mut canvas, &scene, trail, time);
        }
        let mut image = canvas.image();
        for Label { text, at } in labels {
            let place = scene.place(self.camera.stage_from_world * *at);
            let Some((pixel, _)) = scene.project(place) else { continue };
            let width = text.chars().count() * Image::letter_width(height);
            let corner = pixel - Vec2::new(width as f32, height as f32) / 2.0;
            image.write(text, [corner.x as usize, corner.y as usize], height, scene.look.ink);
        }
        image
    }
}
