//! What a clip holds of the world beside its bodies: uneven ground, and a light.

use serde::Serialize;
use sphyl_physics::World;
use sphyl_physics::glam::{DMat3, DVec3};
use sphyl_render::Frame;

/// Ground that slopes or is rough.
#[derive(Serialize)]
pub(super) struct Landscape {
    /// The ground's x, y and z axes, and its origin.
    axes: [[f64; 3]; 3],
    origin: [f64; 3],
    /// The wave number along x and y, the amplitude and the phase of each.
    ripples: Vec<[f64; 4]>,
}

impl Landscape {
    pub(super) fn of(world: &World) -> Option<Self> {
        let ground = world.ground.as_ref().filter(|ground| !ground.is_level())?;
        let ripples = ground.terrain.iter().flat_map(|terrain| terrain.ripples);
        Some(Self {
            axes: DMat3::from_quat(ground.pose.orientation).to_cols_array_2d(),
            origin: ground.pose.position.to_array(),
            ripples: ripples.map(|it| [it.number.x, it.number.y, it.amplitude, it.phase]).collect(),
        })
    }
}

/// A place of the light, from a frame on.
#[derive(Serialize)]
pub(super) struct Light {
    frame: usize,
    position: [f64; 3],
}

impl Light {
    pub(super) fn places(frames: &[&Frame]) -> Vec<Self> {
        let lit = frames.iter().enumerate().filter_map(|(number, it)| Some((number, it.light?)));
        let mut places: Vec<(usize, DVec3)> = lit.collect();
        places.dedup_by_key(|place| place.1);
        places.into_iter().map(|(frame, at)| Self { frame, position: at.to_array() }).collect()
    }
}
