//! Pictures, films, glTF and STL of simulated bodies, made on the CPU.
//!
//! A [`Recording`] holds solids and their poses, 60 times a second. A [`Shot`] follows it with a
//! camera and draws any instant as an [`Image`], and a [`Film`] writes many as a GIF or an MP4.
//! [`gltf`] and [`stl`] are for other programs. The same input gives the same bytes on any machine,
//! except in an MP4, which ffmpeg encodes.
//!
//! ```
//! use sphyl_physics::{Model, OpenLoop, mjcf};
//! use sphyl_render::{Recording, Shot, Viewpoint};
//!
//! let scene = mjcf::parse(
//!     r#"<mujoco><worldbody>
//!          <geom type="plane" size="0 0 1"/>
//!          <body pos="0 0 1"><freejoint/><geom type="box" size=".2 .1 .1"/></body>
//!        </worldbody></mujoco>"#,
//! )?;
//! let model = Model::new(&scene.body, &scene.world)?;
//! let fall = OpenLoop::hold(&[], 1.0 / 240.0, 1.0);
//! let recording = Recording::of_model(&scene, &model, &model.rest_state(), fall);
//!
//! let shot = Shot::new(&recording, 0.0..=1.0, [160, 120], Viewpoint::default());
//! assert!(shot.draw(0.5).png().starts_with(b"\x89PNG"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod colour;
mod film;
pub mod gltf;
mod image;
mod mesh;
mod recording;
mod shot;
mod skin;
mod solid;
pub mod stl;
mod swarm;
mod text;

pub use colour::{Rgb, distinct_colour};
pub use film::Film;
pub use image::Image;
#[doc(hidden)]
pub use mesh::ground_around;
pub use recording::{FRAME_RATE, Frame, Recording};
pub use shot::{Label, Shot, Viewpoint, thumbnail};
#[doc(hidden)]
pub use skin::Skin;
pub use solid::Solid;
pub use swarm::SwarmFrame;
pub use text::shortened;
#[doc(hidden)]
pub use {recording::colours_by_depth, shot::steady_view};
