//! What a clip holds of the world beside its bodies: uneven ground, and a light.

use serde::Serialize;
use sphyl_physics::World;
use sphyl_physics::glam::{DMat3, DVec3};
use sphyl_render::Frame;

/// Ground that is not the plane z = 0.
#[derive(Serialize)]
pub(super) struct Landscape {
    /// The ground's x, y and z axes, and its origin.
    axes: [[f64; 3]; 3],
    origin: [f64; 3],
    /// The wave number along x and y, the amplitude and the phase of each.
    ripples: Vec<[f64; 4]>,
    /// Of steps or rubble: the side of the tile that repeats, and its boxes.
    period: f64,
    blocks: Vec<Block>,
}

#[derive(Serialize)]
struct Block {
    centre: [f64; 3],
    half: [f64; 3],
    /// w, x, y, z
    turn: [f64; 4],
}

impl Block {
    fn of(&sphyl_physics::Block { pose, half_size, .. }: &sphyl_physics::Block) -> Self {
        let (short, turn) = (|number: f64| (number * 1e4).round() / 1e4, pose.orientation);
        Self {
            centre: pose.position.to_array().map(short),
            half: half_size.to_array().map(short),
            turn: [turn.w, turn.x, turn.y, turn.z].map(short),
        }
    }
}

impl Landscape {
    pub(super) fn of(world: &World) -> Option<Self> {
        let ground = world.ground.as_ref();
        let ground = ground.filter(|it| !it.is_level() || it.pose.position.z != 0.0)?;
        let ripples = ground.terrain.iter().flat_map(|terrain| terrain.ripples);
        let ripples = ripples.filter(|_| ground.blocks().is_none());
        Some(Self {
            axes: DMat3::from_quat(ground.pose.orientation).to_cols_array_2d(),
            origin: ground.pose.position.to_array(),
            ripples: ripples.map(|it| [it.number.x, it.number.y, it.amplitude, it.phase]).collect(),
            period: ground.blocks().map_or(0.0, |blocks| blocks.period()),
            blocks: ground.blocks().into_iter().flat_map(|it| it.tile()).map(Block::of).collect(),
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
