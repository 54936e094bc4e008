//! What a trial has beside the creature: ground that is not level, and a light.

use serde_json::{Value, json};
use sphyl_physics::glam::DVec2;
use sphyl_physics::{Geometry, Lattice, Pose};

use super::{Data, Mesh};
use crate::recording::{LIGHT_COLOUR, Recording, linear};

/// Vertices in the shortest wavelength.
const PER_BUMP: f64 = 8.0;
/// In sRGB.
const GROUND_COLOUR: [u8; 3] = [224, 216, 200];
/// In metres.
const LAMP_RADIUS: f64 = 0.1;

/// A mesh's primitive and its material.
pub(super) type Prop = (Value, Value);

/// The ground around the creature's path. Level ground is left to the viewer.
pub(super) fn ground(recording: &Recording, data: &mut Data, material: usize) -> Option<Prop> {
    let ground = recording.world.ground.as_ref().filter(|ground| !ground.is_level())?;
    let terrain = ground.terrain.clone().unwrap_or_default();
    let area = crate::commands::export::area_around(
        ground,
        recording.frames.iter().map(|it| it.centre_of_mass),
    );
    let lattice = Lattice::over(area, terrain.finest() / PER_BUMP, u16::MAX.into());
    let vertex =
        |at: DVec2| (at.extend(terrain.height(at)).as_vec3(), terrain.normal(at).as_vec3());
    let [columns, rows] = lattice.counts.map(|count| count as u16);
    let corners = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |at| row * columns + at));
    let halves = |a: u16| [[a, a + 1, a + columns + 1], [a, a + columns + 1, a + columns]];
    let vertices = lattice.places().map(vertex).collect();
    let mesh = Mesh { vertices, triangles: corners.flat_map(halves).collect() };
    let [r, g, b] = linear(GROUND_COLOUR);
    let finish = json!({"baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0.0});
    Some((data.primitive(mesh, ground.pose, material), json!({"pbrMetallicRoughness": finish})))
}

/// A glowing ball, and where it is at each tick.
pub(super) fn light(
    recording: &Recording,
    data: &mut Data,
    material: usize,
) -> Option<(Prop, Vec<[f32; 3]>)> {
    let places = recording.frames.iter().map(|frame| Some(frame.light?.as_vec3().to_array()));
    let places = places.collect::<Option<_>>()?;
    let ball = Mesh::of(Geometry::Sphere { radius: LAMP_RADIUS });
    let ball = data.primitive(ball, Pose::IDENTITY, material);
    Some(((ball, json!({"emissiveFactor": linear(LIGHT_COLOUR)})), places))
}
